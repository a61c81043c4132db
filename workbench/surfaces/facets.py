"""Samples with normals, and the smooth surface that blends their tangent planes."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, dots, norms, unit
from workbench.cloud._work import chunk_size, in_chunks
from workbench.surfaces import triangles
from workbench.surfaces.base import frames_from_normals

# How many samples are blended at any place. A sample's reach is the distance that holds as many.
BLENDED = 14
# Noise is averaged over one of these numbers of samples.
PATCH_SIZES = (16, 32, 64, 128, 256)
# Keeps a patch solvable where its samples lie on a conic.
RIDGE = 1e-6
# A patch whose samples lie to one side, or on a corner, could turn a normal right over.
STEEPEST_TILT = 0.3
# An edge is trusted to compare two normals if its doubt, from 0 to 2, is below this.
TRUSTED_DOUBT = 0.3
# A seam across a one-sided surface cuts about √n edges or more; stray normals cut far fewer.
SEAM_EDGES = 0.5
# A stray normal would tear the surface. Even on a thin plate, half of a sample's neighbours face its way.
LEAST_SUPPORT = 0.3


@dataclass(frozen=True, eq=False)
class Facets:
    """Points, and unit normals that all stand on one side of the surface."""

    points: Floats
    normals: Floats

    @classmethod
    def oriented(cls, points: Floats, normals: Floats, a: Ints, b: Ints) -> Self:
        """Pass one side's direction from point to point, along the safest of the edges (a, b)."""
        along = unit(points[b] - points[a])
        agreement = dots(normals[a], normals[b])
        # A steep edge may cross a thin fold, whose two sheets are parallel but face apart.
        doubt = 1 - np.abs(agreement) + np.maximum(*(np.abs(dots(along, normals[end])) for end in (a, b)))
        count = len(points)
        i, j = minimum_spanning_tree(coo_array((1 + doubt, (a, b)), shape=(count, count))).nonzero()
        front, back = triangles.sheets(count, i, j, dots(normals[i], normals[j]) < 0)
        # Outward, where a piece has an outside.
        bulge = np.bincount(front, dots(normals, points - points.mean(axis=0)), 2 * count)
        signs = np.where(
            (bulge[front] == bulge[back]), np.sign(back - front), np.sign(bulge[front] - bulge[back])
        )
        seam = (doubt < TRUSTED_DOUBT) & (agreement * signs[a] * signs[b] < 0)
        if seam.sum() > SEAM_EDGES * np.sqrt(count):
            raise ValueError(
                f"The cloud's two sides cannot be told apart near {points[a[np.argmax(seam)]]}: it is not "
                "orientable, crosses itself, or has sheets closer together than its points. Cut it open "
                "there, or sample it more densely."
            )
        support = np.bincount(a, np.maximum(agreement * signs[a] * signs[b], 0), count)
        kept = support > LEAST_SUPPORT * np.bincount(a, minlength=count)
        return cls(points[kept], (normals * signs[:, None])[kept])

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    @cached_property
    def reaches(self) -> Floats:
        distances, neighbours = self.tree.query(self.points, BLENDED)
        reaches: Floats = distances[neighbours, -1].mean(axis=1)
        return reaches

    def heights(self, places: Floats) -> Floats:
        """How far each place is above the surface."""
        blend = partial(self._heights, places)
        parts = in_chunks(blend, len(places), chunk_size(3 * BLENDED), -1, "Building the surface")
        return np.concatenate([np.empty(0), *parts])

    def normals_at(self, places: Floats) -> Floats:
        near, weights = self._around(places, BLENDED)
        return unit((weights[:, None] @ self.normals.take(near, axis=0))[:, 0])

    def smoothed(self) -> "Facets":
        """Each sample moved onto a quadratic patch, of the size that best predicts a sample left out."""
        best, least_error = self, np.inf
        for size in PATCH_SIZES:
            if size > len(self.points) / 2 and best is not self:
                break
            fit = partial(best._patches, self.points, size)
            parts = in_chunks(fit, len(self.points), chunk_size(6 * size), -1, "Smoothing the cloud")
            points, normals, errors = map(np.concatenate, zip(*parts, strict=True))
            if errors.mean() >= least_error:
                break
            best, least_error = Facets(points, normals), errors.mean()
        return best

    def _around(self, places: Floats, count: int) -> tuple[Ints, Floats]:
        """The samples nearest to each place, weighted to fade out and to ignore the far side of a fold."""
        distances, near = self.tree.query(places, count)
        same_sheet = (self.normals.take(near, axis=0) @ self.normals[near[:, 0], :, None])[..., 0] > 0
        return near, same_sheet * (1 + 1e-9 - (distances / distances[:, -1:]) ** 2) ** 2

    def _heights(self, places: Floats, chunk: slice) -> Floats:
        near, weights = self._around(places[chunk], BLENDED)
        normals = self.normals.take(near, axis=0)
        blended = unit(weights[:, None] @ normals)
        # A chord of a curved surface is square to the mean of the normals at its two ends.
        heights = dots(places[chunk, None] - self.points.take(near, axis=0), normals + blended) / 2
        return np.average(heights, axis=1, weights=weights)

    def _patches(self, raw: Floats, size: int, chunk: slice) -> tuple[Floats, Floats, Floats]:
        """Points, normals and leave-one-out errors from fits to `raw`, a noisier version of these points."""
        near, weights = self._around(self.points[chunk], size)
        frames, normals = frames_from_normals(self.normals[chunk]), self.normals[chunk]
        offsets = raw.take(near, axis=0) - raw[chunk, None]
        along = offsets @ frames.mT
        radii = np.abs(along).max(axis=(1, 2))[:, None]
        u, v = np.moveaxis(along, 2, 0) / radii
        terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], axis=1)
        weighted = terms * weights[:, None]
        inverse = np.linalg.inv(weighted @ terms.mT + RIDGE * np.eye(6))
        fit = (inverse @ (weighted @ (offsets @ normals[..., None])))[..., 0]
        tilt = np.einsum("nt,ntx->nx", fit[:, 1:3] / radii, frames)
        tilt /= np.maximum(norms(tilt) / STEEPEST_TILT, 1)[:, None]
        return (
            raw[chunk] + fit[:, :1] * normals,
            unit(normals - tilt),
            np.abs(fit[:, 0]) / (1 - inverse[:, 0, 0]),
        )
