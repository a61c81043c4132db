"""Pieces, dimension, geodesics and principal curves of point clouds.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import Any

_SUBPACKAGES = ("cloud", "curves", "datasets", "figures", "io", "reference", "reports", "surfaces")
_HOMES = {
    "AdaptiveGraph": "cloud",
    "Geodesics": "cloud",
    "LocalDimension": "cloud",
    "FlatTorus": "surfaces",
    "Globe": "surfaces",
    "ImplicitSurface": "surfaces",
    "MeshSurface": "surfaces",
    "Plane": "surfaces",
    "SampledSurface": "surfaces",
    "Sphere": "surfaces",
    "Torus": "surfaces",
    "Curve": "curves",
    "PrincipalFlow": "curves",
    "bootstrap": "curves",
    "read_points": "io",
    "write_curves": "io",
}
__all__ = [*_HOMES, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
