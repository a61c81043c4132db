import numpy as np
import pandas as pd
import pytest
import trimesh
from surfaces import shapes
from surfaces.shapes import RING, SHAPES, T, saddle_cloud, scatter, sphere_cloud

import workbench as wb
from workbench._arrays import dots, norms
from workbench.datasets import curve_error
from workbench.surfaces import sampled, triangles

BALL = sphere_cloud()


def uniform(*shape):
    return np.random.default_rng(0).uniform(size=shape)


def blurred(points, noise):
    return points + noise * np.random.default_rng(1).normal(size=points.shape)


def torus_cloud(n=4000):
    return RING.at(*2 * np.pi * uniform(2, n))


def topology(surface):
    """The numbers of pieces, of boundary loops and of handles."""
    count, faces = len(surface.vertices), surface.faces
    starts, ends = triangles.sides(faces)
    rim = triangles.rim_sides(faces).ravel()
    pieces = triangles.groups(count, starts, ends).max() + 1
    loops = len(np.unique(triangles.groups(count, starts[rim], ends[rim])[starts[rim]]))
    return pieces, loops, pieces - (triangles.euler_characteristic(faces) + loops) / 2


CLOUDS = {
    "few points": (sphere_cloud(300), (1, 0, 0)),
    "torus": (torus_cloud(), (1, 0, 1)),
    "noisy torus": (blurred(torus_cloud(), 0.03), (1, 0, 1)),
    "two holes": (BALL[(BALL[:, 2] < 0.9) & (BALL[:, 0] < 0.95)], (1, 2, 0)),
    "two pieces": (np.vstack([BALL, BALL[:1000] / 2 + [2, 0, 0]]), (2, 0, 0)),
    "one inside another": (np.vstack([BALL, 0.7 * BALL[:2000]]), (2, 0, 0)),
    "a step in density": (np.vstack([BALL[BALL[:, 2] > 0], BALL[BALL[:, 2] < 0][:200]]), (1, 0, 0)),
    "repeats": (np.tile(BALL[:1000], (3, 1)), (1, 0, 0)),
    "a few strays": (np.vstack([BALL, 4 * uniform(100, 3) - 2]), (1, 0, 0)),
    "a haze of strays": (np.vstack([BALL, 4 * uniform(600, 3) - 2]), (1, 0, 0)),
    "a dense curve on it": (np.vstack([BALL, scatter(wb.Sphere(), shapes.OVAL)]), (1, 0, 0)),
    "exactly flat lattice": (np.indices((30, 30, 1)).reshape(3, -1).T, (1, 1, 0)),
    "scan lines": (shapes.sheet(shapes.on_saddle, 120, 30)[0], (1, 1, 0)),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_pieces_holes_and_handles_are_those_of_the_cloud(name):
    cloud, expected = CLOUDS[name]
    assert topology(wb.SampledSurface(cloud)) == expected


def test_a_closed_surface_passes_through_its_samples_and_faces_outward():
    surface = SHAPES["sampled sphere"].surface
    spacing = np.sqrt(4 * np.pi / len(BALL))
    assert np.abs(norms(surface.vertices) - 1).max() < spacing / 20
    frames = surface.frames(surface.project(BALL))
    assert dots(np.cross(frames[:, 0], frames[:, 1]), BALL).min() > 0.99


def test_an_open_surface_covers_its_samples_and_stops_soon_after():
    surface, cloud = SHAPES["sampled saddle"].surface, saddle_cloud()
    assert norms(surface.project(cloud) - cloud).max() < 1e-3
    assert np.abs(surface.vertices[:, :2]).max() < 1.1


def test_noise_is_averaged_away():
    assert np.abs(norms(wb.SampledSurface(blurred(BALL, 0.02)).vertices) - 1).mean() < 0.2 * 0.02


def test_the_two_flat_sheets_of_a_fold_stay_apart():
    fold = trimesh.Trimesh(*shapes.fold(0.2))
    surface = wb.SampledSurface(trimesh.sample.sample_surface(fold, 5000, seed=0)[0])
    np.testing.assert_allclose(
        surface.project(np.array([[0, 0, 0.05], [0, 0, 0.15]]))[:, 2], [0, 0.2], atol=1e-6
    )
    assert topology(surface) == (1, 1, 0)


def test_a_large_cloud_is_pooled_to_the_same_surface(monkeypatch):
    monkeypatch.setattr(sampled, "MOST_CELLS", 1000)
    surface = wb.SampledSurface(BALL)
    assert topology(surface) == (1, 0, 0)
    assert np.abs(norms(surface.vertices) - 1).max() < 5e-3


def test_columns_are_picked_by_name_in_any_precision():
    table = pd.DataFrame(saddle_cloud(1000), columns=list("xyz"), dtype=np.float32).assign(note="text")
    surface = wb.SampledSurface(table[["note", "z", "y", "x"]])
    assert np.abs(shapes.saddle(surface.vertices)).mean() < 1e-3


@pytest.mark.parametrize(
    ("name", "cloud", "loop"),
    [
        ("sphere", sphere_cloud(500), shapes.OVAL),
        ("sphere", CLOUDS["two holes"][0], shapes.OVAL * [1, 1, -1]),
        ("torus", blurred(torus_cloud(), 0.01), RING.at(2 * T, 3 * T)),
        ("implicit saddle", blurred(saddle_cloud(), 0.01), shapes.SADDLE_OVAL),
    ],
)
def test_a_fit_is_within_twice_the_error_on_the_true_surface(name, cloud, loop):
    true = SHAPES[name].surface
    X, truth = scatter(true, loop), [wb.Curve.on(true, loop, closed=True)]
    known, learned = (
        wb.PrincipalFlow(surface).fit(X).curves_ for surface in (true, wb.SampledSurface(cloud))
    )
    along = curve_error(learned, truth, true)
    off = norms(learned[0].points - true.project(learned[0].points)).mean()
    assert along.same_topology
    assert np.hypot(along.mean, off) < 2 * curve_error(known, truth, true).mean


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        (shapes.OVAL, "100% of it has dimension 1, not 2"),
        (blurred(shapes.OVAL, 0.02), "dimension 1, not 2"),
        (uniform(3000, 3), "dimension 3, not 2"),
        (np.vstack([BALL[:1000], shapes.OVAL + 3]), "67% of it has dimension 1"),
        (shapes.moebius(*uniform(2, 4000)), "two sides cannot be told apart"),
        (BALL[:50], "50 points are too few"),
        (np.tile(BALL[:80], (2, 1)), "No piece of the cloud has 100 distinct points"),
        (uniform(500, 4), r"columns x, y, z, but got shape \(500, 4\)"),
        (np.vstack([BALL, [0, np.nan, 0]]), "NaN or infinity.*row 4000"),
    ],
)
def test_a_cloud_that_is_no_surface_is_refused_with_the_cause(cloud, message):
    with pytest.raises(ValueError, match=message):
        wb.SampledSurface(cloud)


@pytest.mark.slow
@pytest.mark.reference_data
def test_the_bunny_from_its_vertices_alone(reference_data):
    path = reference_data / "clouds" / "stanford_bunny.obj"
    true, learned = wb.MeshSurface(*wb.io.read_mesh(path)), wb.SampledSurface(wb.read_points(path))
    pieces, holes, handles = topology(learned)
    assert (pieces, handles) == (1, 0)
    assert 2 <= holes <= 5  # three of the scan's five are hardly wider than its spacing
    assert np.quantile(norms(learned.project(true.vertices) - true.vertices), 0.99) < 0.003 * true.size

    waist = trimesh.Trimesh(true.vertices, true.faces).section([0, 1, 0], [0, 0.08, 0]).discrete[0][:-1]
    X, truth = scatter(true, waist, noise=0.0015), [wb.Curve.on(true, waist, closed=True)]
    known, found = (curve_error(wb.PrincipalFlow(on).fit(X).curves_, truth, true) for on in (true, learned))
    assert found.same_topology
    assert found.mean < 1.2 * known.mean
