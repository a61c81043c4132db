"""Reading the curve ψ = φ = 0 off the grid."""

import numpy as np
from scipy.ndimage import map_coordinates
from skimage.measure import marching_cubes

from workbench._arrays import Floats, norms
from workbench.curves.chains import trace
from workbench.curves.mesh import Mesh
from workbench.curves.polyline import Polyline
from workbench.reference.tube import Tube

# Within this many cells of an end, a line hooks round to meet the nodes that are held fixed.
END_CELLS = 1.5


def zero_surface(tube: Tube) -> Mesh:
    """The triangles of ψ = 0, with vertices counted in cells."""
    vertices, faces, *_ = marching_cubes(tube.box(tube.psi), 0, mask=tube.box(tube.core) > 0)
    return Mesh.of(vertices, faces)


def zero_curves(tube: Tube, mesh: Mesh, phi: Floats, rho: Floats) -> list[Polyline]:
    """The lines on `mesh` where φ = 0 and ρ < 0."""
    level, limit = (map_coordinates(tube.box(f), mesh.vertices.T, order=1)[mesh.edges] for f in (phi, rho))
    crossed = ((level[:, 0] < 0) != (level[:, 1] < 0)) & (limit.sum(axis=1) < 0)
    lines = []
    for chain in trace(mesh, crossed & (mesh.edge_faces[:, 1] >= 0)):
        (a, b), (at_a, at_b) = mesh.vertices[mesh.edges[chain.edges].T], level[chain.edges].T
        cells = a + (at_a / (at_a - at_b))[:, np.newaxis] * (b - a)
        lines.append(Polyline(tube.origin + tube.dx * cells, chain.closed))
    return [line for line in lines if line.length > tube.dx]  # anything shorter is below the resolution


def pinned(line: Polyline, ends: Floats, dx: float) -> Polyline:
    """The line from exactly the first end to the second; the grid places them only within a cell or so."""
    if norms(line.points[[0, -1]] - ends[0]).argmin():
        line = line.reversed()
    clear = np.minimum(norms(line.points - ends[0]), norms(line.points - ends[1])) > END_CELLS * dx
    return line.through(np.vstack([ends[0], line.points[clear], ends[1]]))
