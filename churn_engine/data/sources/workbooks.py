"""A workbook's sheet as cells of text."""

import datetime
import re
import zipfile
from pathlib import Path

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.layout import header_row
from churn_engine.data.sources.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, MAX_WORKBOOK_PARTS, check_size
from churn_engine.data.vocabulary import key, table_named

WORKBOOKS = (".xlsx", ".xlsm")


def read_workbook(path: Path, sheet: Sheet) -> pd.DataFrame:
    _check_archive(path, sheet)
    with CalamineWorkbook.from_path(path) as book:
        visible = [tab.name for tab in book.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]
        sheet.tab = _tab(book, visible, sheet)
        sheet.other_tabs = [tab for tab in visible if tab != sheet.tab]
        rows = [[_cell_text(cell) for cell in row] for row in _grid(book, sheet.tab).to_python()]
    header = header_row(rows, path.name)
    return pd.DataFrame(rows[header + 1 :], columns=rows[header], dtype="str").replace("", None)


def _check_archive(path: Path, sheet: Sheet) -> None:
    """A workbook is a zip archive, and a small one can unpack to more than the memory holds."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if len(parts) > MAX_WORKBOOK_PARTS:
            raise sheet.error(f"it has over {MAX_WORKBOOK_PARTS:,} parts, the limit for a workbook", "Save it as .csv")
        check_size(path, sum(part.file_size for part in parts), MAX_WORKBOOK_BYTES)
        if damaged := archive.testzip():  # also catches a part that is larger than it declares
            raise zipfile.BadZipFile(f"{damaged} is damaged")
        for part in parts:
            with archive.open(part) as content:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', content.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_WORKBOOK_CELLS:
                cause = f"a sheet reaches cell {(corner[1] + corner[2]).decode()}, over {MAX_WORKBOOK_CELLS:,} cells"
                raise sheet.error(cause, "Delete what lies outside the table, or save it as .csv")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _tab(book: CalamineWorkbook, visible: list[str], sheet: Sheet) -> str:
    """The sheet in the settings, the one named after the table, or the only one that holds a table."""
    tabs = [tab for tab in book.sheet_names if key(tab) == key(sheet.spec.sheet or sheet.report.name)]
    if not tabs and not sheet.spec.sheet:
        tabs = [tab for tab in visible if table_named(tab, exactly=False) == sheet.report.name]
        tabs = tabs or [tab for tab in visible if min((grid := _grid(book, tab)).height, grid.width) > 1] or visible
    if len(tabs) != 1:
        raise sheet.error(f"its sheets are {examples(book.sheet_names, 10)}", f"Set sheet under {sheet.section}")
    return tabs[0]


def _grid(book: CalamineWorkbook, tab: str) -> CalamineSheet:
    return book.get_sheet_by_name(tab, load_merged_cells=False)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number such as 1.234 from looking like thousands.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
