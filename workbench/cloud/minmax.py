"""The paper's dimension test (Theorem 3): the smallest flat through a point near all its neighbours.

For unit directions u and any weights w that sum to 1, the eigenvalues of Σ w u uᵀ beyond the l-th
sum to at most the squared largest residual of the best l-flat, and the flat of the first l
eigenvectors is a candidate. That brackets the optimum; weighting the worst directions more narrows
the bracket.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench._arrays import Floats, Ints, Mask, unit
from workbench.cloud._work import chunk_size, in_chunks
from workbench.cloud.edges import Sparse, members
from workbench.cloud.flatness import MAX_CANDIDATES
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import principal_axes

DEFAULT_THRESHOLD = 0.4  # a sine between Theorem 2's two bounds on well-spaced samples
ROUNDS = 40  # of reweighting; a fit that is still open then lies very near the threshold


class Certificates(NamedTuple):
    """Column l − 1 of the bounds brackets the largest sine between a direction and the best l-flat."""

    dimensions: Ints  # of the smallest flat shown to fit
    undecided: Mask  # a smaller one was not ruled out
    lower: Floats
    upper: Floats


def certify(directions: Floats, threshold: float) -> tuple[Certificates, Floats]:
    """Test a stack of sets of unit vectors, padded with zeros. Also gives the weights of each flat found."""
    if directions.shape[1] < directions.shape[2]:
        directions = np.swapaxes(
            np.linalg.qr(directions.mT, mode="r"), 1, 2
        )  # the same angles, fewer columns
    count, _, columns = directions.shape
    weights = directions.any(axis=2).astype(float)
    weights[:, 0] = 1  # rounding may have erased every direction, and then any flat fits
    lower, upper = np.zeros((count, columns)), np.ones((count, columns))
    accepted, best_weights = np.full(count, columns), weights.copy()
    active, undecided = np.arange(count), np.zeros(count, bool)
    for _ in range(ROUNDS):
        tails, squares = _weighted_fit(directions[active], weights[active])
        lower[active] = np.maximum(lower[active], np.sqrt(tails))
        upper[active] = np.minimum(upper[active], np.sqrt(squares.max(axis=1)))
        fitting = np.argmax(upper[active] <= threshold, axis=1)
        improved = active[fitting < accepted[active]]
        accepted[active], best_weights[improved] = fitting, weights[improved]
        possible = np.argmax(lower[active] <= threshold, axis=1)
        undecided[active] = possible < fitting
        still_open = np.flatnonzero((possible < fitting) & (possible < MAX_CANDIDATES))
        active, worst = active[still_open], squares[still_open, :, possible[still_open]]
        if len(active) == 0:
            break
        weights[active] *= np.exp(worst / worst.max(axis=1, keepdims=True))
    return Certificates(accepted + 1, undecided, lower, upper), best_weights


def _weighted_fit(directions: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For every l: the weighted mean squared residual of the best l-flat, and each direction's own."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    axes = np.linalg.eigh((directions * weights[..., None]).mT @ directions)[1]
    squares = np.zeros_like(directions)
    squares[..., :-1] = np.cumsum((directions @ axes[..., :-1]) ** 2, axis=2)[..., ::-1]
    return (weights[:, None] @ squares)[:, 0], squares


def minmax_dimensions(cloud: Cloud, neighborhoods: Sparse, threshold: float) -> Certificates:
    n, width = len(cloud), min(cloud.offset_columns(len(cloud)), MAX_CANDIDATES)
    result = Certificates(np.empty(n, int), np.empty(n, bool), np.zeros((n, width)), np.zeros((n, width)))

    def test(points: Ints, directions: Floats) -> None:
        found = certify(directions, threshold)[0]
        columns = min(width, found.upper.shape[1])
        result.dimensions[points], result.undecided[points] = found.dimensions, found.undecided
        result.lower[points, :columns] = found.lower[:, :columns]
        result.upper[points, :columns] = found.upper[:, :columns]

    _for_directions(cloud, neighborhoods, np.arange(n), test)
    return result


def minmax_frames(
    cloud: Cloud, neighborhoods: Sparse, threshold: float, points: Ints, dimensions: Ints
) -> Floats:
    """Bases of the flats that certify `points`, cut or extended to the given dimensions."""
    frames = np.zeros((len(points), dimensions.max(), cloud.require_coordinates().shape[1]))

    def fit(places: Ints, directions: Floats) -> None:
        weights = certify(directions, threshold)[1]
        frames[places] = principal_axes(directions * np.sqrt(weights)[..., None], frames.shape[1])

    _for_directions(cloud, neighborhoods, points, fit)
    frames[np.arange(frames.shape[1]) >= dimensions[:, None]] = 0
    return frames


def _for_directions(
    cloud: Cloud, neighborhoods: Sparse, points: Ints, use: Callable[[Ints, Floats], None]
) -> None:
    """Call `use` with places in `points` and their U_c(p), in batches of similar size."""
    starts, counts = neighborhoods.indptr[points], np.diff(neighborhoods.indptr)[points]
    batches = []
    for places in filter(len, members(np.ceil(np.log2(counts)).astype(int))):
        size = chunk_size(counts[places].max() * cloud.offset_columns(counts[places].max()))
        batches += np.split(places, np.arange(size, len(places), size))

    def run(chunk: slice) -> None:
        places = batches[chunk.start]
        slots = np.arange(counts[places].max())
        heads = neighborhoods.indices.take(starts[places, None] + slots, mode="clip")
        used = slots < counts[places, None]
        offsets = cloud.offsets(points[places], np.where(used, heads, points[places, None]))
        use(places, unit(offsets) * used[..., None])

    in_chunks(run, len(batches), 1, cloud.n_jobs, "Certifying flats")
