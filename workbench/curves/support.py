"""Which ridges to keep: the rules against hair, swarms and false bridges. Lengths are in bandwidths."""

import numpy as np

from workbench._arrays import Ints, Mask, norms
from workbench.curves.chains import Chain, degrees, ends_of, prune, trace
from workbench.curves.crests import is_a_crest
from workbench.curves.polyline import Polyline
from workbench.curves.terrain import IN_GAP, VALLEY, Terrain

# A shorter twig is the flank of the band it grows from, as is one whose tip stays this near it.
SHORTEST_BRANCH, NEAREST_TIP = 6.0, 4.0
# A shorter piece on its own is a swarm.
SHORTEST_PIECE = 10.0
# A loop, or the way from a junction out along a branch, may be this much gap.
MOST_GAP = 0.5
# A link between junctions with this much of its length on a crest is kept, however crowded its flanks.
SOLID = 0.9
# But one this short may be a rung between two bands. It is doubted if the log density on it sags this far
# below both ends, and dropped if it sags more than a true branch does between its crowded junctions.
LONGEST_RUNG, SLIGHT_SAG, DEEP_SAG = 14.0, 0.3, 1.2
# A band ends short of a junction if, within this many bandwidths of it, its density halves from its least.
APPROACH, DIP = 8.0, np.log(2)


def supported(terrain: Terrain, crossed: Mask) -> Mask:
    """What the data support of some ridges, with no hair and no bridge between pieces."""
    while True:
        crossed = _open_gaps(terrain, without_twigs(terrain, crossed))
        counts = degrees(terrain.mesh, crossed)
        chains = trace(terrain.mesh, crossed)
        twigs = [chain for chain in chains if chain.is_twig(counts)]
        doomed = [edges for chain in twigs for edges in _unsupported(terrain, chain, crossed, counts)]
        doomed = doomed or [
            edges for chain in chains for edges in _unsupported(terrain, chain, crossed, counts)
        ]
        if not doomed:
            return crossed
        crossed[np.concatenate(doomed)] = False


def parted(terrain: Terrain, network: Mask) -> Mask:
    """The network, cut wherever an even band ends just short of the side of another."""
    cuts = []
    for edges in ends_of(terrain.mesh, network, degree=3):
        along, heights = np.cumsum(terrain.steps[edges]), terrain.heights[edges]
        approach, band = along < APPROACH, (along > APPROACH) & (along < along[-1] - APPROACH / 2)
        if band.any() and heights[approach].min(initial=np.inf) < heights[band].min() - DIP:
            cuts.append(edges[np.argmin(heights[approach])])
    apart = network.copy()
    apart[cuts] = False
    return supported(terrain, apart) if cuts else network


def without_twigs(terrain: Terrain, crossed: Mask) -> Mask:
    return prune(terrain.mesh, crossed, terrain.gains, SHORTEST_BRANCH)


def _open_gaps(terrain: Terrain, crossed: Mask) -> Mask:
    """Cut every gap that no loop needs."""
    bridges = crossed & terrain.gaps
    if bridges.any():
        crossed = without_twigs(terrain, crossed & ~(bridges & ~terrain.cycles(crossed)))
    return crossed


def _unsupported(terrain: Terrain, chain: Chain, crossed: Mask, counts: Ints) -> list[Ints]:
    """The runs of a chain's edges that should go."""
    edges, length = chain.edges, terrain.steps[chain.edges].sum()
    forks = [not chain.closed and counts[face] == 3 for face in (chain.first, chain.last)]
    for fork, order in zip(forks, (edges, edges[::-1]), strict=True):
        lead = order[np.cumsum(terrain.gains[order]) < SHORTEST_BRANCH / 2]
        if fork and terrain.gaps[lead].any() and terrain.steps[lead].sum() > MOST_GAP * length:
            return [lead]

    line = Polyline(terrain.mesh.middles(edges), False)
    if not chain.closed and not all(forks) and (turns := _u_turns(terrain, line, edges)).any():
        return [edges[turns]]

    if chain.closed:
        plausible = terrain.steps[edges] @ terrain.gaps[edges] <= MOST_GAP * length
    elif not any(forks):
        plausible = length >= SHORTEST_PIECE
    elif not all(forks):
        tip = chain.last if forks[0] else chain.first
        plausible = length > LONGEST_RUNG or _clearance(terrain, tip, edges, crossed) >= NEAREST_TIP
    elif length < LONGEST_RUNG and (sag := _sag(terrain, edges)) > SLIGHT_SAG:
        plausible = sag < DEEP_SAG
    elif terrain.gains[edges].sum() > SOLID * length:
        return []
    else:
        plausible = True
    on_data = terrain.edge_remoteness[edges] < IN_GAP
    stays = plausible and is_a_crest(terrain.surface, terrain.sites, line, on_data, alone=not any(forks))
    return [] if stays else [edges]


def _sag(terrain: Terrain, edges: Ints) -> float:
    """How deep a valley a link crosses, as between two parallel bands."""
    heights = terrain.heights[edges]
    return float(min(heights[0], heights[-1]) - heights.min())


def _u_turns(terrain: Terrain, line: Polyline, edges: Ints) -> Mask:
    """Where a chain leaves the data and doubles back, from one band's end to its neighbour's."""
    reach = LONGEST_RUNG * terrain.h
    inner = (line.arc > reach) & (line.arc < line.length - reach)
    turns: Mask = inner & (terrain.edge_remoteness[edges] > VALLEY)
    if turns.any():
        turns[turns] = norms(line.at(line.arc[turns] + reach) - line.at(line.arc[turns] - reach)) < reach
    return turns


def _clearance(terrain: Terrain, tip: int, twig: Ints, crossed: Mask) -> float:
    """How far the face at a twig's tip is from the rest of the network."""
    rest = crossed.copy()
    rest[twig] = False
    offsets = terrain.mesh.vertices[terrain.mesh.edges[rest, 0]] - terrain.mesh.centroids(np.array([tip]))
    return float(norms(offsets).min() / terrain.h)
