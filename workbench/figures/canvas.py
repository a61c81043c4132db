"""The traces from which every picture of a fit is built, in two dimensions or three."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, Ints, norms
from workbench.curves.results import Curve
from workbench.figures import style
from workbench.figures.views import Trace, View, mesh, view_of
from workbench.surfaces import Surface

Curves: TypeAlias = Curve | Floats | Sequence[Curve | Floats]

POINT_LAYER, GUIDE_LAYER, CURVE_LAYER, JUNCTION_LAYER = 1, 2, 3, 4
MAX_ARROWS = 100


class Canvas:
    """Makes traces on `surface`, framed on the data `X`. Positions are given in users' coordinates."""

    def __init__(self, surface: Surface, X: ArrayLike | None = None, view: type[View] | None = None) -> None:
        self.surface = surface
        points = surface.embed(np.empty((0, len(surface.columns))) if X is None else X)
        self.view = (view or view_of)(surface, points[style.sample(len(points))])

    def backdrop(self) -> list[Trace]:
        """The surface itself."""
        return self.view.backdrop()

    def layout(self, aspect: float = 1.5) -> dict[str, Any]:
        """Arguments for `go.Layout`: the style, and axes or a camera that face the data."""
        return {"template": style.TEMPLATE, **self.view.layout(aspect)}

    def positions(self, X: ArrayLike, layer: float = POINT_LAYER) -> dict[str, Floats]:
        """The arrays of a trace of points, for building or updating one."""
        if not np.size(X):
            return self.view.polylines([], layer)
        return self.view.columns(self.view.place(self.surface.coordinates(self.surface.embed(X)), layer))

    def polylines(self, curves: Curves, layer: float = CURVE_LAYER) -> dict[str, Floats]:
        """The arrays of a trace of curves, for building or updating one."""
        several = [curves] if isinstance(curves, Curve) or getattr(curves, "ndim", 0) == 2 else curves
        return self.view.polylines(map(_path, several), layer)  # type: ignore[arg-type]

    def points(self, X: ArrayLike, name: str = "Data", color: Any = style.DATA, **marker: Any) -> Trace:
        """Dots, smaller the more there are. `color` is one colour or a value for each."""
        positions = self.positions(X)
        count = len(positions[self.view.axes[0]])
        size = np.clip(14 / max(count, 1) ** 0.25, 1.4, 3.2) * self.view.marker_scale
        marker = {"color": color, "size": size, "line": {"width": 0}, **marker}
        return self._trace(positions, name, mode="markers", marker=marker)

    def curves(
        self,
        curves: Curves,
        name: str = "Fit",
        color: str = style.CURVE,
        width: float = 6,
        layer: float = CURVE_LAYER,
    ) -> Trace:
        line = {"color": color, "width": width * self.view.line_scale}
        return self._trace(self.polylines(curves, layer), name, mode="lines", line=line)

    def truth(self, curves: Curves) -> Trace:
        return self.curves(curves, "Truth", style.TRUTH, width=3.5, layer=GUIDE_LAYER)

    def band(self, band: Any, curves: Sequence[Curve] = ()) -> Trace:
        """The two edges of a bootstrap band, closed round those of its `curves` that are loops."""
        loops = {index for index, curve in enumerate(curves) if curve.closed}
        edges = [
            np.vstack([edge, edge[:1]]) if index in loops else edge
            for side in (band.lower, band.upper)
            for index, edge in enumerate(side)
        ]
        name = f"{band.level:.0%} band"
        return self.curves(edges, name, style.BAND, width=3, layer=GUIDE_LAYER)

    def junctions(self, X: ArrayLike) -> Trace:
        marker = {"color": style.INK, "size": 3 * self.view.marker_scale, "symbol": "diamond"}
        return self._trace(self.positions(X, JUNCTION_LAYER), "Junctions", mode="markers", marker=marker)

    def arrows(self, points: Floats, directions: Floats, name: str = "Principal directions") -> Trace:
        """Headless strokes, since a principal direction has no sign. Both arguments are embedded."""
        rows = style.sample(len(points), MAX_ARROWS)
        reach = 0.05 * norms(points - points.mean(axis=0)).max() * directions[rows]
        tips = [
            self.surface.coordinates(self.surface.project(points[rows] + side * reach)) for side in (-1, 1)
        ]
        return self.curves(list(np.stack(tips, axis=1)), name, style.INK, width=2.5, layer=GUIDE_LAYER)

    def field(self, vertices: Floats, faces: Ints, values: Floats, **options: Any) -> Trace:
        """A mesh in R³ coloured by a value at each vertex, to draw in place of the backdrop."""
        options = {"colorscale": style.SCALE, **options}
        return mesh(vertices, faces, intensity=values.astype(np.float32), **options)

    def _trace(self, arrays: dict[str, Floats], name: str, **options: Any) -> Trace:
        label = style.plain(name)
        return self.view.scatter(**arrays, name=label, legendgroup=label, hoverinfo="name", **options)


def _path(curve: Curve | Floats) -> Floats:
    if not isinstance(curve, Curve):
        return np.asarray(curve, dtype=float)
    return np.vstack([curve.points, curve.points[:1]]) if curve.closed else curve.points
