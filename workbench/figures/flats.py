"""Local dimension, and the fitted lines and planes that decide it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench._arrays import Floats, norms
from workbench.figures import style
from workbench.figures.charts import chart
from workbench.figures.cloud_scene import CLASSES, SELECTED, CloudScene
from workbench.figures.views import Trace

COLORS = ("dimension", "residual")
DIMENSION_COLORS = (CLASSES[1], CLASSES[0], *CLASSES[2:])  # surfaces, the commonest case, are blue
RIM = np.linspace(0, 2 * np.pi, 49)
FEW_BARS = 6  # up to this many have room for their values
CLOSE_UP_EYE = (0, -1.05, 0.3)  # nearly level with the flat, so that residuals are seen from the side
MAX_RESIDUALS = 150  # more strokes than this hide the flat


def dimensions(
    estimator: Any,
    *,
    color: str = "dimension",
    selected: int | None = None,
    axes: Sequence[str] = (),
    title: str | None = None,
) -> go.Figure:
    """A fitted `LocalDimension`, coloured by "dimension" or by the "residual" of each point's flat.

    The `selected` row is drawn with its neighbourhood and flat. `axes` titles the three axes.
    """
    if color not in COLORS:
        raise ValueError(f"color must be one of {', '.join(COLORS)}, not {color!r}.")
    scene = CloudScene(estimator.points_, axes)
    if color == "dimension":
        traces = _by_dimension(scene, estimator)
    else:
        traces = scene.shaded(own_residuals(estimator), "Residual of the fitted flat", cmin=0)
    if selected is not None:
        flat = estimator.flat(selected)
        name = f"Near row {selected}"
        traces.append(scene.dots(flat.neighbors, name, color=SELECTED, size=scene.dot_size + 1))
        traces += [scene.marks(selected), *_flat_traces(scene, flat, scene.points[flat.neighbors])]
    return scene.figure(traces, title)


def flat_fit(estimator: Any, row: int, *, title: str | None = None) -> go.Figure:
    """A close-up of one row's neighbourhood, its fitted line or plane, and the residuals to it."""
    flat = estimator.flat(row)
    near = estimator.points_[[row, *flat.neighbors]]
    # In the flat's own axes, then those of the residuals, the fit lies level whatever the ambient dimension.
    offsets = near - flat.origin
    across = np.linalg.svd(offsets - offsets @ flat.basis.T @ flat.basis, full_matrices=False)[2]
    axes = np.vstack([flat.basis, across])[: min(3, near.shape[1])].T
    level = flat._replace(origin=np.zeros(axes.shape[1]), basis=np.eye(axes.shape[1])[: flat.dimension])
    scene = CloudScene(offsets @ axes)
    shape = _flat_traces(scene, level, scene.points)
    dots = [scene.dots(scene.rows, color=CLASSES[0], size=min(scene.dot_size, 3.5)), scene.marks(0)]
    for trace in dots:
        trace.update(hovertemplate=None, hoverinfo="skip")
    cube = norms(offsets).max() * np.array([[-1, -1, -1], [1, 1, 1]])
    eye = np.multiply(CLOSE_UP_EYE, 1.45 if flat.dimension > 2 else 1)
    return scene.figure([*dots, *shape], title, cube).update_layout(
        scene_camera_eye=dict(zip("xyz", eye, strict=True)), uirevision=f"solid: {flat.dimension > 2}"
    )


