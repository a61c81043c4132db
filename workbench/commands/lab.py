"""`workbench lab`: the notebooks, in JupyterLab."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer


def lab(
    folder: Annotated[Path, typer.Argument(help="Where to keep the notebooks.")] = Path(
        "workbench-notebooks"
    ),
    options: Annotated[
        list[str] | None, typer.Argument(help="For JupyterLab, after --, as in: . -- --no-browser")
    ] = None,
) -> None:
    """Copy the notebooks to a folder and open JupyterLab there.

    A notebook that is already in the folder is left as it is.
    """
    from workbench.reports import copy_notebooks

    print(f"Copied {len(copy_notebooks(folder))} new notebooks to {folder}.", flush=True)
    # JupyterLab takes this process's place, and so gets Ctrl-C itself.
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", str(folder.resolve()), *(options or [])])
