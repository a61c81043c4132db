"""The paper's graph against its definition, and the default graph on untidy samples."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import workbench as wb
from workbench.cloud import components_against_c
from workbench.datasets import make_cloud


def gaps_between(X):
    return cdist(X, X) + np.diag(np.full(len(X), np.inf))


def even_circle(n, radius=1.0):
    angles = np.arange(n) * 2 * np.pi / n
    return radius * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(n)])


@pytest.mark.parametrize("columns", [1, 2, 5, 40])
@pytest.mark.parametrize(("c", "k"), [(1, 1), (1.3, 1), (2.5, 1), (8, 1), (1, 10), (1.5, 4)])
def test_the_papers_graph_is_its_definition(columns, c, k):
    X = np.random.default_rng(columns).normal(size=(300, columns))
    gaps = gaps_between(X)
    radii = c * np.sort(gaps)[:, k - 1]
    joined = gaps <= np.maximum.outer(radii, radii)
    graph = wb.AdaptiveGraph(c, k=k).fit(X)
    np.testing.assert_allclose(graph.adjacency_.toarray(), np.where(joined, gaps, 0), rtol=1e-12)
    np.testing.assert_allclose(graph.radii_, radii)
    assert adjusted_rand_score(connected_components(joined)[1], graph.labels_) == 1
    np.testing.assert_array_equal(graph.neighbors(5), np.flatnonzero(joined[5]))


@pytest.mark.parametrize("ambient", [2, 30])
@pytest.mark.parametrize("c_squared", [1, 2, 4, 25])
def test_ties_are_inside_even_after_turning(ambient, c_squared):
    lattice = np.mgrid[:12, :12].reshape(2, -1).T
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(ambient, 2)))[0].T
    squares = np.sum((lattice[:, None] - lattice) ** 2, axis=2)
    found = wb.AdaptiveGraph(np.sqrt(c_squared)).fit(0.1 * lattice @ turn).adjacency_.toarray() > 0
    np.testing.assert_array_equal(found, (squares > 0) & (squares <= c_squared))


def test_components_against_c_match_one_fit_for_each():
    X, cs = make_cloud("mixed", 400).points, [1, 1.5, 2, 3, 5, 9]
    assert components_against_c(X, cs).tolist() == [wb.AdaptiveGraph(c).fit(X).n_components_ for c in cs]


def test_the_default_graph_joins_mutual_neighbours():
    X = make_cloud("sphere", 500).points
    graph, gaps = wb.AdaptiveGraph().fit(X), gaps_between(X)
    near = gaps <= np.sort(gaps)[:, [graph.n_neighbors_ - 1]]
    np.testing.assert_allclose(graph.adjacency_.toarray(), np.where(near & near.T, gaps, 0), rtol=1e-12)


@pytest.mark.parametrize("name", ["mixed", "linked", "uneven circles", "helix", "swiss roll"])
@pytest.mark.parametrize(("noise", "ambient"), [(0, None), (0.5, None), (1, 20)])
def test_pieces_are_found(name, noise, ambient):
    sample = make_cloud(name, 3000, noise=noise, ambient=ambient)
    assert adjusted_rand_score(sample.labels, wb.AdaptiveGraph().fit(sample.points).labels_) > 0.999


@pytest.mark.parametrize("seed", range(4))
def test_outliers_are_flagged_and_bridge_nothing(seed):
    sample = make_cloud("mixed", 4000, outliers=0.01, random_state=seed)
    graph, on_shape = wb.AdaptiveGraph().fit(sample.points), sample.labels >= 0
    assert adjusted_rand_score(sample.labels[on_shape], graph.labels_[on_shape]) == 1
    far = KDTree(sample.points[on_shape]).query(sample.points)[0] > 0.5
    assert graph.outliers_[far].mean() > 0.8
    np.testing.assert_array_equal(graph.outliers_, graph.labels_ == -1)
    assert (np.diff(np.bincount(graph.labels_[on_shape])) < 0).all()


def test_a_long_random_curve_holds_together():
    assert wb.AdaptiveGraph().fit(make_cloud("helix", 50_000).points).n_components_ == 1


@pytest.mark.parametrize("columns", [2, 50])
def test_degree_is_bounded_even_at_a_hub(columns):
    X = np.random.default_rng(0).normal(size=(1500, columns))
    X[0] = 0
    graph = wb.AdaptiveGraph().fit(X)
    within_radius = graph.adjacency_.toarray() * (cdist(X, X) < graph.radii_[:, None])
    assert np.count_nonzero(within_radius, axis=1).max() <= graph.n_neighbors_
    assert np.diff(graph.adjacency_.indptr).max() <= 2 * graph.n_neighbors_ + 2
    assert graph.n_components_ == 1


@pytest.mark.parametrize("jitter", [1e-12, 1e-8, 1e-5])
@pytest.mark.parametrize("copies", [2, 40])
def test_near_duplicates_are_merged_by_default(jitter, copies):
    X = make_cloud("sphere", 200).points.repeat(copies, axis=0)
    X += jitter * np.random.default_rng(0).normal(size=X.shape)
    graph = wb.AdaptiveGraph().fit(X)
    assert (graph.n_components_, graph.n_merged_) == (1, 200 * (copies - 1))
    assert connected_components(graph.adjacency_)[0] == 1
    assert wb.AdaptiveGraph(2.5).fit(X).n_merged_ == 0


def test_one_point_repeated_many_times_is_no_piece_of_its_own():
    X = make_cloud("sphere", 1000).points
    graph = wb.AdaptiveGraph().fit(
        np.vstack([X, X[0] + 1e-7 * np.random.default_rng(0).normal(size=(300, 3))])
    )
    assert (graph.n_components_, graph.n_merged_) == (1, 300)


def test_tiny_shapes_that_stand_apart_are_not_repeats():
    X = make_cloud("sphere", 1000).points
    for parts in ([X, 1e-6 * X + 5], [1e-6 * X + shift for shift in range(4)]):
        graph = wb.AdaptiveGraph().fit(np.vstack(parts))
        assert (graph.n_components_, graph.n_merged_) == (len(parts), 0)


def test_evenly_spaced_loops_need_no_wide_gap():
    X = np.vstack([even_circle(300), even_circle(300, 1.1)])
    assert wb.AdaptiveGraph().fit(X).labels_.tolist() == 300 * [0] + 300 * [1]
    assert wb.AdaptiveGraph(n_neighbors=16).fit(X).n_components_ == 1


def test_three_linked_rings_that_almost_touch_are_three_pieces():
    flat = even_circle(200)
    X = np.vstack([flat, flat[:, [0, 2, 1]] + [1.87, 0, 0], flat[:, [0, 2, 1]] - [1.87, 0, 0]])
    assert wb.AdaptiveGraph().fit(X).labels_.tolist() == np.repeat([0, 1, 2], 200).tolist()


def test_scan_rings_make_one_sheet_and_dropouts_split_no_curve():
    cylinder = np.vstack([even_circle(200) + np.array([0, 0, 0.15 * level]) for level in range(12)])
    assert wb.AdaptiveGraph().fit(cylinder).n_components_ == 1
    gapped = even_circle(600)[np.arange(600) % 100 >= 5]
    assert wb.AdaptiveGraph().fit(gapped).n_components_ == 1


@pytest.mark.parametrize("n", range(2, 12))
@pytest.mark.parametrize("columns", [1, 3, 20])
def test_tiny_clouds_work(n, columns):
    X = np.random.default_rng(n).normal(size=(n, columns))
    assert (wb.AdaptiveGraph().fit(X).labels_ == 0).any()
    for method in ("auto", "minmax"):
        fit = wb.LocalDimension(method).fit(X)
        assert 1 <= fit.dimension_ <= min(columns, n - 1)
        assert np.isfinite(fit.tangents()).all()
    geodesics = wb.Geodesics().fit(X)
    assert (geodesics.distances() >= cdist(X, X) * (1 - 1e-12)).all()
    assert np.isfinite(geodesics.embed(2)).all()
