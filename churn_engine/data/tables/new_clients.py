"""Reading new clients under a run's columns."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from churn_engine.data.bank import with_text
from churn_engine.data.mapping.id_and_month import id_rank
from churn_engine.data.mapping.labels import distinct_values
from churn_engine.data.mapping.roles import export_name
from churn_engine.data.parsing.kinds import infer, read_as
from churn_engine.data.parsing.text import narrow, truth
from churn_engine.data.report import DataReport, examples
from churn_engine.data.sheet import Sheet, is_text
from churn_engine.data.tables import dating
from churn_engine.data.tables.client_keys import Keys, has_source_row, read_keys, with_made_ids
from churn_engine.data.tables.clients import Clients, Entries
from churn_engine.schema import Column, Role, Scalar
from churn_engine.settings import ColumnSettings

Known = Mapping[str, Collection[Scalar]]


def conform_clients(
    sheet: Sheet, entries: Entries, columns: Sequence[Column], known: Known, earlier: dating.Earlier | None = None
) -> Clients:
    """`known` holds the run's values of each category and flag."""
    id_header = _id_header(sheet, entries, columns)
    keys = read_keys(sheet, id_header, *_month_header_and_format(sheet, entries, columns))
    kept = [column for column in columns if column.role != "score"]
    lacks_age = any(column.meaning == "age" and not sheet.find(column.name) for column in kept)
    birth = (
        dating.birth_dates(sheet, {name: entry.date_format for name, entry in entries.items()}) if lacks_age else None
    )
    given = [c for c in kept if c.name != dating.AS_OF and not (birth and c.meaning == "age")]
    read = _read_columns(sheet, entries, given, known, keys)
    if len(given) < len(kept):
        today = dating.month_ends(keys.table) if "month" in keys.table else _as_of(sheet, keys, read, earlier)
        read |= {c.name: dating.ages(keys.sorted(birth[1]), today) for c in kept if birth and c.meaning == "age"}
        read[dating.AS_OF] = today
    table = keys.joined(sheet, read)[[column.name for column in kept]]
    table = with_text(table)
    report = DataReport(tables=[sheet.report], columns=kept, unseen=_unseen(table, kept, known))
    for name, values in report.unseen.items():
        sheet.report.warn(f"Column {name!r} has values that the models have not met ({examples(values, 6)}).")
    return Clients(table if id_header else with_made_ids(table, kept), entries, report)


def _as_of(sheet: Sheet, keys: Keys, read: dict[str, pd.Series], earlier: dating.Earlier | None) -> pd.Series:
    days = {name: values for name, values in read.items() if values.dtype.kind == "M"}
    named = (infer(sheet, header) for header in sorted(sheet.cells) if dating.states_the_day(header))
    stated = next((keys.sorted(values) for kind, values in named if kind == "date"), None)
    stated = dating.titled_day(sheet, keys.table.index) if stated is None else stated
    return dating.as_of(keys.table["client_id"], days, stated, earlier)


def keys_by_row(sheet: Sheet, entries: Entries, columns: Sequence[Column]) -> pd.DataFrame | None:
    """The `client_id` and `month` of the rows that have them, by their place in the source. None without an id."""
    if id_header := _id_header(sheet, entries, columns):
        keys = read_keys(sheet, id_header, *_month_header_and_format(sheet, entries, columns))
        return keys.table.set_axis(sheet.cells.index[keys.order])
    return None


def _with_role(entries: Entries, role: Role) -> list[str]:
    return [name for name, entry in entries.items() if entry.role == role]


def _id_header(sheet: Sheet, entries: Entries, columns: Sequence[Column]) -> str | None:
    id_names = [column.name for column in columns if column.role == "id" and column.name != "client_id"]
    header = sheet.find(*id_names, "client_id", *_with_role(entries, "id"))
    if header is None and (
        expected := id_names or _with_role(entries, "id") or [h for h in sheet.cells if id_rank(h) > 2]
    ):
        return sheet.require(expected[0], "Add the clients' ids under that name")
    if header is None and not has_source_row(columns):  # a stored run whose ids are its rows' numbers
        header, sheet.cells["client_id"] = "client_id", (sheet.cells.index + 1).astype("str")
    return header


def _month_header_and_format(
    sheet: Sheet, entries: Entries, columns: Sequence[Column]
) -> tuple[str | None, str | None]:
    if not any(column.role == "month" for column in columns):
        return None, None
    named = _with_role(entries, "month")
    header = sheet.find(*named) or sheet.require("month", "Add the month of each row")
    return header, next((entries[name].date_format for name in named), None)


def _read_columns(
    sheet: Sheet, entries: Entries, columns: Sequence[Column], known: Known, keys: Keys
) -> dict[str, pd.Series]:
    sources = {export_name(header): header for header in entries}
    others = [column for column in columns if column.name not in keys.table]
    headers = {column.name: sheet.find(column.name, sources.get(column.name, column.name)) for column in others}
    if missing := [sources.get(c.name, c.name) for c in others if c.role == "input" and not headers[c.name]]:
        raise sheet.error(f"the models need the column {examples(missing, 20)}", "Add it, or build on this file")
    read = {}
    for column in others:
        name, entry = column.name, entries.get(sources.get(column.name, ""), ColumnSettings())
        if column.role == "id" or entry.role == "month":
            read[name] = keys.table["client_id" if column.role == "id" else "month"]
        else:
            read[name] = keys.sorted(_read(sheet, headers[name], column, entry, known.get(name, ())))
    return read


def _unseen(table: pd.DataFrame, columns: Sequence[Column], known: Known) -> dict[str, list[str]]:
    names = [c.name for c in columns if c.role in ("input", "label") and c.name in known and is_text(table[c.name])]
    unseen = {name: sorted(set(table[name].dropna().unique()) - set(known[name])) for name in names}
    return {name: values for name, values in unseen.items() if values}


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
