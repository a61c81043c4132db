"""The look that every figure shares."""

import html

import numpy as np
import plotly.graph_objects as go

from workbench._arrays import Ints

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
PALETTE = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#6b6b6b")
CURVE = PALETTE[0]
TRUTH = PALETTE[2]
BAND = PALETTE[4]
DATA = "#3d5a80"
OUTLIER = "#8a8f96"
INK = "#1f2933"
SURFACE, SURFACE_RIM = "#eef2f7", "#b4c2d3"
SCALE = "Viridis"

WIDTH = 960  # of a report's column, in pixels; figures stretch to fit, so this only sets proportions
MAX_POINTS = 20_000  # beyond this a scene is sluggish to turn, and no more informative

SCENE = {
    **{axis: {"visible": False, "showspikes": False} for axis in ("xaxis", "yaxis", "zaxis")},
    "aspectmode": "data",
    "dragmode": "orbit",
}
_AXIS = {
    "automargin": True,
    "gridcolor": "#eceff3",
    "linecolor": "#b8c1cc",
    "showline": True,
    "tickcolor": "#b8c1cc",
    "ticks": "outside",
    "title": {"standoff": 8},
    "zeroline": False,
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "title": {"x": 0, "xref": "paper", "font": {"size": 15}},
        "colorway": PALETTE,
        "colorscale": {"sequential": SCALE},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 10, "r": 10, "t": 44, "b": 10},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "itemsizing": "constant"},
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def plain(text: object) -> str:
    """Text that plotly shows as it is, where it would otherwise obey tags and `%{...}` fields."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def sample(n: int, limit: int = MAX_POINTS) -> Ints:
    """Which of `n` rows to draw: all of them, or the same `limit` every time."""
    if n <= limit:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, limit, replace=False))


def styled(figure: go.Figure, title: str | None, height: int) -> go.Figure:
    """The figure, in the shared style."""
    figure.layout.template = TEMPLATE
    return figure.update_layout(title_text=plain(title) if title else None, height=height)
