"""The traces from which every picture of a point cloud is built."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench._arrays import Floats, Ints, norms, unit
from workbench.figures import style
from workbench.figures.fits import SCENE_HEIGHT
from workbench.figures.projection import Projection
from workbench.figures.views import Trace

# Okabe and Ito's colours again, less the vermilion, which here marks what was clicked.
CLASSES = ("#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#8c6d31")
SELECTED = style.CURVE
HALF_FIELD_OF_VIEW = np.radians(22.5)  # of plotly's camera, from the centre to the top edge
MARGIN = 0.1  # of the cloud's longest side, so that a ball on the edge is not cut off
ASPECT = 1.1  # the narrowest frame, width over height, that shows the whole cloud
AXIS = {"showspikes": False, "gridcolor": "#dde2e8", "zeroline": False, "nticks": 5, "tickfont": {"size": 10}}


class CloudScene:
    """Makes traces for `points`, of any dimension, and notes what it could not draw in full.

    The three axes are drawn only if `axes` gives their titles.
    """

    def __init__(self, points: Floats | None, axes: Sequence[str] = ()) -> None:
        if points is None:
            raise ValueError("No points have these distances, so draw `figures.embedding` of a `Geodesics`.")
        self.points, self.project, self.axes = points, Projection(points), axes
        self.rows = style.sample(len(points))
        self.notes = [self.project.note]
        if len(self.rows) < len(points):
            self.notes.append(f"{len(self.rows):,} of {len(points):,} points drawn")
        self.dot_size = float(np.clip(17 / len(self.rows) ** 0.25, 1.6, 5))

    def dots(self, rows: Ints, name: str | None = None, label: str = "", **marker: Any) -> Trace:
        """The given rows. Their hover text is the row number, then `label`."""
        return go.Scatter3d(
            **self._columns(self.project(self.points[rows])),
            mode="markers",
            marker={"size": self.dot_size, "line": {"width": 0}, **marker},
            name=name,
            showlegend=name is not None,
            customdata=rows.astype(np.int32),
            hovertemplate=f"row %{{customdata}}<br>{label or name or ''}<extra></extra>",
        )

    def shaded(self, values: Floats, title: str, **marker: Any) -> list[Trace]:
        """Every point coloured by its value, and grey where that is not finite."""
        known = np.isfinite(values[self.rows])
        rows = self.rows[known]
        colors: dict[str, Any] = {
            "color": values[rows].astype(np.float32),
            "colorscale": style.SCALE,
            "colorbar": colorbar(title),
        }
        return [
            self.dots(rows, label=f"{title}: %{{marker.color:.3g}}", **colors, **marker),
            self.dots(self.rows[~known], color=style.OUTLIER, opacity=0.5),
        ]

    def lines(
        self, lines: Floats, color: str, width: float, name: str | None = None, **options: Any
    ) -> Trace:
        """An array of equally long polylines in the cloud's space, shape (lines, points, D)."""
        return self.strokes(self.project(lines), color, width, name, **options)

    def strokes(
        self, lines: Floats, color: str, width: float, name: str | None = None, **options: Any
    ) -> Trace:
        """Like `lines`, for polylines that are projected already."""
        broken = np.concatenate([lines, np.full((len(lines), 1, 3), np.nan)], axis=1)
        return go.Scatter3d(
            **self._columns(broken.reshape(-1, 3)),
            mode="lines",
            line={"color": color, "width": width},
            name=name,
            showlegend=name is not None,
            hoverinfo="skip",
            **options,
        )

    def hull(self, corners: Floats, faces: Ints, color: str, opacity: float) -> Trace:
        """A translucent shape whose corners are projected already."""
        i, j, k = np.ascontiguousarray(faces.T, dtype=np.int32)
        lighting = {"ambient": 1, "diffuse": 0, "specular": 0}
        return go.Mesh3d(
            **self._columns(corners),
            i=i,
            j=j,
            k=k,
            color=color,
            opacity=opacity,
            lighting=lighting,
            hoverinfo="skip",
        )

    def marks(self, *rows: int) -> Trace:
        """The rows that were picked out."""
        return self.dots(np.array(rows), color=style.INK, size=self.dot_size + 4)

    def figure(self, traces: list[Trace], title: str | None, frame: Floats | None = None) -> go.Figure:
        """The scene, framed on the cloud or on the projected points `frame`."""
        frame = self.project(self.points[self.rows]) if frame is None else frame
        note = {"text": "; ".join(filter(None, self.notes)), "font": {"size": 11, "color": "#66707a"}}
        corner = {"xref": "paper", "yref": "paper", "x": 0.01, "y": 1, "xanchor": "left", "showarrow": False}
        layout = {"scene": _framing(frame, self.axes), "annotations": [note | corner] if note["text"] else []}
        return style.styled(go.Figure(traces, layout), title, SCENE_HEIGHT)

    @staticmethod
    def _columns(placed: Floats) -> dict[str, Floats]:
        return dict(zip("xyz", np.ascontiguousarray(placed.T, dtype=np.float32), strict=True))


def colorbar(title: str) -> dict[str, Any]:
    """A bar laid over a corner of the scene. Beside it, the bar would shift the view as it came and went."""
    small = {"size": 11}
    corner = {
        "orientation": "h",
        "x": 1,
        "xanchor": "right",
        "y": 0,
        "yanchor": "bottom",
        "xpad": 8,
        "ypad": 4,
    }
    size = {
        "lenmode": "pixels",
        "len": 180,
        "thickness": 8,
        "outlinewidth": 0,
        "nticks": 5,
        "tickfont": small,
    }
    return {
        "title": {"text": title, "side": "top", "font": small},
        "bgcolor": "rgba(255, 255, 255, 0.8)",
        **corner,
        **size,
    }


def _framing(points: Floats, titles: Sequence[str]) -> dict[str, Any]:
    """Axes to one scale, and a camera that looks across the longer level side from just far enough."""
    low, high = points.min(axis=0), points.max(axis=0)
    longest = float((high - low).max()) or 1.0
    margin = MARGIN * longest * (0.3 if titles else 1)
    low, high = low - margin, high + margin
    x, y, z = high - low
    # The flatter the cloud, the more it is seen from above; a thin one is seen more end-on.
    along = 0.2 + 0.6 * (1 - min(x, y) / max(x, y))
    height = max(min(x, y) / z, 0.8) ** 1.3 * (0.3 if titles else 0.75)
    level = (along, -1) if x >= 0.9 * y else (1, -along)
    towards = unit(np.array([*level, height]))
    right = unit(np.cross([0, 0, 1], towards))
    visible = np.array(list(product(*zip(low, high, strict=True)))) if titles else points
    offsets = (visible - (low + high) / 2) / longest
    reach = np.maximum(np.abs(offsets @ np.cross(towards, right)), np.abs(offsets @ right) / ASPECT)
    distance = (offsets @ towards + 1.08 * reach / np.tan(HALF_FIELD_OF_VIEW)).max()
    eye = towards * max(distance, 1.5 * norms(offsets).max(), 0.5)
    axes = {
        f"{name}axis": {
            "visible": bool(title),
            "title": {"text": style.plain(title), "font": {"size": 11}},
            "range": ends,
            **AXIS,
        }
        for name, title, *ends in zip("xyz", titles or [""] * 3, low, high, strict=True)
    }
    return {
        **axes,
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", (high - low) / longest, strict=True)),
        "camera": {"eye": dict(zip("xyz", eye, strict=True))},
        "dragmode": "turntable" if titles else "orbit",
    }
