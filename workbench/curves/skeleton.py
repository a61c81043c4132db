"""Stage 5: the network of ridges that the data support. This decides the topology."""

from functools import cached_property

import numpy as np

from workbench._arrays import Ints, Mask
from workbench.curves.chains import prune
from workbench.curves.crests import stands_out
from workbench.curves.support import supported
from workbench.curves.terrain import IN_GAP, ON_CREST, Terrain

# A gap is closed if the loop's radius is this many times the gap's half-width: 45° of a circle.
CLOSURE = 2.5
# A loop with no gap needs a hollow this much more remote than its rim; noise makes shallower ones.
HOLLOW = 2.0
# When a loop is demanded, this many of the deepest hollows are tried.
HOLLOWS_TRIED = 5


class Skeleton(Terrain):
    """The loops and paths that the terrain's ridges offer."""

    @cached_property
    def network(self) -> Mask:
        """Every supported branch and loop."""
        crossed = self.ridges.tree.copy()
        crossed[self._persistent_closers()] = True
        return supported(self, crossed)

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

    def _persistent_closers(self) -> Ints:
        closers, hollows = self.ridges.closers, self.ridges.hollows
        weakest, radius = self.edge_remoteness[closers], self.remoteness[hollows]
        for k in np.flatnonzero(hollows < 0):
            radius[k] = self.gains[self.cycle_of(closers[k], self.ridges.tree)].sum() / (2 * np.pi)
        rim = np.exp(self.heights[closers])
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
