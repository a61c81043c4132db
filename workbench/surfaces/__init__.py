"""Surfaces on which curves are fitted. Each follows the one protocol in `base`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.surfaces.base import Surface
from workbench.surfaces.flat import FlatTorus, Plane
from workbench.surfaces.sphere import Globe, Sphere
from workbench.surfaces.torus import Torus

if TYPE_CHECKING:
    from workbench.surfaces.implicit import ImplicitSurface
    from workbench.surfaces.mesh import MeshSurface
    from workbench.surfaces.sampled import SampledSurface

__all__ = [
    "FlatTorus",
    "Globe",
    "ImplicitSurface",
    "MeshSurface",
    "Plane",
    "SampledSurface",
    "Sphere",
    "Surface",
    "Torus",
]

# These need numba and libigl, so they load on first use.
_MODULES = {"ImplicitSurface": "implicit", "MeshSurface": "mesh", "SampledSurface": "sampled"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
