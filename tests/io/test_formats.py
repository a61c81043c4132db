import json
from codecs import BOM_UTF8

import numpy as np
import pandas as pd
import pytest
import trimesh
from scipy.io import savemat

from workbench import io

POINTS = np.random.default_rng(0).normal(size=(6, 3))
TABLE = pd.DataFrame({"Lat": [1.5, -2.0], "Lon": [190.0, 20.0], "name": ["a", "NA"]})
EXPECTED = [[-170, 1.5, "a"], [20, -2, "NA"]]


def rows(path, **options):
    return io.read_points(path, **options)[["longitude", "latitude", "name"]].to_numpy().tolist()


def test_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Read me": ["Collected by boat"]}).to_excel(book, sheet_name="Notes", index=False)
        TABLE.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Survey"
    assert rows(path) == EXPECTED


def test_workbook_with_two_tables_needs_a_key(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        TABLE.head(1).to_excel(book, sheet_name="Old", index=False)
        TABLE.to_excel(book, sheet_name="New", index=False)
    assert rows(path, key="New") == EXPECTED
    with pytest.raises(ValueError, match=r"several sheets\. Set `key` to one of 'Old', 'New'"):
        io.read_points(path)
    with pytest.raises(ValueError, match="no sheet 'Next'"):
        io.read_points(path, key="Next")


def test_parquet_keeps_a_named_index(tmp_path):
    TABLE.set_index("name").to_parquet(tmp_path / "a.parquet")
    assert rows(tmp_path / "a.parquet") == EXPECTED


@pytest.fixture(params=["npz", "mat"])
def save(request, tmp_path):
    def save(**arrays):
        path = tmp_path / f"a.{request.param}"
        np.savez(path, **arrays) if request.param == "npz" else savemat(path, arrays)
        return path

    return save


def test_a_matrix_is_the_points_and_vectors_ride_along(save):
    table = io.read_points(save(scan=POINTS, label=np.arange(6), scale=2.0))
    np.testing.assert_array_equal(io.coordinates(table), POINTS)
    assert table["label"].tolist() == list(range(6))


def test_vectors_alone_make_a_table(save):
    table = io.read_points(save(lat=TABLE["Lat"].to_numpy(), lon=TABLE["Lon"].to_numpy()))
    assert table["longitude"].tolist() == [-170, 20]


def test_of_several_matrices_x_or_the_key_is_read(save):
    assert io.read_points(save(T=POINTS[:, :2], X=POINTS)).shape == (6, 3)
    assert io.read_points(save(T=POINTS[:, :2], X=POINTS), key="T").shape == (6, 2)
    with pytest.raises(ValueError, match="several arrays"):
        io.read_points(save(A=POINTS, B=POINTS))
    with pytest.raises(ValueError, match="no array of points"):
        io.read_points(save(scale=2.0))


def test_npy(tmp_path):
    def read(array, **options):
        np.save(tmp_path / "a.npy", array)
        return io.read_points(tmp_path / "a.npy", **options)

    assert list(read(POINTS[:, :2], columns="lat,lon")) == ["latitude", "longitude"]
    assert read(np.ones((5, 4, 4), np.uint8)).shape == (5, 16)
    assert read(TABLE[["Lat", "Lon"]].to_records(index=False))["longitude"].tolist() == [-170, 20]
    with pytest.warns(UserWarning, match="each column as a point"):
        np.testing.assert_array_equal(read(POINTS.T), POINTS)
    for bad in (POINTS * 1j, POINTS[:, 0]):
        with pytest.raises(ValueError, match="Save real numbers"):
            read(bad)
    with pytest.raises(ValueError, match="pickle"):
        read(POINTS.astype(object))


def geojson(*geometries, **properties):
    features = [{"type": "Feature", "geometry": shape, "properties": properties} for shape in geometries]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def test_geojson_points_and_what_is_not_a_point():
    data = geojson(
        {"type": "Point", "coordinates": [1, 2, 30]},
        {"type": "MultiPoint", "coordinates": [[3, 4], [5, 6]]},
        {"type": "LineString", "coordinates": [[0, 0], [1, 1]]},
        None,
        lat=80,
    )
    with pytest.warns(UserWarning, match="Dropped 2 of 5"):
        table = io.read_points(data, name="a.geojson")
    assert table[["longitude", "latitude"]].to_numpy().tolist() == [[1, 2], [3, 4], [5, 6]]
    assert (table["altitude"][0], table["lat property"][0]) == (30, 80)


@pytest.mark.parametrize("time", [1420070400000, 1420070400])
def test_usgs_geojson_has_depth_and_time(time):
    data = geojson({"type": "Point", "coordinates": [1, 2, 30]}, mag=5, time=time)
    event = io.read_points(data, name="a.json").iloc[0]
    assert (event["depth"], event["time"]) == (30, pd.Timestamp("2015-01-01", tz="UTC"))


def quakeml(preferred):
    origins = "".join(
        f'<origin publicID="o{k}"><latitude><value>{k}</value></latitude><longitude><value>7</value>'
        "</longitude><depth><value>33000</value></depth></origin>"
        for k in (1, 2)
    )
    return (
        '<q:quakeml xmlns:q="http://quakeml.org/xmlns/quakeml/1.2" xmlns="http://quakeml.org/xmlns/bed/1.2">'
        f"<eventParameters><event>{origins}{preferred}</event></eventParameters></q:quakeml>"
    ).encode()


def test_quakeml_takes_the_preferred_origin_in_km():
    table = io.read_points(quakeml("<preferredOriginID> o2 </preferredOriginID>"), name="a.xml")
    assert table[["latitude", "depth"]].to_numpy().tolist() == [[2, 33]]
    with pytest.warns(UserWarning, match="several origins"):
        assert io.read_points(quakeml(""), name="a.xml")["latitude"][0] == 1


@pytest.mark.parametrize("suffix", ["ply", "obj", "off", "stl"])
def test_a_mesh_file_is_a_cloud_or_a_surface(tmp_path, suffix):
    trimesh.creation.box().export(path := tmp_path / f"cube.{suffix}")
    assert np.abs(io.coordinates(io.read_points(path))).tolist() == [[0.5] * 3] * 8
    cube = trimesh.Trimesh(*io.read_mesh(path), process=False)
    assert cube.is_watertight
    assert cube.volume == pytest.approx(1)


def test_ply_cloud_keeps_its_colours():
    data = trimesh.PointCloud(POINTS, colors=[[9, 0, 0, 255]] * 6).export(file_type="ply")
    assert io.read_points(data, name="a.ply")["red"].tolist() == [9] * 6
    with pytest.raises(ValueError, match="no faces"):
        io.read_mesh(data, name="a.ply")
    with pytest.raises(ValueError, match="must end in"):
        io.read_mesh(data, name="a.csv")


def test_obj_with_a_byte_order_mark_a_quad_and_two_materials():
    text = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nusemtl a\nf 1 2 3 4\nusemtl b\nf 1 2 5\n"
    vertices, faces = io.read_mesh(BOM_UTF8 + text.encode(), name="a.obj")
    assert len(vertices) == 5
    assert trimesh.Trimesh(vertices, faces).area == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", b"[1, 2]", "not GeoJSON"),
        ("a.json", b'{"type": ', "not valid JSON"),
        ("a.json", geojson(), "no rows"),
        ("a.xml", b"<gpx/>", "not QuakeML"),
        ("a.xml", b"<quakeml>", "may be damaged"),
        ("a.obj", b"# nothing", "no vertices"),
        ("a.mat", b"MATLAB 7.3".ljust(124) + b"\0\2IM", "v7.3"),
        *[
            (f"a.{suffix}", b"PK\3\4 cut short", "Cannot read a")
            for suffix in ("xlsx", "parquet", "npz", "ply", "gz")
        ],
    ],
)
def test_damaged_and_foreign_files(name, data, message):
    with pytest.raises(ValueError, match=message):
        io.read_points(data, name=name)


