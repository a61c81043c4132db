"""What all three dashboards promise."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from widgets import DimensionDashboard, FlowDashboard, GraphDashboard, clouds, flow_examples

LOOP = wb.datasets.make_curves("ellipse", n=300, noise=0.02).points
every_dashboard = pytest.mark.parametrize("Dashboard", [GraphDashboard, DimensionDashboard, FlowDashboard])
EXAMPLES = [
    *((Dashboard, label) for Dashboard in (GraphDashboard, DimensionDashboard) for label in clouds.EXAMPLES),
    *((FlowDashboard, label) for label in flow_examples.EXAMPLES),
]


@pytest.fixture
def loop_file(tmp_path):
    path = tmp_path / "loop.csv"
    pd.DataFrame(LOOP, columns=list("xyz")).to_csv(path, index=False)
    return path


@pytest.mark.slow
@pytest.mark.parametrize(("Dashboard", "label"), EXAMPLES)
def test_every_example_opens_without_a_warning_and_its_code_gives_its_figure(Dashboard, label, reproduced):
    board = Dashboard(LOOP)
    board.source.menu.value = label
    assert reproduced(board)
    assert "wb-warning" not in board.status.children[0].value


@every_dashboard
def test_it_opens_with_no_arguments(Dashboard, reproduced):
    board = Dashboard()
    assert len(board.estimator.points_) == 2000
    assert reproduced(board)


@every_dashboard
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame])
def test_it_takes_the_callers_points(Dashboard, form, reproduced):
    board = Dashboard(form(LOOP))
    np.testing.assert_allclose(board.estimator.points_, LOOP)
    assert reproduced(board, data=form(LOOP))


@every_dashboard
def test_it_takes_a_file(Dashboard, loop_file, reproduced):
    board = Dashboard(loop_file)
    np.testing.assert_allclose(board.estimator.points_, LOOP)
    assert reproduced(board)


@every_dashboard
def test_a_bad_file_gets_a_message_and_the_next_choice_recovers(Dashboard, tmp_path):
    board, bad = Dashboard(LOOP), tmp_path / "bad.csv"
    bad.write_text("x,y,z\n1,2,3\n4,five,6\n7,8,9\n")
    board.source.add_file(bad)
    with pytest.raises(ValueError, match=r"no result.*'five' in row 2"):
        board.save(tmp_path / "out")
    assert "'five' in row 2" in board.status.text
    board.source.menu.value = "Your data"
    assert len(board.estimator.points_) == len(LOOP)
    assert "five" not in board.status.text


@every_dashboard
def test_saved_rows_keep_the_users_columns_when_one_is_dropped(Dashboard, tmp_path):
    table = pd.DataFrame(LOOP, columns=list("xyz")).assign(name=[f"p{row}" for row in range(len(LOOP))])
    table.loc[1, "x"] = np.nan
    board = Dashboard(table)
    board.save(tmp_path)
    assert "Dropped 1 of 300 rows" in board.status.text
    assert pd.read_csv(tmp_path / "points.csv")["name"].tolist() == table["name"].drop(1).tolist()
    assert (tmp_path / "reproduce.py").read_text(encoding="utf-8") == board.code


@pytest.mark.parametrize(
    ("Dashboard", "own"),
    [(GraphDashboard, {"edges.csv"}), (DimensionDashboard, set()), (FlowDashboard, {"curves.csv"})],
)
def test_the_save_button_sends_an_archive(Dashboard, own):
    board, sent = Dashboard(LOOP), []
    board.source.transfer.send = lambda message, buffers: sent.extend(buffers)
    board.download.click()
    board.wait()
    assert (
        set(zipfile.ZipFile(io.BytesIO(*sent)).namelist())
        == {"figure.html", "points.csv", "reproduce.py"} | own
    )


def test_the_save_button_says_when_there_is_nothing_to_save():
    board = GraphDashboard(LOOP[:1])
    board.download.click()
    board.wait()
    assert board.status.text.startswith("Nothing was saved.")


def test_a_file_opened_again_is_read_again(loop_file):
    board = GraphDashboard(loop_file)
    board.wait()
    pd.read_csv(loop_file).head(100).to_csv(loop_file, index=False)
    board.source.add_file(loop_file)
    assert len(board.estimator.points_) == 100


def test_use_picks_the_columns():
    board = GraphDashboard(pd.DataFrame(LOOP, columns=list("abc")))
    board.wait()
    assert "Set `use`" in board.status.text
    board.source.options["use"].value = "c,a"
    np.testing.assert_array_equal(board.estimator.points_, LOOP[:, [2, 0]])


def test_the_sliders_resample_an_example():
    board = GraphDashboard()
    board.source.menu.value = "Helix"
    board.source.options["n"].value, board.source.options["outliers"].value = 500, 0.02
    expected = wb.datasets.make_cloud("helix", 500, outliers=0.02)
    np.testing.assert_array_equal(board.estimator.points_, expected.points)
