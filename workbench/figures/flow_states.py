"""One step of a flow, over the field that drives it."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, dots
from workbench.figures import earth, style
from workbench.figures.canvas import JUNCTION_LAYER, Canvas
from workbench.figures.cloud_scene import colorbar
from workbench.figures.fits import data_of, data_traces, scene
from workbench.figures.views import LAYER_GAP, Earth, Sheet, Trace, mesh
from workbench.surfaces import Surface

FIELDS = ("data term", "level set")
REACH = 8  # bandwidths: farther out, neither field has any say in the fit
# Pale, so that points and curves stay legible on top; far from the data it fades to the bare surface.
VALLEY = ("#fde992", "#c9e6b4", "#a5d8d0", "#bcd9ec", "#e6ecf3")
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
        lines = [trace for trace in traces if trace.type != "mesh3d"]
        land = [_land(flow.surface.size)] if isinstance(canvas.view, Earth) else []
        traces = [_field(canvas, flow, values, color), *land, *lines]
    traces += data_traces(canvas, flow, data)
    traces.append(canvas.curves(flow.curves_ if final else flow.history_[step].curves, "Curve"))
    if directions and steps:
        traces.append(canvas.arrows(*flow.principal_directions()))
    if final and band is not None:
        traces.append(canvas.band(band))
    if final and len(flow.junctions_):
        traces.append(canvas.junctions(flow.junctions_))
    if (pins := flow.ends if pins is None else pins) is not None:
        marker = {"color": style.INK, "size": 6 * canvas.view.marker_scale}
        places = canvas.positions(pins, JUNCTION_LAYER)
        traces.append(
            canvas.view.scatter(**places, mode="markers", marker=marker, name="Pinned ends", hoverinfo="name")
        )
    return scene(canvas, traces, title)


def _field(canvas: Canvas, flow: Any, values: Floats, name: str) -> Trace:
    unit = f" ({flow.surface.unit})" if flow.surface.unit else ""
    top = REACH * flow.bandwidth_
    low = float(values.min()) if name == "data term" else 0.0
    colors = {
        "colorscale": VALLEY if name == "data term" else _banded(VALLEY),
        "colorbar": colorbar(name.capitalize() + unit),
    }
    values = np.minimum(values, 2 * top)
    if isinstance(canvas.view, Sheet):
        return go.Heatmap(
            **_raster(canvas, flow, values), zmin=low, zmax=top, zsmooth="best", hoverinfo="none", **colors
        )
    lighting = {"ambient": 0.88, "diffuse": 0.16, "specular": 0, "fresnel": 0}
    vertices, faces = flow.mesh_.vertices, _oriented(flow.surface, flow.mesh_.vertices, flow.mesh_.faces)
    return canvas.field(vertices, faces, values, cmin=low, cmax=top, lighting=lighting, **colors)


def _oriented(surface: Surface, vertices: Floats, faces: Ints) -> Ints:
    """The triangles, all turning the same way, without which lighting is blotchy."""
    first, second, third = vertices[faces.T]
    normals = np.cross(*surface.frames(vertices).swapaxes(0, 1))
    upward = dots(np.cross(second - first, third - first), normals[faces[:, 0]]) > 0
    return np.where(upward[:, None], faces, faces[:, ::-1])


def _land(radius: float) -> Trace:
    """The continents as a tint, between the field and the points."""
    vertices, faces, land = earth.land_and_sea()
    lifted = radius * (1 + LAYER_GAP / 3) * vertices
    return mesh(lifted, faces[land], color="#b09a6b", opacity=0.28, lighting={"ambient": 1, "diffuse": 0})


def _banded(colors: tuple[str, ...]) -> list[tuple[float, str]]:
    """A stepped colour scale, whose edges are contours."""
    return [((i + side) / len(colors), color) for i, color in enumerate(colors) for side in (0, 1)]


def _raster(canvas: Canvas, flow: Any, values: Floats) -> dict[str, Floats]:
    """Vertex values on a grid over the sheet, each cell a blend of its nearest vertices."""
    layout = canvas.layout()
    placed = canvas.view.place(flow.surface.coordinates(flow.points_), 0)
    margin = 0.15 * np.ptp(placed, axis=0).max()
    x, y = (
        np.linspace(*(layout[axis]["range"] or (along.min() - margin, along.max() + margin)), RASTER)
        for axis, along in zip(("xaxis", "yaxis"), placed.T, strict=True)
    )
    if flow.surface.columns[1] == "latitude":
        y = np.linspace(*y[[0, -1]].clip(-90, 90), RASTER)
    cells = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    gaps, nearest = KDTree(flow.mesh_.vertices).query(flow.surface.embed(cells), k=3)
    blended = np.average(values[nearest], weights=1 / (gaps + 1e-3 * flow.bandwidth_), axis=1)
    return {"x": x, "y": y, "z": blended.reshape(RASTER, RASTER).astype(np.float32)}
