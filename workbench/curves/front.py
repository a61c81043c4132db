"""A level set that needs no inside: a distance at each vertex, and a crossed bit on each edge.

Locally this is the paper's φ, with the bits recording where its sign changes, so fronts split
and merge by themselves. Globally no sign is needed, so open curves, junctions and loops that do
not separate the surface take no second function.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from workbench._arrays import Floats, Ints, Mask
from workbench._compiled import kernel
from workbench.curves.chains import Chain, trace
from workbench.curves.mesh import Mesh
from workbench.curves.polyline import FREE, PINNED, Polyline

# Crossings keep this share of an edge away from its ends, so that no segment has zero length.
CLEARANCE = 0.02
# Vertices within this many cells of the curve, the most it moves in a step, pass distances on.
BAND = 1.2


@dataclass(frozen=True, eq=False)
class Strand:
    """One curve of a front. Its i-th point lies `fractions[i]` of the way between two vertices.

    `backstops` are the vertices just past its ends. If one changed sides, an end would become a
    junction or a junction an end.
    """

    line: Polyline
    vertices: Ints
    fractions: Floats
    backstops: tuple[int, ...] = ()

    def interpolate(self, values: Floats) -> Floats:
        share = self.fractions.reshape(-1, *[1] * (values.ndim - 1))
        return (1 - share) * values[self.vertices[:, 0]] + share * values[self.vertices[:, 1]]


@dataclass(frozen=True, eq=False)
class Front:
    """`pins` places the ends that the user gave, by face; others sit at their face's centre.

    `inside` is known only for a front that began round all the data.
    """

    mesh: Mesh
    crossed: Mask
    distance: Floats
    pins: dict[int, Floats] = field(default_factory=dict)
    inside: Mask | None = None

    @classmethod
    def across(cls, mesh: Mesh, crossed: Mask, pins: dict[int, Floats] | None = None) -> "Front":
        """The front through the middles of the crossed edges."""
        return cls(mesh, crossed, mesh.spacing / 2, pins or {})

    def strands(self) -> list[Strand]:
        chains = trace(self.mesh, self.crossed)
        meetings = Counter(face for chain in chains for face in (chain.first, chain.last) if face >= 0)
        return [self._strand(chain, meetings) for chain in chains]

    def advanced(self, strands: list[Strand], moves: list[Floats]) -> "Front":
        """The front after each point of each strand has made its move.

        Every vertex of the band takes the move of its closest point on the curve (velocity
        extension). A vertex that the curve passes flips its edges. A network keeps its connections.
        """
        mesh, sizes = self.mesh, np.cumsum([0, *(len(strand.fractions) for strand in strands)])
        following = np.arange(1, sizes[-1] + 1)
        following[sizes[1:] - 1] = np.where([s.line.closed for s in strands], sizes[:-1], sizes[1:] - 1)
        starts, neighbours, ring_edges = mesh.rings
        seeds = np.concatenate([strand.vertices for strand in strands])
        band, distance, approach = _redistance(
            mesh.vertices, starts, neighbours, mesh.spacing,
            np.concatenate([strand.line.points for strand in strands]),
            following,
            seeds,
            np.concatenate(moves),
        )  # fmt: skip
        # Measuring again from the polygon would shrink a curve at rest, so its vertices keep their values.
        resting = np.isin(band, seeds) & (np.abs(approach) < CLEARANCE * mesh.spacing[band])
        signed = np.where(resting, self.distance[band], distance) - approach
        frozen = mesh.boundary.copy()
        frozen[[vertex for strand in strands for vertex in strand.backstops]] = True
        movers = np.flatnonzero((signed < 0) & ~frozen[band])
        crossed, passed, distances = self.crossed.copy(), np.zeros_like(frozen), self.distance.copy()
        # Branches touch beside every junction, and would swap partners there.
        may_merge = all(max(strand.line.joints) < 0 for strand in strands)
        nearest_first = band[movers[np.argsort(distance[movers])]]
        _flip(crossed, passed, nearest_first, may_merge, starts, ring_edges, mesh.edge_faces, mesh.face_edges)
        distances[band] = np.where(passed[band], -signed, np.maximum(signed, 0))
        inside = None if self.inside is None else self.inside ^ passed
        return Front(mesh, crossed, distances, self.pins, inside)

    def _strand(self, chain: Chain, meetings: Counter[int]) -> Strand:
        vertices = self.mesh.edges[chain.edges]
        near, far = self.distance[vertices.T] + 1e-300
        fractions = np.clip(near / (near + far), CLEARANCE, 1 - CLEARANCE)
        a, b = self.mesh.vertices[vertices.T]
        points = a + fractions[:, None] * (b - a)
        if chain.closed:
            return Strand(Polyline(points, True), vertices, fractions)
        ends = [
            self.pins.get(face, self.mesh.centroids(np.array([face]))[0])
            for face in (chain.first, chain.last)
        ]
        first, last = (
            PINNED if face in self.pins else face if meetings[face] > 1 else FREE
            for face in (chain.first, chain.last)
        )
        padded = np.clip(np.arange(-1, len(points) + 1), 0, len(points) - 1)
        line = Polyline(np.vstack([ends[0], points, ends[1]]), False, (first, last))
        backstops = self.mesh.faces[[chain.first, chain.last]].sum(axis=1) - vertices[[0, -1]].sum(axis=1)
        return Strand(line, vertices[padded], fractions[padded], tuple(backstops))


@kernel
def _redistance(
    vertices: Floats, starts: Ints, neighbours: Ints, spacing: Floats,
    points: Floats, following: Ints, seeds: Ints, moves: Floats,
) -> tuple[Ints, Floats, Floats]:  # fmt: skip
    """The band's vertices, their distance from the curve, and how much nearer its move brings it.

    Each vertex offers its closest segment, and that segment's successor, to its neighbours.
    """
    distance, closest = np.full(len(vertices), np.inf), np.full(len(vertices), -1)
    approach, preceding = np.zeros(len(vertices)), np.arange(len(points))
    offers = [(0, 0)][:0]
    for segment in range(len(points)):
        if following[segment] != segment:
            preceding[following[segment]] = segment
        offers.append((seeds[segment, 0], segment))
        offers.append((seeds[segment, 1], segment))
    for vertex, offered in offers:
        before = closest[vertex]
        if before == offered:
            continue
        for segment in (preceding[offered], offered, following[offered]):
            gap, toward = _closest_approach(vertices, vertex, points, moves, segment, following[segment])
            if gap < distance[vertex]:
                distance[vertex], approach[vertex], closest[vertex] = gap, toward, segment
        if closest[vertex] != before:
            offers.append((vertex, following[closest[vertex]]))
            offers.append((vertex, preceding[closest[vertex]]))
            if distance[vertex] < BAND * spacing[vertex]:
                for k in range(starts[vertex], starts[vertex + 1]):
                    offers.append((neighbours[k], closest[vertex]))
    band = np.flatnonzero(closest >= 0)
    return band, distance[band], approach[band]


@kernel
def _closest_approach(
    vertices: Floats, vertex: int, points: Floats, moves: Floats, a: int, b: int
) -> tuple[float, float]:
    """A vertex's distance from the segment a–b, and the signed size of the move there, positive toward it."""
    along, length = 0.0, 1e-300
    for axis in range(points.shape[1]):
        step = points[b, axis] - points[a, axis]
        along += step * (vertices[vertex, axis] - points[a, axis])
        length += step * step
    t = min(max(along / length, 0.0), 1.0)
    gap = toward = size = 0.0
    for axis in range(points.shape[1]):
        offset = vertices[vertex, axis] - (1 - t) * points[a, axis] - t * points[b, axis]
        move = (1 - t) * moves[a, axis] + t * moves[b, axis]
        gap, toward, size = gap + offset * offset, toward + offset * move, size + move * move
    return np.sqrt(gap), np.sign(toward) * np.sqrt(size)


@kernel
def _flip(
    crossed: Mask, passed: Mask, vertices: Ints, may_merge: bool,
    starts: Ints, ring_edges: Ints, edge_faces: Ints, face_edges: Ints,
) -> None:  # fmt: skip
    """Move the curves past each vertex in turn, and mark it as passed."""
    for vertex in vertices:
        spokes = ring_edges[starts[vertex] : starts[vertex + 1]]
        if may_merge or 0 < _rim_crossings(crossed, spokes, edge_faces, face_edges) <= 2:
            passed[vertex] = True
            for spoke in spokes:
                crossed[spoke] = not crossed[spoke]


@kernel
def _rim_crossings(crossed: Mask, spokes: Ints, edge_faces: Ints, face_edges: Ints) -> int:
    """How often curves cross the rim of the faces round an inner vertex: twice, if just one passes by."""
    count = 0
    for spoke in spokes:
        for face in edge_faces[spoke]:
            for edge in face_edges[face]:
                count += crossed[edge]
        count -= 4 * crossed[spoke]  # it is a side of two faces, and each face is visited twice
    return count // 2
