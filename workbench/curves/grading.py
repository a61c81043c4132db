"""Stage 3: a mesh of the whole surface that is fine only near the data."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints
from workbench._compiled import kernel
from workbench.curves.mesh import Mesh
from workbench.curves.sample import squared_distance
from workbench.surfaces import Surface

# Edges near the data end between half this and this many bandwidths; finer gains nothing.
LONGEST_EDGE = 1.2
# Farther out, edges may be this share of their distance from the data.
GRADE = 0.45
# About 2 GB. A catalogue of the whole Earth needs a thirtieth of it.
MOST_VERTICES = 4_000_000

# The ways to cut a face, with its corners numbered 0, 1, 2 and the middles of its edges 3, 4, 5.
_PATTERNS = (
    [(0, 1, 2)],
    [(0, 3, 2), (3, 1, 2)],
    [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)],
    [(3, 1, 4), (0, 3, 4), (0, 4, 2)],
    [(3, 1, 4), (0, 3, 2), (3, 4, 2)],
)
_PIECES, _PIECE_STARTS = np.concatenate(_PATTERNS), np.cumsum([0, *map(len, _PATTERNS)])


def graded_mesh(surface: Surface, near: Floats, bandwidth: float) -> Mesh:
    """Halve the edges of the surface's coarse mesh until they suit their distance from `near`."""
    tree = KDTree(near)
    mesh = Mesh.of(*surface.coarse_mesh(near))
    distances = tree.query(mesh.vertices)[0]
    while True:
        nearest = np.minimum(distances[mesh.edges[:, 0]], distances[mesh.edges[:, 1]])
        split = np.flatnonzero(mesh.lengths > np.maximum(LONGEST_EDGE * bandwidth, GRADE * nearest))
        if not len(split):
            return replace(mesh, unfold=partial(surface.unfolded, length=bandwidth))
        if len(mesh.vertices) + len(split) > MOST_VERTICES:
            raise ValueError(
                f"bandwidth={bandwidth:.3g} is so small for these points that the mesh would pass "
                f"{MOST_VERTICES:,} vertices. Raise it, and check that it is in the surface's units."
            )
        added = surface.midpoints(*(mesh.vertices.take(end, 0) for end in mesh.edges[split].T))
        middles = np.full(len(mesh.edges), -1)
        middles[split] = len(mesh.vertices) + np.arange(len(split))
        vertices = np.vstack([mesh.vertices, added])
        distances = np.concatenate([distances, tree.query(added, eps=0.3)[0]])
        mesh = Mesh.of(vertices, _split_faces(vertices, mesh.faces, middles[mesh.face_edges]))


@kernel
def _split_faces(vertices: Floats, faces: Ints, middles: Ints) -> Ints:
    """Cut each face in two, three or four at the middles of its split edges (-1 where not split)."""
    pieces, count = np.empty((4 * len(faces), 3), np.int64), 0
    for face in range(len(faces)):
        # Turn the face so that its split edges come first.
        turn = 0
        for k in range(3):
            if middles[face, k] >= 0 and middles[face, k - 1] < 0:
                turn = k
        a, b, c = faces[face, turn], faces[face, turn - 2], faces[face, turn - 1]
        ab, bc, ca = middles[face, turn], middles[face, turn - 2], middles[face, turn - 1]
        if ab < 0:
            pattern = 0
        elif bc < 0:
            pattern = 1
        elif ca >= 0:
            pattern = 2
        elif squared_distance(vertices, a, vertices, bc) < squared_distance(vertices, ab, vertices, c):
            pattern = 3
        else:
            pattern = 4
        corners = (a, b, c, ab, bc, ca)
        for piece in range(_PIECE_STARTS[pattern], _PIECE_STARTS[pattern + 1]):
            for k in range(3):
                pieces[count, k] = corners[_PIECES[piece, k]]
            count += 1
    return pieces[:count]
