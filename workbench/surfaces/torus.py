"""The torus of revolution."""

from dataclasses import dataclass

import numpy as np

from workbench._arrays import Floats, Ints, unit
from workbench.surfaces.base import Surface, frames_from_normals, require_positive
from workbench.surfaces.lattice import periodic_lattice


@dataclass(frozen=True)
class Torus(Surface):
    """A tube of radius `minor` round a circle of radius `major` about the z axis. Points are x, y, z."""

    major: float = 1.0
    minor: float = 0.4

    def __post_init__(self) -> None:
        require_positive(major=self.major, minor=self.minor)
        if self.minor >= self.major:
            raise ValueError(f"minor={self.minor} must be less than major={self.major}, or there is no hole.")

    @property
    def size(self) -> float:
        return self.major + self.minor

    def at(self, round_axis: Floats, round_tube: Floats) -> Floats:
        """The points at the given angles."""
        reach = self.major + self.minor * np.cos(round_tube)
        height = self.minor * np.sin(round_tube)
        return np.column_stack([reach * np.cos(round_axis), reach * np.sin(round_axis), height])

    def project(self, points: Floats) -> Floats:
        core, normals = self._core_and_normals(points)
        return core + self.minor * normals

    def frames(self, points: Floats) -> Floats:
        return frames_from_normals(self._core_and_normals(points)[1])

    def coarse_mesh(self, points: Floats) -> tuple[Floats, Ints]:
        angles, faces = periodic_lattice(self.major, self.minor)
        return self.at(*angles.T), faces

    def _core_and_normals(self, points: Floats) -> tuple[Floats, Floats]:
        outward = unit(points * [1, 1, 0])
        outward[~outward.any(axis=1), 0] = 1  # on the axis, any side is as near
        normals = unit(points - self.major * outward)
        normals[~normals.any(axis=1), 2] = 1
        return self.major * outward, normals
