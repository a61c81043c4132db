"""Local dimension and tangents, as an estimator."""

from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from workbench._arrays import Floats, Ints
from workbench.cloud import flatness, minmax
from workbench.cloud.base import CloudEstimator, require_choice, require_count, require_paper_radius
from workbench.cloud.edges import graph_of_neighborhoods, members, paper_neighborhoods
from workbench.cloud.pieces import default_graph
from workbench.cloud.points import Cloud
from workbench.cloud.spectra import DEFAULT_THRESHOLD, drops, residuals
from workbench.cloud.tangents import tangent_frames

CERTAIN_SHARE = 0.5  # of the points must have been decided
SCALE_SAMPLE = 300  # points that stand for the cloud in `by_scale`


class Flat(NamedTuple):
    """One point's fit. The first dimension whose score is at most the threshold is the one that fits."""

    neighbors: Ints  # rows
    origin: Floats
    basis: Floats  # orthonormal rows
    dimension: int
    residuals: Floats  # for dimension 1, 2, ...
    scores: Floats
    threshold: float


class ScaleProfile(NamedTuple):
    n_neighbors: Ints
    radius: Floats  # the median radius of a ball of that many
    dimension: Floats  # from how fast the radius grows with the count; noise raises it at small scales


class LocalDimension(CloudEstimator):
    """The dimension of a point cloud at each point, in each piece, and overall.

    Parameters
    ----------
    method : "auto" or "minmax"
        "minmax" is Giesen and Wagner's test, which needs a well-spaced sample without noise.
    n_neighbors : int, optional
        For "auto", the size of every neighbourhood; by default chosen for each point.
    threshold : float, optional
        How closely a flat must fit, between 0 and 1. For "auto" (0.55) it bounds the spread off the
        flat over the least spread along it; for "minmax" (0.4), the sine of any neighbour's angle.
    c, k : float, int
        For "minmax", a neighbourhood reaches `c` times as far as the `k`-th neighbour.
    metric, n_jobs
        As for `AdaptiveGraph`.

    Attributes
    ----------
    dimension_ : float
        That of most points: a whole number if a flat fits them, else an estimate from distances.
    certain_ : bool
        Whether most points were decided.
    dimension_pw_, undecided_, n_neighbors_pw_ : arrays (n,)
        Each row's dimension, whether that is only a best guess, and the size of its neighbourhood.
    labels_, component_dimensions_
        The piece of each row, and the dimension of each piece.
    residuals_, lower_bounds_ : arrays (n, candidates)
        Column l − 1 is the residual of the best l-flat, from 0 to 1: root-mean-square for "auto",
        and for "minmax" a bound on the largest sine from above and (only there) from below.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        n_neighbors: int | None = None,
        threshold: float | None = None,
        c: float = 2.5,
        k: int = 1,
        metric: str = "euclidean",
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.n_neighbors = n_neighbors
        self.threshold = threshold
        self.c = c
        self.k = k
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike | Cloud, y: None = None) -> Self:
        self._check_parameters()
        cloud = self._read(X, merge_repeats=self.method == "auto")
        rows = cloud.point_of
        self.lower_bounds_: Floats | None = None
        if self.method == "minmax":
            self.threshold_ = self.threshold or minmax.DEFAULT_THRESHOLD
            self._neighborhoods, radii = paper_neighborhoods(cloud, self.c, self.k)
            graph = graph_of_neighborhoods(cloud, self._neighborhoods, radii)
            found = minmax.minmax_dimensions(cloud, self._neighborhoods, self.threshold_)
            dimensions, undecided = found.dimensions.astype(float), found.undecided
            self._sizes, self._scores = np.diff(self._neighborhoods.indptr), found.upper
            self.residuals_, self.lower_bounds_ = found.upper[rows], found.lower[rows]
        else:
            self.threshold_ = self.threshold or DEFAULT_THRESHOLD
            self._neighborhoods, graph = None, default_graph(cloud)
            dimensions, undecided, _, self._sizes, spectra = (
                flatness.dimensions_at_scale(cloud, graph.labels, self.threshold_, self.n_neighbors)
                if self.n_neighbors
                else flatness.default_dimensions(cloud, graph, self.threshold_)
            )
            self.residuals_, self._scores = residuals(spectra)[rows], drops(spectra)

        inliers = ~graph.outliers
        self.dimension_ = flatness.typical_dimension(dimensions[inliers])
        self.certain_ = bool(np.mean(~undecided[inliers]) > CERTAIN_SHARE)
        self.component_dimensions_ = np.array(
            [flatness.typical_dimension(dimensions[piece]) for piece in members(graph.labels)]
        )
        self.dimension_pw_ = np.round(dimensions).astype(int)[rows]
        self.undecided_, self.n_neighbors_pw_ = undecided[rows], self._sizes[rows]
        self._label_rows(graph)
        return self

    def tangents(self, dimension: int | None = None) -> Floats:
        """A tangent basis for each row, shape (n, dimension, columns).

        By default each has its own dimension, and is padded with zero rows to the largest.
        """
        check_is_fitted(self)
        return self._frames(np.arange(len(self._cloud)), dimension)[self._cloud.point_of]

    def flat(self, row: int) -> Flat:
        """The neighbourhood of one row, and the flat fitted to it."""
        point, cloud = self._point(row), self._cloud
        basis = self._frames(np.array([point]), None)[0]
        if self._neighborhoods is None:
            around = cloud.neighbors_of(np.array([point]), self._sizes[point]).indices[0]
            origin = cloud.require_coordinates()[np.r_[point, around]].mean(axis=0)
        else:
            around, origin = self._neighborhoods[[point]].indices, cloud.require_coordinates()[point]
        return Flat(
            cloud.rows[around], origin * cloud.unit, basis, len(basis),
            self.residuals_[row], self._scores[point], self.threshold_,
        )  # fmt: skip

    def by_scale(self) -> ScaleProfile:
        """Dimension against scale: the count in a ball grows as its radius to this power."""
        check_is_fitted(self)
        cloud = self._cloud
        sample = cloud.spread(np.flatnonzero(self.labels_[cloud.rows] >= 0), SCALE_SAMPLE)
        distances = cloud.neighbors_of(sample, flatness.SCALES[-1]).distances
        counts = np.array([k for k in (6, *flatness.SCALES) if k <= distances.shape[1]], int)
        inner, outer = distances[:, counts // 3 - 1], distances[:, counts - 1]
        # On a random sample the mean log-radius grows by (1/j)/dimension from neighbour j to j + 1.
        expected = np.array([np.sum(1 / np.arange(k // 3, k)) for k in counts])
        growth = np.maximum(np.log(outer / inner).mean(axis=0), expected / cloud.offset_columns(len(cloud)))
        return ScaleProfile(counts, np.median(outer, axis=0) * cloud.unit, expected / growth)

    def _frames(self, points: Ints, dimension: int | None) -> Floats:
        cloud = self._cloud
        columns = cloud.require_coordinates().shape[1]
        dimensions = np.minimum(self.dimension_pw_[cloud.rows[points]], columns)
        if dimension is not None:
            require_count("dimension", dimension, 1)
            if dimension > columns:
                raise ValueError(f"A tangent of dimension {dimension} does not fit in {columns} columns.")
            dimensions[:] = dimension
        if self._neighborhoods is not None:
            return minmax.minmax_frames(cloud, self._neighborhoods, self.threshold_, points, dimensions)
        return tangent_frames(cloud, self.labels_[cloud.rows], points, dimensions, self._sizes[points])

    def _check_parameters(self) -> None:
        require_choice("method", self.method, ("auto", "minmax"))
        require_paper_radius(self.c, self.k)
        if self.n_neighbors is not None:
            require_count("n_neighbors", self.n_neighbors, 2)
        threshold: object = self.threshold
        if threshold is not None and not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
            raise ValueError(f"threshold must lie between 0 and 1, or be None, not {threshold!r}.")
