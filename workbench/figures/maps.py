"""Earthquakes and their curves, on the globe and on a map of the world."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.spatial import KDTree

from workbench import datasets
from workbench._arrays import Mask
from workbench.curves.polyline import Polyline, turn_left
from workbench.figures import earth, style
from workbench.figures.canvas import Canvas
from workbench.figures.fits import Fit, curve_traces, scene
from workbench.figures.views import Trace, WorldMap

# Seismology's three classes of focal depth, by their limits in km.
DEPTH_CLASSES = {
    "Shallow, to 70 km": (-np.inf, 70, style.DATA),
    "70 to 300 km": (70, 300, style.PALETTE[2]),
    "Below 300 km": (300, np.inf, style.PALETTE[3]),
}
MAX_MILESTONES = 9
TICK_LENGTH = 0.035  # of the curve's length
LABEL_REACH = 1.8  # ticks
CROWD = 5  # a label goes on the side where this many events are farthest away
DOT_SCALE = 1.8  # plotly draws 3D markers about half as large once each has a size of its own


def globe(fit: Fit, events: pd.DataFrame, *, band: Any = None, title: str | None = None) -> go.Figure:
    """A fit to a catalogue, with plate outlines. Events are coloured by depth and sized by magnitude."""
    canvas = Canvas(fit.surface, events)
    drawn = events.iloc[style.sample(len(events))]
    quakes = [_quakes(canvas, drawn[rows], name, color) for name, color, rows in depth_classes(drawn)]
    traces = [*canvas.backdrop(), _plates(canvas), *quakes, *curve_traces(canvas, fit, band=band)]
    figure = scene(canvas, traces, title)
    if len(fit.curves_) == 1:
        _add_milestones(figure, canvas, fit)
    return figure


def world_map(fit: Fit, events: pd.DataFrame | None = None, *, title: str | None = None) -> go.Figure:
    """A fit on an equal-area map: over its events if they are given, or else over the plate outlines."""
    canvas = Canvas(fit.surface, view=WorldMap)
    if events is None:
        under = _plates(canvas)
    else:
        under = canvas.points(events.iloc[style.sample(len(events))], "Earthquakes", opacity=0.55)
    traces = [
        *canvas.backdrop(),
        under,
        canvas.curves(fit.curves_, width=3.2),
        canvas.junctions(fit.junctions_),
    ]
    return scene(canvas, traces, title, height=540)


def depth_classes(events: pd.DataFrame) -> list[tuple[str, str, Mask]]:
    """The name, colour and rows of each class of depth that occurs."""
    depth = events["depth"].to_numpy(float) if "depth" in events else np.full(len(events), np.nan)
    unknown = np.isnan(depth)
    if unknown.all():
        return [("Earthquakes", style.DATA, unknown)]
    classes = [
        (name, color, (top < depth) & (depth <= end)) for name, (top, end, color) in DEPTH_CLASSES.items()
    ]
    return [each for each in [*classes, ("No depth", style.OUTLIER, unknown)] if each[2].any()]


def _plates(canvas: Canvas) -> Trace:
    return canvas.view.scenery(datasets.plate_outlines(), earth.PLATES, 2.2, "Plate outlines")


def _quakes(canvas: Canvas, events: pd.DataFrame, name: str, color: str) -> Trace:
    trace = canvas.points(events, name, color, opacity=1)
    facts = {
        "time": lambda time: f"{time:%Y-%m-%d %H:%M} UTC",
        "mag": "M {:.1f}".format,
        "depth": "{:.0f} km deep".format,
    }
    labels = [events[key].map(write, na_action="ignore") for key, write in facts.items() if key in events]
    if labels:
        text = [
            ", ".join(part for part in parts if isinstance(part, str)) for parts in zip(*labels, strict=True)
        ]
        trace.update(hovertext=text, hoverinfo="text")
    if "mag" in events:
        # Up to magnitude 5 a dot is as small as can be seen; it grows by half with each unit beyond.
        growth = 1.5 ** (events["mag"].fillna(0).clip(5, 10).to_numpy(np.float32) - 5)
        trace.marker.size *= DOT_SCALE * growth
    return trace


def _add_milestones(figure: go.Figure, canvas: Canvas, fit: Fit) -> None:
    """Labelled ticks at round distances along the curve, which tie the globe to the profiles."""
    surface, [curve] = fit.surface, fit.curves_
    steps = np.outer(10.0 ** np.arange(-3, 6), [1, 2, 5]).ravel()
    marks = np.arange(0, curve.length, steps[np.searchsorted(steps, curve.length / MAX_MILESTONES)])
    line = Polyline(surface.embed(curve.points), curve.closed)
    feet, tick = line.at(marks), TICK_LENGTH * curve.length
    left = turn_left(surface.frames(feet), line.at(marks + tick) - line.at(marks - tick))
    clutter = KDTree(np.vstack([canvas.view.points, line.points]))
    room = [clutter.query(feet + side * LABEL_REACH * tick * left, k=[CROWD])[0] for side in (1, -1)]
    stroke = np.where(room[0] > room[1], tick, -tick) * left
    base, tip, label = (surface.coordinates(feet + reach * stroke) for reach in (0, 1, LABEL_REACH))
    ticks = canvas.curves(list(np.stack([base, tip], axis=1)), "km along the curve", style.INK, width=2.5)
    places = canvas.positions(label)
    labels = [
        {"text": f"{mark:,g}", "showarrow": False, **{axis: places[axis][index] for axis in places}}
        for index, mark in enumerate(marks)
    ]
    # Annotations lie over the scene, where a trace's text would be cut off by the curved ground.
    figure.add_trace(ticks).update_layout({"scene_annotations" if "z" in places else "annotations": labels})
