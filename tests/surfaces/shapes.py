"""One of every kind of surface, each with a known curve on it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import trimesh
from scipy.spatial import Delaunay

import workbench as wb
from workbench._arrays import norms, unit

T = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
COS, SIN = np.cos(T), np.sin(T)
RING = wb.Torus(1, 0.4)


def ellipsoid(points):
    return norms(points / [1.2, 1, 0.7]) ** 2 - 1


def quartic_torus(points):
    return (norms(points) ** 2 + 1 - 0.4**2) ** 2 - 4 * norms(points[:, :2]) ** 2


def saddle(points):
    x, y, z = points.T
    return z - 0.4 * (x**2 - y**2)


def on_saddle(x, y):
    return np.column_stack([x, y, 0.4 * (x**2 - y**2)])


def pretzel(points):
    x, y, z = points.T
    return (x**2 * (1 - x**2) - y**2) ** 2 + z**2 / 2 - 0.02


def ball(subdivisions=4):
    mesh = trimesh.creation.icosphere(subdivisions)
    return np.array(mesh.vertices), np.array(mesh.faces)


def loose_cube():
    """12 triangles with 36 separate vertices."""
    mesh = trimesh.creation.box((2, 2, 2))
    return mesh.vertices[mesh.faces].reshape(-1, 3), np.arange(36).reshape(-1, 3)


def sheet(place, columns, rows):
    """A grid over the unit square, placed in space by `place(u, v)`."""
    grid = np.indices((columns, rows)).reshape(2, -1).T
    return place(*(grid / [columns - 1, rows - 1]).T), Delaunay(grid).simplices


def uneven_saddle():
    """Cells that differ thirtyfold in width."""
    return sheet(lambda u, v: on_saddle(*np.sinh(4 * (2 * np.array([u, v]) - 1)) / np.sinh(4)), 40, 40)


def mesh_torus():
    return sheet(lambda u, v: RING.at(2 * np.pi * u, 2 * np.pi * v), 81, 41)


def two_balls():
    vertices, faces = ball(3)
    return np.vstack([vertices, vertices / 2 + [2, 0, 0]]), np.vstack([faces, faces + len(vertices)])


def fold(gap):
    """A sheet over about -1..1 at z = 0 and another at z = gap, joined round the edge x = 1."""
    turn = np.linspace(0, np.pi, 9)
    x = np.r_[-1, 1 + gap / 2 * np.sin(turn), -0.85]  # unequal, so that their vertices do not line up
    z = np.r_[0, gap / 2 * (1 - np.cos(turn)), gap]
    knots = np.linspace(0, 1, len(x))
    return sheet(lambda u, v: np.c_[np.interp(u, knots, x), 2 * v - 1, np.interp(u, knots, z)], len(x), 2)


def moebius(u, v):
    angle, across = 2 * np.pi * u, 0.6 * (v - 0.5)
    reach = 1 + across * np.cos(angle / 2)
    return np.column_stack([reach * np.cos(angle), reach * np.sin(angle), across * np.sin(angle / 2)])


def sphere_cloud(n=4000, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(n, 3)))


def saddle_cloud(n=4000, seed=0):
    return on_saddle(*np.random.default_rng(seed).uniform(-1, 1, (2, n)))


def jitter(surface, points, noise, rng):
    steps = noise * rng.normal(size=(len(points), 2))
    return surface.project(points + np.einsum("nt,ntm->nm", steps, surface.frames(points)))


def scatter(surface, path, n=2000, noise=0.02, seed=0):
    """Noisy points spread evenly along an embedded path, in the surface's coordinates."""
    rng = np.random.default_rng(seed)
    lengths = norms(np.gradient(path, axis=0))
    return surface.coordinates(jitter(surface, rng.choice(path, n, p=lengths / lengths.sum()), noise, rng))


@dataclass
class Shape:
    make: Callable
    loop: np.ndarray  # near a closed curve on the surface, in its embedding
    euler: int
    pieces: int = 1
    smooth: bool = True
    scale: float = 1.0

    @cached_property
    def surface(self):
        return self.make()

    @cached_property
    def path(self):
        return self.surface.project(self.loop)


OVAL = unit(np.c_[0.9 * COS, 0.6 * SIN, np.ones_like(T)])
SADDLE_OVAL = on_saddle(0.7 * COS, 0.5 * SIN)
SHAPES = {
    "sphere": Shape(wb.Sphere, OVAL, 2),
    "globe": Shape(wb.Globe, 6371 * OVAL[:, ::-1] * [-1, 1, 1], 2, scale=6371),
    "torus": Shape(lambda: RING, RING.at(T, T), 0),
    "plane": Shape(wb.Plane, np.c_[0.7 * COS, 0.5 * SIN], 1),
    "flat torus": Shape(wb.FlatTorus, np.c_[COS, SIN, np.cos(0.4 * SIN), np.sin(0.4 * SIN)], 0),
    "implicit ellipsoid": Shape(lambda: wb.ImplicitSurface(ellipsoid, (-1.5, 1.5)), OVAL * [1.2, 1, 0.7], 2),
    "implicit torus": Shape(lambda: wb.ImplicitSurface(quartic_torus, (-1.5, 1.5)), RING.at(T, T), 0),
    "implicit saddle": Shape(lambda: wb.ImplicitSurface(saddle, (-1, 1)), SADDLE_OVAL, 1),
    "implicit pretzel": Shape(
        lambda: wb.ImplicitSurface(pretzel, (-1.5, 1.5)),
        np.c_[0.62 + 0.4 * COS, 0.42 * SIN, 0.2 + 0 * T],
        -2,
        smooth=False,
    ),
    "mesh ball": Shape(lambda: wb.MeshSurface(*ball()), OVAL, 2),
    "mesh torus": Shape(lambda: wb.MeshSurface(*mesh_torus()), RING.at(T, T), 0),
    "mesh uneven saddle": Shape(lambda: wb.MeshSurface(*uneven_saddle()), SADDLE_OVAL, 1),
    "mesh two balls": Shape(lambda: wb.MeshSurface(*two_balls()), OVAL, 4, pieces=2),
    "mesh cube": Shape(
        lambda: wb.MeshSurface(*loose_cube()),
        np.c_[COS, SIN, 0.3 * SIN] / np.maximum(abs(COS), abs(SIN))[:, None],
        2,
        smooth=False,
    ),
    "mesh fold": Shape(
        lambda: wb.MeshSurface(*fold(0.02)), np.c_[0.7 * COS, 0.5 * SIN, 0 * T], 1, smooth=False
    ),
    "sampled sphere": Shape(lambda: wb.SampledSurface(sphere_cloud()), OVAL, 2),
    "sampled saddle": Shape(lambda: wb.SampledSurface(saddle_cloud()), SADDLE_OVAL, 1),
}
