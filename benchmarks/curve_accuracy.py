"""Mean distance to the true curve, in noise standard deviations, for every named case."""

import warnings

import numpy as np

import workbench as wb
from workbench.datasets import FURTHER_CASES, NETWORK_CASES, PAPER_CASES, make_curves

SIZES, SEEDS = (200, 2000, 20_000), range(5000, 5010)


def cell(name: str, n: int) -> tuple[str, int]:
    """The mean over the seeds with the right topology, and how many had the wrong one."""
    errors = []
    for seed in SEEDS:
        sample = make_curves(name, n, random_state=seed)
        flow = wb.PrincipalFlow(sample.surface, topology="network" if name in NETWORK_CASES else "auto")
        error = sample.error(flow.fit(sample.points).curves_)
        errors += [error.mean / sample.noise] if error.same_topology else []
    wrong = len(SEEDS) - len(errors)
    return f"{np.mean(errors):.3f}" + (f" ({wrong} wrong)" if wrong else ""), wrong


def main() -> None:
    warnings.simplefilter("ignore")
    print(f"| Case | {' | '.join(f'n = {n:,}' for n in SIZES)} |\n|---|---|---|---|")
    wrong = fits = 0
    for name in PAPER_CASES + FURTHER_CASES + NETWORK_CASES:
        sizes = SIZES if name in PAPER_CASES else SIZES[1:]
        texts, misses = zip(*(cell(name, n) for n in sizes), strict=True)
        print(f"| {name} |{' |' * (len(SIZES) - len(sizes))} {' | '.join(texts)} |", flush=True)
        wrong, fits = wrong + sum(misses), fits + len(sizes) * len(SEEDS)
    print(f"\nThe topology is right in {fits - wrong} of {fits} fits.")


if __name__ == "__main__":
    main()
