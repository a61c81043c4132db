import numpy as np
import pytest
import trimesh
from sklearn.base import clone
from surfaces import shapes

import workbench as wb
from workbench._arrays import dots, norms, unit
from workbench.surfaces import triangles

VERTICES, FACES = shapes.ball(2)
LOOSE, LOOSE_FACES = shapes.loose_cube()
PROBES = shapes.sphere_cloud(500)


def normals(surface, points):
    frames = surface.frames(surface.project(points))
    return np.cross(frames[:, 0], frames[:, 1])


def area(vertices, faces):
    return norms(triangles.area_vectors(vertices[faces])).sum()


def test_projection_matches_a_search_of_every_face():
    vertices, faces = shapes.sheet(lambda u, v: shapes.on_saddle(u**4, v), 8, 8)
    points = np.random.default_rng(0).uniform(-0.2, 1.2, (100, 3))
    exact = trimesh.proximity.closest_point_naive(trimesh.Trimesh(vertices, faces), points)[1]
    np.testing.assert_allclose(
        norms(wb.MeshSurface(vertices, faces).project(points) - points), exact, atol=1e-9
    )


def test_normals_are_smooth_and_outward_on_a_coarse_ball():
    errors = norms(normals(wb.MeshSurface(VERTICES, FACES[:, ::-1]), PROBES) - PROBES)
    assert errors.max() < 0.03  # a face's own normal is up to 0.18 off


def test_a_cube_of_loose_triangles_is_welded_and_keeps_its_flat_faces():
    cube = wb.MeshSurface(*shapes.loose_cube())
    assert repr(cube) == "MeshSurface(8 vertices, 12 faces)"
    points = PROBES / np.abs(PROBES).max(axis=1, keepdims=True)
    np.testing.assert_allclose(normals(cube, points), np.trunc(points), atol=1e-12)
    assert area(*cube.coarse_mesh(points)) == pytest.approx(24)


def test_corners_that_were_rounded_differently_are_welded():
    rounded = LOOSE + np.random.default_rng(0).uniform(-1e-4, 1e-4, LOOSE.shape)
    assert repr(wb.MeshSurface(rounded, LOOSE_FACES)) == "MeshSurface(8 vertices, 12 faces)"


def test_the_debris_of_real_files_changes_nothing():
    rng = np.random.default_rng(0)
    a, b, _ = FACES[0]
    extra = np.array([[np.nan, 0, 0], [50, 0, 0], (VERTICES[a] + VERTICES[b]) / 2])
    count = len(VERTICES)
    vertices = np.vstack([VERTICES, extra, VERTICES + 1e-9])
    faces = FACES + (count + 3) * rng.integers(2, size=FACES.shape)
    faces = np.vstack([rng.permuted(faces, axis=1), FACES[:5], [[a, a, b], [a, b, count + 2]]])
    messy, clean = wb.MeshSurface(vertices, faces.astype(float)), wb.MeshSurface(VERTICES, FACES)
    assert repr(messy) == repr(clean)
    assert messy.size == pytest.approx(clean.size)
    np.testing.assert_allclose(normals(messy, PROBES), normals(clean, PROBES), atol=1e-6)


def test_a_flat_face_that_seals_a_crack_keeps_the_surface_closed():
    (a, b, c), middle = FACES[0], len(VERTICES)
    vertices = np.vstack([VERTICES, (VERTICES[a] + VERTICES[b]) / 2])
    surface = wb.MeshSurface(
        vertices, np.vstack([FACES[1:], [[a, middle, c], [middle, b, c], [a, b, middle]]])
    )
    vertices, faces = surface.coarse_mesh(PROBES)
    assert not triangles.rim_sides(faces).any()
    assert triangles.corner_angles(vertices[faces]).min() > 0.1
    np.testing.assert_allclose(norms(normals(surface, surface.vertices)), 1)


@pytest.mark.parametrize("rows", [8, 11, 101])
def test_tiles_of_different_fineness_are_stitched_into_one_sheet(rows):
    west, west_faces = shapes.sheet(lambda u, v: np.c_[u - 1, v, 0 * u], 6, 6)
    east, east_faces = shapes.sheet(lambda u, v: np.c_[u, v, u * v], 5, rows)
    surface = wb.MeshSurface(np.vstack([west, east]), np.vstack([west_faces, east_faces + len(west)]))
    rim = surface.vertices[surface.faces[triangles.rim_sides(surface.faces)]]
    assert np.sum(np.abs(rim[:, 0]) < 1e-9) == 2  # only the seam's two ends
    assert triangles.euler_characteristic(surface.faces) == 1


def test_an_open_mesh_faces_the_way_most_of_its_triangles_do():
    vertices, faces = shapes.sheet(shapes.on_saddle, 5, 5)
    faces[::5] = faces[::5, ::-1]
    assert (normals(wb.MeshSurface(vertices, faces), vertices)[:, 2] > 0).all()
    assert (normals(wb.MeshSurface(vertices, faces[:, ::-1]), vertices)[:, 2] < 0).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (100, 5e6)])
