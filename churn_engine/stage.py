"""The contract that every model keeps, so that building, scoring and storing are each one loop."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Protocol, Self, TypeVar

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.features.table import Features
from churn_engine.reports.base import Report
from churn_engine.schema import Column
from churn_engine.settings import Settings

Model = TypeVar("Model", covariant=True)


@dataclass(frozen=True)
class Inputs:
    """What a stage may read. `clients` and `scores` share the index of `features`.

    `clients` is each row's keys and export columns; `scores` is what the earlier stages gave.
    """

    bank: Bank
    clients: pd.DataFrame
    features: Features
    scores: pd.DataFrame

    @property
    def rows(self) -> pd.DataFrame:
        """The rows as a run stores them."""
        return pd.concat([self.clients, self.scores], axis=1)


@dataclass(frozen=True)
class Trained(Generic[Model]):
    """A fitted stage with its scores, none of which comes from a model that saw the outcome it predicts.

    Score columns whose names start with `_` are kept for the tools and are not exported.
    """

    model: Model
    scores: pd.DataFrame
    report: Report
    card: str  # Markdown


class Stage(Protocol):
    """`train` raises `Unsupported`, naming what it would need, where the data cannot support the model."""

    name: ClassVar[str]
    columns: ClassVar[tuple[Column, ...]]

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]: ...

    def score(self, inputs: Inputs) -> pd.DataFrame:
        """Today's scores for these rows. For a stored row of the latest month they equal the trained scores."""

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...
