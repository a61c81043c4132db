"""Bad input gets a message, and data with no curve get no curve."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import workbench as wb
from workbench.curves import grading, pipeline
from workbench.datasets import make_curves

SPHERE, PLANE = wb.Sphere(), wb.Plane()
ELLIPSE, SINE = make_curves("ellipse", 300), make_curves("sine", 300)
X = ELLIPSE.points


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"surface": "sphere"}, "surface must be a surface"),
        ({"topology": "loop"}, "topology must be one of"),
        ({"alignment": -1}, "alignment must be"),
        ({"alignment": np.nan}, "alignment must be"),
        ({"bandwidth": 0}, "bandwidth must be"),
        ({"bandwidth": "scott"}, "bandwidth must be"),
        ({"ends": X[:3]}, "ends must be two points"),
        ({"ends": 2 * X[:2]}, "ends: 2 of 2 points are far off"),
        ({"ends": X[:2], "topology": "closed"}, "cannot go with topology"),
        ({"ends": X[[0, 0]]}, "within a bandwidth of each other"),
        ({"ends": X[[0, 0]], "start": "enclosing"}, "within a bandwidth of each other"),
        ({"start": "middle"}, "start must be 'data'"),
        ({"start": X[[0, 0]]}, "at least two different points"),
        ({"start": "enclosing", "topology": "open"}, "This start cannot give"),
        ({"start": ELLIPSE.curves, "ends": X[:2]}, "one open curve"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        wb.PrincipalFlow(SPHERE).set_params(**options).fit(X)


@pytest.mark.parametrize(
    ("surface", "points", "weights", "message"),
    [
        (SPHERE, X[:0], None, "no points"),
        (SPHERE, np.tile(X[:9], (50, 1)), None, "at least 10 distinct points with weight, but got 9"),
        (SPHERE, np.vstack([X, [np.nan, 0, 1]]), None, "NaN or infinity, the first being row 300"),
        (SPHERE, 6371 * X, None, "far off the surface"),
        (SPHERE, X[:, :2], None, r"columns x, y, z, but got shape \(300, 2\)"),
        (SPHERE, [["a", 1, 2]], None, "all numbers"),
        (SPHERE, X, np.ones(3), "one number for each of the 300 rows"),
        (SPHERE, X, -np.ones(300), "not negative, but row 0"),
        (SPHERE, X, np.zeros(300), "zero on every row"),
        (wb.Globe(), [[40, -105.27]], None, "look swapped"),
        (wb.Globe(), pd.DataFrame({"my_lat": [1], "my_lon": [2]}), None, "Columns .* look swapped"),
        (wb.Globe(), [[4e5, 40]], None, "Give degrees"),
        (wb.FlatTorus(), 180 * X[:, :2], None, "If they are degrees"),
    ],
)
def test_bad_data(surface, points, weights, message):
    with pytest.raises(ValueError, match=message):
        wb.PrincipalFlow(surface).fit(points, sample_weight=weights)


def test_a_mesh_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(grading, "MOST_VERTICES", 2000)
    with pytest.raises(ValueError, match="the mesh would pass 2,000 vertices"):
        wb.PrincipalFlow(SPHERE).fit(X)


def test_curves_cannot_jump_between_pieces_of_a_surface():
    vertices, faces = SPHERE.coarse_mesh(X)
    balls = wb.MeshSurface(np.vstack([vertices, vertices + 3]), np.vstack([faces, faces + len(vertices)]))
    across = np.array([X[0], X[0] + 3])
    with pytest.raises(ValueError, match="separate pieces of the surface"):
        wb.PrincipalFlow(balls, ends=across).fit(X)
    with pytest.raises(ValueError, match="start curve leaves the surface"):
        wb.PrincipalFlow(balls, start=across).fit(X)


def test_a_curve_that_shrinks_to_a_speck_is_dropped(monkeypatch):
    monkeypatch.setattr(pipeline, "SPECK", 1000)
    with pytest.warns(UserWarning, match="the points form swarms"):
        assert wb.PrincipalFlow(SPHERE).fit(X).curves_ == []


def test_results_need_a_fit():
    with pytest.raises(NotFittedError):
        wb.PrincipalFlow(SPHERE).transform(X)


STRUCTURELESS = {
    "uniform sphere": (SPHERE, lambda rng, n: SPHERE.project(rng.normal(size=(n, 3)))),
    "uniform square": (PLANE, lambda rng, n: rng.random((n, 2))),
    "blob": (PLANE, lambda rng, n: rng.normal(size=(n, 2))),
    "two blobs": (PLANE, lambda rng, n: rng.normal(size=(n, 2)) + 20 * rng.integers(2, size=(n, 1))),
}


@pytest.mark.parametrize("name", STRUCTURELESS)
@pytest.mark.parametrize("n", [20, 200, 5000])
def test_no_curve_is_invented(name, n):
    surface, draw = STRUCTURELESS[name]
    for seed in range(4):
        with pytest.warns(UserWarning, match="No curve found"):
            assert wb.PrincipalFlow(surface).fit(draw(np.random.default_rng(seed), n)).curves_ == []


BLOB = np.random.default_rng(0).normal(size=(2000, 2))


@pytest.mark.parametrize(
    ("surface", "points", "options", "reason"),
    [
        (PLANE, BLOB, {}, "at no scale do the points look like a band"),
        (PLANE, BLOB, {"bandwidth": 100}, "as wide as the data"),
        (PLANE, BLOB[:30], {"bandwidth": 1e-4}, "no points stand out"),
        (PLANE, BLOB, {"bandwidth": 0.3}, "no band of points is both long and denser"),
        (PLANE, np.c_[np.arange(99), np.zeros(99)], {"topology": "closed"}, "the flow collapsed"),
        (SPHERE, SINE.points, {"start": "enclosing"}, "the flow collapsed"),
    ],
)
def test_an_empty_result_gives_its_reason(surface, points, options, reason):
    with pytest.warns(UserWarning, match=reason):
        flow = wb.PrincipalFlow(surface, **options).fit(points)
    assert flow.curves_ == []
    assert reason in flow.reason_
    assert flow.outliers_.all()
    assert flow.score(points) == -np.inf
    with pytest.raises(ValueError, match=reason):
        flow.transform(points)
