"""Stage 8: a statistical fit of each curve to its own points.

The flow minimises a weighted length, so it cuts bends and its error stops falling with n. Here
each curve moves along its normal to fit the points' offsets, under a penalty on the *change* of
its curvature: circles cost nothing, so nothing shrinks.
"""

import numpy as np

from workbench._arrays import Floats, totals
from workbench.curves.noise import CORRIDOR, LEAST_NOISE, band_start, declustering, noise_along
from workbench.curves.polyline import FREE, PINNED, Polyline
from workbench.curves.projection import Feet, find_feet
from workbench.curves.sample import Sample
from workbench.curves.smoothing import Rows, smooth
from workbench.surfaces import Surface

# Each round fits a linear model of the last one's curve; a fifth changes nothing measurable.
ROUNDS = 4
# Node spacing in bandwidths. Chords this short miss a bend by a hundredth of the noise or so.
NODE_SPACING = 0.6
# Tukey's biweight vanishes at this many standard deviations, and keeps 98% of the information.
BIWEIGHT_CUT = 6.0
# Real points come in clusters, which the likelihood takes for wiggles. So a curve gets at most
# one degree of freedom for this many standard deviations of its length.
# A network's branch may bend more, since it need not stand for the strands beside it.
SIGMAS_PER_FREEDOM, ON_A_BRANCH = 4.5, 2.2
# The flow's curve counts as an observation with this error, in bandwidths.
TETHER = 8.0
# It holds tighter in a gap, which is a stretch of this many nodes with no points.
GAP_TETHER, GAP_NODES = 1.0, 7
# Curvature changes fastest where it is large. The penalty falls as κ² + FLAT to this power, with
# κ² averaged over two degrees of freedom and relative to its mean.
RELAXATION, FLAT = 1.5, 0.25
# Circles are free, so in a wide belt a branch would curl from one clump to the next. It therefore pays for
# bending too: this much, relative to the weight of the data on the nearest few segments.
BENDING, NEAREST_SEGMENTS = 0.5, 15
# In bandwidths. A branch heeds a narrower corridor than a lone curve, since other strands lie beside it.
BRANCH_CORRIDOR = 4.0
# Curvature is averaged over this many nodes, to quieten it.
QUIET = 5
# A circle has three degrees of freedom, and every curve is allowed one more.
LEAST_FREEDOM = 4.0


def refine(
    surface: Surface, line: Polyline, sample: Sample, arcs: Floats, h: float, loyalty: float
) -> Polyline:
    """Fit one curve to `sample`, whose points lie at about the arc lengths `arcs` on it.

    `loyalty` is the weight of the curve as it came, relative to that of all the data.
    """
    spacing, shares = NODE_SPACING * h, arcs / line.length
    line = origin = line.resampled(surface, spacing)
    if not len(sample):
        return line
    is_branch = max(line.joints) >= 0
    stiffness, corridor = (ON_A_BRANCH, BRANCH_CORRIDOR) if is_branch else (SIGMAS_PER_FREEDOM, CORRIDOR)
    pinned = [end for end in (0, -1) if line.joints[end] == PINNED]
    freedom = LEAST_FREEDOM
    for round_ in range(ROUNDS):
        normals = line.normals(surface)
        curvature = line.curvature(normals)
        # The flow's curve is too rough for its curvature to mean anything.
        bend = line.running_mean(curvature, QUIET) if round_ else np.zeros(len(normals))
        response = _curvature_response(surface, line, normals, curvature) if round_ else bend
        penalty = _curvature_change(line, curvature, response, _rigidity(line, bend, freedom))

        feet = find_feet(line, normals, sample.points, shares * line.length)
        alongside = np.abs(feet.arc - line.length / 2) < line.length / 2 + 2 * h
        noise = noise_along(line, feet.segment, np.where(alongside, feet.offset, np.inf), sample, h)
        counted = alongside * declustering(line, feet.segment, sample)[feet.segment]
        # The price of bending draws a branch inward, which leaves no outward bias to correct.
        bends = np.zeros(len(sample)) if is_branch else bend[feet.segment]
        observed = _observations(feet, sample, counted, noise[feet.segment], bends, corridor * h)
        data = [observed, _tethers(line, normals, origin, observed, h, loyalty)]
        if is_branch:
            data.append(_straightness(line, curvature, observed))

        most = max(line.length / (stiffness * min(float(np.median(noise)), h)), LEAST_FREEDOM)
        shift, freedom = smooth(data, penalty, len(normals), line.closed, pinned, most)
        line = line.through(surface.project(line.points + np.clip(shift, -2 * h, 2 * h)[:, None] * normals))

        arcs = (1 - feet.fraction) * line.arc[feet.segment] + feet.fraction * line.arc[feet.segment + 1]
        on_band = np.abs(feet.offset) < 3 * np.maximum(noise[feet.segment], LEAST_NOISE * h)
        start, stop = _extent(line, arcs[on_band], sample.weights[on_band], noise, h)
        if not line.closed or round_ < ROUNDS - 1:
            line, shares = line.resampled(surface, spacing, start, stop), (arcs - start) / (stop - start)
    return line


