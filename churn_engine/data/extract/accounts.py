"""The accounts table: when each client's last account closed, and what they held in each month."""

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import product_groups
from churn_engine.data.extract import columns
from churn_engine.data.extract.balances import ACCOUNT
from churn_engine.data.extract.columns import read_days, snake
from churn_engine.data.extract.records import Book, Months
from churn_engine.data.parsing.kinds import read_as
from churn_engine.data.parsing.text import ids
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Added, Sheet, added
from churn_engine.data.sources.names import undated
from churn_engine.data.tables.headers import client_header
from churn_engine.data.tables.rows import FEW_CONFLICTS, known_ids
from churn_engine.data.vocabulary import lists, mentions
from churn_engine.features.timeline import CLIENT
from churn_engine.settings import CascadeSettings

OPEN_ACCOUNTS = "open_accounts"
MOST_PRODUCTS = 12
LONG_AGO = pd.Timestamp("1900-01-02")


def read_accounts(sheet: Sheet, book: Book) -> pd.DataFrame:
    """The client's number, `opened`, `closed`, `is_closed` and, if there, `account`, `product` and `balance`."""
    if number := columns.account_header(sheet):
        sheet.set_aside(sheet.cells.duplicated(), DUPLICATE)
        columns.latest_versions(sheet, [number, str(client_header(sheet, book.id_header))])
    client = book.claim(sheet)
    table = _lifetimes(sheet).assign(**{CLIENT: client})
    if number and number in sheet.cells:
        table[ACCOUNT] = ids(sheet, number)
        _check_listed_once(sheet, table.filter([CLIENT, ACCOUNT, "opened", "product"]))
    if "product" in table and table["product"].nunique() > MOST_PRODUCTS:
        table["product"] = product_groups(table["product"], CascadeSettings())
    if not table["is_closed"].any() and len(dated := columns.date_headers(sheet)) > 1:
        remedy = f'If one of {examples(dated, 6)} is the closing date, set columns.closed = "..." under {sheet.section}'
        sheet.report.warn(f"No account was found to be closed. {remedy}.")
    sheet.report.totals["closed accounts"] = int(table["is_closed"].sum())
    return table


def _check_listed_once(sheet: Sheet, keys: pd.DataFrame) -> None:
    """An older row would keep a closed account open."""
    if (repeats := keys.dropna(subset=ACCOUNT).duplicated()).mean() > FEW_CONFLICTS:
        cause = f"{repeats.sum():,} rows list an account again, with other values and no date that says which is later"
        raise sheet.error(cause, "Keep the latest row of each account")


def _lifetimes(sheet: Sheet, *, is_one_of_several: bool = False) -> pd.DataFrame:
    remedy = f'Name one as columns.closed = "..." under {sheet.section}'
    closing = columns.closing_header(sheet, remedy, is_one_of_several=is_one_of_several)
    closed, status = read_days(sheet, closing), columns.closed_by_status(sheet)
    if status and not closing:
        changed = [header for header in columns.date_headers(sheet) if mentions(header, ["status"])]
        closed = read_days(sheet, next(iter(changed), None)).where(status[1])
    table = pd.DataFrame({"opened": read_days(sheet, columns.opening_header(sheet)), "closed": closed})
    table["is_closed"] = closed.notna() | (status[1] if status else False)
    table["is_done"] = columns.have_happened(closed, status)
    if (early := closed < table["opened"]).any():
        sheet.report.warn(f"{early.sum():,} accounts close before they open, and were taken to close on opening.")
        table["closed"] = closed.mask(early, table["opened"])
    if (products := columns.products(sheet)) is not None:
        table["product"] = products
    if balance := columns.balance_header(sheet):
        table["balance"] = read_as(sheet, balance, "number").astype(float)
    return table


