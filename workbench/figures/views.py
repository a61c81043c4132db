"""Ways of looking at a surface: where its points land in a figure, what lies behind, and from where."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
import plotly.graph_objects as go

from workbench._arrays import Floats, Ints, dots, norms, unit
from workbench.figures import earth
from workbench.figures.style import SCENE, SURFACE, SURFACE_RIM
from workbench.surfaces import FlatTorus, Globe, Surface

Trace = Any  # plotly ships no types

LAYER_GAP = 0.004  # of the scene's radius: enough that a curve is never buried in its points
CLOSE_UP = 0.08  # data within this share of the surface's size would be a speck on the whole


class View(ABC):
    """A surface as drawn, framed on `points`, which are in its embedding."""

    scatter: ClassVar[Any] = go.Scatter3d
    axes: ClassVar[tuple[str, ...]] = ("x", "y", "z")
    marker_scale: ClassVar[float] = 1.0
    line_scale: ClassVar[float] = 1.0

    def __init__(self, surface: Surface, points: Floats) -> None:
        self.surface, self.points = surface, points

    @abstractmethod
    def place(self, coordinates: Floats, layer: float) -> Floats:
        """Where users' coordinates go on the figure's axes. Higher layers cover lower ones."""

    @abstractmethod
    def backdrop(self) -> list[Trace]: ...

    @abstractmethod
    def layout(self, aspect: float) -> dict[str, Any]:
        """Axes or a camera, for a frame that is `aspect` times as wide as it is high."""

    def seams(self, line: Floats) -> Ints:
        """The rows before which a placed line must be broken."""
        return np.empty(0, dtype=int)

    def columns(self, placed: Floats) -> dict[str, Floats]:
        return dict(zip(self.axes, np.ascontiguousarray(placed.T, dtype=np.float32), strict=True))

    def polylines(self, lines: Iterable[Floats], layer: float) -> dict[str, Floats]:
        """Many lines as the arrays of one trace, with NaN between them."""
        placed = [self.place(line, layer) for line in lines if len(line)]
        broken = [np.insert(line, [*self.seams(line), len(line)], np.nan, axis=0) for line in placed]
        return self.columns(np.vstack([np.empty((0, len(self.axes))), *broken]))

    def scenery(self, lines: Iterable[Floats], color: str, width: float, name: str | None = None) -> Trace:
        """Lines that only give bearings, so lie under everything and ignore the pointer."""
        return self.scatter(
            **self.polylines(lines, layer=0.3),
            mode="lines",
            line={"color": color, "width": width * self.line_scale},
            name=name,
            showlegend=name is not None,
            hoverinfo="skip",
        )


class Solid(View):
    """Any surface in R³, translucent so that its far side shows."""

    def __init__(self, surface: Surface, points: Floats) -> None:
        super().__init__(surface, points)
        self.vertices, self.faces = surface.coarse_mesh(points)
        self.whole = not is_close_up(surface, points)
        shown = self.vertices if self.whole else points
        self.centre = (shown.min(axis=0) + shown.max(axis=0)) / 2
        self.radius = float(norms(shown - self.centre).max())
        some = self.vertices[:: len(self.vertices) // 500 + 1]
        self.outward = np.sign(dots(self._normals(some), some - some.mean(axis=0)).sum()) or 1.0

    def place(self, coordinates: Floats, layer: float) -> Floats:
        lift: float = layer * LAYER_GAP * self.radius * self.outward
        return coordinates + lift * self._normals(coordinates)

    def backdrop(self) -> list[Trace]:
        if not self.whole:
            return []
        # Shaded here by slope, since plotly's lights need the triangles wound one way.
        facing = self._facing()
        light = np.abs(self._normals(self.vertices) @ facing).astype(np.float32)
        back_to_front = self.faces[np.argsort(self.vertices[self.faces[:, 0]] @ facing)]  # blends evenly
        shades = {
            "intensity": light,
            "cmin": 0,
            "cmax": 1,
            "colorscale": [SURFACE_RIM, SURFACE],
            "showscale": False,
        }
        return [mesh(self.vertices, back_to_front, opacity=0.6, **shades)]

    def layout(self, aspect: float) -> dict[str, Any]:
        return {"scene": _scene(self.centre, 1.03 * self.radius, self._facing())}

    def _facing(self) -> Floats:
        """The side the data is on; if it is on all sides, obliquely down on its plane."""
        if not len(self.points):
            return unit(np.ones(3))
        side = self.outward * self._normals(self.points[:: len(self.points) // 500 + 1]).mean(axis=0)
        spread = self.points - self.points.mean(axis=0)
        across, middle, _ = np.linalg.eigh(spread.T @ spread)[1].T
        across, middle = (np.copysign(1, axis @ (side + 1e-2)) * axis for axis in (across, middle))
        return unit(side + max(0, 0.6 - float(norms(side))) * (across + 1.1 * middle))

    def _normals(self, points: Floats) -> Floats:
        frames = self.surface.frames(points)
        return np.cross(frames[:, 0], frames[:, 1])


class Earth(View):
    """The globe with its land, turned to the data and enlarged to frame it."""

    def place(self, coordinates: Floats, layer: float) -> Floats:
        return self.surface.embed(coordinates) * (1 + layer * LAYER_GAP / 2)

    def backdrop(self) -> list[Trace]:
        vertices, faces, land = earth.land_and_sea()
        ball = mesh(
            self.surface.size * vertices,
            faces,
            intensity=land.astype(np.uint8),
            intensitymode="cell",
            colorscale=[[0, earth.SEA], [1, earth.LAND]],
            showscale=False,
        )
        return [ball, self.scenery(earth.shores(), earth.COAST, 1.5)]

    def layout(self, aspect: float) -> dict[str, Any]:
        directions = unit(self.points) if len(self.points) else np.eye(3)
        facing = middle_direction(directions)
        east = unit(np.cross([1e-9, 0, 1], facing))
        extent = np.maximum(np.abs(directions @ east) / aspect, np.abs(directions @ np.cross(facing, east)))
        reach = min(1.2 * extent.max(), 1) if (directions @ facing).min() > 0 else 1
        scene = _scene(np.zeros(3), 1.02 * self.surface.size, facing, zoom=1 / max(reach, CLOSE_UP))
        scene["camera"]["up"] = {"x": 0, "y": 0, "z": 1}
        return {"scene": scene}


class Sheet(View):
    """A surface with two coordinates, drawn by them."""

    scatter = go.Scatter
    axes = ("x", "y")
    marker_scale = 1.7
    line_scale = 0.55

    def __init__(self, surface: Surface, points: Floats) -> None:
        super().__init__(surface, points)
        self.periods = np.array(surface.periods if isinstance(surface, FlatTorus) else (np.inf, np.inf))

    def place(self, coordinates: Floats, layer: float) -> Floats:
        return self.surface.coordinates(self.surface.embed(coordinates))

    def seams(self, line: Floats) -> Ints:
        return 1 + np.flatnonzero((np.abs(np.diff(line, axis=0)) > self.periods / 2).any(axis=1))

    def backdrop(self) -> list[Trace]:
        return []

    def layout(self, aspect: float) -> dict[str, Any]:
        x, y = (
            {"title": {"text": name}, "constrain": "domain", "range": [0, end] if end < np.inf else None}
            for name, end in zip(self.surface.columns, self.periods, strict=True)
        )
        return {"xaxis": x, "yaxis": y | {"scaleanchor": "x"}}


class LocalMap(Sheet):
    """A small part of the globe, by longitude and latitude, true to scale at its middle."""

    def __init__(self, surface: Surface, points: Floats) -> None:
        super().__init__(surface, points)
        self.middle = surface.coordinates(points.mean(axis=0, keepdims=True))[0]
        self.periods = np.array([360, np.inf])

    def place(self, coordinates: Floats, layer: float) -> Floats:
        west = self.middle[0] - 180
        return np.column_stack([(coordinates[:, 0] - west) % 360 + west, coordinates[:, 1]])

    def backdrop(self) -> list[Trace]:
        return [self.scenery(earth.shores(), earth.COAST, 1.5)]

    def layout(self, aspect: float) -> dict[str, Any]:
        layout = super().layout(aspect)
        placed = self.place(self.surface.coordinates(self.points), 0)
        margin = 0.1 * np.ptp(placed, axis=0).max()
        for axis, values in zip(layout.values(), placed.T, strict=True):
            axis.update(range=[values.min() - margin, values.max() + margin], ticksuffix="°")
        layout["yaxis"]["scaleratio"] = 1 / np.cos(np.radians(self.middle[1]))
        return layout


class WorldMap(Sheet):
    """The whole globe at once, in the Equal Earth projection, cut through Africa rather than the Pacific."""

    scatter = go.Scattergeo
    axes = ("lon", "lat")
    marker_scale = 1.3

    def backdrop(self) -> list[Trace]:
        # A ring's direction says which side to fill, so a lake would flood the world.
        rings = [ring for ring in earth.shores() if not earth.is_lake(ring)]
        return [self.scenery(rings, earth.LAND, 0).update(fill="toself", fillcolor=earth.LAND)]

    def layout(self, aspect: float) -> dict[str, Any]:
        # Plotly's own base map is downloaded when shown, so it stays hidden.
        projection = {"type": "equal earth", "rotation": {"lon": 195}}
        return {
            "geo": {"visible": False, "showframe": True, "framecolor": earth.COAST, "projection": projection}
        }


def view_of(surface: Surface, points: Floats) -> View:
    if isinstance(surface, Globe):
        return (LocalMap if is_close_up(surface, points) else Earth)(surface, points)
    return (Sheet if len(surface.columns) == 2 else Solid)(surface, points)


def is_close_up(surface: Surface, points: Floats) -> bool:
    return len(points) > 1 and 0 < norms(points - points.mean(axis=0)).max() < CLOSE_UP * surface.size


def middle_direction(directions: Floats) -> Floats:
    """The centre of a region's extent; for points all over the sphere, where most of them are."""
    mean = directions.mean(axis=0)
    extent = (directions.min(axis=0) + directions.max(axis=0)) / 2
    return unit((extent if (directions @ mean).min() > 0 else mean) + 1e-9)


