"""Stage 1: the bandwidth, from the smallest radius at which the data look like a band."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, norms
from workbench._compiled import kernel
from workbench.curves.results import NoCurve
from workbench.curves.sample import Sample, squared_distance
from workbench.surfaces import Surface

# Enough balls for a steady median, and enough points to see a band 1/1000 as wide as it is long.
BALLS, POINTS = 128, 4000
# Radii fall by 2^(1/3) each, from the cloud's diameter to a millionth of it.
RADII, RADII_PER_OCTAVE = 60, 3
# A stray far beyond the bulk of the points stretches that diameter by no more than this factor.
FARTHEST = 100.0
# Fewer points than this look like a line by chance.
LEAST_IN_BALL = 9
# Roundness is a ball's small variance over its large one: 0 on a line, 0.6 or more in noise.
ROUNDEST_CURVE = 0.4
# The least crowded points may be the edge of a patch, where a ball is a half disc, of roundness 0.28.
ROUNDEST_FRINGE = 0.18
# Below this many points noise itself looks thinner, in simulations about in proportion.
FEW_POINTS = 40
# A ball three standard deviations in radius holds the whole band, and is this round.
BAND_LIKE = 0.3
# A band this wide for the cloud's size may be just the outline of a curve and its clutter.
# A band seen from only some of the points is preferred to it if this many times narrower.
STUBBY, MUCH_FINER = 0.04, 2.0
# A point is as crowded as this neighbour is near.
CROWD = 24
# The inner half of a ball's radius holds half of a band. With this much, it holds a clump.
CLUMP = 0.85


def choose_bandwidth(surface: Surface, sample: Sample) -> float:
    """About the noise's standard deviation, or more where points are too few to fill the band."""
    points, weights = sample.points, sample.weights
    if len(sample) > POINTS:
        points = points[_evenly_by_weight(weights, POINTS)]
        weights = np.ones(len(points))
    bandwidth = _band_width(surface, points, weights, np.arange(len(points)), ROUNDEST_CURVE)
    if bandwidth > STUBBY * np.quantile(norms(points - points[len(points) // 2]), 0.95):
        # Most points may be background or a swarm, and only some on the curve.
        finer = min(
            (_band_width(surface, points, weights, *some) for some in _by_crowding(points)), default=np.inf
        )
        bandwidth = finer if finer < bandwidth / MUCH_FINER else bandwidth
    if bandwidth == np.inf:
        raise NoCurve(
            "at no scale do the points look like a band, as happens with uniform noise or a single blob. "
            "If a faint curve hides in them, give its half-width as bandwidth"
        )
    return bandwidth


def _by_crowding(points: Floats) -> Iterator[tuple[Ints, float]]:
    """The most and least crowded half of the points, then quarter and so on, each with its roundest band."""
    order = np.argsort(KDTree(points).query(points, [min(CROWD, len(points))])[0][:, 0], kind="stable")
    size = len(order) // 2
    while size >= BALLS:
        yield np.sort(order[:size]), ROUNDEST_CURVE
        yield np.sort(order[-size:]), ROUNDEST_FRINGE
        size //= 2


def _band_width(surface: Surface, points: Floats, weights: Floats, among: Ints, roundest: float) -> float:
    """The bandwidth that balls round the points `among` suggest; `inf` if at no radius they see a band."""
    centres = among[_evenly_by_weight(weights[among], BALLS)]
    bulk = np.median(norms(points - points[len(points) // 2]))
    diameter = float(min(2 * norms(points - points.mean(axis=0)).max(), FARTHEST * bulk))
    radii = diameter * 2.0 ** (np.arange(1 - RADII, 1) / RADII_PER_OCTAVE)
    moments = _shell_moments(points, weights, surface.frames(points), centres, diameter).cumsum(axis=1)
    counts = moments[..., 0]
    small, large = principal_variances(moments[..., 1:])
    in_core = np.roll(moments[..., 1], RADII_PER_OCTAVE, axis=1) / moments[..., 1]
    telling = (counts >= LEAST_IN_BALL) & (in_core < CLUMP)
    roundness = np.median(np.where(telling, small / np.maximum(large, 1e-300), 1), axis=0)
    if roundness.min() > roundest * min(len(points) / FEW_POINTS, 1):
        return np.inf
    # Larger balls may be thinner still, but they measure the curve's bends rather than its noise.
    level = max(BAND_LIKE, roundness.min())
    best = int(np.argmax(roundness <= level))
    pair = [best, max(best - 1, 0)]  # interpolated, so that the bandwidth never jumps with the data
    noise = np.interp(level, roundness[pair], np.sqrt(np.median(small[:, pair], axis=0)))
    spacing = 2 * radii[best] / np.median(counts[:, best])
    # The ball clips the noise's tails, and a kernel narrower than the spacing sees single points.
    return float(max(1.25 * noise, 1.5 * spacing))


def principal_variances(moments: Floats) -> tuple[Floats, Floats]:
    """The small and large variance, from weighted sums of 1, x, y, x², xy and y² on the last axis."""
    total = np.maximum(moments[..., 0], 1e-300)
    x, y, xx, xy, yy = np.moveaxis(moments[..., 1:], -1, 0) / total
    xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return np.maximum(mean - spread, 0), mean + spread


def _evenly_by_weight(weights: Floats, count: int) -> Ints:
    """A systematic sample of indices, with no random state."""
    cumulative = np.cumsum(weights)
    return np.unique(np.searchsorted(cumulative, (np.arange(count) + 0.5) / count * cumulative[-1]))


@kernel
def _shell_moments(points: Floats, weights: Floats, frames: Floats, centres: Ints, diameter: float) -> Floats:
    """For each centre and shell between two radii: the count, then tangent moments up to second order."""
    moments = np.zeros((len(centres), RADII, 7))
    outer = np.empty(RADII)
    for shell in range(RADII):
        outer[shell] = (diameter * 2.0 ** ((shell + 1 - RADII) / RADII_PER_OCTAVE)) ** 2
    for ball, i in enumerate(centres):
        for j in range(len(points)):
            x = y = aa = ab = ba = bb = 0.0
            for axis in range(points.shape[1]):
                step = points[j, axis] - points[i, axis]
                x += step * frames[i, 0, axis]
                y += step * frames[i, 1, axis]
                aa += frames[i, 0, axis] * frames[j, 0, axis]
                ab += frames[i, 0, axis] * frames[j, 1, axis]
                ba += frames[i, 1, axis] * frames[j, 0, axis]
                bb += frames[i, 1, axis] * frames[j, 1, axis]
            if aa * bb <= ab * ba:
                continue  # the surface faces the other way there: the far side of a fold
            distance, shell = squared_distance(points, i, points, j), RADII - 1
            while shell > 0 and distance <= outer[shell - 1]:
                shell -= 1
            w = weights[j]
            for k, term in enumerate((1.0, w, w * x, w * y, w * x * x, w * x * y, w * y * y)):
                moments[ball, shell, k] += term
    return moments
