"""Results in, plotly figures out. Reports and dashboards share these."""

from workbench.figures.canvas import Canvas
from workbench.figures.charts import plot
from workbench.figures.distances import embedding, geodesic
from workbench.figures.fits import compare, fit, overlay
from workbench.figures.flats import dimension_by_scale, dimensions, flat_fit, residuals
from workbench.figures.flow_states import flow_state
from workbench.figures.graphs import pieces, pieces_against_c
from workbench.figures.history import energies, evolution
from workbench.figures.maps import globe, world_map
from workbench.figures.profiles import cross_section, earthquake_profile, profile
from workbench.figures.projection import Projection, east_north_up
from workbench.figures.show import show

__all__ = [
    "Canvas",
    "Projection",
    "compare",
    "cross_section",
    "dimension_by_scale",
    "dimensions",
    "earthquake_profile",
    "east_north_up",
    "embedding",
    "energies",
    "evolution",
    "fit",
    "flat_fit",
    "flow_state",
    "geodesic",
    "globe",
    "overlay",
    "pieces",
    "pieces_against_c",
    "plot",
    "profile",
    "residuals",
    "show",
    "world_map",
]
