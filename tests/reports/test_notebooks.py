"""Every report, run as it ships. A worse algorithm changes a verdict or crosses a limit here."""

import json

import pytest

from workbench import reports
from workbench.datasets import make_curves
from workbench.reports.library import notebook_folder

MAX_BYTES = 15_000_000

# The claims that do not reproduce, which their reports say. Every other claim must hold.
NOT_REPRODUCED = {
    "earthquakes": {"australia_published"},
    "missing-corners": {"published_corners", "published_mean_ratio", "published_letter_ratio"},
    "outliers": {"published_closed_many", "published_open_many"},
    "torus": {"published_meridian", "published_knot"},
}
# Tighter than the reports' own limits: about a third above today's values.
AT_MOST = {
    "earthquakes": {
        "russia_alaska_unseen": 40,
        "russia_alaska_length": 7000,
        "australia_unseen": 80,
        "australia_length": 16_000,
    },
    "missing-corners": {"bridged_ratio": 0.3, "bridged_corners": 2.3},
    "open-curves": {"published_noisy_c": 0.3, "default_noisy_c": 0.1, "traced_midpoint": 0.27},
    "outliers": {"published_closed_few": 0.26, "default_closed_many": 0.19, "default_open_many": 0.11},
    "sphere": {
        "published_noisy": 0.32,
        "default_clean": 0.01,
        "default_noisy": 0.18,
        "default_circles": 0.14,
    },
    "star": {"published_two_fold": 0.36, "default_two_fold": 0.23, "default_six_fold": 0.39},
    "torus": {"published_loop": 0.6, "default_loop": 0.12, "default_meridian": 0.2, "default_knot": 0.22},
}
AT_LEAST = {"plates": {"recall": 0.66}}
NAMES = [
    name if name == "earthquakes" else pytest.param(name, marks=pytest.mark.slow)
    for name in reports.available()
]


def failures(finished):
    return {key for key, holds in finished.verdicts.items() if not holds}


@pytest.mark.parametrize("name", NAMES)
def test_a_report_finds_what_it_should(report, name):
    finished = report(name)
    assert finished.numbers
    assert failures(finished) == NOT_REPRODUCED.get(name, set())
    for key, limit in AT_MOST.get(name, {}).items():
        assert finished.numbers[key] <= limit, key
    for key, limit in AT_LEAST.get(name, {}).items():
        assert finished.numbers[key] >= limit, key
    assert finished.html.stat().st_size < MAX_BYTES


@pytest.mark.slow
@pytest.mark.reference_data
def test_the_earthquake_report_on_the_papers_catalogue(report, reference_data):
    finished = report("earthquakes", catalogue=str(reference_data / "earthquakes/usgs_2015_m4.csv"))
    assert failures(finished) <= {"australia_published", "russia_alaska_published"}
    assert finished.numbers["russia_alaska_median"] < 40
    assert finished.numbers["australia_median"] < 80
    assert "The catalogue is the file usgs_2015_m4.csv" in finished.html.read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_earthquake_report_on_a_local_file_of_bare_positions(report, tmp_path):
    fault = [-121, 37] + 0.2 * make_curves("sine", 400).points[:, :2]
    path = tmp_path / "fault.csv"
    path.write_text("lon,lat\n" + "".join(f"{lon},{lat}\n" for lon, lat in fault))
    numbers = report("earthquakes", catalogue=str(path), n_resamples=10).numbers
    assert (numbers["catalogue_events"], numbers["catalogue_one_arc"]) == (400, True)
    assert numbers["catalogue_median"] < 0.5


@pytest.mark.parametrize("path", sorted(notebook_folder().glob("*/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_kept_without_outputs(path):
    assert not any(cell.get("outputs") for cell in json.loads(path.read_bytes())["cells"])


@pytest.mark.parametrize("notebook", reports.available().values(), ids=lambda notebook: notebook.name)
def test_every_parameter_is_explained(notebook):
    assert notebook.parameters
    assert [key for key, parameter in notebook.parameters.items() if not parameter.help] == []
