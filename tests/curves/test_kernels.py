"""Each compiled kernel against an exact answer or a slow twin."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial.distance import cdist

import workbench as wb
from workbench._arrays import norms, unit
from workbench.curves import scale
from workbench.curves.chains import degrees, prune, trace
from workbench.curves.field import KERNEL_REACH, _flood_density
from workbench.curves.front import Front, _rim_crossings
from workbench.curves.grading import LONGEST_EDGE, graded_mesh
from workbench.curves.mesh import Mesh
from workbench.curves.persistence import find_ridges
from workbench.curves.polyline import Polyline
from workbench.curves.projection import find_feet, surface_distance
from workbench.curves.sample import distinct
from workbench.curves.smoothing import Rows, _normal_equations, smooth
from workbench.surfaces.lattice import square_lattice

PLANE, SPHERE = wb.Plane(), wb.Sphere()
SHEET = Mesh.of(*square_lattice(60, 70))
RADII = norms(SHEET.vertices)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def circle_front(radius):
    inside = radius > RADII
    return Front(SHEET, inside[SHEET.edges[:, 0]] != inside[SHEET.edges[:, 1]], np.abs(RADII - radius))


def test_repeats_merge_as_numpy_finds_them(rng):
    points, weights = rng.integers(4, size=(300, 3)).astype(float), rng.random(300)
    sample = distinct(points, weights)
    unique, copy_of = np.unique(points, axis=0, return_inverse=True)
    order = np.lexsort(sample.points.T[::-1])
    np.testing.assert_array_equal(sample.points[order], unique)
    np.testing.assert_allclose(
        sample.weights[order], np.bincount(copy_of, weights) * len(unique) / weights.sum()
    )


def test_pooling_takes_the_centroid_of_each_cell(rng):
    sample = distinct(rng.normal(size=(2000, 2)), rng.random(2000))
    _, cells = np.unique(
        np.floor((sample.points - sample.points[0]) / 0.3 + 0.5), axis=0, return_inverse=True
    )
    expected = [
        np.average(sample.points[cells == c], 0, sample.weights[cells == c]) for c in np.unique(cells)
    ]
    pooled = sample.pooled(PLANE, 0.3).points
    assert len(pooled) == len(expected)
    assert cdist(pooled, expected).min(axis=0).max() < 1e-12


def test_shell_moments_give_each_balls_covariance(rng):
    points, weights = rng.normal(size=(200, 2)) * [1, 0.3], rng.random(200)
    moments = scale._shell_moments(points, weights, PLANE.frames(points), np.array([7]), 8.0).cumsum(axis=1)
    for octaves in (1, 3):
        ball = moments[0, -1 - octaves * scale.RADII_PER_OCTAVE]
        inside = norms(points - points[7]) <= 8 / 2**octaves
        covariance = np.cov(points[inside].T, aweights=weights[inside], bias=True)
        assert ball[0] == inside.sum()
        np.testing.assert_allclose(scale.principal_variances(ball[1:]), np.linalg.eigvalsh(covariance))


@pytest.mark.parametrize(("surface", "euler"), [(SPHERE, 2), (wb.Torus(), 0), (PLANE, 1)])
def test_grading_keeps_the_mesh_whole_and_makes_it_fine_near_the_points(surface, euler, rng):
    near = surface.project(rng.normal(size=(20, len(surface.columns))))
    mesh = graded_mesh(surface, near, 0.004)
    sides = np.sort(np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=-1), axis=-1)
    np.testing.assert_array_equal(mesh.edges[mesh.face_edges], sides)
    assert len(np.unique(sides.reshape(-1, 2), axis=0)) == len(mesh.edges)
    assert len(mesh.vertices) - len(mesh.edges) + len(mesh.faces) == euler
    assert mesh.spacing[mesh.locate(near)].max() <= LONGEST_EDGE * 0.004
    assert len(mesh.vertices) < 30_000


def test_spread_is_dijkstras_distance(rng):
    sources, head_starts = rng.choice(len(RADII), 5, replace=False), rng.random(5) / 2
    graph = coo_array((SHEET.lengths, tuple(SHEET.edges.T)), shape=(len(RADII),) * 2)
    expected = dijkstra(graph, directed=False, indices=sources) + head_starts[:, None]
    distances, origins = SHEET.spread(sources, head_starts)
    np.testing.assert_allclose(distances, expected.min(axis=0))
    np.testing.assert_array_equal(origins, expected.argmin(axis=0))


def test_gradient_is_exact_for_a_linear_function():
    np.testing.assert_allclose(SHEET.gradient(SHEET.vertices @ [2.0, -3.0]) - [2, -3], 0, atol=1e-10)


def test_flooded_density_is_the_sum_of_gaussians(rng):
    points, weights = rng.uniform(-0.5, 0.5, (30, 2)), rng.random(30)
    distances = cdist(SHEET.vertices, points) / 0.1
    found = _flood_density(SHEET.vertices, *SHEET.rings[:2], points, weights, SHEET.locate(points), 0.1)
    np.testing.assert_allclose(found, (np.exp(-(distances**2) / 2) * (distances <= KERNEL_REACH)) @ weights)


def test_the_ridge_tree_is_the_maximum_spanning_tree(rng):
    heights = rng.random(len(RADII))
    costs, inner = 2 - SHEET.on_edges(heights), SHEET.edge_faces[:, 1] >= 0
    graph = coo_array(
        (costs[inner], tuple(SHEET.edge_faces[inner].T.astype(np.int32))), shape=(len(SHEET.faces),) * 2
    )
    assert costs[find_ridges(SHEET, heights).tree].sum() == pytest.approx(minimum_spanning_tree(graph).sum())


def test_the_deepest_hollow_of_a_ring_is_its_centre():
    heights = -np.abs(RADII - 0.5)
    ridges = find_ridges(SHEET, heights)
    depths = SHEET.on_edges(heights)[ridges.closers] - heights[ridges.hollows]
    assert ridges.hollows[np.argmax(depths)] == np.argmin(RADII)
    assert np.sort(depths)[-2] < 0.05 < 0.45 < depths.max()


def test_pruning_a_tree_leaves_the_path_between_the_kept_faces(rng):
    tree, ends = find_ridges(SHEET, rng.random(len(RADII))).tree, np.array([100, 5000])
    graph = coo_array((np.ones(tree.sum()), tuple(SHEET.edge_faces[tree].T)), shape=(len(SHEET.faces),) * 2)
    path = prune(SHEET, tree, np.ones(len(tree)), np.inf, keep=ends)
    (chain,) = trace(SHEET, path)
    assert {chain.first, chain.last} == set(ends)
    assert len(chain.edges) == dijkstra(graph, directed=False, indices=100)[5000]


def test_pruning_keeps_only_twigs_that_gain_enough(rng):
    tree = find_ridges(SHEET, rng.random(len(RADII))).tree
    pruned = prune(SHEET, tree, np.ones(len(tree)), 20)
    counts = degrees(SHEET, pruned)
    twigs = [len(c.edges) for c in trace(SHEET, pruned) if 1 in (counts[c.first], counts[c.last])]
    assert 20 <= min(twigs) < 25


def test_a_front_moves_as_far_as_it_is_told():
    front = circle_front(0.5)
    for _ in range(10):
        (strand,) = front.strands()
        front = front.advanced([strand], [0.02 * unit(strand.line.points)])
    np.testing.assert_allclose(norms(front.strands()[0].line.points), 0.7, atol=0.004)


def test_rim_crossings_are_the_crossed_edges_opposite_a_vertex(rng):
    crossed = rng.random(len(SHEET.edges)) < 0.4
    starts, _, spokes = SHEET.rings
    for vertex in rng.choice(np.flatnonzero(~SHEET.boundary), 50):
        sides = np.unique(SHEET.face_edges[(vertex == SHEET.faces).any(axis=1)])
        rim = sides[(SHEET.edges[sides] != vertex).all(axis=1)]
        ring = spokes[starts[vertex] : starts[vertex + 1]]
        assert _rim_crossings(crossed, ring, SHEET.edge_faces, SHEET.face_edges) == crossed[rim].sum()


def test_branches_pressed_together_keep_their_connections():
    x, y = (SHEET.vertices - SHEET.vertices.mean(axis=0)).T
    sectors = np.where(x < np.abs(3 * y), y > 0, 2)[SHEET.edges]  # a Y with a narrow fork
    crossed = (sectors[:, 0] != sectors[:, 1]) & ~SHEET.boundary[SHEET.edges].any(axis=1)
    front, cell = Front.across(SHEET, crossed), SHEET.spacing.mean()
    before = [strand.line for strand in front.strands()]
    for _ in range(20):
        strands = front.strands()
        sides = [np.sign(strand.line.points[:, 1] - SHEET.vertices[:, 1].mean()) for strand in strands]
        front = front.advanced(strands, [np.outer(side, [0, -0.7 * cell]) for side in sides])
    after = [strand.line for strand in front.strands()]
    assert (front.crossed != crossed).sum() > 50
    assert len(after) == len(before) == 3
    assert {frozenset(map(tuple, line.points[[0, -1]])) for line in after} == {
        frozenset(map(tuple, line.points[[0, -1]])) for line in before
    }


def test_redistancing_does_not_move_a_front():
    cell = SHEET.spacing.mean()
    front = circle_front(10 * cell)
    for _ in range(100):
        (strand,) = front.strands()
        front = front.advanced([strand], [0 * strand.line.points])
    assert norms(front.strands()[0].line.points).mean() == pytest.approx(10 * cell, abs=0.1 * cell)


def test_feet_on_a_circle_are_polar_coordinates(rng):
    turn = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    circle = Polyline(np.c_[np.cos(turn), np.sin(turn)], closed=True)
    angles, radii = rng.uniform(0.1, 6.2, 100), rng.uniform(0.7, 1.3, 100)
    points = radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    feet = find_feet(circle, circle.normals(PLANE), points, angles + rng.normal(0, 0.5, 100))
    np.testing.assert_allclose(feet.arc, angles, atol=1e-3)
    np.testing.assert_allclose(feet.offset, 1 - radii, atol=1e-5)


def test_distances_on_the_globe_are_great_circles():
    globe = wb.Globe()
    a, b = globe.embed([[0, 0], [0, 90]]), globe.embed([[90, 0], [0, -90]])
    np.testing.assert_allclose(surface_distance(globe, a, b), [10_007.5, 20_015.1], atol=0.1)


def test_banded_normal_equations_are_the_dense_ones(rng):
    rows = Rows(rng.integers(9, size=50), rng.normal(size=(50, 4)), rng.normal(size=50), rng.random(50))
    dense = np.zeros((50, 12))
    np.put_along_axis(dense, rows.first[:, None] + np.arange(4), rows.coefficients, axis=1)
    bands, side = _normal_equations(*vars(rows).values(), np.arange(12), 4)
    np.testing.assert_allclose(side, dense.T @ (rows.weights * rows.targets))
    for k in range(4):
        np.testing.assert_allclose(bands[: 12 - k, k], np.diag(dense.T * rows.weights @ dense, -k))


def test_smoothing_beats_the_noise_and_respects_its_cap(rng):
    nodes, ones = np.arange(200), np.ones(200)
    truth = np.sin(6 * np.pi * nodes / 200)
    data = Rows(nodes, ones[:, None], truth + 0.3 * rng.normal(size=200), ones / 0.3**2)
    penalty = Rows(nodes, np.tile([-1.0, 3, -3, 1], (200, 1)), 0 * ones, ones)
    free, freedom = smooth([data], penalty, 200, True, [], most_freedom=100)
    assert np.std(free - truth) < 0.1
    assert 7 < freedom < 20
    assert smooth([data], penalty, 200, True, [], most_freedom=5)[1] == pytest.approx(5)
