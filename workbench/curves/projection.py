"""Where points lie relative to curves: which curve, how far along it, and how far to its left."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, norms
from workbench._compiled import kernel
from workbench.curves.mesh import Mesh
from workbench.curves.polyline import Polyline
from workbench.surfaces import Surface


@dataclass(frozen=True, eq=False)
class Feet:
    """Points' closest places on one curve. Past an open end, `fraction` leaves 0..1."""

    segment: Ints
    fraction: Floats
    arc: Floats
    offset: Floats


def nearest_along_surface(mesh: Mesh, lines: list[Polyline], homes: Ints) -> tuple[Ints, Floats, Floats]:
    """For each vertex of `homes`: the nearest curve over the mesh, and roughly where on it and how far."""
    nodes, owners, arcs = _nodes(lines)
    sources = mesh.locate(nodes)
    distances, nearest = mesh.spread(sources, norms(nodes - mesh.vertices[sources]))
    return owners[nearest[homes]], arcs[nearest[homes]], distances[homes]


def find_feet(line: Polyline, normals: Floats, points: Floats, guesses: Floats) -> Feet:
    """Slide each point's foot along the curve from the arc length guessed, until it is closest."""
    return Feet(*_slide(line.path, line.arc, normals, line.closed, points, guesses))


def project(
    surface: Surface, mesh: Mesh, lines: list[Polyline], points: Floats
) -> tuple[Ints, Floats, Floats]:
    """The curve index, arc length and signed distance along the surface for each point."""
    nodes, owners, arcs = _nodes(lines)
    chords, nearest = KDTree(nodes).query(points)
    curve, guesses = owners[nearest], arcs[nearest]

    least = np.zeros(len(points))
    if surface.may_fold:  # the nearest node in space may be on another sheet
        homes = mesh.locate(points)
        mesh_curve, mesh_guesses, mesh_distances = nearest_along_surface(mesh, lines, homes)
        detour = mesh_distances > 2 * (chords + mesh.spacing[homes] + norms(lines[0].steps).max())
        facing = np.linalg.det(surface.frames(points) @ surface.frames(nodes)[nearest].mT)
        folded = (detour | (facing < 0)) & np.isfinite(mesh_distances)
        curve[folded], guesses[folded] = mesh_curve[folded], mesh_guesses[folded]
        least[detour] = mesh_distances[detour]

    arc, offset = np.empty(len(points)), np.empty(len(points))
    for line, mine in zip(lines, members(curve, len(lines)), strict=True):
        feet = find_feet(line, line.normals(surface), points[mine], guesses[mine])
        arc[mine] = np.clip(feet.arc, 0, line.length)
        on_curve = surface.project(line.at(arc[mine]))
        distances = np.maximum(surface_distance(surface, on_curve, points[mine]), least[mine])
        offset[mine] = np.copysign(distances, feet.offset)
    return curve, arc, offset


def surface_distance(surface: Surface, a: Floats, b: Floats) -> Floats:
    """The circular arc that leaves `a` tangent to the surface and reaches `b`: exact on a sphere."""
    chords = b - a
    lengths, level = norms(chords), norms(np.einsum("nij,nj->ni", surface.frames(a), chords))
    dip = np.arccos(np.minimum(level / np.maximum(lengths, 1e-300), 1))
    distances: Floats = lengths / np.sinc(dip / np.pi)
    return distances


def members(labels: Ints, count: int) -> list[Ints]:
    """The positions that hold each label."""
    if count == 1:
        return [np.flatnonzero(labels == 0)]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(count + 1)))[1:-1]


def _nodes(lines: list[Polyline]) -> tuple[Floats, Ints, Floats]:
    sizes = [len(line.points) for line in lines]
    return (
        np.concatenate([line.points for line in lines]),
        np.repeat(np.arange(len(lines)), sizes),
        np.concatenate([line.arc[:size] for line, size in zip(lines, sizes, strict=True)]),
    )


@kernel
def _slide(
    path: Floats, arc: Floats, normals: Floats, closed: bool, points: Floats, guesses: Floats
) -> tuple[Ints, Floats, Floats, Floats]:
    count, size = len(path) - 1, len(points)
    segments, fractions, arcs, offsets = (
        np.empty(size, np.int64),
        np.empty(size),
        np.empty(size),
        np.zeros(size),
    )
    for i in range(size):
        segment = min(max(int(guesses[i] / arc[-1] * count), 0), count - 1)
        while segment > 0 and arc[segment] > guesses[i]:
            segment -= 1
        while segment < count - 1 and arc[segment + 1] < guesses[i]:
            segment += 1
        heading, t = 0, 0.0
        for _ in range(count):
            t = 0.0
            for axis in range(path.shape[1]):
                t += (points[i, axis] - path[segment, axis]) * (path[segment + 1, axis] - path[segment, axis])
            t /= (arc[segment + 1] - arc[segment]) ** 2
            step = 1 if t > 1 else -1 if t < 0 else 0
            if step == 0 or not (closed or 0 <= segment + step < count):
                break
            if step == -heading:  # outside a corner, the foot is the corner itself
                t = min(max(t, 0.0), 1.0)
                break
            segment, heading = (segment + step) % count, step
        segments[i], fractions[i] = segment, t
        arcs[i] = (1 - t) * arc[segment] + t * arc[segment + 1]
        share = min(max(t, 0.0), 1.0)
        for axis in range(path.shape[1]):
            normal = (1 - share) * normals[segment, axis] + share * normals[
                (segment + 1) % len(normals), axis
            ]
            offsets[i] += normal * (
                points[i, axis] - (1 - t) * path[segment, axis] - t * path[segment + 1, axis]
            )
    return segments, fractions, arcs, offsets
