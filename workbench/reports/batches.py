"""Many reports at once: all of them, or one over a grid of parameters. Each batch gets an index page."""

import sys
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from workbench._atomic import atomic_path
from workbench.reports.library import available, every_report, find
from workbench.reports.running import Job, Parameters, Report, ReportError, check_replaceable, write_together
from workbench.reports.templating import render

Run = tuple[Job, Report | ReportError]


def run_all(
    parameters: Parameters | None = None, out: str | Path = "reports", jobs: int = 1, progress: bool = False
) -> Path:
    """Run every report, each with those of `parameters` that it takes, and index their claims."""
    parameters = parameters or {}
    for key in parameters:
        every_report().parameter(key)
    queue = []
    for notebook in available().values():
        own = {key: value for key, value in parameters.items() if key in notebook.parameters}
        queue.append(Job(notebook, own, Path(out, f"{notebook.name}.html")))
    index = Path(out, "index.html")
    check_replaceable(index)
    runs = _perform(queue, jobs, progress)
    write_together({index: render("index.html", title="Reports", runs=runs, parameters=parameters)})
    _raise_failures(runs, index)
    return index


def sweep(
    name: str | Path,
    grid: Mapping[str, Sequence[Any]],
    parameters: Parameters | None = None,
    out: str | Path = "reports",
    jobs: int = 1,
    progress: bool = False,
) -> Path:
    """Run a report for every combination in `grid`. Their numbers go in a page, and in a CSV beside it."""
    import pandas as pd

    from workbench.io.sheets import write_table

    notebook = find(name)
    for key in grid:
        if key in (parameters or {}):
            raise ValueError(f"{key} is both set and swept. Give it to only one of -p and --sweep.")
    folder = Path(out, f"{notebook.name}-sweep")
    variants = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    queue = [
        Job(notebook, {**(parameters or {}), **variant}, folder / f"{notebook.name}-{number}.html")
        for number, variant in enumerate(variants, start=1)
    ]
    runs = _perform(queue, jobs, progress)
    numbers = pd.DataFrame([getattr(outcome, "numbers", {}) for _, outcome in runs])
    table = pd.DataFrame(variants).join(numbers.rename(columns={key: f"{key}_measured" for key in grid}))
    index = folder / "index.html"
    finished = [outcome for _, outcome in runs if isinstance(outcome, Report)]
    statements = {claim.key: claim.statement for report in finished for claim in report.findings.claims}
    rows = {key: statements.get(key, "") for key in numbers}
    page = render(
        "sweep.html",
        title=notebook.title,
        swept=list(grid),
        rows=rows,
        runs=runs,
        parameters={**(parameters or {}), **grid},
    )
    with atomic_path(folder / "numbers.csv") as draft:
        write_table(table, draft)
        write_together({index: page})
    _raise_failures(runs, index)
    return index


def _perform(queue: list[Job], jobs: int, progress: bool) -> list[Run]:
    from joblib import Parallel, delayed
    from tqdm import tqdm

    if progress:
        print(f"Running {len(queue)} reports", file=sys.stderr)
    outcomes = Parallel(jobs, return_as="generator")(delayed(_attempt)(job) for job in queue)
    return list(
        zip(
            queue,
            tqdm(outcomes, total=len(queue), unit="report", disable=None if progress else True),
            strict=True,
        )
    )


def _attempt(job: Job) -> Report | ReportError:
    """One failure should not cost the rest of the batch."""
    try:
        return job.perform()
    except ReportError as error:
        return error


def _raise_failures(runs: list[Run], index: Path) -> None:
    failures = [
        f"{outcome} {job.parameters or ''}" for job, outcome in runs if isinstance(outcome, ReportError)
    ]
    if failures:
        summary = f"{len(failures)} of {len(runs)} reports failed; the rest are in {index}."
        raise ReportError("\n".join([summary, *failures]))
