"""Geodesic distances against exact ones, and each kernel against an exact answer or a slow twin."""

import numpy as np
import pytest
from scipy.linalg import polar
from scipy.sparse.csgraph import dijkstra, floyd_warshall
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

import workbench as wb
from workbench._arrays import norms, unit
from workbench.cloud import Cloud, marching
from workbench.cloud.atlas import atlas_of
from workbench.cloud.pieces import default_graph
from workbench.datasets import make_cloud

SOURCES = np.arange(6)


def errors(found, exact):
    known = np.isfinite(exact) & (exact > 1e-6)
    return np.abs(found[known] / exact[known] - 1)


def default_errors(sample):
    return errors(wb.Geodesics().fit(sample.points).distances(SOURCES), sample.distances(SOURCES))


@pytest.fixture(scope="module")
def sphere_atlas():
    cloud = Cloud(make_cloud("sphere", 2000).points)
    atlas = atlas_of(cloud, default_graph(cloud))
    return atlas, cloud.coordinates, np.repeat(np.arange(2000), np.diff(atlas.starts))


def test_edges_are_drawn_as_the_logarithm_map_of_a_sphere(sphere_atlas):
    atlas, points, tails = sphere_atlas
    p, q = unit(points[tails]), unit(points[atlas.heads])
    cosines = np.sum(p * q, axis=1, keepdims=True)
    logarithms = norms(points)[0] * np.arccos(cosines) * unit(q - cosines * p)
    np.testing.assert_allclose(atlas.arcs, norms(logarithms), rtol=1e-3)
    drawn = np.einsum("ei,eij->ej", atlas.steps, atlas.frames[tails])
    assert np.max(norms(drawn - logarithms) / atlas.arcs) < 0.01


def test_a_ray_is_carried_by_the_nearest_rotation(sphere_atlas):
    atlas, _, tails = sphere_atlas
    rays, direction = np.random.default_rng(0).normal(size=(2000, 2)), np.empty(2)
    for edge in range(0, len(tails), 500):
        p, q = tails[edge], atlas.heads[edge]
        expected = polar(atlas.frames[p] @ atlas.frames[q].T)[0] @ rays[q] - atlas.steps[edge]
        gain, length = marching._extend(atlas, rays, p, edge, np.empty((4, 2)), direction)
        np.testing.assert_allclose(length * direction, expected, atol=2e-3)
        assert gain == pytest.approx(length - norms(rays[q]))


def test_the_neighbour_across_the_ray_is_the_nearest_one_behind():
    ray, side = np.array([1.0, 0.0]), np.array([0.0, 0.3])
    steps = np.array([[-1, 0.1], [-1, -0.5], [-1, -0.1], [1, -0.01]]).T.copy()
    assert marching._across_ray(steps, 4, ray, side, -1.0, np.empty((3, 4))) == (2, pytest.approx(0.75))
    assert marching._across_ray(steps, 1, ray, side, -1.0, np.empty((3, 4)))[0] == -1


def test_without_tangents_the_sweep_is_dijkstras():
    cloud = Cloud(np.random.default_rng(0).normal(size=(400, 30)))
    graph = default_graph(cloud)
    front = marching.march(atlas_of(cloud, graph), np.array([3, 90]))
    expected = dijkstra(graph.lengths, indices=[3, 90])
    np.testing.assert_allclose(front.distances, expected.min(axis=0))
    np.testing.assert_array_equal(front.sources, np.array([3, 90])[expected.argmin(axis=0)])


def test_the_papers_method_gives_the_shortest_paths_of_its_graph():
    X = make_cloud("mixed", 300).points
    expected = floyd_warshall(wb.AdaptiveGraph(4).fit(X).adjacency_)
    geodesics = wb.Geodesics("graph", c=4).fit(X)
    np.testing.assert_allclose(geodesics.distances(), expected)
    end = np.argmax(np.where(np.isfinite(expected[200]), expected[200], 0))
    assert norms(np.diff(X[geodesics.path(200, end)], axis=0)).sum() == pytest.approx(expected[200, end])


