import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

import workbench as wb
from workbench._arrays import norms
from workbench.datasets import make_curves

SAMPLE = make_curves("ellipse", 500)
X = SAMPLE.points


@pytest.fixture(scope="module")
def flow():
    return wb.PrincipalFlow(SAMPLE.surface).fit(X)


def median_width(points, bandwidth="auto", **options):
    flow = wb.PrincipalFlow(SAMPLE.surface, bandwidth=bandwidth).fit(points)
    return np.median(wb.bootstrap(flow, points, 30, **options).half_width[0])


def test_the_band_has_a_width_and_two_edges_at_each_point(flow):
    band = wb.bootstrap(flow, X, 20)
    np.testing.assert_allclose(flow.transform(band.upper[0])[:, 2], band.half_width[0], rtol=0.01)
    np.testing.assert_allclose(flow.transform(band.lower[0])[:, 2], -band.half_width[0], rtol=0.01)
    assert (wb.bootstrap(flow, X, 20, level=0.5).half_width[0] < band.half_width[0]).all()
    assert band.topology_stability == band.recurrence[0].min() == 1


@pytest.mark.slow
@pytest.mark.parametrize(("name", "n"), [("ellipse", 500), ("sine", 1000), ("torus-loop", 2000)])
def test_a_95_percent_band_covers_the_truth_at_90_to_98_percent_of_positions(name, n):
    covered = []
    for seed in range(500, 520):
        sample = make_curves(name, n, random_state=seed)
        flow = wb.PrincipalFlow(sample.surface).fit(sample.points)
        (curve,), (widths,) = flow.curves_, wb.bootstrap(flow, sample.points, 40).half_width
        _, arcs, offsets = flow.transform(sample.curves[0].points[::10]).T
        stations = np.r_[0, np.cumsum(norms(np.diff(curve.points, axis=0)))]
        covered.append(np.mean(np.abs(offsets) <= np.interp(arcs, stations, widths)))
    assert 0.90 <= np.mean(covered) <= 0.98


def test_ten_times_the_points_make_the_band_about_three_times_narrower():
    assert 2.2 < median_width(X, 0.025) / median_width(make_curves("ellipse", 5000).points, 0.025) < 4


def test_resampling_by_group_sees_through_near_copies():
    rng = np.random.default_rng(0)
    copies, groups = X.repeat(8, axis=0) + rng.normal(0, 1e-3, (4000, 3)), np.arange(500).repeat(8)
    assert median_width(copies, groups=groups.astype(str)) > 2 * median_width(copies)


def test_a_stretch_that_comes_and_goes_lowers_stability_and_not_the_width():
    rng = np.random.default_rng(0)
    points = np.c_[rng.random(900), rng.normal(0, 0.01, 900) + (np.arange(900) < 300)]
    groups = np.where(np.arange(900) < 300, -1, np.arange(900))
    band = wb.bootstrap(wb.PrincipalFlow(wb.Plane()).fit(points), points, 40, groups=groups)
    assert sorted(np.median(shares) for shares in band.recurrence) == [band.topology_stability, 1]
    assert band.topology_stability == pytest.approx(1 - 1 / np.e, abs=0.2)
    assert max(map(np.median, band.half_width)) < 0.01


def test_the_fits_weights_are_the_default():
    weights = np.arange(500) % 3
    flow = wb.PrincipalFlow(SAMPLE.surface).fit(X, sample_weight=weights)
    given = wb.bootstrap(flow, X, 5, sample_weight=weights, random_state=np.random.default_rng(0))
    np.testing.assert_array_equal(wb.bootstrap(flow, X, 5).half_width, given.half_width)


def test_a_callback_stops_the_resampling(flow):
    done = []
    wb.bootstrap(flow, X, 200, callback=lambda count: done.append(count) or True)
    assert done == [10]


@pytest.mark.slow
def test_processes_and_a_dask_cluster_give_the_serial_result(flow):
    serial = wb.bootstrap(flow, X, 40).half_width
    np.testing.assert_array_equal(wb.bootstrap(flow, X, 40, n_jobs=2).half_width, serial)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        client.get_task_stream()
        np.testing.assert_array_equal(wb.bootstrap(flow, X, 40).half_width, serial)
        assert client.get_task_stream()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_resamples": 1}, "n_resamples must be"),
        ({"level": 95}, "level must lie between 0 and 1"),
        ({"groups": [1, 2]}, "one label for each of the 500 rows"),
        ({"groups": [None, *range(499)]}, "no label at row 0"),
        ({"groups": np.zeros(500)}, "only one label"),
        ({"X": X[:100]}, "X is not what the flow was fitted to"),
        ({"sample_weight": np.arange(500) < 5}, "No resample had the fit's curves"),
    ],
)
def test_bad_options(flow, options, message):
    with pytest.raises(ValueError, match=message):
        wb.bootstrap(flow, **{"X": X, "n_resamples": 3} | options)
