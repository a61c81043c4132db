"""Giesen and Wagner's Theorems 1 to 5 and Lemma 9, on true (ε, δ)-samples."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

import workbench as wb
from workbench.datasets import angle_bounds, c_range, lattice_sample, tight_sample

sample_of = cache(tight_sample)


def slope(x, y):
    return np.polyfit(np.log(x), np.log(y), 1)[0]


def neighborhoods(sample, c):
    """N_c(p) as pairs of rows, with the unit direction of each."""
    graph = wb.AdaptiveGraph(c).fit(sample.points)
    edges = graph.adjacency_.tocoo()
    inside = edges.data <= graph.radii_[edges.row] * (1 + 1e-9)
    p, q = edges.row[inside], edges.col[inside]
    return p, (sample.points[q] - sample.points[p]) / edges.data[inside, None]


def largest_sine(sample, c):
    p, directions = neighborhoods(sample, c)
    along = np.einsum("eij,ej->ei", sample.tangents[p], directions)
    return np.sqrt(1 - np.sum(along**2, axis=1).min())


def graph_over_geodesic(sample, c):
    sources = np.arange(20)
    found, exact = wb.Geodesics("graph", c=c).fit(sample.points).distances(sources), sample.distances(sources)
    return found[exact > 1e-6] / exact[exact > 1e-6]


@pytest.mark.parametrize("ambient", [None, 25])
def test_theorem_1_components_are_right_for_every_allowed_c(ambient):
    sample = sample_of(("ellipse", "spheroid", "circle"), 0.1, ambient=ambient)
    low, high = c_range(sample.epsilon, sample.delta)
    assert low < high
    for c in np.linspace(low, high, 3, endpoint=False):
        assert adjusted_rand_score(sample.labels, wb.AdaptiveGraph(c).fit(sample.points).labels_) == 1
    assert wb.AdaptiveGraph(1.05).fit(sample.points).n_components_ > 3


def test_theorem_1_allows_the_papers_own_example():
    assert c_range(0.1, 0.05) == pytest.approx((40 / 9, 4.5))


@pytest.mark.parametrize(
    ("shape", "epsilons"), [("ellipse", (0.04, 0.02, 0.01)), ("sphere", (0.2, 0.14, 0.1))]
)
def test_theorem_2_edges_approach_the_tangent_linearly(shape, epsilons):
    sines = [largest_sine(sample_of(shape, epsilon), 3) for epsilon in epsilons]
    for epsilon, sine in zip(epsilons, sines, strict=True):
        assert sine <= angle_bounds(epsilon, sample_of(shape, epsilon).delta, 3)[0]
    assert slope(epsilons, sines) == pytest.approx(1, abs=0.25)


@pytest.mark.slow
def test_theorems_2_and_3_with_proved_constants():
    sample, c = sample_of(("circle", "sphere"), 0.022), 5
    most, least = angle_bounds(sample.epsilon, sample.delta, c)
    assert largest_sine(sample, c) <= most < least / 2
    fit = wb.LocalDimension("minmax", c=c, threshold=1.99 / 2 * least).fit(sample.points)
    np.testing.assert_array_equal(fit.dimension_pw_, sample.dimensions)
    assert not fit.undecided_.any()
    # No line comes within the promised angle of all of N_c(p). Only lines near the tangent could.
    on_sphere = np.flatnonzero(sample.dimensions == 2)
    p, directions = neighborhoods(sample, c)
    angles = np.linspace(0, np.pi, 90)
    for point in on_sphere[::500]:
        lines = np.column_stack([np.cos(angles), np.sin(angles)]) @ sample.tangents[point]
        assert np.sqrt(1 - (directions[p == point] @ lines.T) ** 2).max(axis=0).min() >= least


@pytest.mark.parametrize("ambient", [None, 40])
def test_theorem_3_every_dimension_is_certified(ambient):
    sample = sample_of(("ellipse", "sphere", "3-sphere"), 0.22, ambient=ambient)
    fit = wb.LocalDimension("minmax").fit(sample.points)
    np.testing.assert_array_equal(fit.dimension_pw_, sample.dimensions)
    assert not fit.undecided_.any()
    rows, own = np.arange(len(sample.points)), sample.dimensions - 1
    assert (fit.residuals_[rows, own] <= fit.threshold_).all()
    assert (fit.lower_bounds_[rows, own - 1][own > 0] > fit.threshold_).all()


def test_lemma_9_neighbourhoods_depend_only_on_the_shapes_dimension():
    def largest(shape, epsilon, ambient=None):
        sample = sample_of(shape, epsilon, ambient=ambient)
        count = np.bincount(neighborhoods(sample, 2.5)[0]).max()
        # Disjoint balls of radius δ/2 within a radius of 2cε/(1 − ε), as in the lemma's proof.
        assert count <= (1 + 4 * 2.5 * epsilon / ((1 - epsilon) * sample.delta)) ** sample.dimensions[0]
        return count

    counts = [largest(shape, 0.2) for shape in ("circle", "sphere", "3-sphere")]
    growth = np.diff(np.log(counts))
    assert (growth > np.log(2)).all()
    assert (growth < np.log(6)).all()
    assert largest("sphere", 0.1) <= 1.25 * counts[1]
    assert largest("sphere", 0.2, 100) == counts[1]


@pytest.mark.parametrize(
    ("shape", "epsilons"), [("circle", (0.08, 0.04, 0.02)), ("sphere", (0.2, 0.14, 0.1))]
)
def test_theorem_4_the_shortfall_of_graph_distance_is_second_order(shape, epsilons):
    shortfalls = np.array([1 / graph_over_geodesic(sample_of(shape, e), 3).min() - 1 for e in epsilons])
    assert slope(epsilons, shortfalls) == pytest.approx(2, abs=0.35)
    assert (shortfalls < np.square(epsilons)).all()


def test_theorem_5_the_excess_falls_at_least_as_one_over_c():
    sample, cs = sample_of("sphere", 0.1), np.array([3, 3.5, 4.5, 6])
    excesses = np.array([graph_over_geodesic(sample, c).max() - 1 for c in cs])
    eta = sample.epsilon / (sample.delta * (1 - sample.epsilon))
    assert (excesses <= 2 * eta / (cs - 2 * eta)).all()
    assert slope(cs, excesses) < -1


@pytest.mark.parametrize("spacing", [0.1, 0.05, 0.025])
def test_theorem_5_a_denser_lattice_does_not_help(spacing):
    sample = lattice_sample(spacing)
    exact = sample.distances(0)[0, 1:]
    ratios = wb.Geodesics("graph", c=1.5).fit(sample.points).distances(0)[0, 1:] / exact
    assert ratios.max() == pytest.approx(2 / np.sqrt(3))
    np.testing.assert_allclose(wb.Geodesics().fit(sample.points).distances(0)[0, 1:], exact, rtol=2e-3)


@pytest.mark.parametrize("name", wb.datasets.TIGHT_SHAPES)
def test_tight_samples_meet_both_conditions(name):
    shape, sample = wb.datasets.TIGHT_SHAPES[name], sample_of(name, 0.25)
    probes, tree = shape.random(100_000, np.random.default_rng(1)), KDTree(sample.points)
    deepest = np.max(tree.query(probes)[0] / shape.feature_size(probes))
    spacing = np.min(tree.query(sample.points, 2)[0][:, 1] / sample.feature_size)
    assert deepest <= 0.25
    assert 0.6 * 0.25 < sample.delta == pytest.approx(spacing)
    assert wb.datasets.measure_sample(sample.points, name) == pytest.approx((deepest, spacing), rel=0.05)
