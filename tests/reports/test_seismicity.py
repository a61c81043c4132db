import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.datasets import select_earthquakes
from workbench.reports.seismicity import by_region, km_to, load_catalogue, swarms

EVENTS = wb.datasets.earthquakes()


def test_the_catalogue_is_named_and_described_as_selected(tmp_path):
    events, words = load_catalogue("bundled", "2015", "2015", min_magnitude=6)
    assert "It is not the catalogue of Liu et al." in words
    assert f"{len(events)} events of magnitude 6.0" in words
    assert set(events["time"].dt.year) == {2015}

    events[["latitude", "longitude"]].to_csv(tmp_path / "mine.csv", index=False)
    assert load_catalogue(str(tmp_path / "mine.csv"))[1].startswith("The catalogue is the file mine.csv.")


@pytest.mark.parametrize(
    ("selection", "query"),
    [({}, wb.datasets.PAPER_QUERY), ({"start": "2016"}, {"start": "2016", "min_magnitude": 4})],
)
def test_a_download_asks_for_the_papers_events_unless_dates_are_given(monkeypatch, selection, query):
    asked = {}
    monkeypatch.setattr(wb.datasets, "fetch_earthquakes", lambda **given: asked.update(given) or EVENTS)
    assert "USGS event service" in load_catalogue("usgs", **selection)[1]
    assert asked == query


def test_a_world_catalogue_gives_the_papers_regions():
    alaska, australia = by_region(EVENTS, "")
    assert (alaska.name, australia.name) == ("Russia–Alaska", "Australia")
    assert australia.ends


def test_a_regional_catalogue_is_kept_whole_and_is_not_pinned_to_far_places():
    indonesia = select_earthquakes(EVENTS, (90, 125, -15, 10))
    [(box, events)] = by_region(indonesia, "").items()
    assert (len(events), box.ends) == (len(indonesia), None)
    [box] = by_region(indonesia, "australia")
    assert box.ends is None


def test_an_empty_selection_is_refused():
    with pytest.raises(ValueError, match="Widen the selection"):
        load_catalogue("bundled", min_magnitude=9.9)
    with pytest.raises(ValueError, match="No selected event lies in the region 0/1/20/21"):
        by_region(EVENTS, "0/1/20/21")


def test_a_swarm_is_one_place_at_one_time():
    times = pd.to_datetime(["2015-01-02", "2015-01-03", "2016-01-02", "2015-01-02"])
    labels = swarms(pd.DataFrame({"longitude": [10.1, 10.2, 10.1, 50], "latitude": 0.5, "time": times}))
    assert labels[0] == labels[1]
    assert len(set(labels)) == 3


def test_a_local_catalogue_has_many_swarms():
    fault = pd.DataFrame({"longitude": np.linspace(10.1, 10.2, 200), "latitude": 0.5})
    assert len(set(swarms(fault))) >= 15


def test_distances_are_along_great_circles_to_anywhere_on_a_line():
    equator = np.array([[170.0, 0], [-170, 0]])
    assert km_to([equator], [[180, 60]]) == pytest.approx(wb.Globe().radius * np.pi / 3, rel=1e-4)
    assert km_to([], [[0, 0]]) == np.inf
