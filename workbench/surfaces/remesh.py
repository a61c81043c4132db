"""A small mesh of well-shaped triangles that keeps the shape and topology of a given one.

Long edges are split, short ones collapsed and awkward ones flipped, as in Botsch and Kobbelt's
remeshing. Curved parts, creases, boundaries and thin folds keep smaller triangles, because no
step may move the mesh by more than a tolerance.
"""

from collections.abc import Callable

import numpy as np

from workbench._arrays import Floats, Ints, Mask, dots, norms, unit
from workbench.surfaces import triangles
from workbench.surfaces.collapse import collapse_short_edges, plane_quadrics

Projection = Callable[[Floats], Floats]

# Edges are at most as long as those of this many equilateral triangles with the surface's area.
FEWEST_FACES = 900
# How far the mesh may stray, as a share of that length.
TOLERANCE = 0.025
# In a fold, also as a share of the gap: a split edge's midpoint must fall back on its own sheet.
GAP_SHARE = 0.15
# On a fine mesh, the vertices in a cube of this side share one measurement of the gap.
PROBE_SPACING = 1 / 8
# Rounds of moving each vertex towards the middle of its neighbours, where faces turn by under 25°.
RELAXATIONS, SMOOTH_COSINE = 4, np.cos(np.radians(25))
# A tight bend leaves slivers along it, which may be halved this many times.
SLIVER_ANGLE, SLIVER_SPLITS = np.radians(12), 2
# Only a guard: collapsing ends by itself long before.
MOST_ROUNDS = 200


def remesh(vertices: Floats, faces: Ints, project: Projection) -> tuple[Floats, Ints]:
    """Remesh consistently wound faces. `project` puts new vertices on the surface they stand for."""
    area = norms(triangles.area_vectors(vertices[faces])).sum()
    longest = float(np.sqrt(4 / np.sqrt(3) * area / FEWEST_FACES))
    centre: Floats = vertices.mean(axis=0)

    def scaled_project(points: Floats) -> Floats:
        return (project(centre + longest * points) - centre) / longest

    # From here on the unit of length is the longest edge.
    vertices = (vertices - centre) / longest
    while (lengths := triangles.side_lengths(vertices, faces)).max() > 1:
        vertices, faces = _bisected(vertices, faces, lengths > 1)
    vertices, faces = _simplified(vertices, faces, _tolerances(vertices, faces, scaled_project))
    for _ in range(SLIVER_SPLITS):
        slivers = triangles.corner_angles(vertices[faces]).min(axis=1, keepdims=True) < SLIVER_ANGLE
        lengths = triangles.side_lengths(vertices, faces)
        vertices, faces = _bisected(vertices, faces, slivers & (lengths > 0.5**SLIVER_SPLITS))
    tolerances = _tolerances(vertices, faces, scaled_project)
    for _ in range(RELAXATIONS):
        vertices = _relaxed(vertices, faces, scaled_project)
        faces = _flipped(vertices, faces, tolerances)
    return project(centre + longest * vertices), faces


def _bisected(vertices: Floats, faces: Ints, wanted: Mask) -> tuple[Floats, Ints]:
    """Halve the wanted sides that are their face's longest, and flip where that moves nothing."""
    lengths = triangles.side_lengths(vertices, faces)
    longest = lengths == lengths.max(axis=1, keepdims=True)
    vertices, faces = triangles.split(vertices, faces, 0.5 * (wanted & longest))
    return vertices, _flipped(vertices, faces, np.full(len(vertices), 1e-9))


