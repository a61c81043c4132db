"""The energy of Liu et al., equation (3), and the step that lowers it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dptsv

from workbench._arrays import Floats, dots, norms, unit
from workbench.curves.field import Field
from workbench.curves.front import Strand
from workbench.curves.polyline import Polyline
from workbench.surfaces import Surface

# The exponent p. At 2 the curve cuts bends; at 8 it follows the noise.
POWER = 4
# The paper's γ₂ grows without bound as a curve aligns; this much misalignment per length caps it.
LEAST_MISALIGNMENT = 0.01
# Directions change over about this many bandwidths, which limits the step that the second term may take.
DIRECTION_SCALE = 4.0


@dataclass(frozen=True, eq=False)
class Energy:
    """(∫ dᵖ ds)^(1/p) + λ (∫ (n·p)² ds)^(1/2), with lengths in units of `size` so that λ has no unit.

    `directions` holds p pᵀ at each vertex, and is needed only when λ is not 0.
    """

    surface: Surface
    field: Field
    size: float
    alignment: float = 0.0
    directions: Floats | None = None

    def of(self, strands: list[Strand]) -> float:
        distance, misalignment, _ = self._integrals(strands)
        return float(distance ** (1 / POWER) + self.alignment * np.sqrt(misalignment))

    def descent(self, strands: list[Strand], pressure: Floats | None = None) -> list[Floats]:
        """A move for each point of each strand, along equation (7)'s normal velocity.

        `pressure`, given at the vertices, adds a velocity toward the side where it is positive.
        """
        ratio = 0.0
        if self.alignment:
            distance, misalignment, length = self._integrals(strands)
            gamma_1 = distance ** (1 / POWER - 1) / POWER
            gamma_2 = 0.5 / np.sqrt(misalignment + LEAST_MISALIGNMENT * length)
            ratio = self.alignment * gamma_2 / gamma_1
        return [self._step(strand, ratio, pressure) for strand in strands]

    def _step(self, strand: Strand, ratio: float, pressure: Floats | None) -> Floats:
        """Equation (7) divided by γ₁dᵖ, with its tension taken implicitly and a local time step.

        The time step makes the move a mean shift near the data, and about one cell far from them.
        """
        line, mesh = strand.line, self.field.mesh
        normals = line.normals(self.surface)
        d, cell = strand.interpolate(self.field.data_term), strand.interpolate(mesh.spacing)
        pull = -POWER / 2 * dots(strand.interpolate(self._slope), normals) / d**2
        if pressure is not None:
            near, far = strand.vertices.T
            left = np.sign(
                (pressure[far] - pressure[near]) @ dots(mesh.vertices[far] - mesh.vertices[near], normals)
            )
            pull += left * strand.interpolate(np.abs(pressure))
        velocity, tension = pull + line.curvature(normals), np.ones(len(d))
        inertia = np.maximum(POWER / d**2, np.abs(pull) / cell)
        if ratio:  # the two terms add only before that division
            cost = (d / self.size) ** POWER
            velocity = cost * velocity + ratio * self._aligning_velocity(strand, normals)
            tension = cost + 2 * ratio
            inertia = cost * inertia + ratio / (DIRECTION_SCALE * self.field.bandwidth) ** 2
        before, after = line.either_side(norms(line.steps))
        mass = (before + after) / 2
        tension_before, tension_after = line.either_side(self._on_segments(line, tension))
        springs = tension_after / after
        # A loop's wrap-around spring is left out of the off-diagonal: that damps the step, not its limit.
        shift = dptsv(mass * inertia + tension_before / before + springs, -springs[:-1], mass * velocity)[2]
        if not line.closed:
            shift[[0, -1]] = 0
        moves: Floats = np.clip(shift, -cell, cell)[:, None] * normals
        return moves

    def _aligning_velocity(self, strand: Strand, normals: Floats) -> Floats:
        """Minus the variation of ∫ (n·p)² ds = ∫ (tr Q − tᵀQt) ds, where Q = p pᵀ."""
        assert self.directions is not None
        line = strand.line
        tangents, q = unit(line.steps), self._on_segments(line, strand.interpolate(self.directions))
        qt = np.einsum("nij,nj->ni", q, tangents)
        flux = (np.trace(q, axis1=1, axis2=2) + dots(tangents, qt))[:, None] * tangents - 2 * qt
        (flux_before, flux_after), (before, after) = (
            line.either_side(flux),
            line.either_side(norms(line.steps)),
        )
        drift = np.einsum(
            "nijk,ni,nj,nk->n", strand.interpolate(self._direction_slope), normals, normals, normals
        )
        velocity: Floats = dots(flux_after - flux_before, normals) / ((before + after) / 2) - drift
        return velocity

    def _integrals(self, strands: list[Strand]) -> tuple[float, float, float]:
        """∫ dᵖ ds, ∫ (n·p)² ds and ∫ ds."""
        distance = misalignment = length = 0.0
        for strand in strands:
            line = strand.line
            ds = norms(line.steps) / self.size
            cost = (strand.interpolate(self.field.data_term) / self.size) ** POWER
            distance += float(ds @ self._on_segments(line, cost))
            length += ds.sum()
            if self.directions is not None:
                normals = line.normals(self.surface)
                across = np.einsum("nij,ni,nj->n", strand.interpolate(self.directions), normals, normals)
                misalignment += float(ds @ self._on_segments(line, across))
        return distance, misalignment, length

    @staticmethod
    def _on_segments(line: Polyline, per_point: Floats) -> Floats:
        path = np.concatenate([per_point, per_point[:1]]) if line.closed else per_point
        return (path[1:] + path[:-1]) / 2

    @cached_property
    def _slope(self) -> Floats:
        return self.field.mesh.gradient(self.field.data_term**2)

    @cached_property
    def _direction_slope(self) -> Floats:
        assert self.directions is not None
        entries = self.directions.reshape(len(self.directions), -1).T
        slopes = np.stack([self.field.mesh.gradient(entry) for entry in entries], axis=1)
        return slopes.reshape(*self.directions.shape, -1)
