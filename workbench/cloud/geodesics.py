"""Distances along the shape, as an estimator."""

from typing import Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import dijkstra
from sklearn.utils.validation import check_is_fitted

from workbench._arrays import Floats, Ints
from workbench.cloud._work import in_chunks, require_memory
from workbench.cloud.atlas import atlas_of
from workbench.cloud.base import CloudEstimator, require_choice, require_count, require_paper_radius
from workbench.cloud.edges import members, paper_graph
from workbench.cloud.embedding import landmark_scaling, side_by_side, spread_landmarks
from workbench.cloud.marching import Front, march
from workbench.cloud.pieces import default_graph
from workbench.cloud.points import Cloud


class Geodesics(CloudEstimator):
    """Distances along a point cloud: never below the straight line, and `inf` between pieces.

    Parameters
    ----------
    method : "auto" or "graph"
        "graph" is Giesen and Wagner's: shortest paths in their graph, which zigzag. "auto"
        straightens them within the tangent spaces, wherever the cloud has those.
    c, k : float, int
        For "graph", as for `AdaptiveGraph`; `c=None` takes the default graph.
    metric, n_jobs
        As for `AdaptiveGraph`.

    Attributes
    ----------
    labels_ : array (n,)
        The piece of each row, or −1 for an outlier, which is reached from the piece nearest to it.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        c: float | None = 2.5,
        k: int = 1,
        metric: str = "euclidean",
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.c = c
        self.k = k
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike | Cloud, y: None = None) -> Self:
        require_choice("method", self.method, ("auto", "graph"))
        c = self.c if self.method == "graph" else None
        if c is not None:
            require_paper_radius(c, self.k)
        cloud = self._read(X, merge_repeats=c is None)
        graph = default_graph(cloud) if c is None else paper_graph(cloud, c, self.k)
        straighten = self.method == "auto" and cloud.coordinates is not None
        self._atlas = atlas_of(cloud, graph) if straighten else None
        self._lengths = graph.lengths if self._atlas is None else None
        self._pieces = graph.pieces
        self._label_rows(graph)
        return self

    def distances(self, sources: ArrayLike | None = None) -> Floats:
        """From each of the rows `sources` (by default, all) to every row: shape (len(sources), n)."""
        check_is_fitted(self)
        n = len(self.labels_)
        rows = np.arange(n) if sources is None else self._cloud.checked_rows(sources)
        return self._from_each(rows[:, None], "Pass fewer sources, or use nearest() or embed().")

    @overload
    def nearest(self, sources: ArrayLike, return_source: Literal[False] = False) -> Floats: ...
    @overload
    def nearest(self, sources: ArrayLike, return_source: Literal[True]) -> tuple[Floats, Ints]: ...
    def nearest(self, sources: ArrayLike, return_source: bool = False) -> Floats | tuple[Floats, Ints]:
        """From the nearest of `sources` to every row, and if asked which that is (−1 if none is reached)."""
        check_is_fitted(self)
        distances, owners = self._from_nearest(self._cloud.checked_rows(sources))
        return (distances, owners) if return_source else distances

    def path(self, start: int, end: int) -> Ints:
        """The rows of the samples that the shortest path passes, from `start` to `end`."""
        first, last = self._point(start), self._point(end)
        if self._pieces[first] != self._pieces[last]:
            raise ValueError(
                f"No path joins rows {start} and {end}: they lie in different pieces. "
                "Choose two rows with the same value in labels_."
            )
        parents, between = self._spread(np.array([first])).parents, []
        while last != first and (last := parents[last]) != first:
            between.append(self._cloud.rows[last])
        start, end = self._cloud.checked_rows([start, end])
        return np.array([start] if start == end else [start, *reversed(between), end])

    def embed(self, n_components: int = 2, n_landmarks: int = 50) -> Floats:
        """Coordinates whose straight distances match the geodesic ones, as Isomap gives.

        Only distances from `n_landmarks` points of each piece are computed. Pieces lie side by side.
        """
        check_is_fitted(self)
        require_count("n_components", n_components, 1)
        require_count("n_landmarks", n_landmarks, n_components + 1)
        pieces = members(self._pieces[self._cloud.point_of])
        n_landmarks = min(n_landmarks, max(map(len, pieces)))
        landmarks = np.array(
            [spread_landmarks(self._cloud, rows[self.labels_[rows] >= 0], n_landmarks) for rows in pieces]
        )
        # Pieces do not meet, so one sweep serves a landmark in each of them.
        table = self._from_each(landmarks.T, "Use fewer landmarks.") / self._cloud.unit
        layouts = [
            landmark_scaling(table[:, own], table[:, rows], n_components)
            for own, rows in zip(landmarks, pieces, strict=True)
        ]
        coordinates = np.empty((len(self.labels_), n_components))
        coordinates[np.concatenate(pieces)] = side_by_side(layouts)
        return coordinates * self._cloud.unit

    def _from_each(self, groups: Ints, remedy: str) -> Floats:
        shape = (len(groups), len(self.labels_))
        require_memory(8.0 * shape[0] * shape[1], f"A table of {shape[0]:,} × {shape[1]:,} distances", remedy)
        table = np.empty(shape)

        def fill(chunk: slice) -> None:
            table[chunk.start] = self._from_nearest(groups[chunk.start])[0]

        in_chunks(fill, len(groups), 1, self.n_jobs, "Measuring geodesics")
        return table

    def _from_nearest(self, rows: Ints) -> tuple[Floats, Ints]:
        cloud = self._cloud
        points, first = np.unique(cloud.point_of[rows], return_index=True)
        front = self._spread(points)
        row_of = np.full(len(cloud) + 1, -1)  # the spare last place stands for "not reached"
        row_of[points] = rows[first]
        owners = row_of[front.sources][cloud.point_of]
        owners[rows] = rows
        distances = front.distances[cloud.point_of] * cloud.unit
        if cloud.coordinates is not None:
            np.maximum(distances, cloud.chords(slice(None), owners), out=distances)
        return distances, owners

    def _spread(self, points: Ints) -> Front:
        if self._atlas is not None:
            return march(self._atlas, points)
        distances, parents, sources = dijkstra(
            self._lengths, indices=points, min_only=True, return_predecessors=True
        )
        return Front(distances, parents, np.maximum(sources, -1))
