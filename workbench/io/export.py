"""A fit, in files that other programs read."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from workbench._arrays import Floats, norms
from workbench._atomic import atomic_path
from workbench.io import names
from workbench.io.positions import coordinates
from workbench.io.seams import cut_at_seams, jumps
from workbench.io.sheets import TABLE_SUFFIXES, write_table
from workbench.surfaces import Globe, Surface

if TYPE_CHECKING:
    from workbench.curves import Band, PrincipalFlow

GEOJSON_SUFFIXES = (".geojson", ".json")
GMT_SUFFIXES = (".gmt", ".txt", ".xy")
CURVE_SUFFIXES = (*GEOJSON_SUFFIXES, *GMT_SUFFIXES, *TABLE_SUFFIXES)
# In bandwidths: room for a table's rounding, but not for another row.
SAME_POINT = 0.1


class Line(NamedTuple):
    """A curve or an edge of its band, in parts that cross no seam."""

    parts: list[Floats]
    properties: dict[str, Any]


def write_curves(flow: PrincipalFlow, path: str | os.PathLike[str], band: Band | None = None) -> None:
    """Write a fit's curves, its junctions and any bootstrap `band`, in the format that the suffix names.

    The formats are GeoJSON (globe only), GMT multi-segment text (.gmt, .txt, .xy), and a table with a row
    for each point of each curve (.csv, .xlsx, .parquet). The write is atomic.
    """
    _require_fitted(flow)
    suffix = check_destination(path, CURVE_SUFFIXES, flow.surface)
    if band is not None and list(map(len, band.half_width)) != [len(curve.points) for curve in flow.curves_]:
        raise ValueError("This band belongs to another fit. Pass the result of bootstrap(flow, X).")
    with atomic_path(path) as draft:
        if suffix in TABLE_SUFFIXES:
            write_table(_curve_table(flow, band), draft)
        else:
            text = _geojson(flow, band) if suffix in GEOJSON_SUFFIXES else "\n".join(_gmt_lines(flow, band))
            draft.write_text(text + "\n", encoding="utf-8", newline="\n")


def write_rows(
    flow: PrincipalFlow, table: pd.DataFrame, path: str | os.PathLike[str], use: names.Names | None = None
) -> None:
    """Write the table that was fitted, each row with its `curve`, `arc_length`, `offset` and `outlier`.

    The suffix is .csv, .xlsx or .parquet. `use` names the coordinate columns, as for `coordinates`.
    """
    _require_fitted(flow)
    check_destination(path, TABLE_SUFFIXES, flow.surface)
    if len(table) != len(flow.outliers_):
        raise ValueError(
            f"The fit has {len(flow.outliers_)} rows and this table {len(table)}. Pass the fitted table."
        )
    if not isinstance(table, pd.DataFrame):
        table = pd.DataFrame(table, columns=flow.surface.columns)
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    X = coordinates(table, flow.surface, use)
    if (moved := norms(flow.surface.embed(X) - flow.points_) > SAME_POINT * flow.bandwidth_).any():
        raise ValueError(
            f"Row {moved.argmax() + 1} of this table is not the point that was fitted there. "
            "Pass the fitted table in its order, and name its coordinates with `use`."
        )
    curve, arc_length, offset = np.asarray(flow.transform(X)).T
    results = {
        "curve": curve.astype(int),
        "arc_length": arc_length,
        "offset": offset,
        "outlier": flow.outliers_,
    }
    # The table's own `offset`, say, is kept as `offset.1`.
    table.columns = names.distinct([*results, *table.columns])[len(results) :]
    with atomic_path(path) as draft:
        write_table(table.assign(**results), draft)


def check_destination(path: str | os.PathLike[str], suffixes: tuple[str, ...], surface: Surface) -> str:
    """The lower-case suffix of `path`, if results on `surface` can be written there."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes or Path(path).is_dir():
        raise ValueError(f"Cannot write {path}: give a file whose name ends in one of {', '.join(suffixes)}.")
    if suffix in GEOJSON_SUFFIXES and not isinstance(surface, Globe):
        raise ValueError(
            f"GeoJSON holds only longitudes and latitudes, not points on a {type(surface).__name__}. "
            "Write .csv or .gmt instead."
        )
    return suffix


