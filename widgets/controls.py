"""Labelled controls that line up in a narrow column."""

import math
from collections.abc import Iterable, Mapping

import ipywidgets as ipw
from traitlets import Any as AnyTrait
from traitlets import observe

NOTCHES_PER_DOUBLING = 6
LABEL = {"description_width": "78px"}


def menu(label: str, options: Mapping[str, object] | Iterable[str], tooltip: str = "") -> ipw.Dropdown:
    return ipw.Dropdown(description=label, options=options, tooltip=tooltip, style=LABEL)


def slider(
    label: str, options: Iterable[float], value: float, form: str, tooltip: str = ""
) -> ipw.SelectionSlider:
    """A slider that stops at round numbers, shown through the format string `form`."""
    stops = [(form.format(option), option) for option in options]
    return ipw.SelectionSlider(description=label, options=stops, value=value, tooltip=tooltip, style=LABEL)


def checkbox(label: str, tooltip: str = "", value: bool = False) -> ipw.Checkbox:
    return ipw.Checkbox(value, description=label, tooltip=tooltip, indent=False)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def measured(value: float, unit: str = "", digits: int = 3) -> str:
    """A value to `digits` significant figures, or to the nearest whole number if that is finer."""
    return (f"{value:,.0f} {unit}" if value >= 10**digits else f"{value:.{digits}g} {unit}").strip()


def show(widget: ipw.Widget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


class AutoSlider(ipw.HBox):
    """A slider for a parameter that the estimator would choose by itself.

    `value` is None while the choice is automatic. The handle sets a multiple of the automatic
    value, which stays in the middle. So one slider suits data in any unit, and a new fit never
    moves the handle under the user's pointer.
    """

    value = AnyTrait(None)

    def __init__(
        self,
        label: str,
        tooltip: str,
        doublings: float = 2,
        limits: tuple[float, float] = (0, math.inf),
        whole: bool = False,
    ) -> None:
        reach = round(doublings * NOTCHES_PER_DOUBLING)
        self.handle = ipw.IntSlider(
            0, -reach, reach, description=label, tooltip=tooltip, readout=False, style=LABEL
        )
        self.readout = ipw.Label().add_class("wb-readout")
        self.restore = ipw.Button(description="auto", tooltip="Choose from the data", disabled=True)
        self.automatic: float | None = None
        self._slid_to: float | None = None
        self._limits, self._whole, self._unit = limits, whole, ""
        super().__init__([self.handle, self.readout, self.restore])
        self.add_class("wb-auto")
        self.handle.observe(self._slide, "value")
        self.restore.on_click(lambda _: self.reset())

    def reset(self, forget: bool = False) -> None:
        """Return to the automatic value. With `forget`, it is unknown until the next report."""
        self.automatic = None if forget else self.automatic
        self.value = None

    def report(self, used: float, unit: str = "") -> None:
        """Note the value that a fit used, which is the automatic one unless the user set it."""
        if self.value is None or self.automatic is None:
            self.automatic = used if used > 0 else None
        self._unit = unit
        self._write()

    def _slide(self, _: object) -> None:
        if self.automatic is None or self.handle.value == self._notch():
            return
        low, high = self._limits
        value = min(max(self.automatic * 2 ** (self.handle.value / NOTCHES_PER_DOUBLING), low), high)
        self._slid_to = round(value) if self._whole else float(f"{value:.3g}")
        self.value = self._slid_to

    def _notch(self) -> int:
        if self.value is None or self.automatic is None:
            return 0
        notch = round(math.log2(self.value / self.automatic) * NOTCHES_PER_DOUBLING)
        return int(min(max(notch, self.handle.min), self.handle.max))

    @observe("value")
    def _follow(self, _: object) -> None:
        if self.value is None or self.value != self._slid_to:  # set from Python, or restored
            self._slid_to = None
            self.handle.value = self._notch()
        self._write()

    def _write(self) -> None:
        shown = self.automatic if self.value is None else self.value
        self.readout.value = "" if shown is None else measured(shown, self._unit)
        self.restore.disabled = self.value is None
