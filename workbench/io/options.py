"""From a user's words, on the command line or in a report, to a surface and to points on it."""

from pathlib import Path

import pandas as pd

from workbench import surfaces
from workbench.io import names
from workbench.io.meshes import MESH_SUFFIXES, read_mesh
from workbench.io.points import read_points
from workbench.io.positions import coordinates
from workbench.surfaces import Surface

CHOICES = (
    "globe[:RADIUS], plane, sphere[:RADIUS], torus:MAJOR,MINOR, flat-torus[:PERIOD,PERIOD], "
    f"sampled[:FILE], or a mesh file ({', '.join(MESH_SUFFIXES)})"
)


def choose_surface(option: str | None, table: pd.DataFrame, use: names.Names | None = None) -> Surface:
    """The surface that `option` names; with none, the globe if `table` has longitudes and latitudes.

    "sampled:FILE" learns a surface from the points in that file, and "sampled" from the table's own, in
    the columns `use`.
    """
    if not option:
        columns = names.split(use) if use else table.columns
        if all(names.spellings(columns, axis) for axis in names.GEOGRAPHIC):
            return surfaces.Globe()
        raise ValueError(
            f"There is no longitude and latitude in {names.listing(columns)}, so set `surface` to {CHOICES}."
        )
    if option.lower().startswith("sampled:"):
        return surfaces.SampledSurface(coordinates(read_points(option.partition(":")[2])))
    if Path(option.lower().removesuffix(".gz")).suffix in MESH_SUFFIXES:
        return surfaces.MeshSurface(*read_mesh(option))
    kind, _, sizes = option.lower().partition(":")
    try:
        numbers = [float(size) for size in sizes.split(",") if size]
    except ValueError:
        raise ValueError(f"The sizes in surface {option!r} are not numbers. Write it as {CHOICES}.") from None
    match kind.strip().replace("_", "-"), numbers:
        case "globe", [] | [_]:
            return surfaces.Globe(*numbers)
        case "sphere", [] | [_]:
            return surfaces.Sphere(*numbers)
        case "plane", []:
            return surfaces.Plane()
        case "torus", [major, minor]:
            return surfaces.Torus(major, minor)
        case "flat-torus", []:
            return surfaces.FlatTorus()
        case "flat-torus", [first, second]:
            return surfaces.FlatTorus((first, second))
        case "sampled", []:
            return surfaces.SampledSurface(coordinates(table, use=use))
    raise ValueError(f"Unknown surface {option!r}. Choose {CHOICES}.")


def two_points(text: str) -> list[list[float]]:
    """The ends of a curve, from "98.5,-1/178,-39"."""
    try:
        first, second = ([float(number) for number in point.split(",")] for point in text.split("/"))
    except ValueError:
        raise ValueError(f"ends {text!r} is not two points. Write them as 98.5,-1/178,-39.") from None
    return [first, second]
