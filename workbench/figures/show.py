"""The figure by which a fitted estimator displays itself."""

from typing import Any

import plotly.graph_objects as go

from workbench.figures.fits import fit


def show(estimator: Any) -> go.Figure:
    """The natural picture of a fitted estimator."""
    if hasattr(estimator, "curves_"):
        return fit(estimator)
    raise ValueError(f"There is nothing to show of this {type(estimator).__name__}. Fit it first.")
