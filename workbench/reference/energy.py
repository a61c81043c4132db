"""The energy of a given curve, and the paper's worked example of it (Liu et al., Figure 8)."""

import numpy as np
from scipy.integrate import quad
from scipy.spatial import KDTree

from workbench._arrays import Floats, norms


def mismatch(path: Floats, points: Floats) -> float:
    """∫ g² ds along a polyline, g being the straight distance to the nearest of `points`."""
    g = KDTree(points).query((path[1:] + path[:-1]) / 2)[0]
    return float(g**2 @ norms(np.diff(path, axis=0)))


def arc(w: float, n: int = 500) -> Floats:
    """The upper arc from (−1, 0) to (1, 0) of the circle centred at (0, w), for w ≤ 0."""
    theta = np.linspace(-1, 1, n) * np.arctan2(1, -w)
    points: Floats = np.hypot(1, w) * np.column_stack([np.sin(theta), np.cos(theta)]) + [0, w]
    return points


def arc_energy(w: float) -> float:
    """E(w) of section 6.1: the mismatch of `arc(w)` with data that fill the semicircle `arc(0)`."""
    radius = np.hypot(1, w)

    def squared_gap(theta: float) -> float:
        return float(1 - np.sqrt(1 + 2 * w**2 - 2 * abs(w) * radius * np.cos(theta))) ** 2

    return float(2 * radius * quad(squared_gap, 0, np.arctan2(1, -w))[0])
