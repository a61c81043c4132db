"""Networks: which loose ends are linked, dropped or left, and that branches stay connected."""

import numpy as np
import pytest
from sklearn.datasets import make_moons

import workbench as wb
from workbench.datasets import earthquakes

NOISE = 0.012


def fit(*parts):
    return wb.PrincipalFlow(wb.Plane(), topology="network").fit(np.vstack(parts))


def band(rng, start, stop):
    step = np.subtract(stop, start)
    return rng.normal(start + rng.random((int(600 * np.hypot(*step)), 1)) * step, NOISE)


def ring(rng, radius, gaps=0):
    """With some evenly spaced gaps, each 0.16 long."""
    turn = rng.uniform(0, 2 * np.pi, int(4000 * radius))
    if gaps:
        turn = turn[radius * ((turn - 0.5) % (2 * np.pi / gaps)) > 0.16]
    return rng.normal(radius * np.c_[np.cos(turn), np.sin(turn)], NOISE)


def loose_branches(flow):
    """Those with a junction at one end only."""
    met = np.bincount(np.concatenate(flow.junction_branches_), minlength=len(flow.curves_))
    return [curve for curve, count in zip(flow.curves_, met, strict=True) if count == 1]


@pytest.mark.parametrize("seed", range(3))
def test_a_network_of_unequal_densities_and_widths(seed):
    rng = np.random.default_rng(seed)
    arms = [(0.5, 60_000, 0.02), (2.4, 2000, 0.04), (4.6, 60, 0.01)]
    points = [
        rng.random((n, 1)) * [np.cos(angle), np.sin(angle)] + rng.normal(0, width, (n, 2))
        for angle, n, width in arms
    ]
    flow = wb.PrincipalFlow(wb.Plane(), topology="network").fit(np.vstack(points))
    assert flow.junction_branches_ == [(0, 1, 2)]
    np.testing.assert_allclose([curve.length for curve in flow.curves_], 1, atol=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_two_moons_are_not_joined(seed):
    flow = fit(make_moons(2000, noise=0.07, random_state=seed)[0])
    np.testing.assert_allclose([curve.length for curve in flow.curves_], [np.pi, np.pi], rtol=0.05)


def test_a_loose_end_closes_a_cell_of_a_network():
    rng = np.random.default_rng(0)
    chord = rng.normal(np.c_[rng.uniform(-0.3, 0.16, 300), np.zeros(300)], NOISE)
    flow = fit(ring(rng, 0.3), chord)
    assert flow.junction_branches_ == [(0, 1, 2), (0, 1, 2)]


@pytest.mark.parametrize("seed", range(3))
def test_a_comb_keeps_its_spine_and_its_teeth_stay_apart(seed):
    rng = np.random.default_rng(seed)
    teeth = [band(rng, (x, 0), (x, 0.5)) for x in (-0.16, 0, 0.16)]
    flow = fit(band(rng, (-0.6, 0), (0.6, 0)), *teeth)
    assert (len(flow.junctions_), len(loose_branches(flow))) == (3, 5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("gaps", "loose"), [(0, [0.6, 0.14]), (5, [0.6])])
def test_a_short_branch_is_a_stub_only_in_patchy_data(gaps, loose, seed):
    rng = np.random.default_rng(seed)
    flow = fit(ring(rng, 1, gaps), band(rng, (1, 0), (1.14, 0)), band(rng, (-1, 0), (-1.6, 0)))
    np.testing.assert_allclose([curve.length for curve in loose_branches(flow)], loose, atol=0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("gaps", "strays", "junctions"), [(5, [1.1], 2), (5, [], 1), (0, [1.1], 1)])
def test_a_stray_carries_a_branch_over_a_long_gap_only_in_patchy_data(gaps, strays, junctions, seed):
    rng = np.random.default_rng(seed)
    branch, beyond_the_gap = band(rng, (-1, 0), (-1.6, 0)), band(rng, (1.2, 0), (2.2, 0))
    flow = fit(ring(rng, 1, gaps), branch, beyond_the_gap, np.outer(strays, [1, 0]))
    assert len(flow.junctions_) == junctions


@pytest.mark.parametrize("seed", [None, 0, 1, 2])
def test_the_world_has_no_stubs_and_no_broken_junctions(seed):
    events = earthquakes()
    events = events if seed is None else events.sample(frac=0.9, random_state=seed)
    flow = wb.PrincipalFlow(wb.Globe(), topology="network").fit(events)
    assert min(map(len, flow.junction_branches_)) >= 3
    assert all(curve.length > 1400 for curve in loose_branches(flow))
