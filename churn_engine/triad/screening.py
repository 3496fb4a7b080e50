"""Which columns are worth a model's time."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from scipy.special import chdtrc

from churn_engine.boosting import feature_types, to_matrix, training_matrix
from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import sample_rows

MOST_PER_DOMAIN = 20
MOST_IN_ALL = 120
MOST_PER_CLASS = 4_000
ROUNDS = 40
BINS = 16
ONE_LEVEL_A_SPLIT = {"max_cat_to_onehot": 64}  # a free choice among many levels finds patterns in noise
SCREEN = {
    "objective": "binary:logistic",
    "max_depth": 2,
    "eta": 0.2,
    "colsample_bytree": 0.3,
    "max_bin": BINS,
    **ONE_LEVEL_A_SPLIT,
}
PAIR_BANDS = 6
FALSE_PAIR_RISK = 0.05


def gains(
    values: pd.DataFrame, outcome: Floats, rows: NDArray[np.int64], domains: Mapping[str, list[str]], seed: int
) -> pd.Series:
    """What each column gained in a quick booster on a sample of `rows`. Nothing is fitted if all will be kept."""
    if all(len(names) <= MOST_PER_DOMAIN for names in domains.values()):
        return pd.Series(0.0, values.columns)
    sample = np.concatenate([sample_rows(rows[outcome[rows] == side], MOST_PER_CLASS, seed) for side in (0, 1)])
    binned = training_matrix(to_matrix(values.iloc[sample]), feature_types(values), outcome[sample], BINS)
    gained = xgb.train({**SCREEN, "seed": seed}, binned, ROUNDS).get_score(importance_type="total_gain")
    return pd.Series([gained.get(f"f{position}", 0.0) for position in range(values.shape[1])], values.columns)


def screen(
    gain: pd.Series, domains: Mapping[str, list[str]], derived: Sequence[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """Each domain's best columns. Then all of those together with the best that are not derived."""
    best = {domain: sorted(gain[names].nlargest(MOST_PER_DOMAIN).index) for domain, names in domains.items()}
    return best, sorted(set(gain.drop(list(derived)).nlargest(MOST_IN_ALL).index).union(*best.values()))


def interacting(values: pd.DataFrame, outcome: Floats, probability: Floats) -> list[str]:
    """The inputs of each pair that explains errors of `probability` which neither explains alone.

    A booster given every input spends its splits on those that only look useful, and ranks worse for it.
    """
    if values.shape[1] == 1:
        return list(values)
    bands = (pd.DataFrame(to_matrix(values)).rank(pct=True) * PAIR_BANDS).clip(upper=PAIR_BANDS - 1)
    bands = bands.fillna(PAIR_BANDS).to_numpy(int).T.copy()
    pairs = np.array(list(combinations(range(len(bands)), 2)))
    side = PAIR_BANDS + 1
    weights = outcome - probability, probability * (1 - probability)
    cells = (bands[first] * side + bands[second] for first, second in pairs)
    sums = [[np.bincount(cell, weight, side**2) for weight in weights] for cell in cells]
    errors, variances = np.reshape(sums, (len(pairs), 2, side, side)).swapaxes(0, 1)

    def score_test(summed_over: tuple[int, ...]) -> Floats:
        """The statistic and its degrees of freedom. Adding one to a variance quietens nearly empty cells."""
        error, variance = (table.sum(summed_over, keepdims=True) for table in (errors, variances))
        return np.array([(error**2 / (variance + 1)).sum((1, 2)), (variance > 1).sum((1, 2))])

    statistic, freedom = score_test(()) - score_test((1,)) - score_test((2,)) + score_test((1, 2))
    chance = chdtrc(freedom.clip(1), statistic.clip(0))
    kept = pairs[chance <= max(FALSE_PAIR_RISK / len(pairs), chance.min())]
    return list(values.columns[np.unique(kept)])
