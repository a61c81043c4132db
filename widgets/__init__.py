"""Dashboards for JupyterLab and Voila. Each opens on an example, or on your own points."""

from widgets.dimension import DimensionDashboard
from widgets.flow import FlowDashboard
from widgets.graph import GraphDashboard

__all__ = ["DimensionDashboard", "FlowDashboard", "GraphDashboard"]