def residuals(estimator: Any, row: int, *, title: str | None = None) -> go.Figure:
    """One row's misfit for each candidate dimension. The first at or below the threshold wins."""
    flat = estimator.flat(row)
    candidates = np.arange(1, len(flat.scores) + 1)
    bars = go.Bar(
        x=candidates,
        y=flat.scores,
        marker_color=[SELECTED if candidate == flat.dimension else style.OUTLIER for candidate in candidates],
        texttemplate="%{y:.2f}" if len(candidates) <= FEW_BARS else "",
        hovertemplate="dimension %{x}: %{y:.3f}<extra></extra>",
    )
    figure = chart([bars], "Candidate dimension", "Residual", "", title)
    label = {"text": f"threshold {flat.threshold:.2g}", "textposition": "end", "font": {"size": 11}}
    level = {"xref": "paper", "x0": 0, "x1": 1, "y0": flat.threshold, "y1": flat.threshold}
    figure.add_shape(
        type="line", line={"color": style.INK, "width": 1.5, "dash": "dash"}, label=label, **level
    )
    return figure.update_layout(xaxis_dtick=len(candidates) // 12 + 1, yaxis_range=[0, 1.05], bargap=0.4)


def dimension_by_scale(estimator: Any, *, title: str | None = None) -> go.Figure:
    """Dimension against neighbourhood size. Noise shows on the left and curvature on the right."""
    scales = estimator.by_scale()
    line = go.Scatter(
        x=scales.radius,
        y=scales.dimension,
        customdata=scales.n_neighbors,
        mode="lines+markers",
        line_color=CLASSES[0],
        hovertemplate="%{customdata} neighbours, radius %{x:.3g}: dimension %{y:.2f}<extra></extra>",
    )
    figure = chart([line], "Neighbourhood radius", "Dimension", "x", title)
    return figure.update_layout(yaxis_rangemode="tozero")


def own_residuals(estimator: Any) -> Floats:
    """Each row's residual at the dimension it was given; NaN where that is beyond the flats tried."""
    padded = np.pad(estimator.residuals_, ((0, 0), (1, 1)), constant_values=np.nan)
    own: Floats = padded[np.arange(len(padded)), estimator.dimension_pw_.clip(0, padded.shape[1] - 1)]
    return own


def _by_dimension(scene: CloudScene, estimator: Any) -> list[Trace]:
    found, guessed = estimator.dimension_pw_, estimator.undecided_
    if np.ptp(found) >= len(CLASSES):  # too many for a colour each
        return scene.shaded(found.astype(float), "Dimension")
    if guessed.any():
        scene.notes.append(f"best guesses, drawn pale: {guessed.sum():,}")
    traces = []
    for value, count in zip(*np.unique(found, return_counts=True), strict=True):
        rows, color = scene.rows[found[scene.rows] == value], DIMENSION_COLORS[(value - 1) % len(CLASSES)]
        traces += [
            scene.dots(rows[~guessed[rows]], f"Dimension {value} ({count / len(found):.0%})", color=color),
            scene.dots(rows[guessed[rows]], label=f"Dimension {value}, at a guess", color=color, opacity=0.4),
        ]
        if guessed[rows].all():  # plotly leaves an empty trace out of the legend
            traces[-1].update(name=traces[-2].name, showlegend=True)
    return traces


def _outline(scene: CloudScene, flat: Any, near: Floats) -> Floats:
    """A segment or a circle in the flat, as wide as the neighbourhood; three circles for a solid."""
    if not len(flat.basis):
        return np.empty((0, 2, 3))
    radius = norms(near - flat.origin).max()
    if len(flat.basis) == 1:
        return scene.project(flat.origin + radius * np.array([[[-1], [1]]]) * flat.basis[0])
    circle = np.column_stack([np.cos(RIM), np.sin(RIM)])
    planes = [[0, 1]] if len(flat.basis) == 2 else [[0, 1], [0, 2], [1, 2]]
    return scene.project(flat.origin + radius * circle @ flat.basis[planes])


def _flat_traces(scene: CloudScene, flat: Any, near: Floats) -> list[Trace]:
    outline = _outline(scene, flat, near)
    some = near[style.sample(len(near), MAX_RESIDUALS)]
    feet = flat.origin + (some - flat.origin) @ flat.basis.T @ flat.basis
    traces = [
        scene.strokes(outline, SELECTED, 6 if len(flat.basis) == 1 else 3),
        scene.lines(np.stack([some, feet], axis=1), style.INK, 2),
    ]
    if len(flat.basis) == 2:
        rim = np.arange(1, len(RIM) - 2)
        traces.append(scene.hull(outline[0], np.column_stack([0 * rim, rim, rim + 1]), SELECTED, 0.2))
    return traces
