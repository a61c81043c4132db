"""Names for the array types used throughout, and the row-wise operations that NumPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def dots(a: Floats, b: Floats) -> Floats:
    """The dot product of each row of `a` with the same row of `b`."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def norms(vectors: Floats) -> Floats:
    return np.sqrt(dots(vectors, vectors))


def totals(labels: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values that have each label, for at least `count` labels."""
    return np.bincount(labels, values, count).astype(float, copy=False)


def unit(vectors: Floats) -> Floats:
    """Rows scaled to length one; a zero row stays zero."""
    lengths = norms(vectors)[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)
