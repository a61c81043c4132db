"""The tree that follows the ridges of a density, and the loops that could close it."""

from dataclasses import dataclass

import numpy as np

from workbench._arrays import Floats, Ints, Mask
from workbench._compiled import kernel
from workbench.curves.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Ridges:
    """A maximum spanning tree over the faces, and the edges left out of it.

    Crossing `closers[k]` closes a loop whose weakest link is that edge and whose emptiest
    enclosed vertex is `hollows[k]`. A hollow of -1 marks a loop that encloses nothing,
    such as one round a handle.
    """

    tree: Mask
    closers: Ints
    hollows: Ints


def find_ridges(mesh: Mesh, log_density: Floats) -> Ridges:
    strongest_first = np.argsort(-mesh.on_edges(log_density))
    tree = spanning_tree(mesh, strongest_first)
    left_out = strongest_first[~tree[strongest_first] & (mesh.edge_faces[strongest_first, 1] >= 0)]
    closers = left_out[::-1].copy()
    return Ridges(tree, closers, _hollows(mesh.edges, closers, log_density, mesh.boundary))


def spanning_tree(mesh: Mesh, edges: Ints) -> Mask:
    """Kruskal's forest over the faces, taking `edges` in the order given."""
    return _kruskal(mesh.edge_faces, edges, len(mesh.faces))


@kernel
def _kruskal(edge_faces: Ints, edges: Ints, face_count: int) -> Mask:
    parents, tree = np.arange(face_count), np.zeros(len(edge_faces), np.bool_)
    for edge in edges:
        if edge_faces[edge, 1] >= 0:
            a, b = _root(parents, edge_faces[edge, 0]), _root(parents, edge_faces[edge, 1])
            parents[a], tree[edge] = b, a != b
    return tree


@kernel
def _hollows(edges: Ints, weakest_first: Ints, log_density: Floats, boundary: Mask) -> Ints:
    """Flood the vertices from the emptiest up. Where two basins meet, the shallower one ends."""
    beyond = len(log_density)  # all that lies outside the border is one basin, the deepest
    parents, hollows = np.arange(beyond + 1), np.full(len(weakest_first), -1)
    for vertex in range(beyond):
        if boundary[vertex]:
            parents[vertex] = beyond
    for k, edge in enumerate(weakest_first):
        deep, shallow = _root(parents, edges[edge, 0]), _root(parents, edges[edge, 1])
        if deep != shallow:
            if shallow == beyond or (deep != beyond and log_density[shallow] < log_density[deep]):
                deep, shallow = shallow, deep
            parents[shallow], hollows[k] = deep, shallow
    return hollows


@kernel
def _root(parents: Ints, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item
