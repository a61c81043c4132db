"""Starts that ignore the skeleton: the paper's enclosing front, and a curve of the user's."""

from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from workbench._arrays import Floats, norms
from workbench.curves.field import Field
from workbench.curves.front import Front
from workbench.curves.polyline import Polyline
from workbench.curves.start import faces_under, pins_at
from workbench.surfaces import Surface

# The enclosing front starts this much farther out than the data, to be seen arriving.
ENCLOSING_MARGIN = 1.25
# A given curve is followed through this many points, and straight between them.
WAYPOINTS = 64


def start_enclosing(field: Field, points: Floats) -> Front:
    """The edge of a ball round all the points; if that holds the whole surface, of its emptiest spot."""
    mesh, centre = field.mesh, (points.min(axis=0) + points.max(axis=0)) / 2
    level = (
        norms(mesh.vertices - centre) - ENCLOSING_MARGIN * norms(points - centre).max() - 3 * field.bandwidth
    )
    if level.max() < mesh.spacing.max():
        emptiest = np.argmax(field.data_term)
        level = field.data_term[emptiest] / 2 - norms(mesh.vertices - mesh.vertices[emptiest])
    inside = (level < 0) & ~mesh.boundary
    return Front(mesh, inside[mesh.edges[:, 0]] != inside[mesh.edges[:, 1]], np.abs(level), inside=inside)


def enclosing_arc(field: Field, points: Floats, ends: Floats) -> Polyline:
    """Section 5's start: out from one end to the enclosing front, round the data, and in to the other."""
    ring = max(start_enclosing(field, points).strands(), key=lambda strand: strand.line.length)
    first, last = (int(np.argmin(norms(ring.line.points - end))) for end in ends)
    size = len(ring.fractions)
    sides = [(first + way * np.arange(way * (last - first) % size + 1)) % size for way in (1, -1)]
    facing = KDTree(ring.line.points).query(points)[1]
    side = max(sides, key=lambda side: np.isin(facing, side).sum())
    return Polyline(np.vstack([ends[0], ring.line.points[side], ends[1]]), False)


def start_along(surface: Surface, field: Field, lines: list[Polyline], ends: Floats | None) -> Front:
    """The front that follows the given curves from face to face."""
    mesh, pins = field.mesh, {} if ends is None else pins_at(field, ends)
    inner = np.flatnonzero(mesh.edge_faces[:, 1] >= 0)
    a, b = mesh.edge_faces[inner].T
    graph = coo_array(
        (norms(mesh.centroids(a) - mesh.centroids(b)), (a, b)), shape=(len(mesh.faces),) * 2
    ).tocsr()
    crossed = np.zeros(len(mesh.edges), bool)
    for line in lines:
        waypoints = line.resampled(surface, line.length / WAYPOINTS).path
        for source, face in pairwise(faces_under(mesh, waypoints)):
            limit = 4 * (norms(np.subtract(*mesh.centroids(np.array([source, face])))) + mesh.spacing.max())
            _, previous = dijkstra(graph, False, source, return_predecessors=True, limit=limit)
            while face != source:
                if previous[face] < 0:
                    raise ValueError(
                        "The start curve leaves the surface. Give it more points, all on the surface."
                    )
                crossed[np.intersect1d(mesh.face_edges[face], mesh.face_edges[previous[face]])] ^= True
                face = previous[face]
    return Front.across(mesh, crossed, pins)
