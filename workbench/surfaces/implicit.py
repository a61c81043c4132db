"""A surface given as the zero set of a function."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, norms, unit
from workbench.surfaces.marching import zero_set
from workbench.surfaces.mesh import MeshSurface

# As shares of the surface's size: the step of finite differences, and the move at which Newton stops.
DIFFERENCE_STEP = 1e-6
CONVERGED = 1e-6
# Rounds of Newton's method that also slide towards the given point, and rounds in all.
SLIDES, ROUNDS = 4, 12


class ImplicitSurface(MeshSurface):
    """The surface where `psi` is zero, inside a box. Points are x, y, z.

    Triangles from marching cubes settle its shape; positions and normals then come from `psi`.

    Parameters
    ----------
    psi : callable
        Maps points of shape (n, 3) to values of shape (n,), and changes sign across the surface.
        It need not be a distance, and its scale does not matter.
    bounds : (low, high)
        Opposite corners of the box, each three numbers or one for all axes. Where the box cuts the
        surface, the surface has a boundary.
    """

    def __init__(self, psi: Callable[[Floats], ArrayLike], bounds: ArrayLike) -> None:
        if not callable(psi):
            raise ValueError(
                f"psi must be a function from (n, 3) points to n values, not {type(psi).__name__}."
            )
        self._psi, self._bounds = psi, _checked_bounds(bounds)
        vertices, faces, self._cell = zero_set(self._values, lambda at: self._gradients(at)[0], self._bounds)
        super().__init__(vertices, faces)

    def __repr__(self) -> str:
        low, high = (", ".join(f"{value:g}" for value in corner) for corner in self._bounds)
        return f"ImplicitSurface({getattr(self._psi, '__name__', 'psi')}, bounds=(({low}), ({high})))"

    @property
    def psi(self) -> Callable[[Floats], ArrayLike]:
        return self._psi

    @property
    def bounds(self) -> Floats:
        """The low and the high corner, shape (2, 3)."""
        return self._bounds.copy()

    def project(self, points: Floats) -> Floats:
        # Starting from the triangles picks the right sheet, which the gradient alone may not.
        start = super().project(points)
        feet, moving = start.copy(), np.arange(len(points))
        lost = np.zeros(len(points), dtype=bool)  # where psi is too flat or rough for Newton
        for round_ in range(ROUNDS):
            here = feet[moving]
            normals, slopes = self._gradients(here)
            steps = -normals * (self._values(here) / np.where(slopes > 0, slopes, np.inf))[:, None]
            if round_ < SLIDES:
                slides = np.cross(normals, np.cross(points[moving] - here, normals))
                steps += unit(slides) * np.minimum(norms(slides), self._cell / SLIDES)[:, None]
            moved = feet[moving] = np.clip(here + steps, *self._bounds)
            lost[moving[slopes == 0]] = True
            moving = moving[norms(moved - here) > CONVERGED * self.size]
            if not len(moving):
                break
        lost |= norms(feet - start) > 2 * self._cell
        lost[moving] = True
        return np.where(lost[:, None], start, feet)

    def _normals(self, points: Floats) -> Floats:
        normals, slopes = self._gradients(points)
        if not slopes.all():
            normals[slopes == 0] = super()._normals(points[slopes == 0])
        return normals

    def _values(self, points: Floats) -> Floats:
        if not len(points):
            return np.empty(0)
        try:
            values = np.asarray(self._psi(points), dtype=float)
        except (TypeError, ValueError, IndexError) as error:
            raise ValueError(
                f"psi must take one (n, 3) array and return n numbers, but it failed: {error}"
            ) from error
        if values.shape != (len(points),):
            raise ValueError(
                f"psi must return one value per point, but it maps shape {points.shape} to {values.shape}. "
                "Take the coordinates as x, y, z = points.T, and sum or take norms with axis=1."
            )
        if not np.isfinite(values).all():
            row = np.argmin(np.isfinite(values))
            raise ValueError(f"psi is {values[row]} at {points[row]}. Make it finite throughout the bounds.")
        return values

    def _gradients(self, points: Floats) -> tuple[Floats, Floats]:
        """The direction and length of the gradient, from values inside the bounds only."""
        step = DIFFERENCE_STEP * np.ptp(self._bounds, axis=0).max()
        points = np.clip(points, *self._bounds)
        gradients = np.empty_like(points)
        for axis, shift in enumerate(step * np.eye(3)):
            ahead, behind = (
                np.minimum(points + shift, self._bounds[1]),
                np.maximum(points - shift, self._bounds[0]),
            )
            gradients[:, axis] = (self._values(ahead) - self._values(behind)) / (ahead - behind)[:, axis]
        slopes = np.hypot.reduce(gradients, axis=1)  # squares would overflow on a psi of extreme scale
        return gradients / np.where(slopes > 0, slopes, 1)[:, None], slopes


def _checked_bounds(bounds: ArrayLike) -> Floats:
    expected = f"bounds must be (low, high), each one number or three, with low below high, not {bounds!r}."
    try:
        low, high = (np.broadcast_to(np.asarray(corner, dtype=float), 3) for corner in bounds)  # type: ignore[union-attr]
    except (TypeError, ValueError) as error:
        raise ValueError(expected) from error
    if not (np.isfinite(high - low) & (low < high)).all():
        raise ValueError(expected)
    return np.array([low, high])
