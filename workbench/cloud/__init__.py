"""Pieces, dimension and geodesic distances of a point cloud, after Giesen and Wagner (2004)."""

from workbench.cloud.dimension import Flat, LocalDimension, ScaleProfile
from workbench.cloud.geodesics import Geodesics
from workbench.cloud.graph import AdaptiveGraph, components_against_c
from workbench.cloud.points import Cloud

__all__ = [
    "AdaptiveGraph",
    "Cloud",
    "Flat",
    "Geodesics",
    "LocalDimension",
    "ScaleProfile",
    "components_against_c",
]
