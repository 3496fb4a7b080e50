"""Stage 2: how much leaves, if any does (Chopra et al. 2026, section 3.6).

The paper's trees predict the log amount, whose exponential is a typical amount and falls short of the average. Here
they start from a linear fit, and errors on unseen clients turn their output into an average and a range.
"""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge, TweedieRegressor

from churn_engine.cascade.examples import (
    BUCKET_EDGES,
    RECENT_AMOUNT,
    RECENT_COUNT,
    Examples,
    bucket_weights,
    has_recent_outflow,
)
from churn_engine.cascade.trees import Parameters, TrainingRows, Trees, screened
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
RIDGE = 5
AVERAGE_RIDGE = 35
AVERAGE_POWER = 1.8  # nearer 1, a few huge transfers would set the level for everyone
RANGE = (0.1, 0.9)
FLOOR_QUANTILE = 0.01
FEWEST_FOR_OWN_SPREAD = 40
MOST_BEYOND_BALANCE = 0.05  # of the money that left
REGULARITY_COLUMNS = (RECENT_COUNT, "outflow_count_365d", "outflow_destinations_365d")
SIZE_COLUMNS = ("outflow_amount_30d", RECENT_AMOUNT, "outflow_amount_365d")


class Line(Strict):
    """A ridge fit through the logs of balance and past outflows, which extrapolates as trees cannot.

    Each log is measured from its centre, so that a mix of histories that training never saw stays near the middle.
    """

    balance: str
    centres: list[float]
    weights: list[float] = []
    floor: float = 0.0  # the log of a small balance. An empty account counts as that, and not as an unknown one

    @classmethod
    def fit(cls, outflows: Examples) -> Self:
        values, logs = outflows.values(_linear_columns(outflows.balance)), np.log1p(outflows.label("amount"))
        sizes = _logs(values, (outflows.balance, *SIZE_COLUMNS))
        centres = (sizes.sum(axis=0) / np.maximum((sizes > 0).sum(axis=0), 1)).tolist()
        held = sizes[sizes[:, 0] > 0, 0]
        floor = float(np.quantile(held, FLOOR_QUANTILE)) if len(held) else 0.0
        line = cls(balance=outflows.balance, centres=centres, floor=floor)
        ridge = Ridge(alpha=RIDGE).fit(line.terms(values), logs)
        return line.model_copy(update={"weights": [float(ridge.intercept_), *ridge.coef_.tolist()]})

    def terms(self, values: pd.DataFrame) -> Floats:
        sizes = _logs(values, (self.balance, *SIZE_COLUMNS))
        sizes[:, 0] = np.where(np.isnan(self.funds(values)), 0, np.maximum(sizes[:, 0], self.floor))
        centred = np.where(sizes > 0, sizes - self.centres, 0)
        return np.column_stack([centred, sizes > 0, has_recent_outflow(values) * centred[:, 0]])

    def predict(self, values: pd.DataFrame) -> Floats:
        return np.asarray(self.weights[0] + self.terms(values) @ self.weights[1:])

    def funds(self, values: pd.DataFrame) -> Floats:
        """The balance, which is 0 for an overdraft and NaN where it is unknown."""
        return np.asarray(values.reindex(columns=[self.balance])[self.balance].to_numpy(float).clip(min=0))

    def residuals(self, outflows: Examples, columns: list[str]) -> TrainingRows:
        """What is left for the trees to learn, under the paper's bucket weights."""
        amounts, linear = outflows.label("amount"), self.predict(outflows.values(_linear_columns(self.balance)))
        return TrainingRows(
            outflows.values(columns), np.log1p(amounts) - linear, bucket_weights(amounts), pace=outflows.pace
        )


class LogAmount(Strict):
    line: Line
    trees: Trees

    @classmethod
    def fit(cls, train: Examples, parameters: Parameters, stop: Examples | int, columns: list[str]) -> Self:
        """`stop` is the rows to stop early on, or a number of rounds."""
        line = Line.fit(train)
        rows = line.residuals(train, columns)
        if isinstance(stop, int):
            return cls(line=line, trees=Trees.fit(parameters, rows, stop))
        return cls(line=line, trees=Trees.stopped_early(parameters, rows, line.residuals(stop, columns), MOST_ROUNDS))

    @property
    def columns(self) -> list[str]:
        return [*self.trees.columns, *_linear_columns(self.line.balance)]

    def predict(self, values: pd.DataFrame) -> Floats:
        return self.line.predict(values) + self.trees.margins(values)


class Spread(Strict):
    """How real log amounts lie around `slope` x the prediction: the offsets of their median and of the range."""

    slope: float
    offsets: list[float]

    @classmethod
    def fit(cls, predicted: Floats, amounts: Floats) -> Self:
        logs, centred = np.log1p(amounts), predicted - predicted.mean()
        slope = max(0.0, float((centred @ logs + 1) / (centred @ centred + 1)))  # the ones pull a flat fit towards 1
        return cls(slope=slope, offsets=np.quantile(logs - slope * predicted, (0.5, *RANGE)).tolist())

    def amounts(self, predicted: Floats) -> Floats:
        return np.asarray(np.expm1(self.slope * predicted[:, None] + self.offsets).clip(min=0))


class Average(Strict):
    """How far the average lies over the prediction: little for a standing order, far for a first transfer.

    The factor comes from a Tweedie regression, and stays within what training saw.
    """

    weights: list[float]
    limits: tuple[float, float]
    level: float

    @classmethod
    def fit(cls, terms: Floats, predicted: Floats, amounts: Floats) -> Self:
        size = np.exp(predicted)
        regression = TweedieRegressor(power=AVERAGE_POWER, alpha=AVERAGE_RIDGE / len(size), solver="newton-cholesky")
        regression.fit(terms, amounts / size, sample_weight=size ** (2 - AVERAGE_POWER))
        shift = terms @ regression.coef_
        return cls(weights=regression.coef_.tolist(), limits=(shift.min(), shift.max()), level=regression.intercept_)

    def amounts(self, terms: Floats, predicted: Floats) -> Floats:
        shift = np.clip(terms @ self.weights, *self.limits)
        return np.asarray(np.exp(predicted + shift + self.level))


