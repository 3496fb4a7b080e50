"""Stages 3 and 4: from which product, and to which institution (Chopra et al. 2026, section 3.7).

The paper's multiclass trees must learn "they send where they sent before" once for each class. A second model, over
client x candidate rows, learns it once for all. Validation decides how the two are blended.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from churn_engine.cascade.examples import Examples, class_weights, thinning
from churn_engine.cascade.trees import TrainingRows, Trees, screened
from churn_engine.evaluation.metrics import SMALLEST_PROBABILITY, Floats, logit, sigmoid
from churn_engine.features.family import by_frequency
from churn_engine.schema import Strict

Target = Literal["product", "destination"]

# The features that describe one class, by the start of their names.
HISTORY: dict[Target, tuple[str, ...]] = {
    "product": (
        "outflow_amount_90d_from:",
        "outflow_amount_365d_from:",
        "outflow_count_365d_from:",
        "balance_in:",
        "outflow_days_since_from:",
    ),
    "destination": (
        "outflow_amount_90d_to:",
        "outflow_amount_365d_to:",
        "outflow_count_365d_to:",
        "inflow_count_365d_from:",
        "outflow_days_since_to:",
    ),
}
CONTEXT = ["outflow_count_90d", "outflow_count_365d", "outflow_days_since"]
NONE = ""

PAPER = {"objective": "multi:softprob", "max_depth": 4, "learning_rate": 0.05, "max_bin": 16}
CANDIDATES = {
    "objective": "binary:logistic",
    "base_score": 0.5,
    "max_depth": 4,
    "learning_rate": 0.1,
    "min_child_weight": 5,
    "reg_lambda": 10,
}
MOST_ROUNDS = 500
MOST_CLASSES = 40
MOST_STRANGERS = 60_000
COLUMNS_KEPT = 25
SCREENING_ROUNDS = 2
PAPER_SHARES = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0)


def habit_columns(target: Target) -> list[str]:
    return [f"top_{target}_90d", f"top_{target}_365d", f"last_{target}"]


def candidate_columns(target: Target, common: Iterable[str]) -> list[str]:
    """The features that `candidate_values` reads."""
    return [*(prefix + name for name in common for prefix in HISTORY[target]), *habit_columns(target), *CONTEXT]


def habits(values: pd.DataFrame, target: Target) -> np.ndarray:
    """Each client's main class of the last 90 days and of the last year, and their last one."""
    return np.asarray(values.reindex(columns=habit_columns(target)).astype(object).fillna(NONE))


def habitual(values: pd.DataFrame, target: Target) -> np.ndarray:
    """The first of a client's `habits` that is known."""
    known = habits(values, target)
    return np.asarray(known[np.arange(len(known)), (known != NONE).argmax(axis=1)])


def candidate_names(values: pd.DataFrame, target: Target, common: list[str]) -> np.ndarray:
    """Clients x slots: the common classes, then the client's own rare ones, so a long tail costs three slots."""
    names = np.hstack([np.tile(np.array(common, dtype=object), (len(values), 1)), habits(values, target)])
    for slot in range(len(common), names.shape[1]):
        names[(names[:, :slot] == names[:, [slot]]).any(axis=1), slot] = NONE
    return names


def candidate_values(values: pd.DataFrame, target: Target, shares: dict[str, float], names: np.ndarray) -> pd.DataFrame:
    """A row for each named slot, client by client."""
    named = names != NONE
    rows = {
        name: np.broadcast_to(column, names.shape)[named].astype(float if name == "share" else np.float32)
        for name, column in _by_slot(values, target, shares, names)
    }
    return pd.DataFrame(rows, copy=False)


