"""Where the table is in a text file: its separator, its header and its first row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from workbench.io import names

SPACES = " "
SEPARATORS = ("\t", "|", ";", ",", SPACES)  # of two that explain a file equally well, the earlier is taken
_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?")
MISSING = frozenset(
    {
        "",
        "-",
        "--",
        "?",
        "NA",
        "N/A",
        "n/a",
        "NaN",
        "nan",
        "NAN",
        "None",
        "NULL",
        "null",
        *_SPREADSHEET_ERRORS,
    }
)
# The marks that open a comment in most tools and in MATLAB, and a segment in GMT.
COMMENT = rf" *(?!{'|'.join(map(re.escape, _SPREADSHEET_ERRORS))})[#%>]"
# "#12" in a column of labels is one more label, but in a column of numbers it is a row struck out.
SURE_COMMENT = rf"(?! *#\d+[,;|\t]){COMMENT}"

NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?\s*°?\s*[NSEW]?")
_COMMENT_OPENING = re.compile(rf"{SURE_COMMENT}+\s*(?:(?:columns|fields)\s*:)?", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[].*[)\]]")
# A unit that changes what a longitude or latitude means, and so must stay with the column's name.
_OTHER_ANGLE = re.compile(r"[(\[]?(?:(?:°|deg(?:rees?)?_?)?(?:W|S|[Ww]est|[Ss]outh)|rad(?:ians?)?)[)\]]?")
_DECIMAL_DIGITS = re.compile(r"\d[.,]\d")
_UNITS = frozenset({"deg", "degrees", "°", "rad", "km", "m", "cm", "mm", "s"})
_PROSE = frozenset({"and", "are", "in", "is", "of", "the"})


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    commented: bool


@dataclass(frozen=True)
class Layout:
    """One reading of a file's opening lines. `header` is empty if there is none."""

    separator: str
    header: list[str]
    body: list[Row]
    width: int
    numeric: frozenset[int]

    @property
    def header_fits(self) -> bool:
        return _fits(self.header, self.width, self.separator)

    @property
    def comment(self) -> str:
        """The pattern that opens a comment among the rows."""
        return COMMENT if 0 in self.numeric else SURE_COMMENT

    @property
    def numbers(self) -> list[str]:
        return [cell for row in self.body for cell in row.cells if NUMBER.fullmatch(cell)]


def layouts(lines: list[str]) -> list[Layout]:
    text = "".join(lines)
    present = [
        separator for separator in SEPARATORS if separator in text or (separator == SPACES and "\t" in text)
    ]
    return [layout for separator in present if (layout := _layout(lines, separator))]


def find_layout(lines: list[str]) -> Layout:
    """The reading of these lines that best explains them as a table of numbers."""
    if not (candidates := layouts(lines)):
        raise ValueError(
            "found no rows of numbers in two or more columns. Save one point to a row, separated by commas, "
            "semicolons, tabs, pipes or spaces. If it is not UTF-8, name its `encoding`."
        )
    return max(candidates, key=_merit)


def _merit(layout: Layout) -> tuple[bool, bool, int, bool]:
    # Rows of many lengths, when cut at spaces, hold free text between some other separator.
    even = layout.separator != SPACES or all(len(row.cells) == layout.width for row in layout.body)
    # Counting characters, not cells, keeps "1,5;2,5" from being cut at its decimal commas.
    # Blank names are left by tabs that only line the columns up, and are better read as spaces.
    return layout.header_fits, even, sum(map(len, layout.numbers)), all(layout.header)


def _layout(lines: list[str], separator: str) -> Layout | None:
    rows = [row for number, line in enumerate(lines) if (row := _row(number, line, separator)).cells]
    plain = [row for row in rows if not row.commented]
    numeric = _numeric_columns(plain)
    data = [row for row in plain if _is_data(row, numeric)]
    if len(data) > 1 and _counts_columns(data[0]) and all("." in cell for cell in data[1].cells[1:]):
        del data[0]
    if not data or (width := Counter(len(row.cells) for row in data).most_common(1)[0][0]) < 2:
        return None
    above = [row for row in rows if row.line < data[0].line]
    header = _header(above, width, separator, numeric)
    first, labels = (header.line + 1, header.cells) if header else (0, [])
    for row in above:
        # Below the header, what looks at all like a measurement is a row, to be read or refused.
        measured = header and any(map(_DECIMAL_DIGITS.search, row.cells))
        if row.line >= first and not measured and _is_caption(row, numeric):
            first, labels = row.line + 1, _with_units(labels, row.cells)
    body = [row for row in plain if row.line >= first]
    return Layout(separator, labels, body, width, numeric)


