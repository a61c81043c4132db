"""The numbers in the reports on Giesen and Wagner, and the measurements behind them."""

import numpy as np
import pytest

import workbench as wb
from workbench.datasets import Sample, lattice_sample, tight_sample
from workbench.reports import theorems

# (least, most). Tighter than the reports' own limits, and they also pin where each method fails.
EXPECTED = {
    "connectivity": {
        "c_low": (2.6, 3),
        "base": (5, 9),
        "seven_scales_radius": (0.5, 0.9),
        "seven_scales_nearest": (1, 1),
        "random_sample_default": (1, 1),
        "random_sample_paper": (0, 0.5),
        "random_sample_nearest": (0, 0.8),
    },
    "dimension": {
        "theorem_2_alpha_share": (0.4, 0.7),
        "theorem_2_beta": (60, 75),
        "theorem_3_default": (99.5, 100),
        "random_sample_default": (99, 100),
        "random_sample_paper": (55, 75),
        "tonga_default": (75, 100),
    },
    "geodesics": {
        "short_order": (1.9, 2.1),
        "long_order": (-0.3, 0.3),
        "default_share": (0, 0.06),
        "lattice_default": (0, 0.001),
        "random_sample_default": (0, 0.01),
        "random_sample_paper": (0.3, 0.8),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
def test_the_recorded_numbers(report, name):
    numbers = report(name).numbers
    for key, (least, most) in EXPECTED[name].items():
        assert least <= numbers[key] <= most, key


def test_neighbourhoods_agree_with_the_papers_graph():
    points = tight_sample("sphere", 0.3).points
    balls, graph = theorems.neighborhoods(points, 2.5), wb.AdaptiveGraph(2.5).fit(points)
    pairs = {frozenset((row, other)) for row, ball in enumerate(balls) for other in ball}
    assert pairs == set(map(frozenset, zip(*graph.adjacency_.nonzero(), strict=True)))


def test_the_angles_of_an_octahedron():
    corners = np.vstack([np.eye(3), -np.eye(3)])
    tangents = np.linalg.svd(corners[:, None])[2][:, 1:]
    sample = Sample(corners, np.zeros(6, int), np.full(6, 2), tangents=tangents)
    # Each edge dips 45° below the tangent plane, so the best line is the normal.
    assert theorems.angles(sample, 1.1) == pytest.approx((45, 45), abs=2)


def test_the_stretch_of_a_triangular_lattice():
    lattice = lattice_sample(0.2)
    stretch = theorems.stretch(wb.Geodesics("graph", c=1.5).fit(lattice.points), lattice)
    assert (stretch.short, stretch.long) == pytest.approx((0, 100 * (2 / np.sqrt(3) - 1)), abs=1e-6)


def test_agreement_ignores_true_outliers_and_the_names_of_pieces():
    truth = np.array([0, 0, 1, 1, -1])
    assert theorems.agreement(np.array([1, 1, 0, 0, 0]), truth) == 1
    assert theorems.agreement(np.array([0, 0, 0, 1, -1]), truth) < 1
