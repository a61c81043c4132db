"""Points of any dimension, in the three that can be drawn."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from workbench._arrays import Floats, norms
from workbench.figures import style

FITTED_ROWS = 1000  # plenty to find three leading axes


class Projection:
    """Maps R^D to R³ without stretching: as it is up to D = 3, and otherwise on the leading principal axes."""

    def __init__(self, points: Floats) -> None:
        self.points, ambient = points, points.shape[1]
        # Figures hold 32-bit numbers, in which map coordinates far from zero would lose their detail.
        self.origin = (points.min(axis=0) + points.max(axis=0)) / 2
        self.axes, self.note = np.eye(ambient, 3), ""
        if ambient > 3:
            some = points[style.sample(len(points), FITTED_ROWS)]
            some = some - some.mean(axis=0)
            _, spreads, axes = randomized_svd(some, 3, n_iter=4, random_state=0)
            self.axes = axes.T @ np.eye(len(axes), 3)  # two points have only two axes
            share = (spreads**2).sum() / ((some**2).sum() or 1)
            self.note = f"3 principal axes of {ambient:,} drawn ({share:.0%} of the variance)"

    def __call__(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.axes

    def nearest_row(self, position: Floats) -> int:
        """The row that is drawn closest to a position in the figure."""
        return int(norms(self(self.points) - position).argmin())
