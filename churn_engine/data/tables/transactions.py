"""Transactions as a bank exports them: debit and credit columns, amounts without a sign, rows delivered twice."""

import numpy as np
import pandas as pd

from churn_engine.data.parsing.kinds import checked
from churn_engine.data.parsing.numbers import numbers
from churn_engine.data.parsing.text import matches, texts
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.headers import find_header, header_of, is_direction
from churn_engine.data.tables.rows import drop_rows
from churn_engine.data.vocabulary import is_only, lists, words


def join_debits_and_credits(sheet: Sheet) -> None:
    """A statement's two columns become one signed amount."""
    debit, credit = find_header(sheet, "debit"), find_header(sheet, "credit")
    if debit and credit and not find_header(sheet, "amount"):
        out, into = (checked(sheet, header, numbers(sheet, header), "numbers") for header in (debit, credit))
        # Where debits are positive, a negative one is a reversal.
        out = -out if (out > 0).sum() >= (out < 0).sum() else out
        sheet.cells = sheet.cells.drop(columns=[debit, credit]).assign(amount=out.add(into, fill_value=0))


def complete_transactions(sheet: Sheet, table: pd.DataFrame, unused: set[str]) -> tuple[pd.DataFrame, set[str]]:
    """The table signed and without repeats, and the headers that are still unused."""
    if unused and "institution" in table and not {"kind", "description"} & set(table):
        sheet.report.warn(
            "There is no kind column, so every debit that names an institution counts as a transfer. If one of "
            f'{examples(unused, 8)} tells transfers from other debits, set columns.kind = "..." under {sheet.section}.'
        )
    if not {"institution", "description"} & set(table):
        sheet.report.warn(
            "No column names the other side, so no outflow to another institution can be found. If one does, set "
            f'columns.institution = "..." or columns.description = "..." under {sheet.section}.'
        )
    outgoing, reference = _outgoing(sheet, table), _reference_header(sheet)
    if outgoing:
        out = np.any([matches(sheet.cells[header], codes) for header, codes in outgoing.items()], axis=0)
        table = table.assign(amount=table["amount"].mask(out, -table["amount"].abs()))
    if reference:
        table = _drop_redelivered(sheet, table, texts(sheet.cells[reference]))
    return table, unused - {*outgoing, reference}


def _outgoing(sheet: Sheet, table: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """By header, the values that mark money going out, where amounts have no sign."""
    if sheet.spec.outgoing:
        remedy = f"Correct outgoing under {sheet.section}"
        return {header_of(sheet, name, remedy): codes for name, codes in sheet.spec.outgoing.items()}
    return _direction_column(sheet) if len(table) and not (table["amount"] < 0).any() else {}


def _direction_column(sheet: Sheet) -> dict[str, tuple[str, ...]]:
    for header in sorted(sheet.cells):
        if is_direction(sheet.cells[header]):
            sheet.report.warn(f"Amounts have no sign, so column {header!r} was used to tell which go out.")
            return {header: tuple(lists("values")["outgoing"])}
    sheet.report.warn(
        "No amount is negative, so no money leaves. If some does, name the column and the values that mark it, "
        f'as in outgoing.type = ["DEBIT"], under {sheet.section}.'
    )
    return {}


def _reference_header(sheet: Sheet) -> str | None:
    marks = lists("roles")["id"]["marks"]
    return next((h for h in sorted(sheet.cells) if is_only(h, ["transaction"], marks) and words(h)[-1] in marks), None)


def _drop_redelivered(sheet: Sheet, table: pd.DataFrame, reference: pd.Series) -> pd.DataFrame:
    """Two equal payments on one day can both be real, so a repeat is dropped only if its transaction id repeats."""
    shared = reference.duplicated(keep=False) & reference.notna()
    repeats = table[shared].assign(transaction_id=reference).duplicated() if shared.any() else shared
    return drop_rows(sheet, table, repeats.reindex(table.index, fill_value=False), DUPLICATE)
