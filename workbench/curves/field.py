"""Stage 4: the data term d of equation (3), from a density instead of the nearest point.

The paper's distance to the nearest point stops a front at the outermost noise, and gets worse
as n grows. This d also grows like the distance far from the data, but is least on their ridge.
"""

from dataclasses import dataclass

import numpy as np

from workbench._arrays import Floats, Ints, norms
from workbench._compiled import kernel
from workbench.curves.clutter import Sites
from workbench.curves.mesh import Mesh
from workbench.curves.noise import weighted_median
from workbench.curves.sample import squared_distance

# The kernel is cut at this many bandwidths, where it has fallen to 0.2%.
KERNEL_REACH = 3.5
# A path along the edges of equilateral triangles is at most 1 / cos 30° times the straight one.
EDGE_PATH_DISCOUNT = np.cos(np.pi / 6)


@dataclass(frozen=True, eq=False)
class Field:
    """What the data say at each vertex of the mesh.

    `within_reach` is negative where a sparse chain of points could have left a gap by chance.
    """

    mesh: Mesh
    bandwidth: float
    log_density: Floats
    data_term: Floats
    within_reach: Floats


def build_field(mesh: Mesh, sites: Sites) -> Field:
    h, signal = sites.bandwidth, sites.sample[sites.signal]
    homes = mesh.locate(signal.points)
    starts, neighbours, _ = mesh.rings
    density = _flood_density(mesh.vertices, starts, neighbours, signal.points, signal.weights, homes, h)

    # Past the kernel's reach, continue with the tail of the nearest site.
    to_home = norms(signal.points - mesh.vertices[homes])
    along_edges, nearest = mesh.spread(homes, to_home)
    chords = norms(mesh.vertices - signal.points[nearest])
    along_edges[nearest < 0] = along_edges[nearest >= 0].max() + chords[nearest < 0]  # a piece with no data
    gaps = np.maximum(chords, EDGE_PATH_DISCOUNT * along_edges - h)
    tail = np.log(min(signal.weights.min(), 1)) - 0.5 * (gaps / h) ** 2
    log_density = np.maximum(np.log(density, where=density > 0, out=np.full_like(density, -np.inf)), tail)

    typical = weighted_median(log_density[homes], signal.weights)
    data_term = h * np.sqrt(1 + 2 * np.logaddexp(0, typical - log_density))
    return Field(mesh, h, log_density, data_term, mesh.spread(homes, to_home - sites.reach[sites.signal])[0])


@kernel
def _flood_density(
    vertices: Floats, starts: Ints, neighbours: Ints, points: Floats, weights: Floats, homes: Ints, h: float
) -> Floats:
    """Sum Gaussian kernels by flooding out from each point's vertex, so that none jumps across a fold."""
    density = np.zeros(len(vertices))
    visitor, stack = np.full(len(vertices), -1), np.empty(len(vertices), np.int64)
    for i in range(len(points)):
        stack[0], visitor[homes[i]], size = homes[i], i, 1
        while size:
            size -= 1
            vertex = stack[size]
            squared = squared_distance(vertices, vertex, points, i) / h**2
            if squared > KERNEL_REACH**2:
                continue
            density[vertex] += weights[i] * np.exp(-squared / 2)
            for k in range(starts[vertex], starts[vertex + 1]):
                if visitor[neighbours[k]] != i:
                    stack[size], visitor[neighbours[k]], size = neighbours[k], i, size + 1
    return density
