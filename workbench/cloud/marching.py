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
from workbench.cloud._work import inner_kernel
from workbench.cloud.atlas import Atlas, dot

PREFER_NEAR = 0.1  # the weight of a neighbour's own distance from the ray, when choosing among them
NEAR_ENOUGH = 0.003  # a squared distance from the ray, in slacks, that is not worth blending away
ROUNDING = 1e-12


class Front(NamedTuple):
    """For each point: its distance from the nearest source, the point before it, and that source."""

    distances: Floats
    parents: Ints
    sources: Ints


class _Workspace(NamedTuple):
    """What one point needs while it is settled, allocated once for them all."""

    foot: Floats  # where the last step starts, seen from the point: its parent, then a blend of neighbours
    ray: Floats  # a unit vector
    rival: Floats  # the same by way of another neighbour
    side: Floats  # the part of `foot` across `ray`
    turn: Floats
    edges: Ints  # to the settled neighbours
    steps: Floats  # a column for each of them, so that loops over them run in vector registers
    sums: Floats


def march(atlas: Atlas, sources: Ints) -> Front:
    n, dimension = atlas.frames.shape[:2]
    front = Front(np.full(n, np.inf), np.full(n, -1), np.full(n, -1))
    front.distances[sources], front.sources[sources] = 0, sources
    degree = np.diff(atlas.starts).max()
    shapes = 4 * [dimension] + [(dimension + 2, dimension)]
    foot, ray, rival, side, turn = map(np.empty, shapes)
    edges, steps, sums = np.empty(degree + 1, int), np.empty((dimension, degree)), np.empty((3, degree))
    work = _Workspace(foot, ray, rival, side, turn, edges, steps, sums)
    _sweep(atlas, front, np.sort(sources).astype(np.int64), np.zeros((n, dimension)), np.zeros(n), work)
    return front


@kernel
def _sweep(
    atlas: Atlas, front: Front, seeds: Ints, rays: Floats, overhangs: Floats, work: _Workspace
) -> None:
    keys = np.full(len(rays), np.inf)
    keys[seeds] = 0.0
    heap = [(0.0, seed) for seed in seeds]
    while heap:
        key, p = heappop(heap)
        if key > keys[p]:
            continue
        keys[p] = -1.0
        if front.sources[p] < 0:
            _settle(atlas, front, rays, overhangs, p, work)
        heads, costs = (
            atlas.heads[atlas.starts[p] : atlas.starts[p + 1]],
            atlas.costs[atlas.starts[p] : atlas.starts[p + 1]],
        )
        distance = front.distances[p]
        for j in range(len(heads)):
            q, key = np.int64(heads[j]), distance + costs[j]
            if key < keys[q]:
                keys[q], front.parents[q] = key, p
                heappush(heap, (key, q))


@inner_kernel
def _settle(atlas: Atlas, front: Front, rays: Floats, overhangs: Floats, p: int, work: _Workspace) -> None:
    """Give p its distance, its ray, and how far that ray has so far passed outside the samples."""
    distances, parents, sources = front
    foot, ray, rival, side = work.foot, work.ray, work.rival, work.side
    dimension, parent, count, edge = len(ray), parents[p], 0, 0
    source = sources[parent]
    for other in range(atlas.starts[p], atlas.starts[p + 1]):
        edge = other if atlas.heads[other] == parent else edge
        work.edges[count] = other
        count += sources[atlas.heads[other]] == source  # an `if` here is mispredicted half the time
    for i in range(dimension):
        foot[i] = atlas.steps[edge, i]
        for j in range(count):
            work.steps[i, j] = atlas.steps[work.edges[j], i]
    gain, reach = _extend(atlas, rays, p, edge, work.turn, ray)
    if dot(foot, foot) == 0 or reach == 0:
        distances[p], sources[p] = distances[parent] + atlas.arcs[edge], source
        return

    distance, overhang = distances[parent] + gain, overhangs[parent]
    for _ in range(2 * dimension - 3):  # each brings the foot nearer the ray; on a surface one is exact
        along = dot(foot, ray)
        for i in range(dimension):
            side[i] = foot[i] - along * ray[i]
        if along < 0 and dot(side, side) <= NEAR_ENOUGH * atlas.slack[p] ** 2:
            break
        choice, share = _across_ray(work.steps, count, ray, side, along, work.sums)
        if choice < 0:
            overhang += np.sqrt(dot(side, side))
            if overhang > atlas.slack[p]:  # bend at the foot
                step = np.sqrt(dot(foot, foot))
                distance += np.hypot(reach + along, np.sqrt(dot(side, side))) + step - reach
                reach, overhang = step, 0.0
                for i in range(dimension):
                    ray[i] = -foot[i] / step
            break
        edge = work.edges[choice]
        rival_gain, rival_reach = _extend(atlas, rays, p, edge, work.turn, rival)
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

    distances[p], sources[p], overhangs[p] = distance, source, overhang
    for i in range(dimension):
        rays[p, i] = reach * ray[i]


