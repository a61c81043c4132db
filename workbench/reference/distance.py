"""The distance to the data along the surface, and its smoothing (Liu et al., sections 4.1 and 4.2)."""

from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, Mask
from workbench._compiled import kernel
from workbench.reference.tube import Tube

# Data fall between nodes, so every node whose foot is this many cells from a point starts exact.
SOURCE_CELLS = 1.5
# Sweeping stops when no value moves by this share of a cell, far below its first-order error.
SWEEP_TOLERANCE = 1e-3
# Stands in for the paper's ∞, which equation (10) cannot average. In units of the surface's size.
UNREACHED = 100.0


def geodesic_distance(tube: Tube, points: Floats) -> Floats:
    """g of equation (4) at every node, by fast sweeping (Algorithm 1)."""
    g: Floats = KDTree(points).query(tube.feet, distance_upper_bound=SOURCE_CELLS * tube.dx)[0]
    free, core, outward = np.isinf(g), tube.core, tube.outward
    g[free] = UNREACHED
    orders = [np.lexsort((tube.cells * signs).T[::-1]) for signs in product((1, -1), repeat=3)]
    orders = [order[free[order]] for order in orders]
    change = np.inf
    while change > SWEEP_TOLERANCE * tube.dx:
        change = max(_sweep(g, order, core, outward, tube.neighbours, tube.dx) for order in orders)
    return g


def smoothed_distance(tube: Tube, g: Floats, sigma: float) -> Floats:
    """d of equation (11): a Gaussian mean of g over the core, extended to the outer layer."""
    total, weight = (
        gaussian_filter(tube.box(tube.core * values), sigma / tube.dx, mode="constant")
        for values in (g, np.ones_like(g))
    )
    d, at = g.copy(), tuple(tube.cells[tube.core].T)
    d[tube.core] = total[at] / weight[at]
    inside_first = np.argsort(np.abs(tube.psi))
    outer = inside_first[~tube.core[inside_first]]
    _sweep(d, outer, tube.core, tube.outward, tube.neighbours, tube.dx)
    return d


@kernel
def _sweep(g: Floats, order: Ints, core: Mask, outward: Floats, neighbours: Ints, dx: float) -> float:
    """One Gauss–Seidel pass, in place. Returns the largest change."""
    change = 0.0
    for node in order:
        if core[node]:
            value = min(g[node], _godunov(g, node, neighbours, dx))
        else:
            value = _upwind_mean(g, node, outward, neighbours)
        change = max(change, abs(value - g[node]))
        g[node] = value
    return change


@kernel
def _godunov(g: Floats, node: int, neighbours: Ints, dx: float) -> float:
    """Equation (8) in three dimensions: solve Σ max(g − gₘᵢₙ, 0)² = dx² over the axes."""
    a = min(g[neighbours[node, 0, 0]], g[neighbours[node, 0, 1]])
    b = min(g[neighbours[node, 1, 0]], g[neighbours[node, 1, 1]])
    c = min(g[neighbours[node, 2, 0]], g[neighbours[node, 2, 1]])
    a, b = min(a, b), max(a, b)
    b, c = min(b, c), max(b, c)
    a, b = min(a, b), max(a, b)
    value = a + dx
    if value > b:
        value = (a + b + np.sqrt(2 * dx**2 - (a - b) ** 2)) / 2
    if value > c:
        value = (a + b + c + np.sqrt(3 * dx**2 - (a - b) ** 2 - (b - c) ** 2 - (a - c) ** 2)) / 3
    return float(value)


@kernel
def _upwind_mean(g: Floats, node: int, outward: Floats, neighbours: Ints) -> float:
    """Equation (10), which solves outward·∇g = 0."""
    total = weight = 0.0
    for axis in range(3):
        speed = outward[node, axis]
        total += abs(speed) * g[neighbours[node, axis, int(speed < 0)]]
        weight += abs(speed)
    return total / weight
