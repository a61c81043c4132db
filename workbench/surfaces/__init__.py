"""Surfaces on which curves are fitted. Each follows the one protocol in `base`."""

from workbench.surfaces.base import Surface
from workbench.surfaces.flat import FlatTorus, Plane
from workbench.surfaces.sphere import Globe, Sphere
from workbench.surfaces.torus import Torus

__all__ = ["FlatTorus", "Globe", "Plane", "Sphere", "Surface", "Torus"]
