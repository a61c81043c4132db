import gzip

import numpy as np
import pandas as pd
import pytest

from workbench import io

PLACES = [[170.5, 52.25], [-178.0, 51.5], [-170.25, -3.75]]


@pytest.fixture(params=["path", "upload"])
def read(request, tmp_path):
    """Both ways in: pandas reads a tidy file in place, and an upload from cleaned text."""

    def read(text, name="points.csv", **options):
        data = text if isinstance(text, bytes) else text.encode()
        if request.param == "upload":
            return io.read_points(data, name=name, **options)
        (tmp_path / name).write_bytes(data)
        return io.read_points(tmp_path / name, **options)

    return read


PLAIN = "lon,lat,mag\n170.5,52.25,4\n-178,51.5,5\n-170.25,-3.75,6\n"
ROWS = PLAIN.partition("\n")[2]
SPACED = ROWS.replace(",", "   ")
SAVED = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": PLAIN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'lon,lat,mag\n"170,5","52,25",4\n-178,"51,5",5\n"-170,25","-3,75",6\n',
    "tabs": PLAIN.replace(",", "\t"),
    "tabs for alignment": "lon\t\tlat\tmag\n170.5\t52.25\t4\n-178\t\t51.5\t5\n-170.25\t-3.75\t\t6\n",
    "padded pipes": PLAIN.replace(",", " | "),
    "runs of spaces": "  lon  lat mag\n" + SPACED,
    "no-break spaces in the header": "lon\xa0lat\xa0mag\n" + SPACED,
    "byte-order mark": "\ufeff" + PLAIN,
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": ("Title\n\n" + PLAIN).replace("\n", "\r"),
    "separator hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Events of 2015, by date\n\n" + PLAIN,
    "title with an open quote": '"Events\n' + PLAIN,
    "export details": "Rows,3,\nExported,2024,\n,,\n" + PLAIN,
    "long comment block": "# one, two, three\n" * 5000 + PLAIN,
    "header in a comment": "# latitude and longitude\n# lon lat mag\n# ------\n" + SPACED,
    "comment header over tabs": "#Columns: lon, lat, mag\n" + ROWS.replace(",", "\t"),
    "units in the header": "lon (deg) lat (deg) mag\n" + SPACED,
    "row of units": "lon,lat,mag\ndegrees_east,degrees_north,Mw\n" + ROWS,
    "row of groups": "Position,,Size\n" + PLAIN,
    "empty rows": PLAIN.replace("4\n", "4\n\n,,\n  \n") + ",,\n",
    "trailing separators": "lon,lat,mag\n" + ROWS.replace("\n", ",,\n"),
    "latitude first": "LAT,Long,mag\n52.25,170.5,4\n51.5,-178,5\n-3.75,-170.25,6",
    "0..360": PLAIN.replace("-178", "182").replace("-170.25", "189.75"),
    "hemisphere letters": "lon,lat,mag\n170.5E,52.25°N,4\n178 W,51.5N,5\n170.25W,3.75S,6\n",
    "hemisphere columns": "lon,ew,lat,ns,mag\n170.5,E,52.25,N,4\n178,W,51.5,N,5\n170.25,W,3.75,S,6\n",
    "hemispheres apart": "lon,lat,mag,N/S,E/W\n170.5,52.25,4,n,e\n178,51.5,5,n,w\n170.25,3.75,6,s,w\n",
    "hemisphere words": "lon,a,lat,b,mag\n170.5,East,52.25,North,4\n178,West,51.5,North,5\n"
    "170.25,West,3.75,South,6\n",
    "least latitude": "lon,lat,mag,lat_min\n" + ROWS.replace("\n", ",-5\n"),
    "typographic minus": PLAIN.replace("-", "−"),
    "repeated position": "lon,lat,mag,lat\n170.5,52.25,4,52.25\n-178,51.5,5,51.5\n-170.25,-3.75,6,-3.75\n",
    "years as names": "lon,lat,mag,2010,2011,2012\n" + ROWS.replace("\n", ",1,2,3\n"),
    "numbers among words": "lon\tlat\tmag\tplace\n" + ROWS.replace(",", "\t").replace("\n", "\t100 km N\n"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_points(read, way):
    table = read(SAVED[way])
    assert table[["longitude", "latitude"]].to_numpy().tolist() == PLACES
    assert table["mag"].tolist() == [4, 5, 6]


@pytest.mark.parametrize(
    "header",
    [
        "Longitude (°E),Latitude (°N)",
        "decimalLongitude,decimalLatitude",
        "location-long,location-lat",
        "LNG,LAT",
        "Long+E,Lat+N",
        "lon_dd,lat_dd",
        "evlo,evla",
    ],
)
def test_spellings(read, header):
    assert list(read(f"{header},mag\n{ROWS}")) == ["longitude", "latitude", "mag"]


@pytest.mark.parametrize("header", ["Longitude (W),Latitude", "lon_rad,lat_rad", "LonError,LatError"])
def test_names_that_change_the_meaning_are_left_alone(read, header):
    assert "longitude" not in read(f"{header},mag\n{ROWS}")


@pytest.mark.parametrize(
    "text",
    [
        "Lon (W) Lat (N) mag\n" + SPACED,
        "lon [rad] lat [rad] mag\n" + SPACED,
        "lon,lat,mag\ndegrees_west,degrees_north,Mw\n" + ROWS,
        "lon,lat,mag\nrad,rad,\n" + ROWS,
    ],
)
def test_units_that_change_the_meaning_stay_in_the_name(read, text):
    table = read(text)
    assert "longitude" not in table
    assert table.iloc[:, :2].to_numpy().tolist() == PLACES
    assert table.columns[2] == "mag"


def test_letters_far_from_the_position_are_no_hemisphere(read):
    assert read("lon,lat,mag,phase\n1,2,3,S\n4,5,6,S\n")["latitude"].tolist() == [2, 5]


def test_other_columns_are_kept_as_written(read):
    table = read('id,lon,lat,net,mag,mag,note\n007,1,2,NA ,None,4,"#1, 5%"\n010,3,4,us ,5.5,6,=A1\n')
    assert table["id"].tolist() == ["007", "010"]
    assert table["net"].tolist() == ["NA", "us"]
    assert table["note"].tolist() == ["#1, 5%", "=A1"]
    np.testing.assert_array_equal(table[["mag", "mag.1"]], [[np.nan, 4], [5.5, 6]])


@pytest.mark.parametrize("gap", ["", "NaN", "None", "n/a", "#N/A", "#DIV/0!", "inf"])
@pytest.mark.parametrize("header", ["lon,lat", "x,y", "phi,psi"])
def test_rows_without_a_position_are_dropped_with_a_count(read, header, gap):
    with pytest.warns(UserWarning, match="Dropped 1 of 4 rows"):
        table = read(f"{header}\n{gap},2\n1,2\n3,4\n5,6\n")
    assert table.to_numpy().tolist() == [[1, 2], [3, 4], [5, 6]]
    assert table.attrs["dropped"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_comments_among_the_rows_are_counted(read, encoding):
    text = PLAIN.replace("4\n", "4\n#1,2,3\n> segment\n")
    with pytest.warns(UserWarning, match="Skipped 2 line"):
        assert len(read(text.encode(encoding), encoding=encoding)) == 3


def test_a_row_of_totals_is_not_a_point(read):
    with pytest.warns(UserWarning, match="labelled 'Total'"):
        assert len(read("name,x,y\na,1,2\nb,3,4\nTotal,4,6\n")) == 2


def test_naming_columns(read):
    assert list(read(SPACED, columns="lon,lat")) == ["longitude", "latitude", "column 3"]
    assert len(read("A title\n" + SPACED, columns=["x", "y", "z"])) == 3
    assert list(read(SPACED, name="scan.xyz")) == ["x", "y", "z"]
    assert io.coordinates(read(SPACED, columns="numbered")).shape == (3, 3)
    for naming in ("RA=longitude,dec=latitude", {"ra": "lon", "dec": "lat"}, "lon,lat,mag"):
        assert list(read("ra,dec,mag\n" + ROWS, columns=naming)) == ["longitude", "latitude", "mag"]


@pytest.mark.parametrize("index", [True, False])
def test_an_array_saved_by_pandas_keeps_its_shape(read, index):
    points = np.random.default_rng(0).normal(size=(5, 3))
    np.testing.assert_allclose(io.coordinates(read(pd.DataFrame(points).to_csv(index=index))), points)


def test_options_settle_encoding_and_decimal_mark(read):
    assert read("x,y,name\n1,2,Pelée\n".encode("cp1252"), encoding="cp1252")["name"][0] == "Pelée"
    assert read("x\ty\n1,234\t5,678\n", decimal=",")["x"][0] == 1.234
    assert read("x\ty\n1,234\t5,678\n", decimal=".")["x"][0] == 1234
    assert read("x;y\n1,234;5,678\n")["x"][0] == 1.234


def test_compressed_and_in_capitals(read):
    assert len(read(gzip.compress(PLAIN.encode()), name="POINTS.CSV.GZ")) == 3


def test_a_file_long_enough_for_pandas_to_split(read):
    table = read("# a comment\nlon,lat,name\n" + "190.5,2.25,somewhere rather far away\n" * 160_000)
    assert len(table) == 160_000
    assert set(table["longitude"]) == {-169.5}


MANY = "1.5,2.5\n" * 300


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("lon,lat\n", {}, "no rows of numbers"),
        (SPACED, {}, "no header.*`columns`"),
        (SPACED, {"columns": "a,b,c,d"}, "4 names, but there are 3"),
        (PLAIN, {"columns": "lon,lat"}, "2 names, but there are 3"),
        (PLAIN, {"columns": "ra=lon"}, "no column 'ra'"),
        (PLAIN, {"decimal": "comma"}, "decimal must be"),
        (PLAIN, {"encoding": "klingon"}, "unknown encoding"),
        (PLAIN, {"name": "points.xls"}, "xls files are not supported"),
        (PLAIN.encode("utf-16"), {}, "set `encoding`"),
        ("x\ty\n1,234\t5,678\n", {}, "decimal comma or a thousands"),
        ("lon,lat\n170,5,52,25\n171,5,52,5\n", {}, "header names 2 columns.*line 2 have 4"),
        ("x,y\n1,2\n3,4,5\n6,7\n", {}, "row 2 has more values"),
        (f"x,y\n{MANY}3,4,5\n", {}, "do not line up.*line 302"),
        ('x,y\n1,2\n3,4\n5,"6\n', {}, "close every quote"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", {}, "line 3 has 2 values"),
        ("x,y\nabout 1,2\n3,4\n5,6\n", {}, "'about 1' in row 1"),
        ("a,b\n(1.5),(2.5)\n3,4\n5,6\n7,8\n", {}, r"'\(1.5\)' in row 1"),
        (f'x,y\n{MANY}"12,5",1\n', {}, "'12,5' in row 301"),
        ("x;y\n1,5;2\n2,5;3\nfar;4\n3,5;5\n", {}, "'far' in row 3"),
        ("lat,lon\n-105.27,40\n", {}, "latitude -105.27 in row 1.*swapped"),
        ("lon,lat\n10,20\n-999,30\n", {}, "longitude -999 in row 2.*leave the cell empty"),
        ("lon,lat,latitude\n1,2,3\n", {}, "both 'lat' and 'latitude'.*`columns`"),
        ("x,y,z\n1,2,\n3,4,\n", {}, "want of a value in 'z'.*'z=other'"),
        ('x,y\n1,"1,315.0"\n3,4\n5,6\n', {}, "'1,315.0' in row 1.*thousands separator"),
        ("ply\nformat ascii 1.0\nelement vertex 1 2\n", {"name": "a.ply"}, "not a valid .ply file"),
        ("lat_deg,lat_min,lon_deg,lon_min\n57,11.4,-26,55.2\n", {}, "'lat_min' seems to hold their minutes"),
        ("lon,lat,a,b\n,,1,2\n", {}, "no row has a position"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_the_remedy_for_swapped_columns_works(read):
    table = read("lat,lon\n-105.27,40\n", columns="lat=longitude,lon=latitude")
    assert (table["longitude"][0], table["latitude"][0]) == (-105.27, 40)


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr("workbench.io.source.MAX_BYTES", 200)
    for data, name in [(PLAIN * 9, "a.csv"), (gzip.compress(PLAIN.encode() * 9), "a.csv.gz")]:
        with pytest.raises(ValueError, match="over the limit"):
            read(data, name=name)


def test_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv: No such file"):
        io.read_points(tmp_path / "absent.csv")
