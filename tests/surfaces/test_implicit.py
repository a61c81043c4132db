import numpy as np
import pytest
from surfaces import shapes

import workbench as wb
from workbench._arrays import norms, unit
from workbench.surfaces import marching, triangles

DIRECTIONS = shapes.sphere_cloud(500)
NEAR = DIRECTIONS * np.random.default_rng(0).uniform(0.96, 1.04, (500, 1))


@pytest.fixture
def small_grids(monkeypatch):
    monkeypatch.setattr(marching, "GRIDS", (24, 48, 96))


def height(points):
    return norms(points) - 1


@pytest.mark.parametrize(
    ("psi", "tolerance"),
    [
        (height, 1e-6),
        (lambda p: -1e-200 * height(p), 1e-6),
        (lambda p: 1e200 * height(p), 1e-6),
        (lambda p: height(p) * np.exp(8 * p[:, 0]), 1e-6),
        (lambda p: norms(p) ** 30 - 1, 1e-6),
        (lambda p: list(height(p)), 1e-6),
        # These have no usable gradient, so the triangles stand in.
        (lambda p: np.tanh(1e4 * height(p)), 3e-3),
        (lambda p: np.sign(height(p)), 3e-3),
    ],
)
def test_any_function_with_the_same_zero_set_gives_the_same_surface(psi, tolerance):
    surface = wb.ImplicitSurface(psi, (-1.2, 1.2))
    feet = surface.project(NEAR)
    np.testing.assert_allclose(feet, DIRECTIONS, atol=tolerance)
    assert np.abs(np.einsum("ntm,nm->nt", surface.frames(feet), DIRECTIONS)).max() < 20 * tolerance


@pytest.mark.parametrize(
    ("radius", "centre", "reach"), [(1, 0, 1), (1, 0, 30), (1e-7, 0, 2e-7), (6371e3, 0, 7e6), (50, 4e6, 60)]
)
def test_bounds_may_be_tight_or_loose_at_any_scale_and_place(radius, centre, reach):
    surface = wb.ImplicitSurface(lambda p: norms(p - centre) - radius, (centre - reach, centre + reach))
    assert surface.size == pytest.approx(radius, rel=0.01)
    assert triangles.euler_characteristic(surface.faces) == 2
    np.testing.assert_allclose(
        (surface.embed(centre + radius * NEAR) - centre) / radius, DIRECTIONS, atol=1e-4
    )


def test_the_bounds_cut_the_surface_and_psi_is_never_asked_beyond_them():
    dome = wb.ImplicitSurface(lambda p: height(p) + 0 * np.sqrt(p[:, 2] - 0.5), ([-1, -1, 0.5], [1, 1, 1.1]))
    feet = dome.project(unit(np.c_[shapes.COS, shapes.SIN, np.full(len(shapes.T), 0.55)]))
    np.testing.assert_allclose(
        feet, np.c_[0.75**0.5 * np.c_[shapes.COS, shapes.SIN], 0.5 + 0 * shapes.T], atol=2e-3
    )
    assert np.isfinite(dome.frames(feet)).all()
    assert triangles.euler_characteristic(dome.coarse_mesh(feet)[1]) == 1


def test_the_grid_is_refined_until_it_separates_a_thin_fold(small_grids):
    shell = wb.ImplicitSurface(lambda p: np.abs(height(p)) - 0.025, (-1.1, 1.1))
    assert triangles.euler_characteristic(shell.faces) == 4
    for radius, sheet in [(0.995, 0.975), (1.005, 1.025)]:
        np.testing.assert_allclose(shell.project(radius * DIRECTIONS), sheet * DIRECTIONS, atol=1e-5)


def test_a_gradient_that_vanishes_on_the_surface_still_gives_its_position():
    surface = wb.ImplicitSurface(lambda p: height(p) ** 3, (-1.2, 1.2))
    np.testing.assert_allclose(surface.project(NEAR), DIRECTIONS, atol=3e-3)


def test_a_knife_edge_is_accepted():
    lens = wb.ImplicitSurface(lambda p: norms(np.abs(p) + np.array([0, 0, 0.9])) - 1, (-0.5, 0.5))
    assert triangles.euler_characteristic(lens.faces) == 2


@pytest.mark.parametrize(
    ("psi", "bounds", "message"),
    [
        (height, (2, 3), r"no zero set between \[2.0, 2.0, 2.0\].*2.46..4.2"),
        (lambda p: height(p) ** 2, (-2, 2), "negative on one side"),
        (lambda p: np.abs(height(p)) - 0.005, (-2, 2), "sheets closer together than"),
        (lambda p: p**2 - 1, (-2, 2), r"one value per point.*\(576, 3\) to \(576, 3\)"),
        (lambda p: np.linalg.norm(p) - 1, (-2, 2), "axis=1"),
        (lambda x, y, z: x, (-2, 2), r"must take one \(n, 3\) array"),
        (lambda p: np.where(p[:, 0] > 1, np.nan, height(p)), (-2, 2), "psi is nan at"),
        (np.ones((4, 4, 4)), (-2, 2), "must be a function"),
        (height, (2, -2), "low below high"),
        (height, [(-2, 2)] * 3, r"bounds must be \(low, high\)"),
        (height, (-np.inf, np.inf), "bounds must be"),
        (height, 2, "bounds must be"),
    ],
)
def test_bad_input_is_refused_with_the_cause(small_grids, psi, bounds, message):
    with pytest.raises(ValueError, match=message):
        wb.ImplicitSurface(psi, bounds)
