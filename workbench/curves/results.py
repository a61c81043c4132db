"""The values that a fit hands back."""

from dataclasses import dataclass

import numpy as np

from workbench._arrays import Floats, norms
from workbench.surfaces import Surface


@dataclass(frozen=True, eq=False)
class Curve:
    """An ordered curve in the input's coordinates. A closed one does not repeat its first point."""

    points: Floats
    closed: bool
    length: float

    @classmethod
    def on(cls, surface: Surface, points: Floats, closed: bool) -> "Curve":
        """The curve through `points`, which are in the surface's embedding."""
        path = np.vstack([points, points[:1]]) if closed else points
        return cls(surface.coordinates(points), closed, float(norms(np.diff(path, axis=0)).sum()))

    def __repr__(self) -> str:
        kind = "closed" if self.closed else "open"
        return f"Curve({kind}, length {self.length:.5g}, {len(self.points)} points)"


@dataclass(frozen=True, eq=False)
class Step:
    """One frame of a fit.

    `stage` is "flow" (λ = 0), "alignment" (the paper's second stage) or "refinement".
    `energy` is equation (3) of Liu et al., with that stage's λ.
    """

    curves: list[Curve]
    energy: float
    stage: str


class NoCurve(Exception):
    """Raised by a stage that finds nothing to fit. The estimator turns it into `reason_`."""
