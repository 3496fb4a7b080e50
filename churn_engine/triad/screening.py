"""Which of a wide table's columns are worth a model's time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray

from churn_engine.boosting import feature_types, to_matrix, training_matrix
from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import sample_rows

MOST_PER_DOMAIN = 20
MOST_PER_CLASS = 4_000
ROUNDS = 40
BINS = 16
SCREEN = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.15, "colsample_bytree": 0.3, "max_bin": BINS}


def screen(
    values: pd.DataFrame, outcome: Floats, rows: NDArray[np.int64], domains: Mapping[str, list[str]], seed: int
) -> dict[str, list[str]]:
    """Each domain's columns: all of them, or those that gained most in a quick booster on a sample of `rows`."""
    if all(len(names) <= MOST_PER_DOMAIN for names in domains.values()):
        return dict(domains)
    sample = np.concatenate([sample_rows(rows[outcome[rows] == side], MOST_PER_CLASS, seed) for side in (0, 1)])
    binned = training_matrix(to_matrix(values.iloc[sample]), feature_types(values), outcome[sample], BINS)
    gains = xgb.train({**SCREEN, "seed": seed}, binned, ROUNDS).get_score(importance_type="total_gain")
    gain = pd.Series([gains.get(f"f{position}", 0.0) for position in range(values.shape[1])], values.columns)
    return {domain: sorted(gain[names].nlargest(MOST_PER_DOMAIN).index) for domain, names in domains.items()}
