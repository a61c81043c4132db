"""Stage 2: tell the points that may belong to a curve from the background."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, Mask, dots
from workbench.curves.results import NoCurve
from workbench.curves.sample import Sample
from workbench.surfaces import Surface

# With one site to a bandwidth-sized cell, this many hold most of a kernel's mass.
NEIGHBOURS = 10
# Points that fill fewer cells than this are a blob.
FEWEST_SITES = 4
# The background is read this many bandwidths from the data, outside any band.
PROBE_DISTANCE, PROBES = 8.0, 200
# A site with less company than this has no neighbour within two bandwidths.
LEAST_COMPANY = 0.1
# A site and its neighbours in uniform noise are this thin about once in a hundred.
THIN_CHAIN = 0.12
# On a real chain, at least this share of a site's neighbours look thin as well.
CHAINED_NEIGHBOURS = 0.4
# In mean spacings. Random points on a line leave a gap of twice this once in 160,000.
REACH = 6.0
# A wider gap, in mean spacings, parts a clump from a far point: thin, but no chain.
WIDEST_GAP = 8.0
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False)
class Sites:
    """The sample pooled into cells one bandwidth wide.

    `signal` marks the sites that stand out from the background. `reach` is the gap that chance
    alone could leave beside a site on a sparse chain of points; it is 0 elsewhere.
    """

    sample: Sample
    tree: KDTree
    bandwidth: float
    signal: Mask
    reach: Floats

    def density(self, points: Floats) -> Floats:
        """The weight under a Gaussian kernel of height one, background included."""
        return _density(self.sample, self.bandwidth, *self.tree.query(points, _counting(self.sample)))


def find_sites(surface: Surface, sample: Sample, bandwidth: float) -> Sites:
    """A site is signal if it is crowded for the background's level, or lies on a chain of sites."""
    sites = sample.pooled(surface, bandwidth)
    if len(sites) < FEWEST_SITES:
        raise NoCurve(f"bandwidth {bandwidth:.3g} is as wide as the data. Lower it")
    tree, frames = KDTree(sites.points), surface.frames(sites.points)
    distances, neighbours = tree.query(sites.points, _counting(sites))
    company = _density(sites, bandwidth, distances, neighbours) - sites.squares / sites.weights

    origins = np.linspace(0, len(sites) - 1, PROBES).astype(int)
    turns = GOLDEN_ANGLE * np.arange(PROBES)[:, None]
    outward = np.cos(turns) * frames[origins, 0] + np.sin(turns) * frames[origins, 1]
    probes = surface.project(sites.points[origins] + PROBE_DISTANCE * bandwidth * outward)
    # A low quantile, because many probes land on another stretch of curve.
    background = np.quantile(_density(sites, bandwidth, *tree.query(probes, _counting(sites))), 1 / 3)
    # Above it by half and by four standard errors, since every site is tested.
    crowded = company > LEAST_COMPANY + 1.5 * background + 4 * np.sqrt(background)

    chained, spacing = _on_a_chain(
        (sites.points[neighbours] - sites.points[:, None]) @ frames.transpose(0, 2, 1)
    )
    chained &= sites.weights > LEAST_COMPANY
    chained &= chained[neighbours].mean(axis=1) > CHAINED_NEIGHBOURS
    if not (crowded | chained).any():
        raise NoCurve(f"at bandwidth {bandwidth:.3g} no points stand out from the background. Try another")
    reach = np.where(chained, REACH * spacing, 0)
    return Sites(sites, tree, bandwidth, crowded | chained, reach)


def _counting(sites: Sample) -> list[int]:
    return list(range(1, min(NEIGHBOURS + 1, len(sites)) + 1))


def _density(sites: Sample, bandwidth: float, distances: Floats, neighbours: Ints) -> Floats:
    return dots(sites.weights[neighbours], np.exp(-0.5 * (distances / bandwidth) ** 2))


def _on_a_chain(offsets: Floats) -> tuple[Mask, Floats]:
    """Whether each site and its neighbours, given as tangent offsets from it, string out along a line."""
    z = offsets[..., 0] + 1j * offsets[..., 1]
    z = z - z.mean(axis=1, keepdims=True)
    z = z * np.exp(-0.5j * np.angle((z * z).sum(axis=1, keepdims=True)))  # the long axis is now real
    thin = dots(z.imag, z.imag) < THIN_CHAIN * dots(z.real, z.real)
    along = np.sort(z.real, axis=1)
    gaps = np.diff(along, axis=1)
    # Of a few exponential gaps, all but the two widest average two thirds of the true mean.
    spacing = np.sort(gaps, axis=1)[:, :-2].mean(axis=1) * 1.5
    return thin & (gaps.max(axis=1) < WIDEST_GAP * spacing), spacing
