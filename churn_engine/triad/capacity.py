"""How deep the churn model's trees go. Held-out loss chooses, by stacking (Breiman, 1996)."""

from dataclasses import dataclass, replace

import numpy as np

from churn_engine.evaluation.metrics import Floats, fit_logistic, logit
from churn_engine.evaluation.splits import sample_rows
from churn_engine.triad.estimator import Training
from churn_engine.triad.trees import Grown, Recipe, grow

# Each suits tables that the others do not: many weak signals, a few rules, rules of many conditions, small groups.
SHALLOW, MIDDLE, DEEP, DEEPEST = 2, 4, 6, 9
FINE = {"eta": 0.06, "subsample": 0.8, "min_child_weight": 0.5, "max_bin": 256}
SETS_OF_LEVELS = {"max_cat_to_onehot": 4, "max_cat_threshold": 8}
CAUTIOUS = {"eta": 0.08, "subsample": 0.5, "colsample_bytree": 0.5, "min_child_weight": 2, "lambda": 5}
RECIPES = {
    SHALLOW: Recipe(CAUTIOUS, most_rounds=300),
    MIDDLE: Recipe({"eta": 0.1, "subsample": 0.8, "colsample_bytree": 0.8, "lambda": 2}, most_rounds=200),
    DEEP: Recipe(FINE, most_rounds=600),
    DEEPEST: Recipe({**FINE, **SETS_OF_LEVELS, "colsample_bytree": 0.6}, most_rounds=600),
}
USEFUL_SHARE = 0.25  # of the blend, for any other depth to be tried
LEADING_SHARE = 0.4  # for a deeper one to be tried
SMALLEST_SHARE = 0.1  # less does not repay the time that its reasons take
PULL_TO_EQUAL_SHARES = 15.0
ROWS_AT_SLOWEST_RATE, MOST_HASTE = 15_000, 3.0
# A client's months are nearly alike, so more of them teach little, and deep trees mostly learn them by heart.
MOST_HISTORY_ROWS, LEADING_SHARE_WITH_HISTORY = 40_000, 0.8


@dataclass(frozen=True)
class Weighted:
    """Trees, and their share of a sum."""

    grown: Grown
    share: float


def blend(training: Training, held_log_odds: Floats) -> list[Weighted]:
    """The boosters that improve on `held_log_odds`, which keep the share that is left over."""
    base = float(logit(training.base_rate))
    grown: dict[int, Grown] = {}

    def shares() -> dict[int, float]:
        outputs = np.column_stack([held_log_odds - base, *(trees.held_output for trees in grown.values())])
        outcome, equal = training.outcome[training.held], 1 / outputs.shape[1]
        _, weights = fit_logistic(outputs, outcome, equal, PULL_TO_EQUAL_SHARES, offset=base)
        return dict(zip(grown, weights[1:] / weights.sum(), strict=True))

    def share_of(depth: int) -> float:
        trees = _grow_at(depth, training, base)
        if trees.held_output.any():
            grown[depth] = trees
        return shares().get(depth, 0)

    if (share := share_of(MIDDLE)) < USEFUL_SHARE:
        return []
    leading = LEADING_SHARE_WITH_HISTORY if training.has_history else LEADING_SHARE
    wants_depth = share >= leading and share_of(DEEP) >= leading
    share_of(DEEPEST if wants_depth else SHALLOW)
    grown = {depth: grown[depth] for depth, share in shares().items() if share >= SMALLEST_SHARE}
    return [Weighted(grown[depth], share) for depth, share in shares().items()]


def _grow_at(depth: int, training: Training, base: float) -> Grown:
    recipe, folds = RECIPES[depth], training.folds
    if training.has_history:
        folds = [replace(fold, train=sample_rows(fold.train, MOST_HISTORY_ROWS, fold.seed)) for fold in folds]
    # Small steps average out noise, of which a step has less where it rests on more rows.
    haste = np.clip(np.sqrt(len(folds[0].train) / ROWS_AT_SLOWEST_RATE), 1, MOST_HASTE)
    parameters = {**recipe.parameters, "max_depth": depth, "eta": haste * recipe.parameters["eta"]}
    starts = [np.full(len(training.outcome), base)] * len(folds)
    columns = [fold.all_columns for fold in folds]
    return grow(replace(training, folds=folds), replace(recipe, parameters=parameters), columns, starts)
