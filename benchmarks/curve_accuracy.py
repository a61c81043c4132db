"""The accuracy of curves and their bands at default settings, as Markdown tables.

    python benchmarks/curve_accuracy.py [FOLDER]

FOLDER holds usgs_2015_m4.csv and Bird's PB2002_boundaries.json; without it their table is left out.
Errors are mean distances to the true curve, in noise standard deviations.
"""

import argparse
import contextlib
import io
import json
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from elpigraph import computeElasticPrincipalCircle, computeElasticPrincipalCurve
from scipy.sparse import coo_array
from scipy.sparse.csgraph import depth_first_order
from scipy.spatial import KDTree
from sconce.DirSCMS import DirSCMSLog
from timing import print_table

import workbench as wb
from workbench.datasets import (
    FURTHER_CASES,
    NETWORK_CASES,
    PAPER_CASES,
    CurveSample,
    earthquakes,
    make_curves,
)
from workbench.reports.seismicity import km_to, stations

SIZES, SEEDS = (200, 2000, 20_000), range(5000, 5010)
ELPIGRAPH_SETTINGS, SCONCE_SETTINGS = list(product((50, 100), (0.003, 0.03))), (0.02, 0.03, 0.045)
Row = list[object]


def fit(sample: CurveSample, topology: str = "auto") -> wb.PrincipalFlow:
    return wb.PrincipalFlow(sample.surface, topology=topology).fit(sample.points)


def named_cases() -> Iterator[Row]:
    yield ["Case", *(f"n = {n:,}" for n in SIZES), "Wrong topologies"]
    for name in PAPER_CASES + FURTHER_CASES + NETWORK_CASES:
        cells, wrong, fits = [""] * (name not in PAPER_CASES), 0, 0
        for n in SIZES[len(cells) :]:
            samples = [make_curves(name, n, random_state=seed) for seed in SEEDS]
            errors = [
                s.error(fit(s, "network" if name in NETWORK_CASES else "auto").curves_) for s in samples
            ]
            cells.append(f"{np.mean([error.mean for error in errors]) / samples[0].noise:.3f}")
            wrong, fits = wrong + sum(not error.same_topology for error in errors), fits + len(errors)
        yield [name, *cells, f"{wrong} of {fits}"]


def elpigraph_error(sample: CurveSample, setting: tuple[int, float]) -> float:
    closed = sample.curves[0].closed
    compute = computeElasticPrincipalCircle if closed else computeElasticPrincipalCurve
    (graph,) = compute(sample.points, setting[0], Lambda=1e-4, Mu=setting[1])
    nodes, edges = sample.surface.project(graph["NodePositions"]), graph["Edges"][0]
    links = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(nodes),) * 2)
    order = depth_first_order(links, np.argmin(np.bincount(edges.ravel())), directed=False)[0]
    return sample.error([wb.Curve.on(sample.surface, nodes[order], closed)]).mean


def sconce_error(sample: CurveSample, bandwidth: float) -> float:
    """It gives loose points, so only their distance to the truth counts, and no gap between them."""
    with contextlib.redirect_stdout(io.StringIO()):
        ridge = DirSCMSLog(sample.points[:200], sample.points, d=1, h=bandwidth)[:, :, -1]
    return float(KDTree(sample.curves[0].points).query(ridge)[0].mean())


def peers() -> Iterator[Row]:
    """Each peer gets the setting that is best against the truth on one seed, and is scored on three more."""
    yield ["Case", "n", "Untuned", "ElPiGraph, tuned", "SCONCE, tuned"]
    for name, n in product(("ellipse", "star", "open-c"), (500, 5000)):
        tuning, *samples = (make_curves(name, n, random_state=seed) for seed in SEEDS[:4])
        errors = [[sample.error(fit(sample).curves_).mean for sample in samples]]
        for error, settings in ((elpigraph_error, ELPIGRAPH_SETTINGS), (sconce_error, SCONCE_SETTINGS)):
            best = settings[np.argmin([error(tuning, setting) for setting in settings])]
            errors.append([error(sample, best) for sample in samples])
        yield [name, f"{n:,}", *(f"{mean / tuning.noise:.3f}" for mean in np.mean(errors, axis=1))]


def bands() -> Iterator[Row]:
    yield ["Case", "n", "Coverage of the 95% band", "Median half-width"]
    for name, n in (
        ("ellipse", 500),
        ("ellipse", 5000),
        ("sine", 1000),
        ("star", 2000),
        ("two-circles", 1000),
    ):
        covered, widths = [], []
        for seed in SEEDS:
            sample = make_curves(name, n, random_state=seed)
            flow = fit(sample)
            width = np.concatenate(wb.bootstrap(flow, sample.points, 50, n_jobs=-1).half_width)
            truth = KDTree(np.vstack([curve.points for curve in sample.curves]))
            covered.append(np.mean(truth.query(np.vstack([c.points for c in flow.curves_]))[0] <= width))
            widths.append(np.median(width) / sample.noise)
        yield [name, f"{n:,}", f"{np.mean(covered):.0%}", f"{np.mean(widths):.2f}"]


def plates(folder: Path) -> Iterator[Row]:
    yield ["Catalogue", "Events", "F1", "Precision", "Recall", "Curves", "Length, km"]
    features = json.loads((folder / "PB2002_boundaries.json").read_text())["features"]
    bird = [np.array(feature["geometry"]["coordinates"]) for feature in features]
    usgs = wb.read_points(folder / "usgs_2015_m4.csv")
    for name, events in {
        "USGS 2015, M 4 and up": usgs,
        "USGS 2015, M 4.5 and up": usgs[usgs.mag >= 4.5],
        "Bundled, 2011 to 2017": earthquakes(),
        "Bundled, 2011 to 2014": earthquakes(end="2014"),
    }.items():
        curves = wb.PrincipalFlow(wb.Globe(), topology="network").fit(events).curves_
        precision, recall = (
            np.mean(km_to(b, stations(a)) < 150) for a, b in ((curves, bird), (bird, curves))
        )
        scores = (2 * precision * recall / (precision + recall), precision, recall)
        length = sum(curve.length for curve in curves)
        yield [name, f"{len(events):,}", *(f"{score:.3f}" for score in scores), len(curves), f"{length:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore")
    for rows in [*([plates(folder)] if folder else []), named_cases(), bands(), peers()]:
        print_table(rows)


if __name__ == "__main__":
    main()
