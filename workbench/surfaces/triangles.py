"""Connectivity and measurements of a triangle mesh.

Side `3 f + k` of a mesh runs from corner k of face f to the next corner, and shares its number
with the corner it starts from.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from workbench._arrays import Floats, Ints, Mask, dots, norms, unit


def sides(faces: Ints) -> tuple[Ints, Ints]:
    """The vertex at which each side starts, and the one at which it ends."""
    return faces.ravel(), np.roll(faces, -1, axis=1).ravel()


def following(side: Ints) -> Ints:
    """The next side round the same face."""
    return side - side % 3 + (side + 1) % 3


def edge_keys(a: Ints, b: Ints) -> Ints:
    """One number for each unordered pair of vertices."""
    keys: Ints = np.minimum(a, b) << 32 | np.maximum(a, b)
    return keys


def faces_per_edge(faces: Ints) -> Ints:
    """For each side, shape (n, 3), how many faces meet there."""
    _, edge, counts = np.unique(edge_keys(*sides(faces)), return_inverse=True, return_counts=True)
    return counts[edge].reshape(-1, 3)


def twin_sides(faces: Ints) -> tuple[Ints, Ints]:
    """The two sides that make up each inner edge."""
    keys = edge_keys(*sides(faces))
    order = np.argsort(keys)
    first = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[first], order[first + 1]


def rim_sides(faces: Ints) -> Mask:
    """Which sides, shape (n, 3), lie on a boundary."""
    rim = np.ones(faces.size, dtype=bool)
    rim[np.concatenate(twin_sides(faces))] = False
    return rim.reshape(-1, 3)


def euler_characteristic(faces: Ints) -> int:
    edges = faces.size - len(twin_sides(faces)[0])
    return len(np.unique(faces)) - edges + len(faces)


def side_lengths(vertices: Floats, faces: Ints) -> Floats:
    return norms(vertices[np.roll(faces, -1, axis=1)] - vertices[faces])


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal times its area, from corners of shape (n, 3, 3)."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def vertex_normals(vertices: Floats, faces: Ints) -> Floats:
    areas = area_vectors(vertices[faces])
    return unit(sum_by(faces.ravel(), np.repeat(areas, 3, axis=0)))


def corner_angles(corners: Floats) -> Floats:
    ahead, behind = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
    return np.arctan2(2 * norms(area_vectors(corners))[:, None], dots(ahead, behind))


def sum_by(labels: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the rows of `values` that bear each label."""
    return np.column_stack([np.bincount(labels, column, count) for column in values.T])


def groups(count: int, a: Ints, b: Ints) -> Ints:
    """Labels for `count` things, equal wherever a chain of pairs (a, b) links them."""
    links = coo_array((np.ones(len(a), dtype=bool), (a, b)), shape=(count, count))
    labels: Ints = connected_components(links, directed=False)[1].astype(np.int64)
    return labels


def sheets(count: int, a: Ints, b: Ints, opposed: Mask) -> tuple[Ints, Ints]:
    """Labels for the front and the back of `count` linked pieces of surface, equal along each side of it.

    Linked pieces that are `opposed` join front to back. On a one-sided surface both labels agree.
    """
    labels = groups(2 * count, np.r_[a, a + count], np.r_[b + count * opposed, b + count * ~opposed])
    return labels[:count], labels[count:]


def split(vertices: Floats, faces: Ints, fractions: Floats) -> tuple[Floats, Ints]:
    """Cut sides at the given fractions of their length, where not 0, and the faces on either side."""
    starts, ends = sides(faces)
    keys = edge_keys(starts, ends)
    cut, first = np.unique(keys[fractions.ravel() > 0], return_index=True)
    chosen = np.flatnonzero(fractions)[first]
    middles = np.where(np.isin(keys, cut), len(vertices) + np.searchsorted(cut, keys), -1).reshape(-1, 3)
    tails, heads = vertices[starts[chosen]], vertices[ends[chosen]]
    vertices = np.vstack([vertices, tails + fractions.ravel()[chosen, None] * (heads - tails)])
    while (due := (middles >= 0).any(axis=1)).any():
        side = np.where(middles >= 0, side_lengths(vertices, faces), -1)[due].argmax(axis=1)
        turn = (side[:, None] + np.arange(3)) % 3
        (a, b, c), (ab, bc, ca) = (
            np.take_along_axis(table[due], turn, axis=1).T for table in (faces, middles)
        )
        none = np.full_like(a, -1)
        faces = np.vstack([faces[~due], np.c_[a, ab, c], np.c_[ab, b, c]])
        middles = np.vstack([middles[~due], np.c_[none, none, ca], np.c_[none, bc, none]])
    return vertices, faces


def without_pinched(faces: Ints) -> Ints:
    """The faces that have three different vertices."""
    return np.compress((faces != np.roll(faces, 1, axis=1)).all(axis=1), faces, axis=0)


def without_unused(vertices: Floats, faces: Ints) -> tuple[Floats, Ints]:
    used, renumbered = np.unique(faces, return_inverse=True)
    return vertices[used], renumbered.reshape(-1, 3)
