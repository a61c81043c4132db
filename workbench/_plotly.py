"""plotly.js options for every figure, apart from `figures` so that writing a page imports no solver."""

CONFIG = {"responsive": True, "displaylogo": False, "showSendToCloud": False}
