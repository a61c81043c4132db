"""The adaptive neighbourhood graph, as an estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import minimum_spanning_tree

from workbench._arrays import Floats, Ints
from workbench.cloud.base import CloudEstimator, require_count, require_paper_radius
from workbench.cloud.edges import (
    TIE,
    Sparse,
    assembled,
    paper_graph,
    paper_neighborhoods,
    sparse_edges,
    symmetric,
)
from workbench.cloud.pieces import default_graph, default_neighbor_count
from workbench.cloud.points import Cloud

# The length of an edge between copies of a point. Sparse arithmetic would drop a true zero.
COPY_LENGTH = np.finfo(float).tiny


class AdaptiveGraph(CloudEstimator):
    """The pieces of a point cloud, and the neighbourhood graph that holds each together.

    Parameters
    ----------
    c : float, optional
        Giesen and Wagner's graph: join each point to all within `c` times the distance to its
        `k`-th neighbour. By default, join mutual neighbours instead, which also works on random,
        noisy samples.
    k : int
        With `c`, the neighbour that sets the radius. `c=1, k=10` is the plain 10-neighbour graph.
    n_neighbors : int, optional
        Without `c`, the most neighbours a point may have; by default chosen from the data.
    metric : "euclidean" or "precomputed"
    n_jobs : int
        Threads; −1 uses every core.

    Attributes
    ----------
    adjacency_ : sparse array (n, n)
        Edge lengths. Copies of a point hang on it in a chain, by edges of vanishing length.
    labels_ : array (n,)
        The piece of each row, 0 being the largest, or −1 for an outlier.
    n_components_, outliers_, radii_, n_neighbors_, n_merged_
        The number of pieces; a mask; the radius of each row's neighbourhood; the most neighbours
        allowed (None with `c`); and how many rows repeat another.
    cloud_ : Cloud
        Fit another estimator on this to reuse the neighbour search.
    """

    def __init__(
        self,
        c: float | None = None,
        *,
        k: int = 1,
        n_neighbors: int | None = None,
        metric: str = "euclidean",
        n_jobs: int | None = -1,
    ) -> None:
        self.c = c
        self.k = k
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike | Cloud, y: None = None) -> Self:
        if self.c is not None:
            require_paper_radius(self.c, self.k)
        if self.n_neighbors is not None:
            require_count("n_neighbors", self.n_neighbors, 1)
        cloud = self._read(X, merge_repeats=self.c is None)
        if self.c is None:
            self.n_neighbors_: int | None = self.n_neighbors or default_neighbor_count(len(cloud))
            graph = default_graph(cloud, self.n_neighbors)
        else:
            self.n_neighbors_ = None
            graph = paper_graph(cloud, self.c, self.k)
        self.adjacency_ = _between_rows(cloud, graph.lengths)
        self.radii_ = graph.radii[cloud.point_of] * cloud.unit
        self.outliers_ = graph.outliers[cloud.point_of]
        self.n_components_ = int(graph.pieces.max()) + 1
        self._label_rows(graph)
        return self

    def neighbors(self, row: int) -> Ints:
        """The rows joined to the point in this row, one for each distinct point."""
        point = self._point(row)
        joined: Ints = self.adjacency_[[self._cloud.rows[point]]].indices
        return np.sort(joined[self._cloud.point_of[joined] != point])


def components_against_c(X: ArrayLike | Cloud, cs: ArrayLike, k: int = 1) -> Ints:
    """The number of components of the paper's graph for each c, from a single graph."""
    cloud, values = X if isinstance(X, Cloud) else Cloud(X), np.asarray(cs, float)
    for c in (values.min(), values.max()):
        require_paper_radius(float(c), k)
    ratios, radii = paper_neighborhoods(cloud, values.max(), k)
    ratios.data /= np.repeat(radii / values.max(), np.diff(ratios.indptr))  # the least c with this edge
    merges = np.sort(minimum_spanning_tree(ratios).data)
    counts: Ints = len(cloud) - np.searchsorted(merges, values * (1 + TIE), side="right")
    return counts


def _between_rows(cloud: Cloud, lengths: Sparse) -> Sparse:
    """A graph on distinct points as a graph on the input's rows, in the input's units."""
    n = len(cloud.point_of)
    stands_for_point = np.zeros(n, bool)
    stands_for_point[cloud.rows] = True
    rows = cloud.rows.astype(lengths.indices.dtype)

    def entries(chunk: slice) -> tuple[Floats, Ints]:
        moved = lengths[cloud.point_of[chunk][stands_for_point[chunk]]]
        return moved.data * cloud.unit, rows.take(moved.indices)

    adjacency = assembled(np.diff(lengths.indptr)[cloud.point_of] * stands_for_point, entries, cloud.n_jobs)
    if n == len(cloud):
        return adjacency
    chain = np.lexsort((~stands_for_point, cloud.point_of))
    copies = np.flatnonzero(~stands_for_point[chain])
    return adjacency + symmetric(
        sparse_edges(chain[copies], chain[copies - 1], np.full(len(copies), COPY_LENGTH), n)
    )
