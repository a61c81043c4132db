"""Principal curves.

Peers run at the settings that fit the noisy ellipse best, and are told that it is one loop.
"""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from timing import Case

import workbench as wb
from workbench.datasets import earthquakes, make_curves

RING = (
    "import numpy as np; rng = np.random.default_rng(0); t = rng.uniform(0, 2 * np.pi, 1000);"
    "X = np.c_[np.cos(t), np.sin(t), rng.normal(0, 0.02, 1000)];"
)
OUR_FIRST_FIT = RING + "import workbench as wb; wb.PrincipalFlow(wb.Sphere()).fit(X)"
THEIR_FIRST_FIT = (
    RING + "import elpigraph; elpigraph.computeElasticPrincipalCircle(X, 50, Lambda=1e-4, Mu=0.03)"
)


def sconce(X: np.ndarray, starts: int = 500) -> object:
    from sconce.DirSCMS import DirSCMSLog

    with contextlib.redirect_stdout(io.StringIO()):
        return DirSCMSLog(X[:starts], X, d=1, h=0.03)


def elpigraph(X: np.ndarray) -> object:
    from elpigraph import computeElasticPrincipalCircle

    return computeElasticPrincipalCircle(X, 50, Lambda=1e-4, Mu=0.03)


def in_new_process(program: str, cache: str | None = None) -> None:
    """With no `cache`, numba starts from an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache or empty}
        subprocess.run([sys.executable, "-c", program], env=environment, check=True, capture_output=True)


def fit(name: str, n: int, **options: object) -> partial[wb.PrincipalFlow]:
    sample = make_curves(name, n, random_state=7)
    return partial(wb.PrincipalFlow(sample.surface, **options).fit, sample.points)


def cases() -> Iterator[Case]:
    warnings.simplefilter("ignore")
    ellipse = fit("ellipse", 5000)
    (X,) = ellipse.args
    ellipse(), elpigraph(X[:200])
    yield Case("Ellipse, 5,000 points", ellipse, "SCONCE", partial(sconce, X), 20)
    yield Case("Ellipse, 5,000 points", ellipse, "ElPiGraph", partial(elpigraph, X), 5)
    for n in (1000, 10_000, 100_000):
        yield Case(f"Ellipse, {n:,} points", fit("ellipse", n))
    for name in ("ellipse", "aftershocks", "torus-knot", "ellipse-outliers"):
        work = fit(name, 1_000_000)
        (many,) = work.args
        yield Case(
            f"{name.capitalize()}, a million points",
            work,
            "KDTree query",
            lambda x=many: KDTree(x).query(x, 2),
            1,
        )

    yield Case("Enclosing start, 5,000 points", fit("two-circles", 5000, start="enclosing"))
    yield Case("Alignment, 5,000 points", fit("star", 5000, alignment=0.1))
    yield Case("Bridged gaps, 5,000 points", fit("missing-corners", 5000, bridge_gaps=True))
    events = earthquakes()
    on_sphere = np.random.default_rng(0).permutation(wb.Globe().embed(events) / wb.Globe().radius)
    network = partial(wb.PrincipalFlow(wb.Globe(), topology="network").fit, events)
    yield Case(
        f"Network of {len(events):,} earthquakes",
        network,
        "SCONCE, 2,000 starts",
        partial(sconce, on_sphere, 2000),
        5,
    )

    flow, (million,) = ellipse(), fit("ellipse", 1_000_000).args
    yield Case("transform, 5,000 points", partial(flow.transform, X))
    yield Case("transform, a million points", partial(flow.transform, million))
    yield Case("score, 5,000 points", partial(flow.score, X))
    yield Case("200 resamples of 5,000 points", partial(wb.bootstrap, flow, X, callback=lambda done: False))

    with tempfile.TemporaryDirectory() as cache:
        for name, folder, target in [("in a new process", cache, 2), ("ever, compiling", None, 1)]:
            ours, theirs = (
                partial(in_new_process, program, folder) for program in (OUR_FIRST_FIT, THEIR_FIRST_FIT)
            )
            if folder:
                ours(), theirs()
            yield Case(f"First fit {name}", ours, "ElPiGraph", theirs, target)
