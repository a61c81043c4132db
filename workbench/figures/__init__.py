"""Results in, plotly figures out. Reports and dashboards share these."""

from workbench.figures.canvas import Canvas
from workbench.figures.charts import plot
from workbench.figures.fits import compare, fit, overlay
from workbench.figures.history import energies, evolution
from workbench.figures.show import show

__all__ = ["Canvas", "compare", "energies", "evolution", "fit", "overlay", "plot", "show"]
