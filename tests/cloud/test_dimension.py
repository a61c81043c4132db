"""Dimension and tangents: the default on untidy samples, and the paper's test against brute force."""

import numpy as np
import pytest

import workbench as wb
from workbench._arrays import unit
from workbench.cloud import minmax, spectra
from workbench.datasets import CLOUDS, make_cloud, tight_sample


def placed(points, ambient, rng):
    return points @ np.linalg.qr(rng.normal(size=(ambient, points.shape[1])))[0].T


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize(("noise", "ambient"), [(0, None), (1, None), (2, 30)])
def test_each_point_gets_its_dimension(name, noise, ambient):
    sample = make_cloud(name, 4000, noise=noise, ambient=ambient, outliers=0.005)
    fit, on_shape = wb.LocalDimension().fit(sample.points), sample.labels >= 0
    assert np.mean(fit.dimension_pw_[on_shape] == sample.dimensions[on_shape]) > 0.99
    assert fit.dimension_ == np.argmax(np.bincount(sample.dimensions))
    assert fit.certain_
    assert fit.undecided_[fit.labels_ < 0].all()


def test_pieces_have_dimensions_of_their_own():
    assert wb.LocalDimension().fit(make_cloud("mixed", 3000).points).component_dimensions_.tolist() == [
        3,
        2,
        1,
    ]


def test_touching_parts_keep_their_dimensions():
    rng = np.random.default_rng(0)
    sizes = [400, 2000, 2500]
    low, high = [[1, 0, 0], [-4, -1, 0], [-1, -1, -1]], [[3, 0, 0], [-1, 1, 0], [1, 1, 1]]
    fit = wb.LocalDimension().fit(rng.uniform(np.repeat(low, sizes, axis=0), np.repeat(high, sizes, axis=0)))
    assert np.mean(fit.dimension_pw_ == np.repeat([1, 2, 3], sizes)) > 0.96


@pytest.mark.parametrize("dimension", [2, 3, 4, 6, 9])
@pytest.mark.parametrize("draw", ["random", "normal"])
def test_a_solid_is_solid_up_to_its_boundary(dimension, draw):
    fit = wb.LocalDimension().fit(getattr(np.random.default_rng(0), draw)(size=(1500, dimension)))
    assert (fit.dimension_pw_ == dimension).all()


@pytest.mark.parametrize(("name", "n", "noise"), [("3-sphere", 2500, 3), ("circle", 5000, 100)])
def test_thick_noise_in_few_columns_is_seen_through(name, n, noise):
    sample = make_cloud(name, n, noise=noise)
    assert np.mean(wb.LocalDimension().fit(sample.points).dimension_pw_ == sample.dimensions) > 0.95


@pytest.mark.parametrize("gap", [2, 3, 5])
def test_scan_lines_make_a_sheet(gap):
    assert (wb.LocalDimension().fit(np.mgrid[:100, :20].reshape(2, -1).T * [1, gap]).dimension_pw_ == 2).all()


def test_a_coil_that_could_be_a_scanned_cylinder_is_uncertain():
    t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    tight, open_ = (
        wb.LocalDimension().fit(np.c_[np.cos(5 * t), np.sin(5 * t), rise * t]) for rise in (1 / 3, 3)
    )
    assert not tight.certain_
    assert (open_.dimension_, open_.certain_) == (1, True)


@pytest.mark.parametrize("seed", range(3))
def test_the_tails_of_a_skewed_cloud_are_not_curves(seed):
    X = np.exp(np.random.default_rng(seed).normal(size=(2000, 2)))
    assert np.mean(wb.LocalDimension().fit(X).dimension_pw_ == 2) > 0.95


def test_a_trajectory_too_bent_for_any_flat_is_unrolled():
    times = np.arange(300)[:, None]
    bumps = np.exp(-(((times - times.T) / 1.5) ** 2))  # a spot that crosses a row of pixels
    assert wb.LocalDimension().fit(bumps).dimension_ == 1


def test_too_few_points_for_the_dimension_are_uncertain():
    rng = np.random.default_rng(0)
    for X in (unit(rng.normal(size=(100, 9))), rng.normal(size=(300, 200))):
        fit = wb.LocalDimension().fit(X)
        assert not fit.certain_
        assert fit.undecided_.all()