def _require_fitted(flow: PrincipalFlow) -> None:
    if not hasattr(flow, "curves_"):
        raise ValueError(f"This {type(flow).__name__} has no curves to write. Pass a fitted PrincipalFlow.")


def _junctions(flow: PrincipalFlow) -> list[tuple[Floats, list[int]]]:
    """Each junction's place and the curves that meet there. The reference methods have none."""
    pairs = zip(getattr(flow, "junctions_", ()), getattr(flow, "junction_branches_", ()), strict=True)
    return [(place, [int(branch) for branch in branches]) for place, branches in pairs]


def _lines(flow: PrincipalFlow, band: Band | None) -> Iterator[Line]:
    def parts(points: Floats, closed: bool) -> list[Floats]:
        return cut_at_seams(flow.surface, np.vstack([points, points[:1]]) if closed else points)

    length = "_".join(filter(None, ["length", flow.surface.unit]))
    for index, curve in enumerate(flow.curves_):
        facts = {"kind": "curve", "curve": index, "closed": bool(curve.closed), length: float(curve.length)}
        yield Line(parts(curve.points, curve.closed), facts)
    if band is not None:
        for index, curve in enumerate(flow.curves_):
            for kind, edges in (("band_lower", band.lower), ("band_upper", band.upper)):
                yield Line(
                    parts(edges[index], curve.closed), {"kind": kind, "curve": index, "level": band.level}
                )


def _geojson(flow: PrincipalFlow, band: Band | None) -> str:
    def feature(shape: str, positions: list[Any], properties: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "Feature",
            "geometry": {"type": shape, "coordinates": positions},
            "properties": properties,
        }

    features = [
        feature("LineString", parts[0].tolist(), properties)
        if len(parts) == 1
        else feature("MultiLineString", [part.tolist() for part in parts], properties)
        for parts, properties in _lines(flow, band)
    ]
    features += [
        feature("Point", place.tolist(), {"kind": "junction", "junction": index, "curves": branches})
        for index, (place, branches) in enumerate(_junctions(flow))
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False)


def _gmt_lines(flow: PrincipalFlow, band: Band | None) -> Iterator[str]:
    segments = [
        *_lines(flow, band),
        *(
            Line(
                [place[None]], {"kind": "junction", "junction": index, "curves": ",".join(map(str, branches))}
            )
            for index, (place, branches) in enumerate(_junctions(flow))
        ),
    ]
    yield "# " + "\t".join(flow.surface.columns)
    for parts, properties in segments:
        for part in parts:
            yield "> " + " ".join(f"{name}={value}" for name, value in properties.items())
            yield from ("\t".join(map(repr, point)) for point in part.tolist())


def _curve_table(flow: PrincipalFlow, band: Band | None) -> pd.DataFrame:
    surface, junctions = flow.surface, _junctions(flow)
    tables = []
    for index, curve in enumerate(flow.curves_):
        points = surface.embed(curve.points)
        columns = {
            "curve": index,
            "closed": bool(curve.closed),
            "part": np.r_[0, np.cumsum(jumps(surface, curve.points))],
            "arc_length": np.r_[0, np.cumsum(norms(np.diff(points, axis=0)))],
            **dict(zip(surface.columns, curve.points.T, strict=True)),
        }
        if junctions:
            columns["junction"] = marks = pd.array([None] * len(points), dtype="Int64")
            for number, (place, branches) in enumerate(junctions):
                if index in branches:
                    gaps = norms(points - surface.embed(place[None]))
                    marks[np.isclose(gaps, gaps.min(), atol=1e-9 * curve.length)] = (
                        number  # both ends of a loop
                    )
        if band is not None:
            columns |= {"half_width": band.half_width[index], "recurrence": band.recurrence[index]}
            for side, edges in (("lower", band.lower), ("upper", band.upper)):
                columns |= {f"{side}_{axis}": edges[index][:, k] for k, axis in enumerate(surface.columns)}
        tables.append(pd.DataFrame(columns))
    if not tables:
        return pd.DataFrame(columns=["curve", "closed", "part", "arc_length", *surface.columns])
    return pd.concat(tables, ignore_index=True)
