"""Features of the transactions: money in and out, and the history of each destination and source product."""

from typing import Self

import numpy as np
import pandas as pd

from churn_engine.cascade.outflows import PRODUCTS, qualifying_outflows
from churn_engine.features.family import WINDOWS, Derived, Family, Partition, most_used, positions, words
from churn_engine.features.timeline import CLIENT, Timeline, ratio
from churn_engine.schema import Strict
from churn_engine.settings import CascadeSettings

MAX_DESTINATIONS = 40
MAX_KINDS = 8


class Flows(Strict):
    settings: CascadeSettings
    kinds: tuple[str, ...]
    destinations: tuple[str, ...]
    main_destinations: tuple[str, ...]  # each has features of its own
    products: tuple[str, ...]

    @classmethod
    def fit(cls, transactions: pd.DataFrame, settings: CascadeSettings) -> Self:
        outflows = qualifying_outflows(transactions, settings)
        return cls(
            settings=settings,
            kinds=most_used(transactions["kind"], MAX_KINDS) if "kind" in transactions else (),
            destinations=tuple(sorted(outflows["destination"].unique())),
            main_destinations=most_used(outflows["destination"], MAX_DESTINATIONS),
            products=PRODUCTS if outflows["product"].notna().any() else (),
        )

    def derive(self, part: Partition) -> Family:
        table = part.tables["transactions"].dropna(subset="amount")
        kinds = positions(table["kind"], self.kinds) if "kind" in table else -1
        every = Timeline.of(part.snapshots, table.assign(kind=kinds), ["amount", "kind"])
        yield from _turnover(every)
        for code, kind in enumerate(self.kinds):
            window = every.where(every.columns["kind"] == code).trailing(90)
            yield Derived(f"count_90d_of:{kind}", f"{kind} transactions in 90 days", window.count)
            yield Derived(f"net_90d_of:{kind}", f"net {kind} amount in 90 days", window.total("amount"), "money")

        named = table.dropna(subset=table.columns.intersection(["institution"]))
        outflows, names = self._external(part, named)
        inflows, senders = self._external(part, named.assign(amount=-named["amount"]))
        yield from _outflows(outflows)
        yield from _inflows(inflows)
        yield from _leaders(outflows, "destination", positions(pd.Series(names), self.destinations), self.destinations)
        for name in self.main_destinations:
            yield from _channel(_of_destination(outflows, names, name), f"to:{name}", f"to {name}")
            received = _of_destination(inflows, senders, name).trailing(365).count
            yield Derived(f"inflow_count_365d_from:{name}", f"transfers from {name} in 365 days", received)
        if self.products:
            known = outflows.where(outflows.columns["product"] >= 0)
            yield from _leaders(known, "product", np.arange(len(self.products)), self.products)
        for code, name in enumerate(self.products):
            yield from _channel(
                outflows.where(outflows.columns["product"] == code), f"from:{name}", f"from {words(name)}"
            )

    def _external(self, part: Partition, table: pd.DataFrame) -> tuple[Timeline, np.ndarray]:
        """The qualifying outflows, and the names that their destination codes stand for."""
        outflows = qualifying_outflows(table, self.settings)
        codes, names = pd.factorize(outflows["destination"], sort=True)
        coded = outflows.assign(
            destination=codes,
            product=positions(outflows["product"], self.products),
            **{CLIENT: table[CLIENT].loc[outflows.index]},
        )
        return Timeline.of(part.snapshots, coded, ["amount", "destination", "product"]), names.to_numpy()


def _of_destination(flows: Timeline, names: np.ndarray, name: str) -> Timeline:
    return flows.where((names == name)[flows.columns["destination"].astype(int)])


def _turnover(every: Timeline) -> Family:
    ever = every.trailing()
    yield Derived("days_since_first_transaction", "days since the first transaction", ever.days_since_first(), "days")
    yield Derived("days_since_transaction", "days since the last transaction", ever.days_since_last(), "days")
    for days in (30, 90):
        yield Derived(
            f"net_flow_{days}d", f"net money received over {days} days", every.trailing(days).total("amount"), "money"
        )
    for side, title, sign in (("credit", "money received", 1), ("debit", "money paid out", -1)):
        sizes = sign * every.columns["amount"]
        flows = Timeline(every.snapshots, every.keys, {"size": sizes}).where(sizes > 0)
        totals = {}
        for days in WINDOWS:
            window = flows.trailing(days)
            totals[days] = window.total("size")
            yield Derived(f"{side}_count_{days}d", f"{side}s in {days} days", window.count)
            yield Derived(f"{side}_amount_{days}d", f"{title} over {days} days", totals[days], "money")
        for days in (30, 90):
            growth = ratio(totals[days], flows.trailing(days, days).total("size"))
            yield Derived(
                f"{side}_growth_{days}d", f"{title} over {days} days as a multiple of the {days} before", growth
            )
        yield Derived(f"{side}_largest_90d", f"largest {side} in 90 days", flows.trailing(90).largest("size"), "money")
        yield Derived(f"{side}_days_since", f"days since the last {side}", flows.trailing().days_since_last(), "days")


