"""Client-months with their labels and the paper's weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import id_draws
from churn_engine.stage import Inputs

BALANCE_WEIGHT_RANGE = (0.133, 2.146)
BUCKET_EDGES = (500, 2_500, 12_500)
BUCKET_WEIGHTS = (1.0, 1.5, 2.5, 4.0)
RECENT_DAYS = 90


@dataclass(frozen=True)
class Examples:
    """`labels` has the labels, `client_id` and `balance` for some rows of `features`, which is shared, not copied."""

    features: pd.DataFrame
    labels: pd.DataFrame
    seed: int

    @classmethod
    def of(cls, inputs: Inputs, labels: pd.DataFrame, seed: int) -> Self:
        values, column = inputs.features.values, inputs.bank.meaning("balance")
        balance = values.get("balance", inputs.clients[column.name] if column else np.nan)
        return cls(values, labels.assign(client_id=inputs.features.keys["client_id"], balance=balance), seed)

    def __len__(self) -> int:
        return len(self.labels)

    def where(self, mask: pd.Series | np.ndarray) -> Self:
        return type(self)(self.features, self.labels.loc[mask], self.seed)

    def values(self, columns: list[str] | None = None) -> pd.DataFrame:
        return (self.features if columns is None else self.features[columns]).loc[self.labels.index]

    def divided(self, share: float, purpose: str) -> tuple[Self, Self]:
        """Most of the clients, and about `share` of them: at least one with an outflow, and never all of those."""
        draws = id_draws(self.labels["client_id"], self.seed, purpose)
        senders = np.unique(draws[self.labels["outcome"] == 1])
        apart = draws <= senders[int(share * (len(senders) - 1))]
        return self.where(~apart), self.where(apart)

    def balance_weights(self) -> Floats:
        """Log balance with mean 1, within the paper's range. An unknown balance weighs 1."""
        size = np.log1p(self.labels["balance"].astype(float).clip(lower=0))
        weights = (size / size.mean()).fillna(1.0).clip(*BALANCE_WEIGHT_RANGE).to_numpy()
        return np.asarray(weights / weights.mean())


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
