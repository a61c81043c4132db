"""Checks at the door, each turning what the user gave into what the stages take."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from workbench._arrays import Floats, norms
from workbench.curves.pipeline import Request
from workbench.curves.polyline import Polyline
from workbench.curves.results import Curve
from workbench.surfaces import Surface

if TYPE_CHECKING:
    from workbench.curves.estimator import PrincipalFlow

TOPOLOGIES = ("auto", "open", "closed", "network")


def check_request(flow: "PrincipalFlow") -> Request:
    if not isinstance(flow.surface, Surface):
        raise ValueError(
            f"surface must be a surface such as wb.Sphere() or wb.Globe(), not {flow.surface!r}."
        )
    if flow.topology not in TOPOLOGIES:
        raise ValueError(
            f"topology must be one of {', '.join(map(repr, TOPOLOGIES))}, not {flow.topology!r}."
        )
    if not (isinstance(flow.alignment, Real) and 0 <= flow.alignment < np.inf):
        raise ValueError(f"alignment must be a finite number, 0 or more, not {flow.alignment!r}.")
    ends = None if flow.ends is None else _embedded(flow.surface, flow.ends, "ends")
    if ends is not None and len(ends) != 2:
        raise ValueError(f"ends must be two points, not {len(ends)}.")
    if ends is not None and flow.topology in ("closed", "network"):
        raise ValueError(
            f"ends pin one open curve, so they cannot go with topology={flow.topology!r}. Drop one."
        )
    start = _check_start(flow.surface, flow.start, ends)
    if start != "data":
        closed = [ends is None] if isinstance(start, str) else [line.closed for line in start]
        if flow.topology != "auto" and any(
            flow.topology != ("closed" if loop else "open") for loop in closed
        ):
            raise ValueError(f"This start cannot give topology={flow.topology!r}. Use start='data'.")
    return Request(
        flow.topology, start, ends, float(flow.alignment), bool(flow.bridge_gaps), bool(flow.refine)
    )


def check_bandwidth(bandwidth: float | str) -> float | None:
    """The bandwidth, or None for "auto"."""
    if isinstance(bandwidth, Real) and 0 < float(bandwidth) < np.inf:
        return float(bandwidth)
    if bandwidth != "auto":
        raise ValueError(f"bandwidth must be 'auto' or a positive number, not {bandwidth!r}.")
    return None


def check_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    if not rows:
        raise ValueError("There are no points: X has no rows.")
    weights = np.ones(rows) if sample_weight is None else np.array(sample_weight, dtype=float)
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight must hold one number for each of the {rows} rows, not shape {weights.shape}."
        )
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        raise ValueError(
            f"sample_weight must be finite and not negative, but row {bad[0]} has {weights[bad[0]]}."
        )
    if not weights.any():
        raise ValueError("sample_weight is zero on every row. Give some rows weight.")
    return weights


def _check_start(surface: Surface, start: Any, ends: Floats | None) -> str | list[Polyline]:
    if isinstance(start, str):
        if start not in ("data", "enclosing"):
            raise ValueError(f"start must be 'data', 'enclosing' or a curve, not {start!r}.")
        return start
    several = isinstance(start, list | tuple) and len(start) > 0 and isinstance(start[0], Curve)
    lines = [_start_line(surface, curve) for curve in (start if several else [start])]
    if ends is None:
        return lines
    if len(lines) > 1 or lines[0].closed:
        raise ValueError("With ends, start must be one open curve.")
    line = lines[0].reversed() if np.argmin(norms(lines[0].points[[0, -1]] - ends[0])) else lines[0]
    return [Polyline(np.vstack([ends[0], line.points, ends[1]]), False)]


def _start_line(surface: Surface, curve: Any) -> Polyline:
    points = _embedded(surface, curve.points if isinstance(curve, Curve) else curve, "start")
    steps = norms(np.diff(points, axis=0))
    if not steps.any():
        raise ValueError("start must have at least two different points.")
    if isinstance(curve, Curve):
        return Polyline(points, curve.closed)
    return Polyline(points, bool(len(points) > 3 and norms(points[-1] - points[0]) <= 1.5 * steps.max()))


def _embedded(surface: Surface, points: ArrayLike, name: str) -> Floats:
    try:
        return surface.embed(points)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
