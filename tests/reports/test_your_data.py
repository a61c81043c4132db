"""The two reports that take a user's file."""

import numpy as np
import pandas as pd
import pytest

from workbench import reports

pytestmark = pytest.mark.slow

MARKUP = "<b>size</b> %{x} </script>"


@pytest.fixture
def arc(tmp_path):
    """An arc over the antimeridian as a European spreadsheet saves it, with markup in its names."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Lat": rng.normal(52, 0.05, 300),
            "Lon": np.linspace(170, 190, 300),
            MARKUP: rng.uniform(size=300),
            "track": rng.choice(list("abcdefghij"), 300),
        }
    )
    path = tmp_path / "<u>survey.csv"
    path.write_text("Survey\n" + table.to_csv(sep=";", decimal=",", index=False) + ";;0,5;a\n", "utf-8-sig")
    return str(path)


def test_the_examples(report):
    curves, cloud = report("curves").numbers, report("cloud").numbers
    assert (curves["curves"], cloud["pieces"], cloud["dimension"]) == (2, 1, 2)
    assert curves["topology_stability"] > 0.9


@pytest.mark.browser
@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("curves", {"groups": "track", "n_resamples": 10}, {"curves": 1, "total_length": 1370}),
        ("cloud", {}, {"pieces": 1, "dimension": 1}),
    ],
)
def test_a_users_file_is_measured_and_its_text_stays_text(report, page, arc, name, options, expected):
    finished = report(name, data=arc, color=MARKUP, **options)
    assert finished.numbers["points"] == 300
    assert {key: finished.numbers[key] for key in expected} == pytest.approx(expected, rel=0.03)

    page.goto(finished.html.as_uri())
    assert "from <u>survey.csv" in page.inner_text("body")
    assert "Dropped 1 of 301 rows" in page.inner_text("body")
    page.locator(".figure").last.scroll_into_view_if_needed()
    assert page.locator(".figure").last.locator("text", has_text="size").first.text_content() == MARKUP


def test_a_file_with_no_curve_in_it_gets_a_page_that_says_so(report, tmp_path):
    np.save(path := tmp_path / "noise.npy", np.random.default_rng(0).uniform(size=(500, 2)))
    finished = report("curves", data=str(path), surface="plane")
    assert finished.numbers == {"points": 500, "curves": 0}
    assert "No curve found" in finished.html.read_text(encoding="utf-8")


def test_an_ambiguous_file_gets_the_readers_message(tmp_path):
    (path := tmp_path / "bare.txt").write_text("1 2\n3 4\n5 6\n")
    with pytest.raises(reports.ReportError, match=r"no header.*`columns`"):
        reports.run("curves", {"data": str(path)}, tmp_path)
