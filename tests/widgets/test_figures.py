"""The figures of clouds and of a flow's steps, without widgets."""

import numpy as np
import pytest
from scipy.spatial import Delaunay
from scipy.spatial.distance import pdist, squareform

import workbench as wb
from workbench import figures
from workbench.figures.flow_states import below

SPHERE = wb.datasets.make_cloud("sphere", 300).points


@pytest.fixture(scope="module")
def flow():
    return wb.PrincipalFlow(wb.Sphere()).fit(wb.datasets.make_curves("ellipse", n=300).points)


def test_a_mesh_is_cut_exactly_along_a_contour():
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    square = np.vstack([corners, np.random.default_rng(0).random((50, 2))])
    vertices, faces, values = below(square, Delaunay(square).simplices, square.sum(axis=1), 0.8)
    areas = np.linalg.det(vertices[faces[:, 1:]] - vertices[faces[:, :1]]) / 2
    assert areas.sum() == pytest.approx(0.8**2 / 2)
    np.testing.assert_allclose(values, vertices.sum(axis=1))


def test_a_projection_keeps_the_distances_within_a_subspace_of_three_dimensions():
    points = wb.datasets.make_cloud("torus", 200, ambient=40).points
    np.testing.assert_allclose(pdist(figures.Projection(points)(points)), pdist(points), atol=1e-9)


def test_a_far_cloud_keeps_its_detail_in_32_bits():
    dots = figures.pieces(wb.AdaptiveGraph().fit(SPHERE + 1e9), edges=False).data[0]
    np.testing.assert_allclose(pdist(np.c_[dots.x, dots.y, dots.z]), pdist(SPHERE), atol=1e-5)


def test_the_sweep_counts_the_pieces_of_the_papers_graph():
    line = figures.pieces_against_c(SPHERE).data[0]
    expected = [wb.AdaptiveGraph(c).fit(SPHERE).n_components_ for c in line.x[::6]]
    assert list(line.y[::6]) == expected


def test_principal_directions_run_along_the_curve(flow):
    [strokes] = figures.flow_state(flow, directions=True).select_traces({"name": "Principal directions"})
    tails, heads, _ = np.c_[strokes.x, strokes.y, strokes.z].reshape(-1, 3, 3).swapaxes(0, 1)
    across = [flow.transform(wb.Sphere().project(tips))[:, 2] for tips in (tails, heads)]
    assert np.median(np.abs(np.subtract(*across)) / np.linalg.norm(heads - tails, axis=1)) < 0.2


def test_distances_that_no_points_have_cannot_be_drawn_as_points():
    graph = wb.AdaptiveGraph(metric="precomputed").fit(squareform(pdist(SPHERE, "cityblock")))
    with pytest.raises(ValueError, match="No points have these distances"):
        figures.pieces(graph)


def test_an_unknown_colouring_or_step_is_refused(flow):
    with pytest.raises(ValueError, match="one of dimension, residual, not 'size'"):
        figures.dimensions(wb.LocalDimension().fit(SPHERE), color="size")
    with pytest.raises(ValueError, match="one of data term, level set, not 'size'"):
        figures.flow_state(flow, color="size")
    with pytest.raises(ValueError, match="no step 999"):
        figures.flow_state(flow, 999)
