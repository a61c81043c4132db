"""Points of any dimension, in the three that can be drawn."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from workbench._arrays import Floats, norms, unit
from workbench.figures import style
from workbench.surfaces.sphere import EARTH_RADIUS_KM

FITTED_ROWS = 1000  # plenty to find three leading axes
# Figures hold 32-bit numbers, in which a cloud this many times its size from zero would lose detail.
FAR = 100


class Projection:
    """Maps R^D to R³ without stretching: as it is up to D = 3, and beyond on the leading principal axes."""

    def __init__(self, points: Floats) -> None:
        self.points, ambient = points, points.shape[1]
        low, high = points.min(axis=0), points.max(axis=0)
        self.origin = (low + high) / 2 * (np.abs(low).max() > FAR * (high - low).max())
        self.axes, self.note = np.eye(ambient, 3), ""
        if ambient > 3:
            some = points[style.sample(len(points), FITTED_ROWS)]
            some = some - some.mean(axis=0)
            _, spreads, axes = randomized_svd(some, 3, n_iter=4, random_state=0)
            self.axes = axes.T @ np.eye(len(axes), 3)  # two points have only two axes
            share = (spreads**2).sum() / ((some**2).sum() or 1)
            self.note = f"3 principal axes of {ambient:,} drawn ({share:.0%} of the variance)"

    def __call__(self, points: Floats) -> Floats:
        placed: Floats = (points - self.origin) @ self.axes
        return placed

    def nearest_row(self, position: Floats) -> int:
        """The row that is drawn closest to a position in the figure."""
        return int(norms(self(self.points) - position).argmin())


def east_north_up(points: Floats) -> Floats:
    """Earth-centred km, moved rigidly so that depth points down from the ground above their middle."""
    up = unit(points.mean(axis=0) + 1e-9)
    east = unit(np.cross([0, 0, 1], up))
    return (points - EARTH_RADIUS_KM * up) @ np.column_stack([east, np.cross(up, east), up])
