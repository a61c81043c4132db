"""Inputs on which similar tools go wrong."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import workbench as wb

pytestmark = pytest.mark.filterwarnings("error")

ANGLES = np.arange(200) * 2 * np.pi / 200
RING = np.column_stack([np.cos(ANGLES), np.sin(ANGLES), np.zeros(200)])
ARCS = np.minimum(ANGLES, 2 * np.pi - ANGLES)
GRID = np.mgrid[:20, :20].reshape(2, -1).T


@pytest.mark.parametrize(
    "X", [np.tile(RING, (3, 1)), np.vstack([RING, RING + 1e-15])], ids=["exact", "last bits"]
)
def test_repeated_rows_change_nothing(X):
    graph, copies = wb.AdaptiveGraph().fit(X), len(X) // 200
    assert (graph.n_components_, graph.n_merged_) == (1, len(X) - 200)
    assert wb.LocalDimension().fit(X).dimension_pw_.tolist() == len(X) * [1]
    np.testing.assert_allclose(wb.Geodesics().fit(X).distances(0)[0], np.tile(ARCS, copies), 1e-6, 1e-14)


@pytest.mark.parametrize("method", ["auto", "minmax"])
def test_equal_distances_are_harmless(method):
    for X in (GRID, np.random.default_rng(0).permutation(GRID)):
        assert (wb.LocalDimension(method).fit(X).dimension_pw_ == 2).all()


def test_outputs_belong_to_their_rows():
    X, expected = RING.copy(), ARCS.copy()
    X[1], expected[1] = X[0], 0
    np.testing.assert_allclose(wb.Geodesics().fit(X).distances([0, 1]), [expected, expected], rtol=1e-4)
    assert wb.AdaptiveGraph().fit(X).neighbors(1).tolist() == wb.AdaptiveGraph().fit(X).neighbors(0).tolist()


def test_a_distant_point_is_flagged_and_changes_nothing():
    X = np.vstack([GRID, [1000, 0]])
    assert np.flatnonzero(wb.AdaptiveGraph().fit(X).outliers_).tolist() == [400]
    assert (wb.LocalDimension().fit(X).dimension_pw_[:400] == 2).all()
    found = wb.Geodesics().fit(X).distances([0, 210])
    np.testing.assert_allclose(found[:, :400], cdist(X[[0, 210]], GRID), rtol=1e-6)
    np.testing.assert_allclose(found[:, 400], found[:, 380] + 981)  # by way of (19, 0)


def test_pieces_are_infinitely_far_apart():
    geodesics = wb.Geodesics().fit(np.vstack([RING, RING + np.array([10, 0, 0])]))
    assert geodesics.labels_.tolist() == 200 * [0] + 200 * [1]
    np.testing.assert_array_equal(
        np.isinf(geodesics.distances()), geodesics.labels_[:, None] != geodesics.labels_
    )


@pytest.mark.slow
def test_a_few_sources_in_a_large_cloud_take_little_memory():
    X = wb.datasets.make_cloud("sphere", 100_000).points
    tracemalloc.start()
    found = wb.Geodesics().fit(X).distances([0, 1, 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.shape == (3, 100_000)
    assert peak < 1e9


def test_each_source_and_the_nearest_source_are_different_questions():
    geodesics = wb.Geodesics().fit(RING)
    assert geodesics.distances([0, 100]).shape == (2, 200)
    np.testing.assert_allclose(geodesics.nearest([0, 100]), np.minimum(ARCS, np.pi - ARCS), 1e-6, 1e-12)


def test_distance_from_a_column_is_the_coordinate():
    found = wb.Geodesics().fit(GRID).nearest(np.flatnonzero(GRID[:, 0] == 0))
    np.testing.assert_allclose(found, GRID[:, 0], rtol=1e-12)


def test_an_arc_over_the_dateline_is_one_curve():
    arc = pd.DataFrame(
        {"mag": np.sin(ANGLES * 37) + 5, "latitude": 52, "longitude": np.linspace(170, 190, 200)}
    )
    arc.loc[arc.longitude > 180, "longitude"] -= 360
    with pytest.raises(ValueError, match=r"wb.io.coordinates\(table\)"):
        wb.Geodesics().fit(arc)
    assert wb.Geodesics().fit(wb.io.coordinates(arc)).distances(0)[0, -1] == pytest.approx(1369.2, abs=0.1)


def test_a_data_frame_is_read_by_rows():
    frame = pd.DataFrame(RING, [f"event {i}" for i in range(200)], ["x", "y", "z"])
    geodesics = wb.Geodesics().fit(frame)
    assert geodesics.feature_names_in_.tolist() == ["x", "y", "z"]
    np.testing.assert_allclose(geodesics.distances(0)[0], ARCS, rtol=1e-6)


@pytest.mark.parametrize("diagonal", [0, 2e-8])
def test_a_distance_matrix_gives_what_its_points_give(diagonal):
    table = cdist(RING, RING) + diagonal * np.eye(200)
    for c in (None, 2.5):
        found = wb.AdaptiveGraph(c, metric="precomputed").fit(table).adjacency_
        assert abs(found - wb.AdaptiveGraph(c).fit(RING).adjacency_).max() < 1e-12
    assert wb.LocalDimension(metric="precomputed").fit(table).dimension_ == 1
    np.testing.assert_allclose(wb.Geodesics(metric="precomputed").fit(table).distances(0)[0], ARCS, rtol=1e-6)


def test_one_huge_distance_does_not_flatten_the_rest_of_a_matrix():
    X = np.vstack([GRID, [1e9, 0]])
    assert wb.LocalDimension(metric="precomputed").fit(cdist(X, X)).dimension_ == 2


@pytest.mark.parametrize("method", ["auto", "minmax"])
def test_distances_that_no_points_have_still_give_a_dimension(method):
    sample = wb.datasets.tight_sample("sphere", 0.2)
    table = sample.distances(np.arange(len(sample.points)))
    fit = wb.LocalDimension(method, metric="precomputed").fit(table)
    assert fit.points_ is None
    assert (fit.dimension_pw_ == 2).all()
    np.testing.assert_allclose(
        wb.Geodesics(metric="precomputed").fit(table).distances(0)[0], table[0], rtol=0.1
    )
