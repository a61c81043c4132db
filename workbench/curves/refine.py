"""Stage 8: a statistical fit of each curve to its own points.

The flow minimises a weighted length, so it cuts bends and its error stops falling with n. Here
each curve moves along its normal to fit the points' offsets, under a penalty on the *change* of
its curvature: circles cost nothing, so nothing shrinks.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtr

from workbench._arrays import Floats, Ints
from workbench.curves.polyline import FREE, PINNED, Polyline
from workbench.curves.projection import Feet, find_feet
from workbench.curves.sample import Sample
from workbench.curves.smoothing import Rows, smooth
from workbench.surfaces import Surface

ROUNDS = 5
# Node spacing in bandwidths. Chords this short miss the tightest bend by a hundredth of the noise.
NODE_SPACING = 0.7
# Tukey's biweight vanishes at this many standard deviations; it keeps 98% efficiency.
BIWEIGHT_CUT = 6.0
# Offsets have no meaning beyond this many standard deviations along the curve for each freedom.
SIGMAS_PER_FREEDOM = 4.0
# The local noise level is averaged over this many points, which pins it to 6%.
NOISE_WINDOW = 200
MAD_TO_SIGMA = 1.4826


def refine(
    surface: Surface, line: Polyline, sample: Sample, arcs: Floats, h: float, loyalty: float = 0.0
) -> Polyline:
    """Fit one curve to `sample`, whose points lie at about the arc lengths `arcs` on it.

    `loyalty` weighs the curve as it came against the data.
    """
    if len(sample) < 6:
        return line.resampled(surface, NODE_SPACING * h)
    anchors = line.resampled(surface, NODE_SPACING * h)
    start, stop, most_freedom = 0.0, line.length, np.inf
    for round_ in range(ROUNDS):
        arcs = (arcs - start) / (stop - start)
        line = line.resampled(surface, NODE_SPACING * h, start, stop)
        normals = line.normals(surface)
        feet = find_feet(line, normals, sample.points, arcs * line.length)
        alongside = np.abs(feet.arc - line.length / 2) < line.length / 2 + 2 * h
        noise = noise_along(line, feet.segment[alongside], feet.offset[alongside], sample[alongside], h)
        weights = (
            sample.weights
            * alongside
            * np.maximum(1 - (feet.offset / (BIWEIGHT_CUT * noise[feet.segment])) ** 2, 0) ** 2
        )
        if round_ == 0:
            most_freedom = max(line.length / (SIGMAS_PER_FREEDOM * np.median(noise)), 4)

        curvature = line.curvature(normals)
        bend = _mean_along(line, curvature, 5) if round_ else np.zeros_like(curvature)
        # Noise puts more points outside a bend than inside, by σ²κ/2 on average.
        sigma = noise[feet.segment]
        targets = feet.offset + sigma / 2 * np.clip(sigma * bend[feet.segment], -0.7, 0.7)
        weights = weights / sigma**2 * weights.sum() / (weights**2 @ (sample.squares / sample.weights**2))
        data = Rows(feet.segment, np.column_stack([1 - feet.fraction, feet.fraction]), targets, weights)
        if loyalty:
            data = _with_anchors(
                data,
                find_feet(
                    line,
                    normals,
                    anchors.points,
                    anchors.arc[: len(anchors.points)] * line.length / anchors.length,
                ),
                loyalty,
            )
        if PINNED in line.joints:
            data = _with_pins(data, line)
        response = _curvature_response(surface, line, normals, curvature) if round_ else bend
        shift = smooth(
            data, _curvature_change(line, curvature, response), len(normals), line.closed, most_freedom
        )
        shift[[end for end in (0, -1) if line.joints[end] == PINNED]] = 0

        line = line.through(surface.project(line.points + np.clip(shift, -3 * h, 3 * h)[:, None] * normals))
        arcs = (1 - feet.fraction) * line.arc[feet.segment] + feet.fraction * line.arc[feet.segment + 1]
        start, stop = 0.0, line.length
        if not line.closed:
            on = np.abs(feet.offset) < 3 * sigma
            if line.joints[0] == FREE:
                start = _free_end(arcs[on], sample.weights[on], noise[0], h, line.length)
            if line.joints[1] == FREE:
                stop -= _free_end(line.length - arcs[on], sample.weights[on], noise[-1], h, line.length)
    return line if line.closed else line.resampled(surface, NODE_SPACING * h, start, stop)


def noise_along(line: Polyline, segments: Ints, offsets: Floats, sample: Sample, h: float) -> Floats:
    """The noise's standard deviation on each segment, from the offsets of the points on it."""
    if not len(sample):
        return np.full(len(line.steps), h)
    size = np.abs(offsets)
    near = sample.weights * (size < 6 * h) + 1e-300
    overall = max(MAD_TO_SIGMA * np.quantile(size, 0.5, weights=near, method="inverted_cdf"), 1e-3 * h)
    noise = np.full(len(line.steps), overall)
    window = int(max(NOISE_WINDOW * len(noise) / sample.effective_size, 20))
    prior = 0.1 * NOISE_WINDOW / window * sample.squares.sum() / sample.weights.sum()
    for _ in range(2):
        kept = sample.weights * (size < 4 * np.maximum(noise[segments], overall))
        total, mass = (
            _mean_along(line, np.bincount(segments, values, len(noise)), window)
            for values in (kept * size, kept)
        )
        noise = (np.sqrt(np.pi / 2) * total + prior * overall) / (mass + prior)
    return noise


