"""Any table, saved in any mixture of the usual ways, reads back as it was."""

import csv

import numpy as np
import pandas as pd
import pytest

from workbench import io

PLACES = ["Fiji", "12 km N of Lima, Peru", "Pelée", 'the "big" one', "a; b | c", "#3", ""]
PREAMBLES = ["", "Survey of 2015\n", "# source: 3 stations\n# made 2020-01-02\n", "Events, all, 2015\n\n"]


def random_table(rng):
    rows = rng.choice([3, 20, 200])
    columns = {
        "Longitude": rng.uniform(-180, 180, rows).round(rng.integers(6)),
        "lat": rng.uniform(-90, 90, rows).round(rng.integers(6)),
        "depth": np.where(rng.random(rows) < 0.2, np.nan, rng.uniform(0, 700, rows).round(1)),
        "count": rng.integers(0, 5000, rows),
        "place": rng.choice(PLACES, rows),
        "time": pd.date_range("2015-01-01 03:00", periods=rows, freq="7h").astype(str),
    }
    kept = [name for name in columns if name in ("Longitude", "lat") or rng.random() < 0.5]
    return pd.DataFrame(columns)[rng.permutation(kept)]


def saved(table, rng):
    separator = str(rng.choice(list(",;\t| ")))
    text = rng.choice(PREAMBLES) + table.to_csv(
        sep=separator,
        decimal=rng.choice([".", ","]) if separator == ";" else ".",
        na_rep="NaN" if separator == " " else rng.choice(["", "NA"]),
        quoting=csv.QUOTE_ALL if separator == " " or rng.random() < 0.3 else csv.QUOTE_MINIMAL,
        index=False,
        lineterminator="\n",
    )
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode(rng.choice(["utf-8", "utf-8-sig"]))


@pytest.mark.parametrize("seed", range(100))
def test_a_saved_table_reads_back(seed, tmp_path):
    rng = np.random.default_rng(seed)
    table = random_table(rng)
    (path := tmp_path / "table.csv").write_bytes(saved(table, rng))
    read = io.read_points(path)
    np.testing.assert_allclose(read[["longitude", "latitude"]], table[["Longitude", "lat"]])
    for name in {"depth", "count"}.intersection(table):
        np.testing.assert_allclose(io.column(read, name), table[name])
    if "place" in table:
        assert read["place"].astype("string").fillna("").tolist() == table["place"].tolist()
