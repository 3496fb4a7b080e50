"""Tying a table's rows to clients, where it calls them something else or names only an account."""

import pandas as pd

from churn_engine.data.bank import TABLES
from churn_engine.data.extract import columns
from churn_engine.data.extract.columns import WORDS, account_header, sample
from churn_engine.data.parsing.kinds import is_measure
from churn_engine.data.parsing.text import by_distinct, ids
from churn_engine.data.sheet import Sheet
from churn_engine.data.tables.headers import client_header, find_header, money_header
from churn_engine.data.tables.rows import known_ids
from churn_engine.data.vocabulary import key, lists, mentions, words

Sheets = dict[str, Sheet]
KNOWN_SHARE = 0.9
DISTINCT_SHARE = 0.5  # a joint account may have a row for each holder
SHORTEST_NUMBER = 5  # shorter ones are found in any column that counts
NARROW = 4  # columns


def name_clients(sheets: Sheets, id_header: str | None) -> None:
    """Gives a `client_id` to the sheets that have the clients' ids under another name, or another key of theirs."""
    clients = sheets.get("clients")
    if clients is None or not id_header or not (listed := clients.find(id_header)) or len(sheets) == 1:
        return
    marked = [header for header in clients.cells if header != listed and words(header)[-1:] in (("key",), ("sk",))]
    keys = [listed, *(header for header in marked if clients.cells[header].is_unique)]
    for sheet in (sheet for name, sheet in sheets.items() if name not in ("clients", "context")):
        named = client_header(sheet, id_header)
        if named and (named not in keys[1:] or sheet.find(listed)):
            continue
        for own_key in [named] if named else keys:
            if header := named or _holding_ids(sheet, ids(clients, own_key).dropna()):
                if own_key != listed:
                    by_key = ids(clients, listed).set_axis(ids(clients, own_key))
                    sheet.cells[header] = _looked_up(ids(sheet, header, "category"), by_key)
                sheet.cells = sheet.cells.rename(columns={header: "client_id"})
                break


def _holding_ids(sheet: Sheet, known: pd.Series) -> str | None:
    """The column named like a holder or an id whose values are the clients' ids. A row's own number may be so too."""
    is_coded = not known.str.isdigit().all()
    named = [h for h in sheet.cells if _names_a_holder(h) or (is_coded and h != account_header(sheet))]
    return next((header for header in named if _is_among(sheet.cells[header], known)), None)


def _names_a_holder(header: str) -> bool:
    return mentions(header, [*lists("roles")["id"]["holders"], "cif", "owner", "holder"])


def _is_among(cells: pd.Series, known: pd.Series) -> bool:
    return bool(known_ids(sample(cells), known).notna().mean() >= KNOWN_SHARE)


def name_accounts(sheets: Sheets, id_header: str | None) -> None:
    """Gives an `account_id` to a table of things that open and close, and to the tables that refer to it by value."""
    for name, listing in sheets.items():
        if name in TABLES or not columns.has_lifetimes(listing):
            continue
        numbers = [h for h in listing.cells if h != client_header(listing, id_header) and _tells_apart(listing, h)]
        for other in (sheet for other, sheet in sheets.items() if other not in ("clients", name)):
            if link := _link(listing, numbers, other, id_header):
                if not account_header(listing):
                    listing.cells["account_id"] = listing.cells[link[0]]
                _refer(other, link[1], listing, link[0])


def _tells_apart(sheet: Sheet, header: str) -> bool:
    is_code = (mentions(header, ["account"]) or not is_measure(header)) and not columns.holds_dates(sheet, header)
    return is_code and sheet.cells[header].nunique() > DISTINCT_SHARE * len(sheet.cells)


def _link(listing: Sheet, numbers: list[str], other: Sheet, id_header: str | None) -> tuple[str, str] | None:
    """A column of the listing, and the column of the other sheet that holds its values."""
    if (
        client_header(other, id_header)
        and account_header(listing)
        and (account_header(other) or other.report.name in TABLES)
    ):
        return None
    headers = [header for header in other.cells if header != client_header(other, id_header)]
    for number in sorted(numbers, key=lambda header: header != account_header(listing)):
        known = ids(listing, number).dropna()
        if not known.str.contains(r"\d").all():
            continue
        for header in [named] if (named := account_header(other)) else headers:
            is_telling = named or key(header) == key(number) or known.str.len().min() >= SHORTEST_NUMBER
            if is_telling and _is_among(other.cells[header], known):
                return number, header
    return None


def _refer(sheet: Sheet, header: str, listing: Sheet, number: str) -> None:
    """A warehouse may know an account by its number in one table, and by a key of its own in another."""
    if number != account_header(listing) and not listing.cells[number].equals(listing.cells.get("account_id")):
        keys = _accounts_of(listing).set_axis(ids(listing, number))
        sheet.cells[header] = _looked_up(ids(sheet, header, "category"), keys)
    if header != account_header(sheet):
        sheet.cells = sheet.cells.rename(columns={header: "account_id"})


