"""Earthquakes from the USGS event service, https://earthquake.usgs.gov/fdsnws/event/1/."""

import hashlib
import json
import os
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from workbench.datasets import regions
from workbench.datasets.catalogue import When, as_catalogue, first_instant, last_instant
from workbench.io import atomic_path

if TYPE_CHECKING:
    from requests import Session

SERVICE = "https://earthquake.usgs.gov/fdsnws/event/1"
PAGE_EVENTS = 20_000  # the service answers 400 to a request for more
MAX_EVENTS = 5_000_000  # about a gigabyte of CSV
TIMEOUT_SECONDS = 180  # a full page can take the service a minute or more
RETRIES = 3
BACKOFF_SECONDS = 1.0
# The columns that every reply has, and so an empty result too.
COLUMNS = ["time", "latitude", "longitude", "depth", "mag", "id"]

Query = dict[str, str | float]


def fetch_earthquakes(
    region: regions.RegionLike = "world",
    start: When | None = None,
    end: When | None = None,
    min_magnitude: float | None = None,
    *,
    cache: str | os.PathLike[str] | None = None,
    refresh: bool = False,
    service: str = SERVICE,
) -> pd.DataFrame:
    """Download earthquakes from the USGS, oldest first, selected as by `select_earthquakes`.

    `fetch_earthquakes(**PAPER_QUERY)` is the catalogue of Liu et al. With no `end` the period runs to
    now, and with no `start` it is 30 days long. A period that is over is kept in the folder `cache`
    (by default the user's cache folder) and read from there unless `refresh` is set.
    """
    now = pd.Timestamp.now("UTC")
    last = now if end is None else last_instant(end)
    first = last - pd.Timedelta(days=30) if start is None else first_instant(start)
    if first > last:
        raise ValueError(f"start {start!r} is after end {end or 'now'!r}. Give the earlier date first.")
    query = _query(regions.region(region), first, last, min_magnitude)
    if last >= now:  # more events are still to come
        return _download(service, query)
    path = _cache_path(cache, service, query)
    if path.exists() and not refresh:
        return pd.read_parquet(path)
    events = _download(service, query)
    with atomic_path(path) as draft:
        events.to_parquet(draft)
    return events


def _query(
    box: regions.Region, first: pd.Timestamp, last: pd.Timestamp, min_magnitude: float | None
) -> Query:
    # The service wants west below east, and crosses the antimeridian by an east past 180.
    west = -180 if box.width == 360 else (box.west + 180) % 360 - 180
    west, east = (west, west + box.width) if west + box.width <= 360 else (west - 360, west + box.width - 360)
    query: Query = {
        "starttime": first.isoformat(timespec="milliseconds"),
        "endtime": last.isoformat(timespec="milliseconds"),
        "minlongitude": float(west),
        "maxlongitude": float(east),
        "minlatitude": float(box.south),
        "maxlatitude": float(box.north),
        "eventtype": "earthquake",
    }
    return query if min_magnitude is None else query | {"minmagnitude": float(min_magnitude)}


def _cache_path(folder: str | os.PathLike[str] | None, service: str, query: Query) -> Path:
    from platformdirs import user_cache_path

    digest = hashlib.sha256(json.dumps([service, query]).encode()).hexdigest()[:16]
    return Path(folder or user_cache_path("manifold-workbench")).expanduser() / f"usgs-{digest}.parquet"


def _download(service: str, query: Query) -> pd.DataFrame:
    from tqdm.auto import tqdm

    with _session() as session:
        total = _count(_get(session, f"{service}/count", query))
        events, pages = pd.DataFrame(columns=COLUMNS), list[pd.DataFrame]()
        with tqdm(total=total, unit=" events", desc="USGS", disable=not total) as progress:
            # Oldest first, so that an event that happens meanwhile shifts no page. Offsets start at 1.
            for offset in range(1, total + 1, PAGE_EVENTS):
                paging: Query = {
                    "format": "csv",
                    "orderby": "time-asc",
                    "limit": PAGE_EVENTS,
                    "offset": offset,
                }
                pages.append(_page(_get(session, f"{service}/query", query | paging)))
                progress.update(len(pages[-1]))
        if pages := [page for page in pages if len(page)]:
            events = pd.concat(pages).drop_duplicates("id").reset_index(drop=True)
        # Events are revised all the time, so a shortfall is checked against a fresh count.
        if len(events) != total and len(events) < _count(_get(session, f"{service}/count", query)):
            raise ConnectionError(f"The service sent {len(events):,} of {total:,} events. Try again.")
    return as_catalogue(events)


def _session() -> "Session":
    from requests import Session
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    busy = (429, 500, 502, 503, 504)
    retries = Retry(RETRIES, backoff_factor=BACKOFF_SECONDS, status_forcelist=busy, raise_on_status=False)
    session = Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retries))
    return session


def _get(session: "Session", url: str, query: Query) -> bytes:
    """The body of the reply, which is empty (status 204) when no event matches."""
    from requests import RequestException

    try:
        reply = session.get(url, params=query, timeout=TIMEOUT_SECONDS)
    except RequestException as error:
        raise ConnectionError(
            f"No whole reply from {url} ({type(error).__name__}). Check the network and try again, "
            "or use the bundled catalogue, wb.datasets.earthquakes()."
        ) from error
    if not reply.ok:
        said = " ".join(reply.text.split())[:300]
        if reply.status_code == 400:
            raise ValueError(f"The service refused the query: {said}")
        raise ConnectionError(f"{url} answered {reply.status_code}: {said} Try again later, or ask for less.")
    return bytes(reply.content)


def _count(body: bytes) -> int:
    if not (digits := body.strip() or b"0").isdigit():
        raise _not_the_service(body)
    if (total := int(digits)) > MAX_EVENTS:
        raise ValueError(
            f"{total:,} events match, over the limit of {MAX_EVENTS:,}. Ask for a shorter period."
        )
    return total


def _page(body: bytes) -> pd.DataFrame:
    if not body.strip():
        return pd.DataFrame(columns=COLUMNS)
    if not body.startswith(b"time,"):
        raise _not_the_service(body)
    return pd.read_csv(BytesIO(body), dtype={"id": str}, keep_default_na=False, na_values=[""])


def _not_the_service(body: bytes) -> ConnectionError:
    return ConnectionError(
        f"The reply is not the event service's: it begins {body[:60]!r}. "
        "Check for a proxy or a sign-in page, and try again."
    )