class Ceiling(Strict):
    """A client is not expected to send more than they hold. Money that comes in meanwhile lets the range go higher."""

    reach: float  # the multiple of the balance that 99 in 100 outflows stayed within

    @classmethod
    def fit(cls, balances: Floats, amounts: Floats) -> Self | None:
        """None where balances do not limit outflows, as in accounts that pay passes straight through."""
        held, beyond = balances > 0, np.nansum((amounts - balances).clip(min=0))
        if not held.any() or beyond > MOST_BEYOND_BALANCE * amounts[~np.isnan(balances)].sum():
            return None
        return cls(reach=max(1.0, float(np.quantile(amounts[held] / balances[held], 0.99))))


class AmountModel(Strict):
    """Clients with a recent outflow have a spread of their own, since standing orders repeat almost exactly."""

    log_amount: LogAmount
    average: Average
    recent: Spread
    others: Spread
    ceiling: Ceiling | None = None

    @classmethod
    def fit(cls, outflows: Examples, parameters: Parameters) -> Self:
        columns = _screen(outflows, parameters)
        clients = np.unique(id_draws(outflows.label("client_id"), outflows.seed, "amount"), return_inverse=True)[1]
        predicted, rounds = np.empty(len(outflows)), []
        for fold in range(FOLDS):
            apart = clients % FOLDS == fold
            model = LogAmount.fit(outflows.where(~apart), parameters, outflows.where(apart), columns)
            predicted[apart] = model.predict(outflows.where(apart).values(model.columns))
            rounds.append(model.trees.rounds)
        amounts, recent = outflows.label("amount").to_numpy(), outflows.has_recent_outflow()

        def spread(group: np.ndarray) -> Spread:
            rows = group if group.sum() >= FEWEST_FOR_OWN_SPREAD else slice(None)
            return Spread.fit(predicted[rows], amounts[rows])

        log_amount = LogAmount.fit(outflows, parameters, round(np.mean(rounds)), columns)
        terms = _average_terms(log_amount.line, outflows.values(log_amount.columns), predicted)
        average = Average.fit(terms, predicted, amounts)
        ceiling = Ceiling.fit(log_amount.line.funds(outflows.values([outflows.balance])), amounts)
        return cls(
            log_amount=log_amount, average=average, recent=spread(recent), others=spread(~recent), ceiling=ceiling
        )

    def predict(self, values: pd.DataFrame) -> pd.DataFrame:
        predicted, recent = self.log_amount.predict(values), has_recent_outflow(values)
        typical, low, high = np.where(recent, self.recent.amounts(predicted).T, self.others.amounts(predicted).T)
        average = self.average.amounts(_average_terms(self.log_amount.line, values, predicted), predicted)
        if self.ceiling:
            funds = self.log_amount.line.funds(values)
            average, typical = np.fmin(average, funds), np.fmin(typical, funds)
            high = np.fmin(high, self.ceiling.reach * funds)
        amounts = {
            "predicted_amount": average,
            "_amount_typical": typical,
            "_amount_low": np.minimum(low, average),
            "_amount_high": np.maximum(high, average),
        }
        return pd.DataFrame(amounts, values.index)


def choose_amount_parameters(train: Examples, validation: Examples) -> Parameters:
    """The paper's configuration or an alternative, by log R² plus recall of the largest bucket on validation."""
    candidates = [{**PAPER, "seed": train.seed, **changes} for changes in ({}, *ALTERNATIVES)]
    columns, actual = _screen(train, candidates[0]), validation.label("amount").to_numpy()

    def merit(parameters: Parameters) -> float:
        model, large = LogAmount.fit(train, parameters, validation, columns), actual >= BUCKET_EDGES[-1]
        predicted = np.expm1(model.predict(validation.values(model.columns)))
        recall = ratio((predicted[large] >= BUCKET_EDGES[-1]).sum(), large.sum())
        return (log_r2(actual, predicted) or 0.0) + (recall or 0.0)

    return max(candidates, key=merit)


def log_r2(actual: Floats, predicted: Floats) -> float | None:
    logs = np.log1p(actual)
    unexplained = ratio(np.square(logs - np.log1p(predicted)).sum(), np.square(logs - logs.mean()).sum().round(9))
    return None if unexplained is None else 1 - unexplained


def _linear_columns(balance: str) -> list[str]:
    return [balance, *SIZE_COLUMNS, *REGULARITY_COLUMNS]


def _logs(values: pd.DataFrame, columns: tuple[str, ...]) -> Floats:
    return np.asarray(np.log1p(np.fmax(values.reindex(columns=columns).to_numpy(float), 0)))


def _average_terms(line: Line, values: pd.DataFrame, predicted: Floats) -> Floats:
    return np.column_stack([predicted, line.terms(values), _logs(values, REGULARITY_COLUMNS)])


def _screen(outflows: Examples, parameters: Parameters) -> list[str]:
    """The balance counts through the line alone. In the trees' steps, a smaller one could raise the amount."""
    line = Line.fit(outflows)

    def residuals(rows: Examples, columns: list[str]) -> TrainingRows:
        return line.residuals(rows, [name for name in columns if name not in outflows.balance_inputs])

    return screened(outflows, residuals, parameters, COLUMNS_KEPT, [RECENT_AMOUNT])
