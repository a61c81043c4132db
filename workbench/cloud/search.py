"""Exact nearest neighbours among a cloud's own points, by whichever route suits their form."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.spatial import cKDTree
from sklearn.utils.extmath import randomized_svd

from workbench._arrays import Floats, Ints, dots
from workbench._compiled import kernel
from workbench.cloud._work import inner_kernel, one_native_thread

try:  # nearly twice as fast as SciPy's tree, but its wheels come late to each new Python
    from pykdtree.kdtree import KDTree
except ImportError:
    KDTree = cKDTree  # type: ignore[misc]

TREE_COLUMNS = 8  # with more, a kd-tree loses to matrix products
TREE_LEAF = 24  # points; about as many as are usually asked for
BOUND_COLUMNS = 16  # principal coordinates that rule out whole blocks
BLOCK_POINTS = 256  # enough for a matrix product to run at full speed
AXIS_SAMPLE = 1000  # any axes give valid bounds, so rough ones will do


class Search(Protocol):
    batch: int  # a good number of queries to ask at once

    @property
    def order(self) -> Ints:
        """A permutation that brings nearby points together."""

    def nearest(self, queries: Ints, k: int) -> tuple[Floats, Ints]:
        """Distances and indices of the `k` points nearest to each query, itself first, nearest first."""


def search_for(points: Floats) -> Search:
    return TreeSearch(points) if points.shape[1] <= TREE_COLUMNS else BlockSearch(points)


class TreeSearch:
    batch = 4096

    def __init__(self, points: Floats) -> None:
        self.points = points

    @property
    def order(self) -> Ints:
        """From SciPy's tree, since pykdtree does not show its own."""
        tree = cKDTree(self.points, TREE_LEAF, balanced_tree=False, compact_nodes=False)
        return tree.indices  # type: ignore[no-any-return]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, TREE_LEAF)

    def nearest(self, queries: Ints, k: int) -> tuple[Floats, Ints]:
        with one_native_thread("openmp"):
            distances, indices = self._tree.query(self.points[queries], k)
        return distances, indices.astype(np.int32)

    def __getstate__(self) -> dict[str, Floats]:
        return {"points": self.points}  # the tree cannot be pickled, and is quickly rebuilt


class MatrixSearch:
    batch = 256

    def __init__(self, distances: Floats) -> None:
        self.distances = distances
        self.order = np.arange(len(distances))

    def nearest(self, queries: Ints, k: int) -> tuple[Floats, Ints]:
        rows = self.distances[queries]
        indices = np.argpartition(rows, k - 1)[:, :k]
        return _nearest_first(np.take_along_axis(rows, indices, 1), indices)


class BlockSearch:
    """Brute force that skips blocks of points whose bounding box, in principal coordinates, is too far.

    Single-precision products screen the rest, and only the survivors are measured exactly.
    """

    batch = BLOCK_POINTS

    def __init__(self, points: Floats) -> None:
        self.points = points
        sample = points[:: 1 + len(points) // AXIS_SAMPLE]
        centre = np.median(sample, axis=0)
        axes = randomized_svd(sample - centre, BOUND_COLUMNS, n_iter=1, random_state=0)[2]
        centred = points - centre
        self.principal = centred @ axes.T
        tree = cKDTree(self.principal, leafsize=BLOCK_POINTS)  # only this class shows its leaves
        self.order = tree.indices
        self.starts = np.array([*_leaf_starts(tree.tree), len(points)])
        self.low = np.minimum.reduceat(self.principal[self.order], self.starts[:-1])
        self.high = np.maximum.reduceat(self.principal[self.order], self.starts[:-1])
        self.single = centred.astype(np.float32)[self.order]
        self.position = np.argsort(self.order)
        # Shrunk by the worst rounding error of a product, so that screening never loses a neighbour.
        rounding = (points.shape[1] + 4) * float(np.finfo(np.float32).eps) / 2
        self.squares = dots(centred, centred)[self.order] * (1 - rounding)

    def nearest(self, queries: Ints, k: int) -> tuple[Floats, Ints]:
        bounds = _squared_box_distances(self.principal[queries], self.low, self.high)
        squares = np.full((len(queries), k), np.inf)
        indices = np.zeros((len(queries), k), np.int64)
        # Each query's closest blocks go first, since a tight k-th distance rules out most others.
        n_closest = min(2 * k // BLOCK_POINTS + 1, len(self.low))
        closest = bounds <= np.partition(bounds, n_closest - 1)[:, n_closest - 1, None]
        blocks = np.argsort(bounds.mean(axis=0))
        for wanted in (closest, ~closest):
            _scan_blocks(
                self.points, self.single, self.squares, self.order, self.starts,
                self.position[queries], blocks, np.where(wanted, bounds, np.inf), squares, indices,
            )  # fmt: skip
        return _nearest_first(np.sqrt(squares), indices)


def _nearest_first(distances: Floats, indices: Ints) -> tuple[Floats, Ints]:
    order = np.argsort(distances)
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)


def _leaf_starts(node: Any) -> list[int]:
    if node.split_dim < 0:
        return [node.start_idx]
    return _leaf_starts(node.lesser) + _leaf_starts(node.greater)


@kernel
def _squared_box_distances(points: Floats, low: Floats, high: Floats) -> Floats:
    squares = np.empty((len(points), len(low)))
    for i in range(len(points)):
        for box in range(len(low)):
            total = 0.0
            for axis in range(points.shape[1]):
                total += max(low[box, axis] - points[i, axis], points[i, axis] - high[box, axis], 0.0) ** 2
            squares[i, box] = total
    return squares


@kernel
def _scan_blocks(
    points: Floats, single: Floats, squares: Floats, order: Ints, starts: Ints,
    queries: Ints, blocks: Ints, bounds: Floats, heaps: Floats, indices: Ints,
) -> None:  # fmt: skip
    """Offer each block's points to the heap of every query that the block could still improve."""
    active = np.empty(len(queries), np.int64)
    gathered = np.empty((len(queries), single.shape[1]), np.float32)
    for block in blocks:
        count = 0
        for i in range(len(queries)):
            if bounds[i, block] < heaps[i, 0]:
                active[count] = i
                for axis in range(single.shape[1]):
                    gathered[count, axis] = single[queries[i], axis]
                count += 1
        if count == 0:
            continue
        start, stop = starts[block], starts[block + 1]
        products = np.dot(gathered[:count], single[start:stop].T)
        block_squares = squares[start:stop]
        for slot in range(count):
            i, row = active[slot], products[slot]
            limit = heaps[i, 0] - squares[queries[i]]
            for j in range(len(row)):
                if block_squares[j] - 2 * row[j] < limit:
                    square = _squared_distance(points[order[queries[i]]], points[order[start + j]])
                    _offer(heaps[i], indices[i], square, order[start + j])
                    limit = heaps[i, 0] - squares[queries[i]]


@inner_kernel
def _squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for axis in range(len(a)):
        total += (a[axis] - b[axis]) ** 2
    return total


@inner_kernel
def _offer(heap: Floats, indices: Ints, value: float, index: int) -> None:
    """Put `value` in place of the largest in a max-heap, if it is smaller."""
    if value >= heap[0]:
        return
    parent, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= value:
            break
        heap[parent], indices[parent] = heap[child], indices[child]
        parent, child = child, 2 * child + 1
    heap[parent], indices[parent] = value, index
