"""The graph and dimension dashboards."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from widgets import DimensionDashboard, GraphDashboard

SPHERE = wb.datasets.make_cloud("sphere", 400)
MIXED = wb.datasets.make_cloud("mixed", 900)


def named(figure, start):
    [trace] = [trace for trace in figure.data if (trace.name or "").startswith(start)]
    return trace


def click(board, row):
    board.wait()
    board.plots[0].click(
        wb.figures.Projection(board.estimator.points_)(board.estimator.points_[row]).tolist()
    )
    board.wait()


@pytest.mark.parametrize(
    ("method", "control", "value", "parameters"),
    [
        ("default", "n_neighbors", 7, {"n_neighbors": 7}),
        ("paper", "c", 1.8, {"c": 1.8}),
        ("nearest", "k", 4, {"c": 1, "k": 4}),
    ],
)
def test_each_graph_follows_its_slider(method, control, value, parameters, reproduced):
    board = GraphDashboard(SPHERE.points)
    board.wait()
    board.method.value, getattr(board, control).value = method, value
    expected = wb.AdaptiveGraph(**parameters).fit(SPHERE.points)
    assert (board.estimator.adjacency_ != expected.adjacency_).nnz == 0
    assert reproduced(board, data=SPHERE.points)


def test_c_reuses_the_neighbour_search_and_the_sweep():
    board = GraphDashboard(SPHERE.points)
    board.method.value = "paper"
    before, sweep = board.estimator, board.plots[1].figure
    board.c.value = 3.0
    assert board.estimator is not before
    assert board.estimator.cloud_ is before.cloud_
    assert board.plots[1].figure is sweep


def test_theorem_1_is_shaded_only_where_it_is_known():
    def shaded():
        board.wait()
        return [(shape.x0, shape.x1) for shape in board.plots[1].figure.layout.shapes if shape.type == "rect"]

    board = GraphDashboard(SPHERE.points)
    assert shaded() == []
    board.source.menu.value = "(ε, δ)-sample: circle and sphere"
    sample = wb.datasets.tight_sample(["circle", "sphere"], 0.1)
    assert shaded() == [wb.datasets.c_range(0.1, sample.delta)]


def test_one_click_shows_a_neighbourhood_two_a_path_and_three_start_again(reproduced):
    board = GraphDashboard(SPHERE)
    click(board, 5)
    assert named(board.figure, "Joined to row 5").customdata.tolist() == board.estimator.neighbors(5).tolist()
    click(board, 77)
    path = named(board.figure, "Path to row 77")
    np.testing.assert_allclose(np.c_[path.x, path.y, path.z][[0, -2]], SPHERE.points[[5, 77]], atol=1e-6)
    assert f"truth {SPHERE.distances([5])[0, 77]:.4g}, error" in board.status.text
    assert reproduced(board, data=SPHERE)
    click(board, 9)
    assert board.selected == (9,)


def test_points_in_different_pieces_have_no_path():
    board = GraphDashboard(MIXED)
    board.select(0, 899)
    board.wait()
    assert "No path joins rows 0 and 899" in board.status.text


def test_new_data_clears_the_selection():
    board = GraphDashboard(MIXED)
    board.select(899)
    board.source.menu.value = "Helix"
    assert board.selected == ()


def test_the_geodesic_map_unrolls_the_roll():
    roll = wb.datasets.make_cloud("swiss roll", 1500)
    board = GraphDashboard(roll)
    board.view.value = "map"
    sheet = named(board.figure, "Piece 0")
    from_first = np.hypot(sheet.x - sheet.x[0], sheet.y - sheet.y[0])
    np.testing.assert_allclose(from_first, roll.distances([0])[0, sheet.customdata], atol=0.1)


def test_many_columns_are_fitted_in_full_and_drawn_in_three():
    board = DimensionDashboard(wb.datasets.make_cloud("3-sphere", 600, ambient=30).points)
    click(board, 17)
    assert (board.estimator.dimension_, board.selected) == (3, (17,))
    assert "3 principal axes of 30 drawn" in board.figure.layout.annotations[0].text


def test_a_large_cloud_is_fitted_in_full_and_drawn_as_a_stated_sample():
    board = GraphDashboard(wb.datasets.make_cloud("helix", 21_000).points)
    assert len(board.estimator.labels_) == 21_000
    assert "20,000 of 21,000 points drawn" in board.figure.layout.annotations[0].text


@pytest.mark.parametrize(("row", "dimension"), [(3, 1), (200, 2), (800, 3)])
def test_a_click_shows_that_points_fit(row, dimension):
    board = DimensionDashboard(MIXED)
    click(board, row)
    flat, (_, close_up, chart) = board.estimator.flat(row), board.plots
    assert close_up.figure.layout.title.text == f"Row {row}: dimension {dimension}"
    assert named(board.figure, f"Near row {row}").customdata.tolist() == flat.neighbors.tolist()
    np.testing.assert_array_equal(chart.figure.data[0].y, flat.scores)
    assert chart.figure.layout.shapes[0].y0 == board.estimator.threshold_


def test_scale_and_threshold_reach_the_estimator(reproduced):
    board = DimensionDashboard(MIXED)
    board.wait()
    board.scale.value, board.threshold.value = 20, 0.3
    assert (board.estimator.n_neighbors, board.estimator.threshold_) == (20, 0.3)
    board.method.value = "minmax"
    assert (board.estimator.method, board.estimator.threshold_, board.threshold.readout.value) == (
        "minmax",
        0.4,
        "0.4",
    )
    assert reproduced(board, data=MIXED)


def test_a_new_colouring_does_not_refit():
    board = DimensionDashboard(SPHERE)
    before = board.estimator
    board.color.value = "residual"
    assert board.estimator is before
    np.testing.assert_allclose(board.figure.data[0].marker.color, before.residuals_[:, 1], rtol=1e-6)


def test_hypocentres_hang_below_the_ground_in_kilometres(tmp_path):
    board = DimensionDashboard(SPHERE)
    board.source.menu.value = "Hypocentres: Tonga slab"
    board.save(tmp_path)
    depths = pd.read_csv(tmp_path / "points.csv")["depth"]
    assert board.figure.layout.scene.zaxis.title.text == "Up (km)"
    assert np.corrcoef(depths, board.estimator.points_[:, 2])[0, 1] < -0.98
