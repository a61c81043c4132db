"""The sphere, in x, y, z or as the Earth in degrees."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, Ints, norms, unit
from workbench.surfaces.base import Surface, frames_from_normals, require_positive

EARTH_RADIUS_KM = 6371.0


@dataclass(frozen=True)
class Sphere(Surface):
    """The sphere of the given radius about the origin. Points are x, y, z."""

    radius: float = 1.0

    may_fold = False

    def __post_init__(self) -> None:
        require_positive(radius=self.radius)

    @property
    def size(self) -> float:
        return self.radius

    def project(self, points: Floats) -> Floats:
        directions = unit(points)
        directions[~directions.any(axis=1), 2] = 1  # every point is nearest to the centre
        return self.radius * directions

    def frames(self, points: Floats) -> Floats:
        return frames_from_normals(unit(points))

    def coarse_mesh(self, points: Floats) -> tuple[Floats, Ints]:
        vertices, faces = _geodesic_dome()
        return self.radius * vertices, faces


@dataclass(frozen=True)
class Globe(Sphere):
    """The Earth as a sphere: longitude and latitude in degrees go in, kilometres come out.

    A DataFrame's `longitude` and `latitude` are picked by name; an array is (lon, lat).
    """

    radius: float = EARTH_RADIUS_KM

    columns = ("longitude", "latitude")
    unit = "km"

    def embed(self, X: ArrayLike) -> Floats:
        lon, lat = self._table(X).T
        if (np.abs(lat) > 90).any():
            swapped = np.abs(lon).max() <= 90
            remedy = "Latitude and longitude look swapped: give (lon, lat)" if swapped else "Give degrees"
            raise ValueError(f"Latitude {lat[np.argmax(np.abs(lat))]:g} is outside -90..90. {remedy}.")
        if (np.abs(lon) > 360).any():
            raise ValueError(f"Longitude {lon[np.argmax(np.abs(lon))]:g} is outside -360..360. Give degrees.")
        lon, lat = np.radians((lon + 180) % 360 - 180), np.radians(lat)
        ring = self.radius * np.cos(lat)
        return np.column_stack([ring * np.cos(lon), ring * np.sin(lon), self.radius * np.sin(lat)])

    def _by_name(self, table: Any) -> Any:
        chosen = super()._by_name(table)
        names = [str(name).lower() for name in chosen.columns]
        if len(names) == 2 and "lat" in names[0] and "lat" not in names[1]:
            raise ValueError(
                f"Columns {names} look swapped: give (lon, lat), or name them longitude and latitude."
            )
        return chosen

    def coordinates(self, points: Floats) -> Floats:
        x, y, z = points.T
        lonlat: Floats = np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))
        return lonlat


@cache
def _geodesic_dome(frequency: int = 8) -> tuple[Floats, Ints]:
    """An icosahedron with each edge cut in `frequency` parts, on the unit sphere."""
    from scipy.spatial import ConvexHull

    golden = (1 + np.sqrt(5)) / 2
    corners = np.array([np.roll([0, a, b * golden], k) for a in (-1, 1) for b in (-1, 1) for k in range(3)])
    sides = [t for t in combinations(corners, 3) if np.allclose(norms(t - np.roll(t, 1, axis=0)), 2)]
    mixes = [(i, j, frequency - i - j) for i in range(frequency + 1) for j in range(frequency + 1 - i)]
    lattice = (np.array(mixes) @ np.array(sides)).reshape(-1, 3)
    vertices = unit(lattice[np.unique(lattice.round(6) + 0.0, axis=0, return_index=True)[1]])
    return vertices, ConvexHull(vertices).simplices.astype(np.int64)
