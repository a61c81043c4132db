"""The one reader of users' files, behind the library, the command and the dashboards."""

import warnings
from io import BytesIO

import pandas as pd

from workbench.io import names
from workbench.io.containers import read_matlab, read_numpy, read_workbook
from workbench.io.degrees import with_standard_degrees
from workbench.io.delimited import read_delimited
from workbench.io.geodata import read_geojson, read_quakeml
from workbench.io.meshes import MESH_SUFFIXES, read_vertices
from workbench.io.positions import column, drop_unplaced, position_columns
from workbench.io.source import File, Source, opened

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "average", "mean"})


def read_points(
    source: Source,
    name: str | None = None,
    columns: names.Naming | None = None,
    encoding: str = "utf-8-sig",
    decimal: str | None = None,
    key: str | None = None,
) -> pd.DataFrame:
    """Read a file of points: a text table, xlsx, Parquet, GeoJSON, QuakeML, npy, npz, mat or a mesh.

    Geographic columns come back as "longitude" (-180..180) and "latitude"; the others are kept as they
    are. Rows without a position are dropped, with a warning and their count in `attrs["dropped"]`.

    Parameters
    ----------
    source
        A path, or the file's bytes.
    name
        The file name of uploaded bytes. Its suffix gives the format; an unknown one means a text table.
    columns
        Names for a file with no header ("lon,lat,depth", or "numbered" if every column is a coordinate),
        or changes to a header ("ra=longitude,dec=latitude").
    encoding
        Of text files.
    decimal
        "." or ",", for the rare table that does not show which.
    key
        The sheet or array to read, where there are several.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    with opened(source, name) as file:
        table = _without_blank_rows(_parse(file, encoding, decimal, key))
        if table.empty:
            raise ValueError("it has no rows. Check the export or the query that made it.")
        table = _without_totals(_named(table, columns or None, file.suffix))
        table = with_standard_degrees(table)
        position = position_columns(table)
        text = [axis for axis in position if not pd.api.types.is_numeric_dtype(table[axis])]
        return drop_unplaced(table.assign(**{axis: column(table, axis) for axis in text}), position)


def _parse(file: File, encoding: str, decimal: str | None, key: str | None) -> pd.DataFrame:
    match file.suffix:
        case ".xlsx" | ".xlsm":
            return read_workbook(file, key, decimal)
        case ".parquet" | ".pq":
            table = pd.read_parquet(BytesIO(file.read()))
            return table.reset_index(drop=not any(table.index.names)).rename(columns=str)
        case ".npy" | ".npz":
            return read_numpy(file, key)
        case ".mat":
            return read_matlab(file, key)
        case ".xml" | ".quakeml" | ".qml":
            return read_quakeml(file.read())
        case suffix if suffix in MESH_SUFFIXES:
            return read_vertices(file)
        case ".xls" | ".ods" | ".shp" | ".zip" | ".h5" | ".nc" | ".las" | ".laz" | ".kml" | ".gpx":
            raise ValueError(
                f"{file.suffix} files are not supported. Save the points as CSV, xlsx or Parquet."
            )
        case ".geojson" | ".json":
            return read_geojson(file.read().decode(encoding))
    return read_delimited(file, encoding, decimal)


def _without_blank_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(how="all") if all(cells.hasnans for _, cells in table.items()) else table


def _named(table: pd.DataFrame, naming: names.Naming | None, suffix: str) -> pd.DataFrame:
    has_header = isinstance(table.columns[0], str)
    table = table.set_axis(names.distinct(table.columns), axis=1)
    if naming is None and not has_header and suffix == ".xyz":
        naming = "x,y,z"
    if naming is not None:
        return table.set_axis(names.renamed(table, naming, has_header), axis=1)
    if not has_header:
        raise ValueError(
            f"it has no header, so which of its {table.shape[1]} columns is which? The first row is "
            f"{names.listing(table.iloc[0], most=6)}. Name them in order with `columns`, such as "
            "'lon,lat,depth' or 'x,y,z', or give 'numbered' if every one is a coordinate."
        )
    return table


def _without_totals(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet's closing row of sums would pass for a point."""
    labels = table.select_dtypes(exclude="number")
    for name, label in labels.iloc[-1].items():
        if str(label).lower().rstrip(":") in _TOTALS and labels[name].eq(label).sum() == 1:
            warnings.warn(f"Left out the last row, which is labelled {label!r}.", stacklevel=3)
            return table.iloc[:-1]
    return table
