"""Whether a path runs along a crest of the density, or merely through a crowd."""

import numpy as np

from workbench._arrays import Floats, Mask
from workbench.curves.clutter import Sites
from workbench.curves.polyline import Polyline
from workbench.surfaces import Surface

# Bandwidths from a crest at which the density should have dropped, for narrow bands to wide.
FLANKS = np.array([3.0, 5.0, 8.0, 13.0])
# A path is crossed every two bandwidths, where kernel counts are nearly independent, or this many times.
MOST_CROSSINGS = 48
# Fewer points than this can line up by chance.
FEWEST_ON_CREST = 6


def is_a_crest(surface: Surface, sites: Sites, path: Polyline, on_data: Mask, alone: bool) -> bool:
    """Whether, at the points `on_data`, the density on a path is well above that on both sides."""
    if len(path.points) < 3:
        return False
    h = sites.bandwidth
    line = path.resampled(surface, max(2 * h, path.length / MOST_CROSSINGS))
    crossings = np.interp(np.linspace(0, path.length, len(line.points)), path.arc, on_data) > 0.5
    if not crossings.any():
        return False
    offsets = h * np.concatenate([[0], FLANKS, -FLANKS])
    probes = line.points[crossings] + offsets[:, None, None] * line.normals(surface)[crossings]
    counts = sites.density(surface.project(np.concatenate(probes))).reshape(len(offsets), -1)

    if not alone:  # a branch's flanks cross other bands, which a mean of logarithms plays down
        levels = np.log1p(counts).mean(axis=1)
        return bool(stands_out(np.expm1(levels[0]), np.expm1(levels[1:].reshape(2, -1).mean(axis=1)).mean()))
    step, levels = line.length / h / len(crossings), np.median(counts, axis=1)
    if counts[0].sum() * step / 2 <= FEWEST_ON_CREST:
        return False
    # A blob is a crest too, seen from farther off than a quarter of the length that holds its points.
    extent = step * counts[0].sum() ** 2 / (counts[0] @ counts[0])
    flanks = levels[1:].reshape(2, -1)[:, : max(1, np.searchsorted(FLANKS, extent / 4))]
    return bool(stands_out(levels[0], flanks.min(axis=1).max()))


def stands_out(count: Floats, background: Floats) -> Mask:
    """Whether a kernel count exceeds a background by half, and by three standard errors."""
    above: Mask = count > 1.5 * background + 3 * np.sqrt(background)
    return above
