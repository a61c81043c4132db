"""The named test curves: those of Liu et al., section 6, and harder ones.

The paper shows its curves only as pictures, so the sizes here are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench._arrays import Floats, unit
from workbench.surfaces import FlatTorus, Plane, Sphere, Surface, Torus

# Chords of this many steps follow the curves below far more closely than any fit.
ALONG = np.linspace(0, 1, 2401)
TURN = 2 * np.pi * ALONG
SPHERE, TORUS, FLAT_TORUS = Sphere(), Torus(1.0, 0.4), FlatTorus()


@dataclass(frozen=True, eq=False)
class Case:
    """True curves, and how points are scattered about them.

    `paths` lie in the surface's embedding. `density` and `spread` give the relative number of
    points and the relative noise at each fraction of the total length. `outliers` and `clustered`
    are shares of the points. In a `network`, paths are branches that meet at their ends.
    """

    paths: list[Floats]
    surface: Surface = SPHERE
    density: Callable[[Floats], Floats] = np.ones_like
    spread: Callable[[Floats], Floats] = np.ones_like
    outliers: float = 0.0
    clustered: float = 0.0
    network: bool = False


def _from_pole(u: Floats, v: Floats) -> Floats:
    """The exponential map at the north pole of the unit sphere."""
    angle = np.hypot(u, v)
    return np.column_stack([u * np.sinc(angle / np.pi), v * np.sinc(angle / np.pi), np.cos(angle)])


def _polar(radius: Floats | float, angle: Floats = TURN, tilt: float = 0.0) -> Floats:
    """A curve in polar coordinates about the north pole, then tilted towards the x axis."""
    cos, sin = np.cos(tilt), np.sin(tilt)
    rotation = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    points: Floats = _from_pole(radius * np.cos(angle), radius * np.sin(angle)) @ rotation
    return points


def _square(half_side: float) -> Floats:
    corners = half_side * np.array([1, -1, -1, 1, 1]), half_side * np.array([1, 1, -1, -1, 1])
    return _from_pole(*(np.interp(4 * ALONG, np.arange(5), corner) for corner in corners))


def _middle_of_each_side(along: Floats) -> Floats:
    present: Floats = (np.abs(4 * along % 1 - 0.5) < 0.3).astype(float)
    return present


def _seam() -> Floats:
    """The seam of a tennis ball, which no hemisphere holds."""
    x, y = 0.75 * np.cos(TURN) + 0.25 * np.cos(3 * TURN), 0.75 * np.sin(TURN) - 0.25 * np.sin(3 * TURN)
    return unit(np.column_stack([x, y, np.sqrt(0.75) * np.sin(2 * TURN)]))


def _lobe(side: int) -> Floats:
    return _from_pole(side * 0.9 * np.sin(TURN / 2), 0.4 * np.sin(TURN))


_ELLIPSE = Case([_from_pole(0.8 * np.cos(TURN), 0.45 * np.sin(TURN))])
_C = Case([_polar(0.6, np.pi / 4 + 0.75 * TURN)])
_SINE = Case([_from_pole(1.8 * ALONG - 0.9, 0.25 * np.sin(TURN))])

_PAPER = {
    "ellipse": _ELLIPSE,
    "torus-loop": Case([TORUS.at(0.45 * np.cos(TURN), 0.6 + 0.9 * np.sin(TURN))], TORUS),
    "two-fold": Case([_polar(0.55 + 0.25 * np.cos(2 * TURN))]),
    "star": Case([_polar(0.6 + 0.15 * np.cos(6 * TURN))]),
    "two-circles": Case([_polar(0.3, tilt=0.5), _polar(0.3, tilt=-0.5)]),
    "open-c": _C,
    "sine": _SINE,
    "ellipse-outliers": replace(_ELLIPSE, outliers=0.1),
    "open-c-outliers": replace(_C, outliers=0.1),
    "missing-corners": Case([_square(0.5)], density=_middle_of_each_side),
}
_FURTHER = {
    "nested-loops": Case([_polar(0.8), _polar(0.35)]),
    "loop-and-arc": Case([_polar(0.35, tilt=-0.45), _polar(0.5, TURN / 2 - np.pi / 2, tilt=0.2)]),
    "spiral": Case([_polar(0.2 + 0.75 * ALONG, 2.5 * TURN)]),
    "seam": Case([_seam()]),
    "great-circle": Case([_polar(np.pi / 2, tilt=0.3)]),
    "uneven-density": replace(_ELLIPSE, density=lambda along: 50 ** (np.cos(2 * np.pi * along) / 2)),
    "uneven-noise": replace(_ELLIPSE, spread=lambda along: 2 ** np.cos(2 * np.pi * along)),
    "aftershocks": replace(_SINE, clustered=0.5),
    "torus-meridian": Case([TORUS.at(0.1 * np.sin(3 * TURN), TURN)], TORUS),
    "torus-diagonal": Case([TORUS.at(TURN, TURN)], TORUS),
    "torus-knot": Case([TORUS.at(2 * TURN, 3 * TURN)], TORUS),
    "plane-ellipse": Case([np.column_stack([0.8 * np.cos(TURN), 0.45 * np.sin(TURN)])], Plane()),
    "flat-torus-wave": Case([FLAT_TORUS.embed(np.column_stack([TURN, 0.8 * np.sin(TURN)]))], FLAT_TORUS),
}
_NETWORKS = {
    "y": Case([_polar(0.8 * ALONG, arm + 0.3 * ALONG) for arm in (0.5, 2.4, 4.6)], network=True),
    "figure-eight": Case([_lobe(1), _lobe(-1)], network=True),
}

CASES = _PAPER | _FURTHER | _NETWORKS
PAPER_CASES, FURTHER_CASES, NETWORK_CASES = tuple(_PAPER), tuple(_FURTHER), tuple(_NETWORKS)
