"""Stage 5: the network of ridges that the data support. This decides the topology."""

from functools import cached_property

import numpy as np

from workbench._arrays import Ints, Mask, norms
from workbench.curves.chains import Chain, degrees, prune, trace
from workbench.curves.clutter import Sites
from workbench.curves.crests import is_a_crest, stands_out
from workbench.curves.field import Field
from workbench.curves.persistence import find_ridges
from workbench.curves.polyline import Polyline
from workbench.surfaces import Surface

# Lengths here are in bandwidths.
# Along a curve, density may fall by a factor e in this distance and still count as its crest.
FADE = 3.0
# Remoteness is 1 on a crest, and the distance to the data far from one.
ON_CREST, VALLEY, IN_GAP = 1.7, 2.0, 3.5
# A gap is this many times as remote as the ridges' emptiest tenth: narrow in an even band, wide in a patchy one.
# That is judged on branches of this length, which strays do not form.
PATCHY, BACKBONE = 2.2, 40.0
# A shorter twig is the flank of the band it grows from, as is one whose tip stays this near it.
SHORTEST_BRANCH, NEAREST_TIP = 6.0, 4.0
# A shorter piece on its own is a swarm.
SHORTEST_PIECE = 10.0
# A gap is closed if the loop's radius is this many times the gap's half-width: 45° of a circle.
CLOSURE = 2.5
# A loop with no gap needs a hollow this much more remote than its rim; noise makes shallower ones.
HOLLOW = 2.0
# A loop, or the way from a junction out along a branch, may be this much gap.
MOST_GAP = 0.5
# A link between junctions with this much of its length on a crest is kept, however crowded its flanks.
SOLID = 0.9
# But one this short, on which the log density sags this far below both ends, is a rung between two bands.
LONGEST_RUNG, SAG = 14.0, 0.3
# When a loop is demanded, this many of the deepest hollows are tried.
HOLLOWS_TRIED = 5


