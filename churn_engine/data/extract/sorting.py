"""Telling what each file is from its columns, where its name does not."""

from collections.abc import Callable

from churn_engine.data.bank import TABLES
from churn_engine.data.extract import columns
from churn_engine.data.extract.accounts import join_accounts, lists_other_accounts
from churn_engine.data.extract.columns import WORDS, account_header, event_header, sample
from churn_engine.data.extract.holders import (
    KNOWN_SHARE,
    Sheets,
    lists_holders,
    name_accounts,
    name_clients,
    tie_to_clients,
)
from churn_engine.data.mapping.id_and_month import find_id, id_rank
from churn_engine.data.parsing.text import ids
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.discovery import renamed
from churn_engine.data.tables.headers import client_header, find_header, is_direction, money_header, text_header
from churn_engine.data.tables.rows import known_ids
from churn_engine.data.vocabulary import lists, mentions, words
from churn_engine.settings import TableSettings

PLACED = (*TABLES, "accounts", "holders")
NO_CLIENT = "it has no client id, and no account number that another table ties to one"


def sort_sheets(
    sheets: Sheets, specs: dict[str, TableSettings], id_header: str | None, *, by_silence: bool
) -> tuple[Sheets, dict[str, str]]:
    """The sheets under the names of our tables where they are one, and why each of the rest cannot be used."""
    sheets, unread = dict(sheets), dict[str, str]()
    if len(sheets) == 1 and "clients" in sheets and _is_no_client_list(sheets["clients"], id_header, by_silence):
        sheets = {"events": renamed(sheets["clients"], "events", None)}
    for name in WORDS["tables"]:  # a name alone does not make a file one of these
        if name in sheets and not specs.get(name) and not SHAPES[name](sheets[name]):
            sheets[f"{name}_list"] = renamed(sheets.pop(name), f"{name}_list", None)
    if "clients" not in sheets:
        _recognise(sheets, specs, "clients", lambda sheet: _lists_clients(sheet, id_header))
    if len(sheets) > 1 and "clients" in sheets:
        id_header = id_header or find_id(sheets["clients"], alone=False)[0]
    name_clients(sheets, id_header)
    name_accounts(sheets, id_header)
    _gather_accounts(sheets, specs, id_header)
    _recognise(sheets, specs, "holders", lambda sheet: lists_holders(sheet, id_header))
    _recognise(sheets, specs, "transactions", lambda sheet: _is_tied(sheet, id_header) and _holds_transactions(sheet))
    tie_to_clients(sheets, id_header)
    for name in [name for name in sheets if name not in TABLES or name == "complaints"]:
        if reason := _useless(sheets[name], sheets.get("clients"), id_header):
            if name in SHAPES and sheets[name].cells.size and columns.dates_named(sheets[name], "closing"):
                remedy = f"Name the client's id as columns.client_id under {sheets[name].section}, or remove the file"
                raise sheets[name].error(reason, remedy)
            unread[sheets.pop(name).label] = reason
    _recognise(sheets, specs, "complaints", _holds_complaints)
    if by_silence and not {"transactions", "activity"} & sheets.keys():
        _recognise(sheets, specs, "transactions", lambda sheet: bool(event_header(sheet) and money_header(sheet)))
        if "transactions" not in sheets:
            _recognise(sheets, specs, "activity", lambda sheet: bool(event_header(sheet)))
    return sheets, unread


def _is_tied(sheet: Sheet, id_header: str | None) -> bool:
    return bool(client_header(sheet, id_header) or account_header(sheet))


def _gather_accounts(sheets: Sheets, specs: dict[str, TableSettings], id_header: str | None) -> None:
    """Each product, or the closed accounts, may have a table. Without it, clients who stay would count as leavers."""
    _recognise(sheets, specs, "accounts", _holds_accounts, _fitness_as_accounts)
    if "accounts" in sheets and not (sheets["accounts"].spec.file or sheets["accounts"].spec.url):
        unplaced = [name for name in sheets if name not in PLACED and _holds_accounts(sheets[name])]
        if further := [name for name in unplaced if lists_other_accounts(sheets[name], sheets["accounts"])]:
            join_accounts(sheets["accounts"], [sheets.pop(name) for name in further], id_header)


