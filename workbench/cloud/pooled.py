"""One dimension for a whole region, from evidence too weak to settle any single point."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints
from workbench.cloud.distance_matrix import classical_scaling
from workbench.cloud.edges import sparse_edges, symmetric
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import balls_around, dimension_caps, drops, spectrum

BALLS = 32  # the median spectrum of this many is steady
CLEAR_DROP = 0.45  # a drop in spread that marks the dimension whatever the distances say
STEP = 0.5  # such a drop over the one before
FAINT_DROP = 0.84  # one that does so only near their estimate, and if it stands out from the others
UNROLLED_BALLS = 16
UNROLLED_SIZE = 256  # the largest ball worth unrolling
UNROLLED_DIMENSION = 6  # beyond this, a ball of that size is too few edges across to have a shape


class Estimate(NamedTuple):
    dimension: float
    certain: bool  # a flat was found; otherwise the value comes from distances alone
    flat: bool  # it was found without unrolling, so the region has usable tangents


def pooled_dimension(cloud: Cloud, labels: Ints, region: Ints, piece: Ints, threshold: float) -> Estimate:
    """Distances to neighbours bound the dimension, and a drop in the spectrum picks the whole number."""
    inverse = cloud.inverse_dimensions[region, 0].mean()
    estimate = 1 / max(float(inverse), 1 / min(cloud.offset_columns(len(piece)), len(piece) - 1))
    likely, possible = map(int, dimension_caps(estimate))
    smallest = max(16, 4 * possible)
    for k in sorted({min(size * smallest, max(len(piece) // 4, 16), len(piece) - 1) for size in (1, 2, 4)}):
        spectra = balls_around(cloud, labels, cloud.spread(region, BALLS), k, min(possible + 5, k))[1]
        if found := _marked_dimension(np.median(spectra, axis=0), estimate, likely, possible):
            return Estimate(found, True, True)
    if estimate <= UNROLLED_DIMENSION:
        for spectra in _unrolled_spectra(
            cloud, piece, cloud.spread(region, UNROLLED_BALLS), estimate, max(likely, round(estimate)) + 1
        ):
            if len(fits := np.flatnonzero(drops(spectra) <= threshold)):
                return Estimate(int(fits[0]) + 1, True, False)
    return Estimate(max(estimate, 1.0), False, False)


def _marked_dimension(spectrum: Floats, estimate: float, likely: int, possible: int) -> int | None:
    ratios = drops(spectrum)
    for dimension, ratio in enumerate(ratios[:possible], start=1):
        if ratio == 0:
            return dimension if dimension <= likely else None
        # Curvature makes a spectrum slide away, so an unlikely dimension needs a step.
        if ratio < CLEAR_DROP and (dimension <= likely or ratio < STEP * ratios[dimension - 2]):
            return dimension
        nearby = np.r_[ratios[max(dimension - 4, 0) : dimension - 1], ratios[dimension : dimension + 3]]
        stands_out = len(nearby) > 0 and ratio < min(FAINT_DROP, np.median(nearby) ** 2)
        if stands_out and 0.85 * estimate <= dimension <= likely:
            return dimension
    return None


def _unrolled_spectra(
    cloud: Cloud, piece: Ints, centres: Ints, estimate: float, width: int
) -> Iterator[Floats]:
    """Median spectra of ever larger balls, laid out by their distances along a sparse graph.

    A sparsely sampled shape, such as photographs of a turning object, bends too much between
    samples for any ball to look flat. Its intrinsic distances are still those of a flat.
    """
    k = int(np.ceil(2.5 * estimate))  # enough to surround a point, and few enough not to cut corners
    largest = min(UNROLLED_SIZE, len(piece) // 3)
    sizes = [size for size in (largest // 4, largest // 2, largest) if size >= 2 * k]
    if not sizes:
        return
    distances, indices = cloud.neighbors_of(piece, k)
    graph = symmetric(sparse_edges(np.repeat(piece, k), indices.ravel(), distances.ravel(), len(cloud)))
    graph, centres = graph[piece][:, piece], np.searchsorted(piece, centres)
    reach = largest * distances[centres, -1] / 2  # even a curve has that many points within this
    tables = []
    for centre, limit in zip(centres, reach, strict=True):
        around = dijkstra(graph, indices=centre, limit=limit)
        ball = np.argsort(around)[:largest]
        if np.isfinite(around[ball]).all():
            tables.append(dijkstra(graph[ball][:, ball]))
    for size in sizes if tables else ():
        layouts = classical_scaling(np.array(tables)[:, :size, :size])
        yield np.median(spectrum(layouts, width), axis=0)
