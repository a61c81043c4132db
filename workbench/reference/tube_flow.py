"""The level-set principal flow on a Cartesian grid, as Liu et al. published it."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from workbench._arrays import Floats, norms
from workbench._display import ShowsItself
from workbench.curves.mesh import Mesh
from workbench.curves.results import Curve, Step
from workbench.reference.checks import check_points
from workbench.reference.descent import descend
from workbench.reference.directions import centred_directions, printed_directions
from workbench.reference.distance import geodesic_distance, smoothed_distance
from workbench.reference.intersection import pinned, zero_curves, zero_surface
from workbench.reference.starts import enclosing_start, open_start
from workbench.reference.tube import Tube
from workbench.surfaces import Surface
from workbench.surfaces.base import require_positive

# The paper's exponent p. Its experiments state none; this is the one in its Figure 8.
POWER = 2
# A stage has converged when its energy changes by less than this share from one frame to the next.
ITERATIONS_PER_FRAME, TOLERANCE = 50, 1e-3

VANISHED = (
    "TubeFlow's curve shrank to nothing, which is the energy's global minimum. It holds only on loops "
    "that separate the surface and are several cells wide. Give ends, lower dx, or use PrincipalFlow."
)


class TubeFlow(ShowsItself, BaseEstimator):
    """Algorithms 1 to 3 of Liu, Yao, Leung and Chan (2017), with the errata in docs/papers.md.

    Lengths are in units of `surface.size`, so that the paper's values suit a surface of any size.

    Parameters
    ----------
    surface : Surface
        A surface in three dimensions.
    dx : float
        The grid spacing. Halving it makes a fit about four times slower.
    alignment : float
        The weight λ of the second stage, which is skipped if it is 0.
    ends : two points, optional
        Fit one open curve between these.
    smoothing : float
        The σ of equation (11), in cells.
    radius : float
        The δ of equation (12), within which points decide the principal direction.
    centred : bool
        Whether to correct equation (12). If not, it is used as printed.
    max_iter : int
        The most iterations in each stage.

    Attributes
    ----------
    curves_ : list of Curve
        Longest first. Empty if the curve vanished, and then `reason_` says so.
    history_ : list of Step
        One for every 50 iterations.
    n_iter_ : dict
        The iterations taken in each stage.
    points_
        The input, in the surface's embedding.
    """

    def __init__(
        self,
        surface: Surface,
        dx: float = 0.05,
        alignment: float = 0.01,
        ends: ArrayLike | None = None,
        smoothing: float = 0.5,
        radius: float = 0.2,
        centred: bool = True,
        max_iter: int = 10_000,
    ) -> None:
        self.surface = surface
        self.dx = dx
        self.alignment = alignment
        self.ends = ends
        self.smoothing = smoothing
        self.radius = radius
        self.centred = centred
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        embedded = check_points(self.surface, X)
        self._check_parameters(embedded)
        points, ends = embedded / self.surface.size, self._scaled_ends()

        tube = Tube.around(self.surface, embedded, self.dx)
        d = smoothed_distance(tube, geodesic_distance(tube, points), self.smoothing * self.dx)
        p = (centred_directions if self.centred else printed_directions)(tube, points, self.radius)
        phi, rho = enclosing_start(tube, points) if ends is None else open_start(tube, points, ends)
        mesh = zero_surface(tube)

        history, self.n_iter_ = [], {}
        stages = {"flow": 0.0, "alignment": self.alignment} if self.alignment else {"flow": 0.0}
        for stage, alignment in stages.items():
            energies = self._until_steady(descend(tube, phi, rho < 0, d, p, POWER, alignment))
            steps = [Step(self._curves(tube, mesh, phi, rho), energy, stage) for energy in energies]
            history += steps
            self.n_iter_[stage] = ITERATIONS_PER_FRAME * max(len(steps) - 1, 0)

        self.points_, self.history_, self.curves_ = embedded, history, self._curves(tube, mesh, phi, rho)
        self.reason_ = None if self.curves_ else VANISHED
        if self.reason_:
            warnings.warn(self.reason_, stacklevel=2)
        return self

    def _until_steady(self, energies: Iterator[float]) -> Iterator[float]:
        """The energy at each frame, until it stops changing or the curve vanishes."""
        previous = np.inf
        for frame, energy in enumerate(islice(energies, 0, None, ITERATIONS_PER_FRAME)):
            yield energy
            if abs(energy - previous) < TOLERANCE * energy:
                return
            if frame * ITERATIONS_PER_FRAME >= self.max_iter:
                message = (
                    f"The energy was still changing after max_iter={self.max_iter} iterations. Raise it."
                )
                warnings.warn(message, ConvergenceWarning, stacklevel=3)
                return
            previous = energy

    def _curves(self, tube: Tube, mesh: Mesh, phi: Floats, rho: Floats) -> list[Curve]:
        surface = self.surface
        lines = sorted(zero_curves(tube, mesh, phi, rho), key=lambda line: -line.length)
        arcs = [line for line in lines if not line.closed]
        if arcs and (ends := self._scaled_ends()) is not None:
            # Any other arc is a sliver along ρ = 0, where the moving nodes meet the fixed ones.
            lines = [
                pinned(line, ends, self.dx) if line is arcs[0] else line
                for line in lines
                if line.closed or line is arcs[0]
            ]
        return [Curve.on(surface, surface.project(surface.size * line.points), line.closed) for line in lines]

    def _check_parameters(self, points: Floats) -> None:
        require_positive(dx=self.dx, smoothing=self.smoothing, radius=self.radius, max_iter=self.max_iter)
        if not 0 <= self.alignment < np.inf:
            raise ValueError(f"alignment is the weight λ: finite and 0 or more, not {self.alignment!r}.")
        if points.shape[1] != 3:
            raise ValueError(
                f"TubeFlow needs a surface in three dimensions, not {self.surface!r}. Use PrincipalFlow."
            )

    def _scaled_ends(self) -> Floats | None:
        if self.ends is None:
            return None
        ends = self.surface.embed(self.ends) / self.surface.size
        if len(ends) != 2 or norms(ends[1] - ends[0]) < 2 * self.dx:
            raise ValueError(f"ends must be two points at least two cells apart, not {self.ends!r}.")
        return ends
