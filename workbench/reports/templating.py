"""Fills in the HTML templates, escaping every value."""

from datetime import date
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def written(value: object, unit: str = "") -> str:
    """A value as a table shows it: three significant figures, but whole numbers in full."""
    value = value.item() if hasattr(value, "item") else value  # NumPy's numbers as Python's
    if value is None:
        return "–"
    if isinstance(value, bool):
        value = "yes" if value else "no"
    elif isinstance(value, int | float):
        value = f"{value:,.0f}" if isinstance(value, int) or 100 <= abs(value) < 1e9 else f"{value:.3g}"
        value = value.replace("inf", "∞")
    return f"{value}{unit}" if unit in ("", "×", "%", "°") else f"{value} {unit}"


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


_TEMPLATES = Environment(
    loader=PackageLoader("workbench.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(version=version, today=date.today)
_TEMPLATES.filters["written"] = written
