"""Each numerical scheme converges at its order, and each correction to one is needed."""

from functools import cache
from itertools import islice

import numpy as np
import pytest

from workbench._arrays import dots, norms, unit
from workbench.reference import descent, regularise
from workbench.reference.directions import centred_directions, printed_directions
from workbench.reference.distance import geodesic_distance, smoothed_distance
from workbench.reference.intersection import zero_curves, zero_surface
from workbench.reference.tube import Tube
from workbench.surfaces import Sphere

SPACINGS = (0.1, 0.07, 0.05)
POLE = np.array([[0.0, 0.0, 1.0]])


@cache
def tube_at(dx):
    return Tube.around(Sphere(), POLE, dx)


def core_of(tube):
    return np.flatnonzero(tube.core)


def colatitude(points):
    return np.arccos(unit(points)[:, 2])


def circle_radius(tube, phi):
    [line] = zero_curves(tube, zero_surface(tube), phi, np.full_like(phi, -1))
    assert line.closed
    return colatitude(line.points).mean()


def assert_converges(error, order, finally_below, spacings=SPACINGS):
    errors = [error(dx) for dx in spacings]
    assert np.polyfit(np.log(spacings), np.log(errors), 1)[0] > order
    assert errors[-1] < finally_below


def wave(nodes):
    """A smooth function, and its gradient."""
    k = np.array([1.0, 2.0, -1.5])
    return np.sin(nodes @ k), np.cos(nodes @ k)[:, None] * k


def test_fast_sweeping_is_first_order():
    def error(dx):
        tube = tube_at(dx)
        equator = np.column_stack([np.cos(t := np.linspace(0, 2 * np.pi, 2000)), np.sin(t), 0 * t])
        exact = np.abs(colatitude(tube.nodes) - np.pi / 2)
        return np.abs(geodesic_distance(tube, equator) - exact)[np.abs(tube.psi) < dx].mean()

    assert_converges(error, 0.85, 0.02)


def test_distance_goes_round_the_surface_and_out_to_the_wall():
    tube = tube_at(0.05)
    g = geodesic_distance(tube, POLE)
    assert g.max() == pytest.approx(np.pi, rel=0.06)  # the chord is 2
    d = smoothed_distance(tube, g, 0.05)
    assert np.abs(d - colatitude(tube.nodes))[~tube.core].max() < 0.25


def test_smoothing_lifts_the_distance_on_a_line_by_the_gaussian_mean():
    tube, sigma = tube_at(0.05), 0.15
    height = np.abs(tube.feet[:, 2])
    d = smoothed_distance(tube, height, sigma)
    assert d[height < 0.025].mean() == pytest.approx(sigma * np.sqrt(2 / np.pi), rel=0.05)


def test_weno_is_third_order():
    def error(dx):
        slopes = [regularise.weno3(*np.sin(x + dx * np.arange(-2, 2)), dx) / dx for x in range(7)]
        return np.abs(slopes - np.cos(np.arange(7))).max()

    assert_converges(error, 2.8, 2e-5)


def test_weno_does_not_reach_across_a_kink():
    assert regularise.weno3(-1.0, 0.0, -1.0, -2.0, 1.0) == pytest.approx(-1, abs=0.01)
    assert regularise.weno3(-2.0, -1.0, 0.0, -1.0, 1.0) == pytest.approx(1, abs=0.01)


def test_runge_kutta_is_second_order():
    def error(step):
        phi = np.ones(1)
        for _ in range(round(1 / step)):
            regularise.runge_kutta(phi, np.array([0]), step, phi.copy)
        return abs(phi[0] - np.exp(-1))

    assert_converges(error, 1.95, 1e-4, spacings=(0.1, 0.05, 0.025))


def test_diffusion_is_second_order():
    def error(dx):
        tube = tube_at(dx)
        (phi, gradient), a = wave(tube.nodes), np.exp(tube.nodes[:, 0])
        exact = a * (gradient[:, 0] - 7.25 * phi)
        return np.abs(descent.diffusion(phi, core_of(tube), a, tube.neighbours, dx) - exact[tube.core]).mean()

    assert_converges(error, 1.8, 0.005)


