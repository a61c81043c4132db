"""The density as a landscape: where its crests run, and where they break off."""

from functools import cached_property

import numpy as np

from workbench._arrays import Floats, Ints, Mask, norms
from workbench.curves.chains import degrees, prune
from workbench.curves.clutter import Sites
from workbench.curves.field import Field
from workbench.curves.persistence import find_ridges
from workbench.surfaces import Surface

# Lengths here are in bandwidths.
# Along a curve, density may fall by a factor e in this distance and still count as its crest.
FADE = 3.0
# Remoteness is 1 on a crest, and the distance to the data far from one.
ON_CREST, VALLEY, IN_GAP = 1.7, 2.0, 3.5
# A gap is this many times as remote as the ridges' emptiest tenth: narrow in an even band, wide in a
# patchy one. That is judged on branches of this length, which strays do not form.
PATCHY, BACKBONE = 2.2, 40.0
# A point this far from every ridge is on none of their bands.
STRAY_DISTANCE = 5.0


class Terrain:
    """Ridges of the density, measured against the nearest crest so that sparse stretches count too.

    For each edge of the mesh, `heights` is the log density, `steps` is the length that a curve adds
    by crossing it, and `gains` is that length where the edge is on a crest.
    """

    def __init__(self, surface: Surface, sites: Sites, field: Field) -> None:
        self.surface, self.sites, self.field = surface, sites, field
        mesh, h = self.mesh, self.h = field.mesh, field.bandwidth
        self.ridges = find_ridges(mesh, field.log_density)

        peaks = np.flatnonzero(field.log_density > 0)
        crest = -mesh.spread(peaks, -FADE * h * field.log_density[peaks])[0] / (FADE * h)
        self.remoteness = np.sqrt(1 + 2 * np.maximum(np.maximum(crest, 0) - field.log_density, 0))
        self.edge_remoteness = mesh.on_edges(self.remoteness)
        self.heights = mesh.on_edges(field.log_density)
        # A curve advances about half an edge's length for each edge it crosses.
        self.steps = mesh.lengths / (2 * h)
        self.gains = self.steps * (self.edge_remoteness < ON_CREST)

        along = self.edge_remoteness[prune(mesh, self.ridges.tree, self.gains, BACKBONE)]
        patchiness = np.quantile(along[along < IN_GAP], 0.9) if (along < IN_GAP).any() else ON_CREST
        self.empty = (self.remoteness > PATCHY * patchiness) & (field.within_reach > 0)
        self.gaps = self.empty[mesh.edges[:, 0]] & self.empty[mesh.edges[:, 1]]

    @cached_property
    def homes(self) -> Ints:
        """The vertex nearest to each site, background included."""
        return self.mesh.locate(self.sites.sample.points)

    @cached_property
    def emptiness(self) -> Floats:
        """How far each edge is from the nearest site, background included."""
        mesh, points = self.mesh, self.sites.sample.points
        nearest = mesh.spread(self.homes, norms(points - mesh.vertices[self.homes]))[1]
        return mesh.on_edges(norms(mesh.vertices - points[nearest])) / self.h

    def bands(self, crossed: Mask) -> Mask:
        """Which vertices lie on the band of one of some ridges."""
        ridges = self.mesh.edges[crossed, 0]
        return self.mesh.spread(ridges, np.zeros(len(ridges)))[0] < STRAY_DISTANCE * self.h

    def has_junction(self, crossed: Mask) -> bool:
        return bool(degrees(self.mesh, crossed).max() == 3)

    def cycles(self, crossed: Mask) -> Mask:
        """What is left when every free end is peeled away."""
        return prune(self.mesh, crossed, self.gains, np.inf)
