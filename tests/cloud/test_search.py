"""Neighbour search and the shared set-up, against brute force."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import workbench as wb
from workbench.cloud import Cloud, search
from workbench.cloud._work import in_chunks
from workbench.cloud.distance_matrix import classical_scaling, coordinates_of

FORMS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "ties": lambda rng, shape: rng.integers(4, size=shape) + np.arange(shape[0])[:, None] // 4,
    "far from the origin": lambda rng, shape: 1e6 + rng.random(shape),
    "clusters of every size": lambda rng, shape: (
        rng.normal(size=(6, shape[1])).repeat(shape[0] // 6, axis=0)
        + rng.normal(size=shape) * np.logspace(-9, 0, 6).repeat(shape[0] // 6)[:, None]
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("columns", [1, 3, search.TREE_COLUMNS, search.TREE_COLUMNS + 1, 70])
@pytest.mark.parametrize("k", [7, 300])
def test_neighbours_are_exact(form, columns, k):
    X = FORMS[form](np.random.default_rng(columns), (900, columns))
    cloud = Cloud(X)
    distances, indices = cloud.neighbors(k)
    table = cdist(X[cloud.rows], X[cloud.rows])
    expected = np.sort(table)[:, 1 : k + 1]
    np.testing.assert_allclose(distances * cloud.unit, expected, rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(table, indices, 1), expected, rtol=1e-12)
    assert (np.diff(np.sort(indices)) > 0).all()


@pytest.mark.parametrize(
    "n", [2, 3, search.BLOCK_POINTS, search.BLOCK_POINTS + 1, search.TreeSearch.batch + 1]
)
def test_the_two_searches_agree_on_either_side_of_their_sizes(n):
    X = np.random.default_rng(n).normal(size=(n, 3))
    tree, blocks = (wb.AdaptiveGraph().fit(x) for x in (X, np.pad(X, ((0, 0), (0, 9)))))
    assert abs(tree.adjacency_ - blocks.adjacency_).max() < 1e-12


def test_scipys_tree_can_stand_in(monkeypatch):
    X = np.random.default_rng(0).normal(size=(500, 3))
    expected = Cloud(X).neighbors(9)
    monkeypatch.setattr(search, "KDTree", search.cKDTree)
    np.testing.assert_allclose(Cloud(X).neighbors(9), expected, rtol=1e-12)


def test_box_distances_match_clipping():
    points, a, b = np.random.default_rng(0).normal(size=(3, 20, 5))
    low, high = np.minimum(a, b), np.maximum(a, b)
    expected = np.sum((np.clip(points[:, None], low, high) - points[:, None]) ** 2, axis=2)
    np.testing.assert_allclose(search._squared_box_distances(points, low, high), expected)


def test_the_heap_keeps_the_smallest():
    values = np.random.default_rng(0).random(200)
    heap, indices = np.full(10, np.inf), np.zeros(10, np.int64)
    for index, value in enumerate(values):
        search._offer(heap, indices, value, index)
    assert set(indices) == set(np.argsort(values)[:10])
    np.testing.assert_array_equal(heap, values[indices])


def test_distinct_rows_match_numpy():
    X = np.random.default_rng(0).integers(-2, 3, size=(2000, 4)) * np.array([1.0, -1.0, 0.5, 1e-300])
    cloud = Cloud(X)
    assert len(cloud) == len(np.unique(X + 0.0, axis=0))
    np.testing.assert_array_equal(X[cloud.rows][cloud.point_of], X)


def test_a_shared_cloud_is_searched_once(monkeypatch):
    X = wb.datasets.make_cloud("sphere", 1000).points
    cloud = wb.Geodesics().fit(X).cloud_
    expected = wb.AdaptiveGraph().fit(X).adjacency_
    monkeypatch.setattr(search.TreeSearch, "nearest", None)
    assert (wb.AdaptiveGraph().fit(cloud).adjacency_ != expected).nnz == 0
    assert wb.LocalDimension(n_neighbors=20).fit(cloud).dimension_ == 2


def test_a_pickled_cloud_can_still_search():
    cloud = Cloud(np.random.default_rng(0).normal(size=(100, 3)))
    cloud.neighbors(3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(cloud)).neighbors(9), cloud.neighbors(9))


def test_coordinates_are_recovered_from_distances():
    X = np.random.default_rng(0).normal(size=(50, 4))
    table = cdist(X, X)
    assert coordinates_of(table).shape == (50, 4)
    for layout in (coordinates_of(table), classical_scaling(table)):
        np.testing.assert_allclose(cdist(layout, layout), table, atol=1e-6)
    assert coordinates_of(cdist(X, X, "cityblock")) is None


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_abandons_the_remaining_chunks(n_jobs):
    started = []

    def work(chunk):
        started.append(chunk)
        if chunk.start == 0:
            raise KeyboardInterrupt
        np.sort(np.random.default_rng(0).random(200_000))

    with pytest.raises(KeyboardInterrupt):
        in_chunks(work, 2000, 1, n_jobs, "Working")
    assert len(started) < 1000
