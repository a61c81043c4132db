"""How far one set of curves is from another."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from workbench._arrays import Floats, dots, norms
from workbench.curves.results import Curve
from workbench.surfaces import Surface

# Each set of curves is cut into about this many equal chords.
CHORDS = 4000
# Branches meet if their ends are within this share of the total length.
JUNCTION_TOLERANCE = 1e-6


@dataclass(frozen=True)
class CurveError:
    """Symmetric mean and Hausdorff distance, in the surface's units, and whether the shapes match."""

    mean: float
    hausdorff: float
    same_topology: bool


def curve_error(found: list[Curve], truth: list[Curve], surface: Surface) -> CurveError:
    """Compare two lists of curves. If either is empty, the distances are infinite.

    Distances are chords, which for small errors are distances along the surface. The topology is
    the same if the connected pieces match in their numbers of loops and of free ends.
    """
    if not found or not truth:
        return CurveError(np.inf, np.inf, same_topology=not found and not truth)
    ours, theirs = _chords(found, surface), _chords(truth, surface)
    out, back = _distances(ours, theirs), _distances(theirs, ours)
    return CurveError(
        mean=float(out.mean() + back.mean()) / 2,
        hausdorff=float(max(out.max(), back.max())),
        same_topology=_loops_and_ends(found, surface) == _loops_and_ends(truth, surface),
    )


def _path(curve: Curve, surface: Surface) -> Floats:
    points = surface.embed(curve.points)
    return np.vstack([points, points[:1]]) if curve.closed else points


def _chords(curves: list[Curve], surface: Surface) -> Floats:
    """Chords of nearly equal length along all the curves, shape (k, 2, m)."""
    total = sum(curve.length for curve in curves) or 1.0
    chords = []
    for curve in curves:
        path = _path(curve, surface)
        along = np.r_[0, np.cumsum(norms(np.diff(path, axis=0)))]
        stations = np.linspace(0, along[-1], 2 + int(CHORDS * curve.length / total))
        even = surface.project(np.column_stack([np.interp(stations, along, column) for column in path.T]))
        chords.append(np.stack([even[:-1], even[1:]], axis=1))
    return np.concatenate(chords)


def _distances(sources: Floats, targets: Floats) -> Floats:
    """From the middle of each source chord to the nearest target chord."""
    points = sources.mean(axis=1)
    nearest = targets[KDTree(targets.mean(axis=1)).query(points)[1]]
    offsets, chords = points - nearest[:, 0], nearest[:, 1] - nearest[:, 0]
    fractions = np.clip(dots(offsets, chords) / np.maximum(dots(chords, chords), np.finfo(float).tiny), 0, 1)
    return norms(offsets - fractions[:, None] * chords)


def _loops_and_ends(curves: list[Curve], surface: Surface) -> list[tuple[int, int]]:
    """For each connected piece of the graph whose edges are the curves: its loops and free ends."""
    tips = np.vstack([_path(curve, surface)[[0, -1]] for curve in curves])
    reach = JUNCTION_TOLERANCE * sum(curve.length for curve in curves)
    n_nodes, nodes = connected_components(norms(tips[:, None] - tips) <= reach, directed=False)
    graph = coo_array((np.ones(len(curves)), (nodes[::2], nodes[1::2])), shape=(n_nodes, n_nodes))
    n_pieces, pieces = connected_components(graph, directed=False)
    loops = np.bincount(pieces[nodes[::2]]) - np.bincount(pieces) + 1
    ends = np.bincount(pieces[np.bincount(nodes) == 1], minlength=n_pieces)
    return sorted(zip(loops.tolist(), ends.tolist(), strict=True))
