"""The flow dashboard's choice of surface."""

from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd
from traitlets import Any as AnyTrait

import workbench as wb
from widgets.controls import menu, show
from widgets.script import Script
from widgets.source import Source
from workbench._arrays import norms
from workbench.datasets import CurveSample
from workbench.surfaces import Surface
from workbench.surfaces.base import OFF_SURFACE_TOLERANCE

AUTOMATIC, GIVEN = "Automatic", "As given"
SIZE_HINTS = {
    "Sphere": "radius",
    "Globe": "radius",
    "Torus": "major,minor",
    "Flat torus": "periods",
    "Plane": "",
}


class SurfaceMenu(ipw.HBox):
    """A kind of surface and, for the user's own data, its size. `value` changes with either."""

    value = AnyTrait()

    def __init__(self, given: Surface | None) -> None:
        self._given = given
        self._default = AUTOMATIC if given is None else GIVEN
        self.menu = menu("Surface", [self._default, *SIZE_HINTS])
        self.size = ipw.Text(continuous_update=False, layout={"width": "92px"})
        self._sized = False
        super().__init__([self.menu, self.size])
        self.add_class("wb-pair")
        for control in self.children:
            control.observe(self._changed, "value")

    def choose(self, kind: str | None) -> None:
        """Show an example's surface or, with None, start afresh for the user's own data."""
        self._sized = kind is None
        self.menu.value, self.size.value = kind or self._default, ""
        self._changed()

    def resolve(self, script: Script, data: Any, source: Source) -> Surface:
        surface: Surface
        if isinstance(data, CurveSample):
            surface = data.surface
        elif self.menu.value == GIVEN and self._given:
            surface = script.given("surface", self._given)
        elif self.menu.value == AUTOMATIC:
            surface = script.aside("evident", source.use, lambda: _evident_surface(data, source.use), [data])
        else:
            option = f"{self.menu.value.replace(' ', '-')}:{self.size.value}"
            surface = wb.io.choose_surface(option.lower(), pd.DataFrame())
        return surface

    def _changed(self, _: object = None) -> None:
        self.size.placeholder = SIZE_HINTS.get(self.menu.value, "")
        show(self.size, self._sized and self.size.placeholder)
        self.value = (self.menu.value, self.size.value)


def _evident_surface(data: Any, use: str) -> Surface:
    """The globe for longitude and latitude, the plane for two columns, or the sphere the points lie on."""
    if isinstance(data, pd.DataFrame):
        try:
            globe: Surface = wb.io.choose_surface(None, data, use)
            return globe
        except ValueError:
            data = wb.io.coordinates(wb.io.placed(data, use=use), use=use)
    points = np.asarray(getattr(data, "points", data), dtype=float)
    if points.shape[1:] == (2,):
        return wb.surfaces.Plane()
    if points.shape[1:] == (3,) and len(points):
        radius = float(f"{np.nanmedian(norms(points)):.3g}")
        if np.nanmax(np.abs(norms(points) - radius)) <= OFF_SURFACE_TOLERANCE * radius:
            return wb.surfaces.Sphere(radius)
    raise ValueError(
        f"Points of shape {points.shape} lie on no evident surface. Choose one from the Surface menu, "
        "name two columns in `use`, or pass `surface` to FlowDashboard."
    )
