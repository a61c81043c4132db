"""Stage 6: the curves that the flow starts from, chosen from the skeleton."""

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from workbench._arrays import Floats, Ints, Mask, norms
from workbench.curves.chains import prune
from workbench.curves.face_graph import FaceGraph
from workbench.curves.field import Field
from workbench.curves.front import Front
from workbench.curves.loose_ends import tied_up
from workbench.curves.mesh import Mesh
from workbench.curves.persistence import spanning_tree
from workbench.curves.results import NoCurve
from workbench.curves.skeleton import Skeleton
from workbench.curves.support import parted, supported
from workbench.curves.tails import without_tails

# A piece that branches is drawn as loops if they are this long beside its main path.
LOOP_PREFERENCE = 0.7


def start_from_data(skeleton: Skeleton, topology: str) -> tuple[Front, float]:
    """The front for a topology, and the share of the skeleton that it leaves out."""
    if topology == "network":
        crossed = network = tied_up(skeleton, without_tails(skeleton, skeleton.network))
    elif topology == "closed":
        network = skeleton.loops()
        crossed = _without_junctions(skeleton, network, closed=True)
    else:
        network = skeleton.network if topology == "auto" else supported(skeleton, skeleton.ridges.tree)
        crossed = network = without_tails(skeleton, network)
        if skeleton.has_junction(network):  # what is kept must then stand without the rest
            network = parted(skeleton, network)
            crossed = supported(skeleton, _without_junctions(skeleton, network, closed=False))
    if not crossed.any():
        raise NoCurve(
            f"at bandwidth {skeleton.h:.3g} no band of points is both long and denser than its flanks"
        )
    followed = skeleton.gains[crossed].sum() / skeleton.gains[network].sum()
    return Front.across(skeleton.mesh, crossed), 1 - followed


def start_between(skeleton: Skeleton, ends: Floats) -> Front:
    pins = pins_at(skeleton.field, ends)
    crossed = skeleton.path(np.array(list(pins)))
    if not crossed.any():
        raise ValueError("The two ends lie on separate pieces of the surface, so no curve joins them.")
    return Front.across(skeleton.mesh, crossed, pins)


def pins_at(field: Field, ends: Floats) -> dict[int, Floats]:
    """The two ends, by the face that each lies in."""
    pins = dict(zip(faces_under(field.mesh, ends).tolist(), ends, strict=True))
    if len(pins) < 2 or norms(ends[0] - ends[1]) < field.bandwidth:
        raise ValueError(
            "The two ends are within a bandwidth of each other. For a loop, use topology='closed'."
        )
    return pins


def faces_under(mesh: Mesh, points: Floats) -> Ints:
    """For each point, the face round its nearest vertex whose centre is closest."""
    starts, _, ring_edges = mesh.rings
    found = []
    for point, vertex in zip(points, mesh.locate(points), strict=True):
        faces = mesh.edge_faces[ring_edges[starts[vertex] : starts[vertex + 1]]].ravel()
        faces = faces[faces >= 0]
        found.append(faces[np.argmin(norms(mesh.centroids(faces) - point))])
    return np.array(found)


def _without_junctions(skeleton: Skeleton, network: Mask, closed: bool) -> Mask:
    """Each piece of the network reduced to its separate loops, or else to its path past the most points."""
    mesh, gains = skeleton.mesh, skeleton.gains
    if not skeleton.has_junction(network):
        return network
    edges = np.flatnonzero(network)
    edges = edges[np.argsort(-skeleton.heights[edges])]
    tree = spanning_tree(mesh, edges)
    passed = gains * np.exp(skeleton.heights)  # in proportion to the points passed
    graph = FaceGraph.of(mesh, tree, passed + 1e-9)
    count, pieces = connected_components(graph.weights, directed=False)

    tips = np.unique(pieces, return_index=True)[1]
    ends = []
    for _ in range(2):  # in a tree, the farthest point from anywhere is an end of the heaviest path
        order = np.lexsort((dijkstra(graph.weights, directed=False, indices=tips, min_only=True), pieces))
        tips = order[np.cumsum(np.bincount(pieces)) - 1]
        ends.append(graph.faces[tips])
    paths = prune(mesh, tree, gains, np.inf, keep=np.concatenate(ends))

    loops = np.zeros_like(network)
    cycles = [skeleton.cycle_of(closer, tree) for closer in edges[~tree[edges]]]
    for cycle in sorted(cycles, key=lambda cycle: -gains[cycle].sum()):
        if not (cycle & loops).any():
            loops |= cycle

    piece_of = pieces[np.searchsorted(graph.faces, mesh.edge_faces[edges, 0])]
    in_loops, in_paths = (np.bincount(piece_of, (gains * chosen)[edges], count) for chosen in (loops, paths))
    crossed = np.zeros_like(network)
    crossed[edges] = np.where(
        (closed | (in_loops >= LOOP_PREFERENCE * in_paths))[piece_of], loops[edges], paths[edges]
    )
    return crossed
