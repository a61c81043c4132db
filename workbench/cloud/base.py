"""What the three cloud estimators have in common."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from workbench._arrays import Floats
from workbench._display import ShowsItself
from workbench.cloud.edges import Graph
from workbench.cloud.points import Cloud


class CloudEstimator(ShowsItself, BaseEstimator):
    metric: str
    n_jobs: int | None

    @property
    def points_(self) -> Floats | None:
        """The input rows. From precomputed distances, points that have them, or None if none do."""
        check_is_fitted(self)
        cloud = self.cloud_
        if not cloud.precomputed:
            return cloud.input
        return None if cloud.coordinates is None else cloud.coordinates[cloud.point_of] * cloud.unit

    def _read(self, X: ArrayLike | Cloud, *, merge_repeats: bool) -> Cloud:
        """The distinct points to work on."""
        self.cloud_ = X if isinstance(X, Cloud) else Cloud(X, self.metric, self.n_jobs)
        validate_data(self, X.input if isinstance(X, Cloud) else X, skip_check_array=True)
        self._cloud = self.cloud_.without_repeats() if merge_repeats else self.cloud_
        self.n_merged_ = len(self._cloud.point_of) - len(self._cloud)
        return self._cloud

    def _label_rows(self, graph: Graph) -> None:
        self.labels_ = graph.labels[self._cloud.point_of]

    def _point(self, row: int) -> int:
        check_is_fitted(self)
        return int(self._cloud.point_of[self._cloud.checked_rows([row])[0]])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def require_count(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def require_paper_radius(c: Any, k: Any) -> None:
    if not isinstance(c, Real) or not 1 <= float(c) < np.inf:
        raise ValueError(f"c must be a finite number, 1 or more, not {c!r}. Try 2.5.")
    require_count("k", k, 1)
