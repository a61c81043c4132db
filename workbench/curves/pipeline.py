"""The stages in order: what the data say, then the curves drawn from that."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench._arrays import Floats, Ints, norms
from workbench.curves.bridging import bridge, cut_at_gaps
from workbench.curves.clutter import Sites, find_sites
from workbench.curves.directions import direction_tensors
from workbench.curves.energy import Energy
from workbench.curves.evolve import evolve
from workbench.curves.field import Field, build_field
from workbench.curves.front import Front, Strand
from workbench.curves.given_start import enclosing_arc, start_along, start_enclosing
from workbench.curves.grading import graded_mesh
from workbench.curves.junctions import merge_crossings, rejoin
from workbench.curves.mesh import Mesh
from workbench.curves.polyline import Polyline
from workbench.curves.projection import members, nearest_along_surface
from workbench.curves.refine import NODE_SPACING, refine
from workbench.curves.sample import Sample
from workbench.curves.skeleton import ON_CREST, Skeleton
from workbench.curves.start import start_between, start_from_data
from workbench.surfaces import Surface

# Points within a quarter of a bandwidth of each other move a curve as their centroid does.
POOLING = 0.25
# Half the data's greatest pull: two sides of a neck meet, but a front cannot leak through a gap.
SQUEEZE = 2.0
# At this alignment, refinement weighs the aligned curve and the data equally.
EQUAL_LOYALTY = 0.1


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the data say at one bandwidth, whatever curves are then asked for."""

    surface: Surface
    sample: Sample
    sites: Sites
    field: Field

    @classmethod
    def gather(
        cls, surface: Surface, sample: Sample, bandwidth: float, landmarks: Floats, mesh: Mesh | None = None
    ) -> "Evidence":
        """`landmarks` are further points that the mesh must resolve, unless `mesh` is given."""
        sample = sample.pooled(sample.cells(POOLING * bandwidth))
        sites = find_sites(surface, sample, bandwidth)
        mesh = mesh or graded_mesh(
            surface, np.vstack([sites.sample.points[sites.signal], landmarks]), bandwidth
        )
        return cls(surface, sample, sites, build_field(mesh, sites))

    @cached_property
    def skeleton(self) -> Skeleton:
        return Skeleton(self.surface, self.sites, self.field)

    @cached_property
    def homes(self) -> Ints:
        return self.field.mesh.locate(self.sample.points)

    @cached_property
    def directions(self) -> Floats:
        return direction_tensors(self.surface, self.sites, self.field.mesh)

    @cached_property
    def size(self) -> float:
        """The length that counts as 1 in the energy: the surface's size or, on a plane, the data's."""
        if np.isfinite(self.surface.size):
            return self.surface.size
        points = self.sites.sample.points[self.sites.signal]
        return float(norms(points - points.mean(axis=0)).max())

    def without_strays(self) -> "Evidence":
        """The same, less any clump that belongs to no ridge, on which an arriving front would snag."""
        mesh, network = self.field.mesh, self.skeleton.network()
        if not network.any():
            return self
        on_ridges = mesh.edges[network, 0]
        distances = mesh.spread(on_ridges, np.zeros(len(on_ridges)))[0][mesh.locate(self.sites.sample.points)]
        sites = replace(self.sites, signal=self.sites.signal & (distances < 5 * self.field.bandwidth))
        return Evidence(self.surface, self.sample, sites, build_field(mesh, sites))


@dataclass(frozen=True, eq=False)
class Request:
    """The curves asked for, in embedded points. A `start` of curves replaces the named ones."""

    topology: str
    start: str | list[Polyline]
    ends: Floats | None
    alignment: float
    bridge_gaps: bool
    refine: bool

    def landmarks(self, dimension: int) -> Floats:
        """The points of the request, which the mesh must cover."""
        given = [] if isinstance(self.start, str) else [line.points for line in self.start]
        return np.vstack([np.empty((0, dimension)), *given, *([] if self.ends is None else [self.ends])])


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
    lines: list[Polyline] = []

    def run(
        steps: Generator[tuple[list[Strand], float], None, Front], stage: str
    ) -> Generator[Frame, None, Front]:
        nonlocal lines
        while True:
            try:
                strands, value = next(steps)
            except StopIteration as finished:
                last: Front = finished.value
                return last
            lines = [strand.line for strand in strands]
            yield Frame(lines, value, stage, left_out)

    if front.inside is not None:
        squeeze = SQUEEZE * evidence.skeleton.empty / evidence.field.data_term
        front = yield from run(evolve(front, energy, squeeze), "flow")
    front = yield from run(evolve(front, energy), "flow")
    if request.alignment:
        energy = replace(energy, alignment=request.alignment, directions=evidence.directions)
        yield from run(evolve(front, energy), "alignment")
    if request.ends is not None:  # an overshooting start sheds loops on its way in
        lines = [line for line in lines if not line.closed]
    lines = _finish(evidence, request, lines)
    stage = "refinement" if request.refine else "alignment" if request.alignment else "flow"
    yield Frame(lines, energy.of([_as_strand(evidence.field.mesh, line) for line in lines]), stage, left_out)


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
    return start_along(evidence.surface, field.mesh, start, ends), 0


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
        owners[~(distances < 15 * h)] = -1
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
    return rejoin(surface, stretches, h)


def _as_strand(mesh: Mesh, line: Polyline) -> Strand:
    homes = mesh.locate(line.points)
    return Strand(line, np.column_stack([homes, homes]), np.zeros(len(homes)))
