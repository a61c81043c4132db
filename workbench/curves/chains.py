"""Curves as sets of crossed edges: read them off in order, and prune their twigs.

A curve runs from face to face through the edges it crosses. A face with one crossed edge is an
end, and a face with three is a junction.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench._arrays import Floats, Ints, Mask
from workbench._compiled import kernel
from workbench.curves.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Chain:
    """Crossed edges in order, from the face `first` to the face `last`; both are -1 for a loop."""

    edges: Ints
    first: int
    last: int

    @property
    def closed(self) -> bool:
        return self.first < 0

    def is_twig(self, counts: Ints) -> bool:
        """Whether it joins a junction to a free end, given the `degrees` of the faces."""
        return not self.closed and bool(counts[self.first] != counts[self.last])


def trace(mesh: Mesh, crossed: Mask) -> list[Chain]:
    """Split the crossed edges into loops, and chains between ends and junctions."""
    order, starts, terminals = _trace(mesh.face_edges, mesh.edge_faces, crossed)
    return [
        Chain(order[start:stop], first, last)
        for (start, stop), (first, last) in zip(pairwise(starts.tolist()), terminals.tolist(), strict=True)
    ]


def ends_of(mesh: Mesh, crossed: Mask, degree: int) -> Iterator[Ints]:
    """Each chain's edges in order from a free end (degree 1), or from a junction (degree 3)."""
    counts = degrees(mesh, crossed)
    for chain in trace(mesh, crossed):
        for face, edges in ((chain.first, chain.edges), (chain.last, chain.edges[::-1])):
            if not chain.closed and counts[face] == degree:
                yield edges


def degrees(mesh: Mesh, crossed: Mask) -> Ints:
    """How many of each face's edges are crossed."""
    return np.bincount(mesh.edge_faces[crossed].ravel(), minlength=len(mesh.faces))


def prune(mesh: Mesh, crossed: Mask, gains: Floats, least: float, keep: Ints | None = None) -> Mask:
    """Remove every twig that gains less than `least`, except those that lead to the faces `keep`.

    Branches that stay keep their whole length, up to the last edge with any gain.
    """
    counts = degrees(mesh, crossed)
    if keep is not None:
        counts[keep] += 2
    return _prune(mesh.face_edges, mesh.edge_faces, crossed.copy(), counts, gains, least)


@kernel
def _trace(face_edges: Ints, edge_faces: Ints, crossed: Mask) -> tuple[Ints, Ints, Ints]:
    edges = np.flatnonzero(crossed)
    order, starts = np.empty(len(edges), np.int64), np.zeros(len(edges) + 1, np.int64)
    terminals = np.empty((len(edges), 2), np.int64)
    visited = np.zeros(len(crossed), np.bool_)
    size = chains = 0
    for loops in (False, True):  # what is left after the open chains can only be loops
        for k in range(2 * len(edges)):
            edge = edges[k // 2]
            first = face = edge_faces[edge, k % 2]
            if visited[edge] or (not loops and _onward(face_edges, crossed, face, edge) >= 0):
                continue
            while edge >= 0 and not visited[edge]:
                visited[edge], order[size], size = True, edge, size + 1
                face = edge_faces[edge, 0] + edge_faces[edge, 1] - face
                edge = _onward(face_edges, crossed, face, edge)
            terminals[chains, 0], terminals[chains, 1] = (-1, -1) if loops else (first, face)
            chains += 1
            starts[chains] = size
    return order, starts[: chains + 1], terminals[:chains]


@kernel
def _onward(face_edges: Ints, crossed: Mask, face: int, entry: int) -> int:
    """The one other crossed edge of a face, or -1 at an end or a junction."""
    onward, count = -1, 0
    for k in range(3):
        edge = face_edges[face, k]
        if edge != entry and crossed[edge]:
            onward, count = edge, count + 1
    return onward if count == 1 else -1


@kernel
def _prune(
    face_edges: Ints, edge_faces: Ints, crossed: Mask, counts: Ints, gains: Floats, least: float
) -> Mask:
    """Peel leaves while what lies behind them gains too little, then regrow each survivor's best tip."""
    behind, heir = np.zeros(len(counts)), np.full(len(counts), -1)
    for leaf in range(len(counts)):
        face = leaf
        while counts[face] == 1:
            edge = face_edges[face, 0]
            for k in range(1, 3):
                if crossed[face_edges[face, k]]:
                    edge = face_edges[face, k]
            gained = behind[face] + gains[edge]
            if gained >= least:
                break
            crossed[edge], counts[face] = False, 0
            face = edge_faces[edge, 0] + edge_faces[edge, 1] - face
            counts[face] -= 1
            if gained > behind[face]:
                behind[face], heir[face] = gained, edge
    for leaf in range(len(counts)):
        face = leaf
        while counts[leaf] == 1 and heir[face] >= 0:
            crossed[heir[face]] = True
            face = edge_faces[heir[face], 0] + edge_faces[heir[face], 1] - face
    return crossed
