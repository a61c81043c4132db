"""The quantities that Giesen and Wagner's theorems bound, measured on samples whose truth is known."""

from collections.abc import Callable
from time import process_time
from timeit import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

from workbench._arrays import Floats, Ints, norms, unit
from workbench.datasets import Sample
from workbench.surfaces import Sphere

SOURCES = 20  # rows from which distances are compared
SEARCHED_POINTS = 300  # at which the best line is searched for


def agreement(labels: Ints, truth: Ints) -> float:
    """The adjusted Rand index over the points of the shape: 1 if they are grouped exactly as in `truth`."""
    return float(adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]))


def exact_range(values: ArrayLike, agreements: ArrayLike) -> str:
    """In words, the least and greatest of a parameter's values at which the pieces are exactly right."""
    exact = np.asarray(values)[np.asarray(agreements) == 1]
    return f"{exact.min():.3g} to {exact.max():.3g}" if len(exact) else "none"


def neighborhoods(points: Floats, c: float) -> list[Ints]:
    """N_c(p) for every point, straight from its definition."""
    tree = KDTree(points)
    balls = tree.query_ball_point(points, c * tree.query(points, [2])[0][:, 0])
    return [np.setdiff1d(ball, row, assume_unique=True) for row, ball in enumerate(balls)]


class Angles(NamedTuple):
    """Theorem 2's two angles, in degrees, each at the point where it is worst."""

    tangent: float  # α: the steepest edge, against the tangent plane
    line: float  # β: the edge farthest from the line that fits best


def angles(surface: Sample, c: float) -> Angles:
    """For an (ε, δ)-sample of a surface in R³. The best line is found to within about 2°."""
    assert surface.tangents is not None
    points = surface.points
    edges = [unit(points[ball] - points[row]) for row, ball in enumerate(neighborhoods(points, c))]
    tangent = min(norms(own @ plane.T).min() for own, plane in zip(edges, surface.tangents, strict=True))
    lines = Sphere().coarse_mesh(points)[0]
    line = max(np.abs(own @ lines.T).min(axis=0).max() for own in edges[:: len(edges) // SEARCHED_POINTS + 1])
    return Angles(*np.degrees(np.arccos([tangent, line])).tolist())


class Stretch(NamedTuple):
    """Relative errors of distances, in per cent."""

    short: float  # Theorem 4: the most by which the truth exceeds an estimate
    long: float  # Theorem 5: the most by which an estimate exceeds the truth
    median: float


def stretch(geodesics: Any, sample: Sample) -> Stretch:
    """From rows spread through the sample, to all the others that the shape joins them to."""
    rows = np.linspace(0, len(sample.points) - 1, SOURCES).astype(int)
    exact = sample.distances(rows)
    assert exact is not None
    joined = np.isfinite(exact) & (exact > 0)
    ratios = geodesics.distances(rows)[joined] / exact[joined]
    errors = max(1 / ratios.min() - 1, 0), max(ratios.max() - 1, 0), np.median(np.abs(ratios - 1))
    return Stretch(*(100 * float(error) for error in errors))


def order(xs: ArrayLike, ys: ArrayLike) -> float:
    """The power of x that y follows most closely."""
    return float(np.polyfit(np.log(xs), np.log(ys), 1)[0])


def processor_seconds(work: Callable[..., object], *arguments: object) -> float:
    """The lesser of two runs, since the first may load kernels. Other programs hardly affect it."""
    return min(repeat(lambda: work(*arguments), timer=process_time, number=1, repeat=2))
