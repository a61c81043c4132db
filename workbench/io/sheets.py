"""Tables out, with users' text kept as text."""

from pathlib import Path

import pandas as pd

TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet")
EXCEL_MAX_ROWS = 2**20 - 1

# What a spreadsheet would run as a formula on opening a CSV file. A signed number is only a number.
_FORMULA = r"\s*[=+\-@]"
_SIGNED_NUMBER = r"[+\-]\d*\.?\d*"


def write_table(table: pd.DataFrame, path: Path) -> None:
    # Cells of mixed types, such as lists from GeoJSON, have no place in a column but as text.
    table = table.astype({name: "string" for name in table.columns if table[name].dtype.kind == "O"})
    match path.suffix.lower():
        case ".parquet":
            table.to_parquet(path, index=False)
        case ".xlsx":
            _write_workbook(table, path)
        case _:
            _write_csv(table, path)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    import pyarrow
    import pyarrow.csv  # several times faster than pandas' own writer

    columns = [
        pyarrow.array(_inert(cells) if cells.dtype == "string" else cells) for _, cells in table.items()
    ]
    header = _inert(pd.Series(table.columns, dtype="string"))
    pyarrow.csv.write_csv(pyarrow.table(columns, names=list(header)), str(path))


def _inert(text: pd.Series) -> pd.Series:
    """Text with an apostrophe before what would be a formula."""
    live = text.str.match(_FORMULA, na=False) & ~text.str.fullmatch(_SIGNED_NUMBER, na=False)
    return text.mask(live, "'" + text) if live.any() else text


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(table) > EXCEL_MAX_ROWS:
        raise ValueError(f"Excel holds {EXCEL_MAX_ROWS:,} rows, not {len(table):,}. Write .csv or .parquet.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("rows")

    def cell(value: object) -> object:
        if isinstance(value, pd.Timestamp) and value.tz:  # Excel knows no time zones
            return value.tz_convert(None)
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
        text.data_type = "s"
        return text

    sheet.append([cell(name) for name in table.columns])
    for row in table.astype(object).itertuples(index=False, name=None):
        sheet.append([cell(value) for value in row])
    book.save(path)
