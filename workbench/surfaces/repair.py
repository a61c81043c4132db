"""From triangles as files hold them to a welded, consistently wound mesh."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, Mask, dots, norms, unit
from workbench.surfaces import triangles

# Vertices nearer than this share of the mesh's extent are one: a few roundings in single precision.
WELD_TOLERANCE = 5e-7
# So are those nearer than this share of the shortest edge, as when parts were saved with few digits.
WELD_EDGE_SHARE = 1e-3
# A face whose height is under this share of its length has no direction worth trusting.
FLAT_FACE = 1e-9
# Each round halves the edges along a seam, so this joins patches up to a thousand times finer.
STITCH_ROUNDS = 10


def repaired(vertices: ArrayLike, faces: ArrayLike) -> tuple[Floats, Ints]:
    """The same surface with no repeated or unused parts, or a ValueError that says why there is none."""
    vertices, faces = _checked(vertices, faces)
    reach = _weld_reach(vertices, faces)
    faces = _welded(vertices, faces, reach)
    faces = faces[np.sort(np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1])]
    solid = has_area(vertices[faces])
    if not solid.any():
        raise ValueError("Every face of the mesh has zero area. Check the vertices and the face indices.")
    # A flat face with one neighbour on each side seals a crack; any other is debris.
    faces = faces[solid | (triangles.faces_per_edge(faces) == 2).all(axis=1)]
    vertices, faces = _stitched(vertices, faces, reach)
    _require_manifold(faces)
    return triangles.without_unused(vertices, _oriented(vertices, faces))


def has_area(corners: Floats) -> Mask:
    longest = norms(corners - np.roll(corners, 1, axis=1)).max(axis=1)
    solid: Mask = norms(triangles.area_vectors(corners)) > FLAT_FACE * longest**2
    return solid


def _checked(vertices: ArrayLike, faces: ArrayLike) -> tuple[Floats, Ints]:
    try:
        positions, indices = np.array(vertices, dtype=float), np.array(faces, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"vertices and faces must be tables of numbers with three columns: {error}"
        ) from error
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise ValueError(f"vertices must have one row of x, y, z each, but got shape {positions.shape}.")
    if indices.ndim != 2 or indices.shape[1] != 3 or not len(indices):
        raise ValueError(
            f"faces must have one row of three vertex indices each, but got shape {indices.shape}. "
            "Split polygons into triangles; for points without faces, use SampledSurface."
        )
    bad = ~((indices >= 0) & (indices < len(positions)) & (indices == indices.round()))
    if bad.any():
        face, corner = np.argwhere(bad)[0]
        raise ValueError(
            f"Face {face} refers to vertex {indices[face, corner]:.12g}, but indices are whole numbers "
            f"from 0 to {len(positions) - 1}. If the file counts from 1, subtract 1."
        )
    whole = indices.astype(np.int64)
    broken = whole[~np.isfinite(positions).all(axis=1)[whole]]
    if len(broken):
        raise ValueError(f"Vertex {broken[0]} holds NaN or infinity. Mend it, or drop the faces that use it.")
    return positions, whole


def _weld_reach(vertices: Floats, faces: Ints) -> float:
    rounding = WELD_TOLERANCE * float(np.ptp(vertices[faces.ravel()], axis=0).max())
    lengths = triangles.side_lengths(vertices, faces)
    lengths = lengths[lengths > rounding]
    return max(rounding, WELD_EDGE_SHARE * float(lengths.min())) if len(lengths) else rounding


def _welded(vertices: Floats, faces: Ints, reach: float) -> Ints:
    """Faces in which the first of each set of coincident vertices stands for them all."""
    used, corners = np.unique(faces, return_inverse=True)
    pairs = KDTree(vertices[used]).query_pairs(reach, output_type="ndarray")
    labels = triangles.groups(len(used), *pairs.T)
    first = used[np.unique(labels, return_index=True)[1]]
    return triangles.without_pinched(first[labels[corners]].reshape(-1, 3))


def _stitched(vertices: Floats, faces: Ints, reach: float) -> tuple[Floats, Ints]:
    """Where a fine patch meets a coarse one, the long edges cut at the vertices that lie on them."""
    for _ in range(STITCH_ROUNDS):
        rim = np.flatnonzero(triangles.rim_sides(faces))
        a, b = (vertices[end[rim]] for end in triangles.sides(faces))
        if not len(rim):
            break
        # A vertex on an edge is nearer to its middle than its ends are.
        offsets = a[KDTree(a).query((a + b) / 2)[1]] - a
        lengths, along = norms(b - a), dots(offsets, unit(b - a))
        on_edge = (
            (norms(np.cross(offsets, unit(b - a))) < reach) & (reach < along) & (along < lengths - reach)
        )
        if not on_edge.any():
            break
        fractions = np.zeros(faces.shape)
        fractions.flat[rim] = on_edge * along / lengths
        vertices, faces = triangles.split(vertices, faces, fractions)
        faces = _welded(vertices, faces, reach)
    return vertices, faces


def _require_manifold(faces: Ints) -> None:
    counts = triangles.faces_per_edge(faces)
    if (loose := (counts == 1).all(axis=1).sum()) > max(len(faces) / 2, 1):
        raise ValueError(
            f"{loose} of the {len(faces)} faces share no edge with another, so the mesh is that many pieces. "
            "Merge their nearby vertices, or pass the vertices to SampledSurface."
        )
    if (counts > 2).any():
        side = np.argmax(counts)
        starts, ends = triangles.sides(faces)
        raise ValueError(
            f"{counts.max()} faces meet at the edge between vertices {starts[side]} and {ends[side]}, "
            "but a surface has at most two at any edge. Remove inner walls and fins from the mesh."
        )


def _oriented(vertices: Floats, faces: Ints) -> Ints:
    """Faces wound alike: outward on a closed piece, and as most of them were on an open one."""
    one, other = triangles.twin_sides(faces)
    opposed = faces.ravel()[one] == faces.ravel()[other]
    front, back = triangles.sheets(len(faces), one // 3, other // 3, opposed)
    if (front == back).any():
        raise ValueError(
            f"The piece of the mesh at vertex {faces[np.argmax(front == back), 0]} is not orientable: "
            "like a Möbius strip it has one side, so a curve on it has no left and right. Cut it open."
        )
    corners = vertices[faces] - vertices[faces[0, 0]]
    volumes = dots(corners[:, 0], triangles.area_vectors(corners))
    rim = triangles.rim_sides(faces).any(axis=1)
    is_open = np.isin(front, [front[rim], back[rim]])
    votes = np.bincount(np.r_[front, back], np.r_[np.where(is_open, 1, volumes), ~is_open * -volumes])
    keep = np.where(votes[front] == votes[back], front < back, votes[front] > votes[back])
    return np.where(keep[:, None], faces, faces[:, ::-1])
