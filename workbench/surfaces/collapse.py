"""Removing vertices from a mesh without changing its topology or, by much, its shape.

Each vertex remembers the planes of the faces merged into it, as Garland and Heckbert's quadric.
Lengths are in units of the longest edge allowed.
"""

import numpy as np

from workbench._arrays import Floats, Ints, Mask, dots, norms, unit
from workbench._compiled import kernel
from workbench.surfaces import triangles

Vector = tuple[float, float, float]

# An equilateral triangle has quality 1, and a right triangle with a 12° angle has this. A collapse
# may leave a worse one only beside one that was poor already, which flips then tend to mend.
FAIR_QUALITY = 0.35


def plane_quadrics(vertices: Floats, faces: Ints) -> Floats:
    """For each vertex, a flat 4 × 4 form that sums squared distances to its planes, then their weight.

    A boundary edge adds the plane that stands upright on it, so that the boundary stays put too.
    """
    starts, ends = triangles.sides(faces)
    areas = np.repeat(triangles.area_vectors(vertices[faces]), 3, axis=0)
    rim = triangles.rim_sides(faces).ravel()
    walls = np.cross(unit(areas[rim]), vertices[ends[rim]] - vertices[starts[rim]])
    owners, vectors = np.concatenate([starts, starts[rim], ends[rim]]), np.vstack([areas, walls, walls])
    normals, weights = unit(vectors), norms(vectors)
    planes = [*normals.T, -dots(normals, vertices[owners])]
    sums = [np.bincount(owners, weights * p * q) for p in planes for q in planes]
    return np.column_stack([*sums, np.bincount(owners, weights)])


def collapse_short_edges(vertices: Floats, faces: Ints, quadrics: Floats, tolerances: Floats) -> Ints:
    """One sweep, shortest edges first. Survivors inherit `quadrics` and `tolerances` in place."""
    starts, ends = triangles.sides(faces)
    rim = triangles.rim_sides(faces).ravel()
    on_rim = np.bincount(starts[rim], minlength=len(vertices)) > 0
    # An inner edge comes up once in each direction. A boundary vertex moves only along the boundary.
    inward = ~on_rim[starts]
    gone = np.concatenate([starts[inward | rim], ends[rim]])
    kept = np.concatenate([ends[inward | rim], starts[rim]])
    lengths = norms(vertices[gone] - vertices[kept])
    order = np.argsort(lengths)
    corners = np.argsort(starts)
    first = np.searchsorted(starts[corners], np.arange(len(vertices) + 1))
    fans = np.column_stack([ends, np.roll(faces, 1, axis=1).ravel()])[corners]
    faces = _sweep(vertices, first, fans, on_rim, gone[order], kept[order], quadrics, tolerances)[faces]
    return triangles.without_pinched(faces)


@kernel
def _sweep(
    vertices: Floats,
    first: Ints,
    fans: Ints,
    on_rim: Mask,
    gone: Ints,
    kept: Ints,
    quadrics: Floats,
    tolerances: Floats,
) -> Ints:
    """What each vertex becomes. `fans[first[v]:first[v + 1]]` are the sides that face vertex v."""
    becomes = np.arange(len(vertices))
    stale = np.zeros(len(vertices), dtype=np.bool_)
    for k in range(len(gone)):
        a, b = gone[k], kept[k]
        if stale[a] or stale[b]:
            continue
        fan, tolerance = fans[first[a] : first[a + 1]], min(tolerances[a], tolerances[b])
        if (
            _mean_squared_distance(quadrics[a], vertices[b]) < tolerance**2
            and _stays_well_shaped(vertices, fan, a, b)
            and _keeps_topology(fan, fans[first[b] : first[b + 1]], on_rim[a])
        ):
            becomes[a], tolerances[b] = b, tolerance
            for term in range(quadrics.shape[1]):
                quadrics[b, term] += quadrics[a, term]
            stale[a] = True
            for neighbour in fan.flat:
                stale[neighbour] = True
    return becomes


@kernel
def _mean_squared_distance(quadric: Floats, point: Floats) -> float:
    position = (point[0], point[1], point[2], 1.0)
    total = 0.0
    for term in range(16):
        total += quadric[term] * position[term // 4] * position[term % 4]
    return total / quadric[16] if quadric[16] else 0.0


@kernel
def _keeps_topology(fan: Ints, other_fan: Ints, on_rim: bool) -> bool:
    """The link condition: the ends share no neighbours but the tips of the faces on their edge."""
    shared = 0
    for k in range(fan.size):
        neighbour = int(fan.flat[k])
        shared += _position(fan, neighbour) == k and _position(other_fan, neighbour) >= 0
    smallest_piece = 1 if on_rim else 3  # a lone triangle, or a tetrahedron
    return shared == (1 if on_rim else 2) and not len(fan) == len(other_fan) == smallest_piece


@kernel
def _position(fan: Ints, vertex: int) -> int:
    for k in range(fan.size):
        if fan.flat[k] == vertex:
            return k
    return -1


@kernel
def _stays_well_shaped(vertices: Floats, fan: Ints, a: int, b: int) -> bool:
    """Whether moving a to b leaves its faces short enough, fair enough and the same way up."""
    worst_before, worst_after = FAIR_QUALITY, 1.0
    for k in range(len(fan)):
        c, d = fan[k, 0], fan[k, 1]
        before, _ = _shape(vertices, a, c, d)
        worst_before = min(worst_before, np.sqrt(_dot(before, before)))
        if b != c and b != d:
            after, longest = _shape(vertices, b, c, d)
            worst_after = min(worst_after, np.sqrt(_dot(after, after)))
            if longest > 1 or _dot(before, after) < -1e-6:
                return False
    return worst_after >= (FAIR_QUALITY if worst_before >= FAIR_QUALITY else worst_before / 2)


@kernel
def _shape(vertices: Floats, a: int, b: int, c: int) -> tuple[Vector, float]:
    """A triangle's normal, scaled by its quality, and the square of its longest side."""
    u, v, w = _step(vertices, a, b), _step(vertices, b, c), _step(vertices, c, a)
    scale = 2 * np.sqrt(3) / (_dot(u, u) + _dot(v, v) + _dot(w, w))
    x, y, z = u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]
    return (scale * x, scale * y, scale * z), max(_dot(u, u), _dot(v, v), _dot(w, w))


@kernel
def _step(vertices: Floats, a: int, b: int) -> Vector:
    return vertices[b, 0] - vertices[a, 0], vertices[b, 1] - vertices[a, 1], vertices[b, 2] - vertices[a, 2]


@kernel
def _dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
