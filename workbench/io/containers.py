"""Files that hold sheets or arrays: Excel, NumPy and MATLAB."""

import warnings
from collections.abc import Mapping
from io import BytesIO
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.io import names
from workbench.io.delimited import holds_numbers, read_delimited
from workbench.io.source import File

Part = TypeVar("Part")


def read_workbook(file: File, key: str | None, decimal: str | None) -> pd.DataFrame:
    sheets = pd.read_excel(
        BytesIO(file.read()), sheet_name=None, header=None, dtype=object, keep_default_na=False
    )
    # A sheet has titles, units and gaps just as a text table has.
    texts = {
        name: cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
        for name, cells in sheets.items()
    }
    tables = {name: text for name, text in texts.items() if holds_numbers(text)}
    return read_delimited(File(_choose(tables, key, "sheet").encode(), ".tsv"), "utf-8", decimal)


def read_numpy(file: File, key: str | None) -> pd.DataFrame:
    loaded = np.load(BytesIO(file.read()), allow_pickle=False)
    return _matrix(loaded) if isinstance(loaded, np.ndarray) else _variables(dict(loaded), key)


def read_matlab(file: File, key: str | None) -> pd.DataFrame:
    from scipy.io import loadmat, matlab

    stream = BytesIO(file.read())
    if matlab.matfile_version(stream)[0] == 2:
        raise ValueError("MATLAB's v7.3 format is not supported. Save it with save(..., '-v7').")
    variables = loadmat(stream, squeeze_me=True)
    return _variables(
        {name: value for name, value in variables.items() if isinstance(value, np.ndarray)}, key
    )


def _variables(arrays: dict[str, NDArray[Any]], key: str | None) -> pd.DataFrame:
    """One matrix of points, with every vector of the same length as a further column."""
    vectors = {name: a.ravel() for name, a in arrays.items() if a.ndim and a.size == len(a) > 1}
    matrices = {name: a for name, a in arrays.items() if a.ndim > 1 and name not in vectors}
    if key is None and vectors and (not matrices or names.names_a_position(vectors)):
        table, rows = pd.DataFrame(), max(map(len, vectors.values()))
    else:
        table = _matrix(_choose(matrices, key or ("X" if "X" in matrices else None), "array"))
        rows = len(table)
    return pd.concat(
        [table, pd.DataFrame({name: v for name, v in vectors.items() if len(v) == rows})], axis=1
    )


def _matrix(array: NDArray[Any]) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame(array.ravel())
    if array.ndim < 2 or array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(
            f"the array is {array.dtype} of shape {array.shape}. Save real numbers, a point to a row."
        )
    rows = array.reshape(len(array), -1)  # a stack of images is a point for each image
    if array.ndim == 2 and 2 <= len(rows) <= 3 < rows.shape[1]:
        warnings.warn(f"The array has shape {array.shape}: took each column as a point.", stacklevel=2)
        rows = rows.T
    return pd.DataFrame(rows.astype(float)).rename(columns=str)


def _choose(parts: Mapping[str, Part], key: str | None, kind: str) -> Part:
    if not parts:
        raise ValueError(f"there is no {kind} of points in it. Check that it was saved whole.")
    if key is None and len(parts) == 1:
        return next(iter(parts.values()))
    if key is None or key not in parts:
        problem = f"it holds several {kind}s" if key is None else f"it has no {kind} {key!r}"
        raise ValueError(f"{problem}. Set `key` to one of {names.listing(parts)}.")
    return parts[key]
