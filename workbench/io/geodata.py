"""GeoJSON points and QuakeML events, as tables."""

import json
import warnings
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from workbench.io import names

METRES_PER_KM = 1000
LATEST_EPOCH_SECONDS = 1e10  # the year 2286; the USGS counts milliseconds


def read_geojson(text: str) -> pd.DataFrame:
    """One row for each point. A feature that is not a point has no position."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error}). Mend that place, or export it again.") from error
    if not isinstance(document, dict) or "type" not in document:
        raise ValueError("this JSON is not GeoJSON. Save it as a FeatureCollection of points, or as CSV.")
    features = document.get("features", [document if "geometry" in document else {"geometry": document}])
    points = [(feature, point) for feature in features for point in _points(feature.get("geometry") or {})]
    properties = pd.DataFrame([_properties(feature) for feature, _ in points])
    # The geometry is the position, whatever the properties say.
    for axis in ("longitude", "latitude"):
        properties = properties.rename(
            columns={n: f"{n} property" for n in names.spellings(properties, axis)}
        )
    # RFC 7946 makes the third number an altitude; the USGS puts the depth in km there.
    from_usgs = {"mag", "time"} <= set(properties) and pd.api.types.is_numeric_dtype(properties["time"])
    if from_usgs:
        unit = "ms" if properties["time"].abs().max() > LATEST_EPOCH_SECONDS else "s"
        properties["time"] = pd.to_datetime(properties["time"], unit=unit, utc=True)
    axes = ("longitude", "latitude", "depth" if from_usgs else "altitude")
    positions = pd.DataFrame([dict(zip(axes, point, strict=False)) for _, point in points])
    return pd.concat([positions, properties], axis=1)


def _points(geometry: dict[str, Any]) -> Iterator[list[float | None]]:
    if geometry.get("type") == "MultiPoint":
        yield from geometry["coordinates"]
    else:
        yield (geometry.get("type") == "Point" and geometry["coordinates"]) or [None, None]


def _properties(feature: dict[str, Any]) -> dict[str, Any]:
    return ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})


def read_quakeml(data: bytes) -> pd.DataFrame:
    """One row for each event, from its preferred origin and magnitude. Depths come back in km."""
    root = ElementTree.fromstring(data)
    if not root.tag.lower().endswith("quakeml"):
        raise ValueError(f"this XML is <{root.tag}>, not QuakeML. Save the points as CSV or GeoJSON.")
    events = pd.DataFrame(
        map(_event, root.iterfind(".//{*}event")),
        columns=["time", "latitude", "longitude", "depth", "mag", "magType", "type", "place", "id"],
    )
    return events.assign(
        time=pd.to_datetime(events["time"], format="ISO8601", utc=True),
        depth=pd.to_numeric(events["depth"]) / METRES_PER_KM,
        mag=pd.to_numeric(events["mag"]),
    )


def _event(event: ElementTree.Element) -> tuple[str | None, ...]:
    origin, magnitude = _preferred(event, "origin"), _preferred(event, "magnitude")
    return (
        *(_text(origin, quantity, "value") for quantity in ("time", "latitude", "longitude", "depth")),
        _text(magnitude, "mag", "value"),
        _text(magnitude, "type"),
        _text(event, "type"),
        _text(event, "description", "text"),
        event.get("publicID"),
    )


def _preferred(event: ElementTree.Element, kind: str) -> ElementTree.Element:
    candidates = event.findall("{*}" + kind)
    tag = f"preferred{kind.title()}ID"
    wanted = _text(event, tag)
    for candidate in candidates:
        if candidate.get("publicID", "").strip() == wanted:
            return candidate
    if len(candidates) > 1:
        warnings.warn(
            f"Some events have several {kind}s and no {tag} among them: took the first.", stacklevel=2
        )
    return candidates[0] if candidates else ElementTree.Element(kind)


def _text(element: ElementTree.Element, *path: str) -> str | None:
    return element.findtext("/".join("{*}" + tag for tag in path), "").strip() or None
