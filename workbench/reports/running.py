"""Runs one report and writes its files."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench._atomic import atomic_path
from workbench.reports.findings import MIME_TYPE, Claim, Findings, Value
from workbench.reports.library import Notebook, find

Parameters = Mapping[str, Any]

# What marks each file of a report as one, and not as a user's own of the same name.
SIGNATURES = {".html": b"manifold-workbench", ".ipynb": b'"papermill"', ".json": b'"claims"'}


class ReportError(ValueError):
    """A notebook stopped with an error."""


@dataclass(frozen=True)
class Report:
    """A finished report: its page, with the executed notebook and its numbers as JSON beside it."""

    html: Path
    parameters: dict[str, Any]
    findings: Findings

    @property
    def notebook(self) -> Path:
        return self.html.with_suffix(".ipynb")

    @property
    def numbers(self) -> dict[str, Value]:
        return self.findings.numbers

    @property
    def verdicts(self) -> dict[str, bool]:
        return {claim.key: claim.holds for claim in self.findings.claims}

    @classmethod
    def read(cls, html: str | Path) -> "Report":
        """The report that was written to that page earlier."""
        saved = json.loads(Path(html).with_suffix(".json").read_bytes())
        return cls(Path(html), saved["parameters"], _gathered([saved]))


@dataclass(frozen=True)
class Job:
    """A report to be made. It is checked on creation, so a batch is refused before any of it runs."""

    notebook: Notebook
    parameters: dict[str, Any]
    html: Path

    def __post_init__(self) -> None:
        for key in self.parameters:
            self.notebook.parameter(key)
        for suffix in SIGNATURES:
            check_replaceable(self.html.with_suffix(suffix), self.notebook.path.resolve())

    def perform(self, progress: bool = False) -> Report:
        # These take seconds to import, which a listing or a mistyped name should not wait for.
        from workbench.reports.execution import as_json, execute
        from workbench.reports.page import page

        if progress:
            print(f"Running {self.notebook.name}", file=sys.stderr)
        self.html.parent.mkdir(parents=True, exist_ok=True)
        executed = execute(self.notebook, self.parameters, progress)
        shown = (output.get("data", {}) for cell in executed.cells for output in cell.get("outputs", ()))
        findings = _gathered(data[MIME_TYPE] for data in shown if MIME_TYPE in data)
        saved = {"report": self.notebook.name, "parameters": self.parameters, **findings.as_data()}
        write_together(
            {
                self.html: page(executed, self.notebook.title, self.parameters),
                self.html.with_suffix(".ipynb"): as_json(executed),
                self.html.with_suffix(".json"): json.dumps(saved, indent=1, default=str),
            }
        )
        return Report(self.html, self.parameters, findings)


def run(
    name: str | Path,
    parameters: Parameters | None = None,
    out: str | Path = "reports",
    progress: bool = False,
) -> Report:
    """Run a report, or the notebook at a path, into `out`. A failure leaves earlier files as they were."""
    notebook = find(name)
    return Job(notebook, dict(parameters or {}), Path(out, f"{notebook.name}.html")).perform(progress)


def check_replaceable(path: Path, source: Path | None = None) -> None:
    """Refuse to write over anything but an earlier report, or over the notebook that is to be run."""
    if path.exists() and (SIGNATURES[path.suffix] not in path.read_bytes() or path.resolve() == source):
        raise ValueError(f"The report would overwrite your file {path}. Choose another --out folder.")


def write_together(texts: Mapping[Path, str]) -> None:
    """Replace none of the files until all are drafted."""

    with ExitStack() as drafts:
        for path, text in texts.items():
            drafts.enter_context(atomic_path(path)).write_text(text, encoding="utf-8")


def _gathered(records: Iterable[Mapping[str, Any]]) -> Findings:
    claims, numbers = {}, {}
    for record in records:
        claims.update({claim["key"]: Claim(**claim) for claim in record["claims"]})
        numbers.update(record["numbers"])
    return Findings(list(claims.values()), numbers)
