"""The bundled earthquakes, and selections from any catalogue."""

import warnings
from datetime import date
from pathlib import Path

import pandas as pd

from workbench._arrays import Floats
from workbench.datasets import regions
from workbench.io import column, coordinates, names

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
    events = as_catalogue(events)
    needs = {"longitude": True, "latitude": True, "time": start or end, "mag": min_magnitude is not None}
    if missing := [name for name, needed in needs.items() if needed and name not in events]:
        raise ValueError(
            f"This selection needs {names.listing(missing)}, but the catalogue has "
            f"{names.listing(events.columns)}. Rename a column with `columns`, as in 'M=mag', or select less."
        )
    keep = regions.region(region).contains(events["longitude"], events["latitude"])
    if start is not None:
        keep = keep & (events["time"] >= first_instant(start))
    if end is not None:
        keep = keep & (events["time"] <= last_instant(end))
    if min_magnitude is not None:
        keep = keep & (events["mag"] >= min_magnitude)
    return events[keep].reset_index(drop=True)


def as_catalogue(table: pd.DataFrame) -> pd.DataFrame:
    """Any agency's table with `time` (UTC), `depth` and `mag` under those names, where it has them."""
    found = {standard: name for name in reversed(table.columns) if (standard := names.role(name))}
    numbers = [name for name in ("longitude", "latitude", "depth", "mag") if name in found]
    events = table.rename(columns={found[name]: name for name in numbers if name not in table})
    events = events.assign(**{name: column(events, name) for name in numbers})
    times = _times({standard: table[name] for standard, name in found.items()})
    return events.rename(columns={"time": "time as written"}) if times is None else events.assign(time=times)


def hypocentres(events: pd.DataFrame) -> Floats:
    """Where each event began, as x, y, z in km from the Earth's centre."""
    return coordinates(events, use="longitude,latitude,depth")


def _times(columns: "dict[str, pd.Series]") -> "pd.Series | None":
    if "time" in columns and pd.api.types.is_datetime64_any_dtype(columns["time"]):
        return pd.to_datetime(columns["time"], utc=True)
    if {"year", "month", "day"} <= columns.keys():
        clock = {part: columns[part].fillna(0) for part in ("hour", "minute", "second") if part in columns}
        calendar = {part: columns[part] for part in ("year", "month", "day")}
        return pd.to_datetime(pd.DataFrame(calendar | clock), utc=True, errors="coerce")
    parts = [columns[part].astype("string") for part in ("date", "time") if part in columns]
    if not parts:
        return None
    text = parts[-1]
    if len(parts) == 2:  # a time of day needs its date
        text = text.mask(text.str.match(r"\d\d?:", na=False), parts[0] + " " + text).fillna(parts[0])
    times = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    if (unread := text[times.isna()].dropna()).size:
        # 01/02/2015 is January or February, depending on who wrote it.
        warnings.warn(f"Times such as {unread.iloc[0]!r} are not used: write them year first.", stacklevel=3)
        return None
    return times


def first_instant(when: When) -> pd.Timestamp:
    instant = pd.to_datetime(str(when), format="ISO8601", utc=True, errors="coerce")
    if pd.isna(instant):
        raise ValueError(
            f"{when!r} is not a date. Write it as 2015, 2015-12, 2015-12-31 or 2015-12-31T23:59."
        )
    return instant


def last_instant(when: When) -> pd.Timestamp:
    """The last millisecond of a year, month or day; a time of day stands as it is."""
    text = str(when)
    if ":" in text or "T" in text:
        return first_instant(when)
    span = "years" if len(text) == len("2015") else "months" if text.count("-") == 1 else "days"
    return first_instant(when) + pd.DateOffset(**{span: 1}) - pd.Timedelta(milliseconds=1)
