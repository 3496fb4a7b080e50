"""An extract's sheets become those that the engine takes. Tidy tables pass through as they are."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from churn_engine.data.bank import TABLES
from churn_engine.data.extract import columns, others
from churn_engine.data.extract.accounts import read_accounts, todays_holdings
from churn_engine.data.extract.balances import ACCOUNT
from churn_engine.data.extract.history import LABEL, Extract, monthly_sheet, over_months
from churn_engine.data.extract.holders import Sheets
from churn_engine.data.extract.leaving import Closings, find_closings, is_told_by_status
from churn_engine.data.extract.records import Book, Months, month_of
from churn_engine.data.extract.sorting import sort_sheets
from churn_engine.data.mapping.id_and_month import find_id, find_month
from churn_engine.data.parsing.dates import dates
from churn_engine.data.parsing.text import ids
from churn_engine.data.report import DUPLICATE, Leaving, TableReport
from churn_engine.data.sheet import Added, Addition, Sheet
from churn_engine.data.tables.clients import owners_entries
from churn_engine.data.tables.headers import client_header
from churn_engine.data.tables.others import read_tables
from churn_engine.data.tables.rows import one_row_each
from churn_engine.data.vocabulary import key, mentions
from churn_engine.errors import UserError
from churn_engine.features.timeline import CLIENT
from churn_engine.schema import Role
from churn_engine.settings import ColumnSettings, ExtractSettings, Settings, TableSettings

Tables = dict[str, pd.DataFrame]
WithPast = Callable[[Tables], Tables]  # adds a run's earlier records to a delivery's
FOR_EVER = pd.Timestamp("2200-01-01")
UNDATED = "it may be from after a client left, since the label has no date"


@dataclass
class Tidied:
    """`tables` are those of `sheets` that had to be read already, and `absorbed` the sheets that became columns."""

    sheets: Sheets
    settings: Settings
    target: str | None
    unread: dict[str, str] = field(default_factory=dict)
    tables: Tables = field(default_factory=dict)
    absorbed: list[Sheet] = field(default_factory=list)
    leaving: Leaving | None = None
    postings: pd.DataFrame | None = None  # the delivered transactions, if they have a running balance


def tidy_extract(
    sheets: Sheets, settings: Settings, target: str | None, id_column: str | None, with_past: WithPast | None = None
) -> Tidied:
    """`with_past` is given for a delivery, which follows the definition in its run's settings."""
    id_header = id_column or _owners(sheets.get("clients"), settings, "id")
    by_silence = bool(settings.extract.inactive_months)
    sheets, unread = sort_sheets(sheets, settings.tables, id_header, by_silence=by_silence)
    tidied = Tidied({name: sheets[name] for name in TABLES if name in sheets}, settings, target, unread)
    tidied.absorbed = [sheet for name, sheet in sheets.items() if name not in TABLES]
    clients = sheets.get("clients")
    is_labelled = not settings.extract.derived_by if with_past else _settle_target(tidied)
    has_closings = clients and not is_labelled and _may_have_closings(clients, tidied.settings.extract)
    if not (by_silence or has_closings or tidied.absorbed or (clients and sheets.keys() - {"clients"})):
        return tidied
    if clients and not (id_header := clients.find(id_header) if id_header else find_id(clients, alone=False)[0]):
        return tidied
    _read_tables(tidied, id_header)
    looks_back = settings.extract.derived_by or others.SALARY_STOPPED in settings.columns
    records = with_past(tidied.tables) if with_past and looks_back else tidied.tables
    clients, id_header = clients or _listed(tidied, records), id_header or "client_id"
    month_header = _owners(clients, settings, "month") or find_month(clients, id_header)
    if with_past and settings.extract.derived_by and clients.find("month"):  # rows as we export them
        return tidied
    if month_header and by_silence:
        raise clients.error("it has a row for each client and month already", "Leave out --inactive-months")
    has_more = others.has_salaries(records) if month_header else by_silence or has_closings
    if has_more or tidied.absorbed or "complaints" in records:
        _complete(tidied, clients, id_header, month_header, records, is_labelled and not by_silence)
    return tidied


def _read_tables(tidied: Tidied, id_header: str | None) -> None:
    """A running balance is an account's, and the engine's transactions do not keep the account."""
    ledger, numbers = tidied.sheets.get("transactions"), {}
    if ledger and (header := columns.account_header(ledger)) and any(mentions(h, ["balance"]) for h in ledger.cells):
        numbers = {ACCOUNT: ids(ledger, header, "category")}
    tidied.tables = read_tables(tidied.sheets, id_header)
    if "balance" in tidied.tables.get("transactions", ()):
        tidied.postings = tidied.tables["transactions"].assign(**numbers)