def test_the_alignment_term_is_second_order():
    def flux(nodes):
        n, p = wave(nodes)[1], np.cos(nodes[:, [1, 2, 0]])
        return dots(n, p)[:, None] * (2 * p - dots(n, p)[:, None] * n)

    def error(dx):
        tube = tube_at(dx)
        nodes, phi, p = tube.nodes, wave(tube.nodes)[0], np.cos(tube.nodes[:, [1, 2, 0]])
        exact = sum((flux(nodes + 1e-5 * e) - flux(nodes - 1e-5 * e)) @ e for e in np.eye(3)) / 2e-5
        b = np.zeros_like(p)
        descent.fill_alignment_vectors(b, phi, np.arange(len(phi)), p, tube.neighbours, dx)
        found = descent.mixed_diffusion(phi, core_of(tube), b, p, tube.neighbours, dx)
        return np.abs(found - exact[tube.core]).mean() / np.abs(exact).mean()

    assert_converges(error, 1.8, 0.02)


def test_the_energy_of_a_circle_is_its_line_integral():
    tube = tube_at(0.05)
    phi, length = colatitude(tube.nodes) - 0.7, 2 * np.pi * np.sin(0.7)
    across = unit(tube.gradient(phi))
    steps = descent.descend(tube, phi, np.isfinite(phi), np.full_like(phi, 3), across, 2, alignment=0.5)
    assert next(steps) == pytest.approx((3 + 0.5) * np.sqrt(length), rel=0.01)


def test_the_whole_scheme_finds_the_exact_minimiser_at_second_order():
    """For d² = 0.01 + (r − 0.8)², the best circle has the least d² sin r."""
    radii = np.linspace(0.5, 1, 100_001)
    best = radii[np.argmin((0.01 + (radii - 0.8) ** 2) * np.sin(radii))]

    def error(dx):
        tube = tube_at(dx)
        r = colatitude(tube.nodes)
        phi, d = r - 0.9, np.hypot(0.1, r - 0.8)
        list(islice(descent.descend(tube, phi, r >= 0, d, np.zeros((len(r), 3)), 2, 0), 400))
        return abs(circle_radius(tube, phi) - best)

    assert_converges(error, 1.5, 0.1 * SPACINGS[-1])


def test_reinitialisation_restores_the_slope_and_keeps_the_curve():
    tube = tube_at(0.05)
    phi = 1.5 * (colatitude(tube.nodes) - 0.5)
    for _ in range(100):
        regularise.reinitialise(phi, core_of(tube), tube.neighbours, tube.dx)
    near = (np.abs(phi) < 0.1) & (np.abs(tube.psi) < 0.05)
    assert np.median(norms(tube.gradient(phi))[near]) == pytest.approx(1, abs=0.05)
    assert circle_radius(tube, phi) == pytest.approx(0.5, abs=0.1 * tube.dx)


def extension_error(dx, printed=False):
    tube = tube_at(dx)
    exact = wave(tube.feet)[0]
    phi, outward = exact + tube.psi * (1 + tube.feet[:, 0]), tube.outward
    for _ in range(60):
        velocity = np.sign(phi)[:, None] * tube.normals if printed else outward
        regularise.extend(phi, np.arange(len(phi)), velocity, tube.neighbours, dx)
    return np.abs(phi - exact)[tube.core].mean()


def test_extension_carries_surface_values_outward():
    assert_converges(extension_error, 0.9, 0.005)


def test_extension_with_the_printed_sign_overwrites_the_surface():
    assert extension_error(0.1, printed=True) > 10 * extension_error(0.1)


@pytest.mark.parametrize(("divisor", "stable"), [(descent.STABILITY, True), (5.5, False), (2, False)])
def test_the_time_step_limit_is_a_sixth_and_not_a_half(divisor, stable):
    tube = tube_at(0.1)
    phi = np.random.default_rng(0).normal(size=len(tube.psi))
    nodes, a = np.arange(len(phi)), np.ones_like(phi)
    for _ in range(100):
        phi += tube.dx**2 / divisor * descent.diffusion(phi, nodes, a, tube.neighbours, tube.dx)
    assert (np.abs(phi).max() < 1) == stable


def test_equation_12_points_at_a_line_from_beyond_half_its_radius_unless_centred():
    tube, t = tube_at(0.05), np.linspace(-1, 1, 400)
    line = np.column_stack([np.sin(t), 0 * t, np.cos(t)])
    gaps = np.hypot(tube.nodes[:, 1], np.hypot(tube.nodes[:, 0], tube.nodes[:, 2]) - 1)
    on_top = (tube.feet[:, 2] > 0.95) & (np.abs(tube.feet[:, 0]) < 0.1)
    near, far = on_top & (gaps < 0.09), on_top & (gaps > 0.11) & (gaps < 0.19)
    printed, centred = (np.abs(f(tube, line, 0.2)[:, 0]) for f in (printed_directions, centred_directions))
    assert printed[near].min() > 0.9
    assert printed[far].max() < 0.3
    assert centred[near | far].min() > 0.98
