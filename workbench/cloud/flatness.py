"""The default dimension of each point: the smallest flat that fits, at the smallest scale where one does."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from workbench._arrays import Floats, Ints, Mask
from workbench.cloud.edges import members
from workbench.cloud.points import Cloud
from workbench.cloud.pooled import pooled_dimension
from workbench.cloud.spectra import balls_around, dimension_caps, drops

DEFAULT_THRESHOLD = 0.55  # the spread off a flat, as a share of the least spread along it
SHARP_DROP = 0.1  # needs no second scale to confirm it, unless it says "curve", as one scan line would
CONFIRMATION = 0.8  # noise fades with scale, so the second fit must be closer; at a boundary it is not
SCALES = (12, 24, 48, 96, 192, 384)  # neighbours in a ball
SOLID_SCALE = 96  # points that fill their space at this scale are not a noisy sheet
COVER = 4  # balls over each point; sharing them is much cheaper and steadier than one ball per point
MAX_CANDIDATES = 24  # single points cannot tell higher dimensions apart
SMALLEST_REGION = 100  # fewer unsettled points than this follow their piece


class PointDimensions(NamedTuple):
    dimensions: Floats  # fractional where no flat was found
    undecided: Mask
    flat: Mask  # a tangent fitted here can be trusted
    sizes: Ints  # neighbours in the ball that settled it
    spectra: Floats


def default_dimensions(cloud: Cloud, labels: Ints, threshold: float) -> PointDimensions:
    """Grow the balls until two scales agree; pool the evidence of points for which none do."""
    n = len(cloud)
    piece_sizes = np.bincount(labels + 1)[labels + 1]
    dimensions, settled = np.zeros(n), np.zeros(n, bool)
    sizes, spectra = np.full(n, min(SCALES[0], n - 1)), np.zeros((n, _width(cloud)))
    least = np.full(n, np.inf)
    pending = cloud.shuffled(np.flatnonzero(labels >= 0))
    for k in SCALES:
        if len(pending) == 0:
            break
        spectra[pending], estimates = _mean_spectra(cloud, labels, pending, k)
        found, drop = _smallest_flat(spectra[pending], threshold, k, estimates)
        last = (8 * k > piece_sizes[pending]) | (k == SCALES[-1])
        agreed = (found == dimensions[pending]) & ((drop > 0) | (found == 1) | (k >= SOLID_SCALE) | last)
        agreed &= (drop <= CONFIRMATION * threshold) & ((drop > 0) | (found <= least[pending]))
        least[pending] = np.minimum(least[pending], np.where(found > 0, found, np.inf))
        sharp = (drop < SHARP_DROP) & (((found > 1) & (drop > 0)) | last)
        settled[pending] = (found > 0) & (agreed | sharp)
        dimensions[pending], sizes[pending] = found, min(k, n - 1)
        pending = pending[~settled[pending] & ~last]
    result = PointDimensions(dimensions, ~settled, settled.copy(), sizes, spectra)
    _fill_in(cloud, labels, result, threshold)
    return result


def dimensions_at_scale(cloud: Cloud, labels: Ints, threshold: float, k: int) -> PointDimensions:
    """The same test with balls of `k` neighbours everywhere."""
    n, inliers = len(cloud), cloud.shuffled(np.flatnonzero(labels >= 0))
    spectra, estimates = np.zeros((n, _width(cloud))), np.ones(n)
    spectra[inliers], estimates[inliers] = _mean_spectra(cloud, labels, inliers, k)
    found = _smallest_flat(spectra, threshold, k, np.full(n, np.inf))[0] * (labels >= 0)
    dimensions = np.where(found > 0, found, np.maximum(estimates, 1))
    result = PointDimensions(dimensions, found == 0, found > 0, np.full(n, min(k, n - 1)), spectra)
    _describe_outliers(cloud, labels, result)
    return result


def typical_dimension(dimensions: Floats) -> float:
    """The value that most points have, after rounding; among those points, the median."""
    rounded = np.round(dimensions).astype(int)
    return float(np.median(dimensions[rounded == np.argmax(np.bincount(rounded))]))


def _width(cloud: Cloud) -> int:
    return min(cloud.offset_columns(len(cloud)), MAX_CANDIDATES) + 1


def _mean_spectra(cloud: Cloud, labels: Ints, points: Ints, k: int) -> tuple[Floats, Floats]:
    """For each point, the mean spectrum and distance-based dimension of the balls that hold it."""
    width, inverses = _width(cloud), cloud.inverse_dimensions
    totals = np.zeros((len(cloud), width + 2))
    centres = points[:: max(k // COVER, 1)]
    while len(centres):
        centres = np.sort(centres)  # neighbours in memory are neighbours in space
        balls, spectra = balls_around(cloud, labels, centres, k, width)
        holds = labels[balls] == labels[centres, None]
        starts = np.arange(len(centres) + 1) * balls.shape[1]
        incidence = csr_array((holds.ravel().astype(float), balls.ravel(), starts), (len(centres), len(cloud)))
        mean_inverses = incidence @ inverses / holds.sum(axis=1)
        totals += incidence.T @ np.column_stack([spectra, mean_inverses, np.ones(len(centres))])
        missed = points[totals[points, -1] == 0]
        centres = missed[:: max(k // (4 * COVER), 1)]
    means = totals[points, :-1] / totals[points, -1:]
    return means[:, :-1], 1 / np.maximum(means[:, -1], 1 / cloud.offset_columns(k))


def _smallest_flat(spectra: Floats, threshold: float, k: int, estimates: Floats) -> tuple[Ints, Floats]:
    """The dimension of the first flat that fits each spectrum, or 0, and the drop that shows it."""
    ratios = drops(spectra)
    first = np.argmax(ratios <= threshold, axis=1)
    drop = ratios[np.arange(len(first)), first]
    likely, possible = dimension_caps(estimates)
    # A spectrum that simply ends may only show the space the shape bends in, so it is believed less.
    plausible = first < np.minimum(np.where(drop > 0, possible, likely), max(k // 3, 1))
    return np.where((drop <= threshold) & plausible, first + 1, 0), drop


def _fill_in(cloud: Cloud, labels: Ints, result: PointDimensions, threshold: float) -> None:
    for piece in members(labels):
        left = piece[result.undecided[piece]]
        if len(left) >= min(SMALLEST_REGION, len(piece) / 2):
            pooled = pooled_dimension(cloud, labels, left, piece, threshold)
            result.dimensions[left], result.flat[left] = pooled.dimension, pooled.flat
            result.undecided[left] = not pooled.certain
        elif len(left):
            result.dimensions[left] = typical_dimension(result.dimensions[piece[~result.undecided[piece]]])
            result.flat[left] = True
    _describe_outliers(cloud, labels, result)


def _describe_outliers(cloud: Cloud, labels: Ints, result: PointDimensions) -> None:
    """An outlier has no dimension of its own: it gets the cloud's, and stays undecided."""
    outliers = np.flatnonzero(labels < 0)
    if len(outliers):
        result.dimensions[outliers] = typical_dimension(result.dimensions[labels >= 0])
        k = int(result.sizes[outliers[0]])
        result.spectra[outliers] = balls_around(cloud, labels, outliers, k, _width(cloud))[1]
