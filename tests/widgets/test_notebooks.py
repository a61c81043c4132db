"""The exploratory notebooks, run headless."""

import nbformat
import pytest

from workbench.reports.execution import execute
from workbench.reports.library import Notebook, notebook_folder

NOTEBOOKS = sorted((notebook_folder() / "explore").glob("*.ipynb"))


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_its_dashboard_has_a_result(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    # A dashboard keeps an error for its status line, so only asking for its result would raise it.
    notebook.cells.append(nbformat.v4.new_code_cell("len(dashboard.estimator.points_)"))
    nbformat.write(notebook, tmp_path / path.name)
    executed = execute(Notebook.read(tmp_path / path.name), {}, progress=False)
    assert int(executed.cells[-1].outputs[-1].data["text/plain"]) > 100
