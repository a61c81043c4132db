"""Point clouds together with the truth about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from workbench._arrays import Floats, Ints


class Part(NamedTuple):
    """A sample of one connected shape."""

    points: Floats
    dimension: int
    distances: Callable[[Ints], Floats] | None  # exact, from some of the points to all


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Points, with the piece (−1 for an outlier) and the dimension (0 for an outlier) of each.

    An (ε, δ)-sample also has its `epsilon`, its measured `delta`, and at each point the exact local
    `feature_size` and `tangents` (orthonormal rows, padded with zero rows).
    """

    points: Floats
    labels: Ints
    dimensions: Ints
    _parts: Sequence[Part] = field(default=())
    feature_size: Floats | None = None
    tangents: Floats | None = None
    epsilon: float | None = None
    delta: float | None = None

    def distances(self, sources: ArrayLike) -> Floats | None:
        """Exact geodesic distances, before any noise, from each source to every row; None if unknown.

        They are `inf` between pieces, and NaN to and from outliers.
        """
        rows = np.arange(len(self.points))[np.atleast_1d(sources)]
        table = np.full((len(rows), len(self.points)), np.inf)
        for label, part in enumerate(self._parts):
            if part.distances is None:
                return None
            own, inside = np.flatnonzero(self.labels == label), self.labels[rows] == label
            table[np.ix_(inside, own)] = part.distances(rows[inside] - own[0])
        table[self.labels[rows] < 0] = table[:, self.labels < 0] = np.nan
        return table

    def __repr__(self) -> str:
        shapes = [part.dimension for part in self._parts]
        return f"Sample({len(self.points)} points in {self.points.shape[1]} columns, of dimensions {shapes})"


def stacked(parts: Sequence[Part], columns: int | None = None) -> tuple[Floats, Ints, Ints]:
    """The parts' points in one table, with each row's piece and dimension."""
    columns = columns or max(part.points.shape[1] for part in parts)
    points = np.vstack([np.pad(part.points, ((0, 0), (0, columns - part.points.shape[1]))) for part in parts])
    labels = np.repeat(np.arange(len(parts)), [len(part.points) for part in parts])
    return points, labels, np.array([part.dimension for part in parts])[labels]


def random_placement(columns: int, ambient: int | None, rng: np.random.Generator) -> Floats:
    """Orthonormal rows that carry `columns` coordinates into a random subspace of R^ambient."""
    if ambient is None:
        return np.eye(columns)
    if ambient < columns:
        raise ValueError(f"This shape needs {columns} columns, so ambient cannot be {ambient}.")
    return np.linalg.qr(rng.normal(size=(ambient, columns)))[0].T


def straight_distances(points: Floats, sources: Ints) -> Floats:
    distances: Floats = cdist(points[sources], points)
    return distances


def round_distances(radius: float, points: Floats, sources: Ints) -> Floats:
    """Great-circle distances on a sphere of any dimension about the origin."""
    distances: Floats = (
        2 * radius * np.arctan2(cdist(points[sources], points), cdist(-points[sources], points))
    )
    return distances
