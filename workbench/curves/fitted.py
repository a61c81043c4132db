"""A finished set of curves, and what it says about any point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench._arrays import Floats, Mask, norms
from workbench.curves.mesh import Mesh
from workbench.curves.noise import LEAST_NOISE, noise_along
from workbench.curves.polyline import PINNED, Polyline
from workbench.curves.projection import members, project
from workbench.curves.sample import Sample
from workbench.surfaces import Surface

# Gaussian noise passes this many standard deviations once in 16,000 points.
OUTLIER_SIGMAS = 4.0
# The score allows at least this share of outliers, so that one stray point cannot decide it.
LEAST_BACKGROUND = 1e-3


@dataclass(frozen=True, eq=False)
class Fitted:
    """Curves with the points they were fitted to. The costlier answers wait until they are asked for."""

    surface: Surface
    mesh: Mesh
    bandwidth: float
    lines: list[Polyline]
    points: Floats
    weights: Floats
    sample: Sample

    def locate(self, points: Floats) -> Floats:
        """Columns of curve index, arc length and signed offset."""
        return np.column_stack(project(self.surface, self.mesh, self.lines, points))

    @cached_property
    def outliers(self) -> Mask:
        offsets, noise = self._offsets_and_noise(self.points)
        return np.abs(offsets) > OUTLIER_SIGMAS * noise

    def log_likelihood(self, points: Floats) -> Floats:
        """Each point's log density, if points fall evenly along the curves and normally across them."""
        offsets, noise = self._offsets_and_noise(points)
        length = sum(line.length for line in self.lines)
        background = np.clip(self.outliers.mean(), LEAST_BACKGROUND, 1 - LEAST_BACKGROUND)
        on_curves = np.exp(-0.5 * (offsets / noise) ** 2) / (np.sqrt(2 * np.pi) * noise * length)
        densities: Floats = (1 - background) * on_curves + background / self.mesh.area
        return np.log(densities)

    def _offsets_and_noise(self, points: Floats) -> tuple[Floats, Floats]:
        curve, arc, offsets = project(self.surface, self.mesh, self.lines, points)
        noise = np.empty(len(points))
        for line, along, mine in zip(self.lines, self._noise, members(curve, len(self.lines)), strict=True):
            noise[mine] = np.interp(arc[mine], line.arc[1:], along)
        return offsets, np.maximum(noise, LEAST_NOISE * self.bandwidth)

    @cached_property
    def _noise(self) -> list[Floats]:
        curve, arc, offsets = project(self.surface, self.mesh, self.lines, self.sample.points)
        return [
            noise_along(
                line,
                np.searchsorted(line.arc[1:-1], arc[mine]),
                offsets[mine],
                self.sample[mine],
                self.bandwidth,
            )
            for line, mine in zip(self.lines, members(curve, len(self.lines)), strict=True)
        ]


def arranged(surface: Surface, lines: list[Polyline], ends: Floats | None) -> list[Polyline]:
    """Longest first, each running in a direction that depends only on its shape."""
    return sorted((_oriented(surface, line, ends) for line in lines), key=lambda line: -line.length)


def _oriented(surface: Surface, line: Polyline, ends: Floats | None) -> Polyline:
    if ends is not None and PINNED in line.joints:
        backward = np.argmin(norms(line.points[[0, -1]] - ends[0])) == 1
        return line.reversed() if backward else line
    # Leaving out the jumps where a coordinate wraps round, how far does each one advance?
    steps = np.diff(surface.coordinates(line.path), axis=0)
    advance = steps[norms(steps) < 20 * np.median(norms(steps))].sum(axis=0)
    forward = advance[np.argmax(np.abs(advance))]
    if not line.closed:
        return line.reversed() if forward < 0 else line
    turning = line.curvature(line.normals(surface)).mean() * line.length
    if abs(turning) < 1:  # it goes round the surface, not round a patch of it
        a, b = line.path[:-1], line.path[1:]
        swept = (a.T @ b - b.T @ a)[np.triu_indices(a.shape[1], 1)]
        turning = swept[np.argmax(np.abs(swept))]
    points = line.points[::-1] if turning < 0 else line.points
    return line.through(np.roll(points, -np.argmax(points[:, 0]), axis=0))