@pytest.mark.reference_data
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "count", "first", "last"),
    [
        ("emsc_semicolon.csv", 82, (155.22, -4.65), (-178.26, 51.44)),
        ("fdsn_iris_pipe.txt", 4, (19.1442, 50.1178), (135.41, 34.24)),
        ("gmt_oz_quakes_0_360.txt", 12223, (175.2, -41.5), (102.32, -5.34)),
        ("ngdc_title_line.txt", 115, (149.29, 49.77), (142.45, 42.02)),
        ("quakeml_iris.xml", 2, (142.373, 38.297), (121.961, 9.614)),
        ("quakeml_usgs.xml", 2, (-117.6623333, 35.0476667), (-120.2807, 42.138)),
        ("vega_usgs_week_2018.geojson", 1707, (-118.6671667, 34.4945), (-122.197, 46.2035)),
    ],
)
def test_agencies_files(reference_data, name, count, first, last):
    table = io.read_points(reference_data / "formats" / name, columns="lon,lat" if "gmt" in name else None)
    assert len(table) == count
    np.testing.assert_allclose(table[["longitude", "latitude"]].iloc[[0, -1]], [first, last])
    assert table["longitude"].abs().max() <= 180


@pytest.mark.reference_data
@pytest.mark.parametrize(
    ("name", "count"), [("isc_reviewed_africa.csv", 6601), ("usgs_native_csv_named.txt", 1197)]
)
def test_agencies_csv_agrees_with_pandas(reference_data, name, count):
    path, position = reference_data / "formats" / name, ["longitude", "latitude"]
    table = io.read_points(path)
    assert len(table) == count
    np.testing.assert_array_equal(table[position], pd.read_csv(path).rename(columns=str.lower)[position])


@pytest.mark.reference_data
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("COIL20.mat", (1440, 1024)),
        ("isomap_faces_32x32.npz", (698, 1024)),
        ("spot.obj", (2930, 3)),
        ("stanford_bunny.obj", (35947, 3)),
    ],
)
def test_published_clouds(reference_data, name, shape):
    assert io.coordinates(io.read_points(reference_data / "clouds" / name)).shape == shape
