"""Longitudes and latitudes, from the ways files write them to the one way we use."""

import numpy as np
import pandas as pd

from workbench._arrays import Floats
from workbench.io import names
from workbench.io.positions import column

_HEMISPHERES = {"longitude": ("E", "W"), "latitude": ("N", "S")}
_WRITTEN = {
    word[0]: [word[0], word[0].lower(), word, word.lower(), word.upper()]
    for word in ("East", "West", "North", "South")
}


def with_standard_degrees(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `longitude` in -180..180 and `latitude`, if it has both under any spelling."""
    found = {axis: names.spellings(table.columns, axis) for axis in _HEMISPHERES}
    if not all(found.values()):
        return table
    for axis, (first, *others) in found.items():
        for other in others:
            if not table[other].equals(table[first]):
                raise ValueError(
                    f"both {first!r} and {other!r} could be the {axis}. "
                    f"Rename the one to leave out with `columns`, as in '{other}=other'."
                )
        table = table.drop(columns=others).rename(columns={first: axis})
    lon, lat = _signed(table, "longitude"), _signed(table, "latitude")
    _refuse_minutes(table, lon, lat)
    if _reach(lon) > 180 or _reach(lat) > 90:
        _check_range(lon, lat)
        lon = lon - 360 * (lon > 180) + 360 * (lon < -180)
    standard = {"longitude": lon, "latitude": lat}
    return table.assign(**{axis: pd.Series(standard[axis], table.index, copy=False) for axis in standard})


def _reach(degrees: Floats) -> float:
    """The greatest size, NaN aside, found without copying a million rows."""
    return float(max(np.fmax.reduce(degrees), -np.fmin.reduce(degrees)))


def _signed(table: pd.DataFrame, axis: str) -> Floats:
    """Degrees, negative where a letter after the number or in another column says west or south."""
    positive, negative = _HEMISPHERES[axis]
    if pd.api.types.is_numeric_dtype(table[axis]):
        degrees, letters = column(table, axis), _hemisphere_column(table, axis)
    else:
        parts = (
            table[axis]
            .astype("string")
            .str.extract(rf"(?s)^(.*?)\s*°?\s*((?<![A-Z])[{positive}{negative}])?$")
        )
        degrees, letters = column(parts.rename(columns={0: axis}), axis), parts[1]
    return (
        degrees if letters is None else np.where(letters.isin(_WRITTEN[negative]), -np.abs(degrees), degrees)
    )


def _hemisphere_column(table: pd.DataFrame, axis: str) -> "pd.Series | None":
    """The letters for `axis`, from the next column or from one named as theirs, such as "NS"."""
    if (table[axis] < 0).any():  # signed degrees need no letter, so the letters mean something else
        return None
    ways = [way for letter in _HEMISPHERES[axis] for way in _WRITTEN[letter]]
    beside = table.columns[table.columns.get_loc(axis) + 1 :][:1]
    for name in [*names.spellings(table.columns, "hemisphere"), *beside]:
        if not pd.api.types.is_numeric_dtype(cells := table[name]) and cells.dropna().isin(ways).all():
            return cells
    return None


def _refuse_minutes(table: pd.DataFrame, lon: Floats, lat: Floats) -> None:
    """Whole degrees with their minutes in other columns would be read up to 111 km out."""
    minutes = names.spellings(table.columns, "arc_minutes")
    if minutes and not (lon % 1 > 0).any() and not (lat % 1 > 0).any():
        raise ValueError(
            f"the degrees are whole, and {minutes[0]!r} seems to hold their minutes. Convert them to decimal "
            f"degrees or, if it holds something else, rename it with `columns`, as in '{minutes[0]}=other'."
        )


def _check_range(lon: Floats, lat: Floats) -> None:
    for axis, degrees, limit in (("latitude", lat, 90), ("longitude", lon, 360)):
        outside = (np.abs(degrees) > limit) & np.isfinite(degrees)
        if outside.any():
            row = outside.argmax()
            swapped = not (np.abs(lon) > 90).any() and abs(degrees[row]) <= 360
            remedy = (
                "Latitude and longitude look swapped: set `columns` to 'lat=longitude,lon=latitude', "
                "or to the names in their true order"
                if swapped
                else "Give decimal degrees, and leave the cell empty where there is no position"
            )
            raise ValueError(
                f"{axis} {degrees[row]:g} in row {row + 1} is outside -{limit}..{limit}. {remedy}."
            )
