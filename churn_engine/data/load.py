"""From a user's files or database to a `Bank`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.merge import merge
from churn_engine.data.report import DataReport, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.finding import read_sheets
from churn_engine.data.tables.clients import CLIENT_ID, Clients, Entries, read_clients
from churn_engine.data.tables.linking import link_clients, summarise
from churn_engine.data.tables.new_clients import Known, conform_clients, conform_table
from churn_engine.data.tables.others import read_table, sort_rows
from churn_engine.errors import UserError
from churn_engine.schema import Column, Role
from churn_engine.settings import Settings

__all__ = ["Loaded", "load_bank", "load_like", "merge"]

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
    clients = None
    if "clients" in sheets:
        clients = read_clients(sheets["clients"], settings.columns, chosen, alone=len(sheets) == 1)
    elif target:
        raise UserError(f"There is no clients table to hold {target!r}. Add one, or leave out --target.")
    loaded = assemble(sheets, clients, settings, unread, id_column, {})
    if not TEACH_WITHOUT_LABEL & set(sheets):
        _check_label(loaded.bank, next(iter(sheets.values())))
    return loaded


def load_like(
    path: Path | None,
    settings: Settings,
    columns: Sequence[Column],
    known: Known | None = None,
    table_columns: Mapping[str, Collection[str]] | None = None,
) -> Loaded:
    """Read new rows under a run's `columns`.

    `known` holds the run's values of each category and flag, and `table_columns` the columns of its other tables.
    """
    sheets, unread = read_sheets(path, settings.tables)
    clients = None
    if "clients" in sheets:
        clients = conform_clients(sheets["clients"], settings.columns, columns, known or {})
    elif any(column.role in ("input", "month") for column in columns):
        raise UserError(f"{path or 'workspace.toml'} has no clients table, which the models need. Add one.")
    return assemble(sheets, clients, settings, unread, None, table_columns or {})


def assemble(
    sheets: dict[str, Sheet],
    clients: Clients | None,
    settings: Settings,
    unread: list[str],
    id_column: str | None,
    expected: Mapping[str, Collection[str]],
    spellings: dict[str, list[str]] | None = None,
) -> Loaded:
    """`spellings` are those to prefer in the other tables, by column."""
    entries = clients.entries if clients else settings.columns
    id_header = id_column or next((name for name, entry in entries.items() if entry.role == "id"), None)
    tables: dict[str, pd.DataFrame] = {}
    for name, sheet in sheets.items():
        table = None if name == "clients" else read_table(sheet, id_header, spellings or _spellings(tables))
        sheet.cells = pd.DataFrame()  # the text takes more memory than the table made from it
        if table is not None:
            table = conform_table(sheet, table, expected.get(name, ()))
            table = link_clients(sheet, table, clients.table) if clients else table
            tables[name] = sort_rows(table)
    clients = clients or _clients_from_ids(tables, entries)
    bank = Bank(clients.table, tuple(clients.report.columns), **{n: t for n, t in tables.items() if len(t)})
    for name, sheet in sheets.items():
        summarise(sheet.report, tables.get(name, bank.clients), bank)
    report = clients.report.model_copy(update={"tables": [s.report for s in sheets.values()], "unread_files": unread})
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory from NumPy
    return Loaded(bank, settings.model_copy(update={"columns": entries}), report)


def _spellings(tables: dict[str, pd.DataFrame]) -> dict[str, list[str]]:
    """Products are named in two tables, which must spell them alike."""
    return {
        "product": [p for table in tables.values() if "product" in table for p in table["product"].dropna().unique()]
    }


def _clients_from_ids(tables: dict[str, pd.DataFrame], entries: Entries) -> Clients:
    found = {
        client for table in tables.values() if "client_id" in table for client in table["client_id"].dropna().unique()
    }
    if not found and "calls" not in tables:  # labelled clips train the voice model with no client
        raise UserError("No table names a client. Add a clients table, or a client_id to the rows.")
    report = DataReport(tables=[], columns=[CLIENT_ID], reasons={"client_id": "gathered from the other tables"})
    return Clients(pd.DataFrame({"client_id": sorted(found)}, dtype="str"), entries, report)


def _check_label(bank: Bank, sheet: Sheet) -> None:
    if bank.label is None:
        flags = [column.name for column in bank.columns if column.kind == "flag"]
        hint = f" (yes-or-no columns: {examples(flags, 8)})" if flags else ""
        raise sheet.error(f"no column plainly says who left{hint}", "Name it with --target")
    left = flag_values(bank.clients[bank.label.name], bank.label)
    if left.nunique() < 2:
        cause = f"by {bank.label.name!r}, {'every' if left.max() == 1 else 'no'} client has left"
        raise sheet.error(cause, "Give clients who left and clients who stayed, or name another label with --target")
