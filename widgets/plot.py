"""A widget that shows whole plotly figures, one after another.

plotly's own FigureWidget is edited in place, loses the camera when an update arrives during a
drag, reports a drag as a click, and sends 5 MB of script for each figure.
"""

from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from threading import Lock
from typing import Any

import plotly.graph_objects as go
from anywidget import AnyWidget
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from workbench.figures.style import OUTLIER

STATIC = Path(__file__).parent / "static"
SMALL_TITLE = {"font": {"size": 12}, "xref": "container", "x": 0.01}
SMALL_LEGEND = {
    "orientation": "v",
    "yref": "paper",
    "x": 0.92,
    "y": 1,
    "xanchor": "right",
    "itemsizing": "trace",
}
CURSOR = {
    "type": "line",
    "yref": "paper",
    "y0": 0,
    "y1": 1,
    "layer": "below",
    "line": {"color": OUTLIER, "width": 1.5, "dash": "dot"},
}


class Plot(AnyWidget):
    """Sends the traces that changed. The browser keeps the camera and draws only the newest figure."""

    _esm = STATIC / "plot.js"

    def __init__(
        self, on_click: Callable[[list[float]], None] = lambda position: None, small: bool = False
    ) -> None:
        super().__init__()
        self.figure = go.Figure()
        self.click, self._small = on_click, small
        self._cursor: float | None = None
        self._traces: list[str] = []
        self._frame: dict[str, str] = {}
        self._sending = Lock()
        self.on_msg(self._receive)

    def show(self, figure: go.Figure, subject: str = "", cursor: float | None = None) -> None:
        """Draw `figure`. The camera stays where the user left it until `subject` changes, or the
        figure's own `uirevision` does.

        `cursor` marks a value on a chart's x axis.
        """
        if figure is self.figure and cursor == self._cursor:
            return
        self._cursor = cursor
        contents = figure.to_dict()
        layout = self._fitted(contents["layout"], cursor)
        subject = f"{subject} {layout.get('uirevision')}"
        traces = [to_json_plotly(trace) for trace in contents["data"]]
        with self._sending:
            changed = [new if new != old else None for new, old in zip_longest(traces, self._traces) if new]
            self.figure, self._traces = figure, traces
            self._frame = {"layout": to_json_plotly(layout), "subject": subject}
            self.send({"kind": "figure", "traces": changed, **self._frame})

    def _fitted(self, layout: dict[str, Any], cursor: float | None) -> dict[str, Any]:
        """A layout made for a page, tightened for a panel."""
        title = layout.get("title", {})
        padding = 8 if self._small else 2
        layout["margin"] = {"l": 2, "r": padding, "t": 24 if title.get("text") else padding, "b": padding}
        layout["font"] = {"size": 11 if self._small else 12}
        if self._small:
            layout.update(title=title | SMALL_TITLE, legend=SMALL_LEGEND)
        if cursor is not None:
            layout["shapes"] = [*layout.get("shapes", ()), CURSOR | {"x0": cursor, "x1": cursor}]
        return layout

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if message["kind"] == "click":
            self.click(message["position"])
            return
        # The browser has opened a view. A small plot is never without a large one to fetch the library.
        if not (message["has_library"] or self._small):
            self.send({"kind": "library"}, [get_plotlyjs().encode()])
        with self._sending:
            if self._frame:
                self.send({"kind": "figure", "traces": self._traces, **self._frame})