def _observations(
    feet: Feet, sample: Sample, counted: Floats, noise: Floats, bend: Floats, reach: float
) -> Rows:
    """Each point's offset, weighted by its inverse variance and against being an outlier."""
    cut = np.minimum(BIWEIGHT_CUT * noise, reach)
    trust = counted * np.maximum(1 - (feet.offset / cut) ** 2, 0) ** 2
    per_weight = (trust @ sample.weights) / (trust**2 @ sample.squares + 1e-300)
    # Noise puts more points outside a bend than inside, by σ²κ/2 on average.
    targets = feet.offset + noise / 2 * np.clip(noise * bend, -0.7, 0.7)
    return _at(feet, targets, per_weight * trust * sample.weights / noise**2)


def _tethers(line: Polyline, normals: Floats, origin: Polyline, data: Rows, h: float, loyalty: float) -> Rows:
    """The curve as it came, as further observations."""
    feet = find_feet(line, normals, origin.points, np.linspace(0, line.length, len(origin.points)))
    counts = totals(data.first, np.sign(data.weights), len(line.steps))
    in_gap = GAP_NODES * line.running_mean(counts, GAP_NODES) < 0.5
    errors = h * np.where(in_gap, GAP_TETHER, TETHER)[feet.segment]
    return _at(feet, feet.offset, loyalty * data.weights.sum() / len(errors) + errors**-2)


def _straightness(line: Polyline, curvature: Floats, data: Rows) -> Rows:
    """That an open curve's curvature after the shift, κ + f″, is 0, as further observations."""
    count = len(line.steps)
    weights = line.running_mean(totals(data.first, data.weights, count), NEAREST_SEGMENTS)
    second_differences = np.tile([1.0, -2.0, 1.0], (count - 1, 1))
    targets = -curvature[1:-1] * (line.length / count) ** 2
    return Rows(np.arange(count - 1), second_differences, targets, BENDING * weights[1:])


def _at(feet: Feet, targets: Floats, weights: Floats) -> Rows:
    return Rows(feet.segment, np.column_stack([1 - feet.fraction, feet.fraction]), targets, weights)


def _curvature_response(surface: Surface, line: Polyline, normals: Floats, curvature: Floats) -> Floats:
    """κ² + K: how fast curvature grows as the whole curve moves to its left."""
    nudge = 0.05 * line.length / len(normals)
    moved = line.through(surface.project(line.points + nudge * normals))
    return line.running_mean((moved.curvature(moved.normals(surface)) - curvature) / nudge, QUIET)


def _rigidity(line: Polyline, bend: Floats, freedom: float) -> Floats:
    """The relative weight of the penalty at each node."""
    squared = line.running_mean(bend**2, int(2 * len(bend) / max(freedom, LEAST_FREEDOM)))
    weights = (squared / (squared.mean() + line.length**-2) + FLAT) ** -RELAXATION
    relative: Floats = weights / weights.mean()
    return relative


def _curvature_change(line: Polyline, curvature: Floats, response: Floats, rigidity: Floats) -> Rows:
    """After a shift f the curvature is κ + f″ + (κ² + K) f. Each row is its step between two nodes."""
    size, area = len(curvature), (line.length / len(line.steps)) ** 2
    first = np.arange(size if line.closed else size - 3)
    left, right = (first + 1) % size, (first + 2) % size
    ones = np.ones(len(first))
    coefficients = np.column_stack([-ones, 3 - area * response[left], area * response[right] - 3, ones])
    targets = area * (curvature[left] - curvature[right])
    return Rows(first, coefficients, targets, (rigidity[left] + rigidity[right]) / 2)


def _extent(line: Polyline, arcs: Floats, weights: Floats, noise: Floats, h: float) -> tuple[float, float]:
    """The arc lengths between which the curve should run: free ends go where the points stop."""
    start, stop = 0.0, line.length
    if not line.closed and line.joints[0] == FREE:
        start = band_start(arcs, weights, noise[0], h, line.length)
    if not line.closed and line.joints[1] == FREE:
        stop -= band_start(line.length - arcs, weights, noise[-1], h, line.length)
    return start, stop
