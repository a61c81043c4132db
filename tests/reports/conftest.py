import hashlib
import os

import pytest
from filelock import FileLock

from workbench import reports


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """`report(name, **parameters)` runs a report once, however many tests and xdist workers ask for it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def finished(name, /, **parameters):
        notebook = reports.find(name)
        variant = hashlib.sha256(repr(sorted(parameters.items())).encode()).hexdigest()[:8]
        folder = shared / f"report-{notebook.name}-{variant}"
        html = folder / f"{notebook.name}.html"
        with FileLock(f"{folder}.lock"):
            return reports.Report.read(html) if html.exists() else reports.run(name, parameters, folder)

    return finished
