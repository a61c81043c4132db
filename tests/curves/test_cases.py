"""Fits to known curves: the paper's cases, harder ones, and each option that changes the result."""

import numpy as np
import pytest
from sklearn.datasets import make_moons

import workbench as wb
from workbench.datasets import FURTHER_CASES, PAPER_CASES, make_curves

# Tight bends, sparse stretches, gaps and clumps cost accuracy. Elsewhere the limit is 0.12 noise sd.
ROUGH = {"star": 0.16, "uneven-density": 0.14, "aftershocks": 0.3, "missing-corners": 1.2}


def fit(name, n=2000, seed=0, pinned=False, **options):
    """The fit, its mean error in noise sd, and whether its topology is right."""
    sample = make_curves(name, n, random_state=seed)
    flow = wb.PrincipalFlow(sample.surface, ends=sample.ends if pinned else None, **options).fit(
        sample.points
    )
    error = sample.error(flow.curves_)
    return flow, error.mean / sample.noise, error.same_topology


@pytest.mark.parametrize("name", PAPER_CASES + FURTHER_CASES)
def test_each_case_at_two_thousand_points(name):
    _, errors, right = zip(*(fit(name, seed=seed) for seed in range(20, 25)), strict=True)
    assert all(right)
    assert np.mean(errors) <= ROUGH.get(name, 0.12)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The data branch")
def test_topology_is_right_in_99_fits_of_100_and_error_falls_with_n():
    verdicts = []
    for name in PAPER_CASES + FURTHER_CASES:
        medians = []
        for n in (200, 2000, 20_000) if name in PAPER_CASES else (2000, 20_000):
            _, errors, right = zip(*(fit(name, n, seed) for seed in range(1000, 1010)), strict=True)
            verdicts += right
            medians.append(np.median(errors))
        assert medians == sorted(medians, reverse=True), name
    assert np.mean(verdicts) >= 0.99


@pytest.mark.parametrize("name", ["ellipse", "star", "open-c"])
def test_noise_free_points(name):
    sample = make_curves(name, 500, noise=0)
    flow = wb.PrincipalFlow(sample.surface).fit(sample.points)
    assert sample.error(flow.curves_).same_topology
    assert sample.error(flow.curves_).mean < 5e-4
    assert not flow.outliers_.any()


def test_a_curve_is_found_among_twice_as_many_outliers():
    sample = make_curves("ellipse", 6000, outliers=2 / 3)
    error = sample.error(wb.PrincipalFlow(sample.surface).fit(sample.points).curves_)
    assert error.same_topology
    assert error.mean < 0.2 * sample.noise


def test_refinement_removes_the_flows_bias():
    assert fit("star", 20_000)[1] < fit("star", 20_000, refine=False)[1] / 3


@pytest.mark.parametrize("name", ["open-c", "sine", "open-c-outliers"])
@pytest.mark.parametrize("start", ["data", "enclosing"])
def test_given_ends_stay_pinned(name, start):
    flow, error, right = fit(name, 500, pinned=True, start=start)
    assert right
    assert error < 0.2
    np.testing.assert_allclose(flow.curves_[0].points[[0, -1]], flow.ends, atol=1e-9)


@pytest.mark.parametrize("seed", range(20, 25))
def test_the_enclosing_front_splits_into_the_two_circles(seed):
    flow, error, right = fit("two-circles", 500, seed, start="enclosing")
    assert len(flow.history_[0].curves) == 1
    assert right
    assert error < 0.2


@pytest.mark.parametrize("name", ["star", "ellipse-outliers", "torus-loop", "plane-ellipse"])
def test_the_enclosing_front_reaches_the_data(name):
    _, error, right = fit(name, start="enclosing")
    assert right
    assert error < 0.2


def test_a_start_curve_of_the_users():
    turn = np.linspace(0, 2 * np.pi, 12)
    flow, error, right = fit("ellipse", start=np.c_[0.8 * np.cos(turn), 0.8 * np.sin(turn), np.full(12, 0.6)])
    assert flow.history_[0].curves[0].length > 1.2 * flow.curves_[0].length
    assert right
    assert error < 0.12


def test_alignment_is_a_second_stage_that_squares_the_curve():
    def slant(flow):
        steps = np.abs(np.diff(flow.curves_[0].points[:, :2], axis=0))
        return steps.min(axis=1).sum() / steps.max(axis=1).sum()

    plain, aligned = (fit("missing-corners", 500, alignment=weight, refine=False)[0] for weight in (0, 1))
    stages = [step.stage for step in aligned.history_]
    assert stages == sorted(stages, key=["flow", "alignment"].index)
    energies = [step.energy for step in aligned.history_ if step.stage == "alignment"]
    assert energies[-1] < energies[0]
    assert slant(aligned) < slant(plain) / 2


@pytest.mark.parametrize("seed", range(20, 23))
def test_bridging_gaps_halves_the_error_at_missing_corners(seed):
    _, error, right = fit("missing-corners", 500, seed, bridge_gaps=True)
    assert right
    assert error < fit("missing-corners", 500, seed)[1] / 2


