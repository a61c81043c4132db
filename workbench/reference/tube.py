"""The Cartesian grid points in a thin tube round a surface (Liu et al., section 4.1)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Ints, Mask, dots, norms
from workbench.surfaces import Surface

# Half-widths in cells: ε, where equations are solved, and ε′, which adds the two cells WENO3 reads.
CORE_CELLS, OUTER_CELLS = 2, 4
# The bounding box is held densely at times; this many doubles take 240 MB.
MAX_BOX_NODES = 30_000_000
# The grid misses the surface's shape if the normal turns over 60° in one cell at over 2% of the nodes.
SHARPEST_TURN, ROUGH_SHARE = 0.5, 0.02


@dataclass(frozen=True, eq=False)
class Tube:
    """The nodes with |ψ| ≤ ε′, where ψ is the signed distance to the surface.

    Lengths are in units of the surface's size. `cells` index the bounding box, whose first corner
    is `origin`. `neighbours[node, axis]` holds the nodes before and after it; at the tube's wall,
    a node is its own neighbour.
    """

    dx: float
    origin: Floats
    cells: Ints
    psi: Floats
    normals: Floats
    neighbours: Ints

    @classmethod
    def around(cls, surface: Surface, points: Floats, dx: float) -> "Tube":
        """The tube round `surface`; `points` are the data, in the surface's embedding."""
        size, width = surface.size, OUTER_CELLS * dx
        vertices, faces = surface.coarse_mesh(points)
        reach = width + norms(vertices[faces] - vertices[np.roll(faces, 1, axis=1)]).max() / size
        origin = vertices.min(axis=0) / size - reach
        shape = np.ceil((vertices.max(axis=0) / size + reach - origin) / dx) + 1
        if shape.prod() > MAX_BOX_NODES:
            raise ValueError(
                f"dx={dx} needs a grid of {shape.prod():.2g} points, over the limit of {MAX_BOX_NODES:.0g}. "
                "Use a larger dx, or PrincipalFlow, which refines only near the data."
            )
        cells = np.argwhere(np.ones(shape.astype(int), dtype=bool))
        gaps = KDTree(vertices / size).query(origin + dx * cells, distance_upper_bound=reach)[0]
        cells = cells[np.isfinite(gaps)]
        feet = surface.project(size * (origin + dx * cells))
        offsets = origin + dx * cells - feet / size
        near = norms(offsets) <= width
        normals = np.cross(*surface.frames(feet[near]).transpose(1, 0, 2))
        tube = cls(dx, origin, cells[near], dots(offsets[near], normals), normals, _neighbours(cells[near]))
        turns = dots(normals[tube.core, None, None], normals[tube.neighbours[tube.core]])
        if not tube.core.any() or np.mean(turns.min(axis=(1, 2)) < SHARPEST_TURN) > ROUGH_SHARE:
            raise ValueError(
                f"dx={dx} is too coarse for {surface!r}: a tube {CORE_CELLS} cells deep runs into itself. "
                "Lower dx, which is in units of the surface's size."
            )
        return tube

    @property
    def nodes(self) -> Floats:
        return self.origin + self.dx * self.cells

    @property
    def feet(self) -> Floats:
        """The nearest point of the surface to each node."""
        return self.nodes - self.psi[:, None] * self.normals

    @property
    def core(self) -> Mask:
        return np.abs(self.psi) <= CORE_CELLS * self.dx

    @property
    def outward(self) -> Floats:
        """sign(ψ)∇ψ, along which values are carried away from the surface."""
        return smooth_sign(self.psi, self.dx)[:, None] * self.normals

    def nearest(self, points: Floats) -> Ints:
        """The node nearest to each point of the surface."""
        cells = np.rint((points - self.origin) / self.dx).astype(int)
        nodes: Ints = self.box(np.arange(len(self.cells)))[tuple(cells.T)].astype(int)
        return nodes

    def gradient(self, values: Floats) -> Floats:
        """Central differences, valid away from the wall."""
        return np.diff(values[self.neighbours])[..., 0] / (2 * self.dx)

    def box(self, values: Floats | Ints | Mask) -> Floats:
        """`values` laid out on the bounding box, with zeros outside the tube."""
        box = np.zeros(self.cells.max(axis=0) + 1)
        box[tuple(self.cells.T)] = values
        return box


def smooth_sign(values: Floats, dx: float) -> Floats:
    """The sign, faded over a cell so that the nodes beside a zero set barely move it."""
    faded: Floats = values / np.sqrt(values**2 + dx**2)
    return faded


def _neighbours(cells: Ints) -> Ints:
    own = np.arange(len(cells), dtype=np.int32)
    index = np.full(cells.max(axis=0) + 3, -1, dtype=np.int32)
    index[tuple(cells.T + 1)] = own
    steps = np.eye(3, dtype=int)[:, None] * np.array([[-1], [1]])
    found = index[tuple(np.moveaxis(cells[:, None, None] + 1 + steps, -1, 0))]
    return np.ascontiguousarray(np.where(found < 0, own[:, None, None], found))