def _tolerances(vertices: Floats, faces: Ints, project: Projection) -> Floats:
    """How far the mesh may stray at each vertex. A probe sent along the normal finds any other sheet."""
    cells = np.floor((vertices - vertices.min(axis=0)) / PROBE_SPACING) @ (2.0**17) ** np.arange(3)
    _, probes, cell = np.unique(cells, return_index=True, return_inverse=True)
    vertices, normals = vertices[probes], triangles.vertex_normals(vertices, faces)[probes]
    gaps: Floats = np.full(len(vertices), TOLERANCE / GAP_SHARE)
    for height in np.array([1, -1, 0.2, -0.2]) * TOLERANCE / GAP_SHARE:
        landing = (project(vertices + height * normals) - vertices) / height
        rise = dots(landing, normals)
        overhead = (rise > 0.2) & (rise > SMOOTH_COSINE * norms(landing))  # not just the side of a crease
        gaps = np.where(overhead, np.minimum(gaps, rise * abs(height)), gaps)
    return GAP_SHARE * gaps[cell]


def _relaxed(vertices: Floats, faces: Ints, project: Projection) -> Floats:
    """Vertices slid towards the mean of their neighbours, except on creases and boundaries."""
    starts, ends = triangles.sides(faces)
    normals, facing = triangles.vertex_normals(vertices, faces), unit(triangles.area_vectors(vertices[faces]))
    sharp = dots(normals[faces], facing[:, None]) < SMOOTH_COSINE
    pulls = triangles.sum_by(starts, vertices[ends] - vertices[starts]) / np.bincount(starts)[:, None]
    pulls[faces[sharp | triangles.rim_sides(faces)]] = 0
    moved = project(vertices + 0.7 * np.cross(normals, np.cross(pulls, normals)))
    overturned = faces[dots(unit(triangles.area_vectors(moved[faces])), facing) < SMOOTH_COSINE]
    moved[overturned] = vertices[overturned]
    return moved


def _simplified(vertices: Floats, faces: Ints, tolerances: Floats) -> tuple[Floats, Ints]:
    quadrics = plane_quadrics(vertices, faces)
    for _ in range(MOST_ROUNDS):
        before = len(faces)
        faces = collapse_short_edges(vertices, faces, quadrics, tolerances)
        faces = _flipped(vertices, faces, tolerances)
        if len(faces) > 0.995 * before:
            break
    return triangles.without_unused(vertices, faces)


def _flipped(vertices: Floats, faces: Ints, tolerances: Floats) -> Ints:
    """One round of Delaunay flips, each of which moves the mesh by less than the tolerance."""
    one, other = triangles.twin_sides(faces)
    facing = np.roll(triangles.corner_angles(vertices[faces]), 1, axis=1).ravel()
    excess = facing[one] + facing[other] - np.pi
    worst_first = np.flatnonzero(excess > 1e-6)
    worst_first = worst_first[np.argsort(-excess[worst_first], kind="stable")]
    one, other = one[worst_first], other[worst_first]
    a, b, c, d = (
        faces.ravel()[side]
        for side in (one, other, *triangles.following(triangles.following(np.array([one, other]))))
    )
    edges, made = np.sort(triangles.edge_keys(*triangles.sides(faces))), triangles.edge_keys(c, d)
    left, right = np.c_[c, a, d], np.c_[d, b, c]
    across = unit(np.cross(vertices[b] - vertices[a], vertices[c] - vertices[d]))
    allowed = np.flatnonzero(
        (np.abs(dots(vertices[c] - vertices[a], across)) < np.minimum(tolerances[a], tolerances[b]))
        & (dots(triangles.area_vectors(vertices[left]), triangles.area_vectors(vertices[right])) > 0)
        & (edges.take(np.searchsorted(edges, made), mode="clip") != made)
    )
    # No face may take part in two flips, and no two flips may make the same edge.
    claims = np.c_[one // 3, other // 3, len(faces) + made][allowed]
    is_first = np.zeros(claims.size, dtype=bool)
    is_first[np.unique(claims, return_index=True)[1]] = True
    chosen = allowed[is_first.reshape(-1, 3).all(axis=1)]
    faces = faces.copy()
    faces[one[chosen] // 3], faces[other[chosen] // 3] = left[chosen], right[chosen]
    return faces