def _owners(sheet: Sheet | None, settings: Settings, role: Role) -> str | None:
    entries = owners_entries(sheet, settings.columns) if sheet else {}
    return next((header for header, entry in entries.items() if entry.role == role), None)


def _settle_target(tidied: Tidied) -> bool:
    """Whether the owner named a label. A column of dates that is named as one is the closing date."""
    sheet, settings = tidied.sheets.get("clients"), tidied.settings
    named = tidied.target or _owners(sheet, settings, "label")
    if sheet and named and (header := sheet.find(named)) and header in columns.date_headers(sheet):
        if not columns.read_days(sheet, header).hasnans:
            raise sheet.error(f"{header!r} has a date for every client", "Name one that is blank for those who stay")
        entries = {name: entry for name, entry in settings.columns.items() if entry.role != "label"}
        tidied.target = None
        tidied.settings = settings.model_copy(update={"columns": entries}).changed("extract", closing_column=header)
        return False
    return bool(named)


def _may_have_closings(sheet: Sheet, settings: ExtractSettings) -> bool:
    is_named = settings.closing_column or settings.derived_by or sheet.spec.columns.get("closed")
    is_dated = columns.dates_named(sheet, "closing") or columns.dates_named(sheet, "ending")
    return bool(
        is_named or (is_dated and find_id(replace(sheet, report=sheet.report.model_copy(deep=True)), alone=True)[0])
    )


def _listed(tidied: Tidied, records: Tables) -> Sheet:
    """Without a clients table, the clients are the ids in the others."""
    found = [table["client_id"] for table in records.values() if "client_id" in table]
    found += [ids(sheet, str(client_header(sheet, None))) for sheet in tidied.absorbed]
    listed = sorted({client for column in found for client in column.dropna().unique()})
    if not listed:
        raise UserError("No row of any table names a client. Add a clients table, or rows with a client_id.")
    report = TableReport(name="clients", source="the other tables' clients", rows_read=len(listed))
    return Sheet(pd.DataFrame({"client_id": listed}, dtype="str"), TableSettings(), report)


def _complete(
    tidied: Tidied, sheet: Sheet, id_header: str, month_header: str | None, records: Tables, is_labelled: bool
) -> None:
    """Gives the clients sheet what the other tables say, and the label and the months that it lacks."""
    settings = tidied.settings
    if not month_header:
        _keep_one_row_each(sheet, id_header)
    own = ids(sheet, id_header)
    book = Book(own.dropna().drop_duplicates().reset_index(drop=True), id_header)
    extract, attributes = _gathered(tidied, sheet, book, records)
    tidied.sheets = {"clients": sheet} | tidied.sheets
    if month_header:
        _add_to_months(extract, attributes, book.numbers(own), month_header, settings)
        return
    sheet.add({header: Addition(values) for header, values in attributes.items()})
    closings = None
    if settings.extract.inactive_months:
        if extract.acts.empty:
            raise UserError("--inactive-months needs dated transactions or activity. Add them, or leave it out.")
    elif not is_labelled:
        closings = find_closings(sheet, book, extract.accounts, settings.extract, has_events=bool(len(extract.acts)))
    if closings and _is_better_undated(extract, closings, settings.extract):
        closings = None
    if settings.extract.inactive_months or (closings and _can_be_dated(extract, closings, settings.extract)):
        _derive_months(tidied, extract, closings)
    else:
        _add_undated(extract, closings)


def _keep_one_row_each(sheet: Sheet, id_header: str) -> None:
    columns.latest_versions(sheet, [id_header])
    own = ids(sheet, id_header)
    sheet.set_aside(own.isna(), "no client id")
    cells = sheet.cells.assign(**{id_header: own}).sort_values(id_header, ignore_index=True)
    sheet.cells = one_row_each(sheet, cells, [id_header], "Keep one row per client, or name the id with --id")


