"""Features of the balances, in total and by product: from their own table, or else from a running balance."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import PRODUCTS, product_groups
from churn_engine.data.bank import Bank
from churn_engine.features.family import Derived, Family, Partition, positions, words
from churn_engine.features.timeline import CLIENT, Timeline, ratio
from churn_engine.schema import Strict
from churn_engine.settings import CascadeSettings
from churn_engine.wording import counted

LAGS = (1, 3, 6)  # months
BalanceAt = Callable[[int], np.ndarray]  # from so many months ago to the balances then


class Balances(Strict):
    settings: CascadeSettings
    table: Literal["balances", "transactions"]
    products: tuple[str, ...]

    @classmethod
    def fit(cls, bank: Bank, settings: CascadeSettings) -> Self | None:
        for name in ("balances", "transactions"):
            if "balance" in (table := bank.tables.get(name, pd.DataFrame())):
                held = set(product_groups(table["product"], settings).unique()) if "product" in table else set()
                return cls(settings=settings, table=name, products=tuple(p for p in PRODUCTS if p in held))
        return None

    def moved(self, bank: Bank, change: pd.Series) -> Bank:
        """The bank with each client's latest total balance moved by their entry in `change`.

        Products share it by size. A running balance moves in the product that was used last, with no transaction.
        """
        table = bank.tables[self.table]
        rows, time = table.dropna(subset="balance"), "month" if self.table == "balances" else "date"
        rows = rows[rows[time] == rows.groupby("client_id")[time].transform("max")]
        if self.table == "balances":
            size = rows["balance"].abs() + 1e-9  # empty products share alike
            share = size / size.groupby(rows["client_id"]).transform("sum")
        else:
            product = rows.reindex(columns=["product"])["product"].astype("str").fillna("")
            share = product.eq(product.groupby(rows["client_id"]).transform("last")).astype(float)
        added = (share * rows["client_id"].astype("str").map(change)).reindex(table.index).fillna(0)
        changed: dict[str, Any] = {self.table: table.assign(balance=table["balance"] + added)}
        return replace(bank, **changed)

    def derive(self, part: Partition) -> Family:
        table = part.tables[self.table].dropna(subset="balance")
        table = table if "product" in table else table.assign(product="")
        table = table.assign(group=positions(product_groups(table["product"], self.settings), self.products))
        total, by_product = (_monthly if self.table == "balances" else _running)(part, table, len(self.products))
        past = {lag: total(lag) for lag in range(max(LAGS) + 1)}
        yield from _total(past)
        for name, balance_at in zip(self.products, by_product, strict=True):
            yield from _product(name, balance_at, past[0])
        if self.products:
            now, before = (sum(np.sign(np.abs(balance_at(lag))) for balance_at in by_product) for lag in (0, 3))
            yield Derived("products_funded", "products with a balance", np.asarray(now), domain="strategic")
            change = np.asarray(now - before)
            yield Derived(
                "products_funded_change_3m", "change in funded products over 3 months", change, None, "strategic"
            )


def _total(past: dict[int, np.ndarray]) -> Family:
    now = past[0]
    yield Derived("balance", "balance of all accounts", now, "money")
    for lag in LAGS:
        change, period = now - past[lag], f"balance of all accounts over {counted(lag, 'month')}"
        yield Derived(f"balance_change_{lag}m", f"change in {period}", change, "money")
        yield Derived(
            f"balance_growth_{lag}m", f"relative change in {period}", ratio(change, np.abs(past[lag])), "rate"
        )
    acceleration = now - 2 * past[1] + past[2]
    yield Derived("balance_acceleration", "this month's change in balance less last month's", acceleration, "money")
    peak = np.fmax.reduce(list(past.values()))
    yield Derived("balance_of_peak_6m", "balance as a share of its 6-month peak", ratio(now, peak), "rate")


def _product(name: str, balance_at: BalanceAt, total: np.ndarray) -> Family:
    now, title = balance_at(0), f"balance in {words(name)}"
    yield Derived(f"balance_in:{name}", title, now, "money", "strategic")
    yield Derived(f"balance_share_in:{name}", f"share of {title}", ratio(now, total), "rate", "strategic")
    for lag in LAGS:
        change = now - balance_at(lag)
        yield Derived(
            f"balance_change_{lag}m_in:{name}", f"change in {title} over {counted(lag, 'month')}", change, "money"
        )


def _monthly(part: Partition, table: pd.DataFrame, groups: int) -> tuple[BalanceAt, list[BalanceAt]]:
    """A product without a row holds nothing; a month without any row is unknown."""
    every = Timeline.of(part.snapshots, table, ["balance", "group"], on="month")
    unknown = [np.where(every.calendar(1, lag).count > 0, 0, np.nan) for lag in range(max(LAGS) + 1)]

    def reader(timeline: Timeline) -> BalanceAt:
        return lambda lag: timeline.calendar(1, lag).total("balance") + unknown[lag]

    return reader(every), [reader(every.where(every.columns["group"] == group)) for group in range(groups)]


def _running(part: Partition, table: pd.DataFrame, groups: int) -> tuple[BalanceAt, list[BalanceAt]]:
    """Each product keeps its last running balance until its next transaction."""
    closing = closing_balances(table)
    change = closing["balance"] - closing.groupby([CLIENT, "product"], dropna=False)["balance"].shift(fill_value=0)

    def timeline(rows: pd.DataFrame) -> Timeline:
        held = rows.assign(balance=change.loc[rows.index].groupby(rows[CLIENT]).cumsum().round(6))
        return Timeline.of(part.snapshots, held.drop_duplicates([CLIENT, "date"], keep="last"), ["balance"])

    def reader(rows: pd.DataFrame) -> BalanceAt:
        held = timeline(rows)
        return lambda lag: np.nan_to_num(held.until(lag).last("balance")) + np.where(every.until(lag).count, 0, np.nan)

    every = timeline(closing)
    return reader(closing), [reader(closing[closing["group"] == group]) for group in range(groups)]


def closing_balances(table: pd.DataFrame) -> pd.DataFrame:
    """Each account's last balance of each day, whatever the order of the rows.

    Over a day's transactions, the sums of (after - before) and of (after² - before²) telescope to closing - opening
    and closing² - opening², which give the closing balance. The row nearest to it is the day's last.
    """
    keys = [CLIENT, "date", "product"]
    table = table.assign(date=table["date"].dt.normalize(), amount=table["amount"].fillna(0))
    table = table.sort_values([*keys, "balance", "amount"], ignore_index=True)
    day = table.groupby(keys, dropna=False, sort=False).ngroup()
    after = table["balance"] - table["balance"].groupby(day).transform("mean")
    net = table["amount"].groupby(day).transform("sum").round(6)
    squares = (table["amount"] * (2 * after - table["amount"])).groupby(day).transform("sum")
    distance = (after - (net + squares / net.where(net != 0)) / 2).abs()
    # A day that nets to nothing closes as it opened.
    moved = (net != 0) | ~day.duplicated(keep=False)
    return table.loc[distance.fillna(0)[moved].groupby(day[moved]).idxmin()]
