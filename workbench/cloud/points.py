"""A cloud's distinct points and their neighbours: the set-up that all three estimators share."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from workbench._arrays import Floats, Ints, norms
from workbench._names import role
from workbench.cloud._work import chunk_size, in_chunks, require_memory
from workbench.cloud.distance_matrix import checked_distances, classical_scaling, coordinates_of
from workbench.cloud.repeats import CLUMP_RATIO, close_pairs, distinct_rows, linked_groups
from workbench.cloud.search import MatrixSearch, Search, search_for

EXTENT_SAMPLE = 1000  # points that show how wide the cloud is


class Neighbors(NamedTuple):
    """One row per point, nearest first, without the point itself."""

    distances: Floats
    indices: Ints


def safe_neighbor_count(n: int) -> int:
    """Enough neighbours to hold a random curve together 99 times in 100: a gap splits it with chance 2^−k."""
    return int(np.ceil(np.log2(100 * n)))


def _require_plain_coordinates(X: object) -> None:
    """A DataFrame's columns say when taking them all as coordinates would give a wrong answer."""
    if not isinstance(X, pd.DataFrame):
        return
    remedy = "Pass wb.io.coordinates(table), which picks the coordinates and turns places into kilometres"
    if {"longitude", "latitude"} <= set(map(role, X.columns)):
        raise ValueError(
            f"The table has longitude and latitude, and degrees are not lengths. {remedy}, "
            "or table.to_numpy() to use every column as it is."
        )
    for name, dtype in X.infer_objects().dtypes.items():
        if dtype.kind not in "biuf":
            raise ValueError(f"Column {name!r} holds {dtype}, not numbers. {remedy}, or drop that column.")


