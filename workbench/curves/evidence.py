"""Stages 1 to 5 in order: what the data say, whatever curves are then asked for."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from workbench._arrays import Floats, Ints, Mask, norms
from workbench.curves.clutter import Sites, find_sites
from workbench.curves.directions import direction_tensors
from workbench.curves.field import Field, build_field
from workbench.curves.grading import graded_mesh
from workbench.curves.mesh import Mesh
from workbench.curves.results import NoCurve
from workbench.curves.sample import Sample, distinct
from workbench.curves.scale import choose_bandwidth
from workbench.curves.skeleton import Skeleton
from workbench.surfaces import Surface

# Points within a quarter of a bandwidth of each other move a curve as their centroid does.
POOLING = 0.25
# Fewer points than this cannot show that they form a band rather than a chance alignment.
FEWEST_POINTS = 10
# A second band gets a say in the bandwidth if it has this share of the points and this many times the width.
MANY, OTHER_WIDTH = 0.12, 2.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the data say at one bandwidth. The costlier parts wait until they are asked for."""

    surface: Surface
    sample: Sample
    sites: Sites
    field: Field

    @classmethod
    def gather(
        cls, surface: Surface, sample: Sample, bandwidth: float, landmarks: Floats, mesh: Mesh | None = None
    ) -> "Evidence":
        """`landmarks` are further points that the mesh must resolve, unless `mesh` is given."""
        sample = sample.pooled(surface, POOLING * bandwidth)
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
        return float(norms(points - points.mean(axis=0)).max(initial=self.field.bandwidth))

    @cached_property
    def on_ridges(self) -> Mask:
        """Which vertices lie on the band of a ridge of the skeleton."""
        return self.skeleton.bands(self.skeleton.network)

    @cached_property
    def unexplained(self) -> Sample:
        return self.sample[~self.on_ridges[self.homes]]

    def without_strays(self) -> "Evidence":
        """The same, less any clump that belongs to no ridge, on which an arriving front would snag."""
        signal = self.sites.signal & self.on_ridges[self.skeleton.homes]
        if not signal.any():
            return self
        sites = replace(self.sites, signal=signal)
        return Evidence(self.surface, self.sample, sites, build_field(self.field.mesh, sites))


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that the evidence depends on. A bandwidth of None is chosen from the data."""

    surface: Surface
    points: Floats
    weights: Floats
    bandwidth: float | None
    landmarks: Floats

    def equal(self, other: "Inputs | None") -> bool:
        return (
            other is not None
            and (self.surface, self.bandwidth) == (other.surface, other.bandwidth)
            and np.array_equal(self.points, other.points)
            and np.array_equal(self.weights, other.weights)
            and np.array_equal(self.landmarks, other.landmarks)
        )

    def gather(self) -> Evidence:
        sample = distinct(self.points, self.weights)
        if len(sample) < FEWEST_POINTS:
            raise ValueError(
                f"A curve needs at least {FEWEST_POINTS} distinct points with weight, but got {len(sample)}."
            )
        at = partial(Evidence.gather, self.surface, sample, landmarks=self.landmarks)
        if self.bandwidth:
            return at(self.bandwidth)

        # The first bandwidth suits most points. If the rest form a band of another width, meet it halfway.
        first = at(choose_bandwidth(self.surface, sample))
        rest, h = first.unexplained, first.field.bandwidth
        if len(rest) >= FEWEST_POINTS and rest.weights.sum() > MANY * len(sample):
            with suppress(NoCurve):
                ratio = choose_bandwidth(self.surface, rest) / h
                if max(ratio, 1 / ratio) > OTHER_WIDTH:
                    second = at(h * ratio**0.5)
                    if second.unexplained.weights.sum() < rest.weights.sum() / 2:
                        return second
        return first