def _row(number: int, line: str, separator: str) -> Row:
    opening = _COMMENT_OPENING.match(line)
    text = line[opening.end() :] if opening else line
    if separator == SPACES:
        text = SPACES.join(text.split())
    cells = [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    while cells and not cells[-1]:
        cells.pop()
    if separator == SPACES:  # "lon (deg)" is one name
        cells = _with_units(cells, [cell if _BRACKETED.fullmatch(cell) else "" for cell in cells[1:]])
        cells = [cell for cell in cells if not _BRACKETED.fullmatch(cell)]
    return Row(number, cells, bool(opening))


def _with_units(labels: list[str], units: list[str]) -> list[str]:
    """The labels, with its unit added to any longitude or latitude that is not in degrees east or north."""
    return [
        f"{label} {unit}" if _OTHER_ANGLE.fullmatch(unit) and names.role(label) in names.GEOGRAPHIC else label
        for label, unit in zip_longest(labels, units[: len(labels)], fillvalue="")
    ]


def _numeric_columns(rows: list[Row]) -> frozenset[int]:
    """The columns whose lower half holds more numbers than words; titles are in the upper half."""
    votes: Counter[int] = Counter()
    for row in rows[len(rows) // 2 :]:
        for column, cell in enumerate(row.cells):
            votes[column] += 2 if NUMBER.fullmatch(cell) else -(cell not in MISSING)
    return frozenset(column for column, vote in votes.items() if vote > 0)


def _numbers_and_words(row: Row, numeric: frozenset[int]) -> tuple[int, int]:
    cells = [cell for column, cell in enumerate(row.cells) if column in numeric and cell not in MISSING]
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
    return numbers, len(cells) - numbers


def _is_data(row: Row, numeric: frozenset[int]) -> bool:
    numbers, words = _numbers_and_words(row, numeric)
    if words and names.names_a_position(row.cells):  # lat, lon, 2010, 2011, ...
        return False
    return numbers >= min(2, len(numeric)) and numbers > words


def _counts_columns(row: Row) -> bool:
    """Whether the row is "0,1,2" or ",0,1", the headers that pandas gives an array."""
    labels = row.cells if row.cells[0] else row.cells[1:]
    return len(row.cells) > 2 and labels == [str(column) for column in range(len(labels))]


def _is_caption(row: Row, numeric: frozenset[int]) -> bool:
    """A title, a rule or a row of units."""
    numbers, words = _numbers_and_words(row, numeric)
    return not row.commented and not numbers and (words > 0 or len(row.cells) == 1)


def _fits(header: list[str], width: int, separator: str) -> bool:
    # Only a separator can mark an empty cell, so only then may rows end before the header does.
    return len(header) == width if separator == SPACES else len(header) >= width


def _header(above: list[Row], width: int, separator: str, numeric: frozenset[int]) -> Row | None:
    """Of the rows above the data, the one most like column names."""

    def likeness(row: Row) -> tuple[bool, bool, bool, int, int]:
        words = {cell for cell in row.cells if cell[:1].isalpha()} - _UNITS - MISSING
        fits = _fits(row.cells, width, separator)
        return fits, names.names_a_position(row.cells), not row.commented, len(words), row.line

    def could_be(row: Row) -> bool:
        if row.commented and (_PROSE.intersection(row.cells) or any(map(NUMBER.fullmatch, row.cells))):
            return False
        numbers, words = _numbers_and_words(row, numeric)
        has_names = words > numbers or _counts_columns(row)
        return names.names_a_position(row.cells) or (has_names and _fits(row.cells, width, separator))

    return max(filter(could_be, above), key=likeness, default=None)