class Cloud:
    """Points prepared for neighbour search. Pass one to several estimators' `fit` to search only once.

    Inside, a *point* is a distinct row. Points are kept in an order of their own, which does not
    depend on that of the rows, and in a `unit` of length that makes them about 1 in size.
    """

    def __init__(self, X: ArrayLike, metric: str = "euclidean", n_jobs: int | None = -1) -> None:
        if metric not in ("euclidean", "precomputed"):
            raise ValueError(
                f"metric must be 'euclidean' or 'precomputed', not {metric!r}. "
                "For another metric, compute its matrix of distances and pass that."
            )
        _require_plain_coordinates(X)
        self.n_jobs = n_jobs
        self.precomputed = metric == "precomputed"
        self.input: Floats = check_array(X, dtype=np.float64, order="C", copy=True, ensure_min_samples=2)
        self.unit = float(np.ldexp(0.5, np.frexp(np.abs(self.input).max())[1]))  # a power of two is exact
        if self.precomputed:
            self.input = checked_distances(self.input)
            a, b = np.nonzero(self.input == 0)
            self._keep(*linked_groups(a, b, len(self.input)))
        else:
            rows, point_of = distinct_rows(self.input)
            order = search_for(self.input[rows] / self.unit).order
            position = np.empty_like(order)
            position[order] = np.arange(len(order))
            self._keep(rows[order], position[point_of])

    def _keep(self, rows: Ints, point_of: Ints) -> None:
        if len(rows) < 2:
            raise ValueError(f"All {len(point_of)} rows are the same point. A cloud needs at least two.")
        self.rows = rows  # a row that stands for each point
        self.point_of = point_of  # the point of each row
        self._table = self.input[np.ix_(rows, rows) if self.precomputed else rows] / self.unit
        self._search: Search = MatrixSearch(self._table) if self.precomputed else search_for(self._table)
        self._neighbors = Neighbors(np.empty((len(rows), 0)), np.empty((len(rows), 0), np.int32))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def coordinates(self) -> Floats | None:
        """None for precomputed distances that no points in any Euclidean space have."""
        return coordinates_of(self._table) if self.precomputed else self._table

    def require_coordinates(self) -> Floats:
        if self.coordinates is None:
            raise ValueError(
                "This needs coordinates, and the precomputed distances are not those of any points "
                "in a Euclidean space. Fit on coordinates instead."
            )
        return self.coordinates

    def neighbors(self, k: int) -> Neighbors:
        """Every point's `k` nearest, or all others if there are fewer. The widest search is kept."""
        k = min(k, len(self) - 1)
        if self._neighbors.indices.shape[1] < k:
            self._neighbors = self.neighbors_of(np.arange(len(self)), k)
        return Neighbors(self._neighbors.distances[:, :k], self._neighbors.indices[:, :k])

    def neighbors_of(self, points: Ints, k: int) -> Neighbors:
        k = min(k, len(self) - 1)
        known = self._neighbors
        if known.indices.shape[1] >= k:
            return Neighbors(known.distances[points, :k], known.indices[points, :k])
        require_memory(12 * len(points) * k, f"{k:,} neighbours of {len(points):,} points", "Ask for fewer.")
        found = Neighbors(np.empty((len(points), k)), np.empty((len(points), k), np.int32))

        def search(chunk: slice) -> None:
            distances, indices = self._search.nearest(points[chunk], k + 1)
            found.distances[chunk], found.indices[chunk] = distances[:, 1:], indices[:, 1:]

        size = min(self._search.batch, chunk_size(8 * k))
        in_chunks(search, len(points), size, self.n_jobs, "Finding neighbours")
        return found

    def offsets(self, centres: Ints, members: Ints) -> Floats:
        """Vectors from each centre to its row of members. Without coordinates, each row has its own axes."""
        if self.coordinates is None:
            balls = np.column_stack([centres, members])
            layouts = classical_scaling(self._table[balls[:, :, None], balls[:, None, :]])
            return layouts[:, 1:] - layouts[:, :1]
        offsets = self.coordinates.take(members, axis=0)
        offsets -= self.coordinates[centres, None]
        return offsets

    def offset_columns(self, k: int) -> int:
        """The number of columns in the `offsets` of `k` members."""
        return k + 1 if self.coordinates is None else int(self.coordinates.shape[1])

    def chords(self, rows: Ints | slice, others: Ints | np.integer[Any]) -> Floats:
        """Straight-line distances between rows of the input, in its units."""
        if self.precomputed:
            return np.asarray(self.input[np.arange(len(self.input))[rows], others])
        lengths: Floats = norms((self.input[rows] - self.input[others]) / self.unit) * self.unit
        return lengths

    @cached_property
    def inverse_dimensions(self) -> Floats:
        """Levina and Bickel's estimates of 1/dimension at each point: from five neighbours, and from two."""
        if len(self) == 2:
            return np.ones((2, 2))
        logs = np.log(self.neighbors(5).distances)
        return np.column_stack([logs[:, -1] - logs[:, :-1].mean(axis=1), logs[:, 1] - logs[:, 0]])

    def shuffled(self, points: Ints) -> Ints:
        """`points` in an order that is as good as random, yet the same after turning or rescaling."""
        return points[np.argsort(self.neighbors_of(points, 3).distances.sum(axis=1))]

    def spread(self, points: Ints, count: int) -> Ints:
        """At most `count` of `points`, to stand for them all."""
        count = min(count, len(points))
        places: Ints = (2 * np.arange(count) + 1) * len(points) // (2 * count)
        return self.shuffled(points)[places]

    def checked_rows(self, rows: ArrayLike) -> Ints:
        """Row numbers from a user, as a flat array of non-negative ones."""
        given, n = np.atleast_1d(rows), len(self.point_of)
        if given.ndim != 1 or given.size == 0 or given.dtype.kind not in "iu":
            raise ValueError(
                f"Name points by one or more whole row numbers, not by {given.dtype} values of shape "
                f"{given.shape}. For a mask, pass np.flatnonzero(mask)."
            )
        outside = given[(given < -n) | (given >= n)]
        if len(outside):
            raise ValueError(f"There is no row {outside[0]}: the rows are numbered 0 to {n - 1}.")
        return given.astype(np.int64) % n

    def without_repeats(self) -> "Cloud":
        """This cloud with near-duplicates merged."""
        return self._merged or self

    @cached_property
    def _merged(self) -> "Cloud | None":
        near = self.neighbors(safe_neighbor_count(len(self)) + 1)
        a, b = close_pairs(*near, 1.0 if self.precomputed else norms(self._table))
        if len(a) == 0:
            a, b = self._clump_pairs(near)
        if len(a) == 0:
            return None
        kept, group_of = linked_groups(a, b, len(self))
        return self._grouped(kept, group_of).without_repeats() if len(kept) > 1 else None

    def _clump_pairs(self, near: Neighbors) -> tuple[Ints, Ints]:
        """Repeats so numerous that each copy sees only other copies.

        A tiny cluster counts as one point only if, as one point, it would lie among others at their
        own spacing. So small shapes that stand apart, and a few tight clusters, stay as they are.
        """
        n, k = near.indices.shape
        tiny = CLUMP_RATIO * self.chords(self.rows[:: 1 + n // EXTENT_SAMPLE], self.rows[0]).max() / self.unit
        crowded = np.flatnonzero(near.distances[:, -1] < tiny)
        if len(crowded) == 0:
            return crowded, crowded
        ranks = [0, k // 2, k - 1]  # enough links to hold a clump together
        kept, group_of = linked_groups(crowded.repeat(3), near.indices[crowded[:, None], ranks].ravel(), n)
        widths = np.zeros(len(kept))
        np.maximum.at(widths, group_of, self.chords(self.rows, self.rows[kept][group_of]) / self.unit)
        clumps = np.flatnonzero((widths > 0) & (widths < tiny))
        if len(clumps) and len(kept) > 2 * k:
            coarse = self._grouped(kept, group_of)
            around = coarse.neighbors_of(clumps, k)
            own = around.distances[:, -1]
            theirs = coarse.neighbors_of(around.indices[:, -1], k).distances[:, -1]
            copies = np.flatnonzero(
                np.isin(group_of, clumps[(widths[clumps] < CLUMP_RATIO * own) & (own < 2 * theirs)])
            )
            return copies, kept[group_of[copies]]
        return crowded[:0], crowded[:0]

    def _grouped(self, kept: Ints, group_of: Ints) -> "Cloud":
        merged = Cloud.__new__(Cloud)
        merged.n_jobs, merged.precomputed = self.n_jobs, self.precomputed
        merged.input, merged.unit = self.input, self.unit
        merged._keep(self.rows[kept], group_of[self.point_of])
        return merged
