"""Data to try things on: generators with a known truth, real earthquakes, and outlines for maps."""

from workbench.datasets.catalogue import (
    BUNDLED_CATALOGUE,
    PAPER_QUERY,
    as_catalogue,
    earthquakes,
    hypocentres,
    select_earthquakes,
)
from workbench.datasets.clouds import CLOUDS, make_cloud
from workbench.datasets.curve_cases import FURTHER_CASES, NETWORK_CASES, PAPER_CASES
from workbench.datasets.curve_comparison import CurveError, curve_error
from workbench.datasets.curves import CurveSample, make_curves
from workbench.datasets.outlines import coastlines, plate_outlines
from workbench.datasets.regions import REGIONS, Region, region
from workbench.datasets.samples import Sample
from workbench.datasets.smooth_shapes import TIGHT_SHAPES, Spheroid
from workbench.datasets.tight_samples import (
    angle_bounds,
    c_range,
    lattice_sample,
    measure_sample,
    tight_sample,
)
from workbench.datasets.usgs import fetch_earthquakes

__all__ = [
    "BUNDLED_CATALOGUE",
    "CLOUDS",
    "FURTHER_CASES",
    "NETWORK_CASES",
    "PAPER_CASES",
    "PAPER_QUERY",
    "REGIONS",
    "TIGHT_SHAPES",
    "CurveError",
    "CurveSample",
    "Region",
    "Sample",
    "Spheroid",
    "angle_bounds",
    "as_catalogue",
    "c_range",
    "coastlines",
    "curve_error",
    "earthquakes",
    "fetch_earthquakes",
    "hypocentres",
    "lattice_sample",
    "make_cloud",
    "make_curves",
    "measure_sample",
    "plate_outlines",
    "region",
    "select_earthquakes",
    "tight_sample",
]
