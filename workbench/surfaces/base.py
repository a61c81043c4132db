"""What the curve solver may ask of a surface."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, Ints, norms
from workbench._names import role

# Farther off than this share of the surface's size is a wrong unit or surface, not noise.
OFF_SURFACE_TOLERANCE = 0.05


class Surface(ABC):
    """A two-dimensional surface, placed in some R^m without stretching.

    Users give and get *coordinates*. The solver works on *points* in R^m, where short chords are
    distances along the surface. The two are the same unless a surface says otherwise.
    """

    columns: ClassVar[tuple[str, ...]] = ("x", "y", "z")
    unit: ClassVar[str] = ""
    # Whether two sheets can lie close in space yet far apart along the surface. Only in R³.
    may_fold: ClassVar[bool] = True

    @property
    @abstractmethod
    def size(self) -> float:
        """A typical radius, against which "far off the surface" is judged."""

    @abstractmethod
    def project(self, points: Floats) -> Floats:
        """The nearest point of the surface to each point."""

    @abstractmethod
    def frames(self, points: Floats) -> Floats:
        """An orthonormal tangent basis at each point, shape (n, 2, m), all of one handedness."""

    @abstractmethod
    def coarse_mesh(self, points: Floats) -> tuple[Floats, Ints]:
        """Vertices and triangles that resolve the surface's shape; if it is unbounded, round `points`."""

    @property
    def unit_label(self) -> str:
        """What follows the name of a length in a figure or table, such as " (km)"."""
        return f" ({self.unit})" if self.unit else ""

    def midpoints(self, a: Floats, b: Floats) -> Floats:
        """Where to split the mesh edges from `a` to `b`."""
        return self.project((a + b) / 2)

    def unfolded(self, points: Floats, length: float) -> Floats:
        """Points with their normals of the given length appended, which part the sheets of a fold."""
        if not self.may_fold:
            return points
        frames = self.frames(points)
        return np.hstack([points, length * np.cross(frames[:, 0], frames[:, 1])])

    def embed(self, X: ArrayLike) -> Floats:
        """Check users' coordinates and return them as points on the surface."""
        given = self._table(X)
        points = self.project(given)
        gaps = norms(points - given)
        far = ~(gaps <= OFF_SURFACE_TOLERANCE * self.size)
        if far.any():
            row = int(np.argmax(far))
            raise ValueError(
                f"{far.sum()} of {len(far)} points are far off the surface: row {row} is {gaps[row]:.3g} "
                f"from {self!r}, whose size is {self.size:.3g}. Check the units and the choice of surface."
            )
        return points

    def coordinates(self, points: Floats) -> Floats:
        """Points on the surface, back in users' coordinates."""
        return points

    def _by_name(self, table: Any) -> Any:
        """A DataFrame's columns for this surface, under any usual spelling; failing that, all of them."""
        names = list(table.columns)
        for wanted in (self.columns, ("x", "y", "z")[: len(self.columns)]):
            found = [
                [name for name in names if name == column] or [name for name in names if role(name) == column]
                for column in wanted
            ]
            if all(len(matches) == 1 for matches in found):
                return table[[name for (name,) in found]]
        return table

    def _table(self, X: ArrayLike) -> Floats:
        """Finite numbers in this surface's columns, picked by name where `X` has those names."""
        if hasattr(X, "columns"):
            X = self._by_name(X)
        expected = f"{type(self).__name__} takes one row per point with columns {', '.join(self.columns)}"
        try:
            table = np.ascontiguousarray(X, dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{expected}, all numbers: {error}") from error
        if table.ndim != 2 or table.shape[1] != len(self.columns):
            raise ValueError(f"{expected}, but got shape {table.shape}.")
        if not np.isfinite(table).all():
            rows = np.flatnonzero(~np.isfinite(table).all(axis=1))
            raise ValueError(
                f"{len(rows)} row(s) hold NaN or infinity, the first being row {rows[0]}. Drop or fill them."
            )
        return table


def frames_from_normals(normals: Floats) -> Floats:
    """Tangent bases in R³ that are right-handed about the given unit normals."""
    # The x and y axes, reflected in the plane that takes the farther pole to the normal.
    pole = np.copysign(1.0, normals[:, 2])
    mirror = normals.copy()
    mirror[:, 2] += pole
    frames = np.eye(2, 3) - (normals[:, :2] / np.abs(mirror[:, 2:]))[:, :, None] * mirror[:, None]
    frames[:, 1] *= pole[:, None]
    return frames


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < np.inf:
            raise ValueError(f"{name} must be a positive, finite number, not {value!r}.")
