"""Where a network's branches meet."""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from workbench._arrays import Floats, dots
from workbench.curves.polyline import Polyline
from workbench.surfaces import Surface

# Two bands that cross overlap for a few bandwidths, and the skeleton forks at each end of that.
CROSSING_LENGTH = 5.0
# Where branches leave nearly in line they say little about the junction; this holds it in place.
STAY_PUT = 0.1


def meetings(lines: list[Polyline]) -> dict[int, list[tuple[int, int]]]:
    """For each junction, the (branch, end) pairs that meet at it; an end is 0 or -1."""
    found = defaultdict(list)
    for branch, line in enumerate(lines):
        for end in (0, -1):
            if line.joints[end] >= 0:
                found[line.joints[end]].append((branch, end))
    return found


def merge_crossings(lines: list[Polyline], bandwidth: float) -> list[Polyline]:
    """Make one junction of those that only a very short branch keeps apart."""
    groups = DisjointSet(joint for line in lines for joint in line.joints)
    kept = []
    for line in lines:
        if min(line.joints) >= 0 and line.length < CROSSING_LENGTH * bandwidth:
            groups.merge(*line.joints)
        else:
            kept.append(line)
    return [
        Polyline(line.points, line.closed, (groups[line.joints[0]], groups[line.joints[1]])) for line in kept
    ]


def rejoin(surface: Surface, lines: list[Polyline], bandwidth: float) -> list[Polyline]:
    """Put each junction where its branches point, and run them into it."""
    lines = list(lines)
    for met in meetings(lines).values():
        tips = np.array([lines[branch].points[end] for branch, end in met])
        normals = np.array([lines[branch].normals(surface)[end] for branch, end in met])
        centre = tips.mean(axis=0)
        system = normals.T @ normals + STAY_PUT * np.eye(len(centre))
        junction = surface.project(
            centre[None] + np.linalg.solve(system, dots(tips - centre, normals) @ normals)
        )[0]
        for branch, end in met:
            line = lines[branch].reversed() if end else lines[branch]
            line = _led_from(surface, line, junction, bandwidth)
            lines[branch] = line.reversed() if end else line
    return lines


def _led_from(surface: Surface, line: Polyline, junction: Floats, bandwidth: float) -> Polyline:
    """The line with its start moved to the junction, and the move spread over the nearby points."""
    move = junction - line.points[0]
    taper = min(2 * bandwidth + 3 * float(np.linalg.norm(move)), line.length)
    points = surface.project(line.points + np.maximum(1 - line.arc / taper, 0)[:, None] ** 2 * move)
    points[0], points[-1] = junction, line.points[-1]
    return line.through(points)
