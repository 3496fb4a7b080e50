"""TRIAD's out-of-fold accuracy on the two public churn tables, beside XGBoost on the same folds.

python benchmarks/triad_accuracy.py [SEEDS]
"""

import os
import sys
from itertools import product
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.load import load_bank
from churn_engine.evaluation.metrics import calibration_error, ranking_metrics
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings, TriadSettings
from churn_engine.stage import Inputs
from churn_engine.triad.judging import QUICK_BASELINES, held_out_probability, xgboost_learner
from churn_engine.triad.problem import Problem
from churn_engine.triad.stage import ChurnStage, trial_scores

DATA = Path(os.environ.get("CHURN_ASSISTANT_SHARED", "../shared")) / "data" / "churn"
TABLES = {"bank": "Churn_Modelling.csv", "telco": "WA_Fn-UseC_-Telco-Customer-Churn.csv"}
GRID = [
    xgboost_learner(rounds, eta=0.03, max_depth=depth, min_child_weight=3, subsample=0.8, colsample_bytree=0.7)
    for depth, rounds in product((1, 2, 3, 4, 5), (200, 500))
]


def measure(inputs: Inputs, settings: Settings) -> dict[str, float]:
    problem = Problem.of(inputs, settings)
    trial = problem.trial()
    ageless = Problem.of(inputs, settings.model_copy(update={"triad": TriadSettings(use_age=False)}))

    def auc(probability: object) -> float:
        return ranking_metrics(problem.outcome, probability)["roc_auc"]

    boosted = ChurnStage.train(inputs, settings).scores["churn_probability"]
    return {
        "TRIAD, boosted": auc(boosted),
        "TRIAD, boosted, without age": auc(trial_scores(ageless, trial, "boosted")["churn_probability"]),
        "TRIAD, the paper's form": auc(trial_scores(problem, trial, "paper")["churn_probability"]),
        **{name: auc(held_out_probability(learner, problem, trial)) for name, learner in QUICK_BASELINES.items()},
        # The best setting is picked on the test folds themselves, which favours XGBoost.
        "XGBoost, best of ten settings": max(auc(held_out_probability(learner, problem, trial)) for learner in GRID),
        "calibration error, boosted": calibration_error(problem.outcome, boosted),
    }


def main(seed_count: int = 5) -> None:
    seeds = range(seed_count)
    for name, file in TABLES.items():
        loaded = load_bank(DATA / file, Settings())
        inputs = pipeline.unscored(loaded.bank, FeatureBuilder.fit(loaded.bank, loaded.settings))
        runs = pd.DataFrame(
            {f"seed {seed}": measure(inputs, loaded.settings.model_copy(update={"seed": seed})) for seed in seeds}
        )
        print(f"{name}: ROC-AUC unless stated\n{runs.assign(mean=runs.mean(axis=1)).round(4).to_string()}\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
