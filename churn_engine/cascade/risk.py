"""Stage 1: whether money will leave (Chopra et al. 2026, section 3.5), with the calibration that the paper lacks."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from churn_engine import boosting
from churn_engine.cascade.examples import RECENT_COUNT, Examples, has_recent_outflow, thinning
from churn_engine.cascade.trees import Parameters, TrainingRows, Trees, screened
from churn_engine.evaluation.metrics import Calibrator, Floats, logit, ranking_metrics
from churn_engine.schema import Strict

log = logging.getLogger(__name__)

PARAMETERS = {
    "objective": "binary:logistic",
    "max_depth": 4,
    "learning_rate": 0.06,
    "min_child_weight": 1,
    "subsample": 0.8,
    "colsample_bynode": 0.5,
    "reg_lambda": 15,
}
SEARCH_SPACE: dict[str, list[float]] = {
    "scale_pos_weight": [1, 1, 2, 4],
    "max_depth": [3, 4, 5, 6, 8],
    "min_child_weight": [1, 5, 20, 50],
    "subsample": [0.6, 0.8, 1.0],
    "colsample_bynode": [0.3, 0.5, 0.8],
    "reg_lambda": [1, 10, 50],
    "reg_alpha": [0, 1, 5],
    "gamma": [0, 1, 5],
}
MOST_ROUNDS = 600
FASTEST_PACE = 2  # longer steps cost PR-AUC
COLUMNS_KEPT = 60
SCREENING_OUTFLOWS = 9_000
MOST_QUIET_ROWS = 50_000
RULE_COLUMNS = [RECENT_COUNT, "outflow_days_since"]


class RiskModel(Strict):
    """Clients with a recent outflow are calibrated apart, so the rule holds even if the trees saw few of them."""

    trees: Trees
    recent: Calibrator
    others: Calibrator

    @classmethod
    def fit(cls, train: Examples, validation: Examples, parameters: Parameters) -> Self:
        trees = _stopped_early(train, validation, parameters, _screen(train, parameters))
        return cls._calibrated(trees, [(trees, validation)])

    @classmethod
    def refit(cls, examples: Examples, parameters: Parameters, folds: Sequence[tuple[Trees, Examples]]) -> Self:
        """A model of all the rows. Its inputs, size and calibration come from fold models and their unseen rows."""
        rounds = max(trees.rounds for trees, _ in folds)
        gains = pd.concat(trees.gains() for trees, _ in folds).groupby(level=0).sum()
        columns = sorted({*gains.nlargest(COLUMNS_KEPT).index, *RULE_COLUMNS})
        return cls._calibrated(Trees.fit(parameters, _thinned(examples, columns), rounds), folds)

    @classmethod
    def _calibrated(cls, trees: Trees, folds: Sequence[tuple[Trees, Examples]]) -> Self:
        margins = np.concatenate(
            [fitted.margins(rows) for fitted, unseen in folds for rows in unseen.batches(fitted.columns)]
        )
        outcomes = np.concatenate([unseen.label("outcome") for _, unseen in folds])
        recent = np.concatenate([unseen.has_recent_outflow() for _, unseen in folds])
        with_recent, without = (Calibrator.fit(outcomes[rows], margins[rows]) for rows in (recent, ~recent))
        return cls(trees=trees, recent=with_recent, others=without)

    def probability(self, values: pd.DataFrame) -> Floats:
        margins, recent = self.trees.margins(values), has_recent_outflow(values)
        return np.where(recent, self.recent.probability(margins), self.others.probability(margins))

    def probabilities(self, examples: Examples) -> Floats:
        return np.concatenate([*map(self.probability, examples.batches(self.trees.columns))])

    def contributions(self, values: pd.DataFrame) -> pd.DataFrame:
        """Each input's Shapley share of the calibrated log-odds. The gap between the calibrations goes to the rule."""
        shares = boosting.contributions(self.trees.booster, boosting.to_matrix(values[self.trees.columns]))
        bias, recent = shares[:, -1], has_recent_outflow(values)
        slopes = np.where(recent, self.recent.slope, self.others.slope)
        table = pd.DataFrame(slopes[:, None] * shares[:, :-1], index=values.index, columns=self.trees.columns)
        table[RECENT_COUNT] += recent * (logit(self.recent.probability(bias)) - logit(self.others.probability(bias)))
        return table


def search_risk_parameters(train: Examples, validation: Examples, trials: int) -> Parameters:
    """The defaults, or whichever of them and `trials` random draws has the best PR-AUC on validation."""
    default = {**PARAMETERS, "seed": train.seed}
    if not trials:
        return default
    random, columns = np.random.default_rng(train.seed), _screen(train, default)
    draws = [
        {name: options[random.integers(len(options))] for name, options in SEARCH_SPACE.items()} for _ in range(trials)
    ]
    candidates = [{**default, **draw} for draw in [{}, *draws]]
    areas = []
    for number, parameters in enumerate(candidates, start=1):
        log.info("Trying outflow classifier %d of %d", number, len(candidates))
        margins = _stopped_early(train, validation, parameters, columns).margins(validation.values(columns))
        areas.append(ranking_metrics(validation.label("outcome"), margins)["pr_auc"] or 0.0)
    return candidates[int(np.argmax(areas))]


def _rows(examples: Examples, columns: list[str]) -> TrainingRows:
    pace = min(examples.pace, FASTEST_PACE)
    return TrainingRows(examples.values(columns), examples.label("outcome"), examples.balance_weights(), pace=pace)


def _thinned(examples: Examples, columns: list[str], most: int = MOST_QUIET_ROWS) -> TrainingRows:
    """Rows with no outflow for a year before or in the window are many and alike, so a weighted sample stands in."""
    quiet = (examples.label("outcome") == 0) & (examples.values(["outflow_count_365d"])["outflow_count_365d"] == 0)
    weights = thinning(quiet, most, examples.seed) * examples.balance_weights()
    return replace(_rows(examples.where(weights > 0), columns), weight=weights[weights > 0])


def _stopped_early(train: Examples, validation: Examples, parameters: Parameters, columns: list[str]) -> Trees:
    stopping = _thinned(validation, columns, MOST_QUIET_ROWS // 4)
    return Trees.stopped_early(parameters, _thinned(train, columns), stopping, MOST_ROUNDS)


def _screen(examples: Examples, parameters: Parameters) -> list[str]:
    """Uses four quiet rows for each outflow, since more say little about which columns matter."""
    sent = examples.label("outcome") == 1
    outflows = min(sent.sum(), SCREENING_OUTFLOWS)
    kept = thinning(sent, outflows, examples.seed) * thinning(~sent, 4 * outflows, examples.seed) > 0
    return screened(examples.where(kept), _rows, parameters, COLUMNS_KEPT, RULE_COLUMNS)