def _gathered(tidied: Tidied, sheet: Sheet, book: Book, records: Tables) -> tuple[Extract, dict[str, pd.Series]]:
    """The other tables as records, and their undated columns by client, under names that the clients table lacks."""
    accounts, events, attributes = None, Tables(), dict[str, pd.Series]()
    for other in tidied.absorbed:
        name, found = other.report.name, dict[str, pd.Series]()
        if name == "accounts":
            if other.cells.empty:
                raise other.error("there is a header but no rows", "Export the table again with its rows")
            found = todays_holdings(accounts := read_accounts(other, book), book)
        elif name == "holders":
            other.report.rows_kept = len(other.cells)
        else:
            try:
                if header := others.event_day(other, client := book.claim(other)):
                    events[name] = others.read_events(other, client, header)
                else:
                    found = others.attributes(other, client, book)
            except UserError as error:  # a stray file must not stop the build
                tidied.unread[other.label] = str(error).removesuffix(".")
                tidied.absorbed = [kept for kept in tidied.absorbed if kept is not other]
        taken = {key(header) for header in (*sheet.cells, *attributes)}
        attributes |= {f"{name}_{h}" if key(h) in taken else h: values for h, values in found.items()}
    if "complaints" in records:
        events["complaints"] = book.records(records["complaints"])[[CLIENT, "date"]]
    tidy: Tables = {
        name: book.records(records[name]) for name in ("transactions", "activity", "balances") if name in records
    }
    postings = None if tidied.postings is None else book.records(tidied.postings)
    return Extract(sheet, book, accounts, tidy, events, postings), attributes


def _is_better_undated(extract: Extract, closings: Closings, settings: ExtractSettings) -> bool:
    """With nothing dated to learn from, months would only cost a labelled table its figures."""
    is_asked_for = settings.derived_by or settings.left_by or settings.closing_column
    has_records = extract.accounts is not None or extract.tidy or extract.events
    return not (is_asked_for or has_records) and is_told_by_status(extract.sheet, closings)


def _can_be_dated(extract: Extract, closings: Closings, settings: ExtractSettings) -> bool:
    return bool(settings.derived_by or len(extract.acts) or (closings.day.count() and extract.opened.count()))


def _derive_months(tidied: Tidied, extract: Extract, closings: Closings | None) -> None:
    settings, source = tidied.settings, extract.sheet
    if silence := settings.extract.inactive_months:
        settings = settings.changed("triad", horizon_months=silence)
    inputs = {header for header, entry in owners_entries(source, settings.columns).items() if entry.role == "input"}
    horizon = settings.triad.horizon_months
    tidied.sheets["clients"], tidied.leaving = monthly_sheet(extract, closings, settings.extract, inputs, horizon)
    definition = closings.definition if closings else "silence"
    tidied.settings = settings.changed("extract", derived_by=definition, first_month=tidied.leaving.first_month)
    source.report.name, source.report.rows_kept = "client list", len(source.cells)
    source.report.duplicates = source.report.set_aside.get(DUPLICATE, 0)
    tidied.absorbed.insert(0, source)


def _add_undated(extract: Extract, closings: Closings | None) -> None:
    """Nothing says when clients left, so the dated tables describe them and are no input."""
    count, found = len(extract.book.ids), Added()
    months = Months(np.arange(count), np.full(count, np.datetime64(FOR_EVER, "M")), FOR_EVER)
    for name, events in extract.events.items():
        found |= others.summed(name, events, months, ever=True)
    found = {header: Addition(new.values, ColumnSettings(role="ignored"), UNDATED) for header, new in found.items()}
    if closings and not extract.sheet.find(LABEL):
        label = ColumnSettings(role="label", yes=(1,))
        found[LABEL] = Addition(closings.has_left.astype(int), label, closings.words)
    extract.sheet.add(found)


def _add_to_months(
    extract: Extract, attributes: dict[str, pd.Series], client: np.ndarray, month_header: str, settings: Settings
) -> None:
    """The clients table has its own months, in any order."""
    sheet = extract.sheet
    month = month_of(
        dates(sheet, month_header, settings.columns.get(month_header, ColumnSettings()).date_format, monthly=True)
    )
    rows = np.flatnonzero((client >= 0) & ~np.isnat(month))
    if not len(rows):
        return
    rows = rows[np.lexsort([month[rows], client[rows]])]
    months = Months(client[rows], month[rows], pd.Timestamp(month[rows].max()) + pd.offsets.MonthEnd(0))
    joined = replace(sheet, cells=pd.DataFrame(attributes))
    inputs = {header for header, entry in owners_entries(joined, settings.columns).items() if entry.role == "input"}
    found = over_months(joined, months, np.zeros(len(rows), bool), inputs, None) | extract.monthly(months)
    places = sheet.cells.index[rows]
    sheet.add({h: replace(new, values=new.values.set_axis(places)) for h, new in found.items() if not sheet.find(h)})
