import json
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import workbench as wb
from workbench import io
from workbench.io.seams import cut_at_seams
from workbench.io.sheets import write_table

GLOBE = wb.Globe()


def drawn(*lines, surface=GLOBE, closed=False, **fitted):
    """A fit whose curves are exactly these."""
    curves = [wb.Curve.on(surface, surface.embed(line), closed) for line in lines]
    return SimpleNamespace(surface=surface, curves_=curves, **fitted)


def features(flow, folder, band=None):
    wb.write_curves(flow, folder / "curves.geojson", band)
    return json.loads((folder / "curves.geojson").read_text())["features"]


@pytest.fixture(scope="module")
def arc():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"longitude": np.linspace(170, 190, 200), "latitude": rng.normal(52, 0.05, 200)})
    return table, wb.PrincipalFlow(GLOBE).fit(table)


def test_a_fit_across_the_antimeridian_is_cut_there(arc, tmp_path):
    (curve,) = features(arc[1], tmp_path)
    assert curve["geometry"]["type"] == "MultiLineString"
    first, second = map(np.array, curve["geometry"]["coordinates"])
    assert abs(first[-1, 0]) == 180
    assert second[0].tolist() == [-first[-1, 0], first[-1, 1]]
    assert max(np.abs(np.diff(part[:, 0])).max() for part in (first, second)) < 5
    assert curve["properties"]["length_km"] == pytest.approx(1370, rel=0.05)


def test_the_cut_is_on_the_great_circle():
    west, _ = cut_at_seams(GLOBE, np.array([[150.0, 60], [-150, 60]]))
    assert np.tan(np.radians(west[-1, 1])) == pytest.approx(np.tan(np.pi / 3) / np.cos(np.pi / 6))


@pytest.mark.parametrize(
    ("longitudes", "parts"),
    [
        ([179, 180, -179], [[179, 180], [-180, -179]]),
        ([179, -180, -179], [[179, 180], [-180, -179]]),
        ([180, -179, -178], [[-180, -179, -178]]),
        ([179, -179, 179], [[179, 180], [-180, -179, -180], [180, 179]]),
    ],
)
def test_cuts_leave_no_repeated_point_and_no_stub(longitudes, parts):
    line = np.column_stack([longitudes, [10.0, 11, 12]])
    assert [part[:, 0].tolist() for part in cut_at_seams(GLOBE, line)] == parts


def test_a_closed_curve_returns_to_its_start(tmp_path):
    (ring,) = features(drawn([[0, 0], [1, 0], [1, 1]], closed=True), tmp_path)
    line = ring["geometry"]["coordinates"]
    assert (ring["geometry"]["type"], len(line), line[0]) == ("LineString", 4, line[-1])


def test_gmt_has_a_segment_for_each_part(tmp_path):
    wb.write_curves(drawn([[179, 0], [-179, 0]], [[1, 2], [3, 4]]), path := tmp_path / "curves.gmt")
    headers = [line.split()[2] for line in path.read_text().splitlines() if line.startswith(">")]
    assert headers == ["curve=0", "curve=0", "curve=1"]
    np.testing.assert_allclose(np.loadtxt(path, comments=["#", ">"])[:, 0], [179, 180, -180, -179, 1, 3])


def test_csv_holds_the_curve_exactly(arc, tmp_path):
    wb.write_curves(arc[1], tmp_path / "curves.csv")
    table, (curve,) = pd.read_csv(tmp_path / "curves.csv", engine="pyarrow"), arc[1].curves_
    np.testing.assert_array_equal(table[["longitude", "latitude"]], curve.points)
    assert table["arc_length"].iloc[-1] == pytest.approx(curve.length)
    assert table.groupby("part")["longitude"].diff().abs().max() < 5


def test_a_flat_torus_curve_is_parted_at_the_edge(tmp_path):
    flow = drawn([[340, 5], [355, 5], [5, 5], [20, 5]], surface=wb.FlatTorus((360, 360)))
    wb.write_curves(flow, tmp_path / "curves.csv")
    assert pd.read_csv(tmp_path / "curves.csv")["part"].tolist() == [0, 0, 1, 1]


