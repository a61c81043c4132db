"""Closed shapes whose local feature size, the distance to the medial axis, is known exactly."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from workbench._arrays import Floats, norms, unit


@dataclass(frozen=True)
class Spheroid:
    """A sphere of any dimension and of radius `width`, stretched along the first axis to `length`."""

    dimension: int = 2
    length: float = 1.0
    width: float = 1.0

    def __post_init__(self) -> None:
        if not (self.dimension >= 1 and 0 < self.width <= self.length < np.inf):
            raise ValueError(f"A spheroid needs dimension ≥ 1 and 0 < width ≤ length, unlike {self}.")

    @property
    def _axes(self) -> Floats:
        return np.array([self.length] + self.dimension * [self.width])

    def random(self, n: int, rng: np.random.Generator) -> Floats:
        return unit(rng.normal(size=(n, self.dimension + 1))) * self._axes

    def retract(self, points: Floats) -> Floats:
        """A point of the shape close to each point."""
        return unit(points / self._axes) * self._axes

    def normals(self, points: Floats) -> Floats:
        return unit(points / self._axes**2)

    def feature_size(self, points: Floats) -> Floats:
        # The medial axis is the segment between the centres of curvature of the two tips.
        beyond = np.maximum(np.abs(points[:, 0]) - (self.length - self.width**2 / self.length), 0)
        return np.hypot(beyond, norms(points[:, 1:]))


@dataclass(frozen=True)
class Doughnut:
    """A torus with outer radius `length` and a tube of radius `width`."""

    dimension: ClassVar[int] = 2
    length: ClassVar[float] = 3.0
    width: ClassVar[float] = 1.0

    def random(self, n: int, rng: np.random.Generator) -> Floats:
        tube = unit(rng.normal(size=(n, 2))) * self.width
        return np.column_stack(
            [unit(rng.normal(size=(n, 2))) * (self.length - self.width + tube[:, :1]), tube[:, 1]]
        )

    def retract(self, points: Floats) -> Floats:
        return self._core(points) + self.width * self.normals(points)

    def normals(self, points: Floats) -> Floats:
        return unit(points - self._core(points))

    def feature_size(self, points: Floats) -> Floats:
        # The medial axis is the core circle and the axis of symmetry, which is never the nearer.
        return np.full(len(points), self.width)

    def _core(self, points: Floats) -> Floats:
        return (self.length - self.width) * unit(points * [1, 1, 0])


Shape = Spheroid | Doughnut

TIGHT_SHAPES: dict[str, Shape] = {
    "circle": Spheroid(1),
    "ellipse": Spheroid(1, length=3.0),
    "sphere": Spheroid(2),
    "spheroid": Spheroid(2, length=2.0),
    "torus": Doughnut(),
    "3-sphere": Spheroid(3),
}


def shape_named(shape: str | Shape) -> Shape:
    if not isinstance(shape, str):
        return shape
    if shape not in TIGHT_SHAPES:
        raise ValueError(f"There is no shape named {shape!r}. Choose from: {', '.join(TIGHT_SHAPES)}.")
    return TIGHT_SHAPES[shape]
