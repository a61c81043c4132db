"""Bootstrap confidence bands: refit on resampled rows, and see how far the curves move."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, norms
from workbench.curves.checks import check_request, check_weights
from workbench.curves.estimator import PrincipalFlow
from workbench.curves.evidence import FEWEST_POINTS, Evidence
from workbench.curves.fitted import Fitted
from workbench.curves.junctions import meetings
from workbench.curves.mesh import Mesh
from workbench.curves.noise import CORRIDOR
from workbench.curves.pipeline import Request, draw_curves
from workbench.curves.polyline import FREE, Polyline
from workbench.curves.projection import project
from workbench.curves.results import NoCurve
from workbench.curves.sample import distinct
from workbench.surfaces import Surface

# Resamples travel to workers this many at a time, to share the cost of sending the mesh.
BATCH = 10


@dataclass(frozen=True, eq=False)
class Band:
    """A pointwise confidence band round each of a fit's curves.

    `half_width` holds, for each curve, one distance for each of its points; `lower` and `upper`
    are the band's right and left edges in the input's coordinates. `recurrence` is, at each
    point, the share of resamples that had a curve there at all; the band is taken over those.
    `topology_stability` is the share with the same numbers of loops, arcs and junctions as the fit.
    """

    half_width: list[Floats]
    lower: list[Floats]
    upper: list[Floats]
    recurrence: list[Floats]
    level: float
    topology_stability: float

    def __repr__(self) -> str:
        return (
            f"Band({self.level:.0%}, median half-width {np.median(np.concatenate(self.half_width)):.3g}, "
            f"topology recurs in {self.topology_stability:.0%} of resamples)"
        )


def bootstrap(
    flow: PrincipalFlow,
    X: ArrayLike,
    n_resamples: int = 200,
    level: float = 0.95,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    random_state: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    callback: Callable[[int], bool | None] | None = None,
) -> Band:
    """A band for `flow`, which was fitted to `X`, at its bandwidth and by default with its weights.

    Rows with the same label in `groups`, such as one aftershock sequence or one animal's track,
    are drawn together. The work goes through joblib, so it runs on a Dask cluster inside
    `joblib.parallel_config(backend="dask")`, with the same result. `callback` is told how many
    resamples are done, and stops there by returning True.
    """
    from joblib import Parallel, delayed
    from tqdm import tqdm

    fitted = flow._result()
    if not (isinstance(n_resamples, Integral) and n_resamples >= 2):
        raise ValueError(f"n_resamples must be a whole number, 2 or more, not {n_resamples!r}.")
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    points = flow._embedded(X)
    if points.shape != fitted.points.shape or not np.allclose(
        points, fitted.points, 0, 1e-3 * fitted.bandwidth
    ):
        raise ValueError(
            "X is not what the flow was fitted to. Pass the same rows in the same order, or refit."
        )
    weights = fitted.weights if sample_weight is None else check_weights(sample_weight, len(points))
    job = _Resampler(
        fitted.surface,
        fitted.mesh,
        fitted.bandwidth,
        check_request(flow),
        fitted.lines,
        points,
        weights,
        _units(groups, weights),
    )
    seeds = np.random.SeedSequence(np.random.default_rng(random_state).integers(2**63)).spawn(n_resamples)
    batches = (delayed(job.run)(seeds[start : start + BATCH]) for start in range(0, n_resamples, BATCH))

    outcomes: list[tuple[Floats, bool]] = []
    with tqdm(
        total=n_resamples, desc="Resampling", delay=2, leave=False, disable=callback is not None
    ) as progress:
        for batch in Parallel(n_jobs=n_jobs, return_as="generator")(batches):
            outcomes += batch
            progress.update(len(batch))
            if callback is not None and callback(len(outcomes)):
                break
    distances, same_topology = map(np.array, zip(*outcomes, strict=True))
    return _band(fitted, distances, level, float(same_topology.mean()))


def _band(fitted: Fitted, distances: Floats, level: float, topology_stability: float) -> Band:
    """`distances` run from each point of the fit (columns) to the curves of each resample (rows)."""
    # A curve outside the corridor is another curve: the stretch has gone, rather than moved.
    corridor = CORRIDOR * fitted.bandwidth
    recurs = distances < corridor
    if not recurs.any():
        raise ValueError(
            "No resample had the fit's curves in it, so there is no band. Use more points or more groups."
        )
    moved = np.where(recurs, distances, np.where(recurs.any(axis=0), np.nan, corridor))
    sizes = np.cumsum([len(line.points) for line in fitted.lines])[:-1]
    # Weibull's quantile covers a further draw at the stated rate, however few the resamples.
    half_widths = np.split(np.nanquantile(moved, level, axis=0, method="weibull"), sizes)
    lower, upper = (
        [
            _edge(fitted.surface, line, side * width)
            for line, width in zip(fitted.lines, half_widths, strict=True)
        ]
        for side in (-1, 1)
    )
    return Band(half_widths, lower, upper, np.split(recurs.mean(axis=0), sizes), level, topology_stability)


def _edge(surface: Surface, line: Polyline, offsets: Floats) -> Floats:
    """The curve moved to its left, without the loop that this makes inside a tight bend."""
    edge = surface.project(line.points + offsets[:, None] * line.normals(surface))
    clear = KDTree(line.points).query(edge)[0] >= 0.99 * norms(edge - line.points)
    return surface.coordinates(edge[np.maximum.accumulate(np.where(clear, np.arange(len(edge)), 0))])


@dataclass(frozen=True, eq=False)
class _Resampler:
    """All that a worker needs. `units` numbers what is drawn, row or group, and is -1 at weight 0."""

    surface: Surface
    mesh: Mesh
    bandwidth: float
    request: Request
    lines: list[Polyline]
    points: Floats
    weights: Floats
    units: Ints

    def run(self, seeds: list[np.random.SeedSequence]) -> list[tuple[Floats, bool]]:
        return [self._refit(np.random.default_rng(seed)) for seed in seeds]

    def _refit(self, rng: np.random.Generator) -> tuple[Floats, bool]:
        """How far each point of the fit is from the refitted curves, and whether the topology recurred."""
        nodes = np.concatenate([line.points for line in self.lines])
        nothing = np.full(len(nodes), np.inf), False
        count = self.units.max() + 1
        draws = np.bincount(rng.integers(count, size=count), minlength=count)
        sample = distinct(self.points, self.weights * draws[self.units])
        if len(sample) < FEWEST_POINTS:
            return nothing
        try:
            evidence = Evidence.gather(self.surface, sample, self.bandwidth, self.points[:0], self.mesh)
            *_, result = draw_curves(evidence, self.request)
        except NoCurve:
            return nothing
        offsets = project(self.surface, self.mesh, result.lines, nodes)[2]
        return np.abs(offsets), _topology(result.lines) == _topology(self.lines)


def _topology(lines: list[Polyline]) -> tuple[int, ...]:
    loops = sum(line.closed for line in lines)
    free_ends = sum(line.joints.count(FREE) for line in lines if not line.closed)
    return len(lines), loops, free_ends, len(meetings(lines))


def _units(groups: ArrayLike | None, weights: Floats) -> Ints:
    from pandas import factorize

    labels = np.arange(len(weights)) if groups is None else np.asarray(groups)
    if labels.shape != weights.shape:
        raise ValueError(
            f"groups must hold one label for each of the {len(weights)} rows, not shape {labels.shape}."
        )
    units = np.full(len(weights), -1)
    units[weights > 0] = factorize(labels[weights > 0])[0]
    missing = np.flatnonzero((units < 0) & (weights > 0))
    if len(missing):
        raise ValueError(f"groups has no label at row {missing[0]}. Give each lone row a label of its own.")
    if units.max() < 1:
        raise ValueError("groups has only one label, so every resample would be the same. Use more groups.")
    return units