def _looked_up(keys: pd.Series, by_key: pd.Series) -> pd.Series:
    by_key = by_key[by_key.index.notna() & ~by_key.index.duplicated()]
    spelled = known_ids(keys, by_key.index.to_series())
    return by_distinct(spelled, lambda distinct: distinct.map(by_key).astype("str").astype("category"))


def _accounts_of(sheet: Sheet) -> pd.Series:
    return ids(sheet, str(account_header(sheet)), "category")


def lists_holders(sheet: Sheet, id_header: str | None) -> bool:
    """Whether the sheet says only who holds which account."""
    if not (client_header(sheet, id_header) and account_header(sheet)) or money_header(sheet):
        return False
    is_bare = len(sheet.cells.columns) <= NARROW and not columns.date_headers(sheet)
    return is_bare or mentions(sheet.report.name, WORDS["holders"])


def tie_to_clients(sheets: Sheets, id_header: str | None) -> None:
    """Gives a `client_id` to the sheets that name only an account, and its product to transactions and balances."""
    owners = [sheet for sheet in sheets.values() if client_header(sheet, id_header) and account_header(sheet)]
    owners = [sheet for sheet in owners if sheet.report.name in ("accounts", "holders")] or sorted(
        owners, key=lambda sheet: sheet.report.name in TABLES
    )[:1]
    if not owners:
        return
    holdings = _in_one_spelling([_holdings(owner, id_header) for owner in owners])
    for name, sheet in sheets.items():
        if name in ("clients", "context") or not account_header(sheet):
            continue
        if name == "accounts" and (len(owners) > 1 or _joint_headers(sheet, id_header)):
            first_holder = client_header(sheet, id_header)
            sheet.cells = sheet.cells.drop(columns=first_holder or [])
        if not client_header(sheet, id_header):
            _through_accounts(sheet, holdings, owners[0].report.source)
        if name in ("transactions", "balances") and "accounts" in sheets:
            _add_products(sheet, sheets["accounts"])


def _joint_headers(sheet: Sheet, id_header: str | None) -> list[str]:
    named = [h for h in sheet.cells if mentions(h, WORDS["joint"]) and _names_a_holder(h)]
    marks = lists("roles")["id"]["marks"]
    return [header for header in named if header != client_header(sheet, id_header) and mentions(header, marks)]


def _holdings(sheet: Sheet, id_header: str | None) -> pd.DataFrame:
    """Each `account` with each `client_id` that holds it. One who may only sign for it does not."""
    for header in [h for h in sheet.cells if sheet.report.name == "holders" and mentions(h, WORDS["roles"])]:
        roles = sheet.cells[header].astype("str")
        outsiders = [role for role in roles.dropna().unique() if mentions(role, WORDS["no_holders"])]
        sheet.set_aside(roles.isin(outsiders), "does not hold the account")
    headers = [str(client_header(sheet, id_header)), *_joint_headers(sheet, id_header)]
    accounts = _accounts_of(sheet).astype("str")
    pairs = (pd.DataFrame({"account": accounts, "client_id": ids(sheet, header)}) for header in headers)
    return pd.concat(pairs).dropna()


def _in_one_spelling(pairs: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(pairs, ignore_index=True)
    spelled = {name: known_ids(rows[name], pairs[0][name]).fillna(rows[name]) for name in rows}
    return pd.DataFrame(spelled).drop_duplicates().astype({"client_id": "category"})


def _through_accounts(sheet: Sheet, holdings: pd.DataFrame, source: str) -> None:
    """A row of a joint account goes to each of its holders."""
    accounts = pd.Index(holdings["account"].unique())
    spelled = known_ids(_accounts_of(sheet), holdings["account"])
    places = by_distinct(spelled, lambda distinct: pd.Series(accounts.get_indexer(distinct)))
    rows = pd.DataFrame({"row": range(len(spelled)), "account": places.fillna(-1).to_numpy(int)})
    rows = rows.merge(holdings.assign(account=accounts.get_indexer(holdings["account"])), how="left")
    if copies := len(rows) - len(spelled):
        sheet.report.rows_read += copies
        sheet.report.warn(f"{copies:,} rows were added, since those of a joint account count for each holder.")
        sheet.cells = sheet.cells.take(rows["row"])
    sheet.cells = sheet.cells.reset_index(drop=True).assign(client_id=rows["client_id"])
    sheet.set_aside(sheet.cells["client_id"].isna(), f"its account is not in {source}")


def _add_products(sheet: Sheet, accounts: Sheet) -> None:
    is_wanted = not find_header(sheet, "product") and account_header(accounts)
    if is_wanted and (products := columns.products(accounts)) is not None:
        by_account = products.set_axis(_accounts_of(accounts).astype("str"))
        sheet.cells["product"] = _looked_up(_accounts_of(sheet), by_account)
