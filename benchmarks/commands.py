"""Commands from start to exit, once kernels are compiled (memory is not counted)."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from timing import Case

import workbench as wb


def python(folder: str, *commands: str) -> None:
    for command in commands:
        subprocess.run([sys.executable, *command.split()], cwd=folder, check=True, capture_output=True)


def cases() -> Iterator[Case]:
    with TemporaryDirectory() as folder:
        run = partial(partial, python, folder)
        events = wb.datasets.select_earthquakes(wb.datasets.earthquakes(), "russia-alaska")
        events.to_csv(Path(folder, "arc.csv"), index=False)
        nbformat.write(new_notebook(cells=[new_code_cell("1 + 1")]), Path(folder, "sum.ipynb"))

        Path(folder, "ours.py").write_text("import workbench")
        Path(folder, "theirs.py").write_text("import scipy.spatial")
        for name, command in (("import workbench", "ours.py"), ("workbench --help", "-m workbench --help")):
            yield Case(f"`{name}`", run(command), "`import scipy.spatial`", run("theirs.py"), 1)
        for arguments in ("report", "fit arc.csv --out arc.geojson"):
            yield Case(f"`workbench {arguments}`", run(f"-m workbench {arguments}"))
        yield Case(
            "`workbench report` on a notebook of one cell",
            run("-m workbench report sum.ipynb"),
            "papermill, then nbconvert",
            run(
                "-m papermill sum.ipynb done.ipynb -k python3 -l python", "-m nbconvert --to html done.ipynb"
            ),
        )
        for name in ("earthquakes", "plates", "sphere"):
            yield Case(f"`workbench report {name}`", run(f"-m workbench report {name}"))
