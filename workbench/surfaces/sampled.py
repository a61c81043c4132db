"""A surface learned from points that lie on it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from workbench._arrays import Floats, dots, unit
from workbench.cloud import AdaptiveGraph, LocalDimension
from workbench.surfaces import triangles
from workbench.surfaces.facets import Facets
from workbench.surfaces.mesh import MeshSurface
from workbench.surfaces.reconstruct import MOST_CELLS, reconstruct

# Pieces of another dimension are left out as debris if they hold less than this share of the points.
DEBRIS_SHARE = 0.25
# So is a piece this small: a few dozen strays can pass for a sheet.
FEWEST_POINTS = 100
# Tangents are fitted to this many neighbours. A cloud that needs more is thick with noise, and is pooled.
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 12, 24
# The fewest will do if they stand off their plane by less than this share of their spread.
CLEAN_RESIDUAL = 0.1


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
        facets = _facets(*_two_dimensional(table)).smoothed()
        super().__init__(*reconstruct(facets))
        # The grid leaves slivers, whose own normals jump about.
        normals = facets.normals_at(self._vertices)
        sides = dots(normals, triangles.vertex_normals(self._vertices, self._faces))
        self._corner_normals = np.where(sides[:, None] < 0, -normals, normals)[self._faces]

    def __repr__(self) -> str:
        return f"SampledSurface({self._count:,} points)"


def _two_dimensional(table: Floats) -> tuple[Floats, int]:
    """The distinct points that lie on a surface, and how many neighbours it takes for them to look flat."""
    if len(table) < FEWEST_POINTS:
        raise ValueError(f"{len(table)} points are too few to learn a surface from. Give many hundreds.")
    dimension = LocalDimension().fit(table)
    rows = dimension.cloud_.rows  # one of each set of repeats
    rows = rows[dimension.labels_[rows] >= 0]
    pieces = dimension.labels_[rows]
    # A line drawn densely on a sheet is part of it, but a haze that touches it is not.
    found = np.where(dimension.dimension_pw_[rows] > 2, 3, dimension.component_dimensions_[pieces])
    if np.mean(found != 2) > DEBRIS_SHARE:
        raise ValueError(
            f"The cloud is not a surface: {np.mean(found != 2):.0%} of it has dimension "
            f"{' or '.join(f'{value:.2g}' for value in np.unique(found[found != 2]))}, not 2. Give samples "
            "of the whole surface, and fit the data along the curve afterwards. LocalDimension shows the "
            "dimension at each point."
        )
    rows = rows[(found == 2) & (np.bincount(pieces)[pieces] >= FEWEST_POINTS)]
    if len(rows) < FEWEST_POINTS:
        raise ValueError(
            f"No piece of the cloud has {FEWEST_POINTS} distinct points. Sample it more densely."
        )
    # The test also looks far where sheets are exactly flat, and could there take two of them for one.
    close = LocalDimension(n_neighbors=FEWEST_NEIGHBOURS).fit(dimension.cloud_)
    is_clean = (
        np.median(close.residuals_[rows, 1]) < CLEAN_RESIDUAL and np.median(close.dimension_pw_[rows]) == 2
    )
    return table[rows], FEWEST_NEIGHBOURS if is_clean else int(np.median(dimension.n_neighbors_pw_[rows]))


def _facets(points: Floats, neighbours: int) -> Facets:
    if (crowding := max(neighbours // MOST_NEIGHBOURS, len(points) // MOST_CELLS)) > 1:
        points, neighbours = _pooled(points, crowding), max(neighbours // crowding, FEWEST_NEIGHBOURS)
    graph = AdaptiveGraph().fit(points)
    # One size everywhere: a larger ball on a thin part would span both its sides.
    tangents = LocalDimension(n_neighbors=neighbours).fit(graph.cloud_).tangents(2)
    normals = np.cross(tangents[:, 0], tangents[:, 1])
    rows = np.flatnonzero(normals.any(axis=1) & ~graph.outliers_)
    return Facets.oriented(points[rows], unit(normals[rows]), *graph.adjacency_[rows][:, rows].nonzero())


def _pooled(points: Floats, size: int) -> Floats:
    """The centroids of clusters of about `size` points."""
    clusters = KDTree(points[::size]).query(points)[1]
    return triangles.sum_by(clusters, points) / np.bincount(clusters)[:, None]
