"""Windows over dated records, for all snapshots at once. A window never reaches past its snapshot.

A client and a day make one sorted integer key, so a window is a slice that two binary searches find.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from churn_engine.data.tables.rows import order_by

CLIENT = "_client"  # the column with a record's client as a number
CLIENT_STRIDE = 2**32
EVER = 2**30  # days
Edge = tuple[int, Literal["days", "months"]]  # how long ago a window starts or ends


def day_keys(client: np.ndarray, dates: np.ndarray) -> np.ndarray:
    return np.asarray(client.astype(np.int64) * CLIENT_STRIDE + dates.astype("datetime64[D]").astype(np.int64))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Blank where the denominator is not positive."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.nan))


@dataclass(frozen=True)
class Snapshots:
    """The rows being built, in order: each one's client, as a number, and its date."""

    client: np.ndarray
    dates: np.ndarray
    _edges: dict[Edge, np.ndarray] = field(default_factory=dict)

    @cached_property
    def keys(self) -> np.ndarray:
        return day_keys(self.client, self.dates)

    @cached_property
    def months(self) -> np.ndarray:
        return self.dates.astype("datetime64[M]")

    def keys_at(self, edge: Edge) -> np.ndarray:
        """So many days before each snapshot, or the end of the month so many before its own."""
        if edge not in self._edges:
            ago, unit = edge
            if unit == "days":
                self._edges[edge] = self.keys - ago
            else:
                next_month = day_keys(self.client, self.months - np.timedelta64(ago - 1, "M"))
                self._edges[edge] = np.minimum(next_month - 1, self.keys)
        return self._edges[edge]


@dataclass(frozen=True)
class Timeline:
    """Records in order of client and day, as arrays by column name."""

    snapshots: Snapshots
    keys: np.ndarray
    columns: Mapping[str, np.ndarray]
    _edges: dict[Edge, np.ndarray] = field(default_factory=dict)  # windows share their ends

    @classmethod
    def of(cls, snapshots: Snapshots, table: pd.DataFrame, numbers: Sequence[str] = (), on: str = "date") -> Self:
        """Records of one day are ordered by their numbers, so that the order of a file's rows changes nothing."""
        keys = day_keys(table[CLIENT].to_numpy(), table[on].to_numpy())
        columns = {name: table[name].to_numpy(float, na_value=np.nan) for name in numbers}
        order = order_by(keys, lambda rows: [values[rows] for values in columns.values()])
        return cls(snapshots, keys, columns).where(order)

    def where(self, selection: np.ndarray) -> Self:
        rows = np.flatnonzero(selection) if selection.dtype == bool else selection
        columns = {name: values[rows] for name, values in self.columns.items()}
        return type(self)(self.snapshots, self.keys[rows], columns)

    def known(self, column: str) -> Self:
        return self.where(~np.isnan(self.columns[column]))

    def trailing(self, days: int = EVER, ending_days_ago: int = 0) -> "Window":
        return self._between((ending_days_ago + days, "days"), (ending_days_ago, "days"))

    def calendar(self, months: int = 1, ending_months_ago: int = 0) -> "Window":
        return self._between((ending_months_ago + months, "months"), (ending_months_ago, "months"))

    def until(self, months_ago: int) -> "Window":
        return self._between((EVER, "days"), (months_ago, "months"))

    def _between(self, after: Edge, until: Edge) -> "Window":
        for edge in {after, until} - self._edges.keys():
            self._edges[edge] = self._records_until(self.snapshots.keys_at(edge))
        return Window(self, self._edges[after], self._edges[until])

    def _records_until(self, days: np.ndarray) -> np.ndarray:
        """How many keys are at most each of `days`. Both are sorted, so the fewer are sought among the more."""
        if len(self.keys) >= len(days):
            return self.keys.searchsorted(days, side="right")
        runs = np.diff(days.searchsorted(self.keys), prepend=0, append=len(days))
        return np.repeat(np.arange(len(runs)), runs)


@dataclass(frozen=True)
class Window:
    """For each snapshot, the records from `start` up to `stop`. Over no records a total is 0 and the rest are blank."""

    timeline: Timeline
    start: np.ndarray
    stop: np.ndarray

    @cached_property
    def count(self) -> np.ndarray:
        return np.asarray(self.stop - self.start)

    @cached_property
    def _filled(self) -> np.ndarray:
        return np.flatnonzero(self.stop > self.start)

    def total(self, column: str) -> np.ndarray:
        return self._reduced(np.add, column, blank=0)

    def mean(self, column: str) -> np.ndarray:
        return ratio(self.total(column), self.count)

    def largest(self, column: str) -> np.ndarray:
        return self._reduced(np.maximum, column, blank=np.nan)

    def last(self, column: str) -> np.ndarray:
        return self._spread(self.timeline.columns[column][self.stop[self._filled] - 1])

    def days_since_last(self) -> np.ndarray:
        return self._days_since(self.stop[self._filled] - 1)

    def days_since_first(self) -> np.ndarray:
        return self._days_since(self.start[self._filled])

    def leader(self, codes: str, weights: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The code with the largest total weight (the lowest in a tie), that weight, and how many codes there are."""
        row = np.repeat(np.arange(len(self.count)), self.count)
        record = np.arange(len(row)) + (self.stop - self.count.cumsum())[row]
        columns = self.timeline.columns
        pairs, pair = np.unique(row * CLIENT_STRIDE + columns[codes][record].astype(np.int64), return_inverse=True)
        totals = np.bincount(pair, columns[weights][record])
        rows, code = np.divmod(pairs, CLIENT_STRIDE)
        distinct = np.bincount(rows, minlength=len(self.count))
        best = np.lexsort([-totals, rows])[(distinct.cumsum() - distinct)[self._filled]]
        return self._spread(code[best]), self._spread(totals[best]), distinct

    def _days_since(self, record: np.ndarray) -> np.ndarray:
        return self._spread(self.timeline.snapshots.keys[self._filled] - self.timeline.keys[record])

    def _reduced(self, operation: np.ufunc, column: str, blank: float) -> np.ndarray:
        # Differences of one running total would let other clients' records change the last digits.
        bounds = np.column_stack([self.start[self._filled], self.stop[self._filled]]).ravel()
        return self._spread(operation.reduceat(np.append(self.timeline.columns[column], 0), bounds)[::2], blank)

    def _spread(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        spread = np.full(len(self.stop), blank, dtype=float)
        spread[self._filled] = values
        return spread
