"""Which rows are the same point: exactly, or so nearly that the difference is no part of the shape."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from workbench._arrays import Floats, Ints, Mask

LAST_BITS = 1e-14  # points this close, relative to their coordinates, differ only by rounding
REPEAT_RATIOS = (1e-2, 1e-3, 1e-4, 1e-5)  # candidate sizes of a repeat, relative to its neighbourhood
CLUMP_RATIO = 1e-3  # the same for a repeat with more copies than a neighbourhood holds


def distinct_rows(table: Floats) -> tuple[Ints, Ints]:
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


def close_pairs(distances: Floats, indices: Ints, magnitudes: Floats | float) -> tuple[Ints, Ints]:
    """The neighbours that repeat each other.

    Beyond rounding, close pairs count as repeats only if they are far commoner than on a random
    curve, which has more of them than any other evenly drawn sample.
    """
    n, k = distances.shape
    closeness = distances[:, 0] / distances[:, -1]
    for ratio, smaller in zip(REPEAT_RATIOS, (*REPEAT_RATIOS[1:], 0), strict=True):
        by_chance = n * k * ratio
        found = np.count_nonzero((smaller < closeness) & (closeness <= ratio))
        if k < n - 1 and found > 2 * by_chance + 8 * np.sqrt(by_chance) + 8:
            break
    else:
        ratio = 0.0
    tolerance = np.maximum(ratio * distances[:, -1], LAST_BITS * magnitudes)
    repeated = np.flatnonzero(distances[:, 0] <= tolerance)
    which, rank = np.nonzero(distances[repeated] <= tolerance[repeated, None])
    return repeated[which], indices[repeated[which], rank]


def linked_groups(a: Ints, b: Ints, n: int) -> tuple[Ints, Ints]:
    """The first member of each group that the pairs (a, b) link, and the group of each of `n` items."""
    group_of = connected_components(coo_array((np.ones(len(a)), (a, b)), shape=(n, n)), directed=False)[1]
    return np.unique(group_of, return_index=True)[1], group_of
