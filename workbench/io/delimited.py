"""Text tables. pandas parses them; this tells it how, and refuses what it would misread."""

import re
import warnings
from io import BytesIO

import pandas as pd

from workbench.io import names
from workbench.io.layout import COMMENT, MISSING, SPACES, Layout, find_layout

# The layout is judged on the comments at the top and this many more lines, or characters if rows are long.
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 100_000

_COMMENT_LINE = re.compile(f"^{COMMENT}.*", re.MULTILINE)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_CODE_NAME = re.compile(r"(id|code|zip|station)$", re.IGNORECASE)


def read_delimited(text: str, decimal: str | None = None) -> pd.DataFrame:
    """The table in `text`. Without a header, its columns are labelled by the integers."""
    layout = find_layout(_opening_lines(text))
    if layout.header and not layout.header_fits:
        raise ValueError(
            f"the header names {len(layout.header)} columns, but rows such as line "
            f"{layout.body[0].line + 1} have {layout.width}. Quote the values that hold "
            f"{layout.separator!r}, or add the missing names."
        )
    decimal = decimal or _decimal_mark(layout)
    body = _body(text, layout.body[0].line)
    table = _parse(body, layout, decimal)
    if layout.separator == SPACES and table.iloc[:, -1].hasnans:
        _refuse_short_rows(body, layout.width)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        cells = table[column].astype("string").str.strip()
        if decimal == "," and column in layout.numeric:  # one odd cell has kept the column as text
            cells = cells.str.replace(",", ".")
        table[column] = cells
    return _with_header(table, layout.header)


def _opening_lines(text: str) -> dict[int, str]:
    lines: dict[int, str] = {}
    count = size = 0
    for number, match in enumerate(re.finditer("^.*", text, re.MULTILINE)):
        lines[number] = line = match.group()
        if line.strip() and not _COMMENT_LINE.match(line):
            count, size = count + 1, size + len(line)
        if count >= SAMPLE_LINES or (size >= SAMPLE_CHARACTERS and count > 3):
            break
    return lines


def _decimal_mark(layout: Layout) -> str:
    numbers = layout.numbers
    with_comma = [number for number in numbers if "," in number]
    has_points = any("." in number for number in numbers)
    if not all(map(_MAYBE_THOUSANDS.fullmatch, with_comma)):
        return ","
    if not with_comma or has_points:
        return "."
    if layout.separator == ";":  # what spreadsheets use where the comma is taken
        return ","
    raise ValueError(
        f"{with_comma[0]!r} may hold a decimal comma or a thousands separator. Set `decimal` to ',' or '.'."
    )


def _body(text: str, first_line: int) -> str:
    """The text with all but its rows blanked, so that line numbers stay true."""
    body = "\n" * first_line + text.split("\n", first_line)[-1]
    if any(mark in body for mark in "#%>"):
        body, comments = _COMMENT_LINE.subn("", body)
        if comments:
            warnings.warn(
                f"Skipped {comments} line(s) among the rows that start with #, % or >.", stacklevel=4
            )
    return body


def _parse(body: str, layout: Layout, decimal: str) -> pd.DataFrame:
    spaced = layout.separator == SPACES
    # Rows may end in any number of bare separators, so leave room for the longest seen.
    first_row = body.lstrip("\n").split("\n", 1)[0]
    width = max(len(layout.header), *(len(row.cells) for row in layout.body))
    room = layout.width if spaced else max(width, first_row.count(layout.separator) + 1)
    words = {
        c for row in layout.body for c, cell in enumerate(row.cells) if cell not in MISSING
    } - layout.numeric
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are made text
            warnings.simplefilter("error", pd.errors.ParserWarning)  # pandas would cut a long first row
            return pd.read_csv(
                BytesIO(body.encode()),
                sep=r"\s+" if spaced else layout.separator,
                names=range(room),
                index_col=False,
                skipinitialspace=True,
                decimal=decimal,
                thousands="," if decimal == "." and any("," in cell for cell in layout.numbers) else None,
                dtype=dict.fromkeys(_code_columns(layout), str),
                # Among words, "NA" is a network or a country.
                na_values={column: [""] if column in words else MISSING for column in range(room)},
                keep_default_na=False,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).split("C error: ")[-1].strip().rstrip(".")
        raise ValueError(
            f"the rows do not line up ({cause}). Quote the values that hold {layout.separator!r}, "
            "and close every quote."
        ) from error


def _code_columns(layout: Layout) -> set[int]:
    """Identifiers such as 007, which a number would not keep."""
    codes = {column for column, name in enumerate(layout.header) if _CODE_NAME.search(name)}
    cells = (pair for row in layout.body for pair in enumerate(row.cells))
    return {column for column, cell in cells if column in codes and re.fullmatch(r"0\d+", cell)}


def _refuse_short_rows(body: str, width: int) -> None:
    for number, line in enumerate(body.split("\n"), start=1):
        if 0 < (found := len(line.split())) < width:
            raise ValueError(
                f"line {number} has {found} values, not {width}, and spaces cannot show which is missing. "
                "Write NaN in the gap, or remove the line."
            )


def _with_header(table: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    while table.shape[1] > len(header) and table.iloc[:, -1].isna().all():
        table = table.iloc[:, :-1]
    if not header:
        return table
    if table.shape[1] > len(header):
        row = table.iloc[:, -1].first_valid_index()
        raise ValueError(
            f"row {row + 1} has more values than the header's {len(header)} names, so its columns may have "
            "slipped. Quote the values that hold the separator, or add the missing names."
        )
    return table.set_axis(names.distinct(name.rstrip(",") for name in header), axis=1)
