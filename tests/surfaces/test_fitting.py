"""What a fit obeys on every surface."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from surfaces import shapes
from surfaces.shapes import COS, RING, SHAPES, SIN, T, scatter

import workbench as wb
from workbench._arrays import norms, unit
from workbench.datasets import curve_error

NOISE = 0.02
TORI = ["torus", "implicit torus", "mesh torus"]


def error(flow, *paths, closed=True):
    return curve_error(
        flow.curves_, [wb.Curve.on(flow.surface, path, closed) for path in paths], flow.surface
    )


@cache
def fitted(name, seed=10):
    shape = SHAPES[name]
    X = scatter(shape.surface, shape.path, noise=NOISE * shape.scale, seed=seed)
    return wb.PrincipalFlow(shape.surface).fit(X), X


@pytest.mark.parametrize("name", SHAPES)
def test_a_loop_is_recovered_to_a_small_share_of_the_noise(name):
    shape = SHAPES[name]
    errors = [error(fitted(name, seed)[0], shape.path) for seed in (10, 11, 12)]
    assert all(found.same_topology for found in errors)
    limit = 0.16 if name == "mesh cube" else 0.12  # the loop on the cube has corners
    assert np.mean([found.mean for found in errors]) <= limit * NOISE * shape.scale


@pytest.mark.parametrize("name", SHAPES)
def test_an_arc_is_recovered_and_stays_open(name):
    shape = SHAPES[name]
    arc, noise = shape.path[:1400], NOISE * shape.scale
    found = error(
        wb.PrincipalFlow(shape.surface).fit(scatter(shape.surface, arc, noise=noise)), arc, closed=False
    )
    assert found.same_topology
    assert found.hausdorff < 1.5 * noise


@pytest.mark.parametrize("name", SHAPES)
def test_transform_gives_arc_length_and_the_offset_to_the_left(name):
    shape, (flow, _) = SHAPES[name], fitted(name)
    surface, (curve,) = shape.surface, flow.curves_
    nodes = surface.embed(curve.points)
    frames = surface.frames(nodes)
    ahead = unit(np.einsum("ntm,nm->nt", frames, np.roll(nodes, -1, axis=0) - np.roll(nodes, 1, axis=0)))
    left = np.einsum("nt,ntm->nm", ahead[:, ::-1] * [-1, 1], frames)
    arcs = np.r_[0, np.cumsum(norms(np.diff(nodes, axis=0)))]
    for offset in np.array([-2, 1]) * NOISE * shape.scale:
        beside = surface.project(nodes + offset * left)
        found, chords = flow.transform(surface.coordinates(beside))[1:], norms(beside - nodes)[1:]
        assert (found[:, 0] == 0).all()
        assert np.quantile(np.abs(found[:, 1] - arcs[1:]), 0.9) < 0.1 * abs(offset)
        assert np.quantile(np.abs(found[:, 2] - np.sign(offset) * chords), 0.9) < 0.05 * abs(offset)


@pytest.mark.parametrize("name", SHAPES)
def test_row_order_does_not_matter(name):
    flow, X = fitted(name)
    shuffled = wb.PrincipalFlow(flow.surface).fit(np.random.default_rng(0).permutation(X))
    np.testing.assert_allclose(shuffled.curves_[0].points, flow.curves_[0].points, atol=1e-6)


@pytest.mark.parametrize("name", TORI)
@pytest.mark.parametrize("turns", [(0, 1), (1, 0), (2, 3)])
def test_loops_that_do_not_separate_the_surface(name, turns):
    surface = SHAPES[name].surface
    path = surface.project(RING.at(turns[0] * T + 1, turns[1] * T + 2))
    found = error(wb.PrincipalFlow(surface).fit(scatter(surface, path)), path)
    assert found.same_topology
    assert found.mean < 0.15 * NOISE


def test_each_piece_of_a_surface_has_its_own_curve():
    surface = SHAPES["mesh two balls"].surface
    paths = [surface.project(path) for path in (shapes.OVAL, shapes.OVAL / 2 + [2, 0, 0])]
    X = np.vstack([scatter(surface, path, 1000) for path in paths])
    flow = wb.PrincipalFlow(surface).fit(X)
    assert error(flow, *paths).hausdorff < NOISE
    assert np.array_equal(flow.transform(X)[:, 0], np.repeat([0, 1], 1000))


def test_a_curve_runs_from_boundary_to_boundary():
    surface = SHAPES["implicit saddle"].surface
    x = np.linspace(-1, 1, 1000)
    path = shapes.on_saddle(x, 0.3 * np.sin(2 * x))
    found = error(wb.PrincipalFlow(surface).fit(scatter(surface, path)), path, closed=False)
    assert found.same_topology
    assert found.hausdorff < 1.5 * NOISE


@pytest.mark.parametrize("gap", [2 * NOISE, NOISE / 4])
def test_data_on_the_other_side_of_a_thin_fold_do_not_pull(gap):
    surface = wb.MeshSurface(*shapes.fold(gap))
    below = np.c_[0.6 * COS, 0.6 * SIN, 0 * T]
    above = np.c_[
        0.64 * COS, 0.56 * SIN, 0 * T + gap
    ]  # in space, within two standard deviations of the other
    X = np.vstack([scatter(surface, path, seed=seed) for seed, path in enumerate([below, above])])
    flow = wb.PrincipalFlow(surface).fit(X)
    found = error(flow, below, above)
    assert found.same_topology
    assert found.mean <= 0.12 * NOISE
    owners = flow.transform(X)[:, 0].reshape(2, -1)
    assert np.ptp(owners, axis=1).max() == 0
    assert owners[0, 0] != owners[1, 0]


def test_a_curve_passes_round_the_edge_of_a_thin_fold():
    surface = SHAPES["mesh fold"].surface

    def folded(along, across):
        angle = np.clip((along - 1) / 0.01, 0, np.pi)
        x = np.minimum(along, 1) + 0.01 * np.sin(angle) - np.maximum(along - 1 - 0.01 * np.pi, 0)
        return surface.project(np.c_[x, across, 0.01 * (1 - np.cos(angle))])

    along, across = 0.9 + 0.7 * COS, 0.5 * SIN + 0.2 * COS
    noise = NOISE * np.random.default_rng(0).normal(size=(2, len(T)))
    found = error(
        wb.PrincipalFlow(surface).fit(folded(along + noise[0], across + noise[1])), folded(along, across)
    )
    assert found.same_topology
    assert found.hausdorff < NOISE


def moved_surfaces(scale, move, back):
    vertices, faces = shapes.ball()
    centre = move(np.zeros((1, 3)))[0]
    bounds = (centre - 1.5 * scale, centre + 1.5 * scale)
    return {
        "mesh ball": lambda: wb.MeshSurface(move(vertices), faces),
        "implicit ellipsoid": lambda: wb.ImplicitSurface(lambda p: shapes.ellipsoid(back(p)), bounds),
        "sampled saddle": lambda: wb.SampledSurface(move(shapes.saddle_cloud())[::-1]),
    }


@pytest.mark.parametrize("name", ["mesh ball", "implicit ellipsoid", "sampled saddle"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (300, 5e6)])
def test_units_position_and_rotation_do_not_matter(name, scale, shift):
    flow, X = fitted(name)
    turn = Rotation.from_rotvec([1, 2, 3]).as_matrix()

    def move(points):
        return scale * points @ turn + shift

    def back(points):
        return (points - shift) @ turn.T / scale

    moved = wb.PrincipalFlow(moved_surfaces(scale, move, back)[name]()).fit(move(X))
    assert moved.bandwidth_ / scale == pytest.approx(flow.bandwidth_, rel=0.01)
    found = error(flow, *(back(curve.points) for curve in moved.curves_))
    assert found.same_topology
    assert found.mean < 0.02 * NOISE


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("sphere", wb.Sphere),
        ("torus", lambda k: wb.Torus(k, 0.4 * k)),
        ("plane", lambda k: wb.Plane()),
        ("flat torus", lambda k: wb.FlatTorus((2 * np.pi * k,) * 2)),
    ],
)
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_units_do_not_matter_on_the_analytic_surfaces(name, make, scale):
    flow, X = fitted(name)
    scaled = wb.PrincipalFlow(make(scale)).fit(scale * X)
    assert (
        error(flow, *(flow.surface.embed(curve.points / scale) for curve in scaled.curves_)).mean
        < 0.02 * NOISE
    )
