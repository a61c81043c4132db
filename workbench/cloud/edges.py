"""Which points are joined: the paper's rule, and the mutual rule that the default builds on."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from workbench._arrays import Floats, Ints, Mask
from workbench.cloud._work import chunk_size, in_chunks, require_memory
from workbench.cloud.points import Cloud, Neighbors

Sparse: TypeAlias = Any  # a scipy.sparse.csr_array

TIE = 1e-9  # distances this close are equal, so that turning or rescaling a lattice changes no edge
BYTES_PER_EDGE = 80  # at the peak, while edges are gathered and made symmetric
PROBES = 64  # points whose neighbourhoods foretell the size of the whole graph


class Graph(NamedTuple):
    """A graph on a cloud's distinct points, in the cloud's unit."""

    lengths: Sparse  # symmetric
    radii: Floats
    pieces: Ints  # connected components, largest first; an outlier hangs on one of them
    outliers: Mask

    @property
    def labels(self) -> Ints:
        return np.where(self.outliers, -1, self.pieces)


def paper_neighborhoods(cloud: Cloud, c: float, k: int) -> tuple[Sparse, Floats]:
    """N_c(p) of Section 2 as row p of a matrix of distances, and its radius: c × the k-th distance."""
    n = len(cloud)
    probes = np.unique(np.linspace(0, n - 1, PROBES).astype(int))
    for points, share in ((probes, len(probes) / n), (np.arange(n), 1.0)):
        radii = c * cloud.neighbors_of(points, k).distances[:, -1]
        balls = list(_balls(cloud, points, radii * (1 + TIE), share, max(16, 2 * k), f"c={c:g}"))
    order = np.concatenate([points for points, _ in balls])
    return vstack([rows for _, rows in balls], format="csr")[np.argsort(order)], radii


def _balls(
    cloud: Cloud, points: Ints, radii: Floats, share: float, width: int, cause: str
) -> Iterator[tuple[Ints, Sparse]]:
    """Widen the search for each point until it sees past its radius. `points` are `share` of the cloud."""
    n_edges = 0
    while len(points):
        least = (n_edges + len(points) * min(width, len(cloud) - 1)) / share
        require_memory(
            BYTES_PER_EDGE * least,
            f"With {cause} the graph is dense: {least:,.0f} edges or more",
            "Use a smaller c, or the default graph, whose degree is bounded.",
        )
        found = cloud.neighbors_of(points, width)
        done = (found.distances[:, -1] > radii) | (width >= len(cloud) - 1)
        rows = sparse_rows(found, (found.distances <= radii[:, None]) & done[:, None], len(cloud))[done]
        yield points[done], rows
        points, radii, n_edges, width = points[~done], radii[~done], n_edges + rows.nnz, 3 * width


def paper_graph(cloud: Cloud, c: float, k: int) -> Graph:
    return graph_of_neighborhoods(cloud, *paper_neighborhoods(cloud, c, k))


def graph_of_neighborhoods(cloud: Cloud, neighborhoods: Sparse, radii: Floats) -> Graph:
    """G_c(P): p and q are joined if either lies in the other's neighbourhood."""
    lengths = symmetric(neighborhoods)
    return Graph(lengths, radii, largest_first(cloud, components(lengths)), np.zeros(len(cloud), bool))


def mutual_radii(cloud: Cloud, k: int) -> Floats:
    """Just short of each point's (k + 1)-th neighbour, so that tied points are all in or all out."""
    radii = cloud.neighbors(k + 1).distances[:, -1]
    return radii * (1 - TIE if k + 1 < len(cloud) else 1 + TIE)


def mutual_edges(cloud: Cloud, radii: Floats, k: int, labels: Ints | None = None) -> Sparse:
    """Join points that lie within each other's radius, which holds at most `k`, and share a label."""
    distances, indices = cloud.neighbors(k)
    keep = np.empty(indices.shape, bool)

    def choose(chunk: slice) -> Ints:
        keep[chunk] = distances[chunk] < np.minimum(radii.take(indices[chunk]), radii[chunk, None])
        if labels is not None:
            keep[chunk] &= (labels.take(indices[chunk]) == labels[chunk, None]) & (labels[chunk, None] >= 0)
        return np.count_nonzero(keep[chunk], axis=1)  # type: ignore[no-any-return]

    counts = np.concatenate(
        in_chunks(choose, len(cloud), chunk_size(4 * k), cloud.n_jobs, "Joining neighbours")
    )
    return assembled(
        counts, lambda chunk: (distances[chunk][keep[chunk]], indices[chunk][keep[chunk]]), cloud.n_jobs
    )


def assembled(counts: Ints, entries: Callable[[slice], tuple[Floats, Ints]], n_jobs: int | None) -> Sparse:
    """A square matrix with `counts` entries in its rows, filled from each chunk of lengths and heads."""
    index = np.int32 if counts.sum() < 2**31 else np.int64
    starts = np.r_[0, np.cumsum(counts)].astype(index)
    lengths, heads = np.empty(starts[-1]), np.empty(starts[-1], index)

    def write(chunk: slice) -> None:
        span = slice(starts[chunk.start], starts[chunk.stop])
        lengths[span], heads[span] = entries(chunk)

    in_chunks(write, len(counts), chunk_size(4 * int(counts.mean() + 1)), n_jobs, "Storing edges")
    return csr_array((lengths, heads, starts), shape=(len(counts), len(counts)))


def sparse_rows(near: Neighbors, keep: Mask, n: int) -> Sparse:
    starts = np.r_[0, np.cumsum(np.count_nonzero(keep, axis=1))].astype(np.int32)
    return csr_array((near.distances[keep], near.indices[keep], starts), shape=(len(keep), n))


def sparse_edges(tails: Ints, heads: Ints, lengths: Floats, n: int) -> Sparse:
    return csr_array((lengths, (tails.astype(np.int32), heads.astype(np.int32))), shape=(n, n))


def symmetric(edges: Sparse) -> Sparse:
    return edges.maximum(edges.T).tocsr()


def within_groups(lengths: Sparse, groups: Ints) -> Sparse:
    """Only the edges whose ends are in the same group."""
    kept = lengths.copy()
    kept.data *= np.repeat(groups, np.diff(kept.indptr)) == groups[kept.indices]
    kept.eliminate_zeros()
    return kept


def components(lengths: Sparse) -> Ints:
    # On a symmetric graph strong components are the ordinary ones, found without a transposed copy.
    labels: Ints = connected_components(lengths, connection="strong")[1]
    return labels


def largest_first(cloud: Cloud, labels: Ints) -> Ints:
    """Renumber from 0 by falling size, and among equals by first row."""
    sizes = np.bincount(labels)
    first_rows = np.full(len(sizes), len(cloud.point_of))
    np.minimum.at(first_rows, labels, cloud.rows)
    return np.argsort(np.lexsort((first_rows, -sizes)))[labels]


def members(labels: Ints) -> list[Ints]:
    """The indices that carry each label from 0 up; −1 is left out."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels + 1))[:-1])[1:]
