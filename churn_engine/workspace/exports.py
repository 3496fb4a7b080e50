"""Tables as files that open cleanly in a spreadsheet, with text that stays text."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd

from churn_engine.errors import UserError

SUFFIXES = (".csv", ".xlsx", ".parquet")
EXCEL_ROWS = 1_048_575
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_suffix(suffix: str) -> None:
    if suffix.lower() not in SUFFIXES:
        raise UserError(f"Cannot write {suffix or 'a file with no ending'}. End the name in {', '.join(SUFFIXES)}.")


def table_bytes(table: pd.DataFrame, suffix: str, about: Mapping[str, str]) -> bytes:
    """`about` says where the table came from: a second sheet in a workbook, and metadata in Parquet."""
    check_suffix(suffix)
    buffer = io.BytesIO()
    if suffix.lower() == ".csv":
        # The mark makes Excel read the file as UTF-8.
        _without_formulas(table).to_csv(buffer, index=False, encoding="utf-8-sig")
    elif suffix.lower() == ".xlsx":
        _write_workbook(table, about, buffer)
    else:
        labelled = table.copy(deep=False)
        labelled.attrs = dict(about)
        labelled.to_parquet(buffer, index=False)
    return buffer.getvalue()


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value

    texts = table.apply(lambda cells: cells.map(as_text) if cells.dtype.kind == "O" else cells)
    return texts.rename(columns=as_text)


def _write_workbook(table: pd.DataFrame, about: Mapping[str, str], buffer: io.BytesIO) -> None:
    if len(table) > EXCEL_ROWS:
        raise UserError(f"A sheet holds {EXCEL_ROWS:,} rows and this table has {len(table):,}. Use .csv or .parquet.")
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        for name, sheet in {"data": table, "about": pd.DataFrame(about.items(), columns=["item", "value"])}.items():
            # Left to itself, the writer turns text into formulas and links.
            writer.book.add_worksheet(name).add_write_handler(str, _write_text)
            sheet.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    return sheet.write_string(row, column, text, *style) if text else sheet.write_blank(row, column, None, *style)
