"""One step of a flow, over the field that drives it."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints
from workbench.figures import style
from workbench.figures.canvas import JUNCTION_LAYER, Canvas
from workbench.figures.cloud_scene import ASPECT, colorbar
from workbench.figures.fits import SCENE_HEIGHT, data_of, data_traces
from workbench.figures.views import Sheet, Trace, mesh

FIELDS = {"data term": "Distance to the data", "level set": "Distance to the curve"}
REACH = 6  # bandwidths: a field is drawn only where it is less, since that is where curves settle
# Pale, so that points and curves stay legible on top; far from the data it fades to the bare surface.
VALLEY = ("#fde992", "#c9e6b4", "#a5d8d0", "#bcd9ec", "#e6ecf3")
BAND = "#7a5195"  # the usual amber would vanish in the valley
ABOVE_AXES = {"y": 1}  # the usual corner would cover a sheet's ticks
FIELD_LAYER = 0.15  # over the surface and under its coastlines
STROKE_SPACING = 6  # bandwidths
RASTER = 160  # cells along each side of a field drawn on a flat sheet


def flow_state(
    flow: Any,
    step: int = -1,
    *,
    color: str | None = "data term",
    directions: bool = False,
    band: Any = None,
    pins: Any = None,
    title: str | None = None,
) -> go.Figure:
    """The curves of a fitted `PrincipalFlow` at one step of its history.

    The surface is coloured by the "data term", by the "level set" function of that step, or not at
    all. `directions` adds the principal directions, `band` a bootstrap band, and `pins` marks
    places, by default the flow's pinned ends.
    """
    if color is not None and color not in FIELDS:
        raise ValueError(f"color must be None or one of {', '.join(FIELDS)}, not {color!r}.")
    steps = len(flow.history_)
    if steps and not -steps <= step < steps:
        raise ValueError(f"There is no step {step}. Choose from 0 to {steps - 1}.")
    final = step in (-1, steps - 1) or not steps
    data = data_of(flow, None)
    canvas = Canvas(flow.surface, data)
    traces = canvas.backdrop()
    if color and steps:
        values = flow.data_term_ if color == "data term" else flow.level_set(step)
        traces.insert(0, _field(canvas, flow, values, color))
    traces += data_traces(canvas, flow, data)
    traces.append(canvas.curves(flow.curves_ if final else flow.history_[step].curves, "Curve"))
    if directions and steps:
        traces.append(_directions(canvas, flow))
    if final and band is not None:
        traces.append(canvas.band(band, flow.curves_).update(line_color=BAND))
    if final and len(flow.junctions_):
        traces.append(canvas.junctions(flow.junctions_))
    if (pins := flow.ends if pins is None else pins) is not None:
        marker = {"color": style.INK, "size": 6 * canvas.view.marker_scale}
        places = canvas.positions(pins, JUNCTION_LAYER)
        traces.append(
            canvas.view.scatter(**places, mode="markers", marker=marker, name="Pinned ends", hoverinfo="name")
        )
    layout = canvas.layout(ASPECT) | {"uirevision": f"{type(canvas.view).__name__} of {flow.surface!r}"}
    return style.styled(go.Figure(traces, layout), title, SCENE_HEIGHT)


def _field(canvas: Canvas, flow: Any, values: Floats, name: str) -> Trace:
    """A value at each vertex of the fit's mesh, drawn where it is low."""
    unit = flow.surface.unit_label
    low, top = float(values.min()) if name == "data term" else 0.0, REACH * flow.bandwidth_
    flat = isinstance(canvas.view, Sheet)
    colors = {"colorscale": VALLEY, "colorbar": colorbar(FIELDS[name] + unit) | (ABOVE_AXES if flat else {})}
    values = np.minimum(values, 2 * top)  # `inf` cannot be interpolated
    if flat:
        cells = _raster(canvas, flow, values)
        return go.Heatmap(**cells, zmin=low, zmax=top, zsmooth="best", hoverinfo="none", **colors)
    vertices, faces, values = below(flow.mesh_.vertices, flow.mesh_.faces, values, top)
    lifted = canvas.view.place(flow.surface.coordinates(flow.surface.project(vertices)), FIELD_LAYER)
    return mesh(lifted, faces, intensity=values.astype(np.float32), cmin=low, cmax=top, **colors)


def below(vertices: Floats, faces: Ints, values: Floats, level: float) -> tuple[Floats, Ints, Floats]:
    """The part of a mesh where a linearly interpolated value is under `level`, cut along that contour."""
    under = values[faces] < level
    count = under.sum(axis=1)
    crossed = count % 3 > 0
    # Each crossed triangle is turned so that its first corner is alone on its side of the contour.
    alone_under = count[crossed] == 1
    first = (under[crossed] == alone_under[:, None]).argmax(axis=1)
    a, b, c = np.take_along_axis(faces[crossed], (first[:, None] + np.arange(3)) % 3, axis=1).T
    starts, ends = np.r_[a, a], np.r_[b, c]
    share = (level - values[starts]) / (values[ends] - values[starts])
    cuts = vertices[starts] + share[:, None] * (vertices[ends] - vertices[starts])
    ab, ac = len(vertices) + np.arange(len(cuts)).reshape(2, -1)
    tips, *bases = (np.column_stack(corners) for corners in ((a, ab, ac), (ab, b, c), (ab, c, ac)))
    kept = np.vstack([faces[count == 3], tips[alone_under], *(base[~alone_under] for base in bases)])
    used, renumbered = np.unique(kept, return_inverse=True)
    values = np.r_[values, np.full(len(cuts), level)]
    return np.vstack([vertices, cuts])[used], renumbered.reshape(-1, 3), values[used]


def _directions(canvas: Canvas, flow: Any) -> Trace:
    """Separate strokes on top of the curve. One for every point would merge into a black band."""
    surface, (points, directions) = flow.surface, flow.principal_directions()
    spacing = STROKE_SPACING * flow.bandwidth_
    tree, kept = KDTree(points), np.ones(len(points), bool)
    for row in np.argsort(
        -tree.query_ball_point(points, 2 * flow.bandwidth_, return_length=True)
    ):  # crests first
        if kept[row]:
            kept[tree.query_ball_point(points[row], spacing)] = False
            kept[row] = True
    reach = 0.35 * spacing * directions[kept]
    tips = [surface.coordinates(surface.project(points[kept] + side * reach)) for side in (-1, 1)]
    return canvas.curves(list(np.stack(tips, axis=1)), "Principal directions", style.INK, 4, JUNCTION_LAYER)


def _raster(canvas: Canvas, flow: Any, values: Floats) -> dict[str, Floats]:
    """Vertex values on a grid over the sheet, each cell a blend of its nearest vertices."""
    layout = canvas.layout()
    placed = canvas.view.place(flow.surface.coordinates(flow.points_), 0)
    margin = 0.15 * np.ptp(placed, axis=0).max()
    spans = np.array(
        [
            layout[axis]["range"] or (along.min() - margin, along.max() + margin)
            for axis, along in zip(("xaxis", "yaxis"), placed.T, strict=True)
        ]
    )
    if flow.surface.columns[1] == "latitude":
        spans[1] = spans[1].clip(-90, 90)
    x, y = np.linspace(spans[:, 0], spans[:, 1], RASTER, axis=1)
    cells = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    gaps, nearest = KDTree(flow.mesh_.vertices).query(flow.surface.embed(cells), k=3)
    blended = np.average(values[nearest], weights=1 / (gaps + 1e-3 * flow.bandwidth_), axis=1)
    return {"x": x, "y": y, "z": blended.reshape(RASTER, RASTER).astype(np.float32)}
