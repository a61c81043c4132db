"""The dashboard for the neighbourhood graph and distances along it."""

from pathlib import Path
from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd

import workbench as wb
from widgets.clouds import C_VALUES, CloudDashboard
from widgets.controls import AutoSlider, checkbox, counted, measured, menu, show, slider
from widgets.dashboard import View
from widgets.script import Script
from workbench import datasets, figures
from workbench.io import atomic_path

GRAPHS = {"Default: nothing to tune": "default", "The paper's, with c": "paper", "Plain k nearest": "nearest"}
VIEWS = {"The cloud": "cloud", "Its geodesic map": "map"}
HINTS = (
    "Click a point to see its neighbourhood.",
    "Click another to see the path to it.",
    "Click a point to start again.",
)


class GraphDashboard(CloudDashboard):
    """Explore the pieces of `X`, an array, a DataFrame or a file, and the distances within them."""

    name = "graph"
    most_selected = 2

    def __init__(self, X: Any = None) -> None:
        self.method = menu("Graph", GRAPHS)
        self.n_neighbors = AutoSlider(
            "Neighbours", "How many neighbours are considered", limits=(1, 200), whole=True
        )
        self.c = slider(
            "c", C_VALUES, 2.5, "{:.1f}", "A ball's radius, in distances to the nearest neighbour"
        )
        self.k = slider("k", range(1, 41), 10, "{}", "How many neighbours each point is joined to")
        self.view = menu("Show", VIEWS)
        self.edges = checkbox("Draw the edges", value=True)
        self.clear = ipw.Button(description="Clear selection")
        self._hint = ipw.HTML().add_class("wb-hint")
        self._geodesics: Any = None
        switches = ipw.HBox([self.edges, self.clear]).add_class("wb-pair")
        choices = [self.method, self.n_neighbors, self.c, self.k, self.view]
        super().__init__(X, [*choices, switches, self._hint], side_plots=1)
        self._watch(*choices, self.edges)
        self.clear.on_click(lambda _: self.select())
        self._choose_data()

    def _compute(self, script: Script) -> View:
        method, selected = self.method.value, self.selected
        for control, owner in ((self.n_neighbors, "default"), (self.c, "paper"), (self.k, "nearest")):
            show(control, method == owner)
        self._hint.value, self.clear.disabled = HINTS[len(selected)], not selected
        data, cloud = self._cloud(script)
        parameters = {
            "default": {"n_neighbors": self.n_neighbors.value},
            "paper": {"c": self.c.value},
            "nearest": {"c": 1, "k": self.k.value},
        }[method]
        graph = script.fit("graph", wb.AdaptiveGraph, cloud, **parameters)
        if method == "default":
            self.n_neighbors.report(graph.n_neighbors_)
        summary = (
            f"{counted(graph.n_components_, 'piece')} and {counted(graph.outliers_.sum(), 'outlier')} among "
            f"{len(graph.labels_):,} points, joined by {counted(graph.adjacency_.nnz // 2, 'edge')}."
        )
        self._geodesics = None
        if self.view.value == "map" or len(selected) == 2:
            route = {} if method == "default" else {"method": "graph", **parameters}
            self._geodesics = script.fit("geodesics", wb.Geodesics, cloud, **route)
        if self.view.value == "map":
            figure = script.call("figure", figures.embedding, self._geodesics)
        elif len(selected) == 2:
            figure, distance = self._path(script, data, *selected)
            summary = f"{distance} {counted(graph.n_components_, 'piece')} in all."
        else:
            picked: dict[str, Any] = {"selected": selected[0]} if selected else {}
            figure = script.call(
                "figure", figures.pieces, graph, edges=self.edges.value, **picked, **self._axes
            )
        self.plots[0].show(figure, self._subject)  # at once, as the sweep takes longer than the graph
        sweep = self._sweep(script, data, cloud)
        return View(graph, [figure, sweep], summary, cursor=self.c.value if method == "paper" else None)

    def _sweep(self, script: Script, data: Any, cloud: Any) -> Any:
        options: dict[str, Any] = {"title": "Pieces of the paper's graph"}
        if isinstance(data, datasets.Sample):
            options["expected"] = int(data.labels.max()) + 1
            if data.epsilon and data.delta:
                options["guaranteed"] = script.call("theorem_1", datasets.c_range, data.epsilon, data.delta)
        return script.call("sweep", figures.pieces_against_c, cloud, **options)

    def _path(self, script: Script, data: Any, source: int, target: int) -> tuple[Any, str]:
        geodesics = self._geodesics
        truth = script.call("truth", data.distances, [source]) if isinstance(data, datasets.Sample) else None
        known: dict[str, Any] = {} if truth is None else {"truth": truth}
        figure = script.call("figure", figures.geodesic, geodesics, source, target, **known, **self._axes)
        distance = script.call("distances", geodesics.distances, [source])[0, target]
        if not np.isfinite(distance):
            return figure, f"No path joins rows {source} and {target}."
        exact = np.nan if truth is None else truth[0, target]
        error = (
            f" (truth {exact:.4g}, error {100 * abs(distance / exact - 1):.2g}%)"
            if 0 < exact < np.inf
            else ""
        )
        length = measured(distance, "km" if self._axes else "", digits=4)
        return figure, f"Row {source} to row {target}: {length} along the shape{error}."

    def _reset(self, new_subject: bool) -> None:
        super()._reset(new_subject)
        if new_subject:
            self.n_neighbors.reset(forget=True)

    def _write_results(self, estimator: Any, folder: Path) -> None:
        rows = {"piece": estimator.labels_, "outlier": estimator.outliers_}
        if self._geodesics and self.selected:
            rows[f"distance_from_row_{self.selected[0]}"] = self._geodesics.distances(self.selected[:1])[0]
        self._write_rows(rows, folder)
        edges = estimator.adjacency_.tocoo()
        table = pd.DataFrame({"from": edges.row, "to": edges.col, "length": edges.data})
        with atomic_path(folder / "edges.csv") as draft:
            table[edges.row < edges.col].to_csv(draft, index=False)
