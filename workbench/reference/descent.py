"""Gradient descent of the energy on a narrow band (Liu et al., sections 3, 4.5 and 4.6.1)."""

from collections.abc import Iterator

import numpy as np

from workbench._arrays import Floats, Ints, Mask
from workbench._compiled import kernel
from workbench.reference.regularise import extend, reinitialise
from workbench.reference.tube import Tube

# The local level set of Peng et al. (1999): full speed within 2 cells of the curve, fading to 0 at 4.
FULL_SPEED_CELLS, BAND_CELLS = 2, 4
# The half-width of the smoothed Dirac δ in equation (5).
DELTA_CELLS = 1.5
# Δt = dx² / (STABILITY · diffusivity). The paper's 2 is the limit in one dimension; in three it is 6.
STABILITY = 6.5
# γ₂ is unbounded as the curve aligns, so this share of the length is added to ∫(n·p)² ds.
MISALIGNMENT_FLOOR = 0.01


def descend(
    tube: Tube, phi: Floats, movable: Mask, d: Floats, p: Floats, power: float, alignment: float
) -> Iterator[float]:
    """Yield the energy (5) and take one step of Algorithm 2, in place, until the curve vanishes.

    `movable` is where ρ < 0, for the open curves of Algorithm 3. The paper regularises φ elsewhere
    too, but that rounds off the corner at each end and lets the ends wander.
    """
    dx, neighbours, core, outward = tube.dx, tube.neighbours, tube.core, tube.outward
    width, cost, b = BAND_CELLS * dx, d**power, np.zeros_like(p)
    band = np.arange(len(phi))
    while True:
        band = _narrow_band(phi, band, neighbours, width)
        free = band[movable[band]]
        moving = free[core[free]]
        length, mismatch, misalignment = _line_integrals(phi, moving, tube.psi, cost, p, neighbours, dx)
        if length < dx:
            return
        yield mismatch ** (1 / power) + alignment * misalignment**0.5

        gamma_1 = mismatch ** (1 / power - 1) / power
        pull = alignment / (2 * np.sqrt(misalignment + MISALIGNMENT_FLOOR * length))  # λγ₂
        speed = _cut_off(np.abs(phi[moving]) / dx)
        rate = gamma_1 * diffusion(phi, moving, cost, neighbours, dx)
        if alignment:
            fill_alignment_vectors(b, phi, band, p, neighbours, dx)
            rate += pull * mixed_diffusion(phi, moving, b, p, neighbours, dx)
        time_step = dx**2 / (STABILITY * max(gamma_1 * (speed * cost[moving]).max(), 2 * pull))
        phi[moving] += time_step * speed * rate  # equation (7)

        reinitialise(phi, moving, neighbours, dx)
        extend(phi, free, outward, neighbours, dx)


def _cut_off(cells: Floats) -> Floats:
    """A smooth step from 1 at `FULL_SPEED_CELLS` down to 0 at `BAND_CELLS`."""
    t = np.clip((BAND_CELLS - cells) / (BAND_CELLS - FULL_SPEED_CELLS), 0, 1)
    return t * t * (3 - 2 * t)


@kernel
def _narrow_band(phi: Floats, previous: Ints, neighbours: Ints, width: float) -> Ints:
    """The nodes with |φ| < width, and their neighbours. Clamps φ to ±width, in place."""
    member = np.zeros(len(phi), dtype=np.bool_)
    for node in previous:
        if abs(phi[node]) < width:
            for axis in range(3):
                member[neighbours[node, axis, 0]] = member[neighbours[node, axis, 1]] = True
            member[node] = True
        else:
            phi[node] = np.sign(phi[node]) * width
    return np.flatnonzero(member)


@kernel
def _gradient(phi: Floats, node: int, neighbours: Ints, dx: float) -> tuple[float, float, float]:
    return (
        (phi[neighbours[node, 0, 1]] - phi[neighbours[node, 0, 0]]) / (2 * dx),
        (phi[neighbours[node, 1, 1]] - phi[neighbours[node, 1, 0]]) / (2 * dx),
        (phi[neighbours[node, 2, 1]] - phi[neighbours[node, 2, 0]]) / (2 * dx),
    )


@kernel
def _line_integrals(
    phi: Floats, nodes: Ints, psi: Floats, cost: Floats, p: Floats, neighbours: Ints, dx: float
) -> tuple[float, float, float]:
    """∫ ds, ∫ dᵖ ds and ∫ (n·p)² ds along the curve, as the volume integrals of equation (5)."""
    width = DELTA_CELLS * dx
    length = mismatch = misalignment = 0.0
    for node in nodes:
        if abs(phi[node]) < width and abs(psi[node]) < width:
            x, y, z = _gradient(phi, node, neighbours, dx)
            slope = np.sqrt(x * x + y * y + z * z)
            deltas = (1 + np.cos(np.pi * phi[node] / width)) * (1 + np.cos(np.pi * psi[node] / width))
            ds = deltas / (2 * width) ** 2 * slope * dx**3
            if ds > 0:
                length += ds
                mismatch += cost[node] * ds
                misalignment += ((x * p[node, 0] + y * p[node, 1] + z * p[node, 2]) / slope) ** 2 * ds
    return length, mismatch, misalignment


@kernel
def diffusion(phi: Floats, nodes: Ints, a: Floats, neighbours: Ints, dx: float) -> Floats:
    """∇·(a∇φ), with `a` averaged to the half-way points."""
    result = np.empty(len(nodes))
    for k, node in enumerate(nodes):
        total = 0.0
        for axis in range(3):
            for side in range(2):
                other = neighbours[node, axis, side]
                total += (a[node] + a[other]) / 2 * (phi[other] - phi[node])
        result[k] = total / dx**2
    return result


@kernel
def fill_alignment_vectors(
    b: Floats, phi: Floats, nodes: Ints, p: Floats, neighbours: Ints, dx: float
) -> None:
    """Set b = p + Pp = 2p − (n·p)n at `nodes`, with n = ∇φ."""
    for node in nodes:
        n = _gradient(phi, node, neighbours, dx)
        along = n[0] * p[node, 0] + n[1] * p[node, 1] + n[2] * p[node, 2]
        for axis in range(3):
            b[node, axis] = 2 * p[node, axis] - along * n[axis]


@kernel
def mixed_diffusion(phi: Floats, nodes: Ints, b: Floats, p: Floats, neighbours: Ints, dx: float) -> Floats:
    """∇·(b (p·∇φ)), as the nine terms ∂ᵢ(bᵢ pⱼ ∂ⱼφ) of section 4.6.1."""
    result = np.empty(len(nodes))
    for k, node in enumerate(nodes):
        total = 0.0
        for i in range(3):
            for side in range(2):
                other = neighbours[node, i, side]
                half_way = (b[node, i] * p[node, i] + b[other, i] * p[other, i]) / 2
                total += half_way * (phi[other] - phi[node])
                for j in ((i + 1) % 3, (i + 2) % 3):
                    across = phi[neighbours[other, j, 1]] - phi[neighbours[other, j, 0]]
                    total += (2 * side - 1) * b[other, i] * p[other, j] * across / 4
        result[k] = total / dx**2
    return result
