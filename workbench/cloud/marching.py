"""Geodesic distance beyond graph distance: one sweep over the points, in the order Dijkstra reaches them.

Each point gets two estimates from its earlier neighbours. The *unfolded* one lays the path from the
source out flat, tangent by tangent, and measures straight across; it is very accurate, but cuts
through holes. The *marched* one places a virtual source from the distances of the neighbours either
side of the incoming ray; it goes round holes, but falls short where the shape is convex. Both err low,
so the larger is the answer.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints
from workbench._compiled import kernel
from workbench.cloud._work import chunk_size, in_chunks
from workbench.cloud.edges import Graph, Sparse, members, mutual_edges, mutual_radii
from workbench.cloud.flatness import default_dimensions, typical_dimension
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import DEFAULT_THRESHOLD
from workbench.cloud.tangents import QUADRATIC_DIMENSION, tangent_frames

SURFACE_NEIGHBORS = 40  # enough that some lie close to any ray, on either side
SOLID_NEIGHBORS = 64  # the same from three dimensions up
NOISE_NEIGHBOR = 6  # an edge up to 1.5 times as long as this neighbour's may be steep from noise alone
LEAST_COSINE = 0.5  # of the angle through which the shape may turn along one edge
SAME_FRONT = 0.9
GRAZE = 0.995
TOL = 0.05
DETOUR = 100.0  # an edge that leaves the shape costs this much more, so it is used only as a last resort


class Front(NamedTuple):
    """For each point: its distance from the nearest source, the point before it, and that source."""

    distances: Floats
    parents: Ints
    sources: Ints


class Atlas(NamedTuple):
    """A graph whose edges are drawn in the tangent spaces. Points with a zero frame use plain chords."""

    costs: Sparse
    arcs: Floats  # the length of each edge along the shape
    steps: Floats  # each edge in the frame of its tail, at that length
    frames: Floats
    noise: Floats

    def spread(self, sources: Ints) -> Front:
        reach = dijkstra(self.costs, indices=sources, min_only=True)
        order = np.argsort(reach)[: np.count_nonzero(np.isfinite(reach))]
        n = len(reach)
        front = Front(np.full(n, np.inf), np.full(n, -1), np.full(n, -1))
        front.distances[sources], front.sources[sources] = 0, sources
        unfolded = np.zeros((n, self.steps.shape[1]))
        costs = self.costs
        _sweep(
            order,
            costs.indptr,
            costs.indices,
            costs.data,
            self.arcs,
            self.steps,
            self.frames,
            *front,
            unfolded,
        )
        u = np.sqrt(np.einsum("ij,ij->i", unfolded, unfolded))
        d = np.maximum(front.distances - u, 1e-300)
        front.distances[:] = u + d / (1 + TOL * self.noise * (u > 0) / d)
        return front


def atlas_of(cloud: Cloud, graph: Graph) -> Atlas:
    labels, coordinates = graph.labels, cloud.require_coordinates()
    found = default_dimensions(cloud, graph, DEFAULT_THRESHOLD)
    dimensions, radii, widest = np.zeros(len(cloud), int), graph.radii.copy(), 1
    for piece in members(labels):
        typical = round(typical_dimension(found.dimensions[piece]))
        if typical > QUADRATIC_DIMENSION or found.flat[piece].mean() < 0.5:
            continue
        # A frame that is too large loses nothing, whereas one that is too small shortens every edge.
        own = np.clip(np.round(found.dimensions[piece]), typical, QUADRATIC_DIMENSION)
        dimensions[piece] = np.minimum(own, coordinates.shape[1])
        found.sizes[piece] = np.median(found.sizes[piece])
        k = min((0, SURFACE_NEIGHBORS, SOLID_NEIGHBORS)[min(typical, 3) - 1], len(piece) // 8)
        if k > 1:
            radii[piece], widest = mutual_radii(cloud, k)[piece], max(widest, k)
    dimensions[0] = max(dimensions[0], not dimensions.any())
    frames = tangent_frames(cloud, labels, np.arange(len(cloud)), dimensions, found.sizes)
    edges = mutual_edges(cloud, radii, widest, labels).maximum(graph.lengths)
    noise = 1.5 * cloud.neighbors(NOISE_NEIGHBOR).distances[:, -1]
    costs, arcs, steps = np.empty(edges.nnz), np.empty(edges.nnz), np.zeros((edges.nnz, frames.shape[1]))

    def draw(chunk: slice) -> None:
        _draw_edges(
            chunk.start,
            chunk.stop,
            edges.indptr,
            edges.indices,
            edges.data,
            coordinates,
            frames,
            noise,
            costs,
            arcs,
            steps,
        )

    in_chunks(draw, len(cloud), chunk_size(frames[0].size * 8), cloud.n_jobs, "Measuring edges")
    costs += 1e-9 * costs.mean()  # no cost may vanish beside a long path, or the order would be ambiguous
    return Atlas(csr_array((costs, edges.indices, edges.indptr), edges.shape), arcs, steps, frames, noise)


@kernel
def _draw_edges(
    first: int, last: int, starts: Ints, heads: Ints, chords: Floats, points: Floats, frames: Floats,
    noise: Floats, costs: Floats, arcs: Floats, steps: Floats,
) -> None:  # fmt: skip
    """Measure each edge as the circular arc that has its shadows on the two tangents.

    Unlike the chord, the shadows ignore noise across the shape.
    """
    here, there = np.empty(frames.shape[1]), np.empty(frames.shape[1])
    back = np.empty(frames.shape[1])
    for p in range(first, last):
        for edge in range(starts[p], starts[p + 1]):
            q, chord = heads[edge], chords[edge]
            near, far = _shadow(points, frames, p, q, here), _shadow(points, frames, q, p, there)
            overlap = 0.0
            back[:] = 0.0
            for axis in range(points.shape[1]):
                a, b = 0.0, 0.0
                for i in range(len(here)):
                    a, b = a + here[i] * frames[p, i, axis], b - there[i] * frames[q, i, axis]
                overlap += a * b
                for i in range(len(here)):
                    back[i] += b * frames[p, i, axis]
            costs[edge] = arcs[edge] = chord
            if min(near, far) == 0:
                continue
            cosine = min(overlap / (near * far), 1.0)
            if (cosine < LEAST_COSINE or 2 * min(near, far) ** 2 < chord**2) and chord > max(
                noise[p], noise[q]
            ):
                costs[edge] = DETOUR * chord
            elif cosine >= LEAST_COSINE:
                turn = np.arccos(cosine)
                costs[edge] = arcs[edge] = (near + far) / 2 * (turn / np.sin(turn) if turn > 0 else 1.0)
            for i in range(len(here)):
                here[i] = 4 * here[i] - back[i]
            near = np.sqrt(np.sum(here**2))
            for i in range(len(here)):
                steps[edge, i] = here[i] * arcs[edge] / near


@kernel
def _shadow(points: Floats, frames: Floats, p: int, q: int, shadow: Floats) -> float:
    """Write the vector from p to q in the frame of p, and return its length there."""
    square = 0.0
    for i in range(len(shadow)):
        total = 0.0
        for axis in range(points.shape[1]):
            total += frames[p, i, axis] * (points[q, axis] - points[p, axis])
        shadow[i] = total
        square += total**2
    return float(np.sqrt(square))


@kernel
def _sweep(
    order: Ints, starts: Ints, heads: Ints, costs: Floats, arcs: Floats, steps: Floats, frames: Floats,
    marched: Floats, parents: Ints, sources: Ints, unfolded: Floats,
) -> None:  # fmt: skip
    dimension = steps.shape[1]
    foot, vector, rival = np.empty(dimension), np.empty(dimension), np.empty(dimension)
    scratch = np.empty((dimension + 2, dimension))
    for p in order:
        if sources[p] >= 0:
            continue
        best, least = starts[p], np.inf
        for edge in range(starts[p], starts[p + 1]):
            if marched[heads[edge]] + costs[edge] < least:
                best, least = edge, marched[heads[edge]] + costs[edge]
        parent = heads[best]
        parents[p], sources[p] = parent, sources[parent]
        length = _unfold(frames, unfolded, parent, p, steps, best, scratch, vector)
        for i in range(dimension):
            foot[i] = steps[best, i]

        # Slide the foot of the last step towards other neighbours until it lies on the incoming ray.
        behind, distance = marched[parent], marched[parent] + arcs[best]
        slid = False
        for _ in range(2 * dimension - 3):
            other, least, share, shorter = -1, np.inf, 0.0, distance
            for edge in range(starts[p], starts[p + 1]):
                q = heads[edge]
                if marched[q] + costs[edge] < least and sources[q] == sources[p] and edge != best:
                    across, where = _across(foot, behind, steps, edge, marched[q])
                    if 0 < where < 1 and across < distance * (1 - 1e-12):
                        other, least, share, shorter = edge, marched[q] + costs[edge], where, across
            if other < 0:
                break
            rival_length = _unfold(frames, unfolded, heads[other], p, steps, other, scratch, rival)
            agreement = 0.0
            for i in range(dimension):
                agreement += vector[i] * rival[i]
            if agreement < SAME_FRONT * length * rival_length:
                break
            slid = True
            square, norm = 0.0, 0.0
            bend = 0.0
            if length > 0 and rival_length > 0:
                for i in range(dimension):
                    bend += (vector[i] / length - rival[i] / rival_length) * (steps[other, i] - foot[i])
            bend *= share * (1 - share) / 2
            length += share * (rival_length - length) - bend
            shorter += bend
            for i in range(dimension):
                foot[i] += share * (steps[other, i] - foot[i])
                vector[i] += share * (rival[i] - vector[i])
                square += foot[i] ** 2
                norm += vector[i] ** 2
            for i in range(dimension):
                vector[i] *= length / np.sqrt(norm) if norm > 0 else 0.0
            behind, distance = shorter - np.sqrt(square), shorter
        if not slid and length > 0:
            before = 0.0
            for i in range(dimension):
                before += unfolded[parent, i] ** 2
            distance = behind + min(max(length - np.sqrt(before), GRAZE * arcs[best]), arcs[best])
        marched[p] = distance
        for i in range(dimension):
            unfolded[p, i] = vector[i]


@kernel
def _across(foot: Floats, behind: float, steps: Floats, edge: int, other: float) -> tuple[float, float]:
    """The distance from the origin to a source that is `behind` from `foot` and `other` from the edge's head.

    The source lies beyond the segment between the two; also gives where along it the ray crosses.
    """
    base_square, along, foot_square = 0.0, 0.0, 0.0
    for i in range(len(foot)):
        side = steps[edge, i] - foot[i]
        base_square, along, foot_square = (
            base_square + side**2,
            along - foot[i] * side,
            foot_square + foot[i] ** 2,
        )
    # Positions along the segment and heights above it, each multiplied by its length.
    source = (behind**2 - other**2 + base_square) / 2
    depth = np.sqrt(behind**2 * base_square - source**2)
    height = np.sqrt(foot_square * base_square - along**2)
    crossing = (along * depth + source * height) / ((depth + height) * base_square)
    return np.sqrt(((source - along) ** 2 + (depth + height) ** 2) / base_square), crossing


@kernel
def _unfold(
    frames: Floats, unfolded: Floats, b: int, p: int, steps: Floats, edge: int, scratch: Floats, vector: Floats
) -> float:  # fmt: skip
    """Write the vector from the source to p by way of b, and return its length.

    That of b is carried over by M (3 − MᵀM) / 2, nearly the rotation closest to M = F_p F_bᵀ.
    """
    dimension = len(vector)
    for i in range(dimension):
        scratch[-1, i] = 0.0
        for j in range(dimension):
            total = 0.0
            for axis in range(frames.shape[2]):
                total += frames[p, i, axis] * frames[b, j, axis]
            scratch[i, j] = total
            scratch[-1, i] += total * unfolded[b, j]
    for j in range(dimension):
        scratch[-2, j] = 3 * unfolded[b, j]
        for i in range(dimension):
            scratch[-2, j] -= scratch[i, j] * scratch[-1, i]
    before, after, square = 0.0, 0.0, 0.0
    for i in range(dimension):
        vector[i] = 0.0
        for j in range(dimension):
            vector[i] += scratch[i, j] * scratch[-2, j]
        before, after = before + unfolded[b, i] ** 2, after + vector[i] ** 2
    scale = np.sqrt(before / after) if after > 0 else 0.0
    for i in range(dimension):
        vector[i] = scale * vector[i] - steps[edge, i]
        square += vector[i] ** 2
    return float(np.sqrt(square))
