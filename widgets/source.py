"""Where a dashboard's points come from: an example, the caller's array, or an uploaded file."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as ipw
import pandas as pd
from traitlets import Any as AnyTrait

import workbench as wb
from widgets.controls import menu, show, slider
from widgets.script import Script
from widgets.transfer import Transfer
from workbench.datasets import CurveSample, Sample
from workbench.surfaces import Surface

YOURS = "Your data"
SIZES = (
    100,
    200,
    300,
    500,
    700,
    1000,
    1500,
    2000,
    3000,
    5000,
    10_000,
    20_000,
    50_000,
)  # the most that suits Binder
OUTLIER_SHARES = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
SAMPLING = ("n", "noise", "outliers")


class Example(NamedTuple):
    """An entry of the data menu. `load` takes the script and, by name, the values of its `options`."""

    load: Callable[..., Any]
    options: tuple[str, ...] = ()


class Source(ipw.HBox):
    """The bar above a dashboard. `value` changes whenever the data would."""

    value = AnyTrait()

    def __init__(self, examples: Mapping[str, Example], X: object, **sliders: ipw.SelectionSlider) -> None:
        yours = {
            YOURS: Example(lambda script, use="": script.given("data", X), ("use",) * hasattr(X, "columns"))
        }
        is_file = isinstance(X, str | Path)
        self._examples = dict(examples) if X is None or is_file else {**yours, **examples}
        self._files_opened = 0
        self.menu = menu("Data", list(self._examples))
        self.transfer = Transfer(self.add_file)
        self.options = {
            "n": slider("Points", SIZES, 2000, "{:,}"),
            **sliders,
            "outliers": slider(
                "Outliers", OUTLIER_SHARES, 0, "{:.0%}", "Share of the points scattered at random"
            ),
            "use": _text("use", "coordinates: a,b,c"),
            "columns": _text("columns", "names, if no header"),
            "key": _text("key", "sheet or array"),
            "encoding": _text("encoding", "utf-8"),
            "decimal": _text("decimal", ". or ,"),
        }
        super().__init__([self.menu, self.transfer, *self.options.values()])
        self.add_class("wb-source")
        for control in (self.menu, *self.options.values()):
            control.style.description_width = "initial"
            control.observe(self._changed, "value")
        self._changed()
        if isinstance(X, str | Path):
            self.add_file(X)

    def add_file(self, path: str | Path) -> None:
        """Add a file to the menu and choose it."""
        file = Path(path)
        version = object()  # a file opened again under its old name is read again

        def read(script: Script, use: str, **options: str) -> Any:
            given: dict[str, Any] = {name: text for name, text in options.items() if text}
            named = self.transfer.as_uploaded(str(file))
            expression = f"wb.read_points({script.arguments(named, **given)})"
            return script.assign("data", expression, lambda: wb.read_points(file, **given), [version])

        boxes = tuple(name for name, control in self.options.items() if isinstance(control, ipw.Text))
        for name in boxes:
            self.options[name].value = ""
        label = f"File: {file.name}"
        self._examples.pop(label, None)
        self._examples = {label: Example(read, boxes), **self._examples}
        self._files_opened += 1
        self.menu.options = list(self._examples)
        self.menu.value = label
        self._changed()

    def load(self, script: Script) -> Any:
        """The chosen data: a generated sample, a table, or whatever the caller passed."""
        example = self._examples[self.menu.value]
        return example.load(script, **{name: self.options[name].value for name in example.options})

    def points(self, script: Script, data: Any, surface: Surface | None = None) -> Any:
        """The coordinates in what `load` returned, ready for an estimator."""
        if not isinstance(data, pd.DataFrame):
            return script.attribute("X", data, "points") if isinstance(data, Sample | CurveSample) else data
        where: dict[str, Any] = {"surface": surface, "use": self.use}
        where = {name: value for name, value in where.items() if value}
        return script.call("X", wb.io.coordinates, script.call("table", wb.io.placed, data, **where), **where)

    @property
    def subject(self) -> str:
        """What the data is of. It stays the same when an example is drawn with more points or noise."""
        return f"{self.menu.value} {self._files_opened} {self.use}"

    @property
    def use(self) -> str:
        """The coordinate columns that the user has named, if any."""
        return self.options["use"].value if "use" in self._examples[self.menu.value].options else ""

    def _changed(self, _: object = None) -> None:
        relevant = self._examples[self.menu.value].options
        for name, control in self.options.items():
            show(control, name in relevant)
        self.value = (self.menu.value, self._files_opened, *(self.options[name].value for name in relevant))


def _text(option: str, hint: str) -> ipw.Text:
    """A box for one of the reader's options, labelled as its error messages name it."""
    return ipw.Text(description=option, placeholder=hint, tooltip=hint, continuous_update=False)
