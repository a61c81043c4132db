"""Labelled lines and points on two axes."""

from collections.abc import Collection, Mapping

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from workbench._arrays import Floats
from workbench.figures import style
from workbench.figures.views import Trace

CHART_HEIGHT = 400
FEW = 25  # up to this many values are separate measurements, and each gets a marker


def plot(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    x: str = "",
    y: str = "",
    log: str = "",
    markers: Collection[str] = (),
    dashed: Collection[str] = (),
    title: str | None = None,
) -> go.Figure:
    """A line for each labelled `(xs, ys)`.

    `x` and `y` title the axes, and `log` names the logarithmic ones, such as "xy". Labels in `markers`
    are drawn as points alone, and those in `dashed`, such as formulas and bounds, as dashed lines.
    """
    traces = []
    for label, (xs, ys) in series.items():
        few = np.size(xs) <= FEW
        line = "lines+markers" if few and label not in dashed else "lines"
        traces.append(
            go.Scatter(
                x=np.asarray(xs),
                y=np.asarray(ys),
                name=style.plain(label),
                mode="markers" if label in markers else line,
                line_dash="dash" if label in dashed else None,
                marker_size=7 if few else 4,
            )
        )
    return chart(traces, x, y, log, title)


def chart(traces: list[Trace], x: str, y: str, log: str, title: str | None) -> go.Figure:
    figure = go.Figure(traces)
    for axis, text in (("x", x), ("y", y)):
        figure.layout[f"{axis}axis"].update(title_text=style.plain(text))
        if axis in log:
            ticks = _log_ticks(np.concatenate([[], *(trace[axis] for trace in traces)]))
            figure.layout[f"{axis}axis"].update(
                type="log", dtick=ticks, minorloglabels="complete", tickformat="~g"
            )
    if any(trace.line.dash not in (None, "solid") for trace in figure.select_traces({"type": "scatter"})):
        figure.layout.legend.update(itemsizing="trace", itemwidth=40)  # or the dashes would not show
    return style.styled(figure, title, CHART_HEIGHT)


def _log_ticks(values: Floats) -> str | None:
    """Ticks at 1, 2 and 5 over a few decades, where plotly's own, at every digit, would overlap."""
    decades = np.log10(values[np.isfinite(values) & (values > 0)])
    return "D2" if len(decades) and 0.8 < np.ptp(decades) < 3.5 else None
