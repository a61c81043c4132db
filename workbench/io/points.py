"""The one reader of users' files."""

from pathlib import Path

import pandas as pd


def read_points(source: str | Path) -> pd.DataFrame:
    """Read a CSV file of points."""
    return pd.read_csv(source)
