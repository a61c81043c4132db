"""A cloud's edges, each drawn flat in the tangent space of its tail."""

from functools import reduce
from operator import matmul
from typing import NamedTuple

import numpy as np
from scipy.sparse import eye_array

from workbench._arrays import Floats, Ints, Mask
from workbench._compiled import kernel
from workbench.cloud._work import chunk_size, in_chunks, inner_kernel, require_memory
from workbench.cloud.edges import (
    TIE,
    Graph,
    Sparse,
    members,
    mutual_edges,
    mutual_radii,
    sparse_rows,
    symmetric,
)
from workbench.cloud.flatness import default_dimensions, typical_dimension
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import DEFAULT_THRESHOLD
from workbench.cloud.tangents import tangent_frames

SURFACE_NEIGHBORS = 40  # enough that some lie close to any ray, on either side
SOLID_NEIGHBORS = 64  # the same from three dimensions up
MOST_DIMENSIONS = 12  # beyond this, that many neighbours no longer surround a ray
FINE_NEIGHBORS = 6  # few enough to keep to the shape, even where it is sparsely sampled
FINE_HOPS = 3  # from each end of an edge; together, well over the length of the longest
STEEP_SINE = 0.3  # an edge that leaves a tangent by more is a short cut, unless hops confirm it
STEEP_SINE_ON_CURVE = 0.7  # hops cannot cross the gaps of a random curve, so fewer edges are doubted
LEAST_COSINE = 0.5  # of the angle through which the shape may turn along one edge
RAGGED_EDGE = 0.1  # of the neighbours' radius: dents this shallow in a sample's boundary are chance
DETOUR = 1e4  # an edge that leaves the shape costs this much more, so it is used only as a last resort


class Atlas(NamedTuple):
    """A graph in compressed rows. Where there is no tangent, frames and steps are zero."""

    starts: Ints
    heads: Ints
    costs: Floats
    arcs: Floats  # the length of each edge along the shape
    steps: Floats  # each edge in the frame of its tail, at that length
    frames: Floats
    slack: Floats  # how far a ray may pass outside the samples near each point before it must bend


def atlas_of(cloud: Cloud, graph: Graph) -> Atlas:
    points = cloud.require_coordinates()
    dimensions, sizes, bent = _frame_shapes(cloud, graph)
    edges, slack = _wider_graph(cloud, graph, dimensions)
    if bent.any():  # with no tangents to expose short cuts, only the nearest neighbours are trusted
        near = cloud.neighbors(FINE_NEIGHBORS)
        trusted = bent[:, None] & (graph.labels[near.indices] == graph.labels[:, None])
        edges = edges.maximum(symmetric(sparse_rows(near, trusted, len(cloud))))
    frames = tangent_frames(cloud, graph.labels, np.arange(len(cloud)), dimensions, sizes)
    require_memory(
        8.0 * edges.nnz * (frames.shape[1] + 2),
        f"Straightening {edges.nnz:,} edges in {frames.shape[1]} dimensions",
        "Use fewer points, or method='graph' with c=None.",
    )
    steps, sines = np.zeros((edges.nnz, frames.shape[1])), np.zeros(edges.nnz, np.float32)
    atlas = Atlas(edges.indptr, edges.indices, edges.data, np.empty(edges.nnz), steps, frames, slack)
    fine = cloud.neighbors(2 * FINE_NEIGHBORS).distances[:, -1].copy()

    def draw(chunk: slice) -> None:
        _draw_edges(atlas, points, fine, sines, chunk.start, chunk.stop)

    size = chunk_size(SURFACE_NEIGHBORS * points.shape[1])
    in_chunks(draw, len(cloud), size, cloud.n_jobs, "Measuring edges")
    limits = np.where(dimensions == 1, STEEP_SINE_ON_CURVE, STEEP_SINE).astype(np.float32)
    cuts = _short_cuts(cloud, atlas, fine, np.flatnonzero(sines > limits[atlas.heads]))
    if bent.any():
        reach = np.where(bent, near.distances[:, -1] * (1 + TIE), np.inf)
        beyond = atlas.arcs > np.maximum(reach.repeat(np.diff(atlas.starts)), reach[atlas.heads])
        cuts = np.r_[cuts, np.flatnonzero(beyond)]
    atlas.costs[cuts] *= DETOUR
    atlas.steps[cuts] = 0
    return atlas


def _frame_shapes(cloud: Cloud, graph: Graph) -> tuple[Ints, Ints, Mask]:
    """The dimension of each point's frame, or 0; the neighbours to fit it to; and where a shape of low
    dimension bends too much between samples to have frames.
    """
    found = default_dimensions(cloud, graph, DEFAULT_THRESHOLD)
    dimensions, bent = np.zeros(len(cloud), int), np.zeros(len(cloud), bool)
    for piece in members(graph.labels):
        typical = round(typical_dimension(found.dimensions[piece]))
        if found.flat[piece].mean() < 0.5:
            bent[piece] = 1 < typical <= FINE_NEIGHBORS // 2  # so few would not hold a curve together
        elif typical <= MOST_DIMENSIONS:
            # A frame that is too large loses nothing, whereas one that is too small shortens every edge.
            dimensions[piece] = np.clip(np.round(found.dimensions[piece]), typical, MOST_DIMENSIONS)
            found.sizes[piece] = np.median(found.sizes[piece])
    return np.minimum(dimensions, cloud.require_coordinates().shape[1]), found.sizes, bent


