"""Fits measured against the true curve, in the one unit that every simulated report uses: the noise."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from workbench.datasets import CurveError, CurveSample
from workbench.reports.tables import table


def errors(fits: Mapping[str, Any], sample: CurveSample, noise: float) -> dict[str, CurveError]:
    """Each fit's distance from the truth behind `sample`, as a multiple of `noise`."""
    if not noise > 0:
        raise ValueError(f"noise is the unit of this report's errors, so it must be above 0, not {noise!r}.")
    found = {label: sample.error(fit.curves_) for label, fit in fits.items()}
    return {
        label: replace(error, mean=error.mean / noise, hausdorff=error.hausdorff / noise)
        for label, error in found.items()
    }


def error_table(measured: Mapping[Any, CurveError]) -> pd.DataFrame:
    """A row for each of the `errors`."""
    rows = {
        label: {
            "Mean error (σ)": error.mean,
            "Largest error (σ)": error.hausdorff,
            "Loops and arcs match": error.same_topology,
        }
        for label, error in measured.items()
    }
    return table(rows).T
