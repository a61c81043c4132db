"""The principal direction p of the data near each point: section 4.3, with the covariance centred."""

import numpy as np

from workbench._arrays import Floats
from workbench.curves.clutter import Sites
from workbench.curves.mesh import Mesh
from workbench.surfaces import Surface

# At one site to a bandwidth-sized cell, this many cover a stretch of band about twice as long as wide.
NEIGHBOURS = 60
# Sparse data have few sites; then the stretch stops at this many bandwidths.
RADIUS = 7.0


def principal_directions(surface: Surface, sites: Sites) -> tuple[Floats, Floats]:
    """The signal sites, and the direction at each, scaled by how line-like the data are there (0 to 1)."""
    points = sites.sample.points[sites.signal]
    distances, neighbours = sites.tree.query(points, np.arange(min(NEIGHBOURS, len(sites.sample))) + 1)
    weights = sites.sample.weights[neighbours] * np.maximum(
        1 - (distances / (RADIUS * sites.bandwidth)) ** 2, 0
    )
    frames = surface.frames(points)
    offsets = (sites.sample.points[neighbours] - points[:, None]) @ frames.transpose(0, 2, 1)
    z = offsets[..., 0] + 1j * offsets[..., 1]
    z -= np.average(z, axis=1, weights=weights, keepdims=True)
    # In the complex plane, Σz² / Σ|z|² has twice the long axis's angle and size (e₁ − e₂) / (e₁ + e₂).
    axis = np.sqrt((weights * z * z).sum(axis=1) / ((weights * np.abs(z) ** 2).sum(axis=1) + 1e-300))
    return points, axis.real[:, None] * frames[:, 0] + axis.imag[:, None] * frames[:, 1]


def direction_tensors(surface: Surface, sites: Sites, mesh: Mesh) -> Floats:
    """p pᵀ at each vertex, copied outward from the nearest site, where the paper draws p at random."""
    points, directions = principal_directions(surface, sites)
    copied = directions[mesh.spread(mesh.locate(points), np.zeros(len(points)))[1]]
    tensors: Floats = copied[:, :, None] * copied[:, None, :]
    starts, neighbours, _ = mesh.rings
    for _ in range(2):  # the flow differentiates these, so take the steps out
        tensors = np.add.reduceat(tensors[neighbours], starts[:-1]) / np.diff(starts)[:, None, None]
    return tensors
