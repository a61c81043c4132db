"""Points in a curve's own coordinates: how far along it they lie, and how far to one side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from workbench._arrays import Floats, Mask
from workbench.curves.polyline import Polyline
from workbench.figures import style
from workbench.figures.charts import chart
from workbench.figures.fits import Fit
from workbench.figures.maps import depth_classes
from workbench.figures.views import Trace

Groups = list[tuple[str, str, Mask]]  # a name, a colour and the rows that have it

MAX_DOTS = 5000  # each is an SVG element, which spares the page's few WebGL contexts
PANEL_HEIGHT = 190
DEPTH = "Depth (km)"


def profile(
    fit: Fit,
    X: ArrayLike,
    values: Mapping[str, ArrayLike] | None = None,
    *,
    band: Any = None,
    groups: Groups | None = None,
    title: str | None = None,
) -> go.Figure:
    """Each point's offset against distance along its curve, over a panel for each of `values`.

    `X` is the fitted data. Several curves are laid end to end, longest first.
    """
    curve, arc, offset = fit.transform(X).T
    starts = np.cumsum([0, *(each.length for each in fit.curves_)])
    along = starts[curve.astype(int)] + arc
    unit = fit.surface.unit_label
    panels = {f"Offset, leftward{unit}": offset, **(values or {})}
    framed = offset if groups or fit.outliers_.all() else offset[~fit.outliers_]
    groups = groups or [("Data", style.DATA, ~fit.outliers_), ("Outliers", style.OUTLIER, fit.outliers_)]

    figure = make_subplots(len(panels), shared_xaxes=True, vertical_spacing=0.03)
    for row, (name, heights) in enumerate(panels.items(), start=1):
        figure.add_traces(_dots(along, heights, groups, in_legend=row == 1), rows=row, cols=1)
        figure.update_yaxes(title_text=style.plain(name), row=row)
    figure.add_traces(_baseline(fit, starts, band), rows=1, cols=1)
    figure.update_yaxes(range=_most_of(framed), row=1)
    what = "curve" if len(fit.curves_) == 1 else "curves, laid end to end"
    figure.update_xaxes(title_text=f"Distance along the {what}{unit}", row=len(panels))
    figure.update_xaxes(range=starts[-1] * np.array([-0.01, 1.01]), tickformat=",~g")
    return style.styled(figure, title, 170 + PANEL_HEIGHT * len(panels))


def earthquake_profile(
    fit: Fit, events: pd.DataFrame, *, band: Any = None, title: str | None = None
) -> go.Figure:
    """Offset, depth and time against distance along the curve, as far as the catalogue has them."""
    values = {label: events[name] for label, name in ((DEPTH, "depth"), ("Time", "time")) if name in events}
    figure = profile(fit, events, values, band=band, groups=depth_classes(events), title=title)
    return figure.update_yaxes(autorange="reversed", selector={"title_text": DEPTH})


def cross_section(fit: Fit, events: pd.DataFrame, *, title: str | None = None) -> go.Figure:
    """Depth against offset, stacked along the whole curve and true to scale."""
    offset = fit.transform(events)[:, 2]
    dots = _dots(offset, events["depth"], depth_classes(events))
    figure = chart(dots, "Offset to the left of the curve (km)", DEPTH, "", title)
    figure.update_xaxes(range=_most_of(offset), constrain="domain", zeroline=True, zerolinecolor=style.CURVE)
    return figure.update_yaxes(autorange="reversed", scaleanchor="x", constrain="domain")


def _dots(x: Floats, y: ArrayLike, groups: Groups, in_legend: bool = True) -> list[Trace]:
    drawn = style.sample(len(x), MAX_DOTS)
    heights = pd.Series(y)
    return [
        go.Scatter(
            x=x[rows].astype(np.float32),
            y=heights.iloc[rows],
            mode="markers",
            marker={"color": color, "size": 3.5, "opacity": 0.7},
            name=name,
            legendgroup=name,
            showlegend=in_legend,
        )
        for name, color, members in groups
        if len(rows := drawn[members[drawn]])
    ]


def _baseline(fit: Fit, starts: Floats, band: Any) -> list[Trace]:
    """The curves, which in their own coordinates are the line of no offset, and their band."""
    gaps = np.full(len(fit.curves_), np.nan)
    ends = np.column_stack([starts[:-1], starts[1:], gaps]).ravel()
    marker = {"symbol": "line-ns-open", "size": 12}
    line = go.Scatter(
        x=ends, y=0 * ends, mode="lines+markers", name="Fit", line_color=style.CURVE, marker=marker
    )
    if band is None:
        return [line]
    arcs = [Polyline(fit.surface.embed(curve.points), closed=False).arc for curve in fit.curves_]
    along = np.concatenate([start + arc for start, arc in zip(starts, arcs, strict=False)])
    width = np.concatenate(band.half_width)
    shade = go.Scatter(
        x=np.r_[along, along[::-1]],
        y=np.r_[width, -width[::-1]],
        mode="none",
        fill="toself",
        fillcolor=style.BAND,
        opacity=0.45,
        name=f"{band.level:.0%} band",
    )
    return [shade, line]


def _most_of(offsets: Floats) -> list[float]:
    """A range that a few distant points do not stretch. Double-clicking the figure shows those too."""
    low, high = np.quantile(offsets, [0.01, 0.99])
    margin = 0.25 * (high - low)
    return [low - margin, high + margin]
