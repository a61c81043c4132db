"""The flow dashboard's data menu, and the settings that each entry opens with."""

from typing import Any, NamedTuple

from widgets.script import Script
from widgets.source import SAMPLING, Example
from workbench import datasets


class Preset(NamedTuple):
    topology: str = "auto"
    start: str = "data"
    ends: Any = None
    bridge_gaps: bool = False


def _curves(name: str, **settings: Any) -> tuple[Example, Preset]:
    def load(script: Script, **sampling: Any) -> Any:
        return script.call("sample", datasets.make_curves, name, **sampling)

    return Example(load, SAMPLING), Preset(**settings)


def _earthquakes(region: str, **settings: Any) -> tuple[Example, Preset]:
    example = Example(lambda script: script.call("events", datasets.earthquakes, region))
    return example, Preset(ends=datasets.region(region).ends, **settings)


# Each label starts with its surface, as the surface menu spells it.
_ENTRIES = {
    "Sphere: star": _curves("star", start="enclosing"),
    "Sphere: ellipse": _curves("ellipse"),
    "Sphere: two circles": _curves("two-circles", start="enclosing"),
    "Sphere: open C": _curves("open-c"),
    "Sphere: sine": _curves("sine"),
    "Sphere: spiral": _curves("spiral"),
    "Sphere: tennis-ball seam": _curves("seam"),
    "Sphere: missing corners": _curves("missing-corners", bridge_gaps=True),
    "Sphere: Y junction": _curves("y", topology="network"),
    "Sphere: figure of eight": _curves("figure-eight", topology="network"),
    "Globe: Russia–Alaska earthquakes": _earthquakes("russia-alaska"),
    "Globe: Australia earthquakes": _earthquakes("australia"),
    "Globe: plate boundaries": _earthquakes("world", topology="network"),
    "Torus: knot": _curves("torus-knot"),
    "Torus: loop": _curves("torus-loop"),
    "Flat torus: wave": _curves("flat-torus-wave"),
    "Plane: ellipse": _curves("plane-ellipse"),
}
EXAMPLES = {label: example for label, (example, _) in _ENTRIES.items()}
PRESETS = {label: preset for label, (_, preset) in _ENTRIES.items()}
