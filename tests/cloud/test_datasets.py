"""The truths that the generated clouds carry, checked by independent means."""

import numpy as np
import pytest
from scipy.spatial import KDTree, Voronoi

import workbench as wb
from workbench.datasets import CLOUDS, TIGHT_SHAPES, make_cloud, measure_sample, tight_sample


def test_the_feature_size_of_an_ellipse_is_the_distance_to_its_voronoi_vertices():
    shape, angles = TIGHT_SHAPES["ellipse"], np.arange(4000) * 2 * np.pi / 4000 + 1e-4
    points = np.column_stack([3 * np.cos(angles), np.sin(angles)])
    medial_axis = KDTree(Voronoi(points).vertices)
    np.testing.assert_allclose(shape.feature_size(points), medial_axis.query(points)[0], rtol=5e-3)


@pytest.mark.parametrize("name", TIGHT_SHAPES)
def test_balls_of_the_feature_size_touch_the_shape_and_hold_none_of_it(name):
    shape = TIGHT_SHAPES[name]
    points = shape.random(3000, np.random.default_rng(0))
    sizes = shape.feature_size(points)
    np.testing.assert_allclose(shape.retract(points), points, atol=1e-12)
    for side in (-1, 1):  # Lemma 5
        centres = points + side * sizes[:, None] * shape.normals(points)
        np.testing.assert_allclose(KDTree(points).query(centres)[0], sizes, rtol=1e-9)


def test_a_regular_polygon_is_measured_exactly():
    angles = np.arange(50) * 2 * np.pi / 50
    found = measure_sample(np.column_stack([np.cos(angles), np.sin(angles)]), "circle")
    assert found == pytest.approx((2 * np.sin(np.pi / 100), 2 * np.sin(np.pi / 50)), rel=1e-3)


def test_a_tight_sample_is_denser_where_features_are_smaller():
    sample = tight_sample("ellipse", 0.05)
    gaps = KDTree(sample.points).query(sample.points, 2)[0][:, 1]
    assert gaps.max() > 2.5 * gaps.min()


@pytest.mark.parametrize("name", CLOUDS)
def test_known_distances_match_a_dense_graph(name):
    sample = make_cloud(name, 3000, ambient=7)
    assert sample.points.shape == (3000, 7)
    exact = sample.distances([0, 2999])
    if name in ("torus", "linked"):
        assert exact is None
        return
    found = wb.Geodesics("graph", c=None).fit(sample.points).distances([0, 2999])
    np.testing.assert_array_equal(np.isinf(found), np.isinf(exact))
    apart = np.isfinite(exact) & (exact > 0)
    assert (
        0.995 < np.min(found[apart] / exact[apart]) <= np.median(found[apart] / exact[apart]) < 1.1
    )  # zigzag


def test_noise_and_outliers_are_as_asked():
    clean, noisy = (make_cloud("sphere", 2000, noise=noise, outliers=0.05) for noise in (0, 2))
    spacing = np.median(KDTree(clean.points[:1900]).query(clean.points[:1900], 2)[0][:, 1])
    moved = np.sqrt(np.mean(np.sum((noisy.points - clean.points)[:1900] ** 2, axis=1)))
    assert moved == pytest.approx(2 * spacing, rel=0.05)
    assert noisy.labels.tolist() == 1900 * [0] + 100 * [-1]
    assert np.isnan(noisy.distances(0)[0, 1900:]).all()