def _by_slot(
    values: pd.DataFrame, target: Target, shares: dict[str, float], names: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    own_slots = ((0, 0), (0, names.shape[1] - len(shares)))
    yield "share", np.pad(np.array([list(shares.values())]), own_slots)
    for prefix in HISTORY[target]:
        history = values.reindex(columns=[prefix + name for name in shares]).to_numpy(float)
        padded = np.pad(history, own_slots, constant_values=np.nan)
        yield prefix, padded
        yield f"{prefix}share", padded / np.maximum(np.nansum(history, axis=1, keepdims=True), 1e-9)
    for name, habit in zip(habit_columns(target), habits(values, target).T, strict=True):
        yield name, names == habit[:, None]
    for name in CONTEXT:
        yield name, values[[name]].to_numpy(float)


class Habit(Strict):
    """The rule "as before, else the most common" as probabilities. `loyalty` is how often "as before" held."""

    target: Target
    shares: dict[str, float]  # the most common classes first
    loyalty: float

    @classmethod
    def fit(cls, outflows: Examples, target: Target) -> Self:
        actual, before = outflows.label(target), habitual(outflows.values(habit_columns(target)), target)
        shares = by_frequency(actual) / len(actual)
        loyalty = ((actual == before).sum() + 1) / ((before != NONE).sum() + 2)
        return cls(target=target, shares=dict(shares.head(MOST_CLASSES)), loyalty=loyalty)

    @property
    def columns(self) -> list[str]:
        return candidate_columns(self.target, self.shares)

    def rule(self, values: pd.DataFrame) -> np.ndarray:
        before = habitual(values, self.target)
        return np.where(before == NONE, next(iter(self.shares)), before)

    def names(self, values: pd.DataFrame) -> np.ndarray:
        return candidate_names(values, self.target, list(self.shares))

    def candidates(self, values: pd.DataFrame, names: np.ndarray) -> tuple[pd.DataFrame, Floats]:
        """The candidate rows, and the log-odds that the trees start from."""
        rows, named = candidate_values(values, self.target, self.shares, names), names != NONE
        before = habitual(values, self.target)[:, None]
        loyalty = np.broadcast_to(self.loyalty * (before != NONE), names.shape)[named]
        return rows, logit(loyalty * (names == before)[named] + (1 - loyalty) * rows["share"].clip(1e-3, 0.99))


class ChoiceModel(Strict):
    """`coverage` is how often the true class was a candidate at all; the probabilities add up to it."""

    habit: Habit
    paper: Trees
    candidates: Trees
    paper_share: float = 0.0
    coverage: float = 1.0

    @classmethod
    def fit(cls, train: Examples, validation: Examples, target: Target) -> Self:
        habit = Habit.fit(train, target)
        candidates = Trees.stopped_early(
            CANDIDATES, _candidate_rows(train, habit), _candidate_rows(validation, habit), MOST_ROUNDS
        )
        model = cls(habit=habit, paper=_fit_paper(train, validation, habit), candidates=candidates)
        names, paper, by_candidate = model.forms(validation.values(model.columns))
        right = names == validation.label(target).to_numpy()[:, None]

        def log_loss(share: float) -> float:
            return float(-np.log((share * paper + (1 - share) * by_candidate)[right] + SMALLEST_PROBABILITY).sum())

        coverage = (right.sum() + 1) / (len(right) + 1)
        return model.model_copy(update={"paper_share": min(PAPER_SHARES, key=log_loss), "coverage": float(coverage)})

    @property
    def columns(self) -> list[str]:
        return [*self.paper.columns, *self.habit.columns]

    def forms(self, values: pd.DataFrame) -> tuple[np.ndarray, Floats, Floats]:
        """Clients x slots: the names, and their probabilities by the paper's form and by the candidate form."""
        names = self.habit.names(values)
        paper, by_candidate = np.zeros(names.shape), np.zeros(names.shape)
        paper[:, : len(self.habit.shares)] = softmax(self.paper.margins(values)[:, :-1], axis=1)
        rows, start = self.habit.candidates(values, names)
        by_candidate[names != NONE] = sigmoid(start + self.candidates.margins(rows))
        return names, paper, by_candidate / by_candidate.sum(axis=1, keepdims=True)

    def ranked(self, values: pd.DataFrame, count: int | None = None) -> tuple[np.ndarray, Floats]:
        """The likeliest classes and their probabilities, with blanks where there are fewer."""
        names, paper, by_candidate = self.forms(values)
        blend = self.coverage * (self.paper_share * paper + (1 - self.paper_share) * by_candidate)
        order = np.argsort(-blend, axis=1, kind="stable")[:, :count]
        names, blend = np.take_along_axis(names, order, axis=1), np.take_along_axis(blend, order, axis=1)
        return np.where(blend > 0, names, np.array(None)), np.where(blend > 0, blend, np.nan)


def _candidate_rows(outflows: Examples, habit: Habit) -> TrainingRows:
    """Wrong candidates that the client has no history with are many and alike, so a weighted sample stands in."""
    values = outflows.values(habit.columns)
    names = habit.names(values)
    rows, start = habit.candidates(values, names)
    named = names != NONE
    right = (names == outflows.label(habit.target).to_numpy()[:, None])[named]
    is_known = (rows[[*HISTORY[habit.target], *habit_columns(habit.target)]] > 0).any(axis=1)
    weights = outflows.balance_weights().repeat(named.sum(axis=1))
    weights *= thinning(~right & ~is_known, MOST_STRANGERS, outflows.seed)
    kept = weights > 0
    return TrainingRows(rows[kept], right[kept], weights[kept], start[kept], outflows.pace)


def _fit_paper(train: Examples, validation: Examples, habit: Habit) -> Trees:
    """The last class stands for all that are rare or new."""
    classes, count = pd.Index(list(habit.shares)), len(habit.shares) + 1
    parameters = {**PAPER, "num_class": count, "seed": train.seed}

    def rows(outflows: Examples, columns: list[str]) -> TrainingRows:
        codes = classes.get_indexer(pd.Index(outflows.label(habit.target))) % count
        weights = outflows.balance_weights() * class_weights(codes)
        return TrainingRows(outflows.values(columns), codes, weights, pace=outflows.pace)

    columns = screened(train, rows, parameters, COLUMNS_KEPT, habit_columns(habit.target), SCREENING_ROUNDS)
    return Trees.stopped_early(parameters, rows(train, columns), rows(validation, columns), MOST_ROUNDS)
