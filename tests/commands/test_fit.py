import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from workbench.cli import app


@pytest.fixture(autouse=True)
def arc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    latitudes = np.random.default_rng(0).normal(52, 0.05, 200)
    table = pd.DataFrame({"Lat": latitudes, "Lon": np.linspace(170, 190, 200), "w": 1}).round(4)
    table.to_csv("arc.csv", index=False)
    return table


def run(line):
    return CliRunner().invoke(app, ["fit", *line.split()], catch_exceptions=False)


def test_a_file_in_curves_and_rows_out():
    result = run("arc.csv --out new/curves.geojson --rows rows.csv --bootstrap 20")
    assert "Fitted the columns 'longitude', 'latitude'." in result.stdout
    assert "curve 0: open" in result.stdout
    curve, _, _ = json.loads(Path("new/curves.geojson").read_text())["features"]
    assert curve["properties"]["length_km"] == pytest.approx(1370, rel=0.05)
    rows = pd.read_csv("rows.csv")
    assert abs(rows["arc_length"].corr(rows["longitude"] % 360)) > 0.999


def test_resampling_by_group_widens_the_band_round_repeated_rows(arc):
    pd.concat([arc] * 9).to_csv("repeats.csv", index_label="track")
    widths = []
    for option in ("", "--groups track"):
        assert (
            "of 20 resamples" in run(f"repeats.csv --out a.csv --bandwidth 15 --bootstrap 20 {option}").stdout
        )
        widths.append(pd.read_csv("a.csv")["half_width"].median())
    assert widths[1] > 2 * widths[0]


def test_saving_the_file_another_way_gives_the_same_curve(arc):
    other = arc[["w", "Lon", "Lat"]].to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    Path("other.txt").write_text(f"Survey\r\n{other}1;;\r\n", "utf-8-sig", newline="")
    run("arc.csv --out a.csv")
    assert run("other.txt --out b.csv").stderr.endswith(
        "Warning: Dropped 1 of 201 rows that have no position.\n"
    )
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


def test_a_named_surface_with_weights_and_ends(arc):
    decoy = arc.assign(Lat=arc["Lat"] + 5, w=0)
    pd.concat([arc, decoy]).to_csv("bare.txt", sep=" ", header=False, index=False)
    run("bare.txt --out a.csv --columns b,a,w --use a,b --surface plane --weights w --ends 170,52/190,52")
    curve = pd.read_csv("a.csv")
    np.testing.assert_allclose(curve["y"], 52, atol=0.2)
    np.testing.assert_allclose(curve[["x", "y"]].iloc[[0, -1]], [[170, 52], [190, 52]])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("arc.csv --out ./arc.csv", "would be overwritten"),
        ("arc.csv --out old.csv --rows old.csv", "would be overwritten"),
        ("arc.csv --out old.csv --rows rows.gmt", "ends in one of"),
        ("arc.csv --out old.csv --rows arc.csv/rows.csv", "arc.csv"),
        ("arc.csv --out old.csv --ends 1,2", "not two points"),
        ("arc.csv --out old.csv --weights mag", "no column 'mag'"),
        ("noise.csv --out old.csv --surface plane", "Nothing was written. No curve found"),
    ],
)
def test_a_failure_leaves_every_file_untouched(line, message):
    pd.DataFrame(np.random.default_rng(0).uniform(size=(500, 2)), columns=["x", "y"]).to_csv("noise.csv")
    Path("old.csv").write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises((ValueError, OSError), match=message):
        run(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_long_work_shows_progress_and_ctrl_c_stops_it_with_nothing_written():
    command = [sys.executable, "-m", "workbench", "fit", "arc.csv", "--out", "a.csv", "--bootstrap", "100000"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs ignore it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        try:
            assert any("/100000" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert [path.name for path in Path().iterdir()] == ["arc.csv"]
