"""One table that came as several files: a year each, or open accounts beside closed ones."""

import re

import pandas as pd

from churn_engine.data.extract import columns
from churn_engine.data.sheet import Sheet


def stack_alike(sheets: dict[str, Sheet]) -> None:
    """Files of events with the same columns, whose names differ only in a date, become one sheet."""
    for name in [name for name in sheets if re.search(r"_\d+$", name)]:
        first = sheets.get(name.rpartition("_")[0])
        is_alike = first and set(first.cells) == set(sheets[name].cells)
        if first and is_alike and (header := columns.event_header(first)) and not columns.opening_header(first):
            one, other = (columns.read_days(sheet, header) for sheet in (first, sheets[name]))
            if one.max() <= other.min() or other.max() <= one.min():
                _append(first, sheets.pop(name))


def stack_accounts(accounts: Sheet, other: Sheet) -> None:
    """With some accounts left out, clients who still have one would count as leavers."""
    header, shorter, longer = columns.account_header(accounts), *sorted((accounts, other), key=_width)
    is_alike = set(shorter.cells) <= set(longer.cells)
    if not is_alike or (header and header in other.cells and other.cells[header].isin(accounts.cells[header]).any()):
        cause = f"it and {other.report.source} could each be the accounts table"
        raise accounts.error(cause, f"Join them into one file, or name one as file under {accounts.section}")
    _append(accounts, other)


def _width(sheet: Sheet) -> int:
    return len(sheet.cells.columns)


def _append(sheet: Sheet, other: Sheet) -> None:
    cells = pd.concat([sheet.cells, other.cells], ignore_index=True)
    sheet.cells = cells.astype(dict.fromkeys(cells.select_dtypes("object", exclude="str"), "str"))
    sheet.report.source += f" and {other.report.source}"
    sheet.report.rows_read += other.report.rows_read
    for reason, rows in other.report.set_aside.items():
        sheet.report.put_aside(reason, rows)