def mesh(vertices: Floats, faces: Ints, **style: Any) -> Trace:
    # Only flat 32-bit arrays travel to the browser as binary.
    x, y, z = np.ascontiguousarray(vertices.T, dtype=np.float32)
    i, j, k = np.ascontiguousarray(faces.T, dtype=np.int32)
    unlit = {"ambient": 1, "diffuse": 0, "specular": 0, "fresnel": 0}
    return go.Mesh3d(x=x, y=y, z=z, i=i, j=j, k=k, **{"hoverinfo": "skip", "lighting": unlit, **style})


def _scene(centre: Floats, reach: float, facing: Floats, zoom: float = 1.0) -> dict[str, Any]:
    """A cube seen without perspective, which would hide the rim of a ball. At zoom 1 it fills the frame."""
    side = 2 * zoom  # plotly's frame is two units high
    ranges = {
        f"{axis}axis": {"visible": False, "showspikes": False, "range": [middle - reach, middle + reach]}
        for axis, middle in zip("xyz", centre, strict=True)
    }
    up = (0, 1, 0) if abs(facing[2]) > 0.97 else (0, 0, 1)
    camera = {
        "eye": dict(zip("xyz", side * facing, strict=True)),
        "up": dict(zip("xyz", up, strict=True)),
        "projection": {"type": "orthographic"},
    }
    cube = {"aspectmode": "manual", "aspectratio": dict.fromkeys("xyz", side)}
    return {**SCENE, **ranges, **cube, "camera": camera}
