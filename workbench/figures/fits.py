"""Fitted curves with their data: one fit, several side by side, or several in one scene."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from workbench._arrays import Floats
from workbench.figures import style
from workbench.figures.canvas import Canvas, Curves
from workbench.figures.views import Trace
from workbench.surfaces import Surface

Fit = Any  # a fitted PrincipalFlow, or anything else with `surface` and `curves_`

SCENE_HEIGHT = 600
PANELS_WIDTH = style.WIDTH - 70  # less margins; a scene taller than it is wide loses its sides
OVERLAY_COLORS = [style.PALETTE[index] for index in (0, 5, 3, 4, 6, 1)]  # first those unlike data and truth


def fit(
    fit: Fit,
    X: ArrayLike | None = None,
    *,
    truth: Curves | None = None,
    band: Any = None,
    color: ArrayLike | None = None,
    title: str | None = None,
) -> go.Figure:
    """A fit on its surface. `color` gives each point a value; a named Series names the colour bar."""
    data = data_of(fit, X)
    canvas = Canvas(fit.surface, data)
    traces = [
        *canvas.backdrop(),
        *data_traces(canvas, fit, data, color),
        *curve_traces(canvas, fit, truth, band),
    ]
    return scene(canvas, traces, title)


def compare(
    fits: Mapping[str, Fit | tuple[Fit, ArrayLike]],
    X: ArrayLike | None = None,
    *,
    truth: Curves | Mapping[str, Curves] | None = None,
    columns: int = 3,
    title: str | None = None,
) -> go.Figure:
    """Labelled fits side by side. A fit to data of its own is given as `(fit, X)`."""
    panels = []
    for label, entry in fits.items():
        fit, given = entry if isinstance(entry, tuple) else (entry, X)
        data = data_of(fit, given)
        canvas = Canvas(fit.surface, data)
        own_truth = truth.get(label) if isinstance(truth, Mapping) else truth
        traces = [*canvas.backdrop(), *data_traces(canvas, fit, data), *curve_traces(canvas, fit, own_truth)]
        panels.append((canvas, traces))
    return _grid(panels, list(fits), min(columns, len(panels)), title)


def overlay(
    surface: Surface,
    X: ArrayLike | None = None,
    curves: Mapping[str, Curves] | None = None,
    *,
    truth: Curves | None = None,
    arrows: tuple[Floats, Floats] | None = None,
    title: str | None = None,
) -> go.Figure:
    """Labelled sets of curves in one scene. `arrows` is embedded positions and their directions."""
    canvas = Canvas(surface, X)
    traces = canvas.backdrop()
    if X is not None:
        traces.append(canvas.points(surface.coordinates(canvas.view.points)))
    if truth is not None:
        traces.append(canvas.truth(truth))
    if arrows is not None:
        traces.append(canvas.arrows(*arrows))
    colors = cycle(OVERLAY_COLORS)
    traces += [canvas.curves(each, label, next(colors), width=5) for label, each in (curves or {}).items()]
    return scene(canvas, traces, title)


def scene(canvas: Canvas, traces: list[Trace], title: str | None, height: int = SCENE_HEIGHT) -> go.Figure:
    return style.styled(go.Figure(traces, canvas.layout()), title, height)


def data_of(fit: Fit, X: ArrayLike | None) -> Floats:
    """The data as an array of the surface's coordinates."""
    if X is None and not hasattr(fit, "points_"):
        raise ValueError(f"This {type(fit).__name__} holds no data to draw. Fit it first, and pass its X.")
    data: Floats = fit.surface.coordinates(fit.points_ if X is None else fit.surface.embed(X))
    return data


def data_traces(
    canvas: Canvas, fit: Fit, data: Floats, color: ArrayLike | None = None, limit: int = style.MAX_POINTS
) -> list[Trace]:
    """The points, or a sample of them, with the fit's outliers apart."""
    if color is not None and np.shape(color) != (len(data),):
        raise ValueError(
            f"color must hold one value for each of the {len(data)} points, not {np.shape(color)}."
        )
    rows = style.sample(len(data), limit)
    outliers = getattr(fit, "outliers_", ())
    stray = np.asarray(outliers)[rows] if len(outliers) == len(data) else np.zeros(len(rows), dtype=bool)
    name = "Data" if len(rows) == len(data) else f"Data ({len(rows):,} of {len(data):,} drawn)"
    traces = [canvas.points(data[rows[~stray]], name, **colored_by(color, rows[~stray]))]
    if stray.any():
        traces.append(canvas.points(data[rows[stray]], "Outliers", style.OUTLIER, size=traces[0].marker.size))
    return traces


def curve_traces(canvas: Canvas, fit: Fit, truth: Curves | None = None, band: Any = None) -> list[Trace]:
    """The curves, over their truth and band and under their junctions, where there are such."""
    junctions = getattr(fit, "junctions_", ())
    return [
        *([] if truth is None else [canvas.truth(truth)]),
        *([] if band is None else [canvas.band(band, fit.curves_)]),
        canvas.curves(fit.curves_),
        *([canvas.junctions(junctions)] if len(junctions) else []),
    ]


def colored_by(values: ArrayLike | None, rows: Any) -> dict[str, Any]:
    """Marker options that colour the given rows by their values."""
    if values is None:
        return {"color": style.DATA}
    series = pd.Series(values)
    title = {"text": style.plain(series.name or ""), "side": "right"}
    return {
        "color": series.to_numpy(np.float32)[rows],
        "colorscale": style.SCALE,
        "colorbar": {"title": title, "thickness": 12, "len": 0.6, "outlinewidth": 0},
    }


def _grid(
    panels: list[tuple[Canvas, list[Trace]]], labels: list[str], columns: int, title: str | None
) -> go.Figure:
    rows = -(-len(panels) // columns)
    flat = any("scene" not in canvas.layout() for canvas, _ in panels)
    kinds = [{"type": traces[-1].type} for _, traces in panels] + [None] * (rows * columns - len(panels))
    figure = make_subplots(
        rows,
        columns,
        specs=np.reshape(np.array(kinds), (rows, columns)).tolist(),
        subplot_titles=[style.plain(label) for label in labels],
        horizontal_spacing=0.07 if flat else 0.01,
        vertical_spacing=(0.25 if flat else 0.1) / rows,
    )
    in_legend = {None}
    for index, (canvas, traces) in enumerate(panels):
        cell = {"row": index // columns + 1, "col": index % columns + 1}
        for trace in traces:
            trace.showlegend = trace.name not in in_legend and len(trace.x) > 0
            if trace.showlegend:
                in_legend.add(trace.name)
            figure.add_trace(trace, **cell)
        layout = canvas.layout(aspect=1)
        if "scene" in layout:
            figure.update_scenes(layout["scene"], **cell)
        else:
            figure.update_xaxes(layout["xaxis"], **cell)
            figure.update_yaxes(layout["yaxis"] | {"scaleanchor": figure.data[-1].xaxis}, **cell)
    figure.update_annotations(font_size=13).update_layout(margin_t=70 if title else 30)
    return style.styled(figure, title, rows * min(PANELS_WIDTH // columns, 440) + (110 if title else 70))
