"""The globe, the world map and the sections of an arc."""

import numpy as np
import pytest

import workbench as wb
from workbench import figures
from workbench.datasets import make_curves, select_earthquakes
from workbench.figures import earth
from workbench.figures.maps import depth_classes

GLOBE = wb.Globe()
EVENTS = select_earthquakes(wb.datasets.earthquakes(), "russia-alaska")


@pytest.fixture(scope="module")
def flow():
    return wb.PrincipalFlow(GLOBE).fit(EVENTS)


def test_land_is_where_it_should_be():
    places = {
        (10, 25): True,
        (179, 67): True,
        (-179, 67): True,
        (0, -89): True,
        (0, 89): False,
        (51, 42): False,
    }
    assert earth.is_land(np.array(list(places), float)).tolist() == list(places.values())
    vertices, faces, land = earth.land_and_sea()
    areas = np.linalg.norm(np.cross(*(vertices[faces[:, k]] - vertices[faces[:, 0]] for k in (1, 2))), axis=1)
    assert np.average(land, weights=areas) == pytest.approx(0.29, abs=0.01)


def test_the_globe_faces_its_events_across_the_date_line(flow):
    eye = figures.globe(flow, EVENTS).layout.scene.camera.eye
    facing = np.array([eye.x, eye.y, eye.z])
    [[longitude, latitude]] = GLOBE.coordinates(GLOBE.project(facing[None]))
    assert 165 < longitude % 360 < 190
    assert 50 < latitude < 66


def test_milestones_are_at_their_distances_along_the_curve(flow):
    figure = figures.globe(flow, EVENTS)
    ticks, labels = figure.data[-1], figure.layout.scene.annotations
    feet = np.column_stack([ticks.x, ticks.y, ticks.z])[::3].astype(float)
    along = flow.transform(GLOBE.coordinates(GLOBE.project(feet)))[:, 1]
    assert along == pytest.approx([float(label.text.replace(",", "")) for label in labels], abs=10)


@pytest.mark.parametrize("columns", [[], ["mag"], ["depth", "time"]])
def test_every_event_is_drawn_whatever_columns_and_blanks_the_catalogue_has(flow, columns):
    events = EVENTS[["longitude", "latitude", *columns]].copy()
    events.loc[events.index[:5], columns] = None
    names = [name for name, *_ in depth_classes(events)]
    for draw in (figures.globe, figures.earthquake_profile):
        dots = [
            trace
            for trace in draw(flow, events).data
            if trace.name in names and trace.showlegend is not False
        ]
        assert sum(len(trace.x) for trace in dots) == len(events)


def test_the_section_shows_the_slab_dipping_to_one_side(flow):
    figure = figures.cross_section(flow, EVENTS)
    shallow, middle, deep = (abs(np.median(trace.x)) for trace in figure.data)
    assert shallow < middle < deep
    assert (figure.layout.yaxis.autorange, figure.layout.yaxis.scaleanchor) == ("reversed", "x")


def test_the_world_map_asks_for_no_base_map(flow):
    figure = figures.world_map(flow, EVENTS)
    assert figure.layout.geo.visible is False
    [curve] = figure.select_traces({"name": "Fit"})
    assert curve.lat[:-1] == pytest.approx(flow.curves_[0].points[:, 1], abs=1e-3)


def test_a_small_region_is_a_flat_map_in_one_piece_across_the_date_line():
    places = [180, 50] + 0.1 * make_curves("ellipse", 300).points[:, :2]
    figure = figures.fit(wb.PrincipalFlow(GLOBE).fit(places))
    assert figure.data[-1].type == "scatter"
    assert np.nanmax(figure.data[-1].x) - np.nanmin(figure.data[-1].x) < 0.2