def _mean_along(line: Polyline, values: Floats, window: int) -> Floats:
    means: Floats = uniform_filter1d(
        values, min(window, len(values)) | 1, mode="wrap" if line.closed else "reflect"
    )
    return means


def _curvature_response(surface: Surface, line: Polyline, normals: Floats, curvature: Floats) -> Floats:
    """κ² + K: how fast curvature grows as the whole curve moves to its left."""
    nudge = 0.05 * line.length / len(normals)
    moved = line.through(surface.project(line.points + nudge * normals))
    return _mean_along(line, (moved.curvature(moved.normals(surface)) - curvature) / nudge, 5)


def _curvature_change(line: Polyline, curvature: Floats, response: Floats) -> Rows:
    """After a shift f the curvature is κ + f″ + (κ² + K) f. Each row is its step between two nodes."""
    size, area = len(curvature), (line.length / len(line.steps)) ** 2
    first = np.arange(size if line.closed else size - 3)
    left, right = (first + 1) % size, (first + 2) % size
    ones = np.ones(len(first))
    coefficients = np.column_stack([-ones, 3 - area * response[left], area * response[right] - 3, ones])
    return Rows(first, coefficients, area * (curvature[left] - curvature[right]), ones)


def _with_anchors(data: Rows, feet: Feet, loyalty: float) -> Rows:
    return Rows(
        np.concatenate([data.first, feet.segment]),
        np.concatenate([data.coefficients, np.column_stack([1 - feet.fraction, feet.fraction])]),
        np.concatenate([data.targets, feet.offset]),
        np.concatenate(
            [data.weights, np.full(len(feet.offset), loyalty * data.weights.sum() / len(feet.offset))]
        ),
    )


def _with_pins(data: Rows, line: Polyline) -> Rows:
    pinned = np.array(line.joints) == PINNED
    return Rows(
        np.concatenate([data.first, np.array([0, len(line.steps) - 1])[pinned]]),
        np.concatenate([data.coefficients, np.eye(2)[pinned]]),
        np.concatenate([data.targets, np.zeros(2)[pinned]]),
        np.concatenate([data.weights, np.full(2, 10 * data.weights.sum())[pinned]]),
    )


def _free_end(arcs: Floats, weights: Floats, noise: float, h: float, length: float) -> float:
    """The likeliest start, near arc length 0, of an even run of points blurred by the noise."""
    if len(arcs) < 6:
        return 0.0
    inner = min(
        max(6 * noise, 4 * h, np.partition(arcs, min(12, len(arcs) - 1))[min(12, len(arcs) - 1)]), length / 2
    )
    near = (arcs < inner) & (arcs > -6 * h)
    if not near.any():
        return 0.0
    starts = np.linspace(-4 * h, min(4 * h, 0.7 * inner), 65)
    blur = max(noise, 0.1 * h)
    density = ndtr((arcs[near] - starts[:, None]) / blur) + 0.01
    return float(
        starts[np.argmax(np.log(density) @ weights[near] - weights[near].sum() * np.log(inner - starts))]
    )
