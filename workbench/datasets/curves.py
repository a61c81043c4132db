"""Noisy samples of known curves on a surface."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from scipy.spatial import KDTree

from workbench._arrays import Floats, Mask, norms
from workbench.curves.results import Curve
from workbench.datasets.curve_cases import CASES, Case
from workbench.datasets.curve_comparison import CurveError, curve_error
from workbench.surfaces import Surface

# Aftershocks gather round this many main shocks, the k-th of which has a share proportional to 1/k.
MAIN_SHOCKS = 12


@dataclass(frozen=True, eq=False)
class CurveSample:
    """Points in the surface's coordinates, and the truth behind them.

    `noise` is the standard deviation along each tangent direction. `outliers` marks the rows that
    were scattered with no regard to the curves.
    """

    points: Floats
    surface: Surface
    curves: list[Curve]
    noise: float
    outliers: Mask

    @property
    def ends(self) -> Floats | None:
        """The two end points, if the truth is a single open curve."""
        single_arc = len(self.curves) == 1 and not self.curves[0].closed
        return self.curves[0].points[[0, -1]] if single_arc else None

    def error(self, curves: list[Curve]) -> CurveError:
        """How far `curves` are from the truth, in the surface's units."""
        return curve_error(curves, self.curves, self.surface)


def make_curves(
    name: str,
    n: int = 2000,
    noise: float = 0.02,
    outliers: float | None = None,
    random_state: int | np.random.Generator | None = 0,
    outlier_reach: float = np.inf,
) -> CurveSample:
    """Draw `n` points about a named curve, in random order.

    The names are in `PAPER_CASES`, `FURTHER_CASES` and `NETWORK_CASES`. `outliers` is the share of
    the points spread evenly over the surface; by default, 0.1 in the cases named for them and
    otherwise 0. `outlier_reach` keeps them within about that distance of the curves.
    """
    if name not in CASES:
        raise ValueError(f"There is no curve named {name!r}. Choose from {', '.join(CASES)}.")
    case = CASES[name]
    share = case.outliers if outliers is None else outliers
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n must be a whole number of points, at least 1, not {n!r}.")
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise is a standard deviation, so it must be finite and 0 or more, not {noise!r}.")
    if not 0 <= share <= 1:
        raise ValueError(f"outliers is a share of the points, so it must be from 0 to 1, not {share!r}.")

    rng = np.random.default_rng(random_state)
    strays, aftershocks = int(share * n), int(case.clustered * (1 - share) * n)
    points = np.vstack(
        [
            _anywhere(case, strays, outlier_reach, rng),
            _about_paths(case, n - strays - aftershocks, noise, rng),
            _in_clusters(case, aftershocks, noise, rng),
        ]
    )
    order = rng.permutation(n)
    return CurveSample(
        case.surface.coordinates(points[order]), case.surface, _truth(case), noise, order < strays
    )


def _truth(case: Case) -> list[Curve]:
    curves = []
    for path in case.paths:
        closed = not case.network and np.allclose(path[0], path[-1])
        curves.append(Curve.on(case.surface, (path[:-1] if closed else path).copy(), closed))
    return sorted(curves, key=lambda curve: -curve.length)


def _about_paths(case: Case, n: int, noise: float, rng: np.random.Generator) -> Floats:
    starts = np.vstack([path[:-1] for path in case.paths])
    chords = np.vstack([np.diff(path, axis=0) for path in case.paths])
    lengths = norms(chords)
    along = (np.cumsum(lengths) - lengths / 2) / lengths.sum()
    weights = lengths * case.density(along)
    picks = rng.choice(len(starts), size=n, p=weights / weights.sum())
    on_curve = starts[picks] + rng.random((n, 1)) * chords[picks]
    return _jitter(case.surface, on_curve, noise * case.spread(along[picks, None]), rng)


def _in_clusters(case: Case, n: int, noise: float, rng: np.random.Generator) -> Floats:
    main_shocks = _about_paths(case, MAIN_SHOCKS, noise, rng)
    sizes = 1 / np.arange(1, MAIN_SHOCKS + 1)
    return _jitter(case.surface, rng.choice(main_shocks, size=n, p=sizes / sizes.sum()), noise / 2, rng)


def _anywhere(case: Case, n: int, reach: float, rng: np.random.Generator) -> Floats:
    """Points spread evenly by area over the triangles of the coarse mesh that are within reach."""
    if n == 0:
        return case.paths[0][:0]
    vertices, faces = case.surface.coarse_mesh(np.vstack(case.paths))
    gaps = KDTree(np.vstack(case.paths)).query(vertices[faces].mean(axis=1))[0]
    faces = faces[gaps <= max(reach, gaps.min())]
    sides = vertices[faces[:, 1:]] - vertices[faces[:, :1]]
    areas = np.sqrt(np.linalg.det(sides @ sides.transpose(0, 2, 1)))
    corners = vertices[rng.choice(faces, size=n, p=areas / areas.sum())]
    return case.surface.project(np.einsum("nc,ncm->nm", rng.dirichlet(np.ones(3), size=n), corners))


def _jitter(surface: Surface, points: Floats, noise: Floats | float, rng: np.random.Generator) -> Floats:
    steps = noise * rng.normal(size=(len(points), 2))
    return surface.project(points + np.einsum("nt,ntm->nm", steps, surface.frames(points)))