def _fitness_as_accounts(sheet: Sheet) -> tuple[int, ...]:
    """Standing orders start and end too, but fewer accounts have one."""
    header = account_header(sheet)
    return columns.has_lifetimes(sheet), sheet.cells[header].nunique() if header else 0, sheet.cells.size


def _recognise(
    sheets: Sheets,
    specs: dict[str, TableSettings],
    name: str,
    fits: Callable[[Sheet], bool],
    fitness: Callable[[Sheet], tuple[int, ...]] = lambda sheet: (sheet.cells.size,),
) -> None:
    """The best of the unplaced sheets that fit, which is usually the largest, becomes this table."""
    if name not in sheets and (found := [other for other in sheets if other not in PLACED and fits(sheets[other])]):
        best = max(found, key=lambda other: fitness(sheets[other]))
        sheets[name] = renamed(sheets.pop(best), name, specs.get(name))


def _is_no_client_list(sheet: Sheet, id_header: str | None, by_silence: bool) -> bool:
    """A file by itself is taken for the clients, but may hold their purchases or their accounts."""
    header = client_header(sheet, id_header)
    if header is None or (by_silence and columns.opening_header(sheet)):
        return False
    if by_silence:
        return bool(event_header(sheet))
    has_months = sheet.find(*lists("roles")["month"]["names"])
    is_dated = account_header(sheet) and not has_months and columns.dates_named(sheet, "closing")
    return bool(is_dated) and not sheet.cells[header].is_unique


def _lists_clients(sheet: Sheet, id_header: str | None) -> bool:
    header = client_header(sheet, id_header) or next((h for h in sheet.cells if id_rank(h) == 2), None)
    if header is None or sheet.cells[header].nunique() < KNOWN_SHARE * len(sheet.cells):
        return False
    return not (_holds_accounts(sheet) or _holds_transactions(sheet) or _holds_complaints(sheet))


def _holds_accounts(sheet: Sheet) -> bool:
    name = sheet.report.name
    if columns.lists_no_accounts(name):
        return False
    ends, opens = columns.ending_headers(sheet), columns.opening_header(sheet)
    has_details = find_header(sheet, "product") or any(mentions(header, ["account"]) for header in ends)
    is_named = name == "accounts" or account_header(sheet) or (opens and ends and has_details)
    return bool(is_named and (opens or ends or (name == "accounts" and columns.closed_by_status(sheet))))


def _holds_transactions(sheet: Sheet) -> bool:
    amount = find_header(sheet, "debit") or money_header(sheet)
    if not amount or not event_header(sheet):
        return False
    is_signed = sample(sheet.cells[amount]).str.startswith("-").any()
    is_signed = is_signed or find_header(sheet, "credit") or any(map(is_direction, dict(sheet.cells).values()))
    return bool(is_signed or find_header(sheet, "description") or mentions(sheet.report.name, WORDS["ledgers"]))


def _holds_complaints(sheet: Sheet) -> bool:
    is_named = sheet.report.name == "complaints"
    return bool(event_header(sheet) and (text_header(sheet, 1 if is_named else 4) or (is_named and sheet.cells.empty)))


SHAPES = {"accounts": _holds_accounts, "transactions": _holds_transactions, "complaints": _holds_complaints}


def _useless(sheet: Sheet, clients: Sheet | None, id_header: str | None) -> str | None:
    if not (header := client_header(sheet, id_header)):
        return NO_CLIENT
    if sheet.find("churn_probability"):
        return "it holds scores"
    if clients is None or not id_header or not (own := clients.find(id_header)):
        return None
    shared = {words(name) for name in sheet.cells} & {words(name) for name in clients.cells}
    if len(shared) > max(3, KNOWN_SHARE * len(sheet.cells.columns)):
        return "it has the columns of the clients table"
    known = known_ids(sample(sheet.cells[header]), ids(clients, own).dropna()).notna()
    # Where the owner took another column for the id, one that is named like an id may count something else.
    if len(known) and (not known.any() or ("client_id" in clients.spec.columns and known.mean() < KNOWN_SHARE)):
        return f"{1 - known.mean():.0%} of its ids in {header!r} are not in the clients table"
    return None
