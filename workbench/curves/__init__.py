"""Principal curves on a surface, after Liu, Yao, Leung and Chan (2017)."""

from workbench.curves.results import Curve, Step

__all__ = ["Curve", "Step"]
