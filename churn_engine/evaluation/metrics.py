"""Measures of a probability against what happened. Results are plain JSON values, with None where undefined."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, SupportsFloat

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from churn_engine.schema import Strict

Floats = NDArray[np.float64]
Z_95 = 1.959964
RESAMPLES = 200
SMALLEST_PROBABILITY = 1e-12
SMALLEST_SLOPE = 0.01


def logit(probability: ArrayLike) -> Floats:
    from scipy import special  # a question that needs no model should not wait for it

    bounded = np.clip(np.asarray(probability, dtype=float), SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    return np.asarray(special.logit(bounded))


def sigmoid(log_odds: ArrayLike) -> Floats:
    from scipy import special

    return np.asarray(special.expit(np.asarray(log_odds, dtype=float)))


def ratio(part: SupportsFloat, whole: SupportsFloat) -> float | None:
    return float(part) / float(whole) if whole else None


class _Ranking:
    """Rows grouped by distinct score, highest first, so that a resample needs no new sort."""

    def __init__(self, outcome: ArrayLike, score: ArrayLike) -> None:
        negated, rank = np.unique(-np.asarray(score, dtype=float), return_inverse=True)
        self.scores = -negated
        self._cell = np.where(np.asarray(outcome) == 1, rank, rank + len(negated))

    def counts(self, weight: Floats | None = None) -> Floats:
        """Two rows: how many positives and how many negatives have each score."""
        return np.bincount(self._cell, weight, 2 * len(self.scores)).astype(float, copy=False).reshape(2, -1)

    def figures(self, threshold: float, weight: Floats) -> dict[str, Any]:
        counts, flagged = self.counts(weight), np.count_nonzero(self.scores > threshold)
        (tp, fp), (fn, tn) = counts[:, :flagged].sum(axis=1), counts[:, flagged:].sum(axis=1)
        return {**_areas(*counts), "accuracy": ratio(tp + tn, tp + fp + fn + tn), **class_figures(tp, fp, fn)}


def _areas(positives: Floats, negatives: Floats) -> dict[str, float | None]:
    caught = positives.cumsum()
    precision = caught / np.maximum(caught + negatives.cumsum(), 1)
    return {
        "roc_auc": ratio(negatives @ (caught - positives / 2), positives.sum() * negatives.sum()),
        "pr_auc": ratio(positives @ precision, positives.sum()),
    }


def ranking_metrics(outcome: ArrayLike, score: ArrayLike) -> dict[str, float | None]:
    """`roc_auc`, and `pr_auc` as average precision."""
    return _areas(*_Ranking(outcome, score).counts())


def f1_threshold(outcome: ArrayLike, probability: ArrayLike) -> float:
    """The threshold with the best F1. It lies between two scores, so "over" and "at least" flag the same rows."""
    ranking = _Ranking(outcome, probability)
    positives, negatives = ranking.counts()
    best = int(np.argmax(positives.cumsum() / ((positives + negatives).cumsum() + positives.sum())))
    return float(np.append(ranking.scores, 0.0)[best : best + 2].mean())


def class_figures(hits: float, false_alarms: float, misses: float) -> dict[str, Any]:
    return {
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
        "support": int(hits + misses),
    }


def binary_metrics(outcome: ArrayLike, probability: ArrayLike, threshold: float) -> dict[str, Any]:
    """Ranking, calibration and the decision `probability > threshold`. Precision, recall and F1 are the positives'."""
    actual, score = np.asarray(outcome, dtype=float), np.asarray(probability, dtype=float)
    tn, fp, fn, tp = np.bincount(2 * actual.astype(int) + (score > threshold), minlength=4).tolist()
    positive = class_figures(tp, fp, fn)
    return {
        "rows": len(actual),
        "positives": tp + fn,
        "base_rate": ratio(tp + fn, len(actual)),
        **ranking_metrics(actual, score),
        "brier": ratio(np.square(score - actual).sum(), len(actual)),
        "calibration_error": calibration_error(actual, score),
        "threshold": threshold,
        "accuracy": ratio(tp + tn, len(actual)),
        **{name: positive[name] for name in ("precision", "recall", "f1")},
        "confusion": {"true_negative": tn, "false_positive": fp, "false_negative": fn, "true_positive": tp},
        "classes": {"negative": class_figures(tn, fn, fp), "positive": positive},
    }


def metric_intervals(
    outcome: ArrayLike, probability: ArrayLike, threshold: float, client_ids: ArrayLike, seed: int = 0
) -> dict[str, list[float]]:
    """95% bootstrap intervals for `roc_auc`, `pr_auc`, `accuracy`, `precision`, `recall` and `f1`, where defined."""
    return intervals_of_each(outcome, [(probability, threshold)], client_ids, seed)[0]


