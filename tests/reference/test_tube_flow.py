import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import workbench as wb
from workbench.datasets import curve_error, make_curves
from workbench.reference import TubeFlow

C = make_curves("open-c", n=300)


@pytest.mark.parametrize(("n", "noise"), [(500, 0.03), (2000, 0.02)])
def test_the_noisy_ellipse_is_found_within_a_third_of_the_noise(n, noise):
    sample = make_curves("ellipse", n, noise, random_state=11)
    flow = TubeFlow(sample.surface).fit(sample.points)
    error = sample.error(flow.curves_)
    assert error.same_topology
    assert error.mean <= 0.35 * noise

    first = [step for step in flow.history_ if step.stage == "flow"]
    assert flow.history_[-1].stage == "alignment"
    assert flow.n_iter_["flow"] == 50 * (len(first) - 1)
    assert sample.error(first[0].curves).mean > 10 * noise
    assert (np.diff([step.energy for step in first]) < 0.01 * first[-1].energy).all()  # δ is smoothed


def test_an_open_curve_on_the_globe_is_the_same_curve_in_kilometres():
    globe = wb.Globe()
    table = pd.DataFrame(globe.coordinates(C.points), columns=["longitude", "latitude"]).iloc[:, ::-1]
    [on_globe] = TubeFlow(globe, dx=0.08, ends=globe.coordinates(C.ends)).fit(table).curves_
    [on_sphere] = TubeFlow(C.surface, dx=0.08, ends=C.ends).fit(C.points).curves_
    assert on_globe.length == pytest.approx(globe.radius * on_sphere.length, rel=1e-3)
    assert on_sphere.points[[0, -1]] == pytest.approx(C.ends)
    assert C.error([on_sphere]).mean < 0.5 * C.noise


def test_a_stray_point_beside_an_end_leaves_no_second_arc():
    sample = make_curves("open-c", 500, outliers=0.01, outlier_reach=0.3)
    assert sample.error(TubeFlow(sample.surface, ends=sample.ends).fit(sample.points).curves_).same_topology


def test_an_open_curve_on_a_torus():
    torus, u = wb.Torus(1, 0.4), np.linspace(-0.9, 0.9, 400)
    path = torus.at(u, 0.7 + 0.5 * np.sin(3 * u))
    curves = TubeFlow(torus, ends=path[[0, -1]]).fit(path).curves_
    error = curve_error(curves, [wb.Curve.on(torus, path, closed=False)], torus)
    assert error.same_topology
    assert error.mean < 0.01


def test_a_loop_on_an_implicit_surface_away_from_the_origin():
    axes, centre = np.array([13, 10, 8]), 100
    ellipsoid = wb.ImplicitSurface(
        lambda x: (((x - centre) / axes) ** 2).sum(axis=1) - 1, ([85] * 3, [115] * 3)
    )
    path = centre + axes * make_curves("ellipse").curves[0].points
    curves = TubeFlow(ellipsoid, dx=0.07, alignment=0).fit(path).curves_
    error = curve_error(curves, [wb.Curve.on(ellipsoid, path, closed=True)], ellipsoid)
    assert error.same_topology
    assert error.mean < 0.1


def test_a_front_that_vanishes_says_why():
    blob = make_curves("two-circles", n=50, noise=0).points * [0.05, 0.05, 0] + [0, 0, 1]
    with pytest.warns(UserWarning, match="shrank to nothing"):
        flow = TubeFlow(wb.Sphere(), dx=0.1).fit(blob)
    assert flow.curves_ == []
    assert "ends" in flow.reason_


def test_running_out_of_iterations_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=50"):
        flow = clone(TubeFlow(C.surface, dx=0.1, alignment=0, max_iter=50)).fit(C.points)
    assert flow.n_iter_ == {"flow": 50}


@pytest.mark.parametrize(
    ("flow", "X", "message"),
    [
        (TubeFlow("sphere"), C.points, "surface must be"),
        (TubeFlow(C.surface), C.points[[0, 0]], "more than one place"),
        (TubeFlow(C.surface), C.points[:0], "more than one place"),
        (TubeFlow(wb.Plane()), C.points[:, :2], "three dimensions"),
        (TubeFlow(C.surface, dx=0), C.points, "dx must be a positive"),
        (TubeFlow(C.surface, dx=0.001), C.points, "Use a larger dx"),
        (TubeFlow(C.surface, dx=300), C.points, "too coarse"),
        (TubeFlow(wb.Torus(1, 0.08)), [[1.08, 0, 0], [0, 1.08, 0]], "too coarse"),
        (TubeFlow(C.surface, alignment=-1), C.points, "alignment is the weight"),
        (TubeFlow(C.surface, ends=C.ends[:1]), C.points, "ends must be two points"),
        (TubeFlow(C.surface, ends=C.ends[[0, 0]]), C.points, "two cells apart"),
    ],
)
def test_bad_input_is_refused(flow, X, message):
    with pytest.raises(ValueError, match=message):
        flow.fit(X)
