"""`workbench report`: notebooks run into pages."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from workbench.reports.library import Notebook

Pairs = list[tuple[str, str]] | None


def report(
    name: Annotated[str | None, typer.Argument(help='A report, "all", or the path of a notebook.')] = None,
    parameter: Annotated[
        Pairs,
        typer.Option("--parameter", "-p", metavar="KEY VALUE", help="Set a parameter. May be repeated."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("reports"),
    sweep: Annotated[
        Pairs, typer.Option(metavar="KEY V1,V2,...", help="Run once for each value. Repeat it for a grid.")
    ] = None,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="How many reports to run at once.")] = 1,
) -> None:
    """Run a notebook into a page that opens offline.

    Writes DIR/NAME.html, the executed notebook, and its numbers as JSON.
    With no name, lists the reports and their parameters.
    """
    from workbench import reports
    from workbench.reports.library import every_report

    if name is None:
        if parameter or sweep:
            raise ValueError("Name the report that these parameters are for. `workbench report` lists them.")
        print("\n".join(_listing(reports.available().values())))
        return
    notebook = every_report() if name == "all" else reports.find(name)
    values = {key: notebook.parse(key, text) for key, text in parameter or ()}
    grid = {
        key: [notebook.parse(key, text.strip()) for text in texts.split(",")] for key, texts in sweep or ()
    }
    if name == "all":
        if grid:
            raise ValueError('--sweep varies one report. Name it in place of "all".')
        page = reports.run_all(values, out, jobs, progress=True)
    elif grid:
        page = reports.sweep(name, grid, values, out, jobs, progress=True)
    else:
        finished = reports.run(name, values, out, progress=True)
        for claim in finished.findings.claims:
            print(f"{'holds' if claim.holds else 'FAILS'}  {claim.statement}: {claim.measured}")
        page = finished.html
    print(f"Wrote {page}")


def _listing(notebooks: Iterable["Notebook"]) -> Iterable[str]:
    for notebook in notebooks:
        yield f"{notebook.name}: {notebook.title}"
        for key, parameter in notebook.parameters.items():
            yield f"    {f'{key} = {parameter.default}':<26}  {parameter.help}".rstrip()
        yield ""
    yield 'Run one with `workbench report NAME -p KEY VALUE`, or every one with the name "all".'
