"""Links that carry a network across its gaps, by way of whatever points lie there.

Every face is assigned to the face of the network that it can reach most cheaply. Where two such
territories meet, the two ways back make a candidate link. Lengths are in bandwidths.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints, Mask, dots, norms, unit
from workbench.curves.chains import degrees, ends_of
from workbench.curves.face_graph import FaceGraph
from workbench.curves.terrain import Terrain

# A bandwidth of link costs 1 + d², where d is its distance from the nearest point, so an empty gap of 10
# costs about 90. Each end pays up to this: a branch's side, a tip, and a tip that points along the link.
FROM_SIDE, FROM_TIP, STRAIGHT_ON = 12.0, 20.0, 90.0
# A tip is the last three bandwidths of a branch. It points as the last ten do, give or take 60°.
TIP, HEADING, AHEAD = 3.0, 10.0, 0.5
# A link's ends are this far apart, and the way by its middle is at most this much longer than straight.
# Otherwise it only leaves a branch to come back to it.
SHORTEST_LINK, MOST_BENT = 2.0, 1.3
# The way round by the network must be this many times the link, plus the rim of the smallest cell.
# Between two sides it must be more, or every bend would be cut off.
DETOUR, SIDE_DETOUR, SMALLEST_CELL = 2.0, 6.0, 14.0


class Candidates(NamedTuple):
    """Each link's middle edge, the two faces it joins, and its cost. `previous` leads back from a face."""

    middles: Ints
    ends: Ints
    costs: Floats
    previous: Ints


def linked(terrain: Terrain, network: Mask, patchy: bool) -> Mask:
    """The network and its links. Unless the data are `patchy`, a link runs straight on and closes a cell."""
    mesh = terrain.mesh
    middles, ends, costs, previous = _candidates(terrain, network)
    chords = (mesh.centroids(ends[:, 1]) - mesh.centroids(ends[:, 0])) / terrain.h
    lengths, headings = norms(chords), _headings(terrain, network)[ends]
    at_tip: Mask = np.abs(headings).sum(axis=2) > 0
    onward = np.column_stack([dots(headings[:, 0], chords), dots(headings[:, 1], -chords)])
    ahead = onward > AHEAD * lengths[:, None]
    strain = costs / np.select([ahead, at_tip], [STRAIGHT_ON, FROM_TIP], FROM_SIDE).sum(axis=1)
    affordable = np.flatnonzero((strain < 1) & (patchy | ahead.any(axis=1)))
    least_detour = np.where(at_tip.any(axis=1), DETOUR, SIDE_DETOUR) * lengths + SMALLEST_CELL

    network, taken = network.copy(), np.zeros(len(mesh.faces), bool)
    graph = FaceGraph.of(mesh, network, terrain.steps)
    for k in affordable[np.argsort(strain[affordable])]:
        if (at_tip[k] & taken[ends[k]]).any():  # a tip goes on only once
            continue
        detour = graph.distance(*ends[k])
        if detour >= least_detour[k] and (patchy or detour < np.inf):
            taken[graph.within(2 * TIP, ends[k])] = True
            network[_way_back(terrain, middles[k], previous)] = True
            graph = FaceGraph.of(mesh, network, terrain.steps)
    return network


def _candidates(terrain: Terrain, network: Mask) -> Candidates:
    mesh = terrain.mesh
    costs, free = terrain.steps * (1 + terrain.emptiness**2), ~network & (mesh.edge_faces[:, 1] >= 0)
    spent, previous, territory = dijkstra(
        coo_array((costs[free], tuple(mesh.edge_faces[free].T)), shape=(len(mesh.faces),) * 2),
        directed=False,
        indices=np.flatnonzero(degrees(mesh, network)),
        min_only=True,
        return_predecessors=True,
        limit=STRAIGHT_ON,
    )
    costs += spent[mesh.edge_faces].sum(axis=1)
    sides = territory[mesh.edge_faces]
    middles = np.flatnonzero(free & np.isfinite(costs) & (sides[:, 0] != sides[:, 1]))
    first, middle, last = (
        mesh.centroids(sides[middles, 0]),
        mesh.middles(middles),
        mesh.centroids(sides[middles, 1]),
    )
    straight, bent = norms(last - first), norms(middle - first) + norms(last - middle)
    middles = middles[(straight > SHORTEST_LINK * terrain.h) & (bent < MOST_BENT * straight)]
    return Candidates(middles, sides[middles], costs[middles], previous)


def _headings(terrain: Terrain, network: Mask) -> Floats:
    """At each face of a tip, the direction in which its branch would go on; zero elsewhere."""
    mesh = terrain.mesh
    headings = np.zeros((len(mesh.faces), mesh.vertices.shape[1]))
    for edges in ends_of(mesh, network, degree=1):
        along = np.cumsum(terrain.steps[edges]) - terrain.steps[edges[0]]
        stretch = mesh.middles(edges[along < HEADING])
        # From mean to mean, since the tip itself often hooks to one side of its band.
        heading = stretch[: (len(stretch) + 1) // 2].mean(axis=0) - stretch[len(stretch) // 2 :].mean(axis=0)
        headings[mesh.edge_faces[edges[along < TIP]]] = unit(heading[None])
    return headings


def _way_back(terrain: Terrain, middle: int, previous: Ints) -> list[int]:
    """The edges of a link: its middle one, and those from each side of it to the network."""
    mesh, edges = terrain.mesh, [middle]
    for face in mesh.edge_faces[middle]:
        while previous[face] >= 0:
            edges.extend(set(mesh.face_edges[face]) & set(mesh.face_edges[previous[face]]))
            face = previous[face]
    return edges
