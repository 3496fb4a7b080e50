"""Client-months with their labels and the paper's weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import id_draws
from churn_engine.schema import Column
from churn_engine.stage import Inputs

BALANCE_WEIGHT_RANGE = (0.133, 2.146)
BUCKET_EDGES = (500, 2_500, 12_500)
BUCKET_WEIGHTS = (1.0, 1.5, 2.5, 4.0)
RECENT_DAYS = 90
MANY_ROWS, FAST_PACE = 200_000, 3
BATCH_ROWS = 15_000
LASTING_MEANINGS = ("age", "tenure", "income")


@dataclass(frozen=True)
class Examples:
    """`labels` has the labels and `client_id` for some rows of `features`, which is shared, not copied."""

    features: pd.DataFrame
    labels: pd.DataFrame
    seed: int
    balance: str  # the name of the total balance, which `features` may lack

    @classmethod
    def of(cls, inputs: Inputs, labels: pd.DataFrame, seed: int) -> Self:
        features, bank = inputs.features, inputs.bank
        barred = [] if bank.has_months else [own.name for own in bank.with_role("input") if not is_lasting(own)]
        values = features.values.drop(columns=barred) if barred else features.values
        derived = (name for name, own in features.described.items() if own.history and name.rstrip("_") == "balance")
        column = bank.meaning("balance")
        balance = next(derived, column.name if column else "balance")
        return cls(values, labels.assign(client_id=features.keys["client_id"]), seed, balance)

    @property
    def pace(self) -> int:
        """How many times longer the trees' steps may be: small steps guard against noise, and so do many rows."""
        return FAST_PACE if len(self.features) > MANY_ROWS else 1

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, mask: pd.Series | np.ndarray) -> Self:
        return replace(self, labels=self.labels.loc[mask])

    def values(self, columns: list[str] | None = None) -> pd.DataFrame:
        index = self.labels.index
        if columns is None:
            return self.features.loc[index]
        # Column by column, since pandas would first copy every row of these columns.
        rows = self.features.index.get_indexer(index)
        return pd.DataFrame({name: self.features[name].array.take(rows) for name in columns}, index, copy=False)

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        """`values` a part at a time, since all of them would copy the features."""
        for start in range(0, len(self), BATCH_ROWS):
            yield replace(self, labels=self.labels.iloc[start : start + BATCH_ROWS]).values(columns)

    def divided(self, share: float, purpose: str) -> tuple[Self, Self]:
        """Most of the clients, and about `share` of them: at least one with an outflow, and never all of those."""
        draws = id_draws(self.labels["client_id"], self.seed, purpose)
        senders = np.unique(draws[self.labels["outcome"] == 1])
        apart = draws <= senders[int(share * (len(senders) - 1))]
        return self.where(~apart), self.where(apart)

    def balance_weights(self) -> Floats:
        """Log balance with mean 1, within the paper's range. An unknown balance weighs 1."""
        balances = self.features.reindex(columns=[self.balance])[self.balance].loc[self.labels.index]
        size = np.log1p(balances.astype(float).clip(lower=0))
        weights = (size / size.mean()).fillna(1.0).clip(*BALANCE_WEIGHT_RANGE).to_numpy()
        return np.asarray(weights / weights.mean())


def is_lasting(column: Column) -> bool:
    """Whether today's value can stand for past months. A balance or a count of today's shows what left since then."""
    return column.kind in ("category", "text") or column.meaning in LASTING_MEANINGS


def buckets(amounts: pd.Series | Floats) -> np.ndarray:
    return np.digitize(amounts, BUCKET_EDGES)


def bucket_weights(amounts: pd.Series) -> Floats:
    return np.asarray(np.take(BUCKET_WEIGHTS, buckets(amounts)))


def class_weights(codes: np.ndarray) -> Floats:
    """The square root of inverse frequency, with mean 1."""
    weights = np.bincount(codes)[codes] ** -0.5
    return np.asarray(weights / weights.mean())


def has_recent_outflow(values: pd.DataFrame) -> np.ndarray:
    return np.asarray(values[f"outflow_count_{RECENT_DAYS}d"] > 0)