def _wider_graph(cloud: Cloud, graph: Graph, dimensions: Ints) -> tuple[Sparse, Floats]:
    """The graph with enough neighbours to surround a ray, and the slack of each point."""
    counts = np.select([dimensions > 2, dimensions == 2], [SOLID_NEIGHBORS, SURFACE_NEIGHBORS])
    counts = np.minimum(counts, np.bincount(graph.pieces)[graph.pieces] // 4)  # stay local in a small piece
    radii = np.zeros(len(cloud))
    for k in np.unique(counts[counts > 0])[::-1]:
        radii[counts == k] = mutual_radii(cloud, k)[counts == k]
    edges = mutual_edges(cloud, radii, max(counts.max(), 1), graph.labels).maximum(graph.lengths)
    # The nearest of k neighbours misses a ray by about k^(−1/(d − 1)) of their radius.
    misses = np.maximum(counts, 1.0) ** (-1 / np.maximum(dimensions - 1, 1))
    return edges, radii * np.maximum(misses, RAGGED_EDGE)


def _short_cuts(cloud: Cloud, atlas: Atlas, fine: Floats, suspects: Ints) -> Ints:
    """Those edges whose ends are not also joined by a few hops between nearest neighbours."""
    if len(suspects) == 0:
        return suspects
    near = cloud.neighbors(FINE_NEIGHBORS)
    welcome = near.distances <= fine[near.indices]  # an outlier's nearest neighbours do not know it
    hop = symmetric(sparse_rows(near, welcome, len(cloud))).astype(bool)
    hop += eye_array(len(cloud), dtype=bool)

    def unconfirmed(chunk: slice) -> Ints:
        edges = suspects[chunk]
        for hops in range(2, FINE_HOPS + 1):  # most are confirmed early, and cheaply
            tails = np.searchsorted(atlas.starts, edges, side="right") - 1
            ends, places = np.unique([tails, atlas.heads[edges]], return_inverse=True)
            reached = reduce(matmul, [hop] * (hops - 1), hop[ends])
            edges = edges[np.diff(reached[places[0]].multiply(reached[places[1]]).indptr) == 0]
        return edges

    size = chunk_size(FINE_NEIGHBORS**2)
    return np.concatenate(in_chunks(unconfirmed, len(suspects), size, cloud.n_jobs, "Finding short cuts"))


@kernel
def _draw_edges(atlas: Atlas, points: Floats, fine: Floats, sines: Floats, first: int, last: int) -> None:
    """Measure each edge as the circular arc that has its shadows on the two tangents.

    Unlike the chord, which `atlas.costs` holds on entry, the shadows ignore noise across the shape.
    `sines` receives the sine of the larger angle between each edge and those tangents.
    An edge that turns too far to be measured is a detour, unless it is within the `fine` radius,
    where noise alone may do that.
    """
    starts, heads, costs, arcs, steps, frames, _ = atlas
    here, there, back = np.empty((3, frames.shape[1]))
    chord, shadow = np.empty((2, points.shape[1]))
    for p in range(first, last):
        for edge in range(starts[p], starts[p + 1]):
            q = heads[edge]
            arcs[edge] = costs[edge]
            for axis in range(len(chord)):
                chord[axis], shadow[axis] = points[q, axis] - points[p, axis], 0.0
            near, far = _project(frames, p, chord, here), _project(frames, q, chord, there)
            if min(near, far) == 0:
                continue
            for i in range(len(there)):
                for axis in range(len(chord)):
                    shadow[axis] += there[i] * frames[q, i, axis]
            _project(frames, p, shadow, back)
            cosine = min(dot(here, back) / (near * far), 1.0)
            sines[edge] = np.sqrt(max(1 - (min(near, far) / arcs[edge]) ** 2, 0.0))
            if cosine < LEAST_COSINE and arcs[edge] > max(fine[p], fine[q]):
                costs[edge] *= DETOUR
                continue
            if cosine >= LEAST_COSINE:
                costs[edge] = arcs[edge] = (near + far) / 2 / np.sinc(np.arccos(cosine) / np.pi)
            for i in range(len(here)):
                here[i] += (here[i] - back[i]) / 3  # the logarithm map, to third order
            scale = arcs[edge] / np.sqrt(dot(here, here))
            for i in range(len(here)):
                steps[edge, i] = scale * here[i]


@inner_kernel
def _project(frames: Floats, p: int, vector: Floats, shadow: Floats) -> float:
    """Write `vector` in the frame of p, and return its length there."""
    for i in range(len(shadow)):
        total = 0.0
        for axis in range(len(vector)):
            total += frames[p, i, axis] * vector[axis]
        shadow[i] = total
    return float(np.sqrt(dot(shadow, shadow)))


@inner_kernel
def dot(a: Floats, b: Floats) -> float:
    """For a few numbers this is several times faster than `np.dot`, which calls BLAS."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
