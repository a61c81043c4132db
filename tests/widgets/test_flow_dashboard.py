"""The flow dashboard."""

import json

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from widgets import FlowDashboard, flow, worker

LOOP = wb.datasets.make_curves("ellipse", n=300, noise=0.02).points
ARC = wb.datasets.make_curves("sine", n=300, noise=0.02)


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(flow, "RESAMPLES", 4)


def names(board):
    return [trace.name for trace in board.figure.data]


@pytest.mark.parametrize(
    ("control", "value"),
    [
        ("bandwidth", 0.05),
        ("alignment", 0.1),
        ("start", "enclosing"),
        ("topology", "open"),
        ("bridge_gaps", True),
    ],
)
def test_a_control_gives_the_fit_that_a_fresh_estimator_would(control, value, reproduced):
    board = FlowDashboard(LOOP)
    before = board.estimator
    curve = before.curves_[0]
    getattr(board, control).value = value
    fresh = wb.PrincipalFlow(wb.Sphere(), **{control: value}).fit(LOOP)
    np.testing.assert_allclose(board.estimator.curves_[0].points, fresh.curves_[0].points)
    assert getattr(board.estimator, control) == value
    assert before.curves_[0] is curve
    assert reproduced(board, data=LOOP)


def test_alignment_reuses_the_mesh_and_bandwidth_can_be_restored():
    board = FlowDashboard(LOOP)
    first = board.estimator
    board.alignment.value = 0.01
    assert board.estimator.mesh_ is first.mesh_
    board.bandwidth.handle.value = 3
    assert board.estimator.bandwidth_ == pytest.approx(first.bandwidth_ * 2**0.5, rel=0.01)
    board.bandwidth.restore.click()
    assert board.estimator.bandwidth_ == first.bandwidth_


def test_the_scrubber_shows_an_earlier_curve_without_refitting():
    def length():
        [curve] = board.figure.select_traces({"name": "Curve"})
        return np.nansum(np.linalg.norm(np.diff(np.c_[curve.x, curve.y, curve.z], axis=0), axis=1))

    board = FlowDashboard(LOOP)
    board.start.value = "enclosing"
    fitted, last = board.estimator, length()
    board.player.step.value = 0
    assert length() > 1.1 * last
    assert board.estimator is fitted


def test_a_slow_fit_is_given_up_for_a_newer_one(monkeypatch):
    board, real_fit, finished = FlowDashboard(LOOP), wb.PrincipalFlow.fit, []
    board.wait()

    def fit(self, X, callback):
        board.alignment.value = 0.1  # the user drags on
        finished.append(real_fit(self, X, callback=callback).alignment)
        return self

    monkeypatch.setattr(worker, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(wb.PrincipalFlow, "fit", fit)
    board.alignment.value = 0.01
    assert board.estimator.alignment == 0.1
    assert finished == [0.1]


def test_two_clicks_pin_the_ends_and_unticking_frees_them(reproduced):
    board, ends = FlowDashboard(ARC), ARC.curves[0].points[[200, -200]]
    board.wait()
    board.pin.value = True
    for end, prompt in zip(ends, ("first", "last"), strict=True):
        board.wait()
        assert f"{prompt} point" in board.status.text
        board.plots[0].click((1.01 * end).tolist())  # traces float just above the surface
    np.testing.assert_allclose(board.estimator.curves_[0].points[[0, -1]], ends, atol=1e-5)
    assert reproduced(board, data=ARC)
    board.pin.value = False
    assert board.estimator.ends is None


def test_overlays_come_and_go():
    board = FlowDashboard(LOOP)
    board.wait()
    board.directions.value = board.band.value = True
    assert {"Principal directions", "95% band"} <= set(names(board))
    assert "100% of resamples, the whole topology in 100%" in board.status.text
    board.alignment.value = 0.01
    assert "95% band" not in names(board)


def test_unticking_the_band_stops_its_resampling(monkeypatch):
    board, progress = FlowDashboard(LOOP), []
    board.wait()

    def untick(change):
        if change.new.startswith("Resample"):
            progress.append(change.new)
            board.band.value = False

    monkeypatch.setattr(flow, "RESAMPLES", 1000)
    board.status.activity.observe(untick, "value")
    board.band.value = True
    assert "95% band" not in names(board)
    assert len(progress) == 1


def test_a_catalogue_goes_on_the_globe_and_its_band_resamples_swarms(tmp_path, reproduced):
    events = wb.datasets.earthquakes("russia-alaska")
    board = FlowDashboard(events)
    board.wait()
    board.band.value = True
    board.save(tmp_path)
    assert board.bandwidth.readout.value.endswith(" km")
    assert "groups=groups" in board.code
    assert reproduced(board, data=events)
    assert (
        len(json.loads((tmp_path / "curves.geojson").read_text())["features"]) >= 3
    )  # a curve and two edges


@pytest.mark.slow
def test_the_plate_example_is_a_network_in_kilometres():
    board = FlowDashboard(LOOP)
    board.source.menu.value = "Globe: plate boundaries"
    assert len(board.estimator.junctions_) > 10
    assert "Junctions" in names(board)
    assert " km." in board.status.text


@pytest.mark.parametrize(
    ("X", "surface"),
    [
        (7 * LOOP, wb.Sphere(7.0)),
        (LOOP[:, :2], wb.Plane()),
        (pd.DataFrame(LOOP[:, :2], columns=["lon", "lat"]), wb.Globe()),
    ],
)
def test_the_surface_is_chosen_from_the_points(X, surface):
    assert FlowDashboard(X).estimator.surface == surface


def test_a_surface_can_be_given_or_chosen_from_the_menu(reproduced):
    sample = wb.datasets.make_curves("torus-loop", n=300)
    given = FlowDashboard(sample.points, sample.surface)
    assert given.estimator.surface is sample.surface
    assert reproduced(given, data=sample.points, surface=sample.surface)
    board = FlowDashboard(sample.points)
    board.wait()
    assert "lie on no evident surface" in board.status.text
    board.surface.menu.value, board.surface.size.value = "Torus", "1,0.4"
    assert board.estimator.surface == sample.surface


def test_choosing_a_surface_moves_to_an_example_on_it():
    board = FlowDashboard()
    board.surface.menu.value = "Plane"
    assert (board.source.menu.value, board.estimator.surface) == ("Plane: ellipse", wb.Plane())


def test_points_with_no_curve_are_drawn_with_the_reason(tmp_path):
    board = FlowDashboard(wb.datasets.make_cloud("sphere", 500).points)
    assert board.estimator.curves_ == []
    assert "No curve found" in board.status.text
    with pytest.raises(ValueError, match="No curve found"):
        board.save(tmp_path)
