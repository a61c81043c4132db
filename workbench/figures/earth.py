"""Land and sea, as triangles on the unit sphere."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull
from skimage.measure import points_in_poly

from workbench import datasets
from workbench._arrays import Floats, Ints, Mask, norms
from workbench.surfaces import Globe

SEA, LAND, COAST, PLATES = "#dcebf7", "#f1ebdc", "#a9b3ba", "#6f665c"
UNIT_GLOBE = Globe(radius=1.0)
OPEN_POINTS = 3000  # enough that no triangle sags visibly below the sphere
COAST_STEP = 0.012  # radians; shores cut this finely come out as edges of the triangulation


@cache
def shores() -> list[Floats]:
    """The coastlines, less the two-point seams that close the land along the antimeridian."""
    return [line for line in datasets.coastlines() if len(line) > 2]


@cache
def land_and_sea() -> tuple[Floats, Ints, Mask]:
    """Vertices, triangles whose edges follow the coasts, and which of the triangles are land."""
    coasts = [_subdivided(UNIT_GLOBE.embed(line)) for line in shores()]
    vertices = UNIT_GLOBE.project(np.vstack([*coasts, _fibonacci_lattice(OPEN_POINTS)]))
    faces = ConvexHull(vertices).simplices  # on a sphere, the hull is the Delaunay triangulation
    return vertices, faces, is_land(UNIT_GLOBE.coordinates(vertices[faces].mean(axis=1)))


def is_land(places: Floats) -> Mask:
    """Whether each (longitude, latitude) lies within an odd number of coastlines."""
    flat = _about_south_pole(places)
    land = np.zeros(len(places), dtype=bool)
    for ring in map(_about_south_pole, shores()):
        near = ((ring.min(axis=0) <= flat) & (flat <= ring.max(axis=0))).all(axis=1)
        land[near] ^= points_in_poly(flat[near], ring)
    return land


def is_lake(ring: Floats) -> bool:
    """Whether a coastline runs anticlockwise, as those round water do."""
    x, y = _about_south_pole(ring).T  # which is a mirror image, so the usual sign is reversed
    return bool(x @ np.roll(y, -1) < y @ np.roll(x, -1))


def _about_south_pole(places: Floats) -> Floats:
    """A map torn only at the North Pole. That is at sea, so every coast is a plain polygon on it."""
    angle, reach = np.radians(places[:, 0]), 90 + places[:, 1]
    return np.column_stack([reach * np.cos(angle), reach * np.sin(angle)])


def _subdivided(line: Floats) -> Floats:
    parts = np.ceil(norms(np.diff(line, axis=0)) / COAST_STEP).clip(min=1)
    knots = np.concatenate([[0], np.cumsum(parts)])
    return np.column_stack([np.interp(np.arange(knots[-1] + 1), knots, axis) for axis in line.T])


def _fibonacci_lattice(n: int) -> Floats:
    golden_angle = 180 * (3 - np.sqrt(5))
    latitudes = np.degrees(np.arcsin(np.linspace(-1, 1, n)))
    return UNIT_GLOBE.embed(np.column_stack([np.arange(n) * golden_angle % 360, latitudes]))
