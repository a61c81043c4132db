"""The one way a function becomes a compiled kernel."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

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


class _CompileNotice(event.Listener):
    """Says once why the first call is slow. Loading from the cache raises no event."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and str(started.data["dispatcher"].py_func.__module__).startswith("workbench."):
            self.given = True
            logging.getLogger("workbench").warning(
                "Compiling for this machine. It takes seconds, and only once."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
