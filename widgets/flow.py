"""The dashboard for principal curves."""

from copy import copy
from pathlib import Path
from typing import Any

import ipywidgets as ipw
import numpy as np

import workbench as wb
from widgets.controls import AutoSlider, checkbox, counted, measured, menu, slider
from widgets.dashboard import Dashboard, Overtaken, View
from widgets.flow_examples import EXAMPLES, PRESETS, Preset
from widgets.player import Player
from widgets.script import Script
from widgets.source import Source
from widgets.surface_menu import SurfaceMenu
from workbench import figures
from workbench.reports.seismicity import swarms
from workbench.surfaces import Surface

NOISES = (0, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.06, 0.08)
ALIGNMENTS = (0, 0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
STARTS = {"On the data": "data", "Enclosing the data": "enclosing"}
TOPOLOGIES = {"Loops and arcs": "auto", "Open arcs": "open", "Closed loops": "closed", "Network": "network"}
FIELDS = {"Data term": "data term", "Level-set function": "level set", "Plain surface": None}
RESAMPLES = 100


class FlowDashboard(Dashboard):
    """Watch `PrincipalFlow` find the curves through points on a surface.

    `X` is an array, a DataFrame or a file. Without `surface`, longitudes and latitudes go on the globe, two
    other columns on the plane, and three on the sphere that they lie on.
    """

    name = "curves"

    def __init__(self, X: Any = None, surface: Surface | None = None) -> None:
        noise = slider("Noise", NOISES, 0.02, "{:g}", "Standard deviation across the curve")
        source = Source(EXAMPLES, X, noise=noise)
        self.bandwidth = AutoSlider("Bandwidth", "Structure smaller than this is noise", doublings=1.5)
        self.alignment = slider("Alignment", ALIGNMENTS, 0, "{:g}", "λ: the weight of the data's direction")
        self.surface = SurfaceMenu(surface)
        self.start = menu("Start", STARTS)
        self.topology = menu("Topology", TOPOLOGIES)
        self.color = menu("Colour", FIELDS)
        self.pin = checkbox("Pin the ends", "Then click two places")
        self.bridge_gaps = checkbox("Bridge gaps", "Carry curves across gaps along the data's direction")
        self.directions = checkbox("Directions", "The principal direction of the data")
        self.band = checkbox("95% band", f"From {RESAMPLES} bootstrap resamples")
        self.player = Player()
        self._pins: list[list[float]] = []
        self._flow: Any = None
        self._band: Any = None
        switches = ipw.GridBox([self.pin, self.bridge_gaps, self.directions, self.band]).add_class(
            "wb-switches"
        )
        fitting = [self.bandwidth, self.alignment, self.surface, self.start, self.topology]
        super().__init__(source, [*fitting, self.color, switches], side_plots=1, footer=[self.player])
        for control in (*fitting, self.bridge_gaps):
            control.observe(self._refit, "value")
        self._watch(self.color, self.directions, self.band, self.player.step)
        self.pin.observe(lambda change: self._request() if change.new else self.pin_ends([]), "value")
        self.surface.menu.observe(self._follow_surface, "value")
        self._choose_data()

    def pin_ends(self, places: Any) -> None:
        """Pin the curve's ends at two places in the surface's coordinates, or free them with []."""
        self._pins = np.asarray(places, dtype=float).tolist()
        self.pin.value = bool(self._pins)
        self._refit()

    def _compute(self, script: Script) -> View:
        data = self.source.load(script)
        surface = self.surface.resolve(script, data, self.source)
        X = self.source.points(script, data, surface)
        flow = self._fit(script, surface, X)
        if flow is not self._flow:
            self._flow = flow
            self.player.load([step.stage for step in flow.history_])
            self.bandwidth.report(flow.bandwidth_, surface.unit)
        step = min(self.player.step.value, len(flow.history_) - 1)
        overlays: dict[str, Any] = {"color": self.color.value}
        if self.directions.value:
            overlays["directions"] = True
        if len(self._pins) == 1:
            overlays["pins"] = self._pins
        self._band = self._bootstrap(script, flow, X) if self.band.value and flow.curves_ else None
        if self._band:
            overlays["band"] = self._band
        figure = script.call("figure", figures.flow_state, flow, step, **overlays)
        energy = script.call("energy", figures.energies, flow)
        return View(flow, [figure, energy], self._summary(flow), cursor=step)

    def _parameters(self) -> dict[str, Any]:
        """The estimator's parameters, where they are not its defaults."""
        ends = self._pins if len(self._pins) == 2 else None
        chosen = {
            "bandwidth": self.bandwidth.value or "auto",
            "alignment": self.alignment.value,
            "topology": "auto" if ends else self.topology.value,
            "ends": ends,
            "start": self.start.value,
            "bridge_gaps": self.bridge_gaps.value,
        }
        defaults = wb.PrincipalFlow(None).get_params()
        return {name: value for name, value in chosen.items() if value != defaults[name]}

    def _fit(self, script: Script, surface: Surface, X: Any) -> Any:
        parameters, data = self._parameters(), self.source.value

        def check(_: object) -> None:
            if self._worker.lagging and (parameters, data) != (self._parameters(), self.source.value):
                raise Overtaken

        def fit() -> Any:
            fresh = wb.PrincipalFlow(surface, **parameters, warm_start=True)
            # A copy of the last fit reuses its stages, and leaves that fit as it was for whoever holds it.
            flow = copy(self._flow).set_params(**fresh.get_params(deep=False)) if self._flow else fresh
            return flow.fit(X, callback=check)

        expression = f"wb.PrincipalFlow({script.arguments(surface, **parameters)}).fit({script.source(X)})"
        return script.assign("flow", expression, fit, script.named(surface, X))

    def _bootstrap(self, script: Script, flow: Any, X: Any) -> Any:
        def progress(done: int) -> None:
            if not self.band.value:
                raise Overtaken
            self.status.activity.value = f"Resample {done} of {RESAMPLES}…"

        options: dict[str, Any] = {"n_resamples": RESAMPLES}
        if _is_catalogue(table := script.value("table")):  # aftershocks are not independent evidence
            options["groups"] = script.call("groups", swarms, table)
        expression = f"wb.bootstrap({script.arguments(flow, X, **options)})"
        return script.assign(
            "band", expression, lambda: wb.bootstrap(flow, X, **options, callback=progress), [flow]
        )

    def _summary(self, flow: Any) -> str:
        if self.pin.value and len(self._pins) < 2:
            return f"Click the curve's {'last' if self._pins else 'first'} point."
        if not flow.curves_:
            return ""  # the fit's warning gives the reason
        loops = sum(curve.closed for curve in flow.curves_)
        counts = {"loop": loops, "arc": len(flow.curves_) - loops, "junction": len(flow.junctions_)}
        found = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        length = measured(sum(curve.length for curve in flow.curves_), flow.surface.unit)
        outliers = counted(flow.outliers_.sum(), "outlier")
        parts = [f"{found}; length {length}", f"{len(flow.points_):,} points, {outliers}"]
        if self._band:
            parts.append(_band_summary(self._band, flow.surface.unit))
        if self.source.menu.value not in PRESETS:
            parts.append(f"Surface: {flow.surface!r}")
        return ". ".join(parts) + "."

    def _refit(self, _: object = None) -> None:
        self.band.value = False  # it takes many fits, so it is never redone unasked
        self.topology.disabled = len(self._pins) == 2
        self._request()

    def _click(self, position: list[float]) -> None:
        if not self.pin.value or self._flow is None:
            return
        surface, place = self._flow.surface, np.array([position])
        if len(position) == 3:  # a flat view is drawn in coordinates already
            place = surface.coordinates(surface.project(place))
        rounded = [float(f"{coordinate:.7g}") for coordinate in place[0]]
        self.pin_ends([*self._pins, rounded] if len(self._pins) == 1 else [rounded])

    def _reset(self, new_subject: bool) -> None:
        self.band.value = False
        if not new_subject:
            return
        label = self.source.menu.value
        preset = PRESETS.get(label, Preset())
        self.surface.choose(label.partition(":")[0] if label in PRESETS else None)
        self.bandwidth.reset(forget=True)
        self.topology.value, self.bridge_gaps.value = preset.topology, preset.bridge_gaps
        self.start.value = preset.start
        self.pin_ends(preset.ends or [])

    def _follow_surface(self, _: object) -> None:
        """An example lies on one surface, so choosing another surface moves to an example on that."""
        prefix, label = f"{self.surface.menu.value}:", self.source.menu.value
        if label not in PRESETS:
            self.pin_ends([])
        elif not label.startswith(prefix):
            self.source.menu.value = next((other for other in PRESETS if other.startswith(prefix)), label)

    def _shown(self) -> None:
        self.player.frame_made()

    def _write_results(self, estimator: Any, folder: Path) -> None:
        if not estimator.curves_:
            raise ValueError(estimator.reason_)
        for suffix in (".csv", ".geojson") if isinstance(estimator.surface, wb.Globe) else (".csv",):
            wb.write_curves(estimator, folder / f"curves{suffix}", band=self._band)
        table = self._script.value("table")
        places = estimator.surface.coordinates(estimator.points_)
        wb.io.write_rows(
            estimator, places if table is None else table, folder / "points.csv", self.source.use
        )


def _band_summary(band: Any, unit: str) -> str:
    width = measured(np.median(np.concatenate(band.half_width)), unit, digits=2)
    return (
        f"Median band ±{width}; a stretch recurs in {np.concatenate(band.recurrence).mean():.0%} of "
        f"resamples, the whole topology in {band.topology_stability:.0%}"
    )


def _is_catalogue(table: Any) -> bool:
    """Whether the rows are dated earthquakes."""
    columns = set(getattr(table, "columns", ()))
    return {"longitude", "latitude", "mag", "time"} <= columns and table["time"].dtype.kind == "M"
