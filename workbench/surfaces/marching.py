"""Triangles for the zero set of a function, from the coarsest grid that resolves it."""

from collections.abc import Callable, Iterator

import numpy as np

from workbench._arrays import Floats, Ints, dots
from workbench.surfaces import triangles

Field = Callable[[Floats], Floats]

# Nodes along each side of the grid, tried in turn.
GRIDS = (48, 96, 192, 288)
# Across a grid cell the normal turns by less than 120°, unless two sheets share the cell.
UNRESOLVED_COSINE = -0.5
# A knife edge or the tip of a cone is never resolved. This share of such edges is let through once
# a finer grid finds the same topology, or there is no finer grid.
UNRESOLVED_SHARE = 0.03
# Enough to place a vertex within a thousandth of a cell.
BISECTIONS = 10


def zero_set(psi: Field, normals: Field, box: Floats) -> tuple[Floats, Ints, float]:
    """Vertices and faces of `psi` = 0 in the box, and the longest side of the grid's cells."""
    topology = None
    for nodes in GRIDS:
        cell = np.ptp(box, axis=0) / (nodes - 1)
        vertices, faces = _marching_cubes(psi, box, nodes)
        if not len(faces):
            continue
        starts, ends = (normals(vertices)[side] for side in triangles.sides(faces))
        unresolved = np.mean(dots(starts, ends) < UNRESOLVED_COSINE)
        before, topology = topology, triangles.euler_characteristic(faces)
        if unresolved > (UNRESOLVED_SHARE if topology == before or nodes == GRIDS[-1] else 0):
            continue
        snug = np.clip([vertices.min(axis=0) - 2 * cell, vertices.max(axis=0) + 2 * cell], *box)
        if np.ptp(snug, axis=0).max() < np.ptp(box, axis=0).max() / 2:
            return zero_set(psi, normals, snug)
        return vertices, faces, float(cell.max())
    if len(faces):
        raise ValueError(
            f"The zero set of psi has sheets closer together than {cell.max():.3g}, the finest grid for "
            "these bounds. Tighten the bounds round the data, or give a MeshSurface."
        )
    values = np.array([psi(layer) for layer in _layers(box, GRIDS[0])])
    raise ValueError(
        f"psi has no zero set between {box[0].tolist()} and {box[1].tolist()}: it stays within about "
        f"{values.min():.3g}..{values.max():.3g}. Give bounds that fit the surface closely, and a psi "
        "that is negative on one side of it and positive on the other."
    )


def _layers(box: Floats, nodes: int) -> Iterator[Floats]:
    """The grid, a plane at a time, so that `psi` is never asked for millions of values at once."""
    xs, ys, zs = np.linspace(box[0], box[1], nodes).T
    ys, zs = np.repeat(ys, nodes), np.tile(zs, nodes)
    return (np.column_stack([np.full_like(ys, x), ys, zs]) for x in xs)


def _marching_cubes(psi: Field, box: Floats, nodes: int) -> tuple[Floats, Ints]:
    """Only the sign of `psi` is used, so it may be as steep, flat, large or small as it likes."""
    from skimage.measure import marching_cubes

    inside = np.array([psi(layer) < 0 for layer in _layers(box, nodes)]).reshape(nodes, nodes, nodes)
    if inside.all() or not inside.any():
        return np.empty((0, 3)), np.empty((0, 3), dtype=np.int64)
    # Unequal magnitudes break the tie on a cube face whose corners alternate in sign.
    cells, faces, *_ = marching_cubes(np.where(inside, np.float32(-2), np.float32(1)), 0)
    low, high = np.floor(cells).astype(int), np.ceil(cells).astype(int)
    low_inside = inside[tuple(low.T)][:, None]
    within, beyond = (
        np.clip(box[0] + np.where(low_inside, a, b) * np.ptp(box, axis=0) / (nodes - 1), *box)
        for a, b in ((low, high), (high, low))
    )
    for _ in range(BISECTIONS):
        middle = (within + beyond) / 2
        is_inside = (psi(middle) < 0)[:, None]
        within, beyond = np.where(is_inside, middle, within), np.where(is_inside, beyond, middle)
    return (within + beyond) / 2, faces.astype(np.int64)
