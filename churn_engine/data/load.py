"""From a user's files or database to a `Bank`.

`sources` gives each table as a `Sheet` of cells, `parsing` turns a column of cells into values, `mapping` decides what
a column of the clients table is for, and `tables` joins, checks and sorts the columns.
"""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.report import DataReport, examples
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet, release_memory
from churn_engine.data.sources.finding import read_sheets
from churn_engine.data.tables.checks import check_label, check_months, check_words, summarise
from churn_engine.data.tables.clients import CLIENT_ID, Clients, Entries, read_clients
from churn_engine.data.tables.dating import Earlier
from churn_engine.data.tables.linking import with_earlier
from churn_engine.data.tables.new_clients import Known, conform_clients
from churn_engine.data.tables.others import find_columns, read_table, settle_table
from churn_engine.data.tables.own_bank import with_own_bank
from churn_engine.errors import UserError
from churn_engine.schema import Column, Role
from churn_engine.settings import Settings

TEACH_WITHOUT_LABEL = {"transactions", "literacy", "calls"}


@dataclass(frozen=True)
class Loaded:
    bank: Bank
    settings: Settings
    report: DataReport


def load_bank(
    path: Path | None, settings: Settings, *, target: str | None = None, id_column: str | None = None
) -> Loaded:
    """Read a file, a folder or the sources in the settings, and decide what each column is."""
    return load_sheets(*read_sheets(path, settings.tables), settings, target, id_column)


def load_sheets(
    sheets: dict[str, Sheet], unread: list[str], settings: Settings, target: str | None, id_column: str | None
) -> Loaded:
    options: dict[Role, str | None] = {"label": target, "id": id_column}
    chosen = {role: name for role, name in options.items() if name}
    for sheet in sheets.values():  # an earlier build may have been of other files
        sheet.spec = sheet.spec.model_copy(update={"usual_decimal": None, "usual_day_first": None})
    clients = None
    if "clients" in sheets:
        clients = read_clients(sheets["clients"], settings.columns, chosen, alone=len(sheets) == 1)
    elif target:
        raise UserError(f"There is no clients table to hold {target!r}. Add one, or leave out --target.")
    loaded = assemble(sheets, clients, settings, unread, id_column, {})
    if not TEACH_WITHOUT_LABEL & set(sheets):
        check_label(loaded.bank, next(iter(sheets.values())))
    if loaded.bank.has_months:
        check_months(loaded.bank, sheets)
    cascade = settings.cascade
    if loaded.bank.transactions is not None:
        cascade = with_own_bank(sheets["transactions"], loaded.bank.transactions, cascade)
    learned = {"tables": _with_habits(settings, sheets), "cascade": cascade}
    return replace(loaded, settings=loaded.settings.model_copy(update=learned))


def _with_habits(settings: Settings, sheets: dict[str, Sheet]) -> dict[str, TableSettings]:
    """The tables' settings with how their numbers and dates were written, which a later, shorter file may not show."""
    tables = dict(settings.tables)
    for name, sheet in sheets.items():
        seen: dict[str, Collection[str | bool]] = {
            "usual_decimal": sheet.decimal_marks,
            "usual_day_first": sheet.day_first,
        }
        habits = {setting: way for setting, ways in seen.items() for way in ways if len(ways) == 1}
        tables[name] = sheet.spec.model_copy(update=habits)
    return {name: spec for name, spec in tables.items() if spec != TableSettings()}


def load_like(
    path: Path | None,
    settings: Settings,
    columns: Sequence[Column],
    known: Known | None = None,
    table_columns: Mapping[str, Collection[str]] | None = None,
    earlier_ids: pd.Series | None = None,
    earlier_dates: Earlier | None = None,
) -> Loaded:
    """Read new rows under a run's `columns`.

    `known` holds the run's values of each category and flag, and `table_columns` the columns of its other tables.
    Those tables may have rows of `earlier_ids`, the run's clients, whether or not the new clients table lists them.
    """
    sheets, unread = read_sheets(path, settings.tables, delivery=True)
    if unread:
        logging.getLogger(__name__).warning("Not read, since no table goes by that name: %s.", examples(unread, 8))
    clients = None
    if "clients" in sheets:
        clients = conform_clients(sheets["clients"], settings.columns, columns, known or {}, earlier_dates)
    elif any(column.role in ("input", "month") for column in columns):
        raise UserError(f"{path or 'workspace.toml'} has no clients table, which the models need. Add one.")
    return assemble(sheets, clients, settings, unread, None, table_columns or {}, earlier_ids=earlier_ids)


def assemble(
    sheets: dict[str, Sheet],
    clients: Clients | None,
    settings: Settings,
    unread: list[str],
    id_column: str | None,
    expected: Mapping[str, Collection[str]],
    spellings: dict[str, list[str]] | None = None,
    earlier_ids: pd.Series | None = None,
) -> Loaded:
    """`spellings` are those to prefer in the other tables, by column."""
    entries = clients.entries if clients else settings.columns
    id_header = id_column or next((name for name, entry in entries.items() if entry.role == "id"), None)
    tables: dict[str, pd.DataFrame] = {}
    ids = clients.table["client_id"] if clients else None
    if ids is not None and earlier_ids is not None:
        ids = with_earlier(ids, earlier_ids)
    for name, headers in find_columns(sheets, id_header).items():
        table = read_table(sheets[name], headers, spellings or _spellings(tables))
        tables[name] = settle_table(sheets[name], table, ids, expected.get(name, ()))
        check_words(sheets[name], tables[name], settings.cascade)
    clients = clients or _clients_from_ids(tables, entries)
    bank = Bank(clients.table, tuple(clients.report.columns), **{n: t for n, t in tables.items() if len(t)})
    for name, sheet in sheets.items():
        summarise(sheet.report, tables.get(name, bank.clients), bank)
    report = clients.report.model_copy(update={"tables": [s.report for s in sheets.values()], "unread_files": unread})
    release_memory()
    return Loaded(bank, settings.model_copy(update={"columns": entries}), report)


def _spellings(tables: dict[str, pd.DataFrame]) -> dict[str, list[str]]:
    """Products are named in two tables, which must spell them alike."""
    return {"product": _distinct(tables, "product")}


def _distinct(tables: dict[str, pd.DataFrame], column: str) -> list[str]:
    return [value for table in tables.values() if column in table for value in table[column].unique().dropna().tolist()]


def _clients_from_ids(tables: dict[str, pd.DataFrame], entries: Entries) -> Clients:
    found = set(_distinct(tables, "client_id"))
    if not found and "calls" not in tables:  # labelled clips train the voice model with no client
        raise UserError("No row of any table names a client. Add a clients table, or rows with a client_id.")
    report = DataReport(tables=[], columns=[CLIENT_ID], reasons={"client_id": "gathered from the other tables"})
    return Clients(pd.DataFrame({"client_id": sorted(found)}, dtype="str"), entries, report)