class Skeleton:
    """Ridges of the density, measured against the nearest crest so that sparse stretches count too."""

    def __init__(self, surface: Surface, sites: Sites, field: Field) -> None:
        self.surface, self.sites, self.field = surface, sites, field
        mesh, h = self.mesh, self.h = field.mesh, field.bandwidth
        self.ridges = find_ridges(mesh, field.log_density)

        peaks = np.flatnonzero(field.log_density > 0)
        crest = -mesh.spread(peaks, -FADE * h * field.log_density[peaks])[0] / (FADE * h)
        self.remoteness = np.sqrt(1 + 2 * np.maximum(np.maximum(crest, 0) - field.log_density, 0))
        self.edge_remoteness = mesh.on_edges(self.remoteness)
        # A curve advances about half an edge's length for each edge it crosses.
        self.steps = mesh.lengths / (2 * h)
        self.gains = self.steps * (self.edge_remoteness < ON_CREST)

        along = self.edge_remoteness[prune(mesh, self.ridges.tree, self.gains, BACKBONE)]
        patchiness = np.quantile(along[along < IN_GAP], 0.9) if (along < IN_GAP).any() else ON_CREST
        self.empty = (self.remoteness > PATCHY * patchiness) & (field.within_reach > 0)
        self.gaps = self.empty[mesh.edges[:, 0]] & self.empty[mesh.edges[:, 1]]

    @cached_property
    def network(self) -> Mask:
        """Every supported branch and loop."""
        crossed = self.ridges.tree.copy()
        crossed[self.persistent_closers()] = True
        return self.supported(crossed)

    def supported(self, crossed: Mask) -> Mask:
        """What the data support of some ridges, with no hair and no bridge between pieces."""
        crossed = self._open_gaps(self._pruned(crossed))
        while True:
            counts = degrees(self.mesh, crossed)
            chains = trace(self.mesh, crossed)
            twigs = [c for c in chains if not c.closed and counts[c.first] != counts[c.last]]
            doomed = [edges for chain in twigs for edges in self._unsupported(chain, crossed, counts)]
            doomed = doomed or [
                edges for chain in chains for edges in self._unsupported(chain, crossed, counts)
            ]
            if not doomed:
                return crossed
            crossed[np.concatenate(doomed)] = False
            crossed = self._open_gaps(self._pruned(crossed))

    def loops(self) -> Mask:
        """The persistent loops or, failing any, the one that comes nearest."""
        crossed = self.cycles(self.network)
        if not crossed.any():
            closers, hollows = self.ridges.closers, self.ridges.hollows
            depths = np.where(hollows < 0, 0, self.remoteness[hollows] - self.edge_remoteness[closers])
            handles = closers[hollows < 0]
            candidates = np.concatenate([handles, closers[np.argsort(-depths)[:HOLLOWS_TRIED]]])
            cycles = [self.cycle_of(closer, self.ridges.tree) for closer in candidates]
            crossed = max(cycles, key=lambda cycle: self.gains[cycle].sum(), default=crossed)
        return crossed

    def path(self, faces: Ints) -> Mask:
        """The way along the ridges between two faces."""
        return prune(self.mesh, self.ridges.tree, self.gains, np.inf, keep=faces)

    def cycles(self, crossed: Mask) -> Mask:
        """What is left when every free end is peeled away."""
        return prune(self.mesh, crossed, self.gains, np.inf)

    def persistent_closers(self) -> Ints:
        closers, hollows = self.ridges.closers, self.ridges.hollows
        weakest, radius = self.edge_remoteness[closers], self.remoteness[hollows]
        for k in np.flatnonzero(hollows < 0):
            radius[k] = self.gains[self.cycle_of(closers[k], self.ridges.tree)].sum() / (2 * np.pi)
        rim = np.exp(self.mesh.on_edges(self.field.log_density)[closers])
        centre = np.exp(self.field.log_density[hollows])
        wide = (radius > CLOSURE * weakest) | ((weakest < IN_GAP) & (radius > weakest + HOLLOW))
        # With many points, even a hollow too small to be empty is certain, if half its rim stands out.
        certain = (hollows >= 0) & (weakest < ON_CREST) & stands_out(rim / 2, centre)
        persistent: Ints = closers[wide | certain]
        return persistent

    def cycle_of(self, closer: int, tree: Mask) -> Mask:
        crossed = tree.copy()
        crossed[closer] = True
        return self.cycles(crossed)

    def _pruned(self, crossed: Mask) -> Mask:
        return prune(self.mesh, crossed, self.gains, SHORTEST_BRANCH)

    def _open_gaps(self, crossed: Mask) -> Mask:
        """Cut every gap that no loop needs."""
        bridges = crossed & self.gaps
        if bridges.any():
            crossed = self._pruned(crossed & ~(bridges & ~self.cycles(crossed)))
        return crossed

    def _unsupported(self, chain: Chain, crossed: Mask, counts: Ints) -> list[Ints]:
        """The runs of a chain's edges that should go."""
        edges, length = chain.edges, self.steps[chain.edges].sum()
        forks = [not chain.closed and counts[face] == 3 for face in (chain.first, chain.last)]
        for fork, order in zip(forks, (edges, edges[::-1]), strict=True):
            lead = order[np.cumsum(self.gains[order]) < SHORTEST_BRANCH / 2]
            if fork and self.gaps[lead].any() and self.steps[lead].sum() > MOST_GAP * length:
                return [lead]

        line = Polyline(self.mesh.vertices[self.mesh.edges[edges]].mean(axis=1), False)
        if not chain.closed and not all(forks) and (turns := self._u_turns(line, edges)).any():
            return [edges[turns]]

        if chain.closed:
            plausible = self.steps[edges] @ self.gaps[edges] <= MOST_GAP * length
        elif not any(forks):
            plausible = length >= SHORTEST_PIECE
        elif not all(forks):
            tip = chain.last if forks[0] else chain.first
            plausible = length > LONGEST_RUNG or self._clearance(tip, edges, crossed) >= NEAREST_TIP
        elif length < LONGEST_RUNG and self._sags(edges):
            plausible = False
        elif self.gains[edges].sum() > SOLID * length:
            return []
        else:
            plausible = True
        on_data = self.edge_remoteness[edges] < IN_GAP
        return (
            []
            if plausible and is_a_crest(self.surface, self.sites, line, on_data, not any(forks))
            else [edges]
        )

    def _sags(self, edges: Ints) -> bool:
        """Whether a link crosses a valley, as between two parallel bands."""
        heights = self.field.log_density[self.mesh.edges[edges]].mean(axis=1)
        return bool(min(heights[0], heights[-1]) - heights.min() > SAG)

    def _u_turns(self, line: Polyline, edges: Ints) -> Mask:
        """Where a chain leaves the data and doubles back, from one band's end to its neighbour's."""
        reach = LONGEST_RUNG * self.h
        inner = (line.arc > reach) & (line.arc < line.length - reach)
        turns: Mask = inner & (self.edge_remoteness[edges] > VALLEY)
        if turns.any():
            turns[turns] = norms(line.at(line.arc[turns] + reach) - line.at(line.arc[turns] - reach)) < reach
        return turns

    def _clearance(self, tip: int, twig: Ints, crossed: Mask) -> float:
        """How far the face at a twig's tip is from the rest of the network."""
        rest = crossed.copy()
        rest[twig] = False
        offsets = self.mesh.vertices[self.mesh.edges[rest, 0]] - self.mesh.centroids(np.array([tip]))
        return float(norms(offsets).min() / self.h)
