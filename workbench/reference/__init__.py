"""The published methods, to compare against: Liu et al.'s grid scheme and the earlier traced flow."""

from workbench.reference.energy import arc, arc_energy, mismatch
from workbench.reference.traced_flow import TracedFlow
from workbench.reference.tube_flow import TubeFlow

__all__ = ["TracedFlow", "TubeFlow", "arc", "arc_energy", "mismatch"]
