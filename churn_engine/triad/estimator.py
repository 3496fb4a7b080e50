"""What both forms of TRIAD share: folds, segments, a weighted sum of agents, and a threshold.

The method is TRIAD-FinNet++ (Verma et al., 2025, doi:10.5220/0013943700004919).
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Floats, f1_threshold
from churn_engine.evaluation.splits import N_FOLDS, NO_FOLD, fold_shares, hash_folds
from churn_engine.schema import DOMAINS, Domain, JsonFile, Scalar
from churn_engine.triad.fusion import Fusion, Segments
from churn_engine.triad.screening import gains, screen

Integers = NDArray[np.int64]
FEWEST_PER_CLASS = 5


class Agent(Protocol):
    """One fold's model of one domain."""

    @property
    def columns(self) -> list[str]: ...

    def output(self, values: pd.DataFrame) -> Floats: ...

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        """What each input adds to the output of a typical client."""

    def save(self, stem: Path) -> None: ...


Member = dict[str, Agent]  # one fold's agents


@dataclass(frozen=True)
class Fold:
    """The positions of the rows that one member learns from and of those held out, and each domain's columns."""

    train: Integers
    held: Integers
    columns: dict[str, list[str]]
    all_columns: list[str]  # for a model of all domains at once
    seed: int


@dataclass(frozen=True)
class Training:
    values: pd.DataFrame
    outcome: Floats
    segment: Integers
    n_segments: int
    folds: list[Fold]
    has_history: bool

    @property
    def held(self) -> Integers:
        return np.concatenate([fold.held for fold in self.folds])

    @property
    def base_rate(self) -> float:
        return float(np.nanmean(self.outcome))


class Fitted(JsonFile):
    """All that a fit learns, but the agents."""

    name: ClassVar[str] = "fitted"

    levels: dict[str, list[Scalar]]
    terms: list[str]
    n_folds: int
    base_rate: float
    segments: Segments
    fusion: Fusion
    threshold: float


@dataclass(frozen=True)
class Parts:
    """`start` plus a row of `terms` is the score: log-odds in the boosted form, the probability in the paper's."""

    segment: Integers
    outputs: pd.DataFrame
    start: Floats
    terms: pd.DataFrame
    probability: Floats


def member_outputs(member: Member, values: pd.DataFrame, rows: Integers) -> Floats:
    if not len(rows):
        return np.empty((0, len(member)))
    return np.column_stack([agent.output(values[agent.columns].iloc[rows]) for agent in member.values()])


