"""Surfaces with two coordinates and no curvature: the plane and the flat torus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, Ints, norms, unit
from workbench.surfaces.base import Surface, require_positive
from workbench.surfaces.lattice import periodic_lattice, square_lattice

# The plane is meshed to this many times the data's radius, which leaves room for an enclosing front.
PLANE_MARGIN = 1.6


@dataclass(frozen=True)
class Plane(Surface):
    """The Euclidean plane. Points are x, y."""

    columns = ("x", "y")
    may_fold = False

    @property
    def size(self) -> float:
        return np.inf

    def project(self, points: Floats) -> Floats:
        return points

    def frames(self, points: Floats) -> Floats:
        return np.tile(np.eye(2), (len(points), 1, 1))

    def coarse_mesh(self, points: Floats) -> tuple[Floats, Ints]:
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        vertices, faces = square_lattice()
        return centre + PLANE_MARGIN * (norms(points - centre).max() or 1.0) * vertices, faces


@dataclass(frozen=True)
class FlatTorus(Surface):
    """Two periodic coordinates, such as a pair of angles. Results lie in 0..period.

    Each coordinate is wound on a circle of its own. That places the torus in R⁴ without
    stretching, so nothing downstream needs to know about periods.
    """

    periods: tuple[float, float] = (2 * np.pi, 2 * np.pi)

    columns = ("x", "y")
    may_fold = False

    def __post_init__(self) -> None:
        if np.shape(self.periods) != (2,):
            raise ValueError(f"periods must be two numbers, one for each column, not {self.periods!r}.")
        require_positive(**{f"periods[{axis}]": period for axis, period in enumerate(self.periods)})

    @property
    def _radii(self) -> Floats:
        radii: Floats = np.asarray(self.periods) / (2 * np.pi)
        return radii

    @property
    def size(self) -> float:
        return float(self._radii.max())

    def embed(self, X: ArrayLike) -> Floats:
        table = self._table(X)
        if len(table) and (np.ptp(table, axis=0) > 4 * np.asarray(self.periods)).all():
            raise ValueError(
                f"The columns span {np.ptp(table, axis=0).round(1)}, many times the periods {self.periods}. "
                "If they are degrees, use FlatTorus(periods=(360, 360)); otherwise wrap them first."
            )
        return self._wind(table / self._radii)

    def coordinates(self, points: Floats) -> Floats:
        return np.arctan2(points[:, 1::2], points[:, ::2]) % (2 * np.pi) * self._radii

    def project(self, points: Floats) -> Floats:
        return (unit(points.reshape(-1, 2, 2)) * self._radii[:, None]).reshape(-1, 4)

    def frames(self, points: Floats) -> Floats:
        along = unit(points.reshape(-1, 2, 2))[..., ::-1] * [-1, 1]
        frames = np.zeros((len(points), 2, 4))
        frames[:, 0, :2], frames[:, 1, 2:] = along[:, 0], along[:, 1]
        return frames

    def coarse_mesh(self, points: Floats) -> tuple[Floats, Ints]:
        angles, faces = periodic_lattice(*self._radii)
        return self._wind(angles), faces

    def _wind(self, angles: Floats) -> Floats:
        points: Floats = (np.stack([np.cos(angles), np.sin(angles)], axis=-1) * self._radii[:, None]).reshape(
            -1, 4
        )
        return points
