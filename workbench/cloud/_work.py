"""Long work: compiled, spread over threads, interruptible, and refused when it cannot fit."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from typing import Any, TypeVar, cast

import psutil
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from workbench._compiled import Function, kernel

Result = TypeVar("Result")

QUIET_SECONDS = 5.0  # work that ends sooner shows no progress bar
CHUNK_NUMBERS = 2**19  # temporaries of this many numbers stay in cache, yet outweigh Python's overhead


def in_chunks(
    function: Callable[[slice], Result], n: int, size: int, n_jobs: int | None, label: str
) -> list[Result]:
    """`function` of each slice of `range(n)`, in order. Ctrl-C takes effect within one chunk."""
    chunks = [slice(start, min(start + size, n)) for start in range(0, n, size)]
    if len(chunks) == 1:
        return [function(chunks[0])]
    with ExitStack() as stack:
        stack.enter_context(one_native_thread("blas"))
        pool = ThreadPoolExecutor(n_threads := effective_n_jobs(n_jobs))
        stack.callback(pool.shutdown, cancel_futures=True)
        results = pool.map(function, chunks) if n_threads > 1 else map(function, chunks)
        return list(tqdm(results, label, len(chunks), leave=False, delay=QUIET_SECONDS))


def inner_kernel(function: Function) -> Function:
    """A kernel that other kernels call millions of times, and that allocates nothing.

    It skips reference counting, and may reorder its sums to use vector registers.
    """
    compiled: Any = kernel(function)
    compiled.targetoptions.update(_nrt=False, fastmath={"reassoc"})
    return cast(Function, compiled)


def chunk_size(numbers_per_item: int) -> int:
    return max(1, CHUNK_NUMBERS // numbers_per_item)


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise ValueError(
            f"{what} would need {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. {remedy}"
        )


def one_native_thread(api: str) -> AbstractContextManager[object]:
    """Keep "blas" or "openmp" code from starting threads of its own inside ours."""
    return _native_threads().select(user_api=api).limit(limits=1)  # type: ignore[no-any-return]


@cache
def _native_threads() -> Any:
    return ThreadpoolController()