class Triad(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """`X` is a data frame of numbers and pandas categories, and `domains` names its inputs. `y` is 1, 0 or NaN.

    `folds` gives each row's fold. In `fit`, a row is held out from its own fold's agents, and `NO_FOLD` from none.
    In scoring, a row gets its own fold's agents, and `NO_FOLD` the mean of all.
    `derived` names the inputs that were computed from a history. They overlap, so only the best few are read.
    """

    scale: ClassVar[str]  # what the score's parts are measured in

    def __init__(
        self,
        domains: Mapping[str, Domain],
        segment_by: Sequence[str] = (),
        n_segments: int = 4,
        random_state: int = 0,
        derived: Sequence[str] = (),
    ) -> None:
        self.domains = domains
        self.segment_by = segment_by
        self.n_segments = n_segments
        self.random_state = random_state
        self.derived = derived

    @staticmethod
    @abstractmethod
    def link(score: Floats) -> Floats:
        """The probability for a score."""

    @staticmethod
    @abstractmethod
    def fit_fusion(
        outputs: Floats, outcome: Floats, segment: Integers, n_segments: int, *, shared: bool = False
    ) -> Fusion:
        """`shared` gives every segment the same weights."""

    @abstractmethod
    def agent_probabilities(self, outputs: pd.DataFrame) -> pd.DataFrame: ...

    @abstractmethod
    def _fit_members(self, training: Training) -> tuple[list[Member], Fusion, Floats]:
        """Each fold's agents, their fusion, and the probability of the rows of `training.held`."""

    @staticmethod
    @abstractmethod
    def _load_agent(term: str, stem: Path) -> Agent: ...

    def fit(self, X: pd.DataFrame, y: ArrayLike, folds: ArrayLike | None = None) -> Self:
        values, outcome = X[sorted(self.domains)], np.asarray(y, dtype=float)
        fold = hash_folds(X.index.to_series(), N_FOLDS, self.random_state) if folds is None else np.asarray(folds)
        splits = list(self._split(values, outcome, fold))
        segments = Segments.fit(values[list(self.segment_by)], self.n_segments, self.random_state)
        training = Training(values, outcome, segments.assign(values), len(segments.centres), splits, bool(self.derived))
        self.members_, fusion, held_probability = self._fit_members(training)
        self.fitted_ = Fitted(
            levels={name: column.cat.categories.tolist() for name, column in values.select_dtypes("category").items()},
            terms=list(self.members_[0]),
            n_folds=len(splits),
            base_rate=training.base_rate,
            segments=segments,
            fusion=fusion,
            threshold=f1_threshold(outcome[training.held], held_probability),
        )
        return self

    def _split(self, values: pd.DataFrame, outcome: Floats, fold: Integers) -> Iterator[Fold]:
        by_domain = {domain: [name for name in values if self.domains[name] == domain] for domain in DOMAINS}
        domains: dict[str, list[str]] = {domain: names for domain, names in by_domain.items() if names}
        labelled = ~np.isnan(outcome)
        require_both_classes(outcome[fold != NO_FOLD], FEWEST_PER_CLASS)
        for number in range(fold.max() + 1):
            train, held = np.flatnonzero(labelled & (fold != number)), np.flatnonzero(labelled & (fold == number))
            require_both_classes(outcome[train], 1)
            gain = gains(values, outcome, train, domains, self.random_state)
            yield Fold(train, held, *screen(gain, domains, self.derived), self.random_state * N_FOLDS + number)

    @property
    def classes_(self) -> Integers:
        check_is_fitted(self)
        return np.array([0, 1])

    @property
    def inputs_used_(self) -> list[str]:
        """The inputs that passed screening in some fold, or that define the segments."""
        used = {name for member in self.members_ for agent in member.values() for name in agent.columns}
        return sorted(used | set(self.segment_by))

    def predict_proba(self, X: pd.DataFrame, folds: ArrayLike | None = None) -> Floats:
        probability = self.parts(X, folds).probability
        return np.column_stack([1 - probability, probability])

    def predict(self, X: pd.DataFrame, folds: ArrayLike | None = None) -> Integers:
        return (self.parts(X, folds).probability > self.fitted_.threshold).astype(np.int64)

    def parts(self, X: pd.DataFrame, folds: ArrayLike | None = None) -> Parts:
        values = self.as_trained(X)
        segment, fusion = self.fitted_.segments.assign(values), self.fitted_.fusion
        outputs = np.zeros((len(X), len(self.fitted_.terms)))
        for member, rows, share in self.shares(len(X), folds):
            outputs[rows] += share[:, None] * member_outputs(member, values, rows)
        table = pd.DataFrame(outputs, X.index, self.fitted_.terms)
        probability = self.link(fusion.score(outputs, segment))
        return Parts(segment, table, fusion.starts(segment), table * fusion.factors(segment), probability)

    def contributions(self, X: pd.DataFrame, folds: ArrayLike | None = None) -> tuple[Floats, pd.DataFrame]:
        """Each row's starting point, and what each input adds to it. Together they are exactly the score."""
        values = self.as_trained(X)
        start = self.fitted_.fusion.starts(self.fitted_.segments.assign(values))
        added: dict[str, Floats] = {}
        for agent, rows, factor in self.weighted_agents(values, folds):
            agent_inputs = values[agent.columns].iloc[rows]
            effects = agent.contributions(agent_inputs)
            start[rows] += factor * (agent.output(agent_inputs) - effects.to_numpy().sum(axis=1))
            for name, effect in zip(effects.columns, effects.to_numpy().T, strict=True):
                added.setdefault(name, np.zeros(len(X)))[rows] += factor * effect
        return start, pd.DataFrame(dict(sorted(added.items())), X.index)

    def explainable_rows(self, *, in_pairs: bool = False) -> int:
        """How many rows' contributions, or interactions, take a few seconds. Only deep trees set a limit."""
        return sys.maxsize

    def as_trained(self, X: pd.DataFrame) -> pd.DataFrame:
        """The inputs in use, with the category codes of training. An unseen category is a blank."""
        check_is_fitted(self)
        values = X[self.inputs_used_]
        recoded = {
            name: values[name].astype("category").cat.set_categories(known)
            for name, known in self.fitted_.levels.items()
            if name in values and not _has_levels(values[name], known)
        }
        return values.assign(**recoded)

    def shares(self, n_rows: int, folds: ArrayLike | None) -> Iterator[tuple[Member, Integers, Floats]]:
        """Each member, the rows that it scores, and its share in each such row's score."""
        fold = np.full(n_rows, NO_FOLD) if folds is None else np.asarray(folds)
        for number, rows, share in fold_shares(fold, len(self.members_)):
            yield self.members_[number], rows, share

    def weighted_agents(
        self, values: pd.DataFrame, folds: ArrayLike | None
    ) -> Iterator[tuple[Agent, Integers, Floats]]:
        """Each agent, the rows that it scores, and what its output is multiplied by in their scores."""
        factors = self.fitted_.fusion.factors(self.fitted_.segments.assign(values))
        for member, rows, share in self.shares(len(values), folds):
            for position, agent in enumerate(member.values()):
                yield agent, rows, share * factors[rows, position]

    def save(self, folder: Path) -> None:
        self.fitted_.save(folder)
        for number, member in enumerate(self.members_):
            for term, agent in member.items():
                agent.save(folder / f"fold{number}_{term}")

    @classmethod
    def load(cls, folder: Path, **parameters: Any) -> Self:
        model = cls(**parameters)
        model.fitted_ = Fitted.load(folder)
        model.members_ = [
            {term: cls._load_agent(term, folder / f"fold{number}_{term}") for term in model.fitted_.terms}
            for number in range(model.fitted_.n_folds)
        ]
        return model


def _has_levels(column: pd.Series, levels: list[Scalar]) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.categories.tolist() == levels


def require_both_classes(outcome: ArrayLike, fewest: int) -> None:
    left, stayed = (int((np.asarray(outcome) == side).sum()) for side in (1, 0))
    if min(left, stayed) < fewest:
        raise Unsupported(
            f"The churn model needs at least {FEWEST_PER_CLASS} clients who left and {FEWEST_PER_CLASS} who stayed, "
            f"and has {left:,} and {stayed:,} to learn from."
        )
