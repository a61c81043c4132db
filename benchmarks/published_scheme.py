"""The default fit against the published schemes, with each one's mean error in noise σ."""

from collections.abc import Iterator
from functools import partial

from timing import Case

import workbench as wb

DX = 0.025
POINTS = 500
SHAPES = ("ellipse", "star", "two-circles", "open-c")
TARGET = 100


def error(estimator, sample: wb.datasets.CurveSample) -> str:
    """Fits once, which also warms the kernels up."""
    measured = sample.error(estimator.fit(sample.points).curves_)
    return f"{measured.mean / sample.noise:.2f}σ" + ("" if measured.same_topology else ", wrong topology")


def cases() -> Iterator[Case]:
    for shape in SHAPES:
        sample = wb.datasets.make_curves(shape, POINTS, random_state=1)
        ours = wb.PrincipalFlow(sample.surface, ends=sample.ends)
        theirs = wb.reference.TubeFlow(sample.surface, dx=DX, ends=sample.ends)
        yield Case(
            f"PrincipalFlow, {shape}, {POINTS} points: {error(ours, sample)}",
            partial(ours.fit, sample.points),
            f"TubeFlow, dx = {DX}: {error(theirs, sample)}",
            partial(theirs.fit, sample.points),
            TARGET,
        )

    sample = wb.datasets.make_curves("open-c", POINTS, random_state=1)
    path = sample.curves[0].points
    references = {
        "TubeFlow, dx = 0.05": wb.reference.TubeFlow(sample.surface, ends=sample.ends),
        "TracedFlow from the true midpoint": wb.reference.TracedFlow(sample.surface, path[len(path) // 2]),
    }
    for name, flow in references.items():
        yield Case(f"{name}, open-c: {error(flow, sample)}", partial(flow.fit, sample.points))
