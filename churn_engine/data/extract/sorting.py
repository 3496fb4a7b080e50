"""Telling what each file is from its columns, where its name does not, and tying its rows to clients."""

from collections.abc import Callable

import pandas as pd

from churn_engine.data.bank import TABLES
from churn_engine.data.extract import columns
from churn_engine.data.extract.columns import WORDS, account_header, event_header, sample
from churn_engine.data.extract.stacking import stack_accounts, stack_alike
from churn_engine.data.mapping.id_and_month import find_id, id_rank
from churn_engine.data.parsing.text import by_distinct, ids
from churn_engine.data.settings import TableSettings
from churn_engine.data.sheet import Sheet
from churn_engine.data.sources.discovery import renamed
from churn_engine.data.tables.headers import client_header, find_header, money_header, text_header
from churn_engine.data.tables.linking import known_ids
from churn_engine.data.vocabulary import lists, mentions, words

Sheets = dict[str, Sheet]
KNOWN_SHARE = 0.9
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
    stack_alike(sheets)
    _gather_accounts(sheets, specs)
    _tie_to_clients(sheets, id_header)
    for name in [name for name in sheets if name not in TABLES or name == "complaints"]:
        if reason := _useless(sheets[name], sheets.get("clients"), id_header):
            if name in SHAPES and sheets[name].cells.size and columns.dates_named(sheets[name], "closing"):
                remedy = f"Name the client's id as columns.client_id under {sheets[name].section}, or remove the file"
                raise sheets[name].error(reason, remedy)
            unread[sheets.pop(name).label] = reason
    for name in ("transactions", "complaints"):
        _recognise(sheets, specs, name, SHAPES[name])
    if by_silence and not {"transactions", "activity"} & sheets.keys():
        _recognise(sheets, specs, "transactions", lambda sheet: bool(event_header(sheet) and money_header(sheet)))
        if "transactions" not in sheets:
            _recognise(sheets, specs, "activity", lambda sheet: bool(event_header(sheet)))
    return sheets, unread


def _gather_accounts(sheets: Sheets, specs: dict[str, TableSettings]) -> None:
    _recognise(sheets, specs, "accounts", _holds_accounts)
    if "accounts" in sheets and not (sheets["accounts"].spec.file or sheets["accounts"].spec.url):
        for name in [name for name in sheets if name not in (*TABLES, "accounts") and "account" in name]:
            if _holds_accounts(sheets[name]):
                stack_accounts(sheets["accounts"], sheets.pop(name))


def _recognise(sheets: Sheets, specs: dict[str, TableSettings], name: str, fits: Callable[[Sheet], bool]) -> None:
    """The largest of the unplaced sheets that fit becomes this table."""
    unplaced = [other for other in sheets if other not in (*TABLES, "accounts")]
    if name not in sheets and (found := [other for other in unplaced if fits(sheets[other])]):
        largest = max(found, key=lambda other: sheets[other].cells.size)
        sheets[name] = renamed(sheets.pop(largest), name, specs.get(name))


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
    if mentions(name, ["loan", "card", "mortgage", *WORDS["tables"]["complaints"]]) and "account" not in name:
        return False
    ends = columns.dates_named(sheet, "closing") or columns.dates_named(sheet, "ending", ["month", "period"])
    opens = columns.opening_header(sheet)
    is_named = name == "accounts" or account_header(sheet) or (opens and ends and find_header(sheet, "product"))
    return bool(is_named and (opens or ends or (name == "accounts" and columns.closed_by_status(sheet))))


def _holds_transactions(sheet: Sheet) -> bool:
    amount = find_header(sheet, "debit") or money_header(sheet)
    if not amount or not event_header(sheet):
        return False
    is_signed = sample(sheet.cells[amount]).str.startswith("-").any()
    return bool(is_signed or find_header(sheet, "description") or mentions(sheet.report.name, WORDS["ledgers"]))


