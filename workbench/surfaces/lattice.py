"""Lattices of nearly equilateral triangles, for surfaces that have two global coordinates."""

import numpy as np

from workbench._arrays import Floats, Ints

# Enough cells round the tighter circle of a torus that an edge turns through only 20°.
CELLS_ROUND = 18


def square_lattice(columns: int = 20, rows: int = 24) -> tuple[Floats, Ints]:
    """Vertices and triangles covering about -1..1 on both axes."""
    cells, faces = _staggered(columns, rows, wrap=False)
    return 2 * cells / np.array([columns - 0.5, rows - 1]) - 1, faces


def periodic_lattice(first_radius: float, second_radius: float) -> tuple[Floats, Ints]:
    """Pairs of angles and triangles that wrap round two circles of the given radii."""
    radii = np.array([first_radius, second_radius])
    columns, rows = CELLS_ROUND * radii / radii.min() * [1, 2 / np.sqrt(3)]
    counts = round(columns), 2 * round(rows / 2)  # staggered rows only wrap in pairs
    cells, faces = _staggered(*counts, wrap=True)
    return 2 * np.pi * cells / counts, faces


def _staggered(columns: int, rows: int, wrap: bool) -> tuple[Floats, Ints]:
    row, column = np.divmod(np.arange(rows * columns), columns)
    cells = np.column_stack([column + row % 2 / 2, row])
    if not wrap:
        inner = (row < rows - 1) & (column < columns - 1)
        row, column = row[inner], column[inner]
    a, b, c, d = ((row + up) % rows * columns + (column + on) % columns for up in (0, 1) for on in (0, 1))
    pairs = np.where(row % 2, [[a, b, d], [a, d, c]], [[a, b, c], [b, d, c]])
    return cells, pairs.transpose(0, 2, 1).reshape(-1, 3)
