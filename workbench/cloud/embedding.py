"""Landmark multidimensional scaling (de Silva and Tenenbaum): coordinates from a few rows of distances."""

import numpy as np

from workbench._arrays import Floats, Ints
from workbench.cloud.distance_matrix import classical_scaling
from workbench.cloud.points import Cloud

CANDIDATES = 5000  # landmarks chosen among this many points are spread as well as among all
GAP = 0.1  # between pieces, as a share of the widest


def spread_landmarks(cloud: Cloud, rows: Ints, count: int) -> Ints:
    """Rows chosen one by one, each the farthest from those before. A small piece repeats its first."""
    candidates = cloud.rows[cloud.spread(np.unique(cloud.point_of[rows]), CANDIDATES)]
    chosen, gaps = np.full(count, candidates[0]), np.full(len(candidates), np.inf)
    for i in range(1, min(count, len(candidates))):
        gaps = np.minimum(gaps, cloud.chords(candidates, chosen[i - 1]))
        chosen[i] = candidates[np.argmax(gaps)]
    return chosen


def landmark_scaling(between: Floats, to_points: Floats, n_components: int) -> Floats:
    """Lay out the landmarks from the distances `between` them, then place every point among them."""
    between = (between + between.T) / 2
    layout = classical_scaling(between)[:, ::-1][:, :n_components]
    layout = layout * np.sign(np.sum(layout**3, axis=0) + np.finfo(float).tiny)  # eigenvectors have no sign
    squares = to_points**2 - np.mean(between**2, axis=1, keepdims=True)
    placed = -0.5 * (np.linalg.pinv(layout, rtol=1e-6) @ squares).T
    return np.pad(placed - placed.mean(axis=0), ((0, 0), (0, n_components - placed.shape[1])))


def side_by_side(layouts: list[Floats]) -> Floats:
    """All the layouts, each moved along the first axis to clear the one before."""
    lows, highs = np.array([(layout[:, 0].min(), layout[:, 0].max()) for layout in layouts]).T
    shifts = np.r_[0, np.cumsum(highs[:-1] - lows[1:] + GAP * np.max(highs - lows))]
    coordinates = np.concatenate(layouts)
    coordinates[:, 0] += np.repeat(shifts, [len(layout) for layout in layouts])
    return coordinates
