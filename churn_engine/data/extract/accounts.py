"""The accounts table: when each client's last account closed, and what they held in each month."""

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import product_groups
from churn_engine.cascade.settings import CascadeSettings
from churn_engine.data.extract import columns
from churn_engine.data.extract.columns import read_days, snake
from churn_engine.data.extract.records import Book, Months
from churn_engine.data.parsing.kinds import read_as
from churn_engine.data.report import DUPLICATE
from churn_engine.data.sheet import Added, Sheet, added
from churn_engine.data.vocabulary import mentions
from churn_engine.features.timeline import CLIENT

OPEN_ACCOUNTS = "open_accounts"
MOST_PRODUCTS = 12
LONG_AGO = pd.Timestamp("1900-01-02")


def read_accounts(sheet: Sheet, book: Book) -> pd.DataFrame:
    """The client's number, `opened`, `closed`, `is_closed` and, where the table has them, `product` and `balance`."""
    if columns.account_header(sheet):
        sheet.set_aside(sheet.cells.duplicated(), DUPLICATE)
    client = book.claim(sheet)
    closing = columns.closing_header(sheet, f'Name one as columns.closed = "..." under {sheet.section}')
    closed, status = read_days(sheet, closing), columns.closed_by_status(sheet)
    if status and not closing:
        changed = [header for header in columns.date_headers(sheet) if mentions(header, ["status"])]
        closed = read_days(sheet, next(iter(changed), None)).where(status[1])
    table = pd.DataFrame({CLIENT: client, "opened": read_days(sheet, columns.opening_header(sheet)), "closed": closed})
    table["is_closed"] = closed.notna() | (status[1] if status else False)
    if (early := closed < table["opened"]).any():
        sheet.report.warn(f"{early.sum():,} accounts close before they open, and were taken to close on opening.")
        table["closed"] = closed.mask(early, table["opened"])
    if (products := columns.products(sheet)) is not None:
        few = products.nunique() <= MOST_PRODUCTS
        table["product"] = products if few else product_groups(products, CascadeSettings())
    if balance := columns.balance_header(sheet):
        table["balance"] = read_as(sheet, balance, "number").astype(float)
    sheet.report.totals["closed accounts"] = int(table["is_closed"].sum())
    return table


def last_closings(accounts: pd.DataFrame, book: Book) -> tuple[pd.Series, pd.Series]:
    """Whether all of a client's accounts are closed, and if so the day on which the last one did, where it is known."""
    has_left = book.per_client(accounts["is_closed"], accounts[CLIENT], "all").eq(True)
    return has_left, book.per_client(accounts["closed"], accounts[CLIENT], "max").where(has_left)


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
