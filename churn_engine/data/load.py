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
from churn_engine.data.extract.earlier import NO_PAST, Past
from churn_engine.data.extract.tidying import Tidied, tidy_extract
from churn_engine.data.report import DataReport
from churn_engine.data.sheet import Sheet, release_memory
from churn_engine.data.sources.discovery import no_table, read_sheets
from churn_engine.data.tables.checks import check_label, check_months, check_words, summarise
from churn_engine.data.tables.clients import CLIENT_ID, Clients, Entries, read_clients
from churn_engine.data.tables.dating import Earlier
from churn_engine.data.tables.new_clients import Known, conform_clients
from churn_engine.data.tables.others import distinct, read_tables, settle_table
from churn_engine.data.tables.own_bank import with_own_bank
from churn_engine.data.tables.rows import with_earlier, without_former
from churn_engine.errors import UserError
from churn_engine.schema import Column, Role
from churn_engine.settings import Settings, TableSettings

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
    sheets, unread = read_sheets(path, settings.tables)
    _forget_habits(sheets)
    tidied = tidy_extract(sheets, settings.changed("extract", derived_by=None, first_month=None), target, id_column)
    if not tidied.sheets:
        raise no_table(path, unread | tidied.unread)
    loaded = load_sheets(tidied.sheets, [], tidied.settings, tidied.target, id_column, tidied.tables)
    bank = loaded.bank
    if bank.complaints is not None:
        from churn_engine.data.topics import with_topics  # scikit-learn is slow to import

        model, report = settings.assistant.embedding_model, loaded.report.table("complaints")
        bank = replace(bank, complaints=with_topics(bank.complaints, model, settings.seed, report))
    absorbed = {sheet.report.name: sheet for sheet in tidied.absorbed if sheet.report.name != "client list"}
    settings = loaded.settings.model_copy(update={"tables": _with_habits(loaded.settings, absorbed)})
    return Loaded(bank, settings, _with_extract(loaded.report, tidied, unread))


def _forget_habits(sheets: dict[str, Sheet]) -> None:
    """An earlier build may have been of other files."""
    for sheet in sheets.values():
        sheet.spec = sheet.spec.model_copy(update={"usual_decimal": None, "usual_day_first": None})


def _with_extract(report: DataReport, tidied: Tidied, unread: dict[str, str]) -> DataReport:
    tables, why = [*report.tables, *(sheet.report for sheet in tidied.absorbed)], unread | tidied.unread
    return report.model_copy(
        update={"tables": tables, "unread_files": list(why), "why_unread": why, "leaving": tidied.leaving}
    )


def load_sheets(
    sheets: dict[str, Sheet],
    unread: list[str],
    settings: Settings,
    target: str | None,
    id_column: str | None,
    read: dict[str, pd.DataFrame] | None = None,
) -> Loaded:
    """Of tidy sheets. `read` holds the tables beside `clients`, if they have been read already."""
    options: dict[Role, str | None] = {"label": target, "id": id_column}
    chosen = {role: name for role, name in options.items() if name}
    _forget_habits(sheets)
    clients = None
    if "clients" in sheets:
        clients = read_clients(sheets["clients"], settings.columns, chosen, alone=len(sheets) == 1)
    elif target:
        raise UserError(f"There is no clients table to hold {target!r}. Add one, or leave out --target.")
    loaded = assemble(sheets, clients, settings, unread, id_column, {}, read=read)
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
    past: Past = NO_PAST,
    sheets: dict[str, Sheet] | None = None,
) -> Loaded:
    """Read new rows under a run's `columns`, from the path unless its `sheets` are given.

    `known` holds the run's values of each category and flag, and `table_columns` the columns of its other tables.
    Those tables may have rows of `earlier_ids`, the run's clients, whether or not the new clients table lists them.
    """
    sheets, unread = (sheets, {}) if sheets else read_sheets(path, settings.tables, delivery=True)
    is_there = "clients" in sheets and settings.id_header and sheets["clients"].find(settings.id_header)
    tidied = tidy_extract(sheets, settings, None, settings.id_header if is_there else None, past.with_records)
    if not (sheets := tidied.sheets):
        raise no_table(path, unread | tidied.unread)
    for name, why in (unread | tidied.unread).items():
        logging.getLogger(__name__).warning("%s was not read: %s.", name, why)
    clients = None
    if "clients" in sheets:
        clients = conform_clients(sheets["clients"], settings.columns, columns, known or {}, earlier_dates)
        if tidied.leaving:
            clients = replace(clients, table=past.with_months(clients.table))
    elif any(column.role in ("input", "month") for column in columns):
        raise UserError(f"{path or 'workspace.toml'} has no clients table, which the models need. Add one.")
    loaded = assemble(sheets, clients, settings, [], None, table_columns or {}, None, earlier_ids, tidied.tables)
    return Loaded(past.with_topics(loaded.bank), loaded.settings, _with_extract(loaded.report, tidied, unread))


def assemble(
    sheets: dict[str, Sheet],
    clients: Clients | None,
    settings: Settings,
    unread: list[str],
    id_column: str | None,
    expected: Mapping[str, Collection[str]],
    spellings: dict[str, list[str]] | None = None,
    earlier_ids: pd.Series | None = None,
    read: dict[str, pd.DataFrame] | None = None,
) -> Loaded:
    """`spellings` are those to prefer in the other tables, by column. `read` is emptied, to free its memory."""
    settings = settings.model_copy(update={"columns": clients.entries}) if clients else settings
    tables: dict[str, pd.DataFrame] = {}
    ids = clients.table["client_id"] if clients else None
    if ids is not None and earlier_ids is not None:
        ids = with_earlier(ids, earlier_ids)
    read = read or read_tables(sheets, id_column or settings.id_header, spellings)
    for name in list(read):
        listed = sheets["clients"].listed if "clients" in sheets else None
        table = read.pop(name) if listed is None else without_former(sheets[name], read.pop(name), listed, ids)
        tables[name] = settle_table(sheets[name], table, ids, expected.get(name, ()))
        check_words(sheets[name], tables[name], settings.cascade)
    clients = clients or _clients_from_ids(tables, settings.columns)
    bank = Bank(clients.table, tuple(clients.report.columns), **{n: t for n, t in tables.items() if len(t)})
    for name, sheet in sheets.items():
        summarise(sheet.report, tables.get(name, bank.clients), bank)
    report = clients.report.model_copy(update={"tables": [s.report for s in sheets.values()], "unread_files": unread})
    release_memory()
    return Loaded(bank, settings, report)


def _clients_from_ids(tables: dict[str, pd.DataFrame], entries: Entries) -> Clients:
    found = set(distinct(tables.values(), "client_id"))
    if not found and "calls" not in tables:  # labelled clips train the voice model with no client
        raise UserError("No row of any table names a client. Add a clients table, or rows with a client_id.")
    report = DataReport(tables=[], columns=[CLIENT_ID], reasons={"client_id": "gathered from the other tables"})
    return Clients(pd.DataFrame({"client_id": sorted(found)}, dtype="str"), entries, report)
