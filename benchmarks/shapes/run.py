"""TRIAD beside default and tuned XGBoost on generated tables of many shapes.

python benchmarks/shapes/run.py [unseen|development [SEED [SHAPE ...]]]

Every model is fitted on the same five folds, and its figure is their mean ROC-AUC on further rows of the same table.
XGBoost's results are kept in peers.json. Delete it after a change to a table or to the grid.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from tables import DEVELOPMENT, UNSEEN, Shape

from churn_engine import boosting
from churn_engine.evaluation.metrics import calibration_error
from churn_engine.evaluation.splits import N_FOLDS
from churn_engine.schema import DOMAINS
from churn_engine.triad.boosted import BoostedTriad

PEERS = Path(__file__).with_name("peers.json")
SHAPES = {"unseen": UNSEEN, "development": DEVELOPMENT}
TEST_ROWS = 5_000
BASE = {"objective": "binary:logistic", "eval_metric": "logloss", "nthread": 1}
SAMPLED = {**BASE, "eta": 0.05, "subsample": 0.8, "colsample_bytree": 0.7}
GRID = [
    {**SAMPLED, "max_depth": 2, "min_child_weight": 3, "eta": 0.1},
    {**SAMPLED, "max_depth": 4, "min_child_weight": 3, "max_cat_to_onehot": 100},
    {**SAMPLED, "max_depth": 6},
    {**SAMPLED, "max_depth": 9},
]
MOST_ROUNDS, ROUNDS_PER_CHECK, PATIENCE = 800, 20, 2


class Table:
    def __init__(self, shape: Shape, seed: int) -> None:
        values, outcome = shape.table(seed, TEST_ROWS)
        self.values, self.outcome = values[: shape.rows], outcome[: shape.rows]
        self.test, self.test_outcome = values[shape.rows :], outcome[shape.rows :]
        self.folds = np.arange(shape.rows) % N_FOLDS
        self.domains = dict(zip(values, np.random.default_rng(seed).choice(DOMAINS, values.shape[1]), strict=True))

    def auc(self, scores: list[np.ndarray]) -> float:
        return float(np.mean([roc_auc_score(self.test_outcome, score) for score in scores]))


def triad(table: Table) -> dict[str, float]:
    started = time.process_time()
    model = BoostedTriad(table.domains, list(table.values)[:2]).fit(table.values, table.outcome, table.folds)
    seconds = time.process_time() - started
    scores = [model.parts(table.test, np.full(TEST_ROWS, fold)).probability for fold in range(N_FOLDS)]
    error = calibration_error(table.test_outcome, np.mean(scores, axis=0))
    return {"TRIAD": table.auc(scores), "calibration error": error, "CPU s": seconds}


def peers(table: Table) -> dict[str, float]:
    """Tuning takes the setting and the number of rounds with the best out-of-fold ROC-AUC."""
    matrix, types, test = boosting.to_matrix(table.values), boosting.feature_types(table.values), table.test
    held = [table.folds == fold for fold in range(N_FOLDS)]
    binned = [boosting.training_matrix(matrix[~rows], types, table.outcome[~rows], max_bin=256) for rows in held]

    def tried(parameters: dict) -> tuple[float, list[xgb.Booster]]:
        boosters, margin = [xgb.Booster(parameters, [rows]) for rows in binned], np.zeros(len(matrix))
        best_auc, best_rounds = 0.0, 0
        for end in range(ROUNDS_PER_CHECK, MOST_ROUNDS + 1, ROUNDS_PER_CHECK):
            for booster, train, rows in zip(boosters, binned, held, strict=True):
                for number in range(end - ROUNDS_PER_CHECK, end):
                    booster.update(train, number)
                margin[rows] = boosting.margins(booster, matrix[rows])
            best_auc, best_rounds = max((best_auc, best_rounds), (roc_auc_score(table.outcome, margin), end))
            if end - best_rounds >= PATIENCE * ROUNDS_PER_CHECK:
                break
        return best_auc, [booster[:best_rounds] for booster in boosters]

    _, tuned = max(map(tried, GRID), key=lambda result: result[0])
    sides = {"default XGBoost": [xgb.train(BASE, rows, 100) for rows in binned], "tuned XGBoost": tuned}
    return {
        name: table.auc([boosting.margins(booster, boosting.to_matrix(test)) for booster in boosters])
        for name, boosters in sides.items()
    }


def main(group: str = "unseen", seed: str = "1", *names: str) -> None:
    known, results = json.loads(PEERS.read_text()) if PEERS.exists() else {}, {}
    for name in names or SHAPES[group]:
        table, key = Table(SHAPES[group][name], int(seed)), f"{name}, seed {seed}"
        if key not in known:
            known[key] = {peer: round(auc, 5) for peer, auc in peers(table).items()}
            PEERS.write_text(json.dumps(known, indent=1) + "\n")
        ours = triad(table)
        results[name] = {**known[key], **ours, "lead": ours["TRIAD"] - max(known[key].values())}
        print(f"{name}: {results[name]['lead']:+.4f}", file=sys.stderr, flush=True)
    figures = pd.DataFrame(results).T
    print(figures.round(4).to_string())
    print(f"Lead over the better XGBoost: mean {figures['lead'].mean():+.4f}, least {figures['lead'].min():+.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
