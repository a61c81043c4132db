"""The one way a function becomes a compiled kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the result on disk.

    Kernels are serial and run on threads, because two `parallel=True` calls at once can abort
    the process. There is no fast-math, because `inf` means "not reached".
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # a read-only install with no writable home runs uncached
        compiled.enable_caching()
    return cast(Function, compiled)
