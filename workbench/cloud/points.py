"""A cloud's distinct points and their neighbours: the set-up that all three estimators share."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.utils import check_array

from workbench._arrays import Floats, Ints, Mask, norms
from workbench.cloud._work import chunk_size, in_chunks, require_memory
from workbench.cloud.distance_matrix import checked_distances, classical_scaling, coordinates_of
from workbench.cloud.search import MatrixSearch, Search, search_for

LAST_BITS = 1e-14  # points this close, relative to their coordinates, differ only by rounding
REPEAT_RATIOS = (1e-2, 1e-3, 1e-4, 1e-5)  # candidate sizes of a repeat, relative to its neighbourhood


class Neighbors(NamedTuple):
    """One row per point, nearest first, without the point itself."""

    distances: Floats
    indices: Ints


def safe_neighbor_count(n: int) -> int:
    """Enough neighbours to hold a random curve together 99 times in 100: a gap splits it with chance 2^−k."""
    return int(np.ceil(np.log2(100 * n)))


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
        self.n_jobs = n_jobs
        self.precomputed = metric == "precomputed"
        self.input: Floats = check_array(X, dtype=np.float64, order="C", copy=True, ensure_min_samples=2)
        self.unit = float(np.ldexp(0.5, np.frexp(np.abs(self.input).max())[1]))  # a power of two is exact
        if self.precomputed:
            self.input = checked_distances(self.input)
            self._keep(*_groups(*np.nonzero(self.input == 0), len(self.input)))
        else:
            rows, point_of = _distinct_rows(self.input)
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

    def chords(self, rows: Ints | slice, others: Ints | int) -> Floats:
        """Straight-line distances between rows of the input, in its units."""
        if self.precomputed:
            return self.input[np.arange(len(self.input))[rows], others]
        return norms((self.input[rows] - self.input[others]) / self.unit) * self.unit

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
        return self.shuffled(points)[((np.arange(count) + 0.5) * len(points) / count).astype(int)]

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
        distances, indices = self.neighbors(safe_neighbor_count(len(self)) + 1)
        tolerance = _repeat_tolerance(distances, 1.0 if self.precomputed else norms(self._table))
        repeated = np.flatnonzero(distances[:, 0] <= tolerance)
        which, rank = np.nonzero(distances[repeated] <= tolerance[repeated, None])
        if len(which) == 0:
            return None
        kept, group_of = _groups(repeated[which], indices[repeated[which], rank], len(self))
        if len(kept) < 2:
            return None
        merged = Cloud.__new__(Cloud)
        merged.n_jobs, merged.precomputed = self.n_jobs, self.precomputed
        merged.input, merged.unit = self.input, self.unit
        merged._keep(self.rows[kept], group_of[self.point_of])
        return merged.without_repeats()


def _repeat_tolerance(distances: Floats, magnitudes: Floats | float) -> Floats:
    """How near another point must be to repeat each point.

    Beyond rounding, close pairs count as repeats only if they are far commoner than on a random
    curve, which has more of them than any other evenly drawn sample.
    """
    n, k = distances.shape
    closeness = distances[:, 0] / distances[:, -1]
    for ratio in REPEAT_RATIOS:
        by_chance = n * k * ratio
        if k < n - 1 and np.sum(closeness <= ratio) > 2 * by_chance + 8 * np.sqrt(by_chance) + 8:
            break
    else:
        ratio = 0.0
    return np.maximum(ratio * distances[:, -1], LAST_BITS * magnitudes)


def _distinct_rows(table: Floats) -> tuple[Ints, Ints]:
    """One row for each distinct point, and each row's place among those.

    Sorting by a hash brings equal rows together ten times faster than `np.unique(axis=0)`.
    """
    bits = (table + 0.0).view(np.uint64)  # adding zero turns −0.0 into 0.0
    bits ^= bits >> np.uint64(31)
    odd = np.random.default_rng(0).integers(2**63, size=table.shape[1], dtype=np.uint64) * 2 + 1
    bits *= odd
    bits ^= bits >> np.uint64(31)
    hashes = bits @ odd
    order = np.argsort(hashes)
    is_new: Mask = np.r_[True, np.diff(hashes[order]) != 0]
    suspects = np.flatnonzero(~is_new)
    is_new[suspects] = (table[order[suspects]] != table[order[suspects - 1]]).any(axis=1)
    point_of = np.empty_like(order)
    point_of[order] = np.cumsum(is_new) - 1
    return np.minimum.reduceat(order, np.flatnonzero(is_new)), point_of


def _groups(a: Ints, b: Ints, n: int) -> tuple[Ints, Ints]:
    """The first member of each group that the pairs (a, b) link, and the group of each of `n` items."""
    group_of = connected_components(coo_array((np.ones(len(a)), (a, b)), shape=(n, n)), directed=False)[1]
    return np.unique(group_of, return_index=True)[1], group_of
