"""Principal curves on a surface, after Liu, Yao, Leung and Chan (2017).

`evidence` and then `pipeline` run the stages in order.
"""

from workbench.curves.bands import Band, bootstrap
from workbench.curves.estimator import PrincipalFlow
from workbench.curves.results import Curve, Step

__all__ = ["Band", "Curve", "PrincipalFlow", "Step", "bootstrap"]
