"""Giesen and Wagner's (ε, δ)-samples: making them, measuring them, and what their theorems then promise.

With f the local feature size, every point x of the shape has a sample within ε f(x), and no sample
p has another within δ f(p).
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from workbench._arrays import Floats, norms
from workbench.datasets.samples import (
    Part,
    Sample,
    random_placement,
    round_distances,
    stacked,
    straight_distances,
)
from workbench.datasets.smooth_shapes import Shape, Spheroid, shape_named

TIGHTNESS = 0.82  # δ/ε aimed for; nearer 1, the last holes take much longer to find
MARGIN = 0.96  # holes are filled to this share of ε, as the search can miss the deepest by 1 or 2%
PROBES_PER_POINT = 16
CLIMBERS = 1000  # the probes farthest from the sample, which then climb to the middle of their holes
CLIMB_STEPS = 40
MAX_POINTS = 1_000_000


def tight_sample(
    shapes: str | Shape | Sequence[str | Shape] = "sphere",
    epsilon: float = 0.1,
    *,
    ambient: int | None = None,
    random_state: int | None = 0,
) -> Sample:
    """An (ε, δ)-sample, with δ about 0.8 ε, of a shape or a union of several.

    Shapes are `Spheroid`s or names in `TIGHT_SHAPES`. They are set in a row, far enough apart that
    none changes another's feature size. `ambient` turns them into a random subspace of that dimension.
    """
    chosen = [shape_named(shape) for shape in ([shapes] if isinstance(shapes, str | Shape) else shapes)]
    if not 0 < epsilon < 0.5:
        raise ValueError(f"epsilon must lie between 0 and 0.5, not {epsilon!r}.")
    size = sum(shape.length / shape.width * (3 / epsilon) ** shape.dimension for shape in chosen)
    if size > MAX_POINTS:
        raise ValueError(
            f"epsilon={epsilon} needs about {size:.1g} points, and the limit is {MAX_POINTS:,}. "
            "Use a larger epsilon, or make_cloud for a random sample."
        )
    rng = np.random.default_rng(random_state)
    pairs = [(shape, _net(shape, epsilon, rng)) for shape in chosen]
    parts = [_part(shape, net) for shape, net in pairs]
    points, labels, dimensions = stacked(parts)
    lengths = np.array([shape.length for shape in chosen])
    gap = 2.5 * max(shape.width for shape in chosen)  # over twice the largest feature size
    points[:, 0] += np.r_[0, np.cumsum(lengths[:-1] + gap + lengths[1:])][labels]
    tangents = np.zeros((len(points), dimensions.max(), points.shape[1]))
    for label, (shape, net) in enumerate(pairs):
        across_normal = np.linalg.svd(shape.normals(net)[:, None])[2][:, 1:]
        tangents[labels == label, : shape.dimension, : net.shape[1]] = across_normal
    placement = random_placement(points.shape[1], ambient, rng)
    return Sample(
        points @ placement,
        labels,
        dimensions,
        parts,
        feature_size=np.concatenate([shape.feature_size(net) for shape, net in pairs]),
        tangents=tangents @ placement,
        epsilon=epsilon,
        delta=min(_least_spacing(shape, net) for shape, net in pairs),
    )


def lattice_sample(spacing: float = 0.05) -> Sample:
    """The triangular lattice in the unit disc, centre first. Graph distances on it never converge."""
    if not 2 / np.sqrt(MAX_POINTS) <= spacing <= 1:
        raise ValueError(f"spacing must lie between {2 / np.sqrt(MAX_POINTS)} and 1, not {spacing!r}.")
    reach = int(np.ceil(2 / (np.sqrt(3) * spacing)))
    steps = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    points = spacing * steps @ np.array([[1, 0], [0.5, np.sqrt(3) / 2]])
    points = points[np.argsort(norms(points), kind="stable")]
    points = points[norms(points) <= 1 + 1e-9]
    parts = [Part(points, 2, partial(straight_distances, points))]
    return Sample(*stacked(parts), parts)


def measure_sample(points: ArrayLike, shape: str | Shape) -> tuple[float, float]:
    """The least ε and the greatest δ for which `points`, on a shape about the origin, are a sample of it.

    δ is exact. ε is the deepest hole that a random search finds, so it can fall slightly short.
    """
    shape, table = shape_named(shape), np.asarray(points, float)
    fits = table.ndim == 2 and len(table) > 1 and table.shape[1] == shape.dimension + 1
    if not (fits and np.allclose(shape.retract(table), table, atol=1e-6 * shape.width)):
        raise ValueError(
            f"These are not two or more points on {shape}, about the origin in {shape.dimension + 1} columns."
        )
    return float(_holes(shape, table, np.random.default_rng(0))[1].max()), _least_spacing(shape, table)


def c_range(epsilon: float, delta: float) -> tuple[float, float]:
    """Theorem 1: the graph has the shape's components for low ≤ c < high. If low ≥ high, no c is promised."""
    _require_sampling_constants(epsilon, delta)
    return 2 * epsilon / ((1 - epsilon) * delta), (1 - epsilon) / (2 * epsilon)


