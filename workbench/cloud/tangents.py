"""Tangent spaces, from a quadratic patch fitted round each point."""

import numpy as np

from workbench._arrays import Floats, Ints, dots, unit
from workbench.cloud._work import chunk_size, in_chunks, require_memory
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import centred, principal_axes, same_piece

POINTS_PER_TERM = 2  # of the quadratic
QUADRATIC_DIMENSION = 6  # beyond this a quadratic has too many terms, and the flat fit stands
RIDGE = 1e-7  # keeps the fit solvable where the neighbours lie on a conic


def tangent_frames(cloud: Cloud, labels: Ints, points: Ints, dimensions: Ints, sizes: Ints) -> Floats:
    """Orthonormal rows for each of `points`, then zero rows, from at least `sizes` neighbours."""
    shape = (len(points), max(int(dimensions.max()), 1), cloud.require_coordinates().shape[1])
    require_memory(
        8 * np.prod(shape, dtype=float), f"Tangents of shape {shape}", "Use fewer points or columns."
    )
    frames = np.zeros(shape)
    kinds = dimensions * len(cloud) + sizes
    for kind in np.unique(kinds[dimensions > 0]):
        dimension, size = divmod(int(kind), len(cloud))
        places = np.flatnonzero(kinds == kind)
        frames[places, :dimension] = _frames_alike(cloud, labels, points[places], dimension, size)
    return frames


def _frames_alike(cloud: Cloud, labels: Ints, points: Ints, dimension: int, size: int) -> Floats:
    columns = cloud.require_coordinates().shape[1]
    if dimension == columns:
        return np.eye(columns)
    curved = dimension <= QUADRATIC_DIMENSION
    n_terms = (dimension + 1) * (dimension + 2) // 2 if curved else dimension + 1
    k = min(max(size, POINTS_PER_TERM * n_terms), len(cloud) - 1)

    def fit(chunk: slice) -> Floats:
        members = np.column_stack([points[chunk], cloud.neighbors_of(points[chunk], k).indices])
        offsets, weights = cloud.offsets(points[chunk], members), same_piece(labels, members)
        axes = principal_axes(centred(offsets, weights), dimension)
        return _tilted(axes, offsets, weights) if curved and k > n_terms else axes

    return np.concatenate(
        in_chunks(fit, len(points), chunk_size(k * max(columns, n_terms)), cloud.n_jobs, "Fitting tangents")
    )


def _tilted(axes: Floats, offsets: Floats, weights: Floats) -> Floats:
    """The tangent at offset 0 of the quadratic over `axes`. A lopsided ball does not tilt it."""
    dimension = axes.shape[1]
    along = offsets @ axes.mT
    along /= np.maximum(np.abs(along).max(axis=(1, 2), keepdims=True), np.finfo(float).tiny)
    i, j = np.triu_indices(dimension)
    terms = np.concatenate([along, along[..., i] * along[..., j], np.ones_like(along[..., :1])], axis=2)
    terms *= weights[..., None]
    inverse = np.linalg.inv(terms.mT @ terms + RIDGE * np.eye(terms.shape[2]))
    slopes = inverse[:, :dimension] @ terms.mT @ offsets
    for row in range(dimension):  # Gram–Schmidt
        for earlier in slopes.swapaxes(0, 1)[:row]:
            slopes[:, row] -= dots(slopes[:, row], earlier)[:, None] * earlier
        slopes[:, row] = unit(slopes[:, row])
    return slopes
