"""`workbench lab`: the notebooks, in JupyterLab."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

TOUR = "explore/tour.ipynb"


def lab(
    folder: Annotated[Path, typer.Argument(help="Where to keep the notebooks.", file_okay=False)] = Path(
        "workbench-notebooks"
    ),
    options: Annotated[
        list[str] | None, typer.Argument(help="For JupyterLab, after --, as in: . -- --no-browser")
    ] = None,
) -> None:
    """Copy the notebooks to a folder and open the tour there in JupyterLab.

    A notebook that is already in the folder is left as it is.
    """
    from workbench.reports import copy_notebooks

    print(f"Copied {len(copy_notebooks(folder))} new notebooks to {folder}.", flush=True)
    # JupyterLab takes this process's place, and so gets Ctrl-C itself.
    arguments = [str(folder.resolve()), f"--LabApp.default_url=/lab/tree/{TOUR}", *(options or [])]
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", *arguments])
