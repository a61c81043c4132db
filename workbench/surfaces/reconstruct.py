"""Triangles for the surface that blends some facets, as far as the samples support it."""

import igl
import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, norms
from workbench.surfaces import triangles
from workbench.surfaces.facets import BLENDED, Facets

# The grid has about one cell on the surface for each sample, within these limits.
FEWEST_CELLS, MOST_CELLS = 4_000, 50_000
# In units of the samples' reach. Random sampling leaves gaps, so only one that holds a ball of
# radius HOLE is a hole. The surface runs on into it, and past its border, by MARGIN.
HOLE, MARGIN = 1.2, 0.4

# In the order that libigl's marching cubes expects.
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])
# A cell or node is one integer, with this many bits for each axis.
BITS = 20
STRIDES = 1 << BITS * np.arange(3)


def reconstruct(facets: Facets) -> tuple[Floats, Ints]:
    area = np.pi * np.sum(facets.reaches**2) / BLENDED
    width = float(np.sqrt(area / np.clip(len(facets.points), FEWEST_CELLS, MOST_CELLS)))
    vertices, faces = _trimmed(*_march(facets, width), facets, width)
    return vertices, _without_bubbles(vertices, faces, facets)


def _gaps(places: Floats, facets: Facets, width: float) -> tuple[Floats, Floats]:
    """The distance to a sample that supports each place, or else to the nearest, and that sample's reach."""
    reaches = np.maximum(facets.reaches, 2 * width)
    distances, nearest = facets.tree.query(places)
    remote = np.flatnonzero(distances > HOLE * reaches[nearest])
    if len(remote):
        # Beside a dense patch, a sparse sample may be farther and yet reach. Lifted into a fourth
        # dimension like this, the nearest sample is the one with the least distance² − radius².
        radii = HOLE * reaches
        lifted = KDTree(np.c_[facets.points, np.sqrt(radii.max() ** 2 - radii**2)])
        best = lifted.query(np.c_[places[remote], np.zeros(len(remote))], distance_upper_bound=radii.max())[1]
        supported, best = remote[best < lifted.n], best[best < lifted.n]
        distances[supported], nearest[supported] = norms(places[supported] - facets.points[best]), best
    return distances, reaches[nearest]


def _march(facets: Facets, width: float) -> tuple[Floats, Ints]:
    """Marching cubes on only the cells that the surface crosses, found by spreading from the samples."""
    origin = facets.points.mean(axis=0) - width * (2 ** (BITS - 1) + 0.5)

    def positions(nodes: Ints) -> Floats:
        places: Floats = origin + width * (nodes[:, None] // STRIDES % 2**BITS)
        return places

    nodes, heights = np.empty(0, dtype=np.int64), np.empty(0)
    seen = front = np.unique(((facets.points - origin) // width).astype(np.int64) @ STRIDES)
    crossed = []
    while len(front):
        corners = front[:, None] + CORNERS @ STRIDES
        new = np.setdiff1d(corners, nodes)
        slots = np.searchsorted(nodes, new)
        nodes, heights = (
            np.insert(nodes, slots, new),
            np.insert(heights, slots, facets.heights(positions(new))),
        )
        above = heights[np.searchsorted(nodes, corners)] > 0
        cells = front[above.any(axis=1) & ~above.all(axis=1)]
        gaps, reaches = _gaps(positions(cells) + width / 2, facets, width)
        crossed.append(cells[gaps < HOLE * reaches + width])
        front = np.setdiff1d(crossed[-1][:, None] + np.r_[STRIDES, -STRIDES], seen)
        seen = np.concatenate([seen, front])
    cubes = np.searchsorted(nodes, np.concatenate(crossed)[:, None] + CORNERS @ STRIDES)
    vertices, faces, _ = igl.marching_cubes(heights, positions(nodes), cubes, 0.0)
    return vertices, faces


def _trimmed(vertices: Floats, faces: Ints, facets: Facets, width: float) -> tuple[Floats, Ints]:
    """The mesh less what a ball can sweep, when rolled round the samples' border and inside holes."""
    gaps, reaches = _gaps(vertices, facets, width)
    remote = np.flatnonzero(gaps > HOLE * reaches)
    if not len(remote):
        return vertices, faces
    distances, nearest = KDTree(vertices[remote]).query(vertices)
    depth = distances - (gaps - MARGIN * reaches)[remote[nearest]]
    before, after = depth[faces], np.roll(depth[faces], -1, axis=1)
    leaving = (before < 0) != (after < 0)
    fractions = np.clip(before / np.where(leaving, before - after, 1), 0.1, 0.9)
    vertices, faces = triangles.split(vertices, faces, leaving * fractions)
    return vertices, faces[~np.isin(faces, np.flatnonzero(depth < 0)).any(axis=1)]


def _without_bubbles(vertices: Floats, faces: Ints, facets: Facets) -> Ints:
    """Where sheets meet, the blend can leave scraps of surface that hardly any sample lies on."""
    pieces = triangles.groups(len(vertices), *triangles.sides(faces))
    support = np.bincount(pieces[KDTree(vertices).query(facets.points)[1]], minlength=len(vertices))
    return np.compress(support[pieces[faces[:, 0]]] >= BLENDED, faces, axis=0)
