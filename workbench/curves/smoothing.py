"""A penalised least-squares fit on a chain of nodes, with its smoothness chosen by likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpbsv

from workbench._arrays import Floats, Ints
from workbench._compiled import kernel

# Penalty over data weight per node, in logarithms. Past 10¹¹ the Cholesky factor loses its digits.
LOG_STRENGTHS = np.log(10) * np.arange(-2, 11.1, 0.75)


@dataclass(frozen=True, eq=False)
class Rows:
    """Equations Σₖ coefficients[i, k] f[first[i] + k] ≈ targets[i]. On a loop, indices wrap round."""

    first: Ints
    coefficients: Floats
    targets: Floats
    weights: Floats

    def normal_equations(self, place: Ints, depth: int) -> tuple[Floats, Floats]:
        return _normal_equations(self.first, self.coefficients, self.targets, self.weights, place, depth)


def smooth(
    data: list[Rows], penalty: Rows, size: int, closed: bool, pinned: list[int], most_freedom: float
) -> tuple[Floats, float]:
    """The f, 0 at `pinned`, that minimises data misfit plus μ times penalty misfit; and its freedom.

    Data weights are inverse variances. μ maximises the restricted likelihood, among those that
    leave at most `most_freedom` effective degrees of freedom.
    """
    # Taking a loop's nodes alternately from both ways round keeps its matrix banded.
    nodes = np.arange(size)
    place = np.minimum(2 * nodes, 2 * (size - nodes) - 1) if closed else nodes
    depth = (penalty.coefficients.shape[1] - 1) * (2 if closed else 1) + 1
    fit, fit_side = map(
        np.add.reduce, zip(*(rows.normal_equations(place, depth) for rows in data), strict=True)
    )
    rough, rough_side = penalty.normal_equations(place, depth)
    typical = fit[:, 0].mean()
    fit[place[pinned], 0] += 1e6 * typical * size
    rough[:, 0] *= 1 + 1e-14  # rounding must not make the penalty indefinite
    rough_now = penalty.weights @ penalty.targets**2

    def solve(log_strength: float) -> tuple[Floats, float, float]:
        strength = typical * np.exp(log_strength)
        side = fit_side + strength * rough_side
        factor, shift, _ = dpbsv((fit + strength * rough).T, side, lower=1, overwrite_ab=1)
        return shift, strength * rough_now - side @ shift, 2 * np.log(factor[0]).sum()

    misfit, log_determinant = np.array([solve(strength)[1:] for strength in LOG_STRENGTHS]).T
    rank = size - (1 if closed else penalty.coefficients.shape[1] - 1)
    deviance = misfit + log_determinant - rank * LOG_STRENGTHS
    # d log det / d log μ = size − trace of the hat matrix.
    freedom = size - np.gradient(log_determinant, LOG_STRENGTHS)
    least = np.interp(-most_freedom, -freedom, LOG_STRENGTHS)
    chosen = max(_vertex_of_parabola(deviance), float(least))
    shift = solve(chosen)[0][place]
    shift[pinned] = 0
    return shift, float(np.interp(chosen, LOG_STRENGTHS, freedom))


def _vertex_of_parabola(deviance: Floats) -> float:
    best = int(np.argmin(deviance))
    if best in (0, len(deviance) - 1):
        return float(LOG_STRENGTHS[best])
    left, middle, right = deviance[best - 1 : best + 2]
    step = LOG_STRENGTHS[1] - LOG_STRENGTHS[0]
    return float(LOG_STRENGTHS[best] + step * (left - right) / (2 * (left - 2 * middle + right)))


@kernel
def _normal_equations(
    first: Ints, coefficients: Floats, targets: Floats, weights: Floats, place: Ints, depth: int
) -> tuple[Floats, Floats]:
    """AᵀWA, with row i holding the diagonal entry and those below it, and AᵀW·targets."""
    size = len(place)
    bands, side = np.zeros((size, depth)), np.zeros(size)
    for row in range(len(first)):
        for a in range(coefficients.shape[1]):
            i, weighted = place[(first[row] + a) % size], weights[row] * coefficients[row, a]
            side[i] += weighted * targets[row]
            for b in range(coefficients.shape[1]):
                j = place[(first[row] + b) % size]
                if j >= i:
                    bands[i, j - i] += weighted * coefficients[row, b]
    return bands, side
