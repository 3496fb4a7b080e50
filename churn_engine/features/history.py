"""Client-month features, built for two thousand clients at a time so that working memory stays bounded."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from churn_engine.data.bank import Bank, flag_values
from churn_engine.errors import UserError
from churn_engine.features.balances import Balances
from churn_engine.features.family import Derived, Family, Partition, as_float32, positions
from churn_engine.features.flows import Flows
from churn_engine.features.signals import (
    call_counts,
    complaint_counts,
    daily_signals,
    market,
    monthly_trends,
    signal_columns,
)
from churn_engine.features.table import Feature
from churn_engine.features.timeline import CLIENT, Snapshots
from churn_engine.schema import Column, Strict
from churn_engine.settings import Settings

PARTITION_CLIENTS = 2000
MOST_THREADS = 4  # more would wait for the interpreter
READ_COLUMNS = {
    "transactions": ("kind", "institution", "product", "balance"),
    "balances": ("product",),
    "calls": (),
    "complaints": ("topic",),
}


class History(Strict):
    """Which families of features the training tables supported."""

    needs: dict[str, tuple[str, ...]]  # the tables read, with their optional columns
    trends: tuple[Column, ...]
    signals: tuple[Column, ...]
    figures: tuple[Column, ...]
    flows: Flows | None
    balances: Balances | None
    topics: tuple[str, ...] = ()

    @classmethod
    def fit(cls, bank: Bank, settings: Settings) -> Self:
        # A signal that the clients table sums up by month is taken from there, where a what-if can change it.
        signals = signal_columns(bank.activity, leave_out=bank.clients.columns if bank.has_months else ())
        figures = signal_columns(bank.context)
        read = {**READ_COLUMNS, "activity": [c.name for c in signals], "context": [c.name for c in figures]}
        return cls(
            needs={
                name: tuple(column for column in read[name] if column in table)
                for name, table in bank.tables.items()
                if name in read and (name != "calls" or _has_client_calls(table))
            },
            trends=_changing_columns(bank),
            signals=signals,
            figures=figures,
            flows=None if bank.transactions is None else Flows.fit(bank.transactions, settings.cascade),
            balances=Balances.fit(bank, settings.cascade),
            topics=() if bank.complaints is None else tuple(sorted(bank.complaints["topic"].unique())),
        )

    def build(self, bank: Bank, client_ids: pd.Series, dates: pd.Series) -> tuple[pd.DataFrame, dict[str, Feature]]:
        """The features of these snapshots, which are in order of client. Those that are categories come last."""
        derived = self._derive(self._partitions(bank, client_ids, dates), len(dates))
        derived.sort(key=lambda feature: feature.levels is not None)
        named = _by_unique_name(derived, taken=set(bank.clients.columns))
        values = pd.DataFrame({name: _column(feature) for name, feature in named.items()}, dates.index, copy=False)
        return values, {name: _described(feature) for name, feature in named.items()}

    def check(self, bank: Bank) -> None:
        """Refuses new data that lacks something these features read."""
        for name, columns in self.needs.items():
            if name not in bank.tables:
                raise UserError(f"The models were trained with a {name} table. Give a folder that has one too.")
            if missing := [column for column in columns if column not in bank.tables[name]]:
                raise UserError(f"The models were trained with {missing[0]} in the {name} table. Add that column.")

    def _partitions(self, bank: Bank, client_ids: pd.Series, dates: pd.Series) -> Iterator[tuple[slice, Partition]]:
        client, clients = pd.factorize(client_ids)
        edges = np.arange(0, max(len(clients), 1) + PARTITION_CLIENTS, PARTITION_CLIENTS)
        tables = {name: bank.tables[name] for name in self.needs if name != "context"}
        if self.trends:
            numbers = {column.name: _as_numbers(bank.clients, column) for column in self.trends}
            tables["clients"] = bank.clients[["client_id", "month"]].assign(**numbers)
        pieces = {name: _pieces(table, clients, edges) for name, table in tables.items()}
        shared = {"context": bank.tables["context"]} if "context" in self.needs else {}
        bounds, days = client.searchsorted(edges), dates.to_numpy().astype("datetime64[D]")
        for rows in map(slice, bounds[:-1], bounds[1:]):
            derived = {name: next(piece) for name, piece in pieces.items()}
            yield rows, Partition(Snapshots(client[rows], days[rows]), derived | shared)

    def _derive(self, partitions: Iterator[tuple[slice, Partition]], length: int) -> list[Derived]:
        """Each feature in an array of its own, so that choosing columns copies nothing."""
        (rows, first), derived = next(partitions), []
        for feature in self._families(first):
            derived.append(replace(feature, values=np.zeros(length, np.float32)))
            _write(derived[-1].values[rows], feature.values)

        def fill(rows: slice, part: Partition) -> None:
            for whole, feature in zip(derived, self._families(part), strict=True):
                _write(whole.values[rows], feature.values)

        with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
            list(pool.map(lambda pair: fill(*pair), partitions))
        return derived

    def _families(self, part: Partition) -> Family:
        yield from monthly_trends(part, self.trends)
        for family in (self.balances, self.flows):
            yield from family.derive(part) if family else ()
        if "activity" in self.needs:
            yield from daily_signals(part, self.signals)
        if "calls" in self.needs:
            yield from call_counts(part)
        if "complaints" in self.needs:
            yield from complaint_counts(part, self.topics)
        if "context" in self.needs:
            yield from market(part, self.figures)


def _has_client_calls(calls: pd.DataFrame) -> bool:
    """A calls table may hold only clips for training the voice model."""
    return not calls.reindex(columns=["client_id", "date"]).dropna().empty


def _changing_columns(bank: Bank) -> tuple[Column, ...]:
    """The numbers and flags that change within a client, other than by the mere passing of time."""
    if not bank.has_months:
        return ()
    candidates = [
        column
        for column in sorted(bank.with_role("input"), key=lambda column: column.name)
        if column.kind in ("number", "flag") and column.meaning not in ("age", "tenure")
    ]
    client = pd.factorize(bank.clients["client_id"])[0]

    def changes(values: pd.Series) -> bool:
        ends = values.groupby(client).agg(["min", "max"]).dropna()
        return bool((ends["min"] != ends["max"]).any())

    return tuple(column for column in candidates if changes(_as_numbers(bank.clients, column)))


def _as_numbers(clients: pd.DataFrame, column: Column) -> pd.Series:
    return flag_values(clients[column.name], column) if column.kind == "flag" else clients[column.name]


def _pieces(table: pd.DataFrame, clients: pd.Index, edges: np.ndarray) -> Iterator[pd.DataFrame]:
    """Each partition's dated records. Those of other clients are left out."""
    is_dated = table["date" if "date" in table else "month"].notna()
    client = np.where(is_dated, positions(table["client_id"], clients), -1)
    table = table.assign(**{CLIENT: client.astype(np.int32)})
    if not table[CLIENT].is_monotonic_increasing:
        table = table.sort_values(CLIENT, kind="stable")
    for start, stop in pairwise(table[CLIENT].searchsorted(edges)):
        yield table.iloc[start:stop].reset_index(drop=True)


def _write(zeros: np.ndarray, values: np.ndarray) -> None:
    """Pages that are never written take no memory, and a rare destination's features are nearly all zero."""
    narrow = as_float32(values)
    np.copyto(zeros, narrow, where=narrow != 0)


def _by_unique_name(derived: list[Derived], taken: set[str]) -> dict[str, Derived]:
    """A user's column keeps its name. A derived feature that would share it takes underscores."""
    named: dict[str, Derived] = {}
    for feature in derived:
        name = feature.name
        while name in taken or name in named:
            name += "_"
        named[name] = feature
    return named


def _column(feature: Derived) -> np.ndarray | pd.Categorical:
    if feature.levels is None:
        return feature.values
    return pd.Categorical.from_codes(feature.values.astype(int), pd.Index(feature.levels, dtype="str"))


def _described(feature: Derived) -> Feature:
    return Feature(title=feature.title, domain=feature.domain, unit=feature.unit, column=feature.column, history=True)
