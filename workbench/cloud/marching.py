"""Geodesic distance beyond graph distance: Dijkstra's sweep, carrying a straight ray in place of a path.

Each point holds its distance and a *ray*: the vector to it, in its tangent frame, from the place
where its geodesic last bent. A neighbour's ray is extended by laying the two frames flat together,
so the zigzag of the edges adds no length. Neighbours on all sides of the ray are blended, which
cancels the effect of curvature. If one side has none, a hole or a boundary is there, and the ray bends.
"""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from workbench._arrays import Floats, Ints
from workbench._compiled import kernel
from workbench.cloud.atlas import Atlas, dot

BLENDS_PER_DIMENSION = 2  # each brings the foot nearer the ray; on a surface the first is exact
PREFER_NEAR = 0.1  # the weight of a neighbour's own distance from the ray, when choosing among them
ON_RAY = 1e-12  # a squared sine that is only rounding


class Front(NamedTuple):
    """For each point: its distance from the nearest source, the point before it, and that source."""

    distances: Floats
    parents: Ints
    sources: Ints


def march(atlas: Atlas, sources: Ints) -> Front:
    n = len(atlas.frames)
    front = Front(np.full(n, np.inf), np.full(n, -1), np.full(n, -1))
    front.distances[sources], front.sources[sources] = 0, sources
    _sweep(atlas, front, np.sort(sources).astype(np.int64))
    return front


@kernel
def _sweep(atlas: Atlas, front: Front, seeds: Ints) -> None:
    starts, heads, costs = atlas.starts, atlas.heads, atlas.costs
    distances, parents, sources = front
    n, dimension = atlas.frames.shape[:2]
    rays, overhangs, keys = np.zeros((n, dimension)), np.zeros(n), np.full(n, np.inf)
    vectors, scratch = np.empty((4, dimension)), np.empty((dimension + 2, dimension))
    foot, ray, rival, side = vectors
    keys[seeds] = 0.0
    heap = [(0.0, seed) for seed in seeds]
    while heap:
        key, p = heappop(heap)
        if key > keys[p]:
            continue
        keys[p] = -1.0
        if sources[p] < 0:
            _settle(atlas, front, rays, overhangs, p, foot, ray, rival, side, scratch)
        for edge in range(starts[p], starts[p + 1]):
            q, key = np.int64(heads[edge]), distances[p] + costs[edge]
            if key < keys[q]:
                keys[q], parents[q] = key, p
                heappush(heap, (key, q))


@kernel
def _settle(
    atlas: Atlas, front: Front, rays: Floats, overhangs: Floats, p: int,
    foot: Floats, ray: Floats, rival: Floats, side: Floats, scratch: Floats,
) -> None:  # fmt: skip
    """Give p its distance and ray. The last five arguments are only working space.

    `foot` is where the last step starts, seen from p: at first the parent, then a blend of neighbours.
    """
    distances, parents, sources = front
    dimension, parent, edge = len(ray), parents[p], atlas.starts[p]
    while atlas.heads[edge] != parent:
        edge += 1
    for i in range(dimension):
        foot[i] = atlas.steps[edge, i]
    gain, reach = _extend(atlas, rays, p, edge, scratch, ray)
    if dot(foot, foot) == 0 or reach == 0:
        distances[p], sources[p] = distances[parent] + atlas.arcs[edge], sources[parent]
        return

    distance, overhang = distances[parent] + gain, overhangs[parent]
    for _ in range(1 if dimension == 2 else BLENDS_PER_DIMENSION * (dimension - 1)):
        along = dot(foot, ray)
        for i in range(dimension):
            side[i] = foot[i] - along * ray[i]
        if along < 0 and dot(side, side) <= ON_RAY * along**2:
            break
        edge, share = _across_ray(atlas, sources, sources[parent], p, ray, side, along)
        if edge < 0:
            overhang += np.sqrt(dot(side, side))
            if overhang > atlas.slack[p]:  # bend at the foot
                step = np.sqrt(dot(foot, foot))
                distance += np.hypot(reach + along, np.sqrt(dot(side, side))) + step - reach
                reach, overhang = step, 0.0
                for i in range(dimension):
                    ray[i] = -foot[i] / step
            break
        rival_gain, rival_reach = _extend(atlas, rays, p, edge, scratch, rival)
        if dot(ray, rival) <= 0:  # two fronts meet here
            break
        # Where the two rays converge or part, the front between them is curved (Hermite interpolation).
        curving = 0.0
        for i in range(dimension):
            curving += (ray[i] - rival[i]) * (atlas.steps[edge, i] - foot[i])
            foot[i] += share * (atlas.steps[edge, i] - foot[i])
            ray[i] += share * (rival[i] - ray[i])
        _normalise(ray)
        q = atlas.heads[edge]
        distance += share * (distances[q] + rival_gain - distance - curving * (1 - share) / 2)
        reach = 1 / ((1 - share) / reach + share / rival_reach)
        overhang += share * (overhangs[q] - overhang)

    distances[p], sources[p], overhangs[p] = distance, sources[parent], overhang
    for i in range(dimension):
        rays[p, i] = reach * ray[i]


