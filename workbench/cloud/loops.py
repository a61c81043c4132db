"""Evenly spaced closed loops, such as periodic orbits or views of a turning object.

The default neighbourhood is sized to bridge the chance gaps of a random sample. An evenly spaced
loop has none, and is a whole shape already, so whatever else lies within that reach is not part of it.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints, Mask
from workbench.cloud.edges import Sparse, components, members, mutual_edges, mutual_radii
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import DEFAULT_THRESHOLD, balls_around, drops

EVEN_SHARE = 0.6  # of points are among the two nearest of both their two nearest; under 0.4 at random
STRAND_NEIGHBORS = 4  # two on each side: what the paper's rule gives an evenly spaced curve at c = 2.5
POINTS_PER_HOP = 10  # across a loop it is 4, and across a surface it grows with the size
CLOSED = 0.75  # hops from the middle over hops from an end: 1 on a loop, and 1/2 on an open curve
SHEET_BALLS = 32
SHEET_WIDTH = 8  # values of the spectrum that are searched for a flat


def separate_loops(cloud: Cloud, pieces: Ints, k: int) -> Ints:
    """A number from 1 up for each loop of more than `k` points that shares its piece, and 0 elsewhere."""
    loops = np.zeros(len(cloud), int)
    linked = np.diff(mutual_edges(cloud, mutual_radii(cloud, 2), 2).indptr) == 2
    sizes = np.bincount(pieces)
    even = (np.bincount(pieces, linked) > EVEN_SHARE * sizes) & (sizes > 2 * k)
    if not even.any():
        return loops
    graph = mutual_edges(cloud, mutual_radii(cloud, STRAND_NEIGHBORS), STRAND_NEIGHBORS)
    strands = components(graph)
    large, closed = np.bincount(strands) > k, _are_loops(graph, strands)
    for piece in members(np.where(even[pieces] & large[strands], pieces, -1)):
        own = np.unique(strands[piece])
        if len(own) < 2 or not closed[own].any():
            continue
        # Scan lines are evenly spaced too, but it takes more than two of them to make a sheet.
        if (len(own) == 2 and closed[own].all()) or not _is_sheet(cloud, pieces, piece, k):
            loops[piece] = (strands[piece] + 1) * closed[strands[piece]]
    return loops


def _are_loops(graph: Sparse, strands: Ints) -> Mask:
    sizes = np.bincount(strands)

    def farthest(scores: Floats) -> Ints:
        return np.lexsort((scores, strands))[np.cumsum(sizes) - 1]

    def hops(sources: Ints) -> Floats:
        return dijkstra(graph, indices=sources, unweighted=True, min_only=True)  # type: ignore[no-any-return]

    from_end = hops(farthest(hops(np.unique(strands, return_index=True)[1])))
    across = from_end[farthest(from_end)]
    from_middle = hops(farthest(-np.abs(from_end - across[strands] / 2)))
    return (from_middle[farthest(from_middle)] > CLOSED * across) & (sizes <= POINTS_PER_HOP * across)


def _is_sheet(cloud: Cloud, pieces: Ints, points: Ints, k: int) -> bool:
    """Whether balls that reach across several strands are flat, in two dimensions or more."""
    centres = cloud.spread(points, SHEET_BALLS)
    spectra = balls_around(cloud, pieces, centres, 3 * k, SHEET_WIDTH)[1]
    return bool(np.argmax(drops(np.median(spectra, axis=0)) <= DEFAULT_THRESHOLD) > 0)
