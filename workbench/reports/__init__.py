"""Notebooks run into self-contained pages, and what those notebooks need to state their findings."""

from workbench.reports.batches import run_all, sweep
from workbench.reports.findings import Findings, say
from workbench.reports.library import available, copy_notebooks, find
from workbench.reports.running import Report, ReportError, run

__all__ = [
    "Findings",
    "Report",
    "ReportError",
    "available",
    "copy_notebooks",
    "find",
    "run",
    "run_all",
    "say",
    "sweep",
]
