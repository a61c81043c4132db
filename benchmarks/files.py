"""Reading and writing files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import trimesh
from timing import Case

import workbench as wb
from workbench import io
from workbench.io.sheets import write_table

ROWS = 1_000_000
# The reader finds the layout and checks every position, and may take 1.5 times as long as bare pandas.
READ_TARGET = 0.67


def catalogue(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    times = np.datetime64("2000-01-01", "ms") + np.sort(rng.integers(0, 8 * 10**11, rows))
    return pd.DataFrame(
        {
            "time": np.datetime_as_string(times, timezone="UTC"),
            "latitude": rng.uniform(-90, 90, rows).round(4),
            "longitude": rng.uniform(-180, 180, rows).round(4),
            "depth": rng.exponential(50, rows).round(2),
            "mag": rng.uniform(2, 7, rows).round(1),
            "place": rng.choice(["87 km SW of Pijijiapan, Mexico", "Fiji region", "Banda Sea"], rows),
        }
    )


def cases() -> Iterator[Case]:
    events = catalogue(ROWS)
    with TemporaryDirectory() as scratch:
        yield from reading(events, Path(scratch))
        yield from writing(events, Path(scratch))


def reading(events: pd.DataFrame, folder: Path) -> Iterator[Case]:
    cloud = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 3)).round(6), columns=list("xyz"))
    path = folder / "points.csv"
    for what, table, dialect in [
        ("a catalogue CSV", events, {}),
        ("a CSV of longitudes and latitudes", events[["longitude", "latitude"]], {}),
        ("semicolons with decimal commas", events, {"sep": ";", "decimal": ","}),
        ("x y z separated by spaces", cloud, {"sep": " "}),
    ]:
        table.to_csv(path, index=False, **dialect)
        told = {"sep": r"\s+"} if table is cloud else dialect  # any run of spaces, as the reader allows
        ours, theirs = partial(wb.read_points, path), partial(pd.read_csv, path, **told)
        yield Case(f"Read {what}, a million rows", ours, "pandas, told the dialect", theirs, READ_TARGET)

    events.head(1000).to_csv(path, index=False)
    yield Case("Read a catalogue CSV, 1,000 rows", partial(wb.read_points, path))
    events.to_parquet(path := folder / "points.parquet")
    yield Case("Read Parquet, a million rows", partial(wb.read_points, path))
    write_table(events.head(10_000), path := folder / "points.xlsx")
    yield Case("Read xlsx, 10,000 rows", partial(wb.read_points, path))
    trimesh.creation.icosphere(7).export(path := folder / "ball.ply")
    yield Case("Read a PLY mesh, 327,680 faces", partial(io.read_mesh, path))


def writing(events: pd.DataFrame, folder: Path) -> Iterator[Case]:
    path = folder / "rows.csv"
    ours, theirs = partial(write_table, events, path), partial(events.to_csv, path, index=False)
    yield Case("Write a catalogue CSV, a million rows", ours, "pandas", theirs, 2)

    flow = wb.PrincipalFlow(wb.Globe(), topology="network").fit(wb.datasets.earthquakes())
    for suffix in (".geojson", ".gmt", ".csv"):
        path = folder / f"plates{suffix}"
        yield Case(f"Write the plate boundaries as {suffix}", partial(wb.write_curves, flow, path))
