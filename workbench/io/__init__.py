"""Files in, files out."""

from workbench._atomic import atomic_path
from workbench.io.export import write_curves, write_rows
from workbench.io.meshes import read_mesh
from workbench.io.options import choose_surface, two_points
from workbench.io.points import read_points
from workbench.io.positions import column, coordinates, placed

__all__ = [
    "atomic_path",
    "choose_surface",
    "column",
    "coordinates",
    "placed",
    "read_mesh",
    "read_points",
    "two_points",
    "write_curves",
    "write_rows",
]
