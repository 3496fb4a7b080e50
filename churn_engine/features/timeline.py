"""Windows over dated records, for all snapshots at once. A window never reaches past its snapshot.

A client and a day make one sorted integer key, so a window is a slice that two binary searches find.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

CLIENT = "_client"  # the column with a record's client as a number
CLIENT_STRIDE = 2**32
EVER = 2**30  # days


def day_keys(client: np.ndarray, dates: np.ndarray) -> np.ndarray:
    return np.asarray(client.astype(np.int64) * CLIENT_STRIDE + dates.astype("datetime64[D]").astype(np.int64))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Blank where the denominator is not positive."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.nan))


@dataclass(frozen=True)
class Snapshots:
    """The rows being built: each one's client, as a number, and its date."""

    client: np.ndarray
    dates: np.ndarray

    @cached_property
    def keys(self) -> np.ndarray:
        return day_keys(self.client, self.dates)

    @cached_property
    def months(self) -> np.ndarray:
        return self.dates.astype("datetime64[M]")

    def month_start(self, months_back: int) -> np.ndarray:
        return day_keys(self.client, self.months - months_back)

    def month_end(self, months_back: int) -> np.ndarray:
        return np.asarray(np.minimum(self.month_start(months_back - 1) - 1, self.keys))


@dataclass(frozen=True)
class Timeline:
    """Records in order of client and day, as arrays by column name."""

    snapshots: Snapshots
    keys: np.ndarray
    columns: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, snapshots: Snapshots, table: pd.DataFrame, numbers: Sequence[str] = (), on: str = "date") -> Self:
        """Records of one day are ordered by their numbers, so that the order of a file's rows changes nothing."""
        keys = day_keys(table[CLIENT].to_numpy(), table[on].to_numpy())
        columns = {name: table[name].to_numpy(float, na_value=np.nan) for name in numbers}
        return cls(snapshots, keys, columns).where(np.lexsort([*reversed(columns.values()), keys]))

    def where(self, selection: np.ndarray) -> Self:
        columns = {name: values[selection] for name, values in self.columns.items()}
        return type(self)(self.snapshots, self.keys[selection], columns)

    def known(self, column: str) -> Self:
        return self.where(~np.isnan(self.columns[column]))

    def trailing(self, days: int = EVER, ending_days_ago: int = 0) -> "Window":
        end = self.snapshots.keys - ending_days_ago
        return self._between(end - days + 1, end)

    def calendar(self, months: int = 1, ending_months_ago: int = 0) -> "Window":
        start = self.snapshots.month_start(ending_months_ago + months - 1)
        return self._between(start, self.snapshots.month_end(ending_months_ago))

    def until(self, months_ago: int) -> "Window":
        return self._between(self.snapshots.keys - EVER, self.snapshots.month_end(months_ago))

    def _between(self, first: np.ndarray, last: np.ndarray) -> "Window":
        return Window(self, self.keys.searchsorted(first), self.keys.searchsorted(last, side="right"))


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
        return np.flatnonzero(self.count)

    def total(self, column: str) -> np.ndarray:
        return self._reduced(np.add, column, blank=0)

    def mean(self, column: str) -> np.ndarray:
        return ratio(self.total(column), self.count)

    def largest(self, column: str) -> np.ndarray:
        return self._reduced(np.maximum, column, blank=np.nan)

    def last(self, column: str) -> np.ndarray:
        return self._spread(self.timeline.columns[column][self.stop[self._filled] - 1])

    def days_since_last(self) -> np.ndarray:
        return self._days_since(self.stop - 1)

    def days_since_first(self) -> np.ndarray:
        return self._days_since(self.start)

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
        return self._spread(self.timeline.snapshots.keys[self._filled] - self.timeline.keys[record[self._filled]])

    def _reduced(self, operation: np.ufunc, column: str, blank: float) -> np.ndarray:
        # Differences of one running total would let other clients' records change the last digits.
        bounds = np.column_stack([self.start[self._filled], self.stop[self._filled]]).ravel()
        return self._spread(operation.reduceat(np.append(self.timeline.columns[column], 0), bounds)[::2], blank)

    def _spread(self, values: np.ndarray, blank: float = np.nan) -> np.ndarray:
        spread = np.full(len(self.count), blank, dtype=float)
        spread[self._filled] = values
        return spread