@inner_kernel
def _across_ray(
    steps: Floats, count: int, ray: Floats, side: Floats, along: float, sums: Floats
) -> tuple[int, float]:
    """Which of the first `count` columns of `steps` best draws the foot on to the ray, or −1, and its share.

    The foot lies `along` the unit `ray`, and `side` off it.
    """
    miss = dot(side, side)
    for j in range(count):
        sums[0, j] = sums[1, j] = sums[2, j] = 0.0
    for i in range(len(ray)):
        ahead, across = ray[i], side[i]
        for j in range(count):
            step = steps[i, j]
            sums[0, j] += step * ahead
            sums[1, j] += step * across
            sums[2, j] += step**2
    for j in range(count):
        forward, overlap, own_miss = sums[0, j], sums[1, j], sums[2, j] - sums[0, j] ** 2
        share = (miss - overlap) / (miss - 2 * overlap + own_miss)
        behind = -along - share * (forward - along)
        score = (miss - share * (miss - overlap) + PREFER_NEAR * own_miss) / behind
        usable = (forward < 0) & (overlap <= ROUNDING * miss) & (behind > 0)
        sums[0, j], sums[1, j] = score if usable else np.inf, share
    best, least = -1, np.inf
    for j in range(count):
        best, least = j if sums[0, j] < least else best, min(least, sums[0, j])
    return best, sums[1, best]


@inner_kernel
def _extend(atlas: Atlas, rays: Floats, p: int, edge: int, turn: Floats, ray: Floats) -> tuple[float, float]:
    """Write the direction at p of the ray by way of the edge's head q.

    Returns its gain in length and its length.
    The ray of q is carried over by M (3 − MᵀM) / 2, nearly the rotation closest to M = F_p F_qᵀ.
    `turn` holds M, and in its last two rows the partial products.
    """
    frames, q, dimension = atlas.frames, atlas.heads[edge], len(ray)
    for i in range(dimension):
        turn[-1, i] = 0.0
        for j in range(dimension):
            total = 0.0
            for axis in range(frames.shape[2]):
                total += frames[p, i, axis] * frames[q, j, axis]
            turn[i, j] = total
            turn[-1, i] += total * rays[q, j]
    before = 0.0
    for j in range(dimension):
        before += rays[q, j] ** 2
        turn[-2, j] = 3 * rays[q, j]
        for i in range(dimension):
            turn[-2, j] -= turn[i, j] * turn[-1, i]
    for i in range(dimension):
        ray[i] = 0.0
        for j in range(dimension):
            ray[i] += turn[i, j] * turn[-2, j]
    before = np.sqrt(before) if _normalise(ray) > 0 else 0.0
    for i in range(dimension):
        ray[i] = before * ray[i] - atlas.steps[edge, i]
    after = _normalise(ray)
    return after - before, after


@inner_kernel
def _normalise(vector: Floats) -> float:
    """Scale to length 1, unless it is zero, and return the length it had."""
    length: float = np.sqrt(dot(vector, vector))
    if length > 0:
        for i in range(len(vector)):
            vector[i] /= length
    return length
