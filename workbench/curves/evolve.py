"""Stage 7: the level-set flow, from a start to a steady state."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench._arrays import Floats
from workbench.curves.energy import Energy
from workbench.curves.front import Front, Strand
from workbench.curves.polyline import Polyline
from workbench.curves.results import NoCurve

# The flow has settled when its energy falls by less than this share over PATIENCE steps.
SETTLED, PATIENCE = 2e-3, 3
# Enough for a front to cross a graded mesh several times.
MOST_STEPS = 400
# A loop shorter than this many bandwidths is a bubble pinched off the front.
SHORTEST_LOOP = 8.0


class State(NamedTuple):
    front: Front
    lines: list[Polyline]
    energy: float


def evolve(front: Front, energy: Energy, squeeze: Floats | None = None) -> Iterator[State]:
    """The front at each step, with its curves and their energy.

    `squeeze` is an inward speed at each vertex, for a front that has an inside.
    """
    energies: list[float] = []
    while True:
        strands = front.strands()
        curves = without_bubbles(strands, energy.field.bandwidth)
        energies.append(energy.of(curves))
        yield State(front, [strand.line for strand in curves], energies[-1])
        if has_settled(energies, PATIENCE if squeeze is None else 4 * PATIENCE):
            return
        pressure = (
            None if squeeze is None or front.inside is None else np.where(front.inside, squeeze, -squeeze)
        )
        front = front.advanced(strands, energy.descent(strands, pressure))


def has_settled(energies: list[float], patience: int) -> bool:
    earlier, lately = min(energies[:-patience], default=np.inf), min(energies[-patience:])
    return lately > (1 - SETTLED) * earlier or len(energies) >= MOST_STEPS


def without_bubbles(strands: list[Strand], bandwidth: float) -> list[Strand]:
    curves = [s for s in strands if not s.line.closed or s.line.length > SHORTEST_LOOP * bandwidth]
    if not curves:
        raise NoCurve(
            "the flow collapsed: its front enclosed no loop of data and shrank to nothing. "
            'Use start="data" with topology="auto", give the ends of an open curve, '
            "or lower alignment or bandwidth"
        )
    return curves
