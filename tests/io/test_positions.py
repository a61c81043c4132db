import numpy as np
import pandas as pd
import pytest
import trimesh

import workbench as wb
from workbench import io

pytestmark = pytest.mark.filterwarnings("error")


def table(**columns):
    return pd.DataFrame({name: np.atleast_1d(values) for name, values in columns.items()})


def test_coordinates_are_picked_by_name_not_by_place():
    assert io.coordinates(table(w=9, Z=3, y=2, x=1)).tolist() == [[1, 2, 3]]
    assert io.coordinates(table(z=3, y=2, x=1), wb.Plane()).tolist() == [[1, 2]]
    assert io.coordinates(table(lat=2, mag=5, lon=1), wb.Globe()).tolist() == [[1, 2]]
    assert io.coordinates(table(lat=2, lon=1), wb.Globe(), use="lat,lon").tolist() == [[1, 2]]
    assert io.coordinates(table(id=7, phi=1, psi=2, name="a"), wb.FlatTorus()).tolist() == [[1, 2]]
    assert io.coordinates(table(dec=2, ra=1, g=17), wb.Globe(), use="RA, Dec").tolist() == [[1, 2]]


def test_places_become_kilometres_in_a_cloud():
    place = {"longitude": 90, "latitude": 0}
    for extra, radius in [({"depth": 71, "mag": 5}, 6300), ({"Depth/km": 71}, 6300), ({"depth": 71}, 6371)]:
        np.testing.assert_allclose(io.coordinates(table(**place, **extra)), [[0, radius, 0]], atol=1e-9)


def test_a_guess_at_the_coordinates_is_announced():
    with pytest.warns(UserWarning, match="Took 'a', 'b', 'label' as the coordinates.*`use`"):
        io.coordinates(table(id=1, a=0.5, b=0.5, label=3, name="x"))


def test_placed_drops_rows_that_lack_a_chosen_column():
    with pytest.warns(UserWarning, match="Dropped 1 of 2"):
        kept = io.placed(table(a=[1, 2], b=[np.nan, 3], c=[4, np.nan]), use="a,b")
    assert kept["a"].tolist() == [2]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"ra": 1, "dec": 2}, {"surface": wb.Globe()}, "No longitude and latitude.*`use`"),
        ({"a": 1, "b": 2, "c": 3}, {"surface": wb.Plane()}, "takes 2 coordinates, not the 3"),
        ({"name": "a"}, {}, "None of the columns 'name'"),
        ({"a": [1, np.nan], "b": [1, 2]}, {}, "'a' has no value in 1 row"),
        ({"a": ["1", "2", "3o"], "b": [1, 2, 3]}, {}, "'3o' in row 3"),
        ({"a": 1}, {"use": "a,b"}, "no column 'b'"),
        ({"lon": 1, "lat": 2, "depth": 33000, "mag": 5}, {}, "33000 cannot be in km"),
    ],
)
def test_unusable_coordinates(columns, options, message):
    with pytest.raises(ValueError, match=message):
        io.coordinates(table(**columns), **options)


@pytest.mark.parametrize(
    ("option", "surface"),
    [
        (None, wb.Globe()),
        ("globe:3389.5", wb.Globe(3389.5)),
        ("Plane", wb.Plane()),
        ("sphere:2", wb.Sphere(2)),
        ("torus:1,0.4", wb.Torus(1, 0.4)),
        ("flat-torus", wb.FlatTorus()),
        ("flat_torus:360,360", wb.FlatTorus((360, 360))),
    ],
)
def test_named_surfaces(option, surface):
    assert io.choose_surface(option, table(longitude=1, latitude=2)) == surface


@pytest.mark.parametrize("kind", ["ball.stl", "sampled", "sampled:Ball.ply"])
def test_surfaces_from_a_mesh_file_or_the_points(tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    ball = trimesh.creation.icosphere(3)
    ball.export("ball.stl")
    trimesh.PointCloud(ball.vertices).export("Ball.ply")
    surface = io.choose_surface(kind, pd.DataFrame(ball.vertices, columns=list("xyz")))
    np.testing.assert_allclose(surface.project(np.array([[0, 0, 1.03]])), [[0, 0, 1]], atol=0.02)


@pytest.mark.parametrize(
    ("option", "message"),
    [(None, "so set `surface`"), ("torus", "Unknown surface"), ("sphere:big", "not numbers")],
)
def test_unusable_surfaces(option, message):
    with pytest.raises(ValueError, match=message):
        io.choose_surface(option, table(x=1, y=2))
