"""Distances along the shape: from one point, and flattened into a map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from workbench._arrays import Floats
from workbench.figures import style
from workbench.figures.charts import chart
from workbench.figures.cloud_scene import SELECTED, CloudScene
from workbench.figures.fits import colored_by
from workbench.figures.graphs import piece_shades, piece_style

LANDMARKS = 16  # each costs a sweep of the cloud, and more would not change the picture


def geodesic(
    geodesics: Any,
    source: int = 0,
    target: int | None = None,
    *,
    truth: Floats | None = None,
    axes: Sequence[str] = (),
    title: str | None = None,
) -> go.Figure:
    """Points coloured by their distance from row `source`, and the path to row `target`.

    Given `truth`, the exact distances from `source`, the figure states the error.
    """
    scene = CloudScene(geodesics.points_, axes)
    ends = geodesics.cloud_.checked_rows([source] if target is None else [source, target])
    field = geodesics.distances([source])[0]
    traces = [*scene.shaded(field, f"Distance from row {source}"), scene.marks(*ends)]
    if target is not None and np.isfinite(field[target]):
        name = f"Path to row {target}, length {field[target]:.4g}"
        traces.append(scene.lines(scene.points[geodesics.path(source, target)][None], SELECTED, 9, name))
    if truth is not None:
        exact = np.ravel(truth)
        comparable = np.isfinite(field) & np.isfinite(exact) & (exact > 0)
        if comparable.any():
            errors = np.abs(field[comparable] / exact[comparable] - 1)
            scene.notes.append(
                f"error against the truth: median {np.median(errors):.3%}, largest {errors.max():.2%}"
            )
    return scene.figure(traces, title)


def embedding(geodesics: Any, *, color: ArrayLike | None = None, title: str | None = None) -> go.Figure:
    """The plane map that best keeps distances along the shape, coloured by piece or by `color`."""
    placed = geodesics.embed(2, LANDMARKS).astype(np.float32)
    drawn, shades = style.sample(len(placed)), piece_shades(geodesics.labels_)

    def dots(rows: Any, name: str | None, **marker: Any) -> go.Scatter:
        return go.Scatter(
            x=placed[rows, 0],
            y=placed[rows, 1],
            mode="markers",
            marker={"size": 4, **marker},
            name=name,
            showlegend=name is not None,
            customdata=rows,
            hovertemplate="row %{customdata}<extra></extra>",
        )

    if color is None:
        styles = {shade: piece_style(shade, geodesics.labels_) for shade in np.unique(shades)}
        traces = [
            dots(drawn[shades[drawn] == shade], name, color=hue) for shade, (name, hue) in styles.items()
        ]
    else:
        traces = [dots(drawn, None, **colored_by(color, drawn))]
    note = f" ({len(drawn):,} of {len(placed):,} points drawn)" if len(drawn) < len(placed) else ""
    figure = chart(traces, f"Distance along the shape, first axis{note}", "Second axis", "", title)
    return figure.update_layout(yaxis_scaleanchor="x", height=500)
