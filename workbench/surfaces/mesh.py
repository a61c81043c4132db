"""A surface given as triangles."""

from functools import cached_property
from typing import Any, Self

import igl
import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, Ints, dots, norms, unit
from workbench.surfaces import triangles
from workbench.surfaces.base import Surface, frames_from_normals
from workbench.surfaces.remesh import remesh
from workbench.surfaces.repair import has_area, repaired

# Faces that meet at a sharper turn are a crease, and a gentler one stands for a smooth surface.
# An icosahedron turns 42° and so is a polyhedron; a ten-sided prism turns 36° and is a tube.
CREASE_ANGLE = np.radians(40)


class MeshSurface(Surface):
    """The surface made of the given triangles. Points are x, y, z.

    It may have any genus, boundaries and several pieces, and its triangles any size and winding.
    Coincident vertices are welded and seams stitched; unused vertices and repeated faces are dropped.

    Parameters
    ----------
    vertices : array of shape (n, 3)
    faces : array of shape (m, 3)
        Indices into `vertices`, from 0.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self._vertices, self._faces = repaired(vertices, faces)

    def __repr__(self) -> str:
        return f"MeshSurface({len(self._vertices):,} vertices, {len(self._faces):,} faces)"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # it never changes, so cloned estimators can share what it has cached

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tree"}

    @property
    def vertices(self) -> Floats:
        """A copy of the vertices, after welding."""
        return self._vertices.copy()

    @property
    def faces(self) -> Ints:
        """A copy of the triangles, all wound alike."""
        return self._faces.copy()

    @property
    def size(self) -> float:
        return self._radius

    def project(self, points: Floats) -> Floats:
        return self._nearest(points)[0]

    def frames(self, points: Floats) -> Floats:
        return frames_from_normals(self._normals(points))

    def coarse_mesh(self, points: Floats) -> tuple[Floats, Ints]:
        return self._coarse_mesh

    def _normals(self, points: Floats) -> Floats:
        feet, faces = self._nearest(points)
        spokes = self._vertices[self._faces[faces]] - feet[:, None]
        barycentric = norms(np.cross(np.roll(spokes, 1, axis=1), np.roll(spokes, 2, axis=1)))
        return unit(np.einsum("nc,ncx->nx", barycentric, self._corner_normals[faces]))

    def _nearest(self, points: Floats) -> tuple[Floats, Ints]:
        """The nearest point of the triangles to each point, and the face it lies on."""
        tree, solid, faces = self._tree
        _, found, feet = tree.squared_distance(
            self._vertices, faces, np.ascontiguousarray(points, dtype=float)
        )
        return feet.reshape(-1, 3), solid[found]

    @cached_property
    def _tree(self) -> tuple[Any, Ints, Ints]:
        solid = np.flatnonzero(has_area(self._vertices[self._faces]))
        tree = igl.AABB()
        tree.init(self._vertices, self._faces[solid])
        return tree, solid, self._faces[solid]

    @cached_property
    def _radius(self) -> float:
        corners = self._vertices[self._faces]
        centre = np.average(corners.mean(axis=1), axis=0, weights=norms(triangles.area_vectors(corners)))
        return float(norms(self._vertices - centre).max())

    @cached_property
    def _corner_normals(self) -> Floats:
        """At each corner of each face, the mean normal of the faces there that no crease cuts off."""
        corners = self._vertices[self._faces]
        areas = triangles.area_vectors(corners)
        one, other = triangles.twin_sides(self._faces)
        smooth = dots(unit(areas)[one // 3], unit(areas)[other // 3]) > np.cos(CREASE_ANGLE)
        one, other = one[smooth], other[smooth]
        fans = triangles.groups(
            self._faces.size, np.concatenate([one, other]), triangles.following(np.concatenate([other, one]))
        )
        # By area, so that a bevel does not tilt the plane beside it; by angle, to ignore diagonals.
        shares = triangles.corner_angles(corners)[..., None] * areas[:, None]
        return unit(triangles.sum_by(fans, shares.reshape(-1, 3)))[fans].reshape(-1, 3, 3)

    @cached_property
    def _coarse_mesh(self) -> tuple[Floats, Ints]:
        return remesh(self._vertices, self._faces, self.project)
