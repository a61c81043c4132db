"""Which columns of a table are its coordinates, and their values as numbers."""

import warnings
from itertools import count, takewhile

import numpy as np
import pandas as pd

from workbench._arrays import Floats
from workbench.io import names
from workbench.io.layout import MISSING, NUMBER
from workbench.io.names import GEOGRAPHIC
from workbench.surfaces import Globe, Surface

# The deepest earthquakes are near 700 km, so a greater "depth" is in metres.
DEEPEST_KM = 1000
SAMPLE_CELLS = 100


def coordinates(
    table: pd.DataFrame, surface: Surface | None = None, use: names.Names | None = None
) -> Floats:
    """The points in `table`, ready for a fit on `surface` or, with none, for the cloud estimators.

    `use` picks the columns by name, as "phi,psi" or a list. In a cloud, longitude and latitude become
    x, y, z in km, below the ground if the table is an earthquake catalogue with depths.
    """
    chosen = coordinate_columns(table, surface, use)
    if not use and surface is None and _is_a_guess(table):
        warnings.warn(f"Took {names.listing(chosen)} as the coordinates. Set `use` to choose.", stacklevel=2)
    values = {name: column(table, name) for name in chosen}
    for name, cells in values.items():
        if (gaps := ~np.isfinite(cells)).any():
            raise ValueError(
                f"Column {name!r} has no value in {gaps.sum()} row(s), first in row {gaps.argmax() + 1}. "
                "Drop those rows, as `placed` does, or choose other columns with `use`."
            )
    roles = {names.role(name): cells for name, cells in values.items()}
    if set(GEOGRAPHIC) <= roles.keys() <= {*GEOGRAPHIC, "depth"}:
        places = np.column_stack([roles["longitude"], roles["latitude"]])
        if surface is None or (surface.columns == ("x", "y", "z") and len(chosen) == 3):
            return _earth_centred(places, roles.get("depth", np.zeros(len(places))))
        if isinstance(surface, Globe):
            return places
    return np.column_stack(list(values.values()))


def placed(
    table: pd.DataFrame, surface: Surface | None = None, use: names.Names | None = None
) -> pd.DataFrame:
    """The rows for which `coordinates` has every value. Warns of the others, with their count."""
    return drop_unplaced(table, coordinate_columns(table, surface, use))


def column(table: pd.DataFrame, name: str) -> Floats:
    """One column as numbers, such as weights. Empty cells are NaN; any other text is refused."""
    cells = table[names.look_up(table, name)]
    if not pd.api.types.is_numeric_dtype(cells):
        text = cells.astype("string").str.strip()
        cells = pd.to_numeric(text.str.replace("−", "-"), errors="coerce")
        unread = (cells.isna() & text.notna() & ~text.isin(MISSING)).to_numpy(bool)
        if unread.any():
            raise ValueError(
                f"Column {name!r} holds {text.iloc[unread.argmax()]!r} in row {unread.argmax() + 1}, "
                "which is not a number. Write it as a plain decimal with no thousands separator, "
                "empty the cell, or set `decimal`."
            )
    values: Floats = cells.to_numpy(dtype=float, na_value=np.nan)
    return values


def coordinate_columns(table: pd.DataFrame, surface: Surface | None, use: names.Names | None) -> list[str]:
    if use:
        chosen = [names.look_up(table, name) for name in names.split(use)]
    elif surface is None:
        return _cloud_columns(table)
    else:
        chosen = _spelled(table, list(surface.columns))
        if not chosen and isinstance(surface, Globe):
            raise ValueError(
                f"No longitude and latitude among the columns {names.listing(table.columns)}. "
                "If two of them are degrees east and degrees north, name them in that order with `use`."
            )
        chosen = chosen or _spelled(table, GEOGRAPHIC) or _features(table)
    if surface is not None and len(chosen) != len(surface.columns):
        raise ValueError(
            f"{type(surface).__name__} takes {len(surface.columns)} coordinates, not the {len(chosen)} in "
            f"{names.listing(chosen)}. Pick the columns with `use`, or choose another surface."
        )
    return chosen


def position_columns(table: pd.DataFrame) -> list[str]:
    """The columns that are the position beyond doubt, if any."""
    named = _spelled(table, GEOGRAPHIC) or _spelled(table, ["x", "y", "z"]) or _spelled(table, ["x", "y"])
    return (
        named
        or _numbered(table)
        or (list(table.columns) if len(_features(table)) == table.shape[1] == 2 else [])
    )


def drop_unplaced(table: pd.DataFrame, position: list[str]) -> pd.DataFrame:
    keep = np.ones(len(table), dtype=bool)
    for name in position:
        keep &= np.isfinite(column(table, name))
        if not keep.any():
            raise ValueError(
                f"no row has a position in {names.listing(position)}, for want of a value in {name!r}. "
                f"The data must be points; if that is no coordinate, set `columns` to '{name}=other'."
            )
    dropped = int((~keep).sum())
    if dropped:
        warnings.warn(f"Dropped {dropped} of {len(table)} rows that have no position.", stacklevel=3)
    kept = table[keep].reset_index(drop=True) if dropped else table.reset_index(drop=True)
    kept.attrs["dropped"] = table.attrs.get("dropped", 0) + dropped
    return kept


def _cloud_columns(table: pd.DataFrame) -> list[str]:
    if places := _spelled(table, GEOGRAPHIC):
        depth = _spelled(table, ["depth"])
        in_km = depth and ("km" in depth[0].lower() or _spelled(table, ["mag"]))
        return places + depth if in_km and table[depth[0]].notna().any() else places
    chosen = position_columns(table) or _features(table)
    if not chosen:
        raise ValueError(f"None of the columns {names.listing(table.columns)} holds coordinates. Set `use`.")
    return chosen


def _is_a_guess(table: pd.DataFrame) -> bool:
    """Whether a label or a weight may have been taken for a coordinate, or a coordinate left out."""
    if _numbered(table) or _spelled(table, GEOGRAPHIC) or _spelled(table, ["x", "y", "z"]):
        return False
    return len(_features(table)) > 2


def _spelled(table: pd.DataFrame, standard: list[str]) -> list[str]:
    """The table's own names for all of these columns, or nothing if one is missing."""
    found = [names.spellings(table.columns, name) for name in standard]
    return [spellings[0] for spellings in found] if all(found) else []


def _numbered(table: pd.DataFrame) -> list[str]:
    """The columns "0", "1", ... of what was an array."""
    return list(takewhile(lambda name: name in table.columns, map(str, count())))


def _features(table: pd.DataFrame) -> list[str]:
    return _numbered(table) or [
        name for name, cells in table.items() if _measures(cells) and names.role(name) != "id"
    ]


def _measures(cells: pd.Series) -> bool:
    """Whether a column is mostly numbers. One mistyped cell must not cost the cloud a dimension."""
    filled = cells.dropna()
    if cells.dtype.kind in "iuf":
        return len(filled) > 0
    sample = filled.head(SAMPLE_CELLS)
    return 2 * sum(bool(NUMBER.fullmatch(str(cell))) for cell in sample) > len(sample)


def _earth_centred(places: Floats, depth: Floats) -> Floats:
    if (deepest := np.abs(depth).max(initial=0)) > DEEPEST_KM:
        raise ValueError(f"A depth of {deepest:g} cannot be in km. Convert it, or set `use` to 'lon,lat'.")
    globe = Globe()
    return globe.embed(places) * (1 - depth / globe.radius)[:, None]
