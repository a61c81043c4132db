"""An executed notebook as one HTML page that needs no network."""

import re
from typing import Any

from nbconvert.filters import markdown2html_mistune, strip_ansi
from plotly.offline import get_plotlyjs
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from workbench._plotly import CONFIG
from workbench.reports.templating import render


def page(executed: Any, title: str, parameters: dict[str, Any]) -> str:
    return render(
        "report.html",
        title=title,
        cells=executed.cells,
        parameters=parameters,
        markdown=markdown2html_mistune,
        highlight=lambda code: highlight(code, PythonLexer(), HtmlFormatter()),
        printed=_printed,
        code_style=HtmlFormatter().get_style_defs(".highlight"),
        plotly_js=get_plotlyjs(),
        plotly_config=CONFIG,
    )


def _printed(text: str) -> str:
    """Terminal output without its colours, or the progress bars that it drew over and over."""
    return re.sub(r"\r[^\r\n]*", "", strip_ansi(text)).strip("\n")  # type: ignore[no-untyped-call]
