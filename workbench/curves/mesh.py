"""A triangle mesh with the adjacency, distances and gradients that the later stages need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, Mask, norms
from workbench._compiled import kernel


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in R^m. A face's k-th edge joins its corners k and k + 1; -1 is "no face".

    `unfold` gives the coordinates in which to seek a point's nearest vertex.
    """

    vertices: Floats
    faces: Ints
    edges: Ints
    face_edges: Ints
    edge_faces: Ints
    unfold: Callable[[Floats], Floats] = np.asarray

    @classmethod
    def of(cls, vertices: Floats, faces: Ints) -> "Mesh":
        vertices, faces = np.ascontiguousarray(vertices, float), np.ascontiguousarray(faces, np.int64)
        return cls(vertices, faces, *_edge_tables(faces, len(vertices)))

    @cached_property
    def lengths(self) -> Floats:
        return norms(self.vertices.take(self.edges[:, 0], 0) - self.vertices.take(self.edges[:, 1], 0))

    @cached_property
    def rings(self) -> tuple[Ints, Ints, Ints]:
        """(starts, neighbours, edges): vertex v's ring is at starts[v]:starts[v + 1] of the other two."""
        return _rings(self.edges, len(self.vertices))

    @cached_property
    def spacing(self) -> Floats:
        """The mean length of the edges at each vertex."""
        starts, _, edges = self.rings
        spacing: Floats = np.add.reduceat(self.lengths[edges], starts[:-1]) / np.diff(starts)
        return spacing

    @cached_property
    def area(self) -> float:
        """By Heron's formula."""
        sides = self.lengths[self.face_edges]
        half = sides.sum(axis=1, keepdims=True) / 2
        return float(np.sqrt(np.maximum(half[:, 0] * (half - sides).prod(axis=1), 0)).sum())

    @cached_property
    def boundary(self) -> Mask:
        """Which vertices lie on the surface's border."""
        on_border = np.zeros(len(self.vertices), bool)
        on_border[self.edges[self.edge_faces[:, 1] < 0]] = True
        return on_border

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.unfold(self.vertices), balanced_tree=False, compact_nodes=False)

    def locate(self, points: Floats) -> Ints:
        """The vertex nearest to each point."""
        nearest: Ints = self._tree.query(self.unfold(points))[1]
        return nearest

    def centroids(self, faces: Ints) -> Floats:
        centroids: Floats = self.vertices[self.faces[faces]].mean(axis=1)
        return centroids

    def middles(self, edges: Ints) -> Floats:
        middles: Floats = self.vertices[self.edges[edges]].mean(axis=1)
        return middles

    def on_edges(self, values: Floats) -> Floats:
        """Vertex values averaged on each edge."""
        return (values[self.edges[:, 0]] + values[self.edges[:, 1]]) / 2

    def spread(self, sources: Ints, head_starts: Floats) -> tuple[Floats, Ints]:
        """The least of head start plus distance along edges at each vertex, and which source gives it.

        Vertices on a piece of the surface with no source get `inf` and -1.
        """
        return _spread(*self.rings, self.lengths, sources, head_starts)

    def gradient(self, values: Floats) -> Floats:
        """The gradient of vertex values, averaged by area over the faces round each vertex."""
        return _gradient(self.vertices, self.faces, np.ascontiguousarray(values))


@kernel
def _edge_tables(faces: Ints, vertex_count: int) -> tuple[Ints, Ints, Ints]:
    """Number the edges, finding each again through a linked list at its lower vertex."""
    edges, edge_faces = np.empty((faces.size, 2), np.int64), np.empty((faces.size, 2), np.int64)
    face_edges = np.empty(faces.shape, np.int64)
    first, following = np.full(vertex_count, -1), np.empty(faces.size, np.int64)
    count = 0
    for face in range(len(faces)):
        for k in range(3):
            a, b = faces[face, k], faces[face, (k + 1) % 3]
            low, high = min(a, b), max(a, b)
            edge = first[low]
            while edge >= 0 and edges[edge, 1] != high:
                edge = following[edge]
            if edge < 0:
                edge, count = count, count + 1
                edges[edge, 0], edges[edge, 1] = low, high
                edge_faces[edge, 0], edge_faces[edge, 1] = face, -1
                following[edge], first[low] = first[low], edge
            else:
                edge_faces[edge, 1] = face
            face_edges[face, k] = edge
    return edges[:count], face_edges, edge_faces[:count]


@kernel
def _rings(edges: Ints, vertex_count: int) -> tuple[Ints, Ints, Ints]:
    """A counting sort of both ends of every edge."""
    starts = np.zeros(vertex_count + 1, np.int64)
    for edge in range(len(edges)):
        for end in range(2):
            starts[edges[edge, end]] += 1
    for vertex in range(vertex_count):
        starts[vertex + 1] += starts[vertex]
    neighbours, ring_edges = np.empty(edges.size, np.int64), np.empty(edges.size, np.int64)
    for edge in range(len(edges)):
        for end in range(2):
            vertex = edges[edge, end]
            starts[vertex] -= 1
            neighbours[starts[vertex]], ring_edges[starts[vertex]] = edges[edge, 1 - end], edge
    return starts, neighbours, ring_edges


@kernel
def _spread(
    starts: Ints, neighbours: Ints, ring_edges: Ints, lengths: Floats, sources: Ints, head_starts: Floats
) -> tuple[Floats, Ints]:
    """Shortest paths by Bellman–Ford with a queue, which on a mesh beats a heap."""
    size = len(starts)
    distance, origin = np.full(size - 1, np.inf), np.full(size - 1, -1)
    queue, waiting = np.empty(size, np.int64), np.zeros(size, np.bool_)
    head = tail = 0
    for source in range(len(sources)):
        vertex = sources[source]
        if head_starts[source] < distance[vertex]:
            distance[vertex], origin[vertex] = head_starts[source], source
            if not waiting[vertex]:
                queue[tail], waiting[vertex], tail = vertex, True, tail + 1
    while head != tail:
        vertex, head = queue[head], (head + 1) % size
        waiting[vertex] = False
        for k in range(starts[vertex], starts[vertex + 1]):
            other, through = neighbours[k], distance[vertex] + lengths[ring_edges[k]]
            if through < distance[other]:
                distance[other], origin[other] = through, origin[vertex]
                if not waiting[other]:
                    queue[tail], waiting[other], tail = other, True, (tail + 1) % size
    return distance, origin


@kernel
def _gradient(vertices: Floats, faces: Ints, values: Floats) -> Floats:
    gradient, areas = np.zeros(vertices.shape), np.full(len(vertices), 1e-300)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        uu = uv = vv = 0.0
        for axis in range(vertices.shape[1]):
            u, v = vertices[b, axis] - vertices[a, axis], vertices[c, axis] - vertices[a, axis]
            uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
        area = np.sqrt(uu * vv - uv * uv)
        if not area > 0:
            continue
        du, dv = values[b] - values[a], values[c] - values[a]
        along_u, along_v = (vv * du - uv * dv) / area, (uu * dv - uv * du) / area
        for corner in (a, b, c):
            areas[corner] += area
            for axis in range(vertices.shape[1]):
                u, v = vertices[b, axis] - vertices[a, axis], vertices[c, axis] - vertices[a, axis]
                gradient[corner, axis] += along_u * u + along_v * v
    for vertex in range(len(vertices)):
        for axis in range(vertices.shape[1]):
            gradient[vertex, axis] /= areas[vertex]
    return gradient
