"""Files in, files out."""

from workbench.io.atomic import atomic_path
from workbench.io.points import read_points

__all__ = ["atomic_path", "read_points"]
