"""Rates over rows of which several may belong to one client, and so are not independent."""

import math
from dataclasses import dataclass
from typing import Self

import pandas as pd

from churn_engine.evaluation.metrics import rate_interval


@dataclass(frozen=True)
class Rate:
    """`effective_rows` is how many independent rows would tell as much: between the clients and the rows."""

    value: float | None
    rows: int
    clients: int
    effective_rows: float

    @classmethod
    def of(cls, hits: pd.Series, client_ids: pd.Series) -> Self:
        if hits.empty:
            return cls(None, 0, 0, 0.0)
        value = float(hits.mean())
        surplus = (hits - value).groupby(client_ids).sum()
        variance = float((surplus**2).sum()) / len(hits) ** 2
        effective = value * (1 - value) / variance if variance else 0.0
        return cls(value, len(hits), len(surplus), min(max(effective, len(surplus)), len(hits)))

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.value is None else rate_interval(self.value * self.effective_rows, self.effective_rows)

    def errors_above(self, other: Self) -> float:
        """By how many standard errors this rate exceeds the other."""
        if self.value is None or other.value is None:
            return 0.0
        own, others = self.effective_rows, other.effective_rows
        pooled = (self.value * own + other.value * others) / (own + others)
        error = math.sqrt(max(pooled * (1 - pooled), 0) * (1 / own + 1 / others))
        return (self.value - other.value) / error if error else 0.0