def lists_other_accounts(sheet: Sheet, accounts: Sheet) -> bool:
    """A table that repeats their numbers is about the same accounts, as one of overdrafts is."""
    numbers, known = (ids(s, h).dropna() if (h := columns.account_header(s)) else None for s in (sheet, accounts))
    is_named = mentions(sheet.label, ["account"])
    if numbers is None or known is None:
        return is_named and numbers is known
    if known_ids(numbers, known).notna().mean() <= FEW_CONFLICTS:
        return is_named or columns.has_lifetimes(sheet)
    if set(sheet.cells) == set(accounts.cells):
        cause = f"it and {sheet.report.source} could each be the accounts table"
        raise accounts.error(cause, f"Join them into one file, or name one as file under {accounts.section}")
    return False


def join_accounts(accounts: Sheet, others: list[Sheet], id_header: str | None) -> None:
    """Each table is read by its own columns. Where none of them names the product, the table's name does."""
    tables = []
    for sheet in (accounts, *others):
        keys = {"client_id": client_header(sheet, id_header), "account_id": columns.account_header(sheet)}
        table = _lifetimes(sheet, is_one_of_several=True)
        table = table.assign(**{name: ids(sheet, header) for name, header in keys.items() if header})
        if "product" not in table and (product := " ".join(_product_words(sheet))):
            table["product"] = product
        tables.append(table)
    cells = pd.concat(tables, ignore_index=True)
    cells["status"] = np.where(cells.pop("is_done"), "closed", "open")
    accounts.cells = cells.drop(columns="is_closed")
    for sheet in others:
        accounts.report.add(sheet.report)
        accounts.report.source += f" and {sheet.report.source}"


def _product_words(sheet: Sheet) -> list[str]:
    fillers = [*lists("roles")["table_fillers"], "open", "closed", "active", *columns.WORDS["tables"]["accounts"]]
    return [word for word in undated(sheet.tab or sheet.report.source) if not mentions(word, fillers)]


def last_closings(accounts: pd.DataFrame, book: Book) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Whether all of a client's accounts close, the day on which the last one does, and whether all have by now."""
    has_left, is_done = (
        book.per_client(accounts[n], accounts[CLIENT], "all").eq(True) for n in ("is_closed", "is_done")
    )
    return has_left, book.per_client(accounts["closed"], accounts[CLIENT], "max").where(has_left), is_done


def held(accounts: pd.DataFrame, months: Months, ago: np.ndarray | int = 0) -> np.ndarray:
    """Accounts open at each month's end. Where `ago` is 1, that month's closings are not taken off."""
    opened = months.timeline(accounts.fillna({"opened": LONG_AGO}), on="opened").trailing().count
    return np.asarray(opened - _closed(accounts, months, ago))


def _closed(accounts: pd.DataFrame, months: Months, ago: np.ndarray | int) -> np.ndarray:
    closings = months.timeline(accounts, on="closed")
    return np.where(ago, closings.until(1).count, closings.until(0).count)


def holdings(accounts: pd.DataFrame, months: Months) -> Added:
    """In the month in which the last account closes, a client is described by what they had until then.

    An account that is closed on an unknown day counts as open: leaving it out would show the past its future.
    """
    ago = held(accounts, months) == 0
    why = "from the accounts' opening and closing dates, as of each month"
    found = {
        "product_count": added(held(accounts, months, ago), why, "number of products", meaning="products"),
        "accounts_closed": added(_closed(accounts, months, ago), why, "accounts closed so far"),
    }
    for product, own in accounts.groupby("product") if "product" in accounts else ():
        holds = (held(own, months, ago) > 0).astype(int)
        name = snake(str(product))
        found[f"has_{name}"] = added(holds, why, f"has {name.replace('_', ' ')}", kind="flag", domain="strategic")
    return found


def todays_holdings(accounts: pd.DataFrame, book: Book) -> dict[str, pd.Series]:
    """By client, as on the day of the extract."""
    is_open, client = ~accounts["is_closed"], accounts[CLIENT]
    found = {OPEN_ACCOUNTS: book.per_client(is_open, client, "sum").fillna(0)}
    if "balance" in accounts:
        found["total_balance"] = book.per_client(accounts["balance"].where(is_open, 0), client, "sum").round(2)
    return found
