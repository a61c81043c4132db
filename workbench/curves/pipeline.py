"""Stages 6 to 8 in order: the curves drawn from the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench._arrays import Floats
from workbench.curves.bridging import bridge, cut_at_gaps
from workbench.curves.energy import Energy
from workbench.curves.evidence import Evidence
from workbench.curves.evolve import evolve
from workbench.curves.front import Front, Strand
from workbench.curves.given_start import enclosing_arc, start_along, start_enclosing
from workbench.curves.junctions import merge_crossings, rejoin
from workbench.curves.mesh import Mesh
from workbench.curves.polyline import FREE, PINNED, Polyline
from workbench.curves.projection import members, nearest_along_surface
from workbench.curves.refine import NODE_SPACING, refine
from workbench.curves.results import NoCurve
from workbench.curves.start import start_between, start_from_data
from workbench.curves.terrain import ON_CREST

# Half the data's greatest pull: two sides of a neck meet, but a front cannot leak through a gap.
SQUEEZE = 2.0
# At this alignment, refinement weighs the aligned curve and the data equally.
EQUAL_LOYALTY = 0.1
# Refinement looks at points within this many bandwidths: its corridor, and as far as it can move a curve.
CATCHMENT = 15.0
# A lone curve that ends up shorter than this many bandwidths has shrunk into a swarm.
SPECK = 5.0


@dataclass(frozen=True, eq=False)
class Request:
    """The curves asked for, in embedded points. A `start` of curves replaces the named ones."""

    topology: str
    start: str | list[Polyline]
    ends: Floats | None
    alignment: float
    bridge_gaps: bool
    refine: bool

    def landmarks(self, points: Floats) -> Floats:
        """The points of the request, which the mesh must cover as well as `points`."""
        given = [] if isinstance(self.start, str) else [line.points for line in self.start]
        return np.vstack([points[:0], *given, *([] if self.ends is None else [self.ends])])


@dataclass(frozen=True, eq=False)
class Frame:
    """The curves after one step. `left_out` is the share of the skeleton that they do not follow."""

    lines: list[Polyline]
    energy: float
    stage: str
    left_out: float


def draw_curves(evidence: Evidence, request: Request) -> Iterator[Frame]:
    """Every step of a fit; the last is its result."""
    if request.start != "data":
        evidence = evidence.without_strays()
    front, left_out = _start(evidence, request)
    energy = Energy(evidence.surface, evidence.field, evidence.size)
    legs: list[tuple[str, Energy, Floats | None]] = [("flow", energy, None)]
    if front.inside is not None:
        legs.insert(0, ("flow", energy, SQUEEZE * evidence.skeleton.empty / evidence.field.data_term))
    if request.alignment:
        legs.append(
            ("alignment", replace(energy, alignment=request.alignment, directions=evidence.directions), None)
        )
    for stage, energy, squeeze in legs:
        for state in evolve(front, energy, squeeze):
            yield Frame(state.lines, state.energy, stage, left_out)
        front = state.front

    lines = state.lines
    if request.ends is not None:  # a start that overshoots or crosses itself sheds loops on its way in
        between = [
            line
            for line in lines
            if line.joints == (PINNED, PINNED) and np.ptp(line.points[[0, -1]], 0).any()
        ]
        lines = between[:1]
    lines = _finish(evidence, request, lines)
    value = energy.of([_as_strand(evidence.field.mesh, line) for line in lines])
    yield Frame(lines, value, "refinement" if request.refine else stage, left_out)


def _start(evidence: Evidence, request: Request) -> tuple[Front, float]:
    field, ends, start = evidence.field, request.ends, request.start
    if start == "data":
        if ends is None:
            return start_from_data(evidence.skeleton, request.topology)
        return start_between(evidence.skeleton, ends), 0
    if isinstance(start, str):
        signal = evidence.sites.sample.points[evidence.sites.signal]
        if ends is None:
            return start_enclosing(field, signal), 0
        start = [enclosing_arc(field, signal, ends)]
    return start_along(evidence.surface, field, start, ends), 0


def _finish(evidence: Evidence, request: Request, lines: list[Polyline]) -> list[Polyline]:
    """From the flow's curves to the result: refined, bridged, and joined at their junctions."""
    surface, mesh, h = evidence.surface, evidence.field.mesh, evidence.field.bandwidth
    lines = merge_crossings(lines, h)
    groups = [[line] for line in lines]
    if request.bridge_gaps:
        skeleton, homes = evidence.skeleton, [mesh.locate(line.points) for line in lines]
        groups = [
            cut_at_gaps(line, skeleton.empty[at], skeleton.remoteness[at] < ON_CREST)
            for line, at in zip(lines, homes, strict=True)
        ]
    stretches = [stretch for group in groups for stretch in group]
    if request.refine:
        owners, arcs, distances = nearest_along_surface(mesh, stretches, evidence.homes)
        owners[~(distances < CATCHMENT * h)] = -1
        stretches = [
            refine(surface, stretch, evidence.sample[mine], arcs[mine], h, request.alignment / EQUAL_LOYALTY)
            for stretch, mine in zip(stretches, members(owners, len(stretches)), strict=True)
        ]
    else:
        stretches = [stretch.resampled(surface, NODE_SPACING * h) for stretch in stretches]
    if request.bridge_gaps:
        remaining = iter(stretches)
        regrouped = [
            ([next(remaining) for _ in group], line.closed) for group, line in zip(groups, lines, strict=True)
        ]
        stretches = bridge(surface, regrouped, NODE_SPACING * h, may_close=request.topology != "open")
    lines = [line for line in stretches if line.joints != (FREE, FREE) or line.length > SPECK * h]
    if not lines:
        raise NoCurve(f"at bandwidth {h:.3g} the points form swarms, and no band")
    return rejoin(surface, lines, h)


def _as_strand(mesh: Mesh, line: Polyline) -> Strand:
    homes = mesh.locate(line.points)
    return Strand(line, np.column_stack([homes, homes]), np.zeros(len(homes)))
