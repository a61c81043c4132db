"""Stage 5: the network of ridges that the data support. This decides the topology."""

import numpy as np

from workbench._arrays import Floats, Ints, Mask, unit
from workbench.curves.chains import Chain, degrees, prune, trace
from workbench.curves.clutter import Sites
from workbench.curves.field import Field
from workbench.curves.persistence import find_ridges
from workbench.curves.polyline import Polyline
from workbench.surfaces import Surface

# Lengths here are in bandwidths.
# Along a curve, density may fall by a factor e in this distance and still count as its crest.
FADE = 3.0
# Remoteness is 1 on a crest, and the distance to the data far from one.
ON_CREST, IN_GAP = 1.7, 3.0
# A shorter twig is the flank of the band it grows from.
SHORTEST_BRANCH = 6.0
# A shorter piece on its own is a swarm.
SHORTEST_PIECE = 10.0
# A gap is closed if the loop's radius is this many times the gap's half-width: 45° of a circle.
CLOSURE = 2.5
# The cosine of 40°.
AIM = 0.77
SIDE = 3
K = 4
Z = 3
SKIP = 0.8
TW = 1
# Distances from a crest at which the density should have dropped, for narrow bands to wide.
FLANKS = np.array([3.0, 5.0, 8.0, 13.0])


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
        self.empty = (self.remoteness > IN_GAP) & (field.within_reach > 0)
        self.gaps = self.empty[mesh.edges[:, 0]] & self.empty[mesh.edges[:, 1]]
        # A curve advances about half an edge's length for each edge it crosses.
        self.steps = mesh.lengths / (2 * h)
        self.gains = self.steps * (self.edge_remoteness < ON_CREST)

    def network(self, loops: bool = True) -> Mask:
        """Every supported branch and, if wanted, loop, with no hair and no bridge between pieces."""
        crossed = self.ridges.tree.copy()
        if loops:
            crossed[self.persistent_closers()] = True
        crossed = self._open_gaps(self._pruned(crossed))
        while True:
            counts = degrees(self.mesh, crossed)
            chains = trace(self.mesh, crossed)
            twigs = [c for c in chains if not c.closed and counts[c.first] != counts[c.last]]
            doomed = [edges for chain in twigs for edges in self._unsupported(chain, counts)]
            doomed = doomed or [edges for chain in chains for edges in self._unsupported(chain, counts)]
            if not doomed:
                return crossed
            crossed[np.concatenate(doomed)] = False
            crossed = self._open_gaps(self._pruned(crossed))

    def loops(self) -> Mask:
        """The persistent loops or, failing any, the one that comes nearest."""
        crossed = self.cycles(self.network())
        if not crossed.any():
            closers, hollows = self.ridges.closers, self.ridges.hollows
            depths = np.where(hollows < 0, 0, self.remoteness[hollows] - self.edge_remoteness[closers])
            handles = closers[hollows < 0]
            candidates = np.concatenate([handles, closers[np.argsort(-depths)[:5]]])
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
        rim, centre = (
            np.exp(self.mesh.on_edges(self.field.log_density)[closers]),
            np.exp(self.field.log_density[hollows]),
        )
        wide = (radius > CLOSURE * weakest) | ((weakest < IN_GAP) & (radius > weakest + 2))
        # With many points, even a hollow too small to be empty is certain.
        certain = (hollows >= 0) & (weakest < ON_CREST) & _stands_out(rim / 2, centre)
        return closers[wide | certain]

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

    def _unsupported(self, chain: Chain, counts: Ints) -> list[Ints]:
        """The runs of a chain's edges that should go."""
        edges, steps = chain.edges, self.steps[chain.edges]
        forks = [not chain.closed and counts[face] == 3 for face in (chain.first, chain.last)]
        # A gap may join an end to the side of a curve only if the end points at it.
        for fork, order in zip(forks, (edges, edges[::-1]), strict=True):
            lead = order[np.cumsum(self.gains[order]) < SHORTEST_BRANCH / 2]
            if fork and self.gaps[lead].any() and not self._aims_at_start(order, len(lead)):
                return [lead]
        if not chain.closed and not any(forks) and steps.sum() < SHORTEST_PIECE:
            return [edges]
        if all(forks) and self.gains[edges].sum() > SKIP * steps.sum():
            return []
        return [] if self._is_a_crest(chain, alone=not any(forks)) else [edges]

    def _aims_at_start(self, edges: Ints, lead: int) -> bool:
        """Whether a chain, past its first `lead` edges, runs straight on for as long again."""
        line = self._line(edges)
        gap = line.arc[min(lead, len(edges) - 1)]
        start, tip, behind = line.at(np.array([0, gap, 2 * gap]))
        return bool(
            SIDE * gap < line.length
            or (2 * gap < line.length and unit(tip - start) @ unit(behind - tip) > AIM)
        )

    def _line(self, edges: Ints) -> Polyline:
        return Polyline(self.mesh.vertices[self.mesh.edges[edges]].mean(axis=1), False)

    def _is_a_crest(self, chain: Chain, alone: bool) -> bool:
        """Whether the density along a chain is well above that on both sides of it."""
        if len(chain.edges) < 3:
            return False
        jagged = self._line(chain.edges)
        line = jagged.resampled(self.surface, max(2 * self.h, jagged.length / 48))
        on_data = (
            np.interp(
                np.linspace(0, jagged.length, len(line.points)), jagged.arc, self.edge_remoteness[chain.edges]
            )
            < IN_GAP
        )
        if not on_data.any():
            return False
        normals = line.normals(self.surface)[on_data]
        # A blob is a crest too, seen from farther off than it is long.
        flanks = FLANKS[: max(1, np.searchsorted(FLANKS, line.length / self.h / 3))] if alone else FLANKS
        offsets = self.h * np.concatenate([[0], flanks, -flanks])
        probes = line.points[on_data] + offsets[:, None, None] * normals
        levels = self.sites.density(probes.reshape(-1, probes.shape[-1])).reshape(len(offsets), -1)
        centre, (left, right) = np.median(levels[0]), np.median(levels[1:], axis=1).reshape(2, -1)
        if not alone:
            means = np.log1p(levels).mean(axis=1)
            centre, sides = (
                np.expm1(means[0]),
                np.expm1(np.sort(means[1:].reshape(2, -1), axis=1)[:, :K].mean(axis=1)),
            )
            side = sides.mean() if TW else sides.max()
            return bool(centre > 1.5 * side + Z * np.sqrt(side))
        enough = levels[0].sum() / len(on_data) * line.length / (2 * self.h) > 6
        return bool(enough and _stands_out(centre, max(left.min(), right.min())))


def _stands_out(count: Floats, background: Floats) -> Mask:
    """Whether a kernel count exceeds a background by half, and by three standard errors."""
    return count > 1.5 * background + 3 * np.sqrt(background)
