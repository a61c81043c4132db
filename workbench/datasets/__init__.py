"""Data to try things on: generators with a known truth, real earthquakes, and outlines for maps."""

from workbench.datasets.catalogue import (
    BUNDLED_CATALOGUE,
    PAPER_QUERY,
    earthquakes,
    hypocentres,
    select_earthquakes,
)
from workbench.datasets.outlines import coastlines, plate_outlines
from workbench.datasets.regions import REGIONS, Region, region

__all__ = [
    "BUNDLED_CATALOGUE",
    "PAPER_QUERY",
    "REGIONS",
    "Region",
    "coastlines",
    "earthquakes",
    "hypocentres",
    "plate_outlines",
    "region",
    "select_earthquakes",
]
