"""PLY, OBJ, OFF and STL files, as clouds or as surfaces."""

from codecs import BOM_UTF8
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from workbench._arrays import Floats, Ints
from workbench.io.source import File, Source, opened

MESH_SUFFIXES = (".ply", ".obj", ".off", ".stl")


def read_mesh(source: Source, name: str | None = None) -> tuple[Floats, Ints]:
    """Vertices and triangles, from a path or from bytes with their file's `name`."""
    with opened(source, name) as file:
        if file.suffix not in MESH_SUFFIXES:
            raise ValueError(f"a mesh file's name must end in one of {', '.join(MESH_SUFFIXES)}.")
        mesh = _load(file)
        if not len(getattr(mesh, "faces", ())):
            raise ValueError(
                "it has points but no faces. For a surface through bare points, choose 'sampled:FILE'."
            )
        return np.array(mesh.vertices, dtype=float), np.array(mesh.faces, dtype=np.int64)


def read_vertices(file: File) -> pd.DataFrame:
    mesh = _load(file)
    table = pd.DataFrame(np.array(mesh.vertices, dtype=float), columns=["x", "y", "z"])
    if ply := mesh.metadata.get("_ply_raw"):
        vertex = ply["vertex"]
        for extra in vertex["properties"]:
            if extra not in table and np.size(vertex["data"][extra]) == len(table):
                table[extra] = np.ravel(vertex["data"][extra]).astype(float)
    return table


def _load(file: File) -> Any:
    import trimesh

    # Geometry only, with the vertices as the file orders them: not split along the seams of textures.
    as_written = {"process": False, "maintain_order": True, "skip_materials": True, "fix_texture": False}
    data = file.read().removeprefix(BOM_UTF8)  # or an OBJ file would lose its first vertex
    try:
        parts = list(trimesh.load_scene(BytesIO(data), file.suffix[1:], **as_written).geometry.values())
    except ValueError as error:
        raise ValueError(f"it is not a valid {file.suffix} file ({error}). Export it again.") from error
    if not parts:
        raise ValueError("it holds no vertices. Export it again.")
    if len(parts) == 1 and file.suffix != ".stl":
        return parts[0]
    # STL repeats each vertex for every triangle that meets there, and OBJ for every material.
    corners = np.vstack([part.triangles.reshape(-1, 3) for part in parts])
    vertices, faces = np.unique(corners, axis=0, return_inverse=True)
    return trimesh.Trimesh(vertices, faces.reshape(-1, 3), process=False)
