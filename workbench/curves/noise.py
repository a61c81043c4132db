"""The noise about a curve: how wide the band is at each place, and where it ends."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtr

from workbench._arrays import Floats, Ints, totals
from workbench.curves.polyline import Polyline
from workbench.curves.sample import Sample

# In bandwidths. Points farther from a curve belong to another band, or to none.
CORRIDOR = 5.0
# The local noise is averaged over this many points, which pins it to 6%, and at least this many segments.
WINDOW_POINTS, WINDOW_SEGMENTS = 200, 20
# Gaussian noise's standard deviation, over the median and the mean of its size.
PER_MEDIAN, PER_MEAN = 1.4826, np.sqrt(np.pi / 2)
# Noise-free points lie off a polyline by its chords' sag; in bandwidths, they are not this exact.
LEAST_NOISE = 0.1
# An end is judged on at least this many points, and sought within this many bandwidths.
END_POINTS, END_RANGE = 12, 4.0
# The density of strays just past an end, relative to the band's.
STRAYS = 0.01
# A clump spans about this many segments, and the usual count is the median over this many.
CLUMP_SEGMENTS, USUAL_SEGMENTS = 3, 31
# The square root of a Poisson count has standard deviation 1/2; chance adds at most this to it.
CHANCE = 1.2


def noise_along(line: Polyline, segments: Ints, offsets: Floats, sample: Sample, h: float) -> Floats:
    """The noise's standard deviation on each segment, from the offsets of the points on it."""
    count, size = len(line.steps), np.minimum(np.abs(offsets), CORRIDOR * h)
    weights = sample.weights * (size < CORRIDOR * h)
    if not weights.any():
        return np.full(count, h)
    # A curve can thread a handful of points exactly, so their offsets understate the noise.
    least = h * max(min(4 * np.count_nonzero(weights) ** -1.5, 1), 1e-3)
    overall = max(PER_MEDIAN * weighted_median(size, weights), least)
    noise = np.full(count, overall)
    window = max(int(WINDOW_POINTS * count / sample.effective_size), WINDOW_SEGMENTS)
    # Where there are no points, a tenth of a window at the overall level speaks for them.
    prior = 0.1 * WINDOW_POINTS / window * sample.squares.sum() / sample.weights.sum()
    for _ in range(2):
        kept = weights * (size < 4 * np.maximum(noise, overall)[segments])
        total, mass = (line.running_mean(totals(segments, v, count), window) for v in (kept * size, kept))
        noise = (PER_MEAN * total + prior * overall) / (mass + prior)
    return noise


def declustering(line: Polyline, segments: Ints, sample: Sample) -> Floats:
    """A factor for each segment that cuts a clump of points down to what chance could pile up."""
    counts = CLUMP_SEGMENTS * line.running_mean(
        totals(segments, sample.weights, len(line.steps)), CLUMP_SEGMENTS
    )
    padded = np.pad(counts, USUAL_SEGMENTS // 2, mode="wrap" if line.closed else "symmetric")
    usual = np.sort(sliding_window_view(padded, USUAL_SEGMENTS))[:, USUAL_SEGMENTS // 2]
    plausible = (np.sqrt(np.maximum(usual, 0)) + CHANCE) ** 2
    factors: Floats = plausible / np.maximum(counts, plausible)
    return factors


def band_start(arcs: Floats, weights: Floats, noise: float, h: float, length: float) -> float:
    """The likeliest start, near arc length 0, of an even run of points blurred by the noise."""
    if len(arcs) <= END_POINTS:
        return float(np.clip(arcs.min(initial=length), -END_RANGE * h, length / 4))
    inner = min(max(6 * noise, END_RANGE * h, np.partition(arcs, END_POINTS)[END_POINTS]), length / 2)
    near = (arcs < inner) & (arcs > -1.5 * END_RANGE * h)
    if not near.any():
        return 0.0
    arcs, weights = arcs[near], weights[near]
    best, reach = 0.0, END_RANGE * h
    for _ in range(3):  # each grid is eight times finer than the last
        starts = np.minimum(best + np.linspace(-reach, reach, 17), 0.7 * inner)
        density = ndtr((arcs - starts[:, None]) / max(noise, reach / 64)) + STRAYS
        best = starts[np.argmax(np.log(density) @ weights - weights.sum() * np.log(inner - starts))]
        reach /= 8
    return float(best)


def weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    cumulative = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(cumulative, cumulative[-1] / 2)]])
