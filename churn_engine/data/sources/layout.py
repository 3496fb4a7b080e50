"""Finding the table among title rows, empty rows, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.limits import MAX_COLUMNS
from churn_engine.data.vocabulary import fold, lists
from churn_engine.errors import UserError

HEAD_ROWS = 60
FOOT_ROWS = 10
PADDING = " \t\r\n\0\x1a\xa0"
FIGURE = re.compile(r"[\W\d_]*\d[\W\d_]*")


def header_row(rows: Sequence[Sequence[str]], source: str) -> int:
    """The first row that is about as wide as the table and made of words. Its first cell may be unnamed."""
    filled = [[cell for cell in row if cell.strip()] for row in rows[:HEAD_ROWS]]
    widest = max(map(len, filled), default=0)
    if not widest:
        raise UserError(f"{source} is empty. Give a table with a header row and data.")
    for index, cells in enumerate(filled):
        unnamed_first = len(cells) > 1 and not rows[index][0].strip() and bool(rows[index][1].strip())
        if len(cells) + unnamed_first < 0.75 * widest or rows[index][0].startswith(("# ", "sep=")):
            continue
        figures = sum(bool(FIGURE.fullmatch(cell)) for cell in cells)
        if figures < len(cells) / 2:
            return index
        if widest > 2:
            break
    raise UserError(f"{source} has no header row. Add a first row that names the columns.")


def tidy(sheet: Sheet) -> None:
    """Give the columns clean, distinct names, and set aside the rows that are not data."""
    sheet.report.rows_read = len(sheet.cells)
    _name_columns(sheet)
    sheet.set_aside(_rows_equal(sheet.cells, dict.fromkeys(sheet.cells, "")), "empty row")
    sheet.set_aside(_rows_equal(sheet.cells, {name: name for name in sheet.cells}), "repeated header")
    _drop_footer(sheet)
    if sheet.cells.empty and sheet.report.name == "clients":
        raise sheet.error("there is a header but no rows", "Export the table again with its rows")


def _name_columns(sheet: Sheet) -> None:
    cells = sheet.cells
    if cells.shape[1] > MAX_COLUMNS:
        raise sheet.error(f"{cells.shape[1]:,} columns are over the limit of {MAX_COLUMNS:,}", "Export fewer")
    names = [" ".join(str(name).replace("\ufeff", "").split()) for name in cells.columns]
    kept = [i for i, name in enumerate(names) if name or not _equals(cells.iloc[:, i], "").all()]
    unnamed = (f"unnamed {count}" for count in range(1, len(names) + 1))
    names = [names[i] or next(unnamed) for i in kept]
    if repeated := [name for name, count in Counter(map(fold, names)).items() if count > 1]:
        raise sheet.error(f"more than one column is named {examples(repeated)}", "Give each its own name")
    sheet.cells = cells.iloc[:, kept].set_axis(names, axis=1)


def _equals(cells: pd.Series, value: str) -> pd.Series:
    if cells.dtype == "category":
        same = cells.isin(cells.cat.categories[cells.cat.categories.str.strip(PADDING) == value])
    else:
        same = cells.str.strip(PADDING) == value if cells.dtype == "str" else pd.Series(False, cells.index)
    return same | cells.isna() if value == "" else same


def _rows_equal(cells: pd.DataFrame, row: dict[str, str]) -> pd.Series:
    # Narrowing column by column costs one pass over a clean table.
    for name, value in row.items():
        if len(cells):
            cells = cells[_equals(cells[name], value)]
    return pd.Series(True, index=cells.index)


def _drop_footer(sheet: Sheet) -> None:
    total = re.compile(
        rf"({'|'.join(lists('values')['totals'])})\b[\s:(\d,.)]*(rows|records|clients|customers)?[\s\d:)]*"
    )
    for index, row in sheet.cells.tail(FOOT_ROWS)[::-1].iterrows():
        filled = {name: fold(cell) for name, cell in row.dropna().items() if fold(cell)}
        name, first = next(iter(filled.items()), (None, ""))
        if total.fullmatch(first) and (sheet.cells[name] == row[name]).sum() == 1:
            reason = "total line"
        elif (
            len(filled) == 1 < len(row)
            and name == row.index[0]
            and (" " in first or first.isalpha() or not first[0].isalnum())
        ):
            reason = "footnote"
        else:
            return
        sheet.set_aside(pd.Series(True, index=[index]), reason)
