"""What a report found: claims with computed verdicts, and numbers for programs to read."""

import math
import re
from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any, TypeAlias

from workbench.reports.templating import render, written

MIME_TYPE = "application/vnd.workbench.findings+json"

Value: TypeAlias = bool | int | float | str | None


@dataclass(frozen=True)
class Claim:
    statement: str
    key: str
    measured: str
    required: str
    holds: bool


@dataclass
class Findings:
    """Collects a notebook's results. Displaying it shows the table of claims and stores the numbers."""

    claims: list[Claim] = field(default_factory=list)
    numbers: dict[str, Value] = field(default_factory=dict)
    subject: str = ""

    def about(self, subject: str) -> "Findings":
        """A way in to these same findings that puts `subject` before each statement and key."""
        return Findings(self.claims, self.numbers, subject)

    def record(self, **numbers: Any) -> None:
        """Keep values by name. JSON has no NaN or infinity, so those are kept as None."""
        for key, number in numbers.items():
            value = _scalar(key, number)
            self.numbers[self._full(key)] = (
                None if isinstance(value, float) and not math.isfinite(value) else value
            )

    def claim(
        self,
        statement: str,
        /,
        *,
        at_least: float | None = None,
        at_most: float | None = None,
        equals: Any = None,
        unit: str = "",
        **measured: Any,
    ) -> None:
        """Record one `key=value`, and judge `statement` by whether the value passes the test given."""
        if len(measured) != 1 or (equals is None) == (at_least is None and at_most is None):
            raise ValueError(
                f"The claim {statement!r} needs one key=value, and either equals= or at_least=/at_most=."
            )
        self.record(**measured)
        [(key, number)] = measured.items()
        value = _scalar(key, number)
        if equals is not None:
            holds, required = value == equals, written(_scalar(key, equals), unit)
        else:
            low, high = -math.inf if at_least is None else at_least, math.inf if at_most is None else at_most
            holds = low <= value <= high
            bounds = {"≥": at_least, "≤": at_most}.items()
            required = ", ".join(f"{sign} {written(x, unit)}" for sign, x in bounds if x is not None)
        # A cell that is run again replaces its claim.
        self.claims[:] = [claim for claim in self.claims if claim.key != self._full(key)]
        statement = f"{self.subject}: {statement}" if self.subject else statement
        self.claims.append(Claim(statement, self._full(key), written(value, unit), required, bool(holds)))

    def as_data(self) -> dict[str, Any]:
        return {"claims": [asdict(claim) for claim in self.claims], "numbers": self.numbers}

    def _full(self, key: str) -> str:
        return re.sub(r"\W+", "_", self.subject.lower()) + f"_{key}" if self.subject else key

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/html": render("findings.html", findings=self), MIME_TYPE: self.as_data()}


def say(text: str) -> None:
    """Show a computed sentence as a paragraph. It is never read as markup, so may quote users' files."""
    from IPython.display import publish_display_data

    paragraph = {"text/html": f"<p>{escape(text)}</p>", "text/plain": text}
    publish_display_data(paragraph)  # type: ignore[no-untyped-call]


def _scalar(key: str, number: Any) -> Any:
    value = number.item() if getattr(number, "shape", None) == () else number
    if not isinstance(value, Value):
        raise ValueError(f"{key} is a {type(number).__name__}. Record one number, flag or word for each key.")
    return value