def test_junctions_are_exported(tmp_path):
    arms = [[0, 0], [1, 0]], [[0, 1], [0, 0]], [[0, 0], [-1, -1]]
    flow = drawn(*arms, junctions_=np.zeros((1, 2)), junction_branches_=[(0, 1, 2)])
    junction = features(flow, tmp_path)[-1]
    assert junction["geometry"] == {"type": "Point", "coordinates": [0, 0]}
    assert junction["properties"]["curves"] == [0, 1, 2]
    for name in ("curves.csv", "curves.gmt"):
        wb.write_curves(flow, tmp_path / name)
    assert pd.read_csv(tmp_path / "curves.csv")["junction"].fillna(-1).tolist() == [0, -1, -1, 0, 0, -1]
    assert (
        (tmp_path / "curves.gmt").read_text().endswith("> kind=junction junction=0 curves=0,1,2\n0.0\t0.0\n")
    )


def test_a_bootstrap_band_is_exported(arc, tmp_path):
    table, flow = arc
    band = wb.bootstrap(flow, table, n_resamples=20, n_jobs=1)
    kinds = [feature["properties"]["kind"] for feature in features(flow, tmp_path, band)]
    assert kinds == ["curve", "band_lower", "band_upper"]
    wb.write_curves(flow, tmp_path / "curves.csv", band)
    written = pd.read_csv(tmp_path / "curves.csv")
    np.testing.assert_allclose(written["half_width"], band.half_width[0])
    np.testing.assert_allclose(written["recurrence"], band.recurrence[0])
    np.testing.assert_allclose(written[["upper_longitude", "upper_latitude"]], band.upper[0])


def test_no_curves_make_an_empty_but_valid_file(tmp_path):
    assert features(drawn(), tmp_path) == []
    wb.write_curves(drawn(), tmp_path / "curves.csv")
    assert pd.read_csv(tmp_path / "curves.csv").empty


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_each_row_gets_its_own_results(arc, tmp_path, suffix):
    table, flow = arc
    extras = {"offset": 7, "time": pd.Timestamp("2015-01-01", tz="UTC"), "tags": [["a", 1]] * len(table)}
    io.write_rows(flow, table.assign(**extras), path := tmp_path / f"rows{suffix}")
    written = wb.read_points(path)
    np.testing.assert_allclose(written[["curve", "arc_length", "offset"]], flow.transform(table), atol=1e-9)
    assert written["outlier"].tolist() == flow.outliers_.tolist()
    assert set(written["offset.1"]) == {7}


def test_text_stays_text_in_spreadsheets(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "@a", "-2+3", "-2.5", "a\0b", None], "n": -1})
    write_table(table, tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv")["'=name"].tolist()[:4] == ["'=1+1", "'@a", "'-2+3", "-2.5"]
    write_table(table, tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][:6]
    assert [cell.value for cell in cells] == ["=name", "=1+1", "@a", "-2+3", "-2.5", "ab"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_what_cannot_be_written(arc, tmp_path):
    table, flow = arc
    for write, message in [
        (lambda: wb.write_curves(flow, tmp_path / "a.shp"), "ends in one of"),
        (lambda: wb.write_curves(drawn(surface=wb.Plane()), tmp_path / "a.geojson"), "only longitudes"),
        (lambda: wb.write_curves(wb.PrincipalFlow(GLOBE), tmp_path / "a.csv"), "Pass a fitted"),
        (lambda: wb.write_curves(flow, tmp_path / "a.csv", SimpleNamespace(half_width=[])), "another fit"),
        (lambda: io.write_rows(flow, table.head(), tmp_path / "a.csv"), "200 rows and this table 5"),
        (lambda: io.write_rows(flow, table[::-1], tmp_path / "a.csv"), "Row 1 .* in its order"),
        (lambda: write_table(pd.DataFrame({"x": np.zeros(2**20)}), tmp_path / "a.xlsx"), "Excel holds"),
    ]:
        with pytest.raises(ValueError, match=message):
            write()
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(tmp_path):
    def interrupted():
        with io.atomic_path(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (path := tmp_path / "kept.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept.csv", "old")]


def test_a_write_keeps_links_and_permissions(tmp_path):
    (target := tmp_path / "private.csv").touch(mode=0o600)
    (link := tmp_path / "link.csv").symlink_to(target)
    with io.atomic_path(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
