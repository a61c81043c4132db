"""The neighbourhood graph and its connected pieces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.sparse import triu

from workbench import cloud
from workbench._arrays import Floats, Ints
from workbench.figures import style
from workbench.figures.charts import chart
from workbench.figures.cloud_scene import CLASSES, SELECTED, CloudScene
from workbench.figures.views import Trace
from workbench.surfaces import Sphere

MAX_EDGES = 20_000
C_VALUES = np.geomspace(1, 10, 40)
SWEEP_EDGES = 1_000_000  # the sweep of c stops short of a graph with more edges than this
BALL_SIZES = (30, 500)  # whatever that budget, balls may hold the first, and never more than the second


def pieces(
    graph: Any,
    *,
    edges: bool = True,
    selected: int | None = None,
    axes: Sequence[str] = (),
    title: str | None = None,
) -> go.Figure:
    """A fitted `AdaptiveGraph`, coloured by piece. The `selected` row is drawn with its ball and edges."""
    scene = CloudScene(graph.points_, axes)
    pairs = _some_edges(graph, scene) if edges else np.empty((0, 2), dtype=int)
    # An edge to an outlier takes the outlier's colour.
    shades = piece_shades(graph.labels_)
    edge_shades = shades[pairs].min(axis=1)
    traces = []
    for shade in np.unique(shades):
        name, color = piece_style(shade, graph.labels_)
        traces.append(scene.dots(scene.rows[shades[scene.rows] == shade], name, color=color))
        if edges:
            traces.append(scene.lines(graph.points_[pairs[edge_shades == shade]], color, 1.5, opacity=0.35))
    if selected is not None:
        traces += neighborhood(scene, graph, selected)
    return scene.figure(traces, title)


def pieces_against_c(
    X: Any,
    *,
    c: float | None = None,
    k: int = 1,
    guaranteed: tuple[float, float] | None = None,
    expected: int | None = None,
    title: str | None = None,
) -> go.Figure:
    """How many pieces the paper's graph has as c grows.

    `guaranteed` shades Theorem 1's range of c, and `expected` marks the true number of pieces.
    """
    values, counts = _sweep(X if isinstance(X, cloud.Cloud) else cloud.Cloud(X), k)
    line = go.Scatter(
        x=values,
        y=counts,
        mode="lines",
        line={"color": CLASSES[0], "shape": "hv"},
        hovertemplate="c = %{x:.2f}: %{y:,} pieces<extra></extra>",
    )
    figure = chart([line], "c (radius ÷ nearest distance)", "Pieces", "xy", title)
    decades = 10 ** np.arange(len(str(max(counts))))
    figure.update_layout(
        xaxis={"tickvals": [1, 2, 3, 5, 10], "range": [0, 1]},
        yaxis={"tickvals": np.outer(decades, [1, 3]).ravel(), "range": [-0.15, np.log10(max(counts)) + 0.4]},
    )
    upright = {"yref": "paper", "y0": 0, "y1": 1}
    if guaranteed and guaranteed[0] < min(guaranteed[1], C_VALUES[-1]):
        label = {"text": "Theorem 1", "textposition": "top center", "font": {"size": 11}}
        span = {"x0": guaranteed[0], "x1": min(guaranteed[1], C_VALUES[-1])}
        figure.add_shape(
            type="rect", fillcolor="#e3eef7", line_width=0, layer="below", label=label, **span, **upright
        )
    if expected:
        label = {"text": f"truth: {expected}", "textposition": "start", "font": {"size": 11}}
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": expected, "y1": expected}
        figure.add_shape(
            type="line", line={"color": "#9fd8c5", "width": 5}, layer="below", label=label, **level
        )
    if c is not None:
        figure.add_shape(type="line", x0=c, x1=c, line={"color": SELECTED, "width": 2}, **upright)
    return figure


def neighborhood(scene: CloudScene, graph: Any, row: int) -> list[Trace]:
    """One row's ball, and its edges."""
    others = graph.neighbors(row)
    spokes = graph.points_[np.column_stack([np.full(len(others), row), others])]
    directions, faces = Sphere().coarse_mesh(spokes)
    ball = scene.project(graph.points_[row]) + graph.radii_[row] * directions
    return [
        scene.lines(spokes, SELECTED, 4),
        scene.dots(others, f"Joined to row {row}", color=SELECTED, size=scene.dot_size + 1.5),
        scene.marks(row),
        scene.hull(ball, faces, SELECTED, 0.1),
    ]


def piece_shades(labels: Ints) -> Ints:
    """Which colour each row takes: −1 for an outlier. Colours repeat when there are many pieces."""
    return np.where(labels < 0, -1, labels % len(CLASSES))


def piece_style(shade: int, labels: Ints) -> tuple[str | None, str]:
    """A colour's legend entry, if it stands for one thing, and the colour."""
    if shade < 0:
        return f"Outliers ({(labels < 0).sum():,})", style.OUTLIER
    named = labels.max() < len(CLASSES)
    return f"Piece {shade} ({(labels == shade).sum():,})" if named else None, CLASSES[shade]


def _sweep(points: cloud.Cloud, k: int) -> tuple[Floats, Ints]:
    """Values of c and their pieces. In high dimension a ball soon holds everything, so c may stop early."""
    values, most = C_VALUES, int(np.clip(SWEEP_EDGES // len(points), *BALL_SIZES)) + k
    if most < len(points):
        distances = points.neighbors_of(style.sample(len(points), 100), most).distances
        filled_at = np.quantile(distances[:, -1] / distances[:, k - 1], 0.25)
        values = values[values <= max(filled_at, values[1])]
    # Often one piece is left at a small c, and then the larger graph need not be built.
    counts = cloud.components_against_c(points, values[: len(C_VALUES) // 2], k)
    if counts[-1] == 1:
        return C_VALUES, np.pad(counts, (0, len(C_VALUES) - len(counts)), mode="edge")
    return values, counts if len(counts) == len(values) else cloud.components_against_c(points, values, k)


def _some_edges(graph: Any, scene: CloudScene) -> Ints:
    upper = triu(graph.adjacency_, format="coo")
    drawn = style.sample(upper.nnz, MAX_EDGES)
    if len(drawn) < upper.nnz:
        scene.notes.append(f"{len(drawn):,} of {upper.nnz:,} edges drawn")
    return np.column_stack([upper.row[drawn], upper.col[drawn]])