def intervals_of_each(
    outcome: ArrayLike, models: Sequence[tuple[ArrayLike, float]], client_ids: ArrayLike, seed: int
) -> list[dict[str, list[float]]]:
    """`metric_intervals` for each model's probability and threshold, from one set of resamples.

    Whole clients are resampled, because one client's months are not independent.
    """
    rankings = [(_Ranking(outcome, probability), threshold) for probability, threshold in models]
    clients, distinct = pd.factorize(np.asarray(client_ids), sort=True)
    random = np.random.default_rng(seed)
    weights = (random.poisson(size=len(distinct)).astype(float)[clients] for _ in range(RESAMPLES))
    draws = [[ranking.figures(threshold, weight) for ranking, threshold in rankings] for weight in weights]
    tables = (pd.DataFrame(list(figures), dtype=float).drop(columns="support") for figures in zip(*draws, strict=True))
    return [
        {str(name): ends.tolist() for name, ends in table.quantile([0.025, 0.975]).dropna(axis=1).items()}
        for table in tables
    ]


def rate_interval(hits: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    spread = Z_95 * np.sqrt(hits * (total - hits) / max(total, 1) + Z_95**2 / 4) / (total + Z_95**2)
    return max(0.0, float(centre - spread)), min(1.0, float(centre + spread))


def calibration_bins(outcome: ArrayLike, probability: ArrayLike, n_bins: int = 10) -> list[dict[str, float]]:
    """The `predicted` and `observed` rate in each equally wide band of probability that has `rows`."""
    actual, score = np.asarray(outcome, dtype=float), np.asarray(probability, dtype=float)
    band = np.minimum((score * n_bins).astype(int), n_bins - 1)
    return [
        {
            "from": number / n_bins,
            "to": (number + 1) / n_bins,
            "rows": int((band == number).sum()),
            "predicted": float(score[band == number].mean()),
            "observed": float(actual[band == number].mean()),
        }
        for number in np.unique(band).tolist()
    ]


def calibration_error(outcome: ArrayLike, probability: ArrayLike) -> float | None:
    """Expected calibration error: the mean gap between the predicted and the observed rate, over ten bands."""
    bins = calibration_bins(outcome, probability)
    gaps = sum(band["rows"] * abs(band["predicted"] - band["observed"]) for band in bins)
    return ratio(gaps, sum(band["rows"] for band in bins))


def lift_table(
    outcome: ArrayLike, score: ArrayLike, shares: tuple[float, ...] = (0.01, 0.05, 0.1, 0.2, 0.5)
) -> list[dict[str, float | None]]:
    """For each top `share` of rows by score: its `rows`, `precision`, `capture` of all positives, and `lift`."""
    positives, negatives = _Ranking(outcome, score).counts()
    rows_above, caught_above = np.append(0, (positives + negatives).cumsum()), np.append(0, positives.cumsum())
    table = []
    for share in shares:
        rows = max(1, round(share * rows_above[-1]))
        caught = float(np.interp(rows, rows_above, caught_above))  # tied rows count in proportion
        capture, lift = ratio(caught, positives.sum()), ratio(caught * rows_above[-1], rows * positives.sum())
        table.append({"share": share, "rows": rows, "precision": caught / rows, "capture": capture, "lift": lift})
    return table


def log_loss(outcome: Floats, log_odds: Floats) -> float:
    """The total over all rows."""
    return float((np.logaddexp(0, log_odds) - outcome * log_odds).sum())


def fit_logistic(
    inputs: Floats, outcome: ArrayLike, usual: float, pull: float, offset: float = 0.0
) -> tuple[float, Floats]:
    """The intercept and the positive coefficients of a logistic regression, which `pull` draws towards `usual`."""
    from scipy.optimize import minimize

    design, actual = np.column_stack([np.ones(len(inputs)), inputs]), np.asarray(outcome, dtype=float)
    prior = np.append(offset, np.full(inputs.shape[1], usual))

    def loss(parameters: Floats) -> tuple[float, Floats]:
        log_odds, drift = design @ parameters, parameters - prior
        gradient = (sigmoid(log_odds) - actual) @ design + pull * drift
        return log_loss(actual, log_odds) + pull * float(drift @ drift) / 2, gradient

    fitted = minimize(loss, prior, jac=True, bounds=[(None, None), *[(SMALLEST_SLOPE, None)] * inputs.shape[1]]).x
    return float(fitted[0]), fitted[1:]


class Calibrator(Strict):
    """Platt scaling of log-odds. Its slope is positive, so it keeps the ranking strict and contributions additive."""

    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, outcome: ArrayLike, log_odds: ArrayLike) -> "Calibrator":
        # The pull towards "no change" matters only with a handful of rows, or with classes that do not overlap.
        intercept, (slope,) = fit_logistic(np.asarray(log_odds, dtype=float)[:, None], outcome, usual=1.0, pull=1.0)
        return cls(slope=slope, intercept=intercept)

    def probability(self, log_odds: ArrayLike) -> Floats:
        return sigmoid(self.slope * np.asarray(log_odds, dtype=float) + self.intercept)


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
