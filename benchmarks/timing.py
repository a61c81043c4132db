"""How a piece of work is timed and weighed, and the row it makes in the table."""

import time
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# Work is repeated until this many seconds are spent, and the fastest run counts.
PATIENCE = 1.0


@dataclass(frozen=True)
class Case:
    """One thing a user can do. `target` is how many times faster than the peer it should be."""

    name: str
    work: Callable[[], object]
    peer_name: str = ""
    peer: Callable[[], object] | None = None
    target: float | None = None


def seconds(work: Callable[[], object]) -> float:
    """The fastest run. Warm the kernels up on a small input first, if the work takes over a second."""
    times: list[float] = []
    while sum(times) < PATIENCE and len(times) < 20:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most that Python, NumPy and numba hold at once during the work, beyond its input."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


HEADER = ["Work", "Time", "Peak memory", "Peer", "Its time", "Times faster", "Target"]


def row(case: Case) -> list[str]:
    memory, ours = peak_megabytes(case.work), seconds(case.work)
    cells = [case.name, _duration(ours), f"{memory:,.0f} MB" if memory >= 1 else "", "", "", "", ""]
    if case.peer is not None:
        theirs = seconds(case.peer)
        cells[3:6] = case.peer_name, _duration(theirs), f"{float(f'{theirs / ours:.3g}'):,g}×"
        if case.target is not None:
            cells[6] = f"{case.target:g}×" + ("" if theirs / ours >= case.target else ", **missed**")
    return cells


def print_table(rows: Iterable[Iterable[object]]) -> None:
    """Markdown, a row at a time, the first being the header."""
    for number, row in enumerate(rows):
        cells = list(map(str, row))
        print(f"| {' | '.join(cells)} |" + ("\n" + "|---" * len(cells) + "|") * (number == 0), flush=True)
    print()


def _duration(value: float) -> str:
    return f"{1000 * value:.3g} ms" if value < 0.9995 else f"{value:.3g} s"
