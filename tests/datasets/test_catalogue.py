import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import datasets


@pytest.fixture(scope="module")
def events():
    return datasets.earthquakes()


def test_the_bundled_catalogue(events):
    assert events.shape == (14558, 5)
    strongest = events.loc[events["mag"].idxmax()]
    assert str(strongest["time"].date()) == "2011-03-11"


@pytest.mark.parametrize("box", ["Russia–Alaska", "143/-145/42/66", "-217,-145,42,66", (143, 215, 42, 66)])
def test_a_region_may_cross_the_antimeridian(events, box):
    inside = (events["longitude"] % 360).between(143, 215) & events["latitude"].between(42, 66)
    assert datasets.select_earthquakes(events, box)["time"].tolist() == events["time"][inside].tolist()


@pytest.mark.parametrize(("period", "form"), [(2015, "%Y"), ("2015-04", "%Y-%m"), ("2015-04-25", "%Y-%m-%d")])
def test_an_end_date_includes_all_that_it_names(events, period, form):
    within = (events["time"].dt.strftime(form) == str(period)) & (events["mag"] >= 6)
    assert len(datasets.select_earthquakes(events, "world", period, period, 6)) == within.sum() > 0


@pytest.mark.parametrize(
    "columns",
    [
        {"Time": "2015-03-04T10:36:07+05:30"},
        {"Date": "2015/03/04", "Time UTC": "05:06:07"},
        {"Year": 2015, "Mo": 3, "Da": 4, "Hour": 5, "Min": 6, "Sec": 7.0},
    ],
)
def test_agencies_columns_get_standard_names(columns):
    (event,) = datasets.as_catalogue(pd.DataFrame([columns | {"Depth/km": 9, "Magnitude": 5}])).itertuples()
    assert (event.time, event.depth, event.mag) == (pd.Timestamp("2015-03-04T05:06:07Z"), 9, 5)


def test_ambiguous_dates_are_not_guessed():
    table = pd.DataFrame([{"longitude": 1, "latitude": 2, "time": "01/02/2015"}])
    with pytest.warns(UserWarning, match="year first"), pytest.raises(ValueError, match="needs 'time'"):
        datasets.select_earthquakes(table, start=2015)


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"region": "Atlantis"}, "Unknown region"),
        ({"region": "0/9/50/40"}, "not a box"),
        ({"end": "May"}, "not a date"),
    ],
)
def test_bad_selections(events, selection, message):
    with pytest.raises(ValueError, match=message):
        datasets.select_earthquakes(events, **selection)


def test_hypocentres_lie_at_their_depth(events):
    np.testing.assert_allclose(np.linalg.norm(datasets.hypocentres(events), axis=1), 6371 - events["depth"])


@pytest.mark.parametrize(
    ("outlines", "place"), [(datasets.coastlines, (20, -34.8)), (datasets.plate_outlines, (144, 38))]
)
def test_outlines_pass_cape_agulhas_and_the_japan_trench(outlines, place):
    globe = wb.Globe()
    assert np.linalg.norm(globe.embed(np.vstack(outlines())) - globe.embed([place]), axis=1).min() < 100


@pytest.mark.reference_data
def test_every_agencys_file_becomes_a_catalogue(reference_data):
    files = [path for path in (reference_data / "formats").iterdir() if "gmt" not in path.name]
    assert len(files) == 8
    for path in files:
        events = datasets.select_earthquakes(table := wb.read_points(path), start=1987, end=2019)
        assert len(events) == len(table)
        assert events["depth"].max() < 700
        assert 1 < events["mag"].max() < 10
