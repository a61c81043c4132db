"""What the graph and dimension dashboards share: their data, and picking points."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import ipywidgets as ipw
import numpy as np
import pandas as pd

import workbench as wb
from widgets.controls import slider
from widgets.dashboard import Dashboard
from widgets.script import Script
from widgets.source import SAMPLING, Example, Source
from workbench import datasets, figures
from workbench.io import atomic_path, names
from workbench.io.sheets import write_table

NOISES = (0, 0.1, 0.25, 0.5, 1, 1.5, 2, 3)
EPSILONS = (0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2)
C_VALUES = tuple(round(c, 1) for c in np.arange(1, 8.05, 0.1).tolist())
MAP_AXES = ("East (km)", "North (km)", "Up (km)")
TONGA = (176, 188, -30, -14)  # west, east, south, north: the slab with the most deep earthquakes


def _random(name: str, **fixed: Any) -> Example:
    def load(script: Script, **sampling: Any) -> Any:
        return script.call("sample", datasets.make_cloud, name, **sampling, **fixed)

    return Example(load, SAMPLING)


def _tight(*shapes: str) -> Example:
    def load(script: Script, epsilon: float) -> Any:
        return script.call("sample", datasets.tight_sample, list(shapes), epsilon)

    return Example(load, ("epsilon",))


def _hypocentres(region: Any) -> Example:
    return Example(lambda script: script.call("events", datasets.earthquakes, region))


EXAMPLES = {
    "Ring, torus and ball": _random("linked"),
    "Swiss roll": _random("swiss roll"),
    "Swiss roll with a hole": _random("holed roll"),
    "Uneven circles": _random("uneven circles"),
    "Helix": _random("helix"),
    "Sphere": _random("sphere"),
    "Torus": _random("torus"),
    "Flat torus in 4 dimensions": _random("flat torus"),
    "3-sphere in 4 dimensions": _random("3-sphere"),
    "Swiss roll in 100 dimensions": _random("swiss roll", ambient=100),
    "(ε, δ)-sample: circle and sphere": _tight("circle", "sphere"),
    "(ε, δ)-sample: ellipse and spheroid": _tight("ellipse", "spheroid"),
    "Hypocentres: Tonga slab": _hypocentres(TONGA),
    "Hypocentres: Russia–Alaska": _hypocentres("russia-alaska"),
}


class CloudDashboard(Dashboard):
    """A dashboard on a point cloud, in which clicks pick up to `most_selected` rows."""

    most_selected: ClassVar[int]

    def __init__(self, X: Any, controls: Sequence[ipw.Widget], side_plots: int, noise: float = 0) -> None:
        jitter = slider("Noise", NOISES, noise, "{:g}", "Displacement, in point spacings")
        epsilon = slider(
            "Spacing ε", EPSILONS, 0.1, "{:g}", "The largest gap, as a share of the local feature size"
        )
        self.selected: tuple[int, ...] = ()
        self._axes: dict[str, Any] = {}  # the argument that titles a scene's axes, where they have a meaning
        super().__init__(Source(EXAMPLES, X, noise=jitter, epsilon=epsilon), controls, side_plots)

    def select(self, *rows: int) -> None:
        """Pick rows, as clicking on them would. With none, clear the selection."""
        self.selected = tuple(map(int, rows[-self.most_selected :]))
        self._request()

    def _cloud(self, script: Script) -> tuple[Any, Any]:
        """The data, and its neighbour search, which every later stage shares."""
        data = self.source.load(script)
        X = self.source.points(script, data)
        geographic = {"longitude", "latitude"} <= set(getattr(data, "columns", ())) and not self.source.use
        self._axes = {"axes": MAP_AXES} if geographic else {}
        if geographic:
            X = script.call("upright", figures.east_north_up, X)
        return data, script.call("cloud", wb.cloud.Cloud, X)

    def _click(self, position: list[float]) -> None:
        if self._view is None or self._error or len(position) != 3:
            return
        row = figures.Projection(self._view.estimator.points_).nearest_row(np.array(position))
        room = len(self.selected) < self.most_selected and row not in self.selected
        self.select(*self.selected * room, row)

    def _reset(self, new_subject: bool) -> None:
        self.selected = ()

    def _write_rows(self, results: dict[str, Any], folder: Path) -> None:
        """The results beside the input's own columns, which tell the rows apart even if some were dropped."""
        table = self._script.value("table")
        if table is None:
            table = pd.DataFrame(self._script.value("cloud").input).add_prefix("x")
        # The table's own `dimension`, say, is kept as `dimension.1`.
        own = names.distinct([*results, *map(str, table.columns)])[len(results) :]
        with atomic_path(folder / "points.csv") as draft:
            write_table(table.set_axis(own, axis=1).assign(**results), draft)
