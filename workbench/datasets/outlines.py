"""Lines that give a globe its bearings. `data/README.md` credits their sources."""

import json
import re

import numpy as np

from workbench._arrays import Floats
from workbench.datasets.catalogue import DATA


def coastlines() -> list[Floats]:
    """Natural Earth's 1:110m land outlines, each an array of (longitude, latitude)."""
    land = json.loads((DATA / "land-110m.topojson").read_bytes())
    scale, origin = land["transform"]["scale"], land["transform"]["translate"]
    # TopoJSON stores each line as whole-number steps on a grid.
    return [np.cumsum(steps, axis=0) * scale + origin for steps in land["arcs"]]


def plate_outlines() -> list[Floats]:
    """The 56 plates of NNR-MORVEL56, each a ring of (longitude, latitude). Shared edges come twice."""
    text = (DATA / "morvel56_plate_outlines_latlon.txt").read_text("ascii")
    plates = re.split("[A-Za-z]+", text)[1:]
    return [np.array(plate.split(), dtype=float).reshape(-1, 2)[:, ::-1] for plate in plates]
