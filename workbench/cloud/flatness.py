"""The default dimension of each point: the smallest flat that fits, at the smallest scale where one does."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints, Mask
from workbench.cloud.edges import Graph, components, members, within_groups
from workbench.cloud.points import Cloud
from workbench.cloud.pooled import Estimate, pooled_dimension
from workbench.cloud.spectra import balls_around, dimension_caps, drops

SHARP_DROP = 0.1  # needs no second scale to confirm it, unless it says "curve", as one scan line would
CONFIRMATION = 0.8  # noise fades with scale, so the second fit must be closer; at a boundary it is not
SCALES = (12, 24, 48, 96, 192, 384)  # neighbours in a ball
SOLID_SCALE = 96  # points that spread evenly through their space at this scale are not a noisy sheet
EVEN_SPREAD = 0.72  # the least ratio of successive spreads in such a ball
COVER = 4  # balls over each point; sharing them is much cheaper and steadier than one ball per point
MAX_CANDIDATES = 24  # single points cannot tell higher dimensions apart
CURVE_INVERSE = 0.56  # with 1/dimension from distances above this, only a curve is likely
LATE_SHARE = 1 / 3  # a part that is really thin needs large balls only where it meets the rest
SMALLEST_REGION = 100  # fewer unsettled points than this follow their surroundings


class PointDimensions(NamedTuple):
    dimensions: Floats  # fractional where no flat was found
    undecided: Mask
    flat: Mask  # a tangent fitted here can be trusted
    sizes: Ints  # neighbours in the ball that settled it
    spectra: Floats


def default_dimensions(cloud: Cloud, graph: Graph, threshold: float) -> PointDimensions:
    result = _settle_by_scale(cloud, graph.labels, threshold)
    _unsettle_specks(graph, result)
    _pool_large_regions(cloud, graph, result, threshold)
    _overrule_tails(graph, result)
    _follow_surroundings(graph, result, threshold)
    _doubt_scan_lines(cloud, graph, result)
    # With under two points to an orthant, a flat cannot be told from a curved shape inside it.
    result.undecided[result.dimensions + 1 > np.log2(np.bincount(graph.pieces))[graph.pieces]] = True
    _describe_outliers(cloud, graph.labels, result)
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


def _settle_by_scale(cloud: Cloud, labels: Ints, threshold: float) -> PointDimensions:
    """Grow each point's balls until two successive scales find the same flat, or one fits sharply."""
    n = len(cloud)
    piece_sizes = np.bincount(labels + 1)[labels + 1]
    dimensions, settled = np.zeros(n), np.zeros(n, bool)
    sizes, spectra = np.full(n, min(SCALES[0], n - 1)), np.zeros((n, _width(cloud)))
    pending = cloud.shuffled(np.flatnonzero(labels >= 0))
    for k in SCALES:
        if len(pending) == 0:
            break
        spectra[pending], estimates = _mean_spectra(cloud, labels, pending, k)
        found, drop, least_before = _smallest_flat(spectra[pending], threshold, k, estimates)
        last = (8 * k > piece_sizes[pending]) | (k == SCALES[-1])
        agreed = (found == dimensions[pending]) & (drop <= CONFIRMATION * threshold)
        sharp = (drop < SHARP_DROP) & ((found > 1) | last)
        solid = (drop == 0) & (found > 1)  # the spectrum just ends, as it does within the noise of a sheet
        evenly_solid = agreed & (least_before > EVEN_SPREAD) & ((k >= SOLID_SCALE) | last)
        settled[pending] = (found > 0) & np.where(solid, evenly_solid, agreed | sharp)
        dimensions[pending], sizes[pending] = found, min(k, n - 1)
        pending = pending[~settled[pending] & ~last]
    return PointDimensions(dimensions * settled, ~settled, settled, sizes, spectra)


def _width(cloud: Cloud) -> int:
    return min(cloud.offset_columns(len(cloud)), MAX_CANDIDATES) + 1


