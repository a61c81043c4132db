"""Text tables. pandas parses them; this tells it how, and refuses what it would misread."""

import csv
import re
import warnings
from collections.abc import Iterable
from functools import partial
from io import BytesIO, StringIO
from pathlib import Path

import pandas as pd

from workbench.io import names
from workbench.io.layout import MISSING, SPACES, SURE_COMMENT, Layout, find_layout, layouts
from workbench.io.source import File

# The layout is judged on the comments at the top and this many more lines, or characters if rows are long.
SAMPLE_LINES = 120
SAMPLE_CHARACTERS = 100_000
SCAN_BYTES = 2**18

_MAYBE_COMMENT = re.compile(rb"\n[ \0]*[#%>]")  # in any encoding
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_CODE_NAME = re.compile(r"(id|code|zip|station)$", re.IGNORECASE)


def read_delimited(file: File, encoding: str, decimal: str | None = None) -> pd.DataFrame:
    """The table in a text file. Without a header, its columns are labelled by the integers."""
    with file.open_text(encoding) as text:
        lines = _opening_lines(text)
    layout = find_layout(lines)
    if layout.header and not layout.header_fits:
        raise ValueError(
            f"the header names {len(layout.header)} columns, but rows such as line "
            f"{layout.body[0].line + 1} have {layout.width}. Quote the values that hold "
            f"{layout.separator!r}, or add the missing names."
        )
    # Only a user's word makes commas thousands separators: otherwise a stray 12,5 would become 125.
    marks = {"decimal": decimal or _decimal_mark(layout), "thousands": "," if decimal == "." else None}
    first = layout.body[0].line
    if isinstance(file.contents, Path) and _needs_no_cleaning(file, lines[:first]):
        table = _parse(file.contents, layout, lines[first:], skiprows=first, encoding=encoding, **marks)
    else:
        table = _parse(BytesIO(_rows_only(file, encoding, layout).encode()), layout, lines[first:], **marks)
    if layout.separator == SPACES and table.iloc[:, -1].hasnans:
        _refuse_short_rows(file, encoding, layout)
    for column, cells in table.items():
        if cells.dtype.kind == "O":
            table[column] = _text(cells, decimal_commas=marks["decimal"] == "," and column in layout.numeric)
    return _with_header(table, layout.header)


def holds_numbers(text: str) -> bool:
    """Whether `text` has a table at all, as against notes."""
    return bool(layouts(_opening_lines(StringIO(text))))


def _opening_lines(text: Iterable[str]) -> list[str]:
    lines = []
    count = size = 0
    for line in text:
        lines.append(line.rstrip("\n"))
        if line.strip() and not re.match(SURE_COMMENT, line):
            count, size = count + 1, size + len(line)
        if count >= SAMPLE_LINES or (size >= SAMPLE_CHARACTERS and count > 3):
            break
    return lines


def _decimal_mark(layout: Layout) -> str:
    numbers = layout.numbers
    with_comma = [number for number in numbers if "," in number]
    if len(with_comma) <= sum("." in number for number in numbers):
        return "."
    if not all(map(_MAYBE_THOUSANDS.fullmatch, with_comma)):
        return ","
    if layout.separator == ";":  # what spreadsheets use where the comma is taken
        return ","
    raise ValueError(
        f"{with_comma[0]!r} may hold a decimal comma or a thousands separator. Set `decimal` to ',' or '.'."
    )


def _needs_no_cleaning(file: File, preamble: list[str]) -> bool:
    """Whether pandas can be trusted to skip the preamble, and will meet no comment after it."""
    if not all(line.strip() and line.count('"') % 2 == 0 for line in preamble):
        return False
    with file.open() as stream:
        for _ in preamble:
            stream.readline()
        blocks = iter(partial(stream.read, SCAN_BYTES), b"")
        marked = (block for block in blocks if b"#" in block or b"%" in block or b">" in block)
        return not any(_MAYBE_COMMENT.search(b"\n" + block) for block in marked)


def _rows_only(file: File, encoding: str, layout: Layout) -> str:
    """The text with all but its rows blanked, so that line numbers stay true."""
    first_line = layout.body[0].line
    with file.open_text(encoding) as text:
        for _ in range(first_line):
            text.readline()
        body = "\n" * first_line + text.read()
    if any(mark in body for mark in "#%>"):
        body, comments = re.subn(f"^{layout.comment}.*", "", body, flags=re.MULTILINE)
        if comments:
            warnings.warn(
                f"Skipped {comments} line(s) among the rows that start with #, % or >.", stacklevel=5
            )
    return body


def _parse(source: Path | BytesIO, layout: Layout, sample: list[str], **options: object) -> pd.DataFrame:
    spaced = layout.separator == SPACES
    # Rows may end in any number of bare separators, so leave room for the longest seen.
    longest = max(map(len, csv.reader(sample, delimiter=layout.separator, skipinitialspace=True)))
    room = layout.width if spaced else max(len(layout.header), longest)
    words = {
        c for row in layout.body for c, cell in enumerate(row.cells) if cell not in MISSING
    } - layout.numeric
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are made text
            warnings.simplefilter("error", pd.errors.ParserWarning)  # pandas would cut a long first row
            return pd.read_csv(
                source,
                sep=r"\s+" if spaced else layout.separator,
                names=range(room),
                index_col=False,
                skipinitialspace=True,
                dtype=dict.fromkeys(_code_columns(layout), str),
                # Among words, "NA" is a network or a country.
                na_values={column: [""] if column in words else MISSING for column in range(room)},
                keep_default_na=False,
                compression=None,
                **options,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).partition("C error: ")[2].strip() or "the first is too long"
        raise ValueError(
            f"the rows do not line up ({cause}). Quote the values that hold {layout.separator!r}, "
            "and close every quote."
        ) from error


def _code_columns(layout: Layout) -> set[int]:
    """Identifiers such as 007, which a number would not keep."""
    codes = {column for column, name in enumerate(layout.header) if _CODE_NAME.search(name)}
    cells = (pair for row in layout.body for pair in enumerate(row.cells))
    return {column for column, cell in cells if column in codes and re.fullmatch(r"0\d+", cell)}


def _text(cells: pd.Series, decimal_commas: bool) -> pd.Series:
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = cells.astype("string")
    if cells.head(SAMPLE_LINES).str.endswith(" ").any():
        cells = cells.str.strip()
    # One odd cell keeps a column of numbers as text, and should be the only one to blame.
    return cells.str.replace(",", ".") if decimal_commas else cells


def _refuse_short_rows(file: File, encoding: str, layout: Layout) -> None:
    width = layout.width
    with file.open_text(encoding) as text:
        lines = text.readlines()
    for number, line in enumerate(lines, start=1):
        if (
            number > layout.body[0].line
            and 0 < (found := len(line.split())) < width
            and not re.match(layout.comment, line)
        ):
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
