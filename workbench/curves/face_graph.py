"""Distances along a set of crossed edges."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import dijkstra

from workbench._arrays import Floats, Ints, Mask
from workbench.curves.mesh import Mesh


@dataclass(frozen=True, eq=False)
class FaceGraph:
    """The faces on some curves, and the weights of the edges that join them."""

    faces: Ints
    weights: csr_array

    @classmethod
    def of(cls, mesh: Mesh, crossed: Mask, weights: Floats) -> "FaceGraph":
        faces, pairs = np.unique(mesh.edge_faces[crossed], return_inverse=True)
        return cls(faces, coo_array((weights[crossed], tuple(pairs.T)), shape=(len(faces),) * 2).tocsr())

    def distance(self, first: int, last: int) -> float:
        """From one face to another; `inf` if they lie on separate pieces."""
        start, stop = np.searchsorted(self.faces, [first, last])
        return float(dijkstra(self.weights, directed=False, indices=start)[stop])

    def within(self, reach: float, faces: Ints) -> Ints:
        """The faces no farther than `reach` from any of `faces`."""
        starts = np.searchsorted(self.faces, faces)
        near: Ints = self.faces[
            dijkstra(self.weights, directed=False, indices=starts, min_only=True) <= reach
        ]
        return near
