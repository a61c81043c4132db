"""The dashboard for local dimension."""

from pathlib import Path
from typing import Any

import numpy as np

import workbench as wb
from widgets.clouds import C_VALUES, CloudDashboard
from widgets.controls import AutoSlider, counted, menu, show, slider
from widgets.dashboard import View
from widgets.script import Script
from workbench import figures
from workbench.figures.flats import own_residuals

METHODS = {"Default: nothing to tune": "auto", "The paper's min-max test": "minmax"}
LISTED_PIECES = 6
COLORS = {"Dimension": "dimension", "Residual of the fit": "residual"}


class DimensionDashboard(CloudDashboard):
    """Explore the dimension of `X`, an array, a DataFrame or a file, point by point."""

    name = "dimension"
    most_selected = 1

    def __init__(self, X: Any = None) -> None:
        self.method = menu("Test", METHODS)
        self.scale = AutoSlider("Scale", "Neighbours in each fit", doublings=2.5, limits=(3, 500), whole=True)
        self.c = slider(
            "c", C_VALUES, 2.5, "{:.1f}", "A ball's radius, in distances to the nearest neighbour"
        )
        self.threshold = AutoSlider("Threshold", "The largest residual that passes", limits=(0.01, 0.95))
        self.color = menu("Colour", COLORS)
        controls = [self.method, self.scale, self.c, self.threshold, self.color]
        super().__init__(X, controls, side_plots=2, noise=0.25)
        self.method.observe(lambda _: self.threshold.reset(forget=True), "value")
        self._watch(*controls)
        self._choose_data()

    def _compute(self, script: Script) -> View:
        paper = self.method.value == "minmax"
        show(self.scale, not paper)
        show(self.c, paper)
        _, cloud = self._cloud(script)
        scale = {"method": "minmax", "c": self.c.value} if paper else {"n_neighbors": self.scale.value}
        estimator = script.fit("dimension", wb.LocalDimension, cloud, **scale, threshold=self.threshold.value)
        self.threshold.report(estimator.threshold_)
        if not paper:
            self.scale.report(round(np.median(estimator.n_neighbors_pw_)), "pts")
        # Chosen once for each cloud, so that a slider shows one point's fit changing.
        typical = script.aside("typical", "", lambda: _typical_row(estimator), [cloud])
        row = self.selected[0] if self.selected else typical
        title = f"Row {row}: dimension {estimator.dimension_pw_[row]}"
        views = [
            script.call(
                "figure", figures.dimensions, estimator, color=self.color.value, selected=row, **self._axes
            ),
            script.call("close_up", figures.flat_fit, estimator, row, title=title),
            script.call("residuals", figures.residuals, estimator, row),
        ]
        return View(estimator, views, f"{_summary(estimator)} Click a point to see its fit.")

    def _reset(self, new_subject: bool) -> None:
        super()._reset(new_subject)
        if new_subject:
            self.scale.reset(forget=True)

    def _write_results(self, estimator: Any, folder: Path) -> None:
        rows = {
            "dimension": estimator.dimension_pw_,
            "undecided": estimator.undecided_,
            "residual": own_residuals(estimator),
            "neighbours": estimator.n_neighbors_pw_,
            "piece": estimator.labels_,
        }
        self._write_rows(rows, folder)


def _summary(estimator: Any) -> str:
    each, doubt = estimator.component_dimensions_, "" if estimator.certain_ else " (uncertain)"
    found = ", ".join(f"{dimension:.3g}" for dimension in each[:LISTED_PIECES])
    more = ", …" if len(each) > LISTED_PIECES else ""
    pieces = counted(len(each), "piece")
    return f"{len(estimator.labels_):,} points in {pieces}, of dimension {found}{more}{doubt}."


def _typical_row(estimator: Any) -> int:
    """What to show until a point is clicked: a middling fit, and one with residuals if there is any."""
    misfit = np.nan_to_num(own_residuals(estimator)) * ~estimator.undecided_
    rows = np.flatnonzero((estimator.dimension_pw_ < estimator.points_.shape[1]) & (misfit > 0))
    return int(rows[np.argsort(misfit[rows])[len(rows) // 2]]) if len(rows) else 0