@pytest.mark.parametrize("name", ["circle", "helix", "sphere", "flat torus", "holed roll", "3-sphere"])
def test_a_tenth_of_the_error_of_isomap_at_its_best(name):
    sample = make_cloud(name, 2000, ambient=12, random_state=1)
    graphs = (kneighbors_graph(sample.points, k, mode="distance") for k in (15, 30, 60, 100))
    isomap = [errors(dijkstra(g, directed=False, indices=SOURCES), sample.distances(SOURCES)) for g in graphs]
    assert np.median(default_errors(sample)) < min(map(np.median, isomap)) / 10


def test_the_error_falls_with_the_spacing():
    coarse, fine = (default_errors(make_cloud("flat torus", n)) for n in (1000, 16_000))
    assert np.median(fine) < np.median(coarse) / 16
    assert fine.max() < 0.01


@pytest.mark.parametrize("dimension", [2, 3, 5])
def test_a_convex_solid_has_straight_distances(dimension):
    X = np.random.default_rng(0).random((2000, dimension))
    found = errors(wb.Geodesics().fit(X).distances(SOURCES), cdist(X[SOURCES], X))
    assert np.percentile(found, 75) < 1e-9
    assert np.percentile(found, 99) < 0.02


def test_paths_bend_round_a_corner():
    X = np.random.default_rng(0).uniform(-1, 1, (6000, 2))
    X = np.vstack([[-0.2, 0.9], X[(X < 0).any(axis=1)]])  # an L, with its inner corner at the origin
    hidden = (X[:, 0] > 0.3) & (X[:, 1] > -0.5)
    geodesics = wb.Geodesics().fit(X)
    np.testing.assert_allclose(geodesics.distances(0)[0, hidden], norms(X[0]) + norms(X[hidden]), rtol=0.02)
    assert norms(X[geodesics.path(0, np.argmax(hidden))]).min() < 0.12


@pytest.mark.parametrize(("n", "outliers"), [(600, 0), (4000, 0.02), (4000, 0.05)])
def test_a_roll_is_not_short_circuited(n, outliers):
    assert np.percentile(default_errors(make_cloud("swiss roll", n, outliers=outliers)), 95) < 0.03


def test_noise_across_the_shape_adds_little_length():
    assert np.median(default_errors(make_cloud("sphere", 3000, noise=3, ambient=30))) < 0.015


@pytest.mark.parametrize("method", ["auto", "graph"])
def test_never_below_the_straight_line(method):
    X = make_cloud("linked", 1500, noise=2, outliers=0.02).points
    found = wb.Geodesics(method).fit(X).distances(np.arange(0, 1500, 50))
    assert (found >= cdist(X[::50], X) * (1 - 1e-12)).all()


def test_nearest_is_the_least_over_sources():
    sample = make_cloud("mixed", 3000)
    sources = np.array([0, 100, 600, 700, 800])
    found, owners = wb.Geodesics().fit(sample.points).nearest(sources, return_source=True)
    exact, reached = sample.distances(sources), sample.labels < 2
    np.testing.assert_allclose(found, exact.min(axis=0), rtol=0.02, atol=1e-7)
    assert np.mean(owners[reached] == sources[exact.argmin(axis=0)][reached]) > 0.98
    assert (owners[~reached] == -1).all()


def test_a_path_keeps_to_the_great_circle():
    X = make_cloud("sphere", 4000).points
    geodesics, end = wb.Geodesics().fit(X), np.argmin(np.abs(X @ X[0] + 0.5))
    path = geodesics.path(0, end)
    assert (path[0], path[-1]) == (0, end)
    assert np.abs(X[path] @ unit(np.cross(X[0], X[end]))).max() < 0.1
    assert geodesics.path(5, 5).tolist() == [5]


def test_the_embedding_unrolls_a_roll():
    X = make_cloud("swiss roll", 2000).points
    turn = norms(X[:, :2])
    sheet = np.column_stack([(turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2, X[:, 2]])
    layout = wb.Geodesics().fit(X).embed(2)
    assert procrustes(sheet, layout)[2] < 1e-6
    assert np.ptp(layout[:, 0]) == pytest.approx(np.ptp(sheet[:, 0]), rel=0.01)


def test_embedded_pieces_lie_side_by_side():
    geodesics = wb.Geodesics().fit(make_cloud("mixed", 1500).points)
    layout = geodesics.embed(3, n_landmarks=10)
    first, second, third = (layout[geodesics.labels_ == piece, 0] for piece in range(3))
    assert first.max() < second.min() < second.max() < third.min()
