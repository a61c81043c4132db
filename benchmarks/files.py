"""Reading and writing files, against pandas: `python benchmarks/files.py [ROWS]`. Prints a Markdown table."""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import workbench as wb
from workbench.io.sheets import write_table

REPEATS = 3


def seconds(work):
    """The least wall time and the least CPU time of a few runs."""
    runs = []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return np.min(runs, axis=0)


def compare(task, ours, theirs):
    (wall, cpu), (peer_wall, peer_cpu) = seconds(ours), seconds(theirs)
    print(f"| {task} | {wall:.2f} s | {peer_wall:.2f} s | {wall / peer_wall:.2f}× | {cpu / peer_cpu:.2f}× |")


def catalogue(rows):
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


def main(rows, folder):
    events = catalogue(rows)
    cloud = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, 3)).round(6), columns=list("xyz"))
    path = folder / "points.csv"
    print(f"| Task, {rows:,} rows | Workbench | pandas | Ratio | Ratio of CPU time |\n|---|--:|--:|--:|--:|")
    for task, table, dialect in [
        ("Read a catalogue CSV", events, {}),
        ("Read longitude and latitude only", events[["longitude", "latitude"]], {}),
        ("Read semicolons with decimal commas", events, {"sep": ";", "decimal": ","}),
        ("Read x y z separated by spaces", cloud, {"sep": " "}),
    ]:
        table.to_csv(path, index=False, **dialect)
        compare(task, partial(wb.read_points, path), partial(pd.read_csv, path, **dialect))
    compare(
        "Write a catalogue CSV", partial(write_table, events, path), partial(events.to_csv, path, index=False)
    )

    flow = wb.PrincipalFlow(wb.Globe()).fit(wb.datasets.earthquakes("australia"))
    points = sum(len(curve.points) for curve in flow.curves_)
    for suffix in (".geojson", ".gmt", ".csv"):
        wall, _ = seconds(partial(wb.write_curves, flow, folder / f"curves{suffix}"))
        print(f"| Write curves of {points:,} points as {suffix} | {1000 * wall:.0f} ms | | | |")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000, Path(scratch))
