"""Dashboards: from a control's change until every figure is sent, at 5,000 points (target 200 ms).

Each repeat moves the control to a new value, so that nothing is answered from the run before.
The browser's drawing is not included.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
from timing import Case

from widgets import DimensionDashboard, FlowDashboard, GraphDashboard
from widgets.clouds import C_VALUES, NOISES
from widgets.dashboard import Dashboard

POINTS = 5000
NOTCHES = [*range(-6, 0), *range(1, 7)]  # from half the automatic value to twice it
ROWS = np.random.default_rng(0).permutation(POINTS)[:50].tolist()


def cases() -> Iterator[Case]:
    yield from _graph(_opened(GraphDashboard(), "Swiss roll with a hole"))
    yield from _dimension(_opened(DimensionDashboard(), "Ring, torus and ball"))
    yield from _flow(_opened(FlowDashboard(), "Sphere: star"))


def _graph(board: GraphDashboard) -> Iterator[Case]:
    yield from _moving(board, "noise", board.source.options["noise"], NOISES[:5])
    yield from _moving(board, "neighbours", board.n_neighbors.handle, NOTCHES)
    yield _doing(board, "click a point", board.select, ROWS)
    yield _doing(board, "click a second, for the path", lambda row: board.select(row, 0), ROWS)
    board.select()
    board.view.value = "map"
    yield from _moving(board, "noise, on the geodesic map", board.source.options["noise"], NOISES[:5])
    board.view.value, board.method.value = "cloud", "paper"
    yield from _moving(board, "c", board.c, C_VALUES[10:40])
    board.method.value = "nearest"
    yield from _moving(board, "k", board.k, range(5, 26))


def _dimension(board: DimensionDashboard) -> Iterator[Case]:
    yield from _moving(board, "noise", board.source.options["noise"], NOISES[:5])
    yield from _moving(board, "threshold", board.threshold.handle, [-3, -2, -1, 1, 2, 3])
    yield from _moving(board, "scale", board.scale.handle, NOTCHES)
    yield from _moving(board, "colour", board.color, ["residual", "dimension"])
    yield _doing(board, "click a point", board.select, ROWS)
    board.method.value = "minmax"
    yield from _moving(board, "c of the paper's test", board.c, C_VALUES[10:25])


def _flow(board: FlowDashboard) -> Iterator[Case]:
    yield from _moving(board, "noise", board.source.options["noise"], [0.01, 0.015, 0.03, 0.02])
    yield from _moving(board, "bandwidth", board.bandwidth.handle, [-3, -2, -1, 1, 2, 3])
    yield from _moving(board, "alignment", board.alignment, [0.003, 0.01, 0.02, 0.05, 0.1])
    yield from _moving(board, "step", board.player.step, range(4))
    board.color.value = "level set"
    yield from _moving(board, "step, with the level-set function", board.player.step, range(4))


def _opened(board: Any, example: str) -> Any:
    board.source.menu.value, board.source.options["n"].value = example, POINTS
    return board


def _moving(board: Dashboard, name: str, control: Any, values: Iterable[object]) -> Iterator[Case]:
    """One control, which is put back afterwards so that every row starts from the same state."""
    start = control.value
    yield _doing(board, name, lambda value: setattr(control, "value", value), values)
    control.value = start


def _doing(board: Dashboard, name: str, act: Callable[[Any], None], values: Iterable[object]) -> Case:
    """One action, timed until its view has been sent. A view that fails raises."""
    upcoming = cycle(values)

    def work() -> object:
        act(next(upcoming))
        return board.figure

    board.wait()
    work()
    return Case(f"{type(board).__name__}: {name}", work)
