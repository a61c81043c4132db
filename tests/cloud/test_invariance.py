"""Results depend on the shape, and not on how its table happens to be written."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import workbench as wb


def results(X, rows=slice(None), unit=1.0, **options):
    """Everything fitted to `X`, taken back to the original order and unit."""
    sources = np.arange(len(X))[rows][[0, 700, 1400]]
    graph, dimension = wb.AdaptiveGraph(**options).fit(X), wb.LocalDimension(**options).fit(X)
    paper = wb.LocalDimension("minmax", k=4, c=1.5, **options).fit(X)
    return {
        "labels": graph.labels_[rows],
        "radii": graph.radii_[rows] / unit,
        "dimensions": dimension.dimension_pw_[rows],
        "undecided": dimension.undecided_[rows],
        "residuals": dimension.residuals_[rows, :2],
        "paper's dimensions": paper.dimension_pw_[rows],
        "distances": wb.Geodesics(**options).fit(X).distances(sources)[:, rows] / unit,
        "paper's distances": wb.Geodesics("graph", c=6, **options).fit(X).distances(sources)[:, rows] / unit,
    }


@pytest.fixture(scope="module", params=range(3))
def case(request):
    """A noisy cloud with outliers and repeats, exact in single precision, with its results."""
    X = wb.datasets.make_cloud("linked", 1500, noise=0.5, outliers=0.01, random_state=request.param).points
    X = np.vstack([X, X[::30]]).astype(np.float32).astype(float)
    return X, results(X), np.random.default_rng(request.param)


def assert_same(found, expected, rtol=0.0):
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], rtol, rtol / 100, err_msg=name)


def test_row_order(case):
    X, expected, rng = case
    order = rng.permutation(len(X))
    assert_same(results(X[order], np.argsort(order)), expected)


@pytest.mark.parametrize("ambient", [3, 20])
def test_rotation_and_translation(case, ambient):
    X, expected, rng = case
    turn = np.linalg.qr(rng.normal(size=(ambient, 3)))[0].T
    assert_same(results(np.einsum("ij,jk->ik", X, turn) + 100 * rng.normal(size=ambient)), expected, 1e-6)


@pytest.mark.parametrize("unit", [1e-200, 6371.0, 1e200])
def test_units(case, unit):
    X, expected, _ = case
    assert_same(results(X * unit, unit=unit), expected, 1e-6)


@pytest.mark.parametrize(
    "rewrite",
    [np.float32, np.asfortranarray, pd.DataFrame, np.ndarray.tolist, lambda X: X.repeat(2, axis=1)[:, ::2]],
    ids=["float32", "Fortran order", "DataFrame", "list", "strided"],
)
def test_type_and_layout(case, rewrite):
    X, expected, _ = case
    assert_same(results(rewrite(X)), expected)


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_threads(case, n_jobs, monkeypatch):
    X, expected, _ = case
    monkeypatch.setattr("workbench.cloud._work.CHUNK_NUMBERS", 20_000)
    assert_same(results(X, n_jobs=n_jobs), expected)


def test_neither_the_input_nor_the_global_random_state_is_touched(case):
    X = case[0].copy()
    X.flags.writeable = False
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    results(np.pad(X, ((0, 0), (0, 10))))
    assert_same(results(X), case[1])
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@parametrize_with_checks(
    [
        wb.AdaptiveGraph(),
        wb.AdaptiveGraph(2.5),
        wb.AdaptiveGraph(metric="precomputed"),
        wb.LocalDimension(),
        wb.LocalDimension("minmax"),
        wb.Geodesics(),
        wb.Geodesics("graph"),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