def _outflows(outflows: Timeline) -> Family:
    for days in WINDOWS:
        window = outflows.trailing(days)
        amount, (_, top_amount, distinct) = window.total("amount"), window.leader("destination", "amount")
        yield Derived(f"outflow_count_{days}d", f"transfers to other institutions in {days} days", window.count)
        yield Derived(f"outflow_amount_{days}d", f"money sent to other institutions in {days} days", amount, "money")
        yield Derived(f"outflow_destinations_{days}d", f"institutions sent to in {days} days", distinct)
        share = ratio(top_amount, amount)
        yield Derived(f"outflow_top_share_{days}d", f"main destination's share over {days} days", share, "rate")
    for lag in (1, 2, 3):
        title = f"money sent to other institutions {30 * lag} to {30 * lag + 29} days ago"
        yield Derived(f"outflow_amount_lag{lag}", title, outflows.trailing(30, 30 * lag).total("amount"), "money")
    for days in (30, 90):
        now, before = outflows.trailing(days), outflows.trailing(days, days)
        period = f"to other institutions, {days} days against the {days} before"
        change = now.total("amount") - before.total("amount")
        yield Derived(f"outflow_acceleration_{days}d", f"change in money sent {period}", change, "money")
        yield Derived(f"outflow_count_change_{days}d", f"change in transfers {period}", now.count - before.count)
    ever, year = outflows.trailing(), outflows.trailing(365)
    transfer = "transfer to another institution"
    yield Derived("outflow_days_since", f"days since the last {transfer}", ever.days_since_last(), "days")
    yield Derived("outflow_days_since_first", f"days since the first {transfer}", ever.days_since_first(), "days")
    yield Derived("outflow_last_amount", f"size of the last {transfer}", ever.last("amount"), "money")
    yield Derived("outflow_mean_365d", f"average {transfer} in 365 days", year.mean("amount"), "money")
    yield Derived("outflow_largest_365d", f"largest {transfer} in 365 days", year.largest("amount"), "money")


def _inflows(inflows: Timeline) -> Family:
    for days in (90, 365):
        window = inflows.trailing(days)
        period = f"from other institutions in {days} days"
        yield Derived(f"inflow_count_{days}d", f"transfers {period}", window.count)
        yield Derived(f"inflow_amount_{days}d", f"money received {period}", window.total("amount"), "money")
    since = inflows.trailing().days_since_last()
    yield Derived("inflow_days_since", "days since the last transfer from another institution", since, "days")


def _leaders(outflows: Timeline, what: str, level_of_code: np.ndarray, levels: tuple[str, ...]) -> Family:
    def coded(codes: np.ndarray) -> np.ndarray:
        return np.asarray(np.append(level_of_code, -1)[np.nan_to_num(codes, nan=-1).astype(int)])

    if not levels:
        return
    for days in (90, 365):
        top = coded(outflows.trailing(days).leader(what, "amount")[0])
        yield Derived(f"top_{what}_{days}d", f"main {what} of outflows in {days} days", top, levels=levels)
    yield Derived(f"last_{what}", f"{what} of the last outflow", coded(outflows.trailing().last(what)), levels=levels)


def _channel(outflows: Timeline, suffix: str, phrase: str) -> Family:
    """The history of one destination or one source product."""
    quarter, year = outflows.trailing(90), outflows.trailing(365)
    yield Derived(f"outflow_amount_90d_{suffix}", f"money sent {phrase} in 90 days", quarter.total("amount"), "money")
    yield Derived(f"outflow_amount_365d_{suffix}", f"money sent {phrase} in 365 days", year.total("amount"), "money")
    yield Derived(f"outflow_count_365d_{suffix}", f"outflows {phrase} in 365 days", year.count)
    since = outflows.trailing().days_since_last()
    yield Derived(f"outflow_days_since_{suffix}", f"days since the last outflow {phrase}", since, "days")
