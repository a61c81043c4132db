import numpy as np
import pytest
from scipy.optimize import minimize

import workbench as wb
from workbench._arrays import norms, unit
from workbench.datasets import make_curves
from workbench.reference import TracedFlow
from workbench.reference.traced_flow import log_map


@pytest.mark.parametrize(
    "name", ["open-c", "great-circle", "torus-meridian", "flat-torus-wave", "plane-ellipse"]
)
def test_from_a_start_on_the_curve_it_follows_the_curve(name):
    sample = make_curves(name, n=1000)
    truth = sample.curves[0].points
    flow = TracedFlow(sample.surface, start=truth[len(truth) // 2]).fit(sample.points)
    error = sample.error(flow.curves_)
    assert error.same_topology
    assert error.mean < sample.noise
    assert (np.diff([step.curves[0].length for step in flow.history_]) > 0).all()


def test_the_default_start_is_the_frechet_mean():
    points = make_curves("spiral", n=300).points
    best = minimize(lambda x: np.sum(np.arccos(points @ unit(x)) ** 2), [0, 0, 1]).x
    assert TracedFlow(wb.Sphere()).fit(points).start_ == pytest.approx(unit(best), abs=1e-5)


def test_the_log_map_is_exact_on_a_sphere():
    points = 3 * unit(np.random.default_rng(0).normal(size=(100, 3)))
    logs = log_map(wb.Sphere(3), np.array([0.0, 0.0, 3.0]), points)
    assert norms(logs) == pytest.approx(3 * np.arccos(points[:, 2] / 3))
    assert unit(logs) == pytest.approx(unit(points * [1, 1, 0]))


def test_an_arc_across_the_date_line_is_measured_in_kilometres():
    points = np.column_stack([np.linspace(170, 190, 200), np.full(200, 52)])
    [curve] = TracedFlow(wb.Globe(), start=(180, 52)).fit(points).curves_
    assert curve.length == pytest.approx(1370, rel=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"start": np.eye(3)}, "start must be one point"), ({"bandwidth": 0}, "bandwidth must be a positive")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        TracedFlow(wb.Sphere(), **options).fit(np.eye(3))
