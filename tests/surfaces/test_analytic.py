import numpy as np
import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("surface", "sizes", "message"),
    [
        (wb.Sphere, (0,), "radius must be a positive, finite number"),
        (wb.Torus, (np.inf, 1), "major must be a positive, finite number"),
        (wb.Torus, (1, 2), "there is no hole"),
        (wb.FlatTorus, (360,), "periods must be two numbers"),
        (wb.FlatTorus, ((360, -1),), r"periods\[1\] must be a positive"),
    ],
)
def test_impossible_sizes_are_refused(surface, sizes, message):
    with pytest.raises(ValueError, match=message):
        surface(*sizes)
