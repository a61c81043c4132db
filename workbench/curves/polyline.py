"""Polylines on a surface: lengths, normals, curvature and resampling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from workbench._arrays import Floats, dots, norms, unit
from workbench.surfaces import Surface

# What an end can be joined to, other than a junction, which has a number of its own.
FREE, PINNED = -1, -2


@dataclass(frozen=True, eq=False)
class Polyline:
    """Embedded points in order. `joints` says what holds each end."""

    points: Floats
    closed: bool
    joints: tuple[int, int] = (FREE, FREE)

    @cached_property
    def path(self) -> Floats:
        """The points, with the first repeated at the end of a loop."""
        return np.concatenate([self.points, self.points[:1]]) if self.closed else self.points

    @cached_property
    def steps(self) -> Floats:
        return self.path[1:] - self.path[:-1]

    @cached_property
    def arc(self) -> Floats:
        """Arc length at each point of `path`."""
        return np.concatenate([[0], np.cumsum(norms(self.steps))])

    @property
    def length(self) -> float:
        return float(self.arc[-1])

    def through(self, points: Floats) -> "Polyline":
        return Polyline(points, self.closed, self.joints)

    def reversed(self) -> "Polyline":
        return Polyline(self.points[::-1], self.closed, self.joints[::-1])

    def at(self, arc: Floats) -> Floats:
        """The points at the given arc lengths; past an end, straight on."""
        segment = np.clip(np.searchsorted(self.arc, arc) - 1, 0, len(self.steps) - 1)
        return self.path[segment] + (arc - self.arc[segment])[:, None] * unit(self.steps)[segment]

    def resampled(
        self, surface: Surface, spacing: float, start: float = 0, stop: float | None = None
    ) -> "Polyline":
        """Evenly spaced points from arc length `start` to `stop`."""
        stop = self.length if stop is None else stop
        count = max(round((stop - start) / spacing), 8)  # the fewest on which a loop still has a shape
        return self.through(
            surface.project(self.at(np.linspace(start, stop, count, endpoint=not self.closed)))
        )

    def either_side(self, per_segment: Floats) -> tuple[Floats, Floats]:
        """The values on the segments before and after each point. An end uses its one segment twice."""
        if self.closed:
            return np.concatenate([per_segment[-1:], per_segment[:-1]]), per_segment
        return np.concatenate([per_segment[:1], per_segment]), np.concatenate([per_segment, per_segment[-1:]])

    def running_mean(self, values: Floats, window: int) -> Floats:
        mode = "wrap" if self.closed else "reflect"
        means: Floats = uniform_filter1d(values, min(window, len(values)) | 1, mode=mode)
        return means

    def normals(self, surface: Surface) -> Floats:
        """Unit vectors in the surface that point to the curve's left."""
        before, after = self.either_side(unit(self.steps))
        return turn_left(surface.frames(self.points), before + after)

    def curvature(self, normals: Floats) -> Floats:
        """Geodesic curvature, positive in a left turn and 0 at an end."""
        before, after = self.either_side(self.steps)
        return dots(unit(after) - unit(before), normals) / np.maximum(
            (norms(before) + norms(after)) / 2, 1e-300
        )


def turn_left(frames: Floats, vectors: Floats) -> Floats:
    """Unit vectors a quarter turn from `vectors` in the planes of `frames`."""
    first, second = frames[:, 0], frames[:, 1]
    return unit(dots(vectors, first)[:, None] * second - dots(vectors, second)[:, None] * first)
