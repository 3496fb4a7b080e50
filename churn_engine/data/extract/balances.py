"""What each client held at each month's end, from the running balances of their accounts."""

import numpy as np
import pandas as pd

from churn_engine.data.extract.records import Months
from churn_engine.data.tables.dating import WEEKEND, edge
from churn_engine.data.tables.rows import known_ids
from churn_engine.features.balances import closing_balances
from churn_engine.features.timeline import CLIENT

ACCOUNT = "account"
MOST_UNKNOWN = 0.1  # of the client-months. With more, figures would speak for a part of the bank
CENT = 0.011


def month_end_balances(
    postings: pd.DataFrame, accounts: pd.DataFrame | None, months: Months, todays: np.ndarray | None
) -> np.ndarray | None:
    """Blank where it is unknown, and None if that is common. `todays` are the balances that the extract states."""
    is_listed = accounts is not None and ACCOUNT in accounts and ACCOUNT in postings
    if accounts is not None and is_listed:
        postings, held = _by_number(postings, accounts)
    else:
        keys = postings.groupby([CLIENT, *postings.columns.intersection([ACCOUNT, "product"])], dropna=False)
        postings = postings.assign(key=keys.ngroup())
        held = postings[[CLIENT, "key"]].drop_duplicates()
    # Without numbers, a balance that does not follow from the amounts may be another account's.
    totals = _totals(_closings(postings, most_breaks=0.5 if ACCOUNT in postings else 0), held, months)
    is_latest = months.month == np.datetime64(months.today, "M")
    if todays is not None:
        stated = todays[months.client]
        if not (is_listed and "idle" in held):  # the ledger may lack some of the client's accounts
            differs = is_latest & (stated != 0) & (np.abs(totals - stated) > CENT)
            totals[np.isin(months.client, months.client[differs])] = np.nan
    is_covered = months.days >= np.datetime64(edge(postings["date"], -1) - WEEKEND - pd.Timedelta(days=1))
    if not is_covered.any() or np.isnan(totals[is_covered]).mean() > MOST_UNKNOWN:
        return None
    totals[~is_covered] = np.nan
    return totals if todays is None else np.where(is_latest, stated, totals)


def _by_number(postings: pd.DataFrame, accounts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each account's postings once, and who holds it from when to when.

    An open account without postings has kept its balance, unless the ledger leaves out its product.
    """
    numbers = pd.Index(accounts[ACCOUNT].dropna().unique())
    postings = postings.assign(key=numbers.get_indexer(known_ids(postings[ACCOUNT], numbers.to_series())))
    postings = postings[(postings["key"] >= 0) & (postings[CLIENT] == postings.groupby("key")[CLIENT].transform("min"))]
    key = pd.Series(numbers.get_indexer(accounts[ACCOUNT]), accounts.index)
    last = postings.groupby("key")["date"].max().reindex(key).set_axis(accounts.index)
    closed = accounts["closed"].fillna(last.where(accounts["is_closed"]))
    held = accounts[[CLIENT, "opened"]].assign(key=key, closed=closed)
    if "balance" in accounts:
        product = accounts.reindex(columns=["product"])["product"]
        is_in_ledger = last.notna().groupby(product, dropna=False).transform("mean") >= 0.5
        held["idle"] = accounts["balance"].where(is_in_ledger & ~accounts["is_closed"] & last.isna())
    return postings, held


def _closings(postings: pd.DataFrame, most_breaks: float) -> pd.DataFrame:
    """By `key` and `date`, the day's last `balance`, and the `opening` that it implies for the ledger's start."""
    rows = postings[["key", "date", "amount", "balance"]].rename(columns={"key": CLIENT}).assign(product=0)
    days = closing_balances(rows.dropna(subset="balance")).rename(columns={CLIENT: "key"})
    moved = postings.groupby(["key", postings["date"].dt.normalize()])["amount"].sum().groupby("key").cumsum()
    days = days.join(moved.rename("moved"), on=["key", "date"])
    days["opening"] = days["balance"] - days["moved"]
    step = days.groupby("key")["opening"].diff().abs()
    breaks = (step > CENT).where(step.notna()).astype(float).groupby(days["key"]).transform("mean")
    return days.loc[~(breaks > most_breaks), ["key", "date", "balance", "opening"]]


def _totals(closings: pd.DataFrame, held: pd.DataFrame, months: Months) -> np.ndarray:
    days = pd.DataFrame({CLIENT: months.client, "date": months.days.astype(closings["date"].dtype)})
    rows = days.reset_index(names="row").merge(held, on=CLIENT).sort_values("date", kind="stable")
    rows = pd.merge_asof(rows, closings.sort_values("date"), on="date", by="key")
    balance = rows["balance"].fillna(rows["key"].map(closings.groupby("key")["opening"].first()))
    if "idle" in rows:
        balance = balance.fillna(rows["idle"])
    if "closed" in rows:
        balance = balance.mask((rows["opened"] > rows["date"]) | (rows["closed"] <= rows["date"]), 0)
    return np.array(balance.groupby(rows["row"]).sum(skipna=False).reindex(days.index).round(2))
