import pytest

pytestmark = pytest.mark.slow


def test_learning_the_surface_costs_little(report):
    numbers = report("learned-surface").numbers
    assert max(numbers["torus_ratio"], numbers["dome_ratio"]) < 1.5
    assert numbers["torus_error"] < 0.2
    assert numbers["dome_error"] < 0.1
    assert numbers["most_over_fewest"] < 0.75


@pytest.mark.reference_data
def test_another_seed_and_the_bunny(report, reference_data):
    finished = report("learned-surface", seed=1, scan=str(reference_data / "clouds/stanford_bunny.obj"))
    assert all(finished.verdicts.values())
    assert finished.numbers["scan_points"] == 35_947
    assert finished.numbers["scan_relative_gap"] < 5e-4
