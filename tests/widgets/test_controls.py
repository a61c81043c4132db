"""The parts that the dashboards are built from."""

import json
import threading
import warnings

import numba
import plotly.graph_objects as go
import pytest

import workbench as wb
from widgets.controls import NOTCHES_PER_DOUBLING, AutoSlider
from widgets.player import Player
from widgets.plot import Plot
from widgets.script import Script
from widgets.status import Status
from widgets.transfer import Transfer
from widgets.worker import Worker


def test_a_burst_of_requests_costs_one_more_run_which_sees_the_newest_value():
    slider, seen = [0], []
    started, release = threading.Event(), threading.Event()

    def job():
        seen.append(slider[0])
        started.set()
        release.wait()

    worker = Worker(job)
    worker.request()
    started.wait()
    for slider[0] in range(1, 20):
        worker.request()
    release.set()
    worker.wait()
    assert seen == [0, 19]


def test_an_auto_slider_shows_scales_and_restores_the_automatic_value():
    slider = AutoSlider("Bandwidth", "")
    slider.report(50, "km")
    assert (slider.value, slider.readout.value, slider.restore.disabled) == (None, "50 km", True)
    slider.handle.value = NOTCHES_PER_DOUBLING
    slider.report(100, "km")
    assert (slider.value, slider.readout.value, slider.automatic) == (100, "100 km", 50)
    slider.restore.click()
    assert (slider.value, slider.readout.value, slider.handle.value) == (None, "50 km", 0)


def test_a_value_set_from_python_is_kept_exactly_and_moves_the_handle():
    slider = AutoSlider("Bandwidth", "")
    slider.report(50)
    slider.value = 24.1234
    assert (slider.value, slider.handle.value) == (24.1234, -NOTCHES_PER_DOUBLING)


def test_an_auto_slider_keeps_within_its_limits():
    slider = AutoSlider("Scale", "", limits=(3, 20), whole=True)
    slider.report(8)
    slider.handle.value = slider.handle.min
    assert slider.value == 3
    slider.handle.value = slider.handle.max
    assert slider.value == 20


def test_a_script_recomputes_only_what_depends_on_a_change():
    script = Script()

    def run(n, c):
        script.restart()
        sample = script.call("sample", wb.datasets.make_cloud, "circle", n)
        return sample, script.fit("graph", wb.AdaptiveGraph, script.attribute("X", sample, "points"), c=c)

    def reused(before, after):
        return [old is new for old, new in zip(before, after, strict=True)]

    first, same, new_c, new_n = run(50, 2), run(50, 2), run(50, 3), run(60, 3)
    assert reused(first, same) == [True, True]
    assert reused(same, new_c) == [True, False]
    assert reused(new_c, new_n) == [False, False]


def test_a_script_keeps_its_own_warnings_and_leaves_those_of_other_threads():
    def stage():
        other = threading.Thread(target=warnings.warn, args=["from a cell"])
        other.start()
        other.join()
        warnings.warn("from the stage", stacklevel=1)

    script, shown = Script(), []
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_: shown.append(str(message))
        script.assign("x", "stage()", stage, [])
    assert (script.warnings, shown) == (["from the stage"], ["from a cell"])


@pytest.fixture
def plot():
    plot = Plot()
    plot.sent = []
    plot.send = lambda message, buffers=None: plot.sent.append(message)
    return plot


def lines(*heights):
    return go.Figure([go.Scatter(y=[height]) for height in heights])


def heights(message):
    return [trace and json.loads(trace)["y"][0] for trace in message["traces"]]


def test_a_plot_sends_only_the_traces_that_changed(plot):
    for figure in (lines(1, 2), lines(1, 3, 4), lines(1)):
        plot.show(figure)
    assert list(map(heights, plot.sent)) == [[1, 2], [None, 3, 4], [None]]


def test_a_view_opened_later_gets_the_whole_figure_and_the_library_if_it_lacks_it(plot):
    plot.show(lines(1, 2))
    plot.show(lines(1, 3))
    plot.sent.clear()
    plot._handle_custom_msg({"kind": "opened", "has_library": False}, [])
    plot._handle_custom_msg({"kind": "opened", "has_library": True}, [])
    assert [message["kind"] for message in plot.sent] == ["library", "figure", "figure"]
    assert heights(plot.sent[-1]) == [1, 3]


@pytest.mark.parametrize("name", ["a.csv", "../a.csv", r"C:\data\a.csv"])
def test_an_upload_is_joined_from_its_pieces_inside_its_own_folder(name):
    received = []
    transfer = Transfer(received.append)
    transfer._handle_custom_msg({"name": name, "first": True, "last": False}, [b"x,"])
    assert not received
    transfer._handle_custom_msg({"name": name, "first": False, "last": True}, [b"y"])
    [path] = received
    assert (transfer.as_uploaded(str(path)), path.read_text()) == ("a.csv", "x,y")


def test_the_player_waits_for_each_frame_and_stops_at_the_end():
    player, advanced = Player(), threading.Event()
    player.load(["flow", "refinement"])
    player.play.value = True
    assert (player.step.value, player.play.description) == (0, "Pause")
    player.step.observe(lambda _: advanced.set(), "value")
    player.frame_made()
    assert advanced.wait(60)
    player.frame_made()
    assert (player.step.value, player.play.description) == (1, "Play")


def test_the_status_line_tells_of_compiling():
    status = Status()
    with status.working():
        assert status.activity.value == "Working…"
        numba.njit(lambda: 0)()
        assert status.activity.value.startswith("Compiling")


def test_the_status_line_shows_markup_as_text():
    status = Status()
    status.say("<b>x</b>", ["<i>y</i>"])
    assert "<b>" not in status.children[0].value
    assert "&lt;i&gt;y" in status.children[0].value
