"""A network's loose ends: each is linked to another branch, dropped as a stub, or left as a true end.

How bold that is depends on the data. In an even band, where the points stop the curve stops. Patchy
data, such as earthquakes, fall silent along real branches and form clumps beside them.
"""

import numpy as np

from workbench._arrays import Mask, norms
from workbench.curves.chains import degrees, trace
from workbench.curves.links import linked
from workbench.curves.support import parted, without_twigs
from workbench.curves.terrain import Terrain

# Lengths here are in bandwidths. A silence is a stretch of ridge this far from every point.
SILENT = 1.5
# Data are patchy if they have this many silences this long. An even band's points are too close for one.
SILENCES, LONG_SILENCE = 3, 4.0
# A branch that reaches this far from its junction is more than a few clumps, however patchy the data.
LONGEST_STUB = 20.0
# With fewer points than this under a kernel, chance alone can halve the density beside a junction.
WELL_FILLED = 6.0


def tied_up(terrain: Terrain, network: Mask) -> Mask:
    """The network with its loose ends settled. One without junctions is left as it is."""
    if not terrain.has_junction(network):
        return network
    silent = trace(terrain.mesh, network & (terrain.emptiness > SILENT))
    silences = np.array([terrain.steps[chain.edges].sum() for chain in silent])
    patchy = bool((silences > LONG_SILENCE).sum() >= SILENCES)
    well_filled = np.median(terrain.heights[network]) > np.log(WELL_FILLED)
    if well_filled and not patchy and not terrain.has_junction(apart := parted(terrain, network)):
        return apart  # bands that only end near each other, such as two moons
    network = without_twigs(terrain, linked(terrain, network, patchy))
    if patchy:  # a branch no longer than the network's own gaps may be a chance clump
        network = _without_stubs(terrain, network, min(silences.max() + 2 * SILENT, LONGEST_STUB))
    return network


def _without_stubs(terrain: Terrain, network: Mask, least: float) -> Mask:
    """Drop the branches whose free end is within `least` of their junction.

    The shortest goes first, since that joins its two neighbours into one longer branch.
    """
    mesh, network = terrain.mesh, network.copy()
    while True:
        counts = degrees(mesh, network)
        twigs = [chain for chain in trace(mesh, network) if chain.is_twig(counts)]
        ends = np.array([(twig.first, twig.last) for twig in twigs], int).reshape(-1, 2)
        reaches = norms(mesh.centroids(ends[:, 0]) - mesh.centroids(ends[:, 1])) / terrain.h
        if reaches.min(initial=np.inf) >= least:
            return network
        network[twigs[np.argmin(reaches)].edges] = False
