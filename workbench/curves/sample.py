"""Weighted points: merged where they repeat, and pooled into cells where they crowd."""

from dataclasses import dataclass

import numpy as np

from workbench._arrays import Floats, Ints, Mask, dots, totals
from workbench._compiled import kernel
from workbench.surfaces import Surface


@dataclass(frozen=True, eq=False)
class Sample:
    """Points with weights. `squares` sums the squared weights of the observations pooled in each."""

    points: Floats
    weights: Floats
    squares: Floats

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, chosen: Ints | Mask) -> "Sample":
        return Sample(self.points[chosen], self.weights[chosen], self.squares[chosen])

    @property
    def effective_size(self) -> float:
        """How many equally weighted observations would say as much (Kish's formula)."""
        return float(self.weights.sum() ** 2 / self.squares.sum())

    def pooled(self, surface: Surface, width: float) -> "Sample":
        """One point for each cube of the given width, at the centroid of those in it."""
        cells = _number_cells(surface.unfolded(self.points, width), width)
        weights = totals(cells, self.weights)
        sums = [totals(cells, self.weights * axis) for axis in self.points.T]
        return Sample(np.column_stack(sums) / weights[:, None], weights, totals(cells, self.squares))


def distinct(points: Floats, weights: Floats) -> Sample:
    """The distinct points that have weight, with mean weight one.

    Repeating a row and raising its weight give the same sample. Its order depends on the
    shape of the cloud alone, not on row order or rotation.
    """
    if not weights.all():
        points, weights = points[weights > 0], weights[weights > 0]
    from_centre = points - weights @ points / weights.sum()
    from_extreme = points - points[np.argmax(dots(from_centre, from_centre))]
    keys = dots(from_extreme, from_extreme)
    order = np.argsort(keys)
    points, weights = points.take(order, axis=0), weights[order]
    kept = _merge_repeats(points, weights, keys[order])
    if not kept.all():
        points, weights = points[kept], weights[kept]
    weights /= weights.mean()
    return Sample(points, weights, weights**2)


@kernel
def _merge_repeats(points: Floats, weights: Floats, sorted_keys: Floats) -> Mask:
    """Move each repeat's weight to its first copy, which lies in the same run of equal keys."""
    kept = np.ones(len(points), np.bool_)
    run = 0
    for i in range(len(points)):
        if sorted_keys[i] != sorted_keys[run]:
            run = i
        for j in range(run, i):
            if squared_distance(points, i, points, j) == 0:
                weights[j] += weights[i]
                kept[i] = False
                break
    return kept


@kernel
def _number_cells(points: Floats, width: float) -> Ints:
    """Number the cubes in order of appearance, through a hash table: sorting costs several times more."""
    slots = 1
    while slots < 2 * len(points):
        slots *= 2
    keys, numbers = np.empty(slots, np.int64), np.full(slots, -1, np.int32)
    cells, count = np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        key = 0
        for axis in range(points.shape[1]):
            key = (
                key + int(np.floor((points[i, axis] - points[0, axis]) / width + 0.5))
            ) * 0x2545F4914F6CDD1D
        slot = (key >> 32) & (slots - 1)
        while numbers[slot] >= 0 and keys[slot] != key:
            slot = (slot + 1) & (slots - 1)
        if numbers[slot] < 0:
            keys[slot], numbers[slot] = key, count
            count += 1
        cells[i] = numbers[slot]
    return cells


@kernel
def squared_distance(a: Floats, i: int, b: Floats, j: int) -> float:
    total = 0.0
    for axis in range(a.shape[1]):
        total += (a[i, axis] - b[j, axis]) ** 2
    return total
