"""Scans and photographs whose dimension and pieces are known."""

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import workbench as wb

pytestmark = pytest.mark.reference_data


@pytest.mark.parametrize("name", ["stanford_bunny.obj", "spot.obj"])
def test_a_scan_is_one_surface(reference_data, name):
    lines = (reference_data / "clouds" / name).read_text().splitlines()
    fit = wb.LocalDimension().fit(np.loadtxt([line[2:] for line in lines if line.startswith("v ")]))
    assert np.mean(fit.dimension_pw_ == 2) >= 0.99
    assert fit.component_dimensions_.tolist() == [2]


def test_the_faces_have_two_poses_and_a_light(reference_data):
    faces = np.load(reference_data / "clouds/isomap_faces_32x32.npz")
    assert round(wb.LocalDimension().fit(faces["X"]).dimension_) == 3
    layout = np.column_stack([wb.Geodesics().fit(faces["X"]).embed(3), np.ones(698)])
    truth = faces["T"].reshape(698, 3)
    unexplained = np.linalg.lstsq(layout, truth)[1] / (698 * truth.var(axis=0))
    assert unexplained.max() < 0.3


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_turning_objects_are_separate_loops(reference_data, metric):
    coil = loadmat(reference_data / "clouds/COIL20.mat")
    X = coil["X"] if metric == "euclidean" else cdist(coil["X"], coil["X"])
    fit = wb.LocalDimension(metric=metric).fit(X)
    assert round(fit.dimension_) in (1, 2)
    assert adjusted_rand_score(coil["Y"].ravel(), fit.labels_) >= 0.85
