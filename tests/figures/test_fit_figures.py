"""Figures of fits: what is drawn, and where."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import figures
from workbench.datasets import make_curves
from workbench.figures import history, style


def fitted(name, n=400, **options):
    sample = make_curves(name, n)
    return sample, wb.PrincipalFlow(sample.surface, **options).fit(sample.points)


def named(figure, name):
    [trace] = figure.select_traces({"name": name})
    return trace


def positions(trace):
    return np.column_stack([trace[axis] for axis in "xyz" if axis in trace])


@pytest.mark.parametrize("name", ["ellipse", "torus-knot", "plane-ellipse"])
def test_a_loop_is_drawn_closed_and_where_it_is(name):
    sample, flow = fitted(name)
    figure = figures.fit(flow, truth=sample.curves)
    [curve] = flow.curves_
    assert positions(named(figure, "Fit"))[:-1] == pytest.approx(
        curve.points[[*range(len(curve.points)), 0]], abs=0.02
    )
    assert len(named(figure, "Truth").x) > len(sample.curves[0].points)


def test_a_line_is_broken_at_the_seam_of_a_flat_torus():
    _, flow = fitted("flat-torus-wave", n=1000)
    assert np.nanmax(np.abs(np.diff(positions(named(figures.fit(flow), "Fit")), axis=0))) < 1


def test_outliers_are_apart_and_colours_follow_their_rows():
    sample, flow = fitted("ellipse-outliers")
    figure = figures.fit(flow, color=pd.Series(sample.points[:, 0], name="<b>x"))
    data = named(figure, "Data")
    assert len(named(figure, "Outliers").x) == flow.outliers_.sum() > 0
    assert data.marker.color == pytest.approx(data.x, abs=0.01)
    assert data.marker.colorbar.title.text == "&lt;b&gt;x"


def test_a_large_sample_is_thinned_and_says_so():
    _, flow = fitted("plane-ellipse", n=30_000)
    assert len(named(figures.fit(flow), "Data (20,000 of 30,000 drawn)").x) <= style.MAX_POINTS


def test_junctions_are_marked():
    _, flow = fitted("y", n=1500, topology="network")
    assert positions(named(figures.fit(flow), "Junctions")) == pytest.approx(flow.junctions_, abs=0.03)


def test_a_band_flanks_the_curve_and_is_shaded_in_the_profile():
    sample, flow = fitted("plane-ellipse")
    band = wb.bootstrap(flow, sample.points, n_resamples=20)
    for edge in np.split(positions(named(figures.fit(flow, band=band), "95% band")), 2):
        assert edge[0] == pytest.approx(edge[-2])  # closed, and then the break before the next
    shade = named(figures.profile(flow, sample.points, band=band), "95% band")
    assert max(shade.y) == -min(shade.y) == band.half_width[0].max()


def test_a_profile_lays_curves_end_to_end_and_frames_the_inliers():
    sample = make_curves("two-circles", 600, outliers=0.1)
    flow = wb.PrincipalFlow(sample.surface).fit(sample.points)
    figure = figures.profile(flow, sample.points)
    assert max(named(figure, "Data").x) == pytest.approx(sum(c.length for c in flow.curves_), rel=0.02)
    assert np.abs(figure.layout.yaxis.range).max() < 6 * sample.noise


def test_a_fit_with_no_curve_still_shows_its_points_and_hides_no_legend():
    _, found = fitted("plane-ellipse")
    with pytest.warns(UserWarning, match="No curve"):
        empty = wb.PrincipalFlow(wb.Plane()).fit(np.random.default_rng(0).random((500, 2)))
    assert len(named(figures.fit(empty), "Fit").x) == 0
    assert not figures.evolution(empty).frames
    legend = [trace.name for trace in figures.compare({"a": empty, "b": found}).data if trace.showlegend]
    assert sorted(legend) == ["Data", "Fit", "Outliers"]


def test_an_animation_runs_from_the_first_step_to_the_result(monkeypatch):
    monkeypatch.setattr(history, "MAX_FRAMES", 10)
    _, flow = fitted("two-circles", start="enclosing")
    figure = figures.evolution(flow)
    assert len(figure.frames) == len(figure.layout.sliders[0].steps) == 10
    assert np.isnan(figure.frames[0].data[0].x).sum() == 1
    np.testing.assert_array_equal(figure.frames[-1].data[0].x, named(figures.fit(flow), "Fit").x)


def test_energies_have_a_line_for_each_stage():
    _, flow = fitted("ellipse", alignment=0.01)
    traces = figures.energies(flow).data
    assert [trace.name for trace in traces] == ["flow", "alignment", "refinement"]
    assert [y for trace in traces for y in trace.y] == [step.energy for step in flow.history_]
    assert figures.energies(flow, relative=True).data[0].y[0] == 1


def test_a_chart_takes_labels_as_text_and_spaces_its_logarithmic_ticks():
    figure = figures.plot({"<i>%{x}": ([1, 1e6], [0.02, 1])}, log="xy", dashed=["<i>%{x}"])
    assert (figure.data[0].name, figure.data[0].line.dash) == ("&lt;i&gt;%&#123;x}", "dash")
    assert (figure.layout.xaxis.dtick, figure.layout.yaxis.dtick) == (None, "D2")


def test_a_fitted_estimator_displays_as_its_figure():
    _, flow = fitted("ellipse")
    assert named(figures.show(flow), "Fit")
    assert "text/html" in wb.PrincipalFlow(wb.Sphere())._repr_mimebundle_()


@pytest.mark.parametrize("draw", [figures.fit, figures.show])
def test_an_unfitted_estimator_is_refused(draw):
    with pytest.raises(ValueError, match="Fit it first"):
        draw(wb.PrincipalFlow(wb.Sphere()))


def test_colours_must_match_the_points():
    sample = wb.datasets.make_curves("ellipse", 100)
    with pytest.raises(ValueError, match="one value for each of the 100 points"):
        wb.figures.fit(wb.PrincipalFlow(sample.surface).fit(sample.points), color=[1, 2])
