"""`PrincipalFlow` against the published grid scheme, in CPU time and in error, on the same samples.

python benchmarks/published_scheme.py
"""

import time

import numpy as np
import pandas as pd

import workbench as wb

DX = 0.025
POINTS = 500
CASES = ("ellipse", "star", "two-circles", "open-c")
SEEDS = (1, 2, 3)


def measure(estimator, sample):
    started = time.process_time()
    estimator.fit(sample.points)
    seconds = time.process_time() - started
    error = sample.error(estimator.curves_)
    return {"seconds": seconds, "error": error.mean / sample.noise, "right topology": error.same_topology}


def main():
    warm_up = wb.datasets.make_curves("ellipse", POINTS)  # compilation is not timed
    measure(wb.reference.TubeFlow(warm_up.surface, dx=0.1), warm_up)
    measure(wb.PrincipalFlow(warm_up.surface), warm_up)

    rows = []
    for case in CASES:
        for seed in SEEDS:
            sample = wb.datasets.make_curves(case, POINTS, random_state=seed)
            for estimator in (
                wb.reference.TubeFlow(sample.surface, dx=DX, ends=sample.ends),
                wb.PrincipalFlow(sample.surface, ends=sample.ends),
            ):
                rows.append({"case": case, "method": type(estimator).__name__, **measure(estimator, sample)})

    summary = {"seconds": "median", "error": "mean", "right topology": "sum"}
    table = pd.DataFrame(rows).groupby(["case", "method"], sort=False).agg(summary)
    print(f"{POINTS} points, dx = {DX}, {len(SEEDS)} seeds. Error is the mean distance in noise sd.")
    print(table.round(3).to_string())
    ratios = table.xs("TubeFlow", level="method") / table.xs("PrincipalFlow", level="method")
    speed, accuracy = np.exp(np.log(ratios[["seconds", "error"]]).mean())
    print(f"Geometric means: PrincipalFlow is {speed:.0f}× as fast, with {1 / accuracy:.2f}× the error.")


if __name__ == "__main__":
    main()
