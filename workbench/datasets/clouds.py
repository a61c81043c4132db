"""Random samples of simple shapes, most with exactly known geodesic distances."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, norms, unit
from workbench.datasets.samples import (
    Part,
    Sample,
    random_placement,
    round_distances,
    stacked,
    straight_distances,
)

ROLL_HEIGHT = 21.0  # with the turns below, the swiss roll of the Isomap paper
ROLL_TURNS = (1.5 * np.pi, 4.5 * np.pi)
HOLE_RADIUS = 7.0


def make_cloud(
    name: str = "swiss roll",
    n: int = 2000,
    *,
    noise: float = 0.0,
    outliers: float = 0.0,
    ambient: int | None = None,
    random_state: int | None = 0,
) -> Sample:
    """`n` random points on one of the shapes in `CLOUDS`.

    `noise` is the root-mean-square displacement, in units of each piece's median distance between
    nearest neighbours. `outliers` is the share of the points that are instead spread through the
    bounding box; they come last. `ambient` turns the shape into a random subspace of that dimension.
    """
    if name not in _SHAPES:
        raise ValueError(f"There is no cloud named {name!r}. Choose from: {', '.join(CLOUDS)}.")
    n_outliers = round(n * outliers)
    if not (noise >= 0 and outliers >= 0 and n - n_outliers >= 20):
        raise ValueError(
            f"Cannot make n={n} points with noise={noise} and outliers={outliers}: neither may be "
            "negative, and at least 20 points must stay on the shape."
        )
    rng = np.random.default_rng(random_state)
    parts = _SHAPES[name](n - n_outliers, rng)
    points, labels, dimensions = stacked(parts)
    strays = rng.uniform(points.min(axis=0), points.max(axis=0), (n_outliers, points.shape[1]))
    points = np.vstack([points, strays]) @ random_placement(points.shape[1], ambient, rng)
    if noise:
        spacings = np.array([np.median(KDTree(part.points).query(part.points, [2])[0]) for part in parts])
        jitter = rng.normal(size=(len(labels), points.shape[1])) / np.sqrt(points.shape[1])
        points[: len(labels)] += noise * spacings[labels, None] * jitter
    return Sample(
        points,
        np.pad(labels, (0, n_outliers), constant_values=-1),
        np.pad(dimensions, (0, n_outliers)),
        parts,
    )


def _sphere(dimension: int, n: int, rng: Generator, radius: float = 1.0, shift: float = 0.0) -> list[Part]:
    points = radius * unit(rng.normal(size=(n, dimension + 1)))
    return [
        Part(points + shift * np.eye(dimension + 1)[0], dimension, partial(round_distances, radius, points))
    ]


def _uneven_circles(n: int, rng: Generator) -> list[Part]:
    """A wide, sparse circle and two small, dense ones, which no single radius holds together and apart."""
    small = [_sphere(1, n // 3, rng, 0.05, shift)[0] for shift in (-0.054, 0.054)]
    return _sphere(1, n - 2 * (n // 3), rng) + small


def _helix(n: int, rng: Generator) -> list[Part]:
    turn, pitch = rng.uniform(0, 6 * np.pi, n), 0.15
    points = np.column_stack([np.cos(turn), np.sin(turn), pitch * turn])
    return [Part(points, 1, partial(straight_distances, np.hypot(1, pitch) * turn[:, None]))]


def _torus(n: int, rng: Generator) -> list[Part]:
    around, through = rng.uniform(0, 2 * np.pi, (2, n))
    reach = 1 + 0.4 * np.cos(through)
    return [
        Part(
            np.column_stack([reach * np.cos(around), reach * np.sin(around), 0.4 * np.sin(through)]), 2, None
        )
    ]


def _flat_torus(n: int, rng: Generator) -> list[Part]:
    angles = rng.uniform(0, 2 * np.pi, (n, 2))
    return [Part(np.hstack([np.cos(angles), np.sin(angles)]), 2, partial(_periodic_distances, angles))]


def _periodic_distances(angles: Floats, sources: Ints) -> Floats:
    return norms((angles[sources, None] - angles + np.pi) % (2 * np.pi) - np.pi)


def _roll(hole: float, n: int, rng: Generator) -> list[Part]:
    turns = np.linspace(*ROLL_TURNS, 100_001)
    arcs = (turns * np.hypot(1, turns) + np.arcsinh(turns)) / 2
    arcs -= (arcs[0] + arcs[-1]) / 2
    corner = np.array([arcs[-1], ROLL_HEIGHT / 2])
    sheet = rng.uniform(-corner, corner, (2 * n, 2))
    sheet = sheet[norms(sheet) > hole][:n]
    turn = np.interp(sheet[:, 0], arcs, turns)
    points = np.column_stack([turn * np.cos(turn), turn * np.sin(turn), sheet[:, 1]])
    return [Part(points, 2, partial(_distances_round_hole, hole, sheet))]


def _distances_round_hole(hole: float, sheet: Floats, sources: Ints) -> Floats:
    """Straight where the hole is not in the way; otherwise a tangent, an arc of the rim and a tangent."""
    in_view, tangent = np.arccos(hole / norms(sheet)), np.sqrt(norms(sheet) ** 2 - hole**2)
    rim = round_distances(1.0, unit(sheet), sources) - in_view - in_view[sources, None]
    return np.where(
        rim > 0, tangent + tangent[sources, None] + hole * rim, straight_distances(sheet, sources)
    )


def _solid_ball(n: int, rng: Generator, radius: float, centre: list[float]) -> Part:
    points = radius * unit(rng.normal(size=(n, 3))) * np.cbrt(rng.random((n, 1))) + centre
    return Part(points, 3, partial(straight_distances, points))


def _linked(n: int, rng: Generator) -> list[Part]:
    """A torus, a circle threaded through it, and a solid ball."""
    [circle] = _sphere(1, n // 8, rng, shift=1)
    ring = circle._replace(points=np.insert(circle.points, 1, 0, axis=1))
    ball = _solid_ball(n // 4, rng, 0.45, [-0.7, 0, 1.25])
    return [*_torus(n - n // 8 - n // 4, rng), ring, ball]


def _mixed(n: int, rng: Generator) -> list[Part]:
    """A circle, a sphere and a solid ball."""
    n_circle, n_sphere = n // 6, n // 3
    solid = _solid_ball(n - n_circle - n_sphere, rng, 1.0, [3, 0, 0])
    return [*_sphere(1, n_circle, rng, shift=-3), *_sphere(2, n_sphere, rng), solid]


_SHAPES: dict[str, Callable[[int, Generator], list[Part]]] = {
    "circle": partial(_sphere, 1),
    "uneven circles": _uneven_circles,
    "helix": _helix,
    "sphere": partial(_sphere, 2),
    "torus": _torus,
    "flat torus": _flat_torus,
    "swiss roll": partial(_roll, 0.0),
    "holed roll": partial(_roll, HOLE_RADIUS),
    "3-sphere": partial(_sphere, 3),
    "mixed": _mixed,
    "linked": _linked,
}
CLOUDS = tuple(_SHAPES)