@kernel
def _across_ray(
    atlas: Atlas, sources: Ints, source: int, p: int, ray: Floats, side: Floats, along: float
) -> tuple[int, float]:
    """The edge to the settled neighbour that best draws the foot on to the ray, or −1, and its share.

    The foot lies `along` the unit `ray` from p, and `side` off it.
    """
    miss = dot(side, side)
    best, best_share, least = -1, 0.0, np.inf
    for edge in range(atlas.starts[p], atlas.starts[p + 1]):
        forward, overlap = 0.0, 0.0
        for i in range(len(ray)):
            forward += atlas.steps[edge, i] * ray[i]
            overlap += atlas.steps[edge, i] * side[i]
        if (forward < 0) & (overlap <= ON_RAY * miss) & (sources[atlas.heads[edge]] == source):
            own_miss = atlas.arcs[edge] ** 2 - forward**2
            share = (miss - overlap) / (miss - 2 * overlap + own_miss)
            behind = -along - share * (forward - along)
            score = miss - share * (miss - overlap) + PREFER_NEAR * own_miss
            if behind > 0 and score < least * behind:
                best, best_share, least = edge, share, score / behind
    return best, best_share


@kernel
def _extend(
    atlas: Atlas, rays: Floats, p: int, edge: int, scratch: Floats, ray: Floats
) -> tuple[float, float]:
    """Write the direction at p of the ray through the edge's head q. Returns its gain in length, and its length.

    The ray of q is carried over by M (3 − MᵀM) / 2, nearly the rotation closest to M = F_p F_qᵀ.
    """
    frames, q, dimension = atlas.frames, atlas.heads[edge], len(ray)
    for i in range(dimension):
        scratch[-1, i] = 0.0
        for j in range(dimension):
            total = 0.0
            for axis in range(frames.shape[2]):
                total += frames[p, i, axis] * frames[q, j, axis]
            scratch[i, j] = total
            scratch[-1, i] += total * rays[q, j]
    before = 0.0
    for j in range(dimension):
        before += rays[q, j] ** 2
        scratch[-2, j] = 3 * rays[q, j]
        for i in range(dimension):
            scratch[-2, j] -= scratch[i, j] * scratch[-1, i]
    for i in range(dimension):
        ray[i] = 0.0
        for j in range(dimension):
            ray[i] += scratch[i, j] * scratch[-2, j]
    before = np.sqrt(before) if _normalise(ray) > 0 else 0.0
    for i in range(dimension):
        ray[i] = before * ray[i] - atlas.steps[edge, i]
    after = _normalise(ray)
    return after - before, after


@kernel
def _normalise(vector: Floats) -> float:
    """Scale to length 1, unless it is zero, and return the length it had."""
    length: float = np.sqrt(dot(vector, vector))
    if length > 0:
        for i in range(len(vector)):
            vector[i] /= length
    return length