def angle_bounds(epsilon: float, delta: float, c: float) -> tuple[float, float]:
    """Theorem 2, as two sines: no edge of N_c(p) leaves the tangent by more than the first, and some
    edge leaves any smaller flat by at least the second. The second is 0 where nothing is promised.

    It follows the proof of Lemma 8 with the step along the tangent kept within c δ f(p).
    """
    _require_sampling_constants(epsilon, delta)
    reach = c * delta
    slack = epsilon * (1 + reach) + 2 * reach**2
    proved = reach - slack <= 1 / 4 and 2 * slack < reach  # Lemma 7 allows steps up to 1/4
    least = float(np.sqrt(1 - (slack / (reach - slack)) ** 2)) if proved else 0.0
    return min(c * epsilon / (1 - epsilon), 1.0), least


def _require_sampling_constants(epsilon: float, delta: float) -> None:
    if not (0 < epsilon < 1 and delta > 0):
        raise ValueError(f"The theorems need 0 < epsilon < 1 and delta > 0, not {epsilon!r} and {delta!r}.")


def _part(shape: Shape, net: Floats) -> Part:
    is_round = isinstance(shape, Spheroid) and shape.length == shape.width
    return Part(net, shape.dimension, partial(round_distances, shape.width, net) if is_round else None)


def _net(shape: Shape, epsilon: float, rng: Generator) -> Floats:
    """Fill holes until none is deeper than ε."""
    spacing = TIGHTNESS * epsilon
    points = shape.random(1, rng)
    while True:
        probes, depths = _holes(shape, points, rng)
        if depths.max() <= MARGIN * epsilon:
            return points
        points = np.vstack([points, _thinned(shape, probes[depths > spacing], spacing)])


def _thinned(shape: Shape, candidates: Floats, spacing: float) -> Floats:
    tree, radii = KDTree(candidates), spacing * shape.feature_size(candidates)
    free, kept = np.ones(len(candidates), bool), []
    for i in range(len(candidates)):
        if free[i]:
            kept.append(i)
            free[tree.query_ball_point(candidates[i], radii[i])] = False
    return candidates[kept]


def _holes(shape: Shape, points: Floats, rng: Generator) -> tuple[Floats, Floats]:
    """Points of the shape, with their distances from the sample in units of the feature size."""
    tree = KDTree(points)

    def depths_at(probes: Floats) -> Floats:
        return tree.query(probes)[0] / shape.feature_size(probes)  # type: ignore[no-any-return]

    probes = shape.random(max(PROBES_PER_POINT * len(points), 4 * CLIMBERS), rng)
    depths = depths_at(probes)
    best = np.argsort(depths)[-CLIMBERS:]
    for stride in np.geomspace(0.3, 0.003, CLIMB_STEPS):
        lengths = stride * depths[best] * shape.feature_size(probes[best])
        moved = shape.retract(probes[best] + lengths[:, None] * rng.normal(size=probes[best].shape))
        new_depths = depths_at(moved)
        deeper = new_depths > depths[best]
        probes[best[deeper]], depths[best[deeper]] = moved[deeper], new_depths[deeper]
    return probes, depths


def _least_spacing(shape: Shape, points: Floats) -> float:
    return float(np.min(KDTree(points).query(points, 2)[0][:, 1] / shape.feature_size(points)))
