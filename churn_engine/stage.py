"""The contract that every model keeps, so that building, scoring and storing are each one loop."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, Protocol, Self, TypeVar

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.evaluation.metrics import Floats
from churn_engine.features.table import Features
from churn_engine.reports.base import Report
from churn_engine.schema import Column
from churn_engine.settings import Settings

Model = TypeVar("Model", covariant=True)

if TYPE_CHECKING:
    from churn_engine.triad.problem import Problem, Trial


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


class ChurnModel(Stage, Protocol):
    """A stage whose scores include `churn_probability` and `churn_predicted`."""

    @property
    def inputs_used(self) -> list[str]: ...

    @staticmethod
    def trial_probability(problem: "Problem", trial: "Trial") -> Floats:
        """From a model fitted for the trial alone. Its tuning and test rows are held out."""


@dataclass(frozen=True)
class ChurnSource:
    """Reasons, agents and segments are always TRIAD's. `caveat` goes with them if the probability is not."""

    stage: str
    name: str
    in_a_sentence: str
    caveat: str = ""

    @property
    def gives_reasons(self) -> bool:
        return not self.caveat


TRIAD = ChurnSource("churn", "TRIAD", "TRIAD")
CRM = ChurnSource(
    "crm",
    "CRM network",
    "the CRM network",
    "The churn probability in use comes from the CRM network, which has no agents and gives no reasons. "
    "What follows describes TRIAD's separate estimate, not that probability.",
)
SOURCES = {"triad": TRIAD, "crm": CRM}  # by the `churn_source` setting


def source_among(stages: Collection[str]) -> ChurnSource:
    """The one in use. The setting does not tell: data may support TRIAD and not the network."""
    return CRM if CRM.stage in stages else TRIAD
