"""Free ends that run on past their band, from stray to stray."""

import numpy as np

from workbench._arrays import Mask, norms
from workbench.curves.chains import ends_of
from workbench.curves.support import supported
from workbench.curves.terrain import Terrain

# The background's density β at a free end is read from this many strays. A path that picks its way among
# them meets about 1.4 √β for each unit of length, and a lucky one more; a band must hold this many √β.
STRAYS, THREADING = 20, 4.0


def without_tails(terrain: Terrain, network: Mask) -> Mask:
    """Cut each free end back to where it holds more points than the background offers."""
    ends = list(ends_of(terrain.mesh, network, degree=1))
    if not ends:
        return network
    strays = terrain.sites.sample[~terrain.bands(network)[terrain.homes]]
    if len(strays) < STRAYS:
        return network
    tails = np.zeros_like(network)
    for edges in ends:
        distances = norms(strays.points - terrain.mesh.middles(edges[:1])) / terrain.h
        nearest = np.argsort(distances)[:STRAYS]
        background = STRAYS / (np.pi * distances[nearest[-1]] ** 2)
        by_chance = THREADING * np.sqrt(background) * np.median(strays.weights[nearest])
        # A point on the path adds √(2π) to the integral of the density along it.
        met = np.exp(terrain.heights[edges]) / np.sqrt(2 * np.pi)
        surplus = np.cumsum([0, *terrain.steps[edges] * (met - by_chance)])
        tails[edges[: np.argmin(surplus)]] = True
    return supported(terrain, network & ~tails) if tails.any() else network
