"""Carry curves across gaps along the direction of the data, so that a missing corner comes back.

The paper's alignment term cannot do this: d is largest at the corner, so the square it makes
shrinks off the data.
"""

from itertools import combinations, pairwise

import numpy as np

from workbench._arrays import Floats, Mask, norms, unit
from workbench.curves.polyline import FREE, Polyline
from workbench.surfaces import Surface

# Two rays make a corner if the way round it is at most this many times the gap: a turn of 120°.
LONGEST_DETOUR = 2.0
# Rays this nearly along the gap (a cosine: 25°) face each other, whether or not they cross.
FACING = 0.9


def cut_at_gaps(line: Polyline, in_gap: Mask, on_data: Mask) -> list[Polyline]:
    """The stretches of a curve that lie on data, in order. An open curve keeps its two ends."""
    stretch = np.cumsum(on_data)  # constant along each run of points off the data
    dropped = ~on_data & np.isin(stretch, stretch[in_gap])
    if not line.closed:
        dropped &= (stretch > 0) & (stretch < stretch[-1])
    if not dropped.any() or dropped.all():
        return [line]
    order = np.roll(np.arange(len(dropped)), -np.argmax(dropped) if line.closed else 0)
    runs = np.split(order, np.flatnonzero(np.diff(dropped[order])) + 1)
    runs = [run for run in runs if not dropped[run[0]] and len(run) > 1]
    return [
        Polyline(
            line.points[run],
            False,
            (
                line.joints[0] if run[0] == 0 else FREE,
                line.joints[1] if run[-1] == len(dropped) - 1 else FREE,
            ),
        )
        for run in runs
    ] or [line]


def bridge(
    surface: Surface, groups: list[tuple[list[Polyline], bool]], spacing: float, may_close: bool
) -> list[Polyline]:
    """Join each group of stretches back into one curve, then join free ends that point at each other."""
    lines = []
    for stretches, closed in groups:
        line = stretches[0]
        for stretch in stretches[1:]:
            line = _joined(surface, line, stretch, spacing)
        lines.append(_joined(surface, line, None, spacing) if closed and not line.closed else line)

    while True:
        tips = [
            (k, way) for k, line in enumerate(lines) if not line.closed for way in (line, line.reversed())
        ]
        pairs = [
            (float(norms(a.points[-1] - b.points[-1])), i, j, a, b.reversed())
            for (i, a), (j, b) in combinations(tips, 2)
            if a.joints[1] == b.joints[1] == FREE and (may_close or i != j)
        ]
        for gap, i, j, a, b in sorted(pairs, key=lambda pair: pair[0]):
            if gap < min(a.length, b.length) and _corner(surface, a, b) is not None:
                joined = _joined(surface, a, None if i == j else b, spacing)
                lines = [line for k, line in enumerate(lines) if k not in (i, j)] + [joined]
                break
        else:
            return lines


def _joined(surface: Surface, a: Polyline, b: Polyline | None, spacing: float) -> Polyline:
    """`a` continued into `b`, or into its own start."""
    onward = a if b is None else b
    corner = _corner(surface, a, onward)
    stops = [a.points[-1], *([] if corner is None else [corner]), onward.points[0]]
    legs = [np.linspace(p, q, int(norms(q - p) / spacing) + 2)[1:] for p, q in pairwise(stops)]
    points = np.vstack([a.points, surface.project(np.vstack(legs))[:-1]])
    if b is None:
        return Polyline(points, True)
    return Polyline(np.vstack([points, b.points]), False, (a.joints[0], b.joints[1]))


def _corner(surface: Surface, a: Polyline, b: Polyline) -> Floats | None:
    """Where the rays from the end of `a` and the start of `b` meet, if they do."""
    p, q = a.points[-1], b.points[0]
    gap = float(norms(q - p))
    middle = surface.project((p + q)[None] / 2)
    frame = surface.frames(middle)[0]
    u, v = (_heading(surface, line, gap) @ frame.T for line in (a, b.reversed()))
    across = frame @ (q - p)
    s, t = np.linalg.lstsq(np.column_stack([u, -v]), across)[0]
    if min(s, t) > 0 and s + t < LONGEST_DETOUR * gap:
        corner: Floats = surface.project(middle + ((p - middle) @ frame.T + s * u) @ frame)[0]
        return corner
    return middle[0] if min(unit(u) @ across, -unit(v) @ across) > FACING * gap else None


def _heading(surface: Surface, line: Polyline, gap: float) -> Floats:
    """The direction in which a curve leaves its last point, averaged over as long a stretch as the gap."""
    behind = line.at(np.array([max(line.length - gap, 0)]))[0]
    frame = surface.frames(line.points[-1:])[0]
    return unit(frame @ (line.points[-1] - behind) @ frame)
