"""The paper's measures of a fusion (section IV-B), against observed churn or against the true tier."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from churn_engine.evaluation.metrics import Floats, class_figures, ranking_metrics
from churn_engine.tiers.rule import MID_POINTS, TIERS

MEASURES = ("accuracy", "macro recall", "macro-F1", "MAP", "ROC-AUC")
RESAMPLES = 100


@dataclass(frozen=True)
class Verdicts:
    """Each row's `actual` and `called` class, as positions in `classes`, and a column to rank rows by for each."""

    classes: tuple[str, ...]
    actual: NDArray[np.int64]
    called: NDArray[np.int64]
    ranking: Floats

    @classmethod
    def on_churn(cls, outcome: pd.Series, tiers: pd.Series, expected_points: pd.Series) -> Self:
        """A mid or high tier is taken as a forecast that the client will leave."""
        ranking = np.column_stack([-expected_points, expected_points])
        return cls(("stayed", "left"), outcome.to_numpy(int), (tiers != "low").to_numpy(int), ranking)

    @classmethod
    def on_tiers(cls, true_tiers: pd.Series, tiers: pd.Series, expected_points: pd.Series) -> Self:
        ranking = np.column_stack([-expected_points, -(expected_points - MID_POINTS).abs(), expected_points])
        actual, called = (pd.Index(TIERS).get_indexer(named) for named in (true_tiers, tiers))
        return cls(TIERS, actual, called, ranking)

    @property
    def occurring(self) -> list[str]:
        return [self.classes[number] for number in np.unique(self.actual)]

    def measures(self, rows: NDArray[np.int64]) -> dict[str, float]:
        """All but accuracy are means over the classes that occur."""
        actual, called, each = self.actual[rows], self.called[rows], []
        for number in np.unique(actual):
            truly, predicted = actual == number, called == number
            figures = class_figures((truly & predicted).sum(), (predicted & ~truly).sum(), (truly & ~predicted).sum())
            areas = ranking_metrics(truly, self.ranking[rows, number])
            each.append([figures["recall"], figures["f1"], areas["pr_auc"], areas["roc_auc"]])
        return dict(zip(MEASURES, [(actual == called).mean(), *np.array(each, dtype=float).mean(axis=0)], strict=True))

    def with_spread(self, client_ids: pd.Series, seed: int) -> Mapping[str, tuple[float, float]]:
        """Each measure and its bootstrap standard deviation. Whole clients are resampled, with all their months."""
        clients, distinct = pd.factorize(client_ids, sort=True)
        rows, random = np.arange(len(clients)), np.random.default_rng(seed)
        draws = (random.integers(len(distinct), size=len(distinct)) for _ in range(RESAMPLES))
        resamples = (rows.repeat(np.bincount(draw, minlength=len(distinct))[clients]) for draw in draws)
        spread = pd.DataFrame(map(self.measures, resamples)).std()
        return {name: (value, spread[name]) for name, value in self.measures(rows).items()}

    def roc(self, name: str, false_positive_rates: Floats) -> Floats:
        """The true positive rate of one class against the rest, at each false positive rate."""
        number = self.classes.index(name)
        false_rates, true_rates, _ = roc_curve(self.actual == number, self.ranking[:, number])
        return np.asarray(np.interp(false_positive_rates, false_rates, true_rates))
