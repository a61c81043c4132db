"""Data to try things on: generators with a known truth, real earthquakes, and outlines for maps."""

from workbench.datasets.catalogue import (
    BUNDLED_CATALOGUE,
    PAPER_QUERY,
    as_catalogue,
    earthquakes,
    hypocentres,
    select_earthquakes,
)
from workbench.datasets.curve_cases import FURTHER_CASES, NETWORK_CASES, PAPER_CASES
from workbench.datasets.curve_comparison import CurveError, curve_error
from workbench.datasets.curves import CurveSample, make_curves
from workbench.datasets.outlines import coastlines, plate_outlines
from workbench.datasets.regions import REGIONS, Region, region
from workbench.datasets.usgs import fetch_earthquakes

__all__ = [
    "BUNDLED_CATALOGUE",
    "FURTHER_CASES",
    "NETWORK_CASES",
    "PAPER_CASES",
    "PAPER_QUERY",
    "REGIONS",
    "CurveError",
    "CurveSample",
    "Region",
    "as_catalogue",
    "coastlines",
    "curve_error",
    "earthquakes",
    "fetch_earthquakes",
    "hypocentres",
    "make_curves",
    "plate_outlines",
    "region",
    "select_earthquakes",
]
