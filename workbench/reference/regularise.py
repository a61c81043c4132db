"""Keeping φ a distance function that is constant across the tube (Liu et al., sections 4.4 and 4.6.2).

Both equations have the form φ_τ + H(∇φ) = 0, solved by WENO3 and TVD Runge–Kutta.
"""

from collections.abc import Callable

import numpy as np

from workbench._arrays import Floats, Ints
from workbench._compiled import kernel
from workbench.reference.tube import smooth_sign

# Δτ in cells; up to 1/3 is stable. Off a curved surface the two equations ask for different slopes,
# and their quarrel moves the curve, so reinitialisation takes a short step.
REINITIALISATION_STEP, EXTENSION_STEP = 0.1, 0.3
# The paper's δ in the WENO weights, in cells. A kink bends φ by 2 cells and is still detected. A tiny δ
# takes every inflection for a kink, loses an order there, and lets reinitialisation erode the curve.
WENO_DELTA = 0.5


def reinitialise(phi: Floats, nodes: Ints, neighbours: Ints, dx: float) -> None:
    """One step of equation (14), towards |∇φ| = 1, in place."""
    sign = smooth_sign(phi[nodes], dx)
    runge_kutta(
        phi, nodes, REINITIALISATION_STEP * dx, lambda: _eikonal_hamiltonian(phi, nodes, sign, neighbours, dx)
    )


def extend(phi: Floats, nodes: Ints, outward: Floats, neighbours: Ints, dx: float) -> None:
    """One step of equation (15), towards ∇φ·∇ψ = 0, in place.

    The paper prints sign(φ) in the velocity. Values must travel away from the surface on both
    sides of the curve, so `outward` is sign(ψ)∇ψ.
    """
    runge_kutta(phi, nodes, EXTENSION_STEP * dx, lambda: _advection(phi, nodes, outward, neighbours, dx))


def runge_kutta(phi: Floats, nodes: Ints, step: float, hamiltonian: Callable[[], Floats]) -> None:
    """Second-order TVD Runge–Kutta, in place: the mean of the start and two Euler steps from it."""
    start = phi[nodes]
    phi[nodes] = first = start - step * hamiltonian()
    phi[nodes] = (start + first - step * hamiltonian()) / 2


@kernel
def weno3(far: float, near: float, here: float, across: float, dx: float) -> float:
    """dx times the slope at `here`, from four values in a row, leaning on the side of `far`."""
    bend_behind = (WENO_DELTA * dx) ** 2 + (here - 2 * near + far) ** 2
    bend_here = (WENO_DELTA * dx) ** 2 + (across - 2 * here + near) ** 2
    omega = bend_here**2 / (bend_here**2 + 2 * bend_behind**2)  # 1 / (1 + 2γ²)
    return ((1 - omega) * (across - near) + omega * (3 * here - 4 * near + far)) / 2


@kernel
def _eikonal_hamiltonian(phi: Floats, nodes: Ints, sign: Floats, neighbours: Ints, dx: float) -> Floats:
    """sign·(|∇φ| − 1) by Lax–Friedrichs. The viscosity is local, |sign|, so the curve barely moves."""
    result = np.empty(len(nodes))
    for k, node in enumerate(nodes):
        squares = jumps = 0.0
        for axis in range(3):
            before, after = neighbours[node, axis, 0], neighbours[node, axis, 1]
            backward = weno3(phi[neighbours[before, axis, 0]], phi[before], phi[node], phi[after], dx)
            forward = -weno3(phi[neighbours[after, axis, 1]], phi[after], phi[node], phi[before], dx)
            squares += ((forward + backward) / 2) ** 2
            jumps += (forward - backward) / 2
        result[k] = (sign[k] * (np.sqrt(squares) - dx) - abs(sign[k]) * jumps) / dx
    return result


@kernel
def _advection(phi: Floats, nodes: Ints, velocity: Floats, neighbours: Ints, dx: float) -> Floats:
    """velocity·∇φ. For a linear Hamiltonian, local Lax–Friedrichs is the upwind slope."""
    result = np.empty(len(nodes))
    for k, node in enumerate(nodes):
        total = 0.0
        for axis in range(3):
            side = int(velocity[node, axis] < 0)
            near, across = neighbours[node, axis, side], neighbours[node, axis, 1 - side]
            slope = weno3(phi[neighbours[near, axis, side]], phi[near], phi[node], phi[across], dx)
            total += abs(velocity[node, axis]) * slope
        result[k] = total / dx
    return result
