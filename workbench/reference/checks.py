"""The checks that both reference methods make at the door."""

from numpy.typing import ArrayLike

from workbench._arrays import Floats
from workbench.surfaces import Surface


def check_points(surface: Surface, X: ArrayLike) -> Floats:
    """The data, embedded."""
    if not isinstance(surface, Surface):
        raise ValueError(f"surface must be one such as wb.Sphere() or wb.Torus(1, 0.4), not {surface!r}.")
    points = surface.embed(X)
    if not (points != points[:1]).any():
        raise ValueError(f"A curve needs points in more than one place, but X has {len(points[:1])}.")
    return points
