"""The bundled earthquakes, and selections from any catalogue."""

from datetime import date
from pathlib import Path

import pandas as pd

from workbench._arrays import Floats
from workbench.datasets import regions
from workbench.surfaces import Globe

DATA = Path(__file__).parent / "data"
BUNDLED_CATALOGUE = (
    "the Global CMT project's event list as distributed by the USGS, January 2011 to June 2017, "
    "from about magnitude 4.7"
)
# The events of section 6.5 of Liu et al., as arguments for a selection or a download.
PAPER_QUERY = {"start": "2014-12-29", "end": "2016-01-01", "min_magnitude": 4.0}

When = str | int | date


def earthquakes(
    region: regions.RegionLike = "world",
    start: When | None = None,
    end: When | None = None,
    min_magnitude: float | None = None,
) -> pd.DataFrame:
    """The bundled catalogue: time (UTC), latitude, longitude, depth (km) and mag.

    It is not the paper's, which reaches down to magnitude 4: `fetch_earthquakes` downloads that.
    The arguments are those of `select_earthquakes`.
    """
    events = pd.read_csv(DATA / "earthquakes_2011_2017.csv.gz", parse_dates=["time"], date_format="ISO8601")
    return select_earthquakes(events, region, start, end, min_magnitude)


def select_earthquakes(
    events: pd.DataFrame,
    region: regions.RegionLike = "world",
    start: When | None = None,
    end: When | None = None,
    min_magnitude: float | None = None,
) -> pd.DataFrame:
    """The events within a region, ISO dates (UTC) and magnitudes, all bounds included.

    `end="2015"` runs to the end of that year, and likewise a month or a day.
    """
    keep = regions.region(region).contains(events["longitude"], events["latitude"])
    if start is not None:
        keep = keep & (events["time"] >= first_instant(start))
    if end is not None:
        keep = keep & (events["time"] <= last_instant(end))
    if min_magnitude is not None:
        keep = keep & (events["mag"] >= min_magnitude)
    return events[keep].reset_index(drop=True)


def hypocentres(events: pd.DataFrame) -> Floats:
    """Where each event began, as x, y, z in km from the Earth's centre."""
    globe = Globe()
    depth: Floats = events["depth"].to_numpy(float)
    return globe.embed(events) * (1 - depth / globe.radius)[:, None]


def first_instant(when: When) -> pd.Timestamp:
    return pd.to_datetime(str(when), format="ISO8601", utc=True)


def last_instant(when: When) -> pd.Timestamp:
    """The last millisecond of a year, month or day; a time of day stands as it is."""
    span = {len("2015"): "years", len("2015-12"): "months", len("2015-12-31"): "days"}.get(len(str(when)))
    if span is None:
        return first_instant(when)
    return first_instant(when) + pd.DateOffset(**{span: 1}) - pd.Timedelta(milliseconds=1)
