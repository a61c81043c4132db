"""The figure by which a fitted estimator displays itself."""

from typing import Any

import plotly.graph_objects as go

from workbench.figures.distances import geodesic
from workbench.figures.fits import fit
from workbench.figures.flats import dimensions
from workbench.figures.graphs import pieces


def show(estimator: Any) -> go.Figure:
    """The natural picture of a fitted estimator."""
    if hasattr(estimator, "curves_"):
        return fit(estimator)
    if hasattr(estimator, "dimension_pw_"):
        return dimensions(estimator)
    if hasattr(estimator, "radii_"):
        return pieces(estimator)
    if hasattr(estimator, "labels_"):
        return geodesic(estimator, source=int((estimator.labels_ == 0).argmax()))
    raise ValueError(f"There is nothing to show of this {type(estimator).__name__}. Fit it first.")
