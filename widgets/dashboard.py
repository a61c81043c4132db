"""What the three dashboards share: the layout, the worker, the code and the files."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from shutil import make_archive
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, NamedTuple

import ipywidgets as ipw
import plotly.graph_objects as go

from widgets.controls import show
from widgets.plot import STATIC, Plot
from widgets.script import Script
from widgets.source import Source
from widgets.status import Status
from widgets.worker import Worker
from workbench._plotly import CONFIG
from workbench.io import atomic_path


class View(NamedTuple):
    """The outcome of one set of control values. The first figure is the main one."""

    estimator: Any
    figures: Sequence[go.Figure]
    summary: str
    cursor: float | None = None  # where to mark the small chart's x axis


class Overtaken(Exception):
    """A long computation was given up because its controls have moved."""


class Dashboard(ipw.VBox):
    """A data bar, a scene, a column of controls with small plots, and a status line.

    A subclass builds its controls and says in `_compute` how their values become a `View`.
    """

    name: ClassVar[str]

    def __init__(
        self,
        source: Source,
        controls: Sequence[ipw.Widget],
        side_plots: int,
        footer: Sequence[ipw.Widget] = (),
    ) -> None:
        self.source, self.status = source, Status()
        self.plots = [Plot(self._click).add_class("wb-scene"), *(Plot(small=True) for _ in range(side_plots))]
        self.show_code = ipw.ToggleButton(description="Show code", tooltip="Python that reproduces this view")
        self.download = ipw.Button(
            description="Save", tooltip="Download the results, the figure and the code"
        )
        self._listing = ipw.HTML(layout={"display": "none"}).add_class("wb-code")
        self._script, self._worker = Script(), Worker(self._update)
        self._view: View | None = None
        self._error: Exception | None = None
        self._code = self._subject = ""
        self._resetting = False
        stage = ipw.VBox([self.plots[0], *footer]).add_class("wb-stage")
        side = ipw.VBox([*controls, *(plot.add_class("wb-small") for plot in self.plots[1:])]).add_class(
            "wb-side"
        )
        super().__init__(
            [
                ipw.HTML(
                    f"<style>{(STATIC / 'dashboard.css').read_text()}</style>", layout={"display": "none"}
                ),
                source,
                ipw.HBox([stage, side]).add_class("wb-body"),
                ipw.HBox([self.status, self.show_code, self.download]).add_class("wb-footer"),
                self._listing,
            ]
        )
        self.add_class("wb-dashboard")
        self.show_code.observe(lambda change: show(self._listing, change.new), "value")
        self.download.on_click(lambda _: self._worker.submit(self._download))
        source.observe(self._choose_data, "value")

    @property
    def estimator(self) -> Any:
        """The fitted estimator behind the view, once any work in progress has finished."""
        return self._finished_view().estimator

    @property
    def figure(self) -> go.Figure:
        """The main view, as an ordinary plotly figure."""
        return self._finished_view().figures[0]

    @property
    def code(self) -> str:
        """Python that reproduces the view without widgets."""
        self._finished_view()
        return self._code

    def wait(self) -> None:
        """Return once the view matches the controls."""
        self._worker.wait()

    def save(self, folder: str | Path) -> None:
        """Write the results, the figure as a page that opens offline, and the code."""
        self._write(self._finished_view(), Path(folder))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this notebook in JupyterLab or Voila to use it>"

    def _compute(self, script: Script) -> View:
        raise NotImplementedError

    def _click(self, position: list[float]) -> None:
        raise NotImplementedError

    def _reset(self, new_subject: bool) -> None:
        """Drop the choices that suited only the previous data, which may be the same example resampled."""
        raise NotImplementedError

    def _shown(self) -> None:
        """Called after each view has been sent."""

    def _write_results(self, estimator: Any, folder: Path) -> None:
        raise NotImplementedError

    def _watch(self, *controls: ipw.Widget) -> None:
        for control in controls:
            control.observe(self._request, "value")

    def _request(self, _: object = None) -> None:
        if not self._resetting:
            self._worker.request()

    def _choose_data(self, _: object = None) -> None:
        previous, self._subject = self._subject, self.source.subject
        self._resetting = True
        self._reset(self._subject != previous)
        self._resetting = False
        self._request()

    def _update(self) -> None:
        subject = self._subject
        self._script.restart()
        with self.status.working():
            try:
                view = self._compute(self._script)
                self.plots[0].show(view.figures[0], subject)
                for plot, figure in zip(self.plots[1:], view.figures[1:], strict=True):
                    plot.show(figure, subject, view.cursor)
            except Overtaken:
                return
            except Exception as error:  # an exception on this thread would reach nobody
                if not self._worker.overtaken:
                    self._fail(error)
                return
        self.remove_class("wb-failed")
        self._view, self._error, self._code = view, None, f"{self._script}\nfigure.show()\n"
        self._listing.value = f"<pre>{escape(self._code)}</pre>"
        self.status.say(view.summary, map(self.source.transfer.as_uploaded, self._script.warnings))
        self._shown()

    def _fail(self, error: Exception) -> None:
        self._error = error
        self.add_class("wb-failed")  # fades the last view, which would pass for this one
        message = str(error) if isinstance(error, ValueError | OSError) else repr(error)
        self.status.say(self.source.transfer.as_uploaded(message), failed=True)

    def _finished_view(self) -> View:
        self.wait()
        return self._current_view()

    def _current_view(self) -> View:
        if self._error or not self._view:
            raise ValueError(f"The dashboard has no result: {self._error}") from self._error
        return self._view

    def _write(self, view: View, folder: Path) -> None:
        self._write_results(view.estimator, folder)
        with atomic_path(folder / "figure.html") as draft:
            view.figures[0].write_html(draft, config=CONFIG)
        with atomic_path(folder / "reproduce.py") as draft:
            draft.write_text(self._code, encoding="utf-8")

    def _download(self) -> None:
        with self.status.working(), TemporaryDirectory() as scratch:
            folder = Path(scratch, self.name)
            try:
                self._write(self._current_view(), folder)
                archive = Path(make_archive(str(folder), "zip", folder))
                self.source.transfer.download(archive.name, archive.read_bytes())
            except Exception as error:
                self.status.say(f"Nothing was saved. {error}", failed=True)
