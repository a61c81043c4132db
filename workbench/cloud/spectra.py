"""How a ball of points spreads along its principal axes."""

import numpy as np

from workbench._arrays import Floats, Ints, unit
from workbench.cloud._work import chunk_size, in_chunks
from workbench.cloud.points import Cloud

DEFAULT_THRESHOLD = 0.55  # spread off a flat over the least along it; half a ball, at a boundary, has 0.54
VANISHED = 1e-11  # a share of the variance that is only rounding, even of single-precision input


def balls_around(cloud: Cloud, labels: Ints, centres: Ints, k: int, width: int) -> tuple[Ints, Floats]:
    """Each centre followed by its `k` neighbours, and the first `width` values of that ball's spectrum."""
    members = np.column_stack([centres, cloud.neighbors_of(centres, k).indices])

    def spectra(chunk: slice) -> Floats:
        return spectrum(centred_balls(cloud, labels, members[chunk]), width)

    size = chunk_size(members.shape[1] * cloud.offset_columns(members.shape[1]))
    parts = in_chunks(spectra, len(centres), size, cloud.n_jobs, "Fitting flats")
    return members, np.concatenate(parts)


def centred_balls(cloud: Cloud, labels: Ints, members: Ints) -> Floats:
    """Each ball about its own mean. Members from another piece than the first are put at that mean."""
    return centred(cloud.offsets(members[:, 0], members), same_piece(labels, members))


def same_piece(labels: Ints, members: Ints) -> Floats:
    """1 for members in the piece of the first, and for all of an outlier's; otherwise 0."""
    own = labels[members[:, :1]]
    weights: Floats = ((labels[members] == own) | (own < 0)).astype(float)
    return weights


def centred(offsets: Floats, weights: Floats) -> Floats:
    means = (weights / weights.sum(axis=1, keepdims=True))[:, None] @ offsets
    deviations: Floats = offsets - means
    deviations[weights == 0] = 0
    return deviations


def spectrum(vectors: Floats, width: int) -> Floats:
    """For a stack of sets of vectors, each principal axis's share of the squares, padded with zeros."""
    values = np.linalg.eigvalsh(_smaller_gram(vectors))[:, ::-1]
    totals = values.sum(axis=1, keepdims=True)
    shares = np.zeros((len(values), width))
    np.divide(values[:, :width], totals, out=shares[:, : values.shape[1]], where=totals > 0)
    shares[shares < VANISHED] = 0
    return shares


def principal_axes(vectors: Floats, count: int) -> Floats:
    """The leading axes of each set of vectors, as orthonormal rows; zero rows where it has no more."""
    values, axes = np.linalg.eigh(_smaller_gram(vectors))
    values, axes = values[:, ::-1][:, :count], axes[:, :, ::-1][:, :, :count].mT
    if vectors.shape[1] < vectors.shape[2]:
        axes = unit(axes @ vectors)
    padded = np.zeros((len(vectors), count, vectors.shape[2]))
    padded[:, : axes.shape[1]] = axes * (values > VANISHED * values[:, :1])[..., None]
    return padded


def _smaller_gram(vectors: Floats) -> Floats:
    return vectors @ vectors.mT if vectors.shape[1] < vectors.shape[2] else vectors.mT @ vectors


def drops(spectra: Floats) -> Floats:
    """Column l − 1: the spread along axis l + 1 over that along axis l. Small means an l-flat fits."""
    ratios = np.divide(
        spectra[..., 1:], spectra[..., :-1], out=np.zeros_like(spectra[..., 1:]), where=spectra[..., :-1] > 0
    )
    return np.sqrt(ratios)


def residuals(spectra: Floats) -> Floats:
    """Column l − 1: the root-mean-square distance from the best l-flat, over that from the mean."""
    remainders = 1 - np.cumsum(spectra[..., :-1], axis=-1)
    return np.sqrt(np.where(spectra[..., 1:] > 0, np.maximum(remainders, 0), 0))


def dimension_caps(estimate: Floats | float) -> tuple[Floats, Floats]:
    """The most that the dimension is likely to be, and could be, given Levina and Bickel's estimate.

    That estimate falls further short as the dimension grows. The two curves are empirical bounds on
    its shortfall for cubes, balls and Gaussians of a few thousand points.
    """
    m = np.maximum(estimate, 1.0)
    return np.where(m > 20, np.round(m**1.17), np.floor(1.05 * m**1.12)), np.round(1.25 * m**1.15)
