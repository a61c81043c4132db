import os
from pathlib import Path

import pytest

REFERENCE_DATA = Path(
    os.environ.get("WORKBENCH_REFERENCE_DATA", Path(__file__).parents[2] / "shared/data/reference")
)


@pytest.fixture(scope="session")
def reference_data():
    """The folder of third-party data sets that may not be redistributed."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("no reference data: set WORKBENCH_REFERENCE_DATA to its folder")
    return REFERENCE_DATA
