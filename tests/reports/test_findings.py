import json

import numpy as np
import pytest

import workbench as wb
from workbench.reports import Findings
from workbench.reports.accuracy import error_table, errors
from workbench.reports.templating import written


@pytest.mark.parametrize(
    ("value", "test", "holds"),
    [
        (1, {"at_most": 1}, True),
        (np.float32(1.5), {"at_most": 1}, False),
        (0.5, {"at_least": 0.8, "at_most": 1.2}, False),
        (np.nan, {"at_most": 1}, False),
        (np.nan, {"at_least": 1}, False),
        (np.inf, {"at_most": 1}, False),
        (np.False_, {"equals": False}, True),
        (2, {"equals": 0}, False),
    ],
)
def test_a_verdict_follows_from_the_measurement(value, test, holds):
    findings = Findings()
    findings.claim("It is so", x=value, **test)
    assert findings.claims[0].holds is holds
    json.dumps(findings.as_data(), allow_nan=False)


def test_subjects_share_one_table_and_a_cell_run_twice_claims_once():
    findings = Findings()
    for length in (1, 7):
        findings.about("Russia–Alaska").claim("is <short>", length=length, at_most=5, unit="km")
    assert findings.numbers == {"russia_alaska_length": 7}
    [claim] = findings.claims
    assert (claim.measured, claim.required) == ("7 km", "≤ 5 km")
    assert "Russia–Alaska: is &lt;short&gt;" in findings._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": 1}, "needs one key=value"),
        ({"x": 1, "y": 2, "at_most": 1}, "needs one key=value"),
        ({"x": 1, "equals": 1, "at_most": 1}, "needs one key=value"),
        ({"x": np.ones(2), "at_most": 1}, "x is a ndarray"),
    ],
)
def test_a_claim_that_cannot_be_judged_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Findings().claim("It is so", **arguments)


def test_numbers_are_rounded_for_reading():
    values = [0.012345, 14496.7, np.int64(7), np.True_, None, np.inf]
    assert list(map(written, values)) == ["0.0123", "14,497", "7", "yes", "–", "∞"]


def test_errors_are_in_units_of_the_noise():
    sample = wb.datasets.make_curves("plane-ellipse", 300)
    fits = {"Fit": wb.PrincipalFlow(sample.surface).fit(sample.points)}
    measured = errors(fits, sample, noise=0.5)
    assert measured["Fit"].mean == 2 * sample.error(fits["Fit"].curves_).mean
    assert error_table(measured).loc["Fit", "Loops and arcs match"] == "yes"
    with pytest.raises(ValueError, match="must be above 0"):
        errors(fits, sample, noise=0)
