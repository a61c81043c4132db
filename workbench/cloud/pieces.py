"""The default graph: mutual neighbours, with stray points hung on it so that they bridge nothing."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints, Mask
from workbench.cloud.edges import (
    Graph,
    Sparse,
    components,
    largest_first,
    mutual_edges,
    mutual_radii,
    sparse_edges,
    symmetric,
    within_groups,
)
from workbench.cloud.loops import separate_loops
from workbench.cloud.points import Cloud, safe_neighbor_count

OUTLIER_REACH = 1.5  # in radii of the point a stray hangs on; the fringe of a noisy shape lies within it


def default_neighbor_count(n: int) -> int:
    """Safe on a random curve, yet too few to force the two halves of a tiny cloud together."""
    return min(safe_neighbor_count(n), max(n // 2 - 1, 2), n - 1)


def default_graph(cloud: Cloud, k: int | None = None) -> Graph:
    """With `k`, plain mutual neighbours. Without, evenly spaced loops are also set apart."""
    adapt = k is None
    k = min(k or default_neighbor_count(len(cloud)), len(cloud) - 1)
    radii = mutual_radii(cloud, k)
    lengths = mutual_edges(cloud, radii, k)
    pieces = components(lengths)
    if adapt and (loops := separate_loops(cloud, pieces, k)).any():
        lengths = within_groups(lengths, loops)
        pieces = components(lengths)
    outliers = np.zeros(len(cloud), bool)
    stray = np.bincount(pieces)[pieces] <= k
    if stray.any():
        lengths, outliers = _hang_strays(cloud, lengths, stray, radii, k)
        pieces = components(lengths)
    return Graph(lengths, radii, largest_first(cloud, pieces), outliers)


def _hang_strays(cloud: Cloud, lengths: Sparse, stray: Mask, radii: Floats, k: int) -> tuple[Sparse, Mask]:
    """Give each stray point one edge, on its shortest way to a piece, and say which are far out."""
    links = _links_from(cloud, np.flatnonzero(stray), k)
    gaps, towards, anchors = _ways_home(links, stray)
    hung = np.flatnonzero(towards >= 0)
    outliers = np.zeros(len(cloud), bool)
    outliers[hung] = gaps[hung] > OUTLIER_REACH * radii[anchors[hung]]
    hooks = _shared_out(hung, towards[hung], gaps[hung], k)
    chords = cloud.chords(cloud.rows[hung], cloud.rows[hooks]) / cloud.unit
    added = sparse_edges(hung, hooks, chords, len(cloud))
    # Strays with no way to a piece are too many to be outliers: they form pieces of their own.
    added += _links_from(cloud, np.flatnonzero(np.isinf(gaps)), k)
    lengths.data[np.repeat(stray, np.diff(lengths.indptr))] = 0
    return lengths + symmetric(added), outliers


def _shared_out(strays: Ints, hooks: Ints, gaps: Floats, k: int) -> Ints:
    """No point carries more than the `k` nearest of its strays; each of the rest hangs on an earlier one."""
    order = np.lexsort((gaps, hooks))
    crowded = np.flatnonzero(hooks[order[k:]] == hooks[order[:-k]])
    hooks = hooks.copy()
    hooks[order[crowded + k]] = strays[order[crowded]]
    return hooks


def _links_from(cloud: Cloud, points: Ints, k: int) -> Sparse:
    distances, indices = cloud.neighbors_of(points, k)
    return sparse_edges(np.repeat(points, k), indices.ravel(), distances.ravel(), len(cloud))


def _ways_home(links: Sparse, stray: Mask) -> tuple[Floats, Ints, Ints]:
    """For each stray, the length, first step and end of its shortest way to a point that is not one."""
    ends = np.unique(links.indices[~stray[links.indices]])
    if len(ends) == 0:
        return np.where(stray, np.inf, 0), np.full(len(stray), -1), np.full(len(stray), -1)
    gaps, towards, anchors = dijkstra(links.T, indices=ends, min_only=True, return_predecessors=True)
    return np.where(stray, gaps, 0), towards, anchors
