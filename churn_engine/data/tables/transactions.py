"""Transactions as a bank exports them: debit and credit columns, amounts without a sign, rows delivered twice."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from churn_engine.data.mapping.id_and_month import id_rank
from churn_engine.data.parsing.kinds import checked
from churn_engine.data.parsing.numbers import numbers
from churn_engine.data.parsing.text import matches, texts
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.headers import find_header, header_of, is_direction
from churn_engine.data.tables.rows import drop_rows
from churn_engine.data.vocabulary import is_only, lists, words

FEW_CODES, MOST_CODES = 3, 100
AGREEMENT = 0.98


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
        table = table.assign(amount=_signed(table["amount"], out))
    if _is_no_kind(sheet, table, outgoing):
        table = table.drop(columns="kind")
        sheet.spec = sheet.spec.model_copy(update={"columns": sheet.spec.columns | {"kind": ""}})
    if reference:
        table = _drop_redelivered(sheet, table, texts(sheet.cells[reference]))
    accounts = {header for header in unused if id_rank(header) == 1}  # they have tied the rows to clients
    return table, unused - {*outgoing, reference, *accounts}


def _is_no_kind(sheet: Sheet, table: pd.DataFrame, outgoing: Collection[str]) -> bool:
    """A "type" that says only which way the money went, in words that we do not know."""
    if "kind" not in table or sheet.find("kind") or find_header(sheet, "kind") not in outgoing:
        return False
    return table["kind"].nunique() <= FEW_CODES and not table["kind"].isin(lists("values")["transaction_kinds"]).any()


def _signed(amount: pd.Series, out: np.ndarray) -> pd.Series:
    """An amount with the opposite sign to most on its side is a reversal."""
    debits, credits = (-1 if (amount[side] < 0).mean() > 0.5 else 1 for side in (out, ~out))
    return amount * np.where(out, -debits, credits) + 0.0


def _outgoing(sheet: Sheet, table: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """By header, the values that mark money going out, where the amounts' signs do not."""
    if sheet.spec.outgoing:
        remedy = f"Correct outgoing under {sheet.section}"
        return {header_of(sheet, name, remedy): codes for name, codes in sheet.spec.outgoing.items()}
    codes, is_negative = tuple(lists("values")["outgoing"]), table["amount"] < 0
    for header in sorted(sheet.cells):
        if is_direction(sheet.cells[header]) and is_negative[matches(sheet.cells[header], codes)].mean() < 0.5:
            sheet.report.warn(f"Amounts have no sign, so column {header!r} was used to tell which go out.")
            return {header: codes}
    if table.empty or is_negative.any():
        return {}
    if found := _outgoing_by_balance(sheet, table):
        sheet.spec = sheet.spec.model_copy(update={"outgoing": found})  # a short delivery might not show it
        return found
    sheet.report.warn(
        "No amount is negative, so no money leaves. If some does, name the column and the values that mark it, "
        f'as in outgoing.type = ["DEBIT"], under {sheet.section}.'
    )
    return {}


def _outgoing_by_balance(sheet: Sheet, table: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The running balance shows which codes of a column take money out, in any language."""
    if "balance" not in table:
        return {}
    rows = table.sort_values("date", kind="stable")
    step = rows["balance"].groupby(rows["client_id"]).diff()
    falls = (step < 0)[np.isclose(step.abs(), rows["amount"]) & (step != 0)]
    counts = sheet.cells.nunique()
    for header in counts[counts.between(2, MOST_CODES)].sort_values(kind="stable").index:
        codes = texts(sheet.cells[header]).fillna("")
        share = falls.groupby(codes).mean()
        is_shown = codes.isin(share.index).all() and (falls == codes[falls.index].map(share > 0.5)).mean() > AGREEMENT
        if is_shown and (out := tuple(share.index[share > 0.5])):
            sheet.report.warn(f"Amounts have no sign. The balance falls where {header!r} is {examples(out, 8)}.")
            return {header: out}
    return {}


def _reference_header(sheet: Sheet) -> str | None:
    marks = lists("roles")["id"]["marks"]
    return next((h for h in sorted(sheet.cells) if is_only(h, ["transaction"], marks) and words(h)[-1] in marks), None)


def _drop_redelivered(sheet: Sheet, table: pd.DataFrame, reference: pd.Series) -> pd.DataFrame:
    """Two equal payments on one day can both be real, so a repeat is dropped only if its transaction id repeats."""
    shared = reference.duplicated(keep=False) & reference.notna()
    repeats = table[shared].assign(transaction_id=reference).duplicated() if shared.any() else shared
    return drop_rows(sheet, table, repeats.reindex(table.index, fill_value=False), DUPLICATE)
