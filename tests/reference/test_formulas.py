"""The paper's formulas, checked against direct computation."""

import numpy as np
import pytest

from workbench.reference import arc, arc_energy, mismatch


@pytest.mark.parametrize("w", [-5, -1, -0.2])
def test_the_arc_energy_is_the_mismatch_of_the_arc(w):
    assert mismatch(arc(w), arc(0, n=5000)) == pytest.approx(arc_energy(w), rel=1e-4)


def test_equation_7_is_the_variation_of_the_alignment_term_but_the_printed_integrals_are_not():
    x, y = np.meshgrid(*2 * [np.linspace(-2, 2, 401)], indexing="ij")
    phi, h = np.hypot(x, 1.3 * y + 1e-3) - 1, np.sin(2 * x + y + 0.4)
    p = np.array([np.cos(x + y + 0.3), np.sin(x + y + 0.3)])

    def divergence(field):
        return np.gradient(field[0], 0.01, axis=0) + np.gradient(field[1], 0.01, axis=1)

    def parts(phi):
        gradient = np.array(np.gradient(phi, 0.01))
        slope = np.hypot(*gradient)
        return np.exp(-((phi / 0.2) ** 2)), slope, gradient / slope, (gradient * p).sum(axis=0) / slope

    def energy(phi):
        delta, slope, _, c = parts(phi)
        return np.sum(c**2 * delta * slope)

    variation = (energy(phi + 1e-6 * h) - energy(phi - 1e-6 * h)) / 2e-6
    delta, _, n, c = parts(phi)
    tangential = p - c * n
    equation_7 = delta * divergence((p + tangential) * c)
    printed = 2 * c * divergence(delta * tangential) + delta * divergence(c * n)
    corrected = divergence(2 * c * delta * tangential) + delta * divergence(c**2 * n)
    assert -np.sum(equation_7 * h) == pytest.approx(variation, rel=0.01)
    assert -np.sum(corrected * h) == pytest.approx(variation, rel=0.01)
    assert -np.sum(printed * h) != pytest.approx(variation, rel=0.5)


def test_theorem_4_1_fails_on_data_to_one_side():
    t = np.linspace(0.01, 0.6, 200)
    along, down = np.sin(t), 1 - np.cos(t)  # from the pole of the unit sphere
    assert (along > np.sqrt(2) * down).all()  # the theorem's condition
    offsets = np.column_stack([along, down])
    p = np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    assert np.degrees(np.arcsin(abs(p[1]))) == pytest.approx(13, abs=0.5)
