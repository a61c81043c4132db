"""A surface learned from points that lie on it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from workbench._arrays import Floats, unit
from workbench.cloud import AdaptiveGraph, Cloud, LocalDimension
from workbench.surfaces import triangles
from workbench.surfaces.facets import BLENDED, Facets
from workbench.surfaces.mesh import MeshSurface
from workbench.surfaces.reconstruct import MOST_CELLS, reconstruct

# Pieces of another dimension are left out as debris if they hold less than this share of the points.
DEBRIS_SHARE = 0.1
# So is a piece too small to blend two neighbourhoods.
FEWEST_POINTS = 2 * BLENDED
# A cloud that only looks flat over more neighbours than this is thick with noise, and is pooled first.
QUIET_NEIGHBOURS = 24


class SampledSurface(MeshSurface):
    """The surface on which a cloud of points lies. Points are x, y, z.

    The adaptive graph finds its pieces and stray points, and the dimension test its tangent planes.
    It may be open, holed, noisy and unevenly sampled. `vertices` and `faces` are the learned mesh.

    Parameters
    ----------
    cloud : array or DataFrame of shape (n, 3)
        Samples of the whole surface, not the data that a curve is fitted to.
    """

    def __init__(self, cloud: ArrayLike) -> None:
        table = self._table(cloud)
        self._count = len(table)
        super().__init__(*reconstruct(_facets(table).smoothed()))

    def __repr__(self) -> str:
        return f"SampledSurface({self._count:,} points)"


def _facets(table: Floats) -> Facets:
    if len(table) < FEWEST_POINTS:
        raise ValueError(f"{len(table)} points are too few to learn a surface from. Give many hundreds.")
    graph = AdaptiveGraph().fit(Cloud(table))
    dimension = LocalDimension().fit(graph.cloud_)
    rows = graph.cloud_.rows  # one of each set of repeats
    rows = rows[graph.labels_[rows] >= 0]
    pieces = graph.labels_[rows]
    found = dimension.component_dimensions_[pieces]
    if np.mean(found != 2) > DEBRIS_SHARE:
        raise ValueError(
            f"The cloud is not a surface: {np.mean(found != 2):.0%} of it has dimension "
            f"{' or '.join(f'{value:.2g}' for value in np.unique(found[found != 2]))}, not 2. Give samples "
            "of the whole surface, and fit the data along the curve afterwards. LocalDimension shows the "
            "dimension at each point."
        )
    crowding = max(int(np.median(dimension.n_neighbors_pw_)) // QUIET_NEIGHBOURS, len(rows) // MOST_CELLS)
    if crowding > 1:
        return _facets(_pooled(table[rows[found == 2]], crowding))
    normals = np.cross(*dimension.tangents(2).swapaxes(0, 1))
    rows = rows[(found == 2) & (np.bincount(pieces)[pieces] >= FEWEST_POINTS) & normals[rows].any(axis=1)]
    if len(rows) < FEWEST_POINTS:
        raise ValueError(f"No piece of the cloud has {FEWEST_POINTS} distinct points. Sample it more densely.")
    return Facets.oriented(table[rows], unit(normals[rows]), *graph.adjacency_[rows][:, rows].nonzero())


def _pooled(points: Floats, size: int) -> Floats:
    """The centroids of clusters of about `size` points."""
    clusters = KDTree(points[::size]).query(points)[1]
    return triangles.sum_by(clusters, points) / np.bincount(clusters)[:, None]
