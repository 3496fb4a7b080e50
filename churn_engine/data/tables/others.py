"""Reading the tables beside `clients`, whose columns are fixed."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from churn_engine.data.parsing.dates import dates
from churn_engine.data.parsing.kinds import checked, infer
from churn_engine.data.parsing.numbers import numbers
from churn_engine.data.parsing.text import TextType, by_distinct, categories, ids, texts, truth
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.calls import complete_calls
from churn_engine.data.tables.headers import client_header, find_header
from churn_engine.data.tables.linking import link_clients
from churn_engine.data.tables.rows import drop_rows, one_row_each, sort_rows
from churn_engine.data.tables.transactions import complete_transactions, is_direction, join_debits_and_credits
from churn_engine.data.vocabulary import key, lists, words

NUMBERS = ("amount", "balance", "score")


@dataclass(frozen=True)
class Shape:
    filled: tuple[str, ...]  # a row without one of these is set aside
    present: tuple[str, ...] = ()  # must be there, and may be blank
    optional: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    signals: bool = False  # every other numeric column is kept
    text: TextType = "category"  # a third of the memory, in a long table


SHAPES = {
    "transactions": Shape(("client_id", "date", "amount"), ("institution",), ("kind", "product", "balance")),
    "activity": Shape(("client_id", "date"), signals=True),
    "balances": Shape(("client_id", "month", "product", "balance")),
    "context": Shape(("month",), unique=("month",), signals=True),
    "literacy": Shape(("client_id", "score"), optional=("date",), unique=("client_id", "date"), text="str"),
    "calls": Shape((), optional=("client_id", "date", "audio", "emotion", "speaker"), text="str"),
}


def read_table(sheet: Sheet, id_header: str | None, spellings: dict[str, list[str]]) -> pd.DataFrame:
    """`id_header` is the clients table's name for the id; `spellings` are those to prefer, by column."""
    name = sheet.report.name
    shape = SHAPES[name]
    if name == "transactions":
        join_debits_and_credits(sheet)
    headers = _headers(sheet, shape, id_header)
    unused = set(sheet.cells) - {*headers.values(), *map(sheet.find, sheet.spec.columns.values())}
    columns = {
        ours: _read(sheet, ours, header, spellings.get(ours, []), shape.text) for ours, header in headers.items()
    }
    table = pd.DataFrame(columns | (_signals(sheet, unused) if shape.signals else {}), copy=False)
    if name == "transactions":
        table = complete_transactions(sheet, table, unused)
    if name == "calls":
        table = complete_calls(sheet, table)
    sheet.release()
    for column in shape.filled:
        table = drop_rows(sheet, table, table[column].isna(), f"no {column}")
    return table


def settle_table(
    sheet: Sheet, table: pd.DataFrame, clients: pd.DataFrame | None, expected: Collection[str]
) -> pd.DataFrame:
    """The table tied to its clients and sorted, under the names that a run has for its columns, if there is one."""
    names = {key(name): name for name in expected}
    table = table.rename(columns=lambda name: names.get(key(name), name))
    if sheet.report.name not in ("calls", "literacy") and (missing := set(expected) - set(table)):
        raise sheet.error(f"the models need figures or values for {examples(missing, 20)}", "Add them, or build anew")
    if clients is not None and "client_id" in table:
        table = link_clients(sheet, table, clients["client_id"])
    table = sort_rows(table)
    keys = [column for column in SHAPES[sheet.report.name].unique if column in table]
    return one_row_each(sheet, table, keys, f"Keep one row per {' and '.join(keys)}") if keys else table


def _headers(sheet: Sheet, shape: Shape, id_header: str | None) -> dict[str, str]:
    found = {}
    for name in (*shape.filled, *shape.present, *shape.optional):
        header = client_header(sheet, id_header) if name == "client_id" else find_header(sheet, name)
        # A "type" of debit or credit says nothing of the kind.
        if header and not (name == "kind" != key(header) and is_direction(sheet.cells[header])):
            found[name] = header
        elif name not in shape.optional:
            sheet.require(name, f'Name the one to use as columns.{name} = "..." under {sheet.section}')
    return found


def _read(sheet: Sheet, name: str, header: str, known: list[str], text: TextType) -> pd.Series:
    if name in ("client_id", "speaker"):
        return ids(sheet, header, text)
    if name in ("date", "month"):
        return checked(sheet, header, dates(sheet, header, monthly=name == "month"), "dates")
    if name in NUMBERS:
        return checked(sheet, header, numbers(sheet, header), "numbers")
    if name == "audio":
        return texts(sheet.cells[header])
    values = categories(sheet.cells[header], known, text)
    if name == "kind":
        return by_distinct(values, lambda distinct: distinct.map(_our_kind).astype("str").astype(text))
    return values.str.lower() if name == "emotion" else values


def _our_kind(kind: str) -> str:
    """`TRANSFER` and `Virement` are both "transfer". Any kind that is not ours stays as it is spelled."""
    english = " ".join(words(kind))
    return english if english in lists("values")["transaction_kinds"] else kind


def _signals(sheet: Sheet, headers: set[str]) -> dict[str, pd.Series]:
    """The other columns as numbers, under lower-case names so that a header's case changes nothing."""
    signals = {}
    for header in sorted(headers, key=key):
        kind, values = infer(sheet, header)
        if kind == "flag" and values.dtype == "str":
            values = by_distinct(values, lambda distinct: distinct.map(truth).astype(float))
        if kind in ("number", "flag") or not values.count():
            signals["_".join(header.lower().split())] = values.astype(float)
        else:
            sheet.report.warn(f"Column {header!r} holds no figures and was not used.")
    return signals
