import numpy as np
import pytest
from scipy.spatial import KDTree

from workbench.curves import Curve
from workbench.datasets import FURTHER_CASES, NETWORK_CASES, PAPER_CASES, curve_error, make_curves
from workbench.surfaces import FlatTorus, Plane

TURN = np.linspace(0, 2 * np.pi, 500, endpoint=False)


def circle(radius, closed=True):
    return Curve.on(Plane(), radius * np.column_stack([np.cos(TURN), np.sin(TURN)]), closed)


def segment(start, end, surface=None):
    surface = surface or Plane()
    return Curve.on(surface, surface.embed(np.linspace(start, end, 50)), closed=False)


@pytest.mark.parametrize("name", PAPER_CASES + FURTHER_CASES + NETWORK_CASES)
def test_points_scatter_about_the_truth_by_the_stated_noise(name):
    sample = make_curves(name, noise=0.03)
    truth = np.vstack([sample.surface.embed(curve.points) for curve in sample.curves])
    offsets = KDTree(truth).query(sample.surface.embed(sample.points[~sample.outliers]))[0]
    assert len(sample.points) == 2000
    tolerance = 0.5 if name == "aftershocks" else 0.12  # a few clusters hold half of those points
    assert np.median(offsets) / 0.6745 == pytest.approx(0.03, rel=tolerance)


def test_a_seed_fixes_the_sample():
    first, again, other = (make_curves("star", random_state=seed).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_outliers_are_marked_and_spread_evenly():
    sample = make_curves("ellipse", n=10_000, outliers=0.5)
    assert sample.outliers.sum() == 5000
    assert np.histogram(sample.points[sample.outliers, 2], bins=4)[0] == pytest.approx(1250, rel=0.1)
    assert make_curves("ellipse-outliers").outliers.mean() == 0.1


def test_outliers_can_be_kept_near_the_curve():
    sample = make_curves("ellipse", outliers=1, outlier_reach=0.4)
    assert KDTree(sample.curves[0].points).query(sample.points)[0].max() == pytest.approx(0.4, abs=0.1)


def test_uneven_density_varies_fifty_fold():
    x = make_curves("uneven-density", n=100_000, noise=0).points[:, 0]
    assert np.sum(x > 0.98 * x.max()) / np.sum(x < 0.98 * x.min()) == pytest.approx(50, rel=0.2)


def test_only_a_single_arc_has_ends():
    assert make_curves("open-c").ends.shape == (2, 3)
    assert make_curves("ellipse").ends is None
    assert make_curves("y").ends is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "elipse"}, "no curve named 'elipse'. Choose from ellipse"),
        ({"name": "star", "n": 2.5}, "n must be a whole number"),
        ({"name": "star", "noise": -1}, "noise is a standard deviation"),
        ({"name": "star", "outliers": 10}, "outliers is a share"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        make_curves(**options)


def test_concentric_circles_are_their_gap_apart():
    error = curve_error([circle(1.0)], [circle(1.001)], Plane())
    assert (error.mean, error.hausdorff) == pytest.approx((0.001, 0.001), rel=1e-3)
    assert error.same_topology


def test_a_missing_half_counts_in_either_order():
    whole, half = [segment((0, 0), (2, 0))], [segment((0, 0), (1, 0))]
    for error in curve_error(whole, half, Plane()), curve_error(half, whole, Plane()):
        assert (error.mean, error.hausdorff) == pytest.approx((1 / 8, 1), rel=1e-3)


def test_distances_wrap_round_a_flat_torus():
    torus = FlatTorus((1, 1))
    low, high = (segment((0.2, y), (0.4, y), torus) for y in (0.005, 0.995))
    assert curve_error([low], [high], torus).mean == pytest.approx(0.01, rel=1e-3)


def test_topology_tells_loops_arcs_and_junctions_apart():
    tips = (1, 0), (0, 1), (-1, -1)
    joined = [segment((0, 0), tip) for tip in tips]
    apart = [segment(np.multiply(tip, 0.01), tip) for tip in tips]
    assert curve_error(joined, joined[::-1], Plane()).same_topology
    assert not curve_error(joined, apart, Plane()).same_topology
    assert not curve_error([circle(1)], [circle(1, closed=False)], Plane()).same_topology
    assert not curve_error([circle(1)], [circle(1), circle(2)], Plane()).same_topology


def test_finding_nothing_is_infinitely_wrong():
    error = make_curves("ellipse").error([])
    assert (error.mean, error.same_topology) == (np.inf, False)
