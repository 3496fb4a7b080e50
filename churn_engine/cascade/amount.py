"""Stage 2: how much leaves, if any does (Chopra et al. 2026, section 3.6).

The paper's trees predict the log amount, whose exponential is a typical amount and falls short of the average. Here
they start from a linear fit, and errors on unseen clients turn their output into an average and a range.
"""

from typing import Self

import numpy as np
import pandas as pd

from churn_engine.cascade.examples import BUCKET_EDGES, RECENT_DAYS, Examples, bucket_weights, has_recent_outflow
from churn_engine.cascade.trees import Parameters, Rows, Trees, plain_columns, screened
from churn_engine.evaluation.metrics import Floats, ratio
from churn_engine.evaluation.splits import id_draws
from churn_engine.schema import Strict

PAPER = {
    "objective": "reg:squarederror",
    "base_score": 0.0,
    "max_depth": 5,
    "learning_rate": 0.02,
    "min_child_weight": 50,
    "subsample": 0.7,
    "colsample_bytree": 0.7,
}
ALTERNATIVES = (
    {"max_depth": 2, "learning_rate": 0.06},
    {"max_depth": 4, "learning_rate": 0.06, "min_child_weight": 10},
)
MOST_ROUNDS = 600
COLUMNS_KEPT = 30
FOLDS = 3
RANGE = (0.1, 0.9)
FEWEST_FOR_OWN_SPREAD = 40
LINEAR_COLUMNS = ("balance", "outflow_amount_30d", f"outflow_amount_{RECENT_DAYS}d", "outflow_amount_365d")


class LogAmount(Strict):
    """A line through the logs of balance and past outflows, which extrapolates as trees cannot, plus the trees."""

    line: list[float]
    trees: Trees

    @classmethod
    def fit(cls, train: Examples, parameters: Parameters, stop: Examples | int, columns: list[str]) -> Self:
        """`stop` is the rows to stop early on, or a number of rounds."""
        line = _fit_line(train)
        rows = _rows(train, line, columns)
        if isinstance(stop, int):
            return cls(line=line, trees=Trees.fit(parameters, rows, stop))
        return cls(line=line, trees=Trees.stopped_early(parameters, rows, _rows(stop, line, columns), MOST_ROUNDS))

    def predict(self, values: pd.DataFrame) -> Floats:
        return np.asarray(_terms(values) @ self.line + self.trees.margins(values))


class Spread(Strict):
    """How real log amounts lie around `slope` x the prediction: the offsets of their quantiles and of their average."""

    slope: float
    low: float
    typical: float
    high: float
    average: float

    @classmethod
    def fit(cls, predicted: Floats, amounts: Floats) -> Self:
        logs, centred = np.log1p(amounts), predicted - predicted.mean()
        slope = max(0.0, float((centred @ logs + 1) / (centred @ centred + 1)))  # the ones pull a flat fit towards 1
        low, typical, high = np.quantile(logs - slope * predicted, (RANGE[0], 0.5, RANGE[1]))
        average = np.log((1 + amounts).sum() / np.exp(slope * predicted).sum())
        return cls(slope=slope, low=low, typical=typical, high=high, average=average)

    def amounts(self, predicted: Floats) -> Floats:
        offsets = (self.average, self.typical, min(self.low, self.average), max(self.high, self.average))
        return np.asarray(np.expm1(self.slope * predicted[:, None] + offsets).clip(min=0.01))


class AmountModel(Strict):
    """Clients with a recent outflow have a spread of their own, since standing orders repeat almost exactly."""

    log_amount: LogAmount
    recent: Spread
    others: Spread

    @classmethod
    def fit(cls, outflows: Examples, parameters: Parameters) -> Self:
        columns = _screen(outflows, parameters)
        clients = np.unique(id_draws(outflows.labels["client_id"], outflows.seed, "amount"), return_inverse=True)[1]
        predicted, rounds = np.empty(len(outflows)), []
        for fold in range(FOLDS):
            apart = clients % FOLDS == fold
            model = LogAmount.fit(outflows.where(~apart), parameters, outflows.where(apart), columns)
            predicted[apart] = model.predict(outflows.where(apart).values())
            rounds.append(model.trees.rounds)
        amounts, recent = outflows.labels["amount"].to_numpy(), has_recent_outflow(outflows.values())

        def spread(group: np.ndarray) -> Spread:
            rows = group if group.sum() >= FEWEST_FOR_OWN_SPREAD else slice(None)
            return Spread.fit(predicted[rows], amounts[rows])

        log_amount = LogAmount.fit(outflows, parameters, round(np.mean(rounds)), columns)
        return cls(log_amount=log_amount, recent=spread(recent), others=spread(~recent))

    def predict(self, values: pd.DataFrame) -> pd.DataFrame:
        predicted, recent = self.log_amount.predict(values), has_recent_outflow(values)
        amounts = np.where(recent[:, None], self.recent.amounts(predicted), self.others.amounts(predicted))
        return pd.DataFrame(
            amounts, values.index, ["predicted_amount", "_amount_typical", "_amount_low", "_amount_high"]
        )


def choose_amount_parameters(train: Examples, validation: Examples) -> Parameters:
    """The paper's configuration or an alternative, by log R² plus recall of the largest bucket on validation."""
    candidates = [{**PAPER, "seed": train.seed, **changes} for changes in ({}, *ALTERNATIVES)]
    columns, actual = _screen(train, candidates[0]), validation.labels["amount"].to_numpy()

    def merit(parameters: Parameters) -> float:
        predicted = np.expm1(LogAmount.fit(train, parameters, validation, columns).predict(validation.values()))
        large = actual >= BUCKET_EDGES[-1]
        return (log_r2(actual, predicted) or 0.0) + (
            ratio((predicted[large] >= BUCKET_EDGES[-1]).sum(), large.sum()) or 0.0
        )

    return max(candidates, key=merit)


def log_r2(actual: Floats, predicted: Floats) -> float | None:
    logs = np.log1p(actual)
    unexplained = ratio(np.square(logs - np.log1p(predicted)).sum(), np.square(logs - logs.mean()).sum().round(9))
    return None if unexplained is None else 1 - unexplained


def _terms(values: pd.DataFrame) -> Floats:
    sizes = np.log1p(values.reindex(columns=LINEAR_COLUMNS).astype(float).fillna(0).clip(lower=0).to_numpy())
    recent = has_recent_outflow(values)
    return np.column_stack([np.ones(len(values)), sizes, sizes > 0, recent * sizes[:, 0]])


def _fit_line(outflows: Examples) -> list[float]:
    terms, logs = _terms(outflows.values()), np.log1p(outflows.labels["amount"].to_numpy())
    ridge = np.diag([0.0] + [1.0] * (terms.shape[1] - 1))
    line: list[float] = np.linalg.solve(terms.T @ terms + ridge, terms.T @ logs).tolist()
    return line


def _rows(outflows: Examples, line: list[float], columns: list[str]) -> Rows:
    values, amounts = outflows.values(), outflows.labels["amount"]
    return Rows(values[columns], np.log1p(amounts) - _terms(values) @ line, bucket_weights(amounts))


def _screen(outflows: Examples, parameters: Parameters) -> list[str]:
    rows = _rows(outflows, _fit_line(outflows), plain_columns(outflows.features))
    return screened(parameters, rows, COLUMNS_KEPT, [f"outflow_amount_{RECENT_DAYS}d"])
