"""`workbench report`, on notebooks that take no time to run."""

import json
import sys

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from workbench import cli, reports
from workbench.reports import library

PARAMETERS = 'side = 2  # of the square\nlabel: str = ""\nloud = False'
SQUARE = """
import warnings
from tqdm import trange
from workbench.reports import Findings, say
if side < 0:
    raise ValueError(f"side must not be {side}.")
say(f"Label {label!r}, loud {loud!r}")
list(trange(3, disable=False))
warnings.warn("Mind the corners.")
findings = Findings()
findings.claim("The square is small", area=side**2, at_most=5)
findings
"""


def write_notebook(path, code):
    parameters = new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})
    cells = [new_markdown_cell(f"# All about {path.stem}"), parameters, new_code_cell(code)]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)


@pytest.fixture
def workbench(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, with one report, and returns what it printed or exited with."""
    write_notebook(tmp_path / "notebooks/reproduce/square.ipynb", SQUARE)
    monkeypatch.setattr(library, "notebook_folder", lambda: tmp_path / "notebooks")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["workbench", "report", *arguments])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        assert bool(stopped.value.code) == fails, stopped.value.code
        return stopped.value.code or capsys.readouterr().out

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


def test_with_no_name_it_lists_the_reports_and_their_parameters(workbench):
    listing = " ".join(workbench().split())
    assert listing.startswith('square: All about square side = 2 of the square label = "" loud = False')


def test_a_report_is_a_page_a_notebook_and_numbers_which_a_failed_run_leaves_alone(workbench, tmp_path):
    printed = workbench("square", "-p", "side", "3", "-p", "label", "<b>007", "-p", "loud", "true")
    assert "FAILS  The square is small: 9" in printed
    folder = tmp_path / "reports"
    page = (folder / "square.html").read_text(encoding="utf-8")
    assert "<p>Label &#x27;&lt;b&gt;007&#x27;, loud True</p>" in page
    assert "does not hold" in page
    assert '<pre class="warning">Mind the corners.</pre>' in page
    assert page.count('<pre class="warning">') == 1
    assert json.loads((folder / "square.json").read_bytes())["numbers"] == {"area": 9}
    assert nbformat.read(folder / "square.ipynb", as_version=4).cells[-1].outputs

    before = contents(folder)
    message = workbench("square", "-p", "side", "-1", fails=True)
    assert message == "Error: square stopped in code cell 3. side must not be -1."
    assert contents(folder) == before

    assert "holds  The square is small: 4" in workbench("square")
    assert reports.Report.read(folder / "square.html").verdicts == {"area": True}


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [("side", "1e3", 1000.0), ("side", "auto", "auto"), ("side", "none", None), ("label", "2015", "2015")],
)
def test_values_are_literals_unless_the_parameter_is_text(workbench, key, text, value):
    assert reports.find("square").parse(key, text) == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sqare", "no report named 'sqare'. Did you mean 'square'?"),
        ("square -p sides 3", "no parameter 'sides'. Did you mean 'side'?"),
        ("square --sweep sides 1,2", "no parameter 'sides'"),
        ("all -p sides 3", "no parameter 'sides'"),
        ("all --sweep side 1,2", "--sweep varies one report"),
        ("square -p side 1 --sweep side 1,2", "side is both set and swept"),
        ("-p side 3", "Name the report"),
        ("absent.ipynb", "absent.ipynb"),
        ("broken.ipynb", "broken.ipynb is not a Jupyter notebook"),
        ("square --out notebooks/reproduce", "would overwrite your file"),
    ],
)
def test_mistakes_are_named_before_anything_runs(workbench, tmp_path, arguments, message):
    (tmp_path / "broken.ipynb").write_text("print(1)")
    assert message in workbench(*arguments.split(), fails=True)
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize("name", ["square.json", "square.ipynb", "square.html", "index.html"])
def test_a_file_that_no_report_wrote_is_never_replaced(workbench, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert f"would overwrite your file {name}" in workbench("all", "--out", ".", fails=True)
    assert (tmp_path / name).read_text() == "mine"


def test_a_kernel_that_dies_is_reported(workbench, tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "import os; os._exit(1)")
    assert "mine stopped because its kernel died" in workbench("mine.ipynb", fails=True)


def test_all_indexes_the_claims_and_carries_on_past_a_failure(workbench, tmp_path):
    write_notebook(tmp_path / "notebooks/reproduce/circle.ipynb", "1 / 0")
    message = workbench("all", "-p", "side", "1", fails=True)
    assert "1 of 2 reports failed" in message
    index = (tmp_path / "reports/index.html").read_text(encoding="utf-8")
    assert "1 of 1 claims hold" in index
    assert '<a href="square.html">All about square</a>' in index
    assert "<code>side = 1</code>" in index
    assert "ZeroDivisionError" in index


@pytest.mark.slow
def test_a_sweep_in_parallel_gathers_its_numbers_in_order(workbench, tmp_path):
    message = workbench("square", "--sweep", "side", "3,-1,1", "--jobs", "2", "--out", "out", fails=True)
    assert "side must not be -1" in message
    numbers = pd.read_csv(tmp_path / "out/square-sweep/numbers.csv")
    assert numbers.fillna(0).to_dict("list") == {"side": [3, -1, 1], "area": [9, 0, 1]}
    index = (tmp_path / "out/square-sweep/index.html").read_text(encoding="utf-8")
    assert index.index("The square is small") < index.index("9 ✗") < index.index("1 ✓")