def _mean_spectra(cloud: Cloud, labels: Ints, points: Ints, k: int) -> tuple[Floats, Floats]:
    """For each point, the mean spectrum and distance-based dimension of the balls that hold it."""
    width = _width(cloud)
    totals = np.zeros((len(cloud), width + 3))
    centres = points[:: max(k // COVER, 1)]
    while len(centres):
        centres = np.sort(centres)  # neighbours in memory are neighbours in space
        balls, spectra = balls_around(cloud, labels, centres, k, width)
        holds = labels[balls] == labels[centres, None]
        starts = np.arange(len(centres) + 1) * holds.shape[1]
        shape = (len(centres), len(cloud))
        incidence = csr_array((holds.ravel().astype(float), balls.ravel(), starts), shape)
        inverses = incidence @ cloud.inverse_dimensions / holds.sum(axis=1, keepdims=True)
        totals += incidence.T @ np.column_stack([spectra, inverses, np.ones(len(centres))])
        missed = points[totals[points, -1] == 0]
        centres = missed[:: max(k // (4 * COVER), 1)]
    means = totals[points, :-1] / totals[points, -1:]
    # The two estimates agree on a random sample. On scan lines the first sees only the line, and the
    # second is far higher; half of that lifts the cap there and nowhere else.
    inverses = np.minimum(means[:, -2], 2 * means[:, -1])
    return means[:, :width], 1 / np.maximum(inverses, 1 / cloud.offset_columns(k))


def _smallest_flat(
    spectra: Floats, threshold: float, k: int, estimates: Floats
) -> tuple[Ints, Floats, Floats]:
    """The dimension of the first flat that fits each spectrum, or 0; its drop; and the least drop before."""
    ratios = drops(spectra)
    first = np.argmax(ratios <= threshold, axis=1)
    drop = ratios[np.arange(len(first)), first]
    least_before = ratios.min(axis=1, where=np.arange(ratios.shape[1]) < first[:, None], initial=1.0)
    likely, possible = dimension_caps(estimates)
    # A spectrum that simply ends may only show the space the shape bends in, so it is believed less.
    plausible = first < np.minimum(np.where(drop > 0, possible, likely), max(k // 3, 1))
    return np.where((drop <= threshold) & plausible, first + 1, 0), drop, least_before


def _unsettle_specks(graph: Graph, result: PointDimensions) -> None:
    """A region that dissents from its piece is believed only if it is larger than the balls that saw it."""
    dimensions = result.dimensions.astype(int)
    votes = csr_array((result.flat.astype(int), (graph.pieces, dimensions)))
    dissent = np.flatnonzero(result.flat & (dimensions != votes.argmax(axis=1)[graph.pieces]))
    regions = components(within_groups(graph.lengths[dissent][:, dissent], dimensions[dissent]))
    balls_filled = np.bincount(regions, 1 / np.minimum(result.sizes[dissent], SMALLEST_REGION))
    specks = dissent[balls_filled[regions] < 1]
    result.undecided[specks], result.flat[specks], result.dimensions[specks] = True, False, 0


def _pool_large_regions(cloud: Cloud, graph: Graph, result: PointDimensions, threshold: float) -> None:
    labels = graph.labels
    for piece in members(labels):
        left = piece[result.undecided[piece]]
        most = 2 * len(left) >= len(piece)
        if not most and len(left) < SMALLEST_REGION:
            continue
        for region in [left] if most else _large_regions(graph, left, result.sizes):
            k, coarsest = result.sizes[region[0]], np.median(result.spectra[region], axis=0, keepdims=True)
            [found], [drop], [least_before] = _smallest_flat(coarsest, threshold, k, np.array([np.inf]))
            if not most and drop == 0 and least_before <= EVEN_SPREAD:
                continue  # unevenly solid: a boundary, a fold or a noisy patch of what surrounds it
            estimate = pooled_dimension(cloud, labels, piece if most else region, piece, threshold)
            if k >= SOLID_SCALE and drop > 0 and 0 < found < round(estimate.dimension):
                estimate = Estimate(found, True, True)  # thick with noise, yet flat on the whole
            result.dimensions[region], result.flat[region] = estimate.dimension, estimate.flat
            result.undecided[region] = not estimate.certain


def _large_regions(graph: Graph, points: Ints, sizes: Ints) -> list[Ints]:
    regions = components(graph.lengths[points][:, points])
    large = (np.bincount(regions) >= SMALLEST_REGION) & (np.bincount(regions, 1 / sizes[points]) >= 1)
    return [points[regions == region] for region in np.flatnonzero(large)]


def _overrule_tails(graph: Graph, result: PointDimensions) -> None:
    """The tail of a skewed cloud looks thin only in balls larger than the rest of its piece needed."""
    pieces = members(graph.labels)
    for label in np.unique(graph.labels[result.sizes > SOLID_SCALE]):
        piece = pieces[label][result.dimensions[pieces[label]] > 0]
        dimensions, sizes = result.dimensions[piece], result.sizes[piece]
        typical = typical_dimension(dimensions)
        lower = dimensions < typical - 0.5
        late = lower & (sizes > max(np.median(sizes[~lower]), SOLID_SCALE))
        if late.sum() > LATE_SHARE * lower.sum():
            result.undecided[piece[late]], result.dimensions[piece[late]] = True, typical


def _doubt_scan_lines(cloud: Cloud, graph: Graph, result: PointDimensions) -> None:
    """Evenly spaced lines side by side may be a scanned sheet or a tightly wound curve: nothing can tell."""
    counts = np.bincount(graph.pieces)
    five, two = (np.bincount(graph.pieces, column) / counts for column in cloud.inverse_dimensions.T)
    on_lines = (2 * two < five) & (five > CURVE_INVERSE)
    result.undecided[on_lines[graph.pieces] & (result.dimensions > 1)] = True


def _follow_surroundings(graph: Graph, result: PointDimensions, threshold: float) -> None:
    """Each point that still has no dimension takes that of the nearest that has one.

    It is decided if that is also the flat that fits its own largest ball.
    """
    left = np.flatnonzero((result.dimensions == 0) & ~graph.outliers)
    if len(left):
        around = np.union1d(left, graph.lengths[left].indices)
        known = np.flatnonzero(result.dimensions[around] > 0)
        _, _, nearest = dijkstra(
            graph.lengths[around][:, around], indices=known, min_only=True, return_predecessors=True
        )
        leaders = around[nearest[np.searchsorted(around, left)]]
        result.dimensions[left], result.flat[left] = result.dimensions[leaders], result.flat[leaders]
        own = np.argmax(drops(result.spectra[left]) <= threshold, axis=1) + 1
        result.undecided[left] = result.undecided[leaders] | (own != result.dimensions[left])


def _describe_outliers(cloud: Cloud, labels: Ints, result: PointDimensions) -> None:
    """An outlier has no dimension of its own: it gets the cloud's, and stays undecided."""
    outliers = np.flatnonzero(labels < 0)
    if len(outliers):
        result.dimensions[outliers] = typical_dimension(result.dimensions[labels >= 0])
        k = int(result.sizes[outliers[0]])
        result.spectra[outliers] = balls_around(cloud, labels, outliers, k, _width(cloud))[1]
