"""Reading new clients under a run's columns."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from churn_engine.data.mapping.id_and_month import id_rank, one_row_each, read_keys
from churn_engine.data.mapping.labels import distinct_values
from churn_engine.data.mapping.roles import export_name
from churn_engine.data.parsing.kinds import read_as
from churn_engine.data.parsing.text import narrow, truth
from churn_engine.data.report import DataReport, examples
from churn_engine.data.settings import ColumnSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.clients import ONE_ROW_EACH, Clients, Entries
from churn_engine.data.vocabulary import key
from churn_engine.schema import Column, Role, Scalar

Known = Mapping[str, Collection[Scalar]]


def conform_clients(sheet: Sheet, entries: Entries, columns: Sequence[Column], known: Known) -> Clients:
    sources = {export_name(header): header for header in entries}
    others = [column for column in columns if column.name not in ("client_id", "month") and column.role != "score"]
    headers = {column.name: sheet.find(column.name, sources.get(column.name, column.name)) for column in others}
    if missing := [sources.get(c.name, c.name) for c in others if c.role == "input" and not headers[c.name]]:
        raise sheet.error(f"the models need the column {examples(missing, 20)}", "Add it, or build on this file")
    keys = _keys(sheet, entries, columns)
    table, unseen = dict(keys.items()), {}
    for column in others:
        entry = entries.get(sources.get(column.name, ""), ColumnSettings())
        if column.role == "id" or entry.role == "month":
            table[column.name] = keys["client_id" if column.role == "id" else "month"]
        else:
            table[column.name] = _read(sheet, headers[column.name], column, entry, known.get(column.name, ()))
        if column.role in ("input", "label") and table[column.name].dtype == "str" and column.name in known:
            unseen[column.name] = sorted(set(table[column.name].dropna().unique()) - set(known[column.name]))
    unseen = {name: values for name, values in unseen.items() if values}
    for name, values in unseen.items():
        sheet.report.warn(f"Column {name!r} has values that the models have not met ({examples(values, 6)}).")
    rows = one_row_each(sheet, pd.DataFrame(table), list(keys), ONE_ROW_EACH).sort_values(list(keys))
    kept = [column for column in columns if column.role != "score"]
    report = DataReport(tables=[sheet.report], columns=kept, unseen=unseen)
    return Clients(rows[[column.name for column in kept]].reset_index(drop=True), entries, report)


def conform_table(sheet: Sheet, table: pd.DataFrame, expected: Collection[str]) -> pd.DataFrame:
    """One of the other tables, with its columns named as in the run."""
    names = {key(name): name for name in expected}
    table = table.rename(columns=lambda name: names.get(key(name), name))
    if sheet.report.name not in ("calls", "literacy") and (missing := set(expected) - set(table)):
        raise sheet.error(f"the models need figures or values for {examples(missing, 20)}", "Add them, or build anew")
    return table


def _keys(sheet: Sheet, entries: Entries, columns: Sequence[Column]) -> pd.DataFrame:
    def named(role: Role) -> list[str]:
        return [name for name, entry in entries.items() if entry.role == role]

    own = [column.name for column in columns if column.role == "id" and column.name != "client_id"]
    id_header = sheet.find(*own, "client_id", *named("id"))
    if id_header is None and (expected := own or named("id") or [h for h in sheet.cells if id_rank(h) > 2]):
        id_header = sheet.require(expected[0], "Add the clients' ids under that name")
    if not any(column.role == "month" for column in columns):
        return read_keys(sheet, id_header, None, None)
    month_header = sheet.find(*named("month")) or sheet.require("month", "Add the month of each row")
    formats = (entries[name].date_format for name in named("month"))
    return read_keys(sheet, id_header, month_header, next(formats, None))


def _read(
    sheet: Sheet, header: str | None, column: Column, entry: ColumnSettings, known: Collection[Scalar]
) -> pd.Series:
    if header is None:
        dtypes = {"number": "float64", "date": "datetime64[us]", "flag": _flag_dtype(column)}
        return pd.Series(index=sheet.cells.index, dtype=dtypes.get(column.kind, "str"))
    values = read_as(sheet, header, column.kind, entry.date_format, [*column.yes, *known])
    return _respell_flag(sheet, values, column, known) if column.kind == "flag" else values


def _flag_dtype(column: Column) -> str:
    return {bool: "boolean", int: "Int64"}.get(type(column.yes[0]) if column.yes else str, "str")


def _respell_flag(sheet: Sheet, values: pd.Series, column: Column, known: Collection[Scalar]) -> pd.Series:
    """The flag as the run spells it, so that a file of TRUE and FALSE fits a run of Yes and No."""
    dtype = _flag_dtype(column)
    spellings: dict[bool | None, Scalar] = {True: "Yes", False: "No"} if dtype == "str" else {True: 1, False: 0}
    in_words = any(truth(value) is None for value in column.yes)
    found = distinct_values(values)
    if dtype == "str":
        spellings |= {truth(value): value for value in (*found, *sorted(known), *column.yes) if isinstance(value, str)}
    if strange := [value for value in found if (truth(value) is None) != in_words and value not in known]:
        cause = f"column {column.name!r} holds {examples(strange)}, where the run has {examples([*column.yes, *known])}"
        raise sheet.error(cause, f"Correct them, or set codes under {sheet.section}")
    if in_words:
        return values.astype("str")
    respelled = values.astype(object).map({value: spellings[truth(value)] for value in found})
    return respelled.astype("str") if dtype == "str" else narrow(respelled, bool if dtype == "boolean" else int)
