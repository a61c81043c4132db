"""Distances given as a matrix: checking them, and finding coordinates that have them."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from workbench._arrays import Floats, norms

ROUNDING = 1e-6  # of the largest entry: what single precision or a square root of 1e-16 leaves behind
LOCAL_NEIGHBOR, LOCAL_ERROR = 5, 0.1  # coordinates must keep the distance to this neighbour, to this share


def checked_distances(matrix: Floats) -> Floats:
    """The matrix, exactly symmetric and with a zero diagonal."""
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"A matrix of distances is square, but this one has shape {matrix.shape}. "
            "If its rows are coordinates, use metric='euclidean'."
        )
    tolerance = ROUNDING * np.abs(matrix).max()
    if matrix.min() < -tolerance:  # scikit-learn expects the first four words
        raise ValueError(f"Negative values in data: no distance can be {matrix.min():.6g}. Pass distances.")
    defects = {
        "is on the diagonal, yet not zero": np.diag(matrix.diagonal()),
        "differs from its mirror image": np.abs(matrix - matrix.T),
    }
    for defect, sizes in defects.items():
        i, j = np.unravel_index(np.argmax(sizes), sizes.shape)
        if sizes[i, j] > tolerance:
            raise ValueError(
                f"Entry ({i}, {j}) of the distance matrix, {matrix[i, j]:.6g}, {defect}. "
                "Pass symmetric distances, not similarities."
            )
    distances: Floats = np.maximum(matrix / 2 + matrix.T / 2, 0)
    np.fill_diagonal(distances, 0)
    return distances


def coordinates_of(distances: Floats) -> Floats | None:
    """Points with exactly these distances, in as few columns as possible; None if there are none."""
    squares = distances**2
    gram = (squares[0] + squares[:, :1] - squares) / 2  # of the vectors from the first point
    size = gram.diagonal().max()
    factor, pivots, rank, _ = dpstrf(gram, tol=ROUNDING**2 * size, lower=True)
    points = np.tril(factor[:, :rank])[np.argsort(pivots)]
    # Beside one huge distance, rounding alone can hide the whole of a small shape.
    k = min(LOCAL_NEIGHBOR, len(points) - 1)
    near = np.argpartition(distances, k)[:, k]
    local = np.allclose(norms(points - points[near]), distances[np.arange(len(near)), near], LOCAL_ERROR, 0)
    return points if local and np.abs(points @ points.T - gram).max() <= ROUNDING * size else None


def classical_scaling(distances: Floats) -> Floats:
    """The centred Euclidean layout closest to each of a stack of distance matrices, widest axis last."""
    squares = distances**2
    squares = squares - squares.mean(axis=-1, keepdims=True)
    values, vectors = np.linalg.eigh((squares.mean(axis=-2, keepdims=True) - squares) / 2)
    layout: Floats = vectors * np.sqrt(np.maximum(values, 0))[..., None, :]
    return layout