def _holds_complaints(sheet: Sheet) -> bool:
    is_named = sheet.report.name == "complaints"
    return bool(event_header(sheet) and (text_header(sheet, 1 if is_named else 4) or (is_named and sheet.cells.empty)))


SHAPES = {"accounts": _holds_accounts, "transactions": _holds_transactions, "complaints": _holds_complaints}


def _tie_to_clients(sheets: Sheets, id_header: str | None) -> None:
    """Gives a `client_id` to the sheets that name the client otherwise, or only an account."""
    others = [sheet for name, sheet in sheets.items() if name not in ("clients", "context")]
    loose = [sheet for sheet in others if not client_header(sheet, id_header)]
    if loose and id_header and "clients" in sheets and (own := sheets["clients"].find(id_header)):
        known = ids(sheets["clients"], own).dropna()
        for sheet in loose:
            if header := _holding_ids(sheet, known):
                sheet.cells = sheet.cells.rename(columns={header: "client_id"})
    owners = [sheet for sheet in sheets.values() if client_header(sheet, id_header) and account_header(sheet)]
    if not owners:
        return
    holders = min(owners, key=lambda sheet: (sheet.report.name != "accounts", sheet.report.name in TABLES))
    for sheet in others:
        if not client_header(sheet, id_header) and account_header(sheet):
            _through_accounts(sheet, holders, id_header)
        if account_header(sheet) and sheet.report.name in ("transactions", "balances") and "accounts" in sheets:
            _with_products(sheet, sheets["accounts"])


def _holding_ids(sheet: Sheet, known: pd.Series) -> str | None:
    """The column named like a holder or an id whose values are the clients' ids. A row's own number may be so too."""
    holders = [*lists("roles")["id"]["holders"], "cif", "owner", "holder"]
    is_coded = not known.str.isdigit().all()
    named = [h for h in sheet.cells if mentions(h, holders) or (is_coded and h != account_header(sheet))]
    shares = {header: known_ids(sample(sheet.cells[header]), known).notna().mean() for header in named}
    return next((header for header in named if shares[header] >= KNOWN_SHARE), None)


def _accounts_of(sheet: Sheet) -> pd.Series:
    return ids(sheet, str(account_header(sheet)), "category")


def _through_accounts(sheet: Sheet, holders: Sheet, id_header: str | None) -> None:
    """A row of a joint account goes to each of its holders."""
    client = ids(holders, str(client_header(holders, id_header)), "category")
    pairs = pd.DataFrame({"account": _accounts_of(holders).astype("str"), "client_id": client})
    pairs = pairs.dropna().drop_duplicates()
    accounts = pd.Index(pairs["account"].unique())
    own = known_ids(_accounts_of(sheet), pairs["account"])
    places = by_distinct(own, lambda distinct: pd.Series(accounts.get_indexer(distinct)))
    rows = pd.DataFrame({"row": range(len(own)), "account": places.fillna(-1).to_numpy(int)})
    rows = rows.merge(pairs.assign(account=accounts.get_indexer(pairs["account"])), how="left")
    if copies := len(rows) - len(own):
        sheet.report.rows_read += copies
        sheet.report.warn(f"{copies:,} rows were added, since those of a joint account count for each holder.")
    sheet.cells = sheet.cells.take(rows["row"]).reset_index(drop=True).assign(client_id=rows["client_id"])
    sheet.set_aside(sheet.cells["client_id"].isna(), f"its account is not in {holders.report.source}")


def _with_products(sheet: Sheet, accounts: Sheet) -> None:
    held = columns.products(accounts)
    if held is not None and account_header(accounts) and not find_header(sheet, "product"):
        by_account = held.set_axis(_accounts_of(accounts).astype("str")).loc[lambda own: ~own.index.duplicated()]
        own = known_ids(_accounts_of(sheet), by_account.index.to_series().dropna())
        sheet.cells["product"] = by_distinct(own, lambda distinct: distinct.map(by_account).astype("category"))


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
