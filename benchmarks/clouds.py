"""Pieces, dimension and geodesics."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from scipy.sparse.csgraph import dijkstra
from skdim.id import lPCA
from sklearn.manifold import Isomap
from sklearn.neighbors import NearestNeighbors, kneighbors_graph
from timing import Case

import workbench as wb

SOURCES = np.arange(20)


@cache
def cloud(name: str, n: int, noise: float = 0.0, ambient: int | None = None) -> np.ndarray:
    return wb.datasets.make_cloud(name, n, noise=noise, ambient=ambient, random_state=9).points


def curved(n: int, dimension: int, columns: int) -> np.ndarray:
    """A manifold that bends through every column, so that no projection makes it easy."""
    rng = np.random.default_rng(9)
    return np.sin(
        rng.normal(size=(n, dimension)) @ rng.normal(size=(dimension, columns)) / np.sqrt(dimension)
    )


def clustered(n: int) -> np.ndarray:
    """Two hundred blobs whose widths span three orders of magnitude."""
    rng = np.random.default_rng(9)
    blob = rng.integers(200, size=n)
    return rng.random((200, 3))[blob] + np.logspace(-5, -2, 200)[blob, None] * rng.normal(size=(n, 3))


def graph(X: np.ndarray, n_jobs: int = -1) -> object:
    return wb.AdaptiveGraph(n_jobs=n_jobs).fit(X)


def dimension(X: np.ndarray, n_jobs: int = -1) -> object:
    return wb.LocalDimension(n_jobs=n_jobs).fit(X)


def geodesics(X: np.ndarray, n_jobs: int = -1) -> object:
    return wb.Geodesics(n_jobs=n_jobs).fit(X).distances(SOURCES[:4])


def repeated(times: int, work: Callable[[np.ndarray], object], X: np.ndarray) -> Callable[[], object]:
    def run() -> None:
        for _ in range(times):
            work(X)

    return run


def cases() -> Iterator[Case]:
    geodesics(cloud("sphere", 1000, ambient=20))
    yield from _graphs()
    yield from _dimensions()
    yield from _geodesics()
    yield from _scaling()


def _graphs() -> Iterator[Case]:
    for name, X, target in (
        ("1,000 points on a sphere", cloud("sphere", 1000), None),
        ("a million points on a sphere", cloud("sphere", 1_000_000), 2),
        ("300,000 clustered points", clustered(300_000), None),
    ):
        peer = partial(kneighbors_graph, X, 27, n_jobs=-1)
        yield Case(f"Graph, {name}", partial(graph, X), "kneighbors_graph, 27", peer, target)
    for name, X in (
        ("100,000 points on a 5-manifold in R¹⁰⁰", curved(100_000, 5, 100)),
        ("30,000 points that fill R¹⁰⁰", np.random.default_rng(9).normal(size=(30_000, 100))),
    ):
        peer = NearestNeighbors(n_neighbors=24, n_jobs=-1).fit(X).kneighbors
        yield Case(f"Graph, {name}", partial(graph, X), "scikit-learn's exact search", peer, 1)
    yield Case(
        "The paper's graph, 100,000 points", partial(wb.AdaptiveGraph(2.5).fit, cloud("sphere", 100_000))
    )


def _dimensions() -> Iterator[Case]:
    for n, columns in ((6000, 3), (3000, 100)):
        X = cloud("mixed", n, 1.0, columns)
        name = f"Dimension at each of {n:,} noisy points, {columns} columns"
        yield Case(name, partial(dimension, X), "scikit-dimension's lPCA", partial(lPCA().fit_pw, X), 20)
    X = cloud("sphere", 100_000)
    yield Case("The paper's dimension test, 100,000 points", partial(wb.LocalDimension("minmax").fit, X))
    yield Case("Tangents, 100,000 points", wb.LocalDimension().fit(X).tangents)


def _geodesics() -> Iterator[Case]:
    for name in ("sphere", "3-sphere"):
        X = cloud(name, 50_000)
        fitted, edges = wb.Geodesics().fit(X), kneighbors_graph(X, 100, mode="distance")
        peer = partial(dijkstra, edges, directed=False, indices=SOURCES)
        title = f"20 geodesic sources, 50,000 points on a {name}"
        yield Case(title, partial(fitted.distances, SOURCES), "Dijkstra, 100 neighbours", peer, 1)
    X = cloud("sphere", 50_000)
    yield Case(
        "The same on a sphere, with the fit",
        lambda: wb.Geodesics().fit(X).distances(SOURCES),
        "kneighbors_graph and Dijkstra",
        lambda: dijkstra(kneighbors_graph(X, 100, mode="distance", n_jobs=-1), False, SOURCES),
        1,
    )
    roll = cloud("swiss roll", 4000)
    isomap = partial(Isomap(n_neighbors=12).fit_transform, roll)
    yield Case("Embedding, 4,000 points", lambda: wb.Geodesics().fit(roll).embed(2), "Isomap", isomap)


def _scaling() -> Iterator[Case]:
    """Each estimator against itself: a ratio of 1 or more keeps within the allowed growth."""
    for work, n in ((graph, 300_000), (dimension, 300_000), (geodesics, 100_000)):
        name, X = work.__name__.capitalize(), cloud("torus", n)
        large, tenth = partial(work, X), repeated(13, work, X[: n // 10])
        yield Case(f"{name}, {n:,} points on a torus", large, "a tenth of them, 13 times", tenth, 1)
        yield Case(f"{name}, the same", large, "one thread", partial(work, X, 1))
        X = curved(4000, 3, 1000)
        tenth = repeated(10, work, X[:, :100].copy())
        yield Case(
            f"{name}, 4,000 points, 1,000 columns", partial(work, X), "100 columns, 10 times", tenth, 1
        )
