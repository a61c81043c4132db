"""The principal flow of Panaretos, Pham and Yao (2014), as section 2.2 of Liu et al. describes it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from workbench._arrays import Floats, dots, norms, unit
from workbench._display import ShowsItself
from workbench.curves.results import Curve, Step
from workbench.reference.checks import check_points
from workbench.reference.energy import mismatch
from workbench.surfaces import Surface
from workbench.surfaces.base import require_positive

# The default h, as a share of the data's RMS radius: above the noise of a thin band, below its bends.
BANDWIDTH_SHARE = 0.2
STEPS_PER_BANDWIDTH = 5
# A half stops when less than this share of the kernel's weight lies ahead: half a step from an end.
LEAST_AHEAD = 0.08
# Each half is at most this many RMS radii long, in case it spirals without ever meeting itself.
LONGEST = 30
MEAN_ITERATIONS = 50
FRAMES = 40


class TracedFlow(ShowsItself, BaseEstimator):
    """One curve, traced both ways from a start along the leading direction of the local covariance.

    The curve is the integral curve of that direction field, which stands in for the variational
    problem (2). It ends where the data do, or closes where its two halves meet.

    Parameters
    ----------
    surface : Surface
    start : one point, optional
        By default, the Fréchet mean of the data.
    bandwidth : "auto" or float
        The scale h of the Gaussian kernel, in the surface's units.

    Attributes
    ----------
    curves_ : list of one Curve
    start_, bandwidth_
        The values that were used.
    history_ : list of Step
        The curve as it grows. Its energy is (∫g² ds)^½, g being the distance to the nearest point.
    points_
        The input, in the surface's embedding.
    """

    def __init__(
        self, surface: Surface, start: ArrayLike | None = None, bandwidth: float | str = "auto"
    ) -> None:
        self.surface = surface
        self.start = start
        self.bandwidth = bandwidth

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        surface, points = self.surface, check_points(self.surface, X)
        spread = float(np.sqrt(points.var(axis=0).sum()))
        h = BANDWIDTH_SHARE * spread if self.bandwidth == "auto" else float(self.bandwidth)
        require_positive(bandwidth=h)
        start = frechet_mean(surface, points) if self.start is None else _one_point(surface, self.start)
        halves, closed = _trace(surface, points, start, h, LONGEST * spread)

        self.points_, self.start_, self.bandwidth_ = points, surface.coordinates(start[None])[0], h
        self.history_, longest = [], max(map(len, halves))
        for reach in np.unique(np.linspace(2, longest, FRAMES).astype(int)):
            path = np.array(halves[1][1:reach][::-1] + halves[0][:reach])
            curve = Curve.on(surface, path, closed and bool(reach == longest))
            self.history_.append(Step([curve], mismatch(path, points) ** 0.5, "flow"))
        self.curves_ = self.history_[-1].curves
        return self


def log_map(surface: Surface, base: Floats, points: Floats) -> Floats:
    """The tangent vectors at `base` that lead to `points` along circular arcs. Exact on a sphere."""
    frame, chords = surface.frames(base[None])[0], points - base
    flat = chords @ frame.T @ frame
    half_turn = np.arctan2(norms(chords - flat), norms(flat))
    vectors: Floats = unit(flat) * (norms(chords) / np.sinc(half_turn / np.pi))[:, None]
    return vectors


def frechet_mean(surface: Surface, points: Floats) -> Floats:
    """The point at which the data's logarithms average to zero, by gradient descent."""
    mean: Floats = surface.project(points.mean(axis=0, keepdims=True))[0]
    for _ in range(MEAN_ITERATIONS):
        mean = _move(surface, mean, log_map(surface, mean, points).mean(axis=0))
    return mean


def _one_point(surface: Surface, start: ArrayLike) -> Floats:
    points = surface.embed(start if np.ndim(start) == 2 else np.reshape(start, (1, -1)))
    if len(points) != 1:
        raise ValueError(f"start must be one point, not {len(points)}.")
    return points.ravel()


def _trace(
    surface: Surface, points: Floats, start: Floats, h: float, longest: float
) -> tuple[list[list[Floats]], bool]:
    """Both halves, grown in turn by the midpoint rule, and whether they met."""
    step = h / STEPS_PER_BANDWIDTH
    first = _direction(surface, points, start, np.ones_like(start), h)[0]
    halves, headings = [[start], [start]], {0: first, 1: -first}
    for count in range(1 + int(longest / step)):
        for side, heading in list(headings.items()):
            tip = halves[side][-1]
            heading, ahead = _direction(surface, points, tip, heading, h)
            if count and ahead < LEAST_AHEAD:
                del headings[side]
                continue
            headings[side] = _direction(surface, points, _move(surface, tip, step / 2 * heading), heading, h)[
                0
            ]
            halves[side].append(_move(surface, tip, step * headings[side]))
        if not headings:
            break
        # Noise can carry the halves past each other a little apart, so they meet within h.
        gap = halves[1][-1] - halves[0][-1]
        if (
            count > STEPS_PER_BANDWIDTH
            and len(headings) == 2
            and norms(gap) < h
            and gap @ headings[0] < 3 * step
        ):
            return halves, True
    return halves, False


def _direction(
    surface: Surface, points: Floats, at: Floats, heading: Floats, h: float
) -> tuple[Floats, float]:
    """The leading eigenvector of Σₕ on the side of `heading`, and the share of the weight ahead."""
    logs = log_map(surface, at, points)
    exponents = dots(points - at, points - at) / (2 * h**2)
    weights = np.exp(exponents.min() - exponents)  # far from the data they would all underflow
    direction = np.linalg.eigh(logs.T @ (weights[:, None] * logs))[1][:, -1]
    direction *= np.copysign(1, direction @ heading)
    return direction, float(np.average(logs @ direction > 0, weights=weights))


def _move(surface: Surface, point: Floats, by: Floats) -> Floats:
    moved: Floats = surface.project((point + by)[None])[0]
    return moved
