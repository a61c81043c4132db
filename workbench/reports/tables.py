"""Tables for reports, with their numbers rounded for reading."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.reports.templating import written

MAX_ROWS = 20


def table(columns: Mapping[Any, Mapping[Any, Any]]) -> pd.DataFrame:
    """`{column: {row: value}}` as a table of text. Blanks and NaN become dashes."""
    return pd.DataFrame(columns, dtype=object).map(lambda value: written(None if pd.isna(value) else value))


def curve_table(flow: Any, X: ArrayLike, band: Any = None) -> pd.DataFrame:
    """A row for each of the longest curves of a fit to `X`."""
    nearest, _, offset = flow.transform(X).T
    unit = flow.surface.unit_label
    rows = {}
    for index, curve in enumerate(flow.curves_[:MAX_ROWS]):
        own = (nearest == index) & ~flow.outliers_
        first, last = (", ".join(f"{value:.4g}" for value in curve.points[end]) for end in (0, -1))
        rows[index] = {
            "Shape": "closed" if curve.closed else "open",
            "From": first,
            "To": None if curve.closed else last,
            f"Length{unit}": curve.length,
            "Points": own.sum(),
            f"Median offset{unit}": np.median(np.abs(offset[own])) if own.any() else None,
        }
        if band is not None:
            rows[index][f"Band half-width{unit}"] = np.median(band.half_width[index])
    return table(rows).T.rename_axis(columns="Curve")


def piece_table(dimension: Any) -> pd.DataFrame:
    """A row for each of the largest pieces, from a fitted `LocalDimension`."""
    rows = {}
    for label, overall in enumerate(dimension.component_dimensions_[:MAX_ROWS]):
        own = dimension.dimension_pw_[dimension.labels_ == label]
        agreeing = 100 * np.mean(own == round(overall))
        rows[label] = {"Points": len(own), "Dimension": overall, "Points of that dimension (%)": agreeing}
    return table(rows).T.rename_axis(columns="Piece")
