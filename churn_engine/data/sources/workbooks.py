"""A workbook's sheet as cells of text."""

import datetime
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from churn_engine.data.mapping.id_and_month import id_rank
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.layout import header_row
from churn_engine.data.sources.limits import (
    MAX_COLUMNS,
    MAX_WORKBOOK_BYTES,
    MAX_WORKBOOK_CELLS,
    MAX_WORKBOOK_PARTS,
    check_size,
)
from churn_engine.data.sources.names import WORKBOOKS, undated
from churn_engine.data.vocabulary import key, table_named
from churn_engine.errors import UserError

SUMMARY_SHARE = 0.2  # of the longest sheet's rows

Rows = Sequence[Sequence[str]]


def read_workbook(path: Path, sheet: Sheet) -> pd.DataFrame:
    with _open(path) as book:
        visible = _visible(book)
        sheet.tab = _tab(book, visible, sheet)
        rows = _rows(book, sheet.tab)
        header = header_row(rows, path.name)
        sheet.titles = [" ".join(row) for row in rows[:header]]
        for tab in [tab for tab in visible if tab != sheet.tab]:
            described = not table_named(tab, exactly=False) and descriptions(_head(book, tab), rows[header])
            sheet.descriptions |= described or {}
            sheet.other_tabs += [] if described else [tab]
    return pd.DataFrame(rows[header + 1 :], columns=rows[header], dtype="str").replace("", None)


def linked_tabs(path: Path) -> list[str]:
    """All the sheets of a workbook in which unlike tables share an id, as an extract's do. Of any other file, none."""
    if path.suffix.lower() not in WORKBOOKS:
        return []
    try:
        with _open(path) as book:
            tabs = _visible(book)
            shapes = {frozenset(_headers(_head(book, tab))) for tab in tabs} if len(tabs) > 1 else set()
    except (UserError, OSError, zipfile.BadZipFile, zlib.error, CalamineError):  # reading it will say what is wrong
        return []
    tables = Counter(header for shape in shapes for header in shape)
    return tabs if any(count > 1 and id_rank(header) for header, count in tables.items()) else []


def _open(path: Path) -> CalamineWorkbook:
    if path.suffix.lower() != ".xls":  # which is no archive, and ends at 65,536 rows
        _check_archive(path)
    return CalamineWorkbook.from_path(path)


def _visible(book: CalamineWorkbook) -> list[str]:
    return [tab.name for tab in book.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]


def _check_archive(path: Path) -> None:
    """A workbook is a zip archive, and a small one can unpack to more than the memory holds."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if len(parts) > MAX_WORKBOOK_PARTS:
            cause = f"it has over {MAX_WORKBOOK_PARTS:,} parts, the limit for a workbook"
            raise UserError(f"{path.name}: {cause}. Save it as .csv.")
        check_size(path, sum(part.file_size for part in parts), MAX_WORKBOOK_BYTES)
        if damaged := archive.testzip():  # also catches a part that is larger than it declares
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        for part in parts:
            with archive.open(part) as content:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', content.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_WORKBOOK_CELLS:
                cause = f"a sheet reaches cell {(corner[1] + corner[2]).decode()}, over {MAX_WORKBOOK_CELLS:,} cells"
                raise UserError(f"{path.name}: {cause}. Delete what lies outside the table, or save it as .csv.")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _tab(book: CalamineWorkbook, visible: list[str], sheet: Sheet) -> str:
    """The sheet in the settings, the one named after the table, or the only one that holds data."""
    tabs = [tab for tab in book.sheet_names if key(tab) == key(sheet.spec.sheet or sheet.report.name)]
    if not tabs and not sheet.spec.sheet:
        tabs = [tab for tab in visible if table_named(tab, exactly=False) == sheet.report.name] or visible
        tabs = _with_data(book, tabs) if len(tabs) > 1 else tabs
    is_series = sheet.report.name != "clients" and len(set(map(undated, tabs))) == 1
    if len(tabs) != 1 and not is_series:
        remedy = f"Set sheet under {sheet.section}, or rename the sheet with the data to {sheet.report.name!r}"
        raise sheet.error(f"its sheets are {examples(book.sheet_names, 10)}", remedy)
    return tabs[0]


def _with_data(book: CalamineWorkbook, tabs: list[str]) -> list[str]:
    """The longest table, and those that could as well be meant: not its dictionary, a summary or a page of notes."""
    heights = {tab: grid.height for tab in tabs if min((grid := _grid(book, tab)).height, grid.width) > 1}
    heads = {tab: _head(book, tab) for tab in heights}
    headers = {tab: _headers(rows) for tab, rows in heads.items()}
    tables = [
        tab for tab in heads if not any(descriptions(heads[tab], headers[other]) for other in heads if other != tab)
    ]
    if not tables:
        return tabs
    longest = max(tables, key=heights.__getitem__)
    return [
        tab for tab in tables if heights[tab] > heights[longest] * SUMMARY_SHARE or headers[tab] == headers[longest]
    ]


def _headers(rows: list[list[str]]) -> list[str]:
    try:
        return rows[header_row(rows, "")]
    except UserError:
        return []


def _head(book: CalamineWorkbook, tab: str) -> list[list[str]]:
    """Enough rows to describe every column of a table."""
    return _rows(book, tab, MAX_COLUMNS)


def _rows(book: CalamineWorkbook, tab: str, most: int | None = None) -> list[list[str]]:
    return [[_cell_text(cell) for cell in row] for row in _grid(book, tab).to_python(nrows=most)]


def _grid(book: CalamineWorkbook, tab: str) -> CalamineSheet:
    return book.get_sheet_by_name(tab, load_merged_cells=False)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number such as 1.234 from looking like thousands.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def descriptions(rows: Rows, headers: Sequence[str]) -> dict[str, str]:
    """Each header's longest text in these rows, or nothing unless one of their columns lists most of the headers."""
    named = {key(header): header for header in headers if header.strip()}
    for place in range(len(rows[0]) if rows else 0):
        found = {named[key(row[place])]: row[place + 1 :] for row in rows if key(row[place]) in named}
        if len(found) > max(1, min(len(named), len(rows)) / 2):
            return {header: max(cells, key=len, default="").strip() for header, cells in found.items()}
    return {}
