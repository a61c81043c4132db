"""Imported by a report's kernel, to keep out of the page what only concerns whoever runs it."""

import logging
import sys
import warnings

# The notice that kernels are compiling belongs on the terminal.
logging.getLogger("workbench").addHandler(logging.StreamHandler(sys.__stderr__))

# A reader wants a warning's message, and not the author's paths.
warnings.formatwarning = lambda message, *_, **__: f"{message}\n"
