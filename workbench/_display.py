"""How a fitted estimator appears as the last line of a notebook cell."""

from typing import Any


class ShowsItself:
    """A fitted estimator displays as its figure. List this before `BaseEstimator` among the bases."""

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not any(name.endswith("_") and not name.startswith("_") for name in vars(self)):
            return super()._repr_mimebundle_(**options)  # type: ignore[misc]
        from workbench import figures

        return {**figures.show(self)._repr_mimebundle_(**options), "text/plain": repr(self)}

    def _repr_html_(self) -> None:
        """Hide scikit-learn's diagram here, or notebooks would prefer it to the figure."""
