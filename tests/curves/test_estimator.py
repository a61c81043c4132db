"""What `PrincipalFlow` promises its callers."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import workbench as wb
from workbench.curves import scale
from workbench.datasets import curve_error, make_curves

SPHERE, GLOBE = wb.Sphere(), wb.Globe()
ELLIPSE, SINE = make_curves("ellipse", 500), make_curves("sine", 500)
X, NOISE = ELLIPSE.points, ELLIPSE.noise
TURN = np.linspace(0, 2 * np.pi, 200, endpoint=False)
seeds = given(st.integers(0, 2**32 - 1))
quickly = settings(max_examples=5, deadline=None, derandomize=True, database=None)


def fit(points=X, surface=SPHERE, sample_weight=None, **options):
    return wb.PrincipalFlow(surface, **options).fit(points, sample_weight=sample_weight)


def assert_same_curves(flow, other, tolerance=1e-7):
    assert len(flow.curves_) == len(other.curves_) > 0
    for ours, theirs in zip(flow.curves_, other.curves_, strict=True):
        np.testing.assert_allclose(ours.points, theirs.points, atol=tolerance)


@quickly
@seeds
def test_row_order_does_not_matter(seed):
    order = np.random.default_rng(seed).permutation(len(X))
    shuffled, flow = fit(X[order]), fit()
    assert_same_curves(shuffled, flow)
    np.testing.assert_allclose(shuffled.transform(X[order]), flow.transform(X)[order], atol=1e-7)


@quickly
@seeds
def test_rotation_and_units_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    turn, radius = Rotation.random(rng=rng).as_matrix(), 10 ** rng.uniform(-8, 8)
    moved, flow = fit(radius * X @ turn, wb.Sphere(radius)), fit()
    back = [wb.Curve(c.points @ turn.T / radius, c.closed, c.length / radius) for c in moved.curves_]
    assert moved.bandwidth_ / radius == pytest.approx(flow.bandwidth_)
    assert curve_error(back, flow.curves_, SPHERE).mean < 0.02 * NOISE


@quickly
@seeds
def test_a_whole_weight_equals_repeating_the_row(seed):
    weights = np.random.default_rng(seed).integers(4, size=len(X))
    assert_same_curves(
        fit(sample_weight=weights, bandwidth=0.03), fit(X.repeat(weights, axis=0), bandwidth=0.03)
    )


def test_the_scale_of_the_weights_does_not_matter():
    assert_same_curves(fit(sample_weight=np.full(len(X), 1e12)), fit())


@pytest.mark.parametrize(
    "resaved",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: x.repeat(2, axis=1)[:, ::2],
        lambda x: x.astype(np.float32),
        lambda x: pd.DataFrame({"z": x[:, 2], "name": "a", "X": x[:, 0], "y": x[:, 1]}),
    ],
)
def test_dtype_and_layout_do_not_matter(resaved):
    assert curve_error(fit(resaved(X)).curves_, fit().curves_, SPHERE).hausdorff < 0.01 * NOISE


def test_fits_on_threads_are_identical_and_leave_input_and_random_state_alone():
    points = np.vstack([X, X[:50]])
    before, state = points.copy(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    with ThreadPoolExecutor(2) as pool:
        for flow in pool.map(fit, [points] * 4):
            assert_same_curves(flow, fit(points), tolerance=0)
    np.testing.assert_array_equal(points, before)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002


def test_the_bandwidth_does_not_jump_where_it_starts_to_subsample():
    points = make_curves("ellipse", scale.POINTS + 1).points
    assert fit(points).bandwidth_ == pytest.approx(fit(points[:-1]).bandwidth_, rel=0.1)


def test_it_survives_clone_and_pickle():
    flow = fit(SINE.points, ends=SINE.ends)
    assert_same_curves(clone(flow).fit(SINE.points), flow, tolerance=0)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(flow)).transform(X), flow.transform(X))


def test_grid_search_prefers_a_curve_that_neither_wiggles_nor_cuts_bends():
    search = GridSearchCV(wb.PrincipalFlow(SPHERE, refine=False), {"bandwidth": [0.008, 0.02, 0.08]}, cv=3)
    assert search.fit(make_curves("star", 1500).points).best_params_ == {"bandwidth": 0.02}


def test_a_warm_start_reuses_the_mesh_only_while_it_can():
    flow = fit(warm_start=True)
    mesh = flow.mesh_
    assert_same_curves(flow.set_params(alignment=0.1).fit(X), fit(alignment=0.1), tolerance=0)
    assert flow.mesh_ is mesh
    assert_same_curves(
        flow.set_params(bandwidth=0.04).fit(X), fit(alignment=0.1, bandwidth=0.04), tolerance=0
    )
    assert not flow.fit(SINE.points).curves_[0].closed


def test_history_lowers_the_energy_and_ends_with_the_result():
    flow = fit(start="enclosing")
    energies = [step.energy for step in flow.history_]
    assert energies[-2] < energies[len(energies) // 8] < energies[0]
    assert flow.history_[-1].curves is flow.curves_
    assert flow.history_[-1].stage == "refinement"


def test_a_callback_sees_each_step_and_can_stop_the_fit():
    seen = []
    flow = wb.PrincipalFlow(SPHERE, start="enclosing")
    flow.fit(X, callback=lambda step: seen.append(step) or len(seen) == 3)
    assert len(flow.history_) == 3
    assert flow.curves_[0].length == pytest.approx(seen[-1].curves[0].length)


def test_an_interrupted_fit_keeps_the_last_result():
    def interrupt(step):
        raise KeyboardInterrupt

    flow = fit()
    with pytest.raises(KeyboardInterrupt):
        flow.fit(SINE.points, callback=interrupt)
    np.testing.assert_array_equal(flow.transform(X), fit().transform(X))


def test_transform_gives_kilometres_east_and_north_of_an_eastward_curve():
    flow = fit(np.c_[np.linspace(0, 40, 200), np.zeros(200)], GLOBE)
    np.testing.assert_allclose(
        flow.transform([[10, 1], [30, -20]]), [[0, 1112, 111.2], [0, 3336, -2224]], rtol=2e-3
    )


@pytest.mark.parametrize(
    "names", [("lat_deg", "lon_deg"), ("decimalLatitude", "decimalLongitude"), ("y", "x")]
)
def test_latitude_first_is_understood_from_the_names(names):
    np.testing.assert_array_equal(
        GLOBE.embed(pd.DataFrame([[10, 20]], columns=names)), GLOBE.embed([[20, 10]])
    )


def test_transform_takes_columns_in_the_fitted_order():
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    flow = fit(table)
    np.testing.assert_array_equal(flow.transform(table[["c", "a", "b"]]), flow.transform(X))


def test_a_loop_runs_anticlockwise():
    assert fit().transform([[0, 0, 1]])[0, 2] > 0


def test_outliers_are_the_scattered_rows():
    sample = make_curves("ellipse-outliers")
    found = fit(sample.points).outliers_
    assert found[sample.outliers].mean() > 0.9
    assert found[~sample.outliers].mean() < 0.002


def test_level_set_and_directions_follow_the_curve():
    flow = fit(np.c_[np.cos(TURN), np.sin(TURN), 0 * TURN])
    np.testing.assert_allclose(flow.level_set(), np.arcsin(np.abs(flow.mesh_.vertices[:, 2])), atol=1e-3)
    positions, directions = flow.principal_directions()
    np.testing.assert_allclose(np.abs(np.cross(positions, directions)[:, 2]), 1, atol=1e-2)


@pytest.mark.parametrize("wrap", [lambda lon: lon, lambda lon: (lon + 180) % 360 - 180])
def test_a_noise_free_arc_across_the_antimeridian(wrap):
    table = pd.DataFrame({"mag": 5, "lat": 52, "lon": wrap(np.linspace(170, 190, 200))})
    flow = fit(table.rename(index=str), GLOBE)
    (curve,) = flow.curves_
    assert curve.length == pytest.approx(1369, abs=3)
    np.testing.assert_allclose(curve.points[:, 1], 52, atol=1e-3)
    assert not flow.outliers_.any()


def test_a_sparse_end_is_reached():
    lon = np.r_[np.linspace(170, 180, 180), np.linspace(180.5, 190, 20)]
    (curve,) = fit(np.c_[lon, np.random.default_rng(0).normal(52, 0.05, 200)], GLOBE).curves_
    np.testing.assert_allclose(curve.points[[0, -1], 0], [170, -170], atol=0.3)


@pytest.mark.parametrize("radius_km", [2.5, 10_007.5])
def test_a_small_ring_and_the_equator_are_fitted_equally_well(radius_km):
    rng = np.random.default_rng(0)
    colatitude = np.degrees(radius_km / 6371)
    noise = 0.02 * colatitude
    (curve,) = fit(
        np.c_[rng.uniform(-180, 180, 2000), rng.normal(90 - colatitude, noise, 2000)], GLOBE
    ).curves_
    assert curve.closed
    assert np.abs(90 - curve.points[:, 1] - colatitude).mean() < 0.08 * noise
