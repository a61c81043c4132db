"""The accuracy of pieces, dimension and geodesics at default settings, beside peers, as Markdown tables.

    python benchmarks/cloud_accuracy.py [FOLDER]

FOLDER holds stanford_bunny.obj, isomap_faces_32x32.npz and COIL20.mat, which we may not
redistribute; without it their table is left out. Peers come from the `peers` extra.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.sparse.csgraph import connected_components, dijkstra
from skdim.datasets import BenchmarkManifolds
from skdim.id import MLE, TwoNN, lPCA
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from timing import print_table

import workbench as wb
from workbench.datasets import Sample, make_cloud

SEEDS = range(3)
SOURCES = np.arange(8)
ISOMAP_NEIGHBORS = (6, 10, 20, 30, 45, 70, 100)

Row = tuple[str, ...]


def agreements(X: np.ndarray, labels: np.ndarray) -> list[float]:
    """Adjusted Rand indices, outliers aside: ours, the 10-neighbour graph's and HDBSCAN's."""
    found = (
        wb.AdaptiveGraph().fit(X).labels_,
        connected_components(kneighbors_graph(X, 10))[1],
        HDBSCAN(copy=True).fit_predict(X),
    )
    return [adjusted_rand_score(labels[labels >= 0], each[labels >= 0]) for each in found]


def pieces() -> Iterator[Row]:
    yield "Pieces: adjusted Rand index", "Workbench", "10-neighbour graph", "HDBSCAN"
    for name, outliers in (("mixed", 0), ("mixed", 0.02), ("linked", 0.02), ("uneven circles", 0)):
        samples = (make_cloud(name, 4000, noise=0.5, outliers=outliers, random_state=seed) for seed in SEEDS)
        scores = np.mean([agreements(sample.points, sample.labels) for sample in samples], axis=0)
        yield f"{name}, {outliers:.0%} outliers", *(f"{score:.3f}" for score in scores)


def dimensions() -> Iterator[Row]:
    yield "Dimension", "Workbench", "TwoNN", "MLE", "lPCA"
    errors = []
    for seed in SEEDS:
        benchmark = BenchmarkManifolds(random_state=seed)
        for name, X in benchmark.generate().items():
            found = [each.fit(X).dimension_ for each in (wb.LocalDimension(), TwoNN(), MLE(), lPCA())]
            errors.append(np.abs(np.array(found) / benchmark.truth.loc[name, "Intrinsic Dimension"] - 1))
    yield "scikit-dimension's 24 manifolds, mean error", *(f"{e:.1%}" for e in np.mean(errors, axis=0))
    for noise, columns in ((0, 3), (1, 3), (3, 3), (3, 30)):
        sample = make_cloud("mixed", 4000, noise=noise, ambient=columns)
        X = sample.points
        found = wb.LocalDimension().fit(X), MLE().fit(X), lPCA().fit_pw(X)
        ours, *theirs = (
            f"{np.mean(np.round(each.dimension_pw_) == sample.dimensions):.1%}" for each in found
        )
        yield f"mixed, noise {noise}, {columns} columns: points right", ours, "", *theirs


def relative_errors(found: np.ndarray, sample: Sample) -> np.ndarray:
    """The median and 99th percentile, in percent."""
    exact = sample.distances(SOURCES)
    known = np.isfinite(exact) & (exact > 1e-6)
    return 100 * np.percentile(np.abs(found[known] / exact[known] - 1), [50, 99], method="nearest")


def geodesics() -> Iterator[Row]:
    yield "Geodesics: median / 99th percentile error, %", "Workbench", "Isomap at its best k"
    shapes = ("sphere", "flat torus", "holed roll", "3-sphere")
    for name, n, options in (
        *((name, n, {}) for name in shapes for n in (2000, 10_000)),
        ("swiss roll", 600, {}),
        ("holed roll", 4000, {"outliers": 0.02}),
        ("holed roll", 4000, {"noise": 1}),
        ("holed roll", 4000, {"noise": 3, "ambient": 20}),
        ("helix", 2000, {"noise": 1}),
    ):
        sample = make_cloud(name, n, random_state=1, **options)
        ours = relative_errors(wb.Geodesics().fit(sample.points).distances(SOURCES), sample)
        graphs = (kneighbors_graph(sample.points, k, mode="distance") for k in ISOMAP_NEIGHBORS)
        isomap = min(
            (relative_errors(dijkstra(g, False, SOURCES), sample) for g in graphs), key=lambda e: e[0]
        )
        title = ", ".join([name, f"{n:,} points", *(f"{key} {value}" for key, value in options.items())])
        yield title, *(f"{median:.2g} / {tail:.2g}" for median, tail in (ours, isomap))


def real_data(folder: Path) -> Iterator[Row]:
    yield "Real data", "True dimension", "Workbench", "Points right", "TwoNN", "MLE"
    lines = (folder / "stanford_bunny.obj").read_text().splitlines()
    coil = loadmat(folder / "COIL20.mat")
    for name, X, truth in (
        ("Stanford bunny", np.loadtxt([line[2:] for line in lines if line.startswith("v ")]), 2),
        ("Isomap faces", np.load(folder / "isomap_faces_32x32.npz")["X"].astype(float), 3),
        ("COIL-20", coil["X"], 1),
    ):
        fit = wb.LocalDimension().fit(X)
        peers = (f"{peer.fit(X).dimension_:.2f}" for peer in (TwoNN(), MLE()))
        yield name, str(truth), f"{fit.dimension_:.3g}", f"{np.mean(fit.dimension_pw_ == truth):.1%}", *peers


def real_pieces(folder: Path) -> Iterator[Row]:
    yield "Real pieces: adjusted Rand index", "Workbench", "10-neighbour graph", "HDBSCAN"
    coil = loadmat(folder / "COIL20.mat")
    yield "COIL-20's objects", *(f"{score:.3f}" for score in agreements(coil["X"], coil["Y"].ravel()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    for table in (
        pieces(),
        dimensions(),
        geodesics(),
        *([real_data(folder), real_pieces(folder)] if folder else []),
    ):
        print_table(table)


if __name__ == "__main__":
    main()
