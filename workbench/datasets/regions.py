"""Boxes of longitude and latitude, and the two that Liu et al. fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Mask

Place = tuple[float, float]


@dataclass(frozen=True)
class Region:
    """The box that runs eastward from `west` to `east`, in degrees, across the antimeridian if need be.

    `ends` are (longitude, latitude) pins for a curve through the box, or None if it needs none.
    """

    west: float
    east: float
    south: float
    north: float
    name: str = "Region"
    ends: tuple[Place, Place] | None = None

    def __post_init__(self) -> None:
        if not (-90 <= self.south < self.north <= 90 and abs(self.west) <= 360 and abs(self.east) <= 360):
            raise ValueError(
                f"{self.west}, {self.east}, {self.south}, {self.north} is not a box. Give west, east, south, "
                "north in degrees, with south below north."
            )

    @property
    def width(self) -> float:
        """Degrees of longitude covered."""
        return (self.east - self.west) % 360 or 360

    def contains(self, longitude: ArrayLike, latitude: ArrayLike) -> Mask:
        lon, lat = np.asarray(longitude, dtype=float), np.asarray(latitude, dtype=float)
        inside: Mask = ((lon - self.west) % 360 <= self.width) & (self.south <= lat) & (lat <= self.north)
        return inside


RegionLike = Region | str | tuple[float, float, float, float]

# The paper shows these regions but gives no numbers, so the boxes and ends are ours.
REGIONS = {
    "russia-alaska": Region(143, 215, 42, 66, "Russia–Alaska"),
    "australia": Region(95, 190, -42, 0, "Australia", ends=((98.5, -1), (178, -39))),
    "world": Region(-180, 180, -90, 90, "World"),
}


def region(box: RegionLike) -> Region:
    """A region from its name, from (west, east, south, north), or from GMT's "west/east/south/north"."""
    if isinstance(box, Region):
        return box
    if isinstance(box, str) and (key := box.lower().replace("–", "-")) in REGIONS:
        return REGIONS[key]
    try:
        west, east, south, north = map(
            float, box.replace("/", ",").split(",") if isinstance(box, str) else box
        )
    except (TypeError, ValueError):
        raise ValueError(
            f"Unknown region {box!r}. Give one of {', '.join(REGIONS)}, or a box as west/east/south/north."
        ) from None
    return Region(west, east, south, north, f"{west:g}/{east:g}/{south:g}/{north:g}")
