"""Building surfaces, and fitting on them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import trimesh
from timing import Case

import workbench as wb
from workbench.datasets import make_curves
from workbench.surfaces import Surface

RING = wb.Torus(1, 0.4)


def ring_equation(points: np.ndarray) -> np.ndarray:
    x, y, z = points.T
    return (np.hypot(x, y) - 1) ** 2 + z**2 - 0.4**2


def ring_mesh(sections: int) -> Callable[[], Surface]:
    mesh = trimesh.creation.torus(1, 0.4, 2 * sections, sections)
    return partial(wb.MeshSurface, np.array(mesh.vertices), np.array(mesh.faces))


def ring_scan(n: int) -> Callable[[], Surface]:
    return partial(wb.SampledSurface, RING.at(*np.random.default_rng(0).uniform(0, 2 * np.pi, (2, n))))


def ready(build: Callable[[], Surface]) -> Surface:
    """The surface, with the coarse mesh that its first fit would otherwise have to make."""
    surface = build()
    surface.coarse_mesh(np.empty((0, 3)))
    return surface


def cases() -> Iterator[Case]:
    """One torus in every form, so that the rows compare."""
    builders = {
        "an implicit torus": partial(wb.ImplicitSurface, ring_equation, (-1.5, 1.5)),
        "a mesh of 6,400 faces": ring_mesh(40),
        "a mesh of 250,000 faces": ring_mesh(250),
        "a surface learned from 4,000 points": ring_scan(4000),
        "a surface learned from 200,000 points": ring_scan(200_000),
    }
    knots = [make_curves("torus-knot", n).points for n in (2000, 100_000)]
    wb.PrincipalFlow(ready(ring_scan(4000))).fit(knots[0])  # compiles the kernels

    def fits(name: str, surface: Surface) -> Iterator[Case]:
        for X in knots:
            yield Case(f"Fit {len(X):,} points on {name}", partial(wb.PrincipalFlow(surface).fit, X))

    yield from fits("the exact torus", RING)
    for name, build in builders.items():
        yield Case(f"Build {name}", partial(ready, build))
        yield from fits(name, ready(build))