def test_dimension_against_scale_falls_from_the_noise_to_the_shape():
    profile = wb.LocalDimension().fit(make_cloud("circle", 5000, noise=10, ambient=3).points).by_scale()
    assert profile.dimension[0] > 2.3
    assert profile.dimension[-1] == pytest.approx(1, abs=0.1)
    assert (np.diff(profile.radius) > 0).all()


@pytest.mark.parametrize("method", ["auto", "minmax"])
def test_tangents_are_orthonormal_and_close_to_the_truth(method):
    sample = tight_sample(["ellipse", "sphere"], 0.1, ambient=12)
    found = wb.LocalDimension(method).fit(sample.points).tangents()
    np.testing.assert_allclose(found @ found.mT, sample.tangents @ sample.tangents.mT, atol=1e-9)
    errors = np.linalg.norm(found.mT @ found - sample.tangents.mT @ sample.tangents, 2, axis=(1, 2))
    assert np.median(errors) < {"auto": 0.002, "minmax": 0.05}[method]


def test_tangents_converge_at_second_order_or_better():
    errors = []
    for n in (500, 8000):  # a quarter of the spacing
        X = make_cloud("sphere", n).points
        errors.append(np.median(np.abs(wb.LocalDimension().fit(X).tangents(2) @ X[..., None])))
    assert errors[0] > 16 * errors[1]


@pytest.mark.parametrize("method", ["auto", "minmax"])
def test_one_flat_agrees_with_the_whole_fit(method):
    X = 5 * tight_sample("sphere", 0.2).points
    fit = wb.LocalDimension(method).fit(X)
    flat = fit.flat(7)
    assert flat.dimension == 2 == np.argmax(flat.scores <= flat.threshold) + 1
    np.testing.assert_allclose(flat.basis, fit.tangents()[7], atol=1e-9)
    assert len(flat.neighbors) == fit.n_neighbors_pw_[7]
    assert np.linalg.norm(flat.origin - X[7]) < 1
    assert flat.residuals[0] > 0.4 > flat.residuals[1] > flat.residuals[2] == 0


@pytest.mark.parametrize("shape", [(5, 9, 4), (5, 4, 9)])
def test_spectra_and_axes_match_the_singular_value_decomposition(shape):
    vectors = np.random.default_rng(0).normal(size=shape)
    _, values, axes = np.linalg.svd(vectors)
    shares = values**2 / np.sum(values**2, axis=1, keepdims=True)
    np.testing.assert_allclose(spectra.spectrum(vectors, 6), np.pad(shares, ((0, 0), (0, 2))))
    np.testing.assert_allclose(np.abs(np.sum(spectra.principal_axes(vectors, 3) * axes[:, :3], axis=2)), 1)


def test_the_certificates_bracket_the_best_flat_found_by_brute_force():
    rng = np.random.default_rng(0)
    directions = unit(rng.normal(size=(200, 8, 3)) * [1, 0.4, 0.2])
    found = minmax.certify(directions, 0.4)[0]
    cosines = np.abs(directions @ unit(rng.normal(size=(20_000, 3))).T)
    best = np.column_stack(
        [np.sqrt(1 - cosines.min(axis=1).max(axis=1) ** 2), cosines.max(axis=1).min(axis=1)]
    )
    assert (found.lower[:, :2] <= best + 1e-12).all()
    assert (best <= found.upper[:, :2] + 0.02).all()  # the spacing of the flats tried
    clear = (np.abs(best - 0.4) > 0.02).all(axis=1) & ~found.undecided
    assert clear.sum() > 100
    np.testing.assert_array_equal(found.dimensions[clear], 1 + np.sum(best[clear] > 0.4, axis=1))


def test_a_fit_whose_bounds_straddle_the_threshold_is_undecided():
    angles = np.arange(12) * np.pi / 12  # no line is within 82° of all, but the lower bound stops at 45°
    star = np.column_stack([np.cos(angles), np.sin(angles)])[None]
    assert minmax.certify(star, 0.8)[0].undecided.all()
    assert not minmax.certify(star, 0.6)[0].undecided.any()


@pytest.mark.parametrize("dimension", [5, 8, 15])
def test_higher_dimensions_in_a_large_space(dimension):
    rng = np.random.default_rng(dimension)
    X = placed(rng.normal(size=(2500, dimension)), 60, rng) + 0.01 * rng.normal(size=(2500, 60))
    assert wb.LocalDimension().fit(X).dimension_ == dimension