@pytest.mark.parametrize(("name", "topology"), [("ellipse", "open"), ("open-c", "closed")])
def test_topology_overrides_the_automatic_choice(name, topology):
    flow = fit(name, topology=topology)[0]
    assert [curve.closed for curve in flow.curves_] == [topology == "closed"]
    assert not flow.outliers_.mean() > 0.01


@pytest.mark.parametrize("seed", range(20, 23))
@pytest.mark.parametrize(("name", "branches"), [("y", (0, 1, 2)), ("figure-eight", (0, 0, 1, 1))])
def test_branches_meet_at_one_junction(name, branches, seed):
    flow, error, right = fit(name, seed=seed, topology="network")
    assert right
    assert error < 0.2
    assert flow.junction_branches_ == [branches]
    np.testing.assert_allclose(flow.junctions_, [[0, 0, 1]], atol=0.03)


@pytest.mark.parametrize("name", ["ellipse", "open-c", "two-circles", "loop-and-arc", "open-c-outliers"])
def test_a_network_of_plain_curves_is_what_auto_gives(name):
    network, auto = fit(name, topology="network")[0], fit(name)[0]
    assert network.junctions_.shape == (0, 3)
    assert [curve.length for curve in network.curves_] == [curve.length for curve in auto.curves_]


def test_auto_points_to_network_when_the_data_branch():
    with pytest.warns(UserWarning, match='The data branch.*topology="network"'):
        fit("y")


def ring(rng, n, radius, noise, centre=(0, 0)):
    turn = rng.uniform(0, 2 * np.pi, n)
    return rng.normal(centre + radius * np.c_[np.cos(turn), np.sin(turn)], noise)


def lengths_on_the_plane(*parts):
    return [curve.length for curve in wb.PrincipalFlow(wb.Plane()).fit(np.vstack(parts)).curves_]


@pytest.mark.parametrize(("radius", "noise"), [(0.9, 0.004), (0.15, 0.005)])
def test_bands_of_very_different_widths_are_both_found(radius, noise):
    rng = np.random.default_rng(0)
    lengths = lengths_on_the_plane(ring(rng, 1000, 1, 0.04), ring(rng, 1500, radius, noise, (3, 0)))
    np.testing.assert_allclose(lengths, [2 * np.pi, 2 * np.pi * radius], rtol=0.02)


@pytest.mark.parametrize("distraction", [np.random.default_rng(0).normal(0, 0.1, (1400, 2)), [[-9e8, -9e8]]])
def test_neither_a_heavy_blob_nor_a_far_stray_hides_a_ring(distraction):
    lengths = lengths_on_the_plane(ring(np.random.default_rng(0), 600, 1, 0.02), distraction)
    np.testing.assert_allclose(lengths, [2 * np.pi], rtol=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_parallel_bands_are_not_joined(seed):
    rng = np.random.default_rng(seed)
    bands = [rng.normal(np.c_[rng.random(1000), np.full(1000, height)], 0.01) for height in (0, 0.1)]
    np.testing.assert_allclose(lengths_on_the_plane(*bands), [1, 1], rtol=0.03)


@pytest.mark.parametrize(("n", "noise"), [(500, 0.05), (2000, 0.05), (2000, 0.07)])
def test_two_moons_are_two_curves(n, noise):
    for seed in range(4):
        moons = make_moons(n, noise=noise, random_state=seed)[0]
        np.testing.assert_allclose(lengths_on_the_plane(moons), [np.pi, np.pi], rtol=0.05)


@pytest.mark.parametrize("centre", [(3, 0), (1, 0)])
def test_a_swarm_with_most_of_the_points_neither_hides_a_ring_nor_becomes_a_curve(centre):
    rng = np.random.default_rng(0)
    lengths = lengths_on_the_plane(ring(rng, 600, 1, 0.03), rng.normal(centre, 0.06, (3000, 2)))
    np.testing.assert_allclose(lengths, [2 * np.pi], rtol=0.02)


def test_where_the_data_branch_auto_follows_the_most_points():
    rng = np.random.default_rng(0)
    arms = [((1, 0), 2000), ((-0.6, 0), 2000), ((0, 2), 300)]
    X = np.vstack([rng.normal(rng.random((n, 1)) * tip, 0.02) for tip, n in arms])
    with pytest.warns(UserWarning, match="The data branch"):
        np.testing.assert_allclose(lengths_on_the_plane(X), [1.6], rtol=0.03)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("n", "strays"), [(1500, 300), (8000, 400)])
def test_an_arc_does_not_run_on_from_stray_to_stray(n, strays, seed):
    rng = np.random.default_rng(seed)
    band = rng.normal(np.c_[rng.uniform(-0.8, 0.8, n), np.zeros(n)], 0.02)
    np.testing.assert_allclose(
        lengths_on_the_plane(band, rng.uniform(-1.4, 1.4, (strays, 2))), [1.6], atol=0.1
    )
