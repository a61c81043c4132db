"""Fits to real catalogues and tracks, judged against what is known of them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import workbench as wb
from workbench.curves.polyline import Polyline
from workbench.datasets import REGIONS, earthquakes

pytestmark = pytest.mark.reference_data
GLOBE = wb.Globe()


def every_ten_km(paths):
    lines = [Polyline(GLOBE.embed(path), closed) for path, closed in paths]
    return np.vstack([GLOBE.project(line.at(np.arange(0, line.length, 10))) for line in lines])


@pytest.fixture(scope="module", params=["usgs 2015", "bundled"])
def events(request, reference_data):
    bundled = request.param == "bundled"
    return earthquakes() if bundled else pd.read_csv(reference_data / "earthquakes/usgs_2015_m4.csv")


@pytest.mark.parametrize(
    ("name", "median", "longest"), [("russia-alaska", 35, 7000), ("australia", 65, 15_000)]
)
def test_one_clean_curve_in_each_region(events, name, median, longest):
    region = REGIONS[name]
    inside = events[region.contains(events.longitude, events.latitude)]
    flow = wb.PrincipalFlow(GLOBE, ends=region.ends).fit(inside)
    (curve,) = flow.curves_
    assert not curve.closed
    assert curve.length <= longest
    assert np.median(np.abs(flow.transform(inside)[:, 2])) <= median


def test_the_network_agrees_with_birds_plate_boundaries(events, reference_data):
    features = json.loads((reference_data / "earthquakes/PB2002_boundaries.json").read_text())["features"]
    plates = every_ten_km((feature["geometry"]["coordinates"], False) for feature in features)
    flow = wb.PrincipalFlow(GLOBE, topology="network").fit(events)
    curves = flow.curves_
    fit = every_ten_km((curve.points, curve.closed) for curve in curves)
    precision, recall = (np.mean(KDTree(b).query(a)[0] < 150) for a, b in [(fit, plates), (plates, fit)])
    assert 2 * precision * recall / (precision + recall) >= 0.75
    assert sum(curve.length for curve in curves) <= 280_000
    assert len(curves) <= 300
    junctions_met = np.bincount(np.concatenate(flow.junction_branches_), minlength=len(curves))
    assert all(curves[k].length > 2000 for k in np.flatnonzero(junctions_met == 1))


@pytest.mark.filterwarnings("ignore:The data branch")
def test_roosts_do_not_set_the_scale_of_a_migration(reference_data):
    flow = wb.PrincipalFlow(GLOBE).fit(wb.read_points(reference_data / "curves/white_stork_migration.csv"))
    assert len(flow.curves_) < 5
    assert sum(curve.length for curve in flow.curves_) > 2000
