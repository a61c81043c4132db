"""Cutting curves where their coordinates jump, so that maps draw no stroke across the world."""

import numpy as np

from workbench._arrays import Floats, Mask
from workbench.surfaces import FlatTorus, Globe, Surface


def jumps(surface: Surface, line: Floats) -> Mask:
    """Which segments of `line` cross the antimeridian, or the edge of a flat torus."""
    periods = (
        360 if isinstance(surface, Globe) else surface.periods if isinstance(surface, FlatTorus) else np.inf
    )
    return np.asarray((np.abs(np.diff(line, axis=0)) > np.divide(periods, 2)).any(axis=1))


def cut_at_seams(surface: Surface, line: Floats) -> list[Floats]:
    """`line` in parts with no jump. On the globe they meet at ±180°, as section 3.1.9 of RFC 7946 asks."""
    parts = np.split(line, np.flatnonzero(jumps(surface, line)) + 1)
    if isinstance(surface, Globe):
        for k in range(len(parts) - 1):
            last, first = parts[k][-1], parts[k + 1][0]
            side, latitude = np.copysign(180, last[0]), _crossing_latitude(surface, last, first)
            parts[k] = np.vstack([parts[k], [side, latitude]])
            parts[k + 1] = np.vstack([[-side, latitude], parts[k + 1]])
    # A point that lies on the antimeridian is now there twice.
    parts = [part[np.r_[True, np.diff(part, axis=0).any(axis=1)]] for part in parts]
    return [part for part in parts if len(part) > 1]


def _crossing_latitude(globe: Globe, west: Floats, east: Floats) -> float:
    """Where the great circle between two places meets the antimeridian."""
    for longitude, latitude in (west, east):
        if abs(longitude) == 180:
            return float(latitude)
    a, b = globe.embed([west, east])
    crossing = abs(b[1]) * a + abs(a[1]) * b  # in the plane y = 0
    return float(globe.coordinates(crossing[None])[0, 1])
