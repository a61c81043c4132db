"""`PrincipalFlow`: checks what the user gave, runs the stages, and keeps the result."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from workbench._arrays import Floats, Mask, unit
from workbench._display import ShowsItself
from workbench.curves.checks import check_bandwidth, check_request, check_weights
from workbench.curves.directions import principal_directions
from workbench.curves.evidence import Evidence, Inputs
from workbench.curves.fitted import Fitted, arranged
from workbench.curves.junctions import meetings
from workbench.curves.mesh import Mesh
from workbench.curves.pipeline import draw_curves
from workbench.curves.polyline import Polyline
from workbench.curves.projection import project
from workbench.curves.results import Curve, NoCurve, Step
from workbench.surfaces import Surface

# A fit that leaves out more of the skeleton than this has missed a real branch.
NOTABLE_BRANCHING = 0.15


class PrincipalFlow(ShowsItself, TransformerMixin, BaseEstimator):
    """The curves that run through points on a surface.

    Parameters
    ----------
    surface : Surface
        Where the points lie. It sets their coordinates and the unit of every length.
    bandwidth : "auto" or float
        The scale below which structure is noise: about the half-width of the band of points.
    alignment : float
        The weight λ of following the data's local direction, as on a unit sphere.
    topology : "auto", "open", "closed" or "network"
        "auto" finds any number of separate loops and arcs; "network" also finds junctions.
    ends : two points, optional
        Fit one open curve, pinned at these.
    start : "data", "enclosing", or curves
        Start on the data's ridges, from one front round all of them, or from a `Curve`, a list
        of them, or an array of points (a loop, if its last point is next to its first).
    bridge_gaps : bool
        Carry curves across gaps along the data's direction, restoring missing corners.
    refine : bool
        Remove the flow's bias by fitting each curve to its points.
    warm_start : bool
        On a refit to the same points, reuse the stages whose parameters have not changed.

    Attributes
    ----------
    curves_ : list of Curve
        Longest first. Empty if there is no curve, and then `reason_` says why.
    bandwidth_ : float
    outliers_ : boolean array
        The rows that lie over four local standard deviations from every curve.
    history_ : list of Step
    junctions_, junction_branches_
        Each junction's position, and the indices of the curves that meet there.
    points_, mesh_, data_term_
        The input, the mesh, and d at its vertices, all in the surface's embedding.
    """

    _inputs: Inputs | None = None
    _evidence: Evidence | None = None
    _fitted: Fitted | None = None

    def __init__(
        self,
        surface: Surface,
        bandwidth: float | str = "auto",
        alignment: float = 0.0,
        topology: str = "auto",
        ends: ArrayLike | None = None,
        start: Any = "data",
        bridge_gaps: bool = False,
        refine: bool = True,
        warm_start: bool = False,
    ) -> None:
        self.surface = surface
        self.bandwidth = bandwidth
        self.alignment = alignment
        self.topology = topology
        self.ends = ends
        self.start = start
        self.bridge_gaps = bridge_gaps
        self.refine = refine
        self.warm_start = warm_start

    def fit(
        self,
        X: ArrayLike,
        y: None = None,
        sample_weight: ArrayLike | None = None,
        callback: Callable[[Step], bool | None] | None = None,
    ) -> Self:
        """Fit the curves. `callback` sees each step, and stops the fit there by returning True."""
        request, surface = check_request(self), self.surface
        points = surface.embed(X)
        weights = check_weights(sample_weight, len(points))
        inputs = Inputs(surface, points, weights, check_bandwidth(self.bandwidth), request.landmarks(points))
        evidence = self._evidence if self.warm_start and inputs.equal(self._inputs) else None
        frame, history, reason = None, [], None
        try:
            evidence = evidence or inputs.gather()
            for frame in draw_curves(evidence, request):
                history.append(Step(self._curves(frame.lines), frame.energy, frame.stage))
                if callback is not None and callback(history[-1]):
                    break
        except NoCurve as cause:
            frame, reason = None, f"No curve found: {cause}."

        self._names = list(getattr(X, "columns", ()))
        self._keep(inputs, evidence, arranged(surface, frame.lines, request.ends) if frame else [])
        self.history_, self.reason_ = history, reason
        if frame is None:
            warnings.warn(str(reason), stacklevel=2)
            return self
        history[-1] = Step(self.curves_, frame.energy, frame.stage)
        if self.topology == "auto" and frame.left_out > NOTABLE_BRANCHING:
            warnings.warn(
                f"The data branch, and these curves leave out {frame.left_out:.0%} of their length. "
                'Use topology="network" to follow every branch.',
                stacklevel=2,
            )
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """For each row: the nearest curve's index, the arc length along it, and the distance to its left."""
        return self._result().locate(self._embedded(X))

    def score(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of points spread evenly along the curves; `-inf` if there are none.

        A longer curve spreads its probability thinner, so wiggling toward points does not pay.
        """
        check_is_fitted(self)
        if not self.curves_:
            return -np.inf
        points = self._embedded(X)
        weights = check_weights(sample_weight, len(points))
        return float(np.average(self._result().log_likelihood(points), weights=weights))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray[Any, Any]:
        return np.array(["curve", "arc_length", "offset"], dtype=object)

    @property
    def outliers_(self) -> Mask:
        return self._result().outliers if self.curves_ else np.ones(len(self.points_), bool)

    def level_set(self, step: int = -1) -> Floats:
        """The distance from each vertex of `mesh_` to the curves at one step of `history_`."""
        self._result()
        lines = [
            Polyline(self.surface.embed(curve.points), curve.closed) for curve in self.history_[step].curves
        ]
        return np.abs(project(self.surface, self.mesh_, lines, self.mesh_.vertices)[2])

    def principal_directions(self) -> tuple[Floats, Floats]:
        """Embedded positions among the data, and the unit vector along which the data run at each."""
        self._result()
        assert self._evidence is not None
        positions, directions = principal_directions(self.surface, self._evidence.sites)
        return positions, unit(directions)

    def _embedded(self, X: Any) -> Floats:
        """Further points. A table with the fitted table's columns has them taken in the same order."""
        names = list(getattr(X, "columns", ()))
        reordered = names != self._names and set(names) == set(self._names)
        return self.surface.embed(X[self._names] if reordered else X)

    def _curves(self, lines: list[Polyline]) -> list[Curve]:
        return [Curve.on(self.surface, self.surface.project(line.points), line.closed) for line in lines]

    def _keep(self, inputs: Inputs, evidence: Evidence | None, lines: list[Polyline]) -> None:
        self._inputs, self._evidence, self._fitted = inputs, evidence, None
        self.points_, self.curves_ = inputs.points, self._curves(lines)
        if evidence is None:
            self.mesh_ = Mesh.of(*self.surface.coarse_mesh(inputs.points))
            self.bandwidth_ = inputs.bandwidth or np.nan
            self.data_term_: Floats = np.full(len(self.mesh_.vertices), np.nan)
        else:
            field = evidence.field
            self.mesh_, self.bandwidth_, self.data_term_ = field.mesh, field.bandwidth, field.data_term
            if lines:
                self._fitted = Fitted(
                    self.surface,
                    field.mesh,
                    field.bandwidth,
                    lines,
                    inputs.points,
                    inputs.weights,
                    evidence.sample,
                )
        junctions = sorted(meetings(lines).values())
        tips = [self.curves_[branch].points[end] for (branch, end), *_ in junctions]
        self.junctions_ = np.reshape(tips, (-1, len(self.surface.columns)))
        self.junction_branches_ = [tuple(branch for branch, _ in met) for met in junctions]

    def _result(self) -> Fitted:
        check_is_fitted(self)
        if self._fitted is None:
            raise ValueError(self.reason_)
        return self._fitted