def test_scale_and_position_do_not_matter(scale, shift):
    surface = wb.MeshSurface(scale * VERTICES + shift, FACES)
    points = scale * PROBES + shift
    assert surface.size == pytest.approx(scale)
    expected = wb.MeshSurface(VERTICES, FACES).project(PROBES)
    np.testing.assert_allclose((surface.project(points) - shift) / scale, expected, atol=1e-8)
    assert 1000 < len(surface.coarse_mesh(points)[1]) < 4000


def test_long_thin_faces_become_well_shaped_ones():
    can = trimesh.creation.cylinder(0.5, 2, sections=100)
    vertices, faces = wb.MeshSurface(can.vertices, can.faces).coarse_mesh(PROBES)
    assert np.degrees(triangles.corner_angles(vertices[faces])).min() > 10
    assert area(vertices, faces) == pytest.approx(can.area, rel=0.01)


def test_small_pieces_and_holes_survive_coarsening():
    fine, faces = shapes.ball(4)
    speck, crumb = 1e-4 * VERTICES + 2, 1e-4 * np.eye(3) - 2
    surface = wb.MeshSurface(
        np.vstack([fine, speck, crumb]),
        np.vstack([faces[1:], FACES + len(fine), np.arange(3) + len(fine) + len(speck)]),
    )
    coarse = surface.coarse_mesh(PROBES)[1]
    assert triangles.euler_characteristic(coarse) == 1 + 2 + 1
    assert triangles.rim_sides(coarse).sum() == 6


def test_split_edges_stay_on_their_own_sheet_of_a_curved_fold():
    vertices, faces = shapes.ball(4)
    shells = wb.MeshSurface(
        np.vstack([vertices, 0.995 * vertices]), np.vstack([faces, faces + len(vertices)])
    )
    vertices, faces = shells.coarse_mesh(PROBES)
    a, b = (vertices[end] for end in triangles.sides(faces))
    assert np.abs(norms(shells.midpoints(a, b)) - norms(a)).max() < 0.002


def test_the_surface_does_not_share_the_arrays_it_takes_or_gives():
    vertices = VERTICES.copy()
    surface = wb.MeshSurface(vertices, FACES)
    vertices[:] = surface.vertices[:] = surface.faces[:] = 0
    np.testing.assert_allclose(surface.project(VERTICES), VERTICES, atol=1e-12)


def test_clones_share_one_coarse_mesh():
    flow = wb.PrincipalFlow(wb.MeshSurface(VERTICES, FACES))
    assert clone(flow).surface.coarse_mesh(PROBES)[1] is flow.surface.coarse_mesh(PROBES)[1]


@pytest.mark.parametrize(
    ("vertices", "faces", "message"),
    [
        (VERTICES[:, :2], FACES, r"x, y, z each, but got shape \(162, 2\)"),
        (VERTICES, [[0, 1, 2, 3]], "Split polygons into triangles"),
        (VERTICES, np.empty((0, 3)), "use SampledSurface"),
        (VERTICES, [[0, 1, 2], [0, 1]], "must be tables of numbers"),
        (VERTICES, FACES + 1, "vertex 162.*0 to 161.*subtract 1"),
        (VERTICES, [[0, 1, -1]], "Face 0 refers to vertex -1"),
        (VERTICES, [[0, 1, 2.5]], "vertex 2.5"),
        (np.r_[VERTICES[:-1], [[0, np.inf, 0]]], FACES, "Vertex 161 holds NaN or infinity"),
        (np.outer(range(3), [1, 2, 3]), [[0, 1, 2]], "zero area"),
        (np.zeros((3, 3)), [[0, 1, 2]], "zero area"),
        (VERTICES, [[0, 1, 2], [0, 1, 3], [0, 1, 4]], "3 faces meet at the edge between vertices 0 and 1"),
        (
            LOOSE + np.random.default_rng(0).normal(0, 0.1, (36, 3)),
            LOOSE_FACES,
            "12 of the 12 faces share no",
        ),
        (*shapes.sheet(shapes.moebius, 30, 3), "not orientable"),
    ],
)
def test_broken_meshes_are_refused_with_the_cause(vertices, faces, message):
    with pytest.raises(ValueError, match=message):
        wb.MeshSurface(vertices, faces)


@pytest.mark.reference_data
@pytest.mark.parametrize("name", ["spot.obj", "stanford_bunny.obj"])
def test_real_meshes_keep_their_topology_and_area(reference_data, name):
    surface = wb.MeshSurface(*wb.io.read_mesh(reference_data / "clouds" / name))
    vertices, faces = surface.coarse_mesh(surface.vertices)
    assert len(faces) < 8000
    assert triangles.euler_characteristic(faces) == triangles.euler_characteristic(surface.faces)
    assert area(vertices, faces) == pytest.approx(area(surface.vertices, surface.faces), rel=0.03)
    facing = unit(triangles.area_vectors(vertices[faces]))
    assert np.mean(dots(facing, normals(surface, vertices[faces].mean(axis=1))) > 0.5) > 0.998
