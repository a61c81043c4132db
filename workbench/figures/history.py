"""How a fit came about: its curves in motion, and the energy that they descend."""

from collections.abc import Mapping
from itertools import cycle, groupby
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from workbench.figures import style
from workbench.figures.canvas import Canvas, Curves
from workbench.figures.charts import chart
from workbench.figures.fits import SCENE_HEIGHT, Fit, data_of, data_traces, scene

MAX_FRAMES = 60
MAX_ANIMATED_POINTS = 3000  # the browser redraws every point for each frame
FRAME_MS = 120
DASHES = {"flow": "solid", "alignment": "dash", "refinement": "dot"}


def evolution(
    fit: Fit, X: ArrayLike | None = None, *, truth: Curves | None = None, title: str | None = None
) -> go.Figure:
    """The fit's history, with a Play button and a slider. It opens on the first step."""
    data = data_of(fit, X)
    canvas = Canvas(fit.surface, data)
    traces = [*canvas.backdrop(), *data_traces(canvas, fit, data, limit=MAX_ANIMATED_POINTS)]
    if truth is not None:
        traces.append(canvas.truth(truth))
    history = fit.history_
    if not history:
        return scene(canvas, traces, title)
    moving = canvas.curves(history[0].curves)
    steps = np.unique(np.linspace(0, len(history) - 1, MAX_FRAMES).round().astype(int))
    figure = scene(canvas, [*traces, moving], title, SCENE_HEIGHT + 40)
    figure.frames = [
        go.Frame(
            name=f"{step} ({history[step].stage})",
            data=[{"type": moving.type, **canvas.polylines(history[step].curves)}],
            traces=[len(traces)],
        )
        for step in steps
    ]
    return figure.update_layout(_player([frame.name for frame in figure.frames]))


def energies(
    fits: Fit | Mapping[str, Fit], *, log: bool = False, relative: bool = False, title: str | None = None
) -> go.Figure:
    """Energy by step. Each stage is a line of its own, because each has its own λ.

    `relative` divides by the first step's, so that fits to different data can share an axis.
    """
    labelled = fits if isinstance(fits, Mapping) else {"": fits}
    traces = []
    for (label, fit), color in zip(labelled.items(), cycle(style.PALETTE)):
        for stage, run in groupby(enumerate(fit.history_), key=lambda numbered: numbered[1].stage):
            steps, values = zip(*((number, step.energy) for number, step in run), strict=True)
            traces.append(
                go.Scatter(
                    x=steps,
                    y=np.divide(values, fit.history_[0].energy if relative else 1),
                    name=style.plain(f"{label}: {stage}" if label else stage),
                    mode="lines+markers" if len(steps) <= MAX_FRAMES else "lines",
                    line={"color": color, "dash": DASHES.get(stage)},
                    marker_size=4,
                    showlegend=True,
                )
            )
    return chart(
        traces, "Step", "Energy, as a share of the first" if relative else "Energy", "y" if log else "", title
    )


def _player(frames: list[str]) -> dict[str, Any]:
    def go_to(target: list[str | None] | None, duration: int = 0) -> dict[str, Any]:
        timing = {"frame": {"duration": duration, "redraw": True}, "transition": {"duration": 0}}
        return {"method": "animate", "args": [target, {**timing, "mode": "immediate", "fromcurrent": True}]}

    buttons = [{"label": "Play", **go_to(None, FRAME_MS)}, {"label": "Pause", **go_to([None])}]
    below = {"y": 0, "yanchor": "top", "xanchor": "left", "pad": {"t": 36}}
    slider = {
        "steps": [{"label": name, **go_to([name])} for name in frames],
        "currentvalue": {"prefix": "Step ", "font": {"color": style.INK}, "offset": 4},
        "font": {"color": "rgba(0,0,0,0)"},  # the label above the handle says it all
        "ticklen": 0,
        "minorticklen": 0,
    }
    return {
        "updatemenus": [{"type": "buttons", "direction": "right", "buttons": buttons, "x": 0, **below}],
        "sliders": [{**slider, **below, "x": 0.16, "len": 0.84, "pad": {"t": 24}}],
    }
