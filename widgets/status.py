"""The line under a dashboard, where results, warnings and errors appear."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape

import ipywidgets as ipw
from numba.core.event import Listener, install_listener


class Status(ipw.HBox):
    """What was found, and what is being done."""

    def __init__(self) -> None:
        self.text = ""
        self.activity = ipw.Label().add_class("wb-activity")
        self._message = ipw.HTML()
        super().__init__([self._message, self.activity])
        self.add_class("wb-status")

    def say(self, text: str, warnings: Iterable[str] = (), failed: bool = False) -> None:
        notes = [(text, "wb-error" if failed else "wb-result"), *((note, "wb-warning") for note in warnings)]
        self.text = " ".join(note for note, _ in notes)
        self._message.value = " ".join(f'<span class="{kind}">{escape(note)}</span>' for note, kind in notes)

    @contextmanager
    def working(self) -> Iterator[None]:
        self.activity.value = "Working…"
        self.add_class("wb-busy")
        try:
            with install_listener("numba:compile", _CompilationNotice(self.activity)):
                yield
        finally:
            self.remove_class("wb-busy")


class _CompilationNotice(Listener):
    def __init__(self, label: ipw.Label) -> None:
        self._label = label

    def on_start(self, event: object) -> None:
        self._label.value = "Compiling, on first use only…"

    def on_end(self, event: object) -> None:
        """Kernels compile one after another, so the notice stays up."""
