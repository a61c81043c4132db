"""What the two earthquake reports share: the catalogue, and distances on the globe."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.base import clone

from workbench import datasets, io
from workbench._arrays import Floats, Ints
from workbench.curves.polyline import Polyline
from workbench.curves.results import Curve
from workbench.surfaces import Globe

GLOBE = Globe()
STATION_SPACING_KM, FEWEST_STATIONS = 5, 10_000  # a short fault needs them closer
FEWEST_EVENTS = 30  # with fewer, a region is not what the catalogue is about
PIN_REACH_KM = 500  # a pin farther than this from every event would drag the curve over empty ground
# A sequence of aftershocks mostly keeps to a few hundred kilometres and a few weeks.
SWARM_DEGREES, SWARM_DAYS = 2, 30
FEWEST_CELLS = 15  # across a catalogue, or a local one would be a single swarm


def load_catalogue(
    source: str,
    start: str = "",
    end: str = "",
    min_magnitude: float | None = None,
    columns: str = "",
    encoding: str = "utf-8-sig",
) -> tuple[pd.DataFrame, str]:
    """The chosen events of "bundled", "usgs" or a file, and some sentences on what they are."""
    selection = {"start": start or None, "end": end or None, "min_magnitude": min_magnitude}
    if source == "bundled":
        events = datasets.earthquakes()
        origin = (
            f"{datasets.BUNDLED_CATALOGUE}, which comes with the workbench. It is not the catalogue of "
            "Liu et al., who took USGS events down to magnitude 4 for the year 2015"
        )
    elif source == "usgs":
        given = {key: value for key, value in selection.items() if value is not None}
        query = datasets.PAPER_QUERY if not (start or end) else {"min_magnitude": 4.0}
        events = datasets.fetch_earthquakes(**query | given)
        origin = "a download from the USGS event service"
    else:
        events = io.read_points(source, columns=columns, encoding=encoding)
        origin = f"the file {Path(source).name}"
    events = datasets.select_earthquakes(events, **selection)  # type: ignore[arg-type]
    if events.empty:
        raise ValueError(f"No event in {source} has those dates and magnitudes. Widen the selection.")
    return (
        events,
        f"The catalogue is {origin}. Over the dates and magnitudes chosen it has {_extent(events)}.",
    )


def by_region(events: pd.DataFrame, region: str) -> dict[datasets.Region, pd.DataFrame]:
    """The events of one region. With none named: of the paper's two, if it has both, or else all."""
    if region:
        boxes = [datasets.region(region)]
    else:
        boxes = [datasets.region(name) for name in ("russia-alaska", "australia")]
        if any(len(datasets.select_earthquakes(events, box)) < FEWEST_EVENTS for box in boxes):
            boxes = [replace(datasets.region("world"), name="Catalogue")]
    chosen = {}
    for box in boxes:
        own = datasets.select_earthquakes(events, box)
        if own.empty:
            raise ValueError(f"No selected event lies in the region {box.name}. Choose another `region`.")
        reached = box.ends and KDTree(GLOBE.embed(own)).query(GLOBE.embed(box.ends))[0].max() < PIN_REACH_KM
        chosen[box if reached else replace(box, ends=None)] = own
    return chosen


def swarms(events: pd.DataFrame) -> Ints:
    """A label shared by events close in place and time, which are not independent evidence."""
    extent = np.degrees(np.ptp(GLOBE.embed(events), axis=0).max() / GLOBE.radius)
    side = min(SWARM_DEGREES, extent / FEWEST_CELLS) or SWARM_DEGREES
    cells = [events["longitude"] % 360 // side, events["latitude"] // side]
    if "time" in events:
        cells.append(events["time"].dt.floor(f"{SWARM_DAYS}D"))
    labels: Ints = events.groupby(cells, dropna=False).ngroup().to_numpy()
    return labels


def unseen_km(flow: Any, events: pd.DataFrame) -> Floats:
    """The distances from half of the swarms to the curves that `flow` fits to the other half."""
    labels = swarms(events)
    seen = np.random.default_rng(0).permutation(labels.max() + 1)[labels] % 2 == 0
    with warnings.catch_warnings(action="ignore"):  # they would repeat those of the whole fit
        return km_to(clone(flow).fit(events[seen]).curves_, events[~seen])


def stations(lines: Iterable[Curve | Floats]) -> Floats:
    """Longitudes and latitudes at even steps along all the lines, so that each stands for equal length."""
    paths = [
        Polyline(GLOBE.embed(line.points), line.closed)
        if isinstance(line, Curve)
        else Polyline(GLOBE.embed(line), closed=False)
        for line in lines
    ]
    spacing = min(STATION_SPACING_KM, sum(path.length for path in paths) / FEWEST_STATIONS)
    points = [path.resampled(GLOBE, spacing).points for path in paths]
    return GLOBE.coordinates(np.vstack([np.empty((0, 3)), *points]))


def km_to(lines: Iterable[Curve | Floats], places: ArrayLike) -> Floats:
    """The great-circle distance from each place to the nearest of the lines; infinite if there is none."""
    chords = KDTree(GLOBE.embed(stations(lines))).query(GLOBE.embed(places))[0]
    diameter = 2 * GLOBE.radius
    return np.where(np.isfinite(chords), diameter * np.arcsin(np.minimum(chords / diameter, 1)), np.inf)


def _extent(events: pd.DataFrame) -> str:
    text = f"{len(events):,} events"
    if "mag" in events and events["mag"].notna().any():
        text += f" of magnitude {events['mag'].min():.1f} to {events['mag'].max():.1f}"
    if "time" in events and events["time"].notna().any():
        text += f", from {events['time'].min():%Y-%m-%d} to {events['time'].max():%Y-%m-%d}"
    return text
