"""What every surface obeys. To test a new kind, add it to `SHAPES`."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from surfaces.shapes import SHAPES, jitter

import workbench as wb
from workbench._arrays import norms, unit
from workbench.surfaces import triangles


@pytest.fixture(params=SHAPES)
def shape(request):
    return SHAPES[request.param]


@pytest.fixture
def surface(shape):
    return shape.surface


@pytest.fixture
def mesh(shape):
    return shape.surface.coarse_mesh(shape.path)


@pytest.fixture
def points(shape):
    return jitter(shape.surface, shape.path[::4], 0.03 * shape.scale, np.random.default_rng(0))


def tangential(surface, points, vectors):
    return np.einsum("ntm,nm->nt", surface.frames(points), vectors)


def test_projecting_twice_changes_nothing(shape, surface, points):
    np.testing.assert_allclose(surface.project(points), points, atol=1e-6 * shape.scale)


def test_no_point_of_the_surface_is_nearer_than_the_projection(shape, surface, points):
    rng = np.random.default_rng(1)
    off = points + 0.01 * shape.scale * rng.normal(size=points.shape)
    feet = surface.project(off)
    for rivals in (points, jitter(surface, feet, 0.002 * shape.scale, rng)):
        assert (norms(off - feet) <= norms(off - rivals) + 1e-5 * shape.scale).all()


def test_frames_are_orthonormal(surface, points, mesh):
    for frames in (surface.frames(points), surface.frames(mesh[0])):
        np.testing.assert_allclose(frames @ frames.transpose(0, 2, 1) - np.eye(2), 0, atol=1e-9)


def test_frames_are_tangent(shape, surface, points):
    chords = jitter(surface, points, 1e-3 * shape.scale, np.random.default_rng(1)) - points
    assert np.quantile(norms(tangential(surface, points, unit(chords))), 0.02) > 0.995


def test_frames_have_one_handedness(surface, mesh):
    vertices, faces = mesh
    frames = surface.frames(surface.project(vertices[faces].mean(axis=1)))
    one, other = (side // 3 for side in triangles.twin_sides(faces))
    # Each frame's sense, as a direction of turning on its face; neighbours must cross their edge oppositely.
    turning = np.sign(np.linalg.det(frames @ (vertices[faces[:, 1:]] - vertices[faces[:, :1]]).mT))
    starts = [faces.ravel()[side] for side in triangles.twin_sides(faces)]
    assert (turning[one] * turning[other] == np.where(starts[0] == starts[1], -1, 1)).all()


@pytest.mark.parametrize("name", [name for name, shape in SHAPES.items() if shape.smooth])
def test_the_tangent_plane_turns_gradually_on_a_smooth_surface(name):
    shape = SHAPES[name]
    frames = shape.surface.frames(shape.path)
    turns = np.arccos(np.minimum(np.linalg.det(frames[1:] @ frames[:-1].mT), 1))
    assert turns.max() < 0.015


def test_the_coarse_mesh_is_a_small_manifold_of_the_right_topology(shape, mesh):
    vertices, faces = mesh
    assert faces.dtype == np.int64
    assert len(faces) < 6000
    assert np.array_equal(np.unique(faces), np.arange(len(vertices)))
    assert triangles.faces_per_edge(faces).max() == 2
    assert triangles.euler_characteristic(faces) == shape.euler
    assert triangles.groups(len(vertices), *triangles.sides(faces)).max() + 1 == shape.pieces


def test_the_coarse_mesh_has_few_slivers(shape, mesh):
    lengths = np.sort(triangles.side_lengths(*mesh), axis=1)
    short, middle, long = lengths.T
    smallest_angles = np.degrees(np.arccos((middle**2 + long**2 - short**2) / (2 * middle * long)))
    assert smallest_angles.min() > 2
    assert np.median(smallest_angles) > 35


def test_the_coarse_mesh_hugs_the_surface(shape, surface, mesh):
    vertices, faces = mesh
    np.testing.assert_allclose(surface.project(vertices), vertices, atol=1e-3 * shape.scale)
    a, b = (vertices[end] for end in triangles.sides(faces))
    middles = surface.midpoints(a, b)
    assert (np.maximum(norms(middles - a), norms(middles - b)) < 0.8 * norms(a - b)).all()


def test_coordinates_and_embedding_undo_each_other(shape, surface, points):
    coordinates = surface.coordinates(points)
    assert coordinates.shape == (len(points), len(surface.columns))
    np.testing.assert_allclose(surface.embed(coordinates), points, atol=1e-6 * shape.scale)


def test_columns_are_picked_by_name(surface, points):
    table = pd.DataFrame(surface.coordinates(points), columns=surface.columns).assign(note="text")
    assert np.array_equal(surface.embed(table.iloc[:, ::-1]), surface.embed(surface.coordinates(points)))


@pytest.mark.parametrize("count", [0, 1])
def test_any_number_of_points_will_do(surface, points, count):
    assert surface.project(points[:count]).shape == (count, points.shape[1])
    assert surface.frames(points[:count]).shape == (count, 2, points.shape[1])


def test_the_input_is_left_alone(surface, points):
    moved = 1.001 * points
    moved.flags.writeable = False
    surface.frames(surface.project(moved))
    assert np.array_equal(moved, 1.001 * points)


def test_bad_tables_are_refused(surface, points):
    table = surface.coordinates(points).copy()
    with pytest.raises(ValueError, match="one row per point"):
        surface.embed(table[:, :1])
    table[7, 0] = np.nan
    with pytest.raises(ValueError, match=r"NaN or infinity.*row 7"):
        surface.embed(table)


@pytest.mark.parametrize(
    "name", [name for name, shape in SHAPES.items() if shape.loop.shape[1] == 3 and name != "globe"]
)
def test_points_in_the_wrong_unit_are_refused(name):
    with pytest.raises(ValueError, match="far off the surface"):
        SHAPES[name].surface.embed(1000 * SHAPES[name].path)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda surface: pickle.loads(pickle.dumps(surface))])
def test_a_copy_is_the_same_surface(surface, points, mesh, duplicate):
    twin = duplicate(surface)
    assert repr(twin) == repr(surface)
    assert np.array_equal(twin.project(1.001 * points), surface.project(1.001 * points))
    assert np.array_equal(twin.coarse_mesh(points)[1], mesh[1])


def test_the_repr_is_short(surface):
    assert repr(surface).startswith(type(surface).__name__)
    assert len(repr(surface)) < 90


def test_public_attributes_cannot_be_set(surface):
    public = [
        name for name in dir(surface) if not name.startswith("_") and not callable(getattr(surface, name))
    ]
    for name in set(public) - set(wb.surfaces.Surface.__annotations__):  # those are constants of the class
        with pytest.raises(AttributeError):
            setattr(surface, name, None)
