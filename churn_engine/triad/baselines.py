"""Other learners, put through the same trial as TRIAD."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.linear_model import LogisticRegression

from churn_engine import boosting
from churn_engine.evaluation.metrics import Floats, sigmoid
from churn_engine.evaluation.splits import sample_rows
from churn_engine.features.encoding import Encoder
from churn_engine.triad.problem import Problem, Trial

MOST_DENSE_ROWS = 50_000

Predict = Callable[[pd.DataFrame], Floats]
Learner = Callable[[pd.DataFrame, Floats, int], Predict]


def on_encoded(make_classifier: Callable[[int], Any], most_rows: int = MOST_DENSE_ROWS) -> Learner:
    """A scikit-learn classifier, made from a seed, on the standardised inputs of at most `most_rows` rows."""

    def learn(values: pd.DataFrame, outcome: Floats, seed: int) -> Predict:
        kept = sample_rows(np.arange(len(values)), most_rows, seed)
        values, outcome = values.iloc[kept], outcome[kept]
        encoder = Encoder.fit(values)
        if not encoder.terms:
            return lambda rows: np.full(len(rows), outcome.mean())
        classifier = make_classifier(seed).fit(encoder.transform(values), outcome)
        return lambda rows: encoder.apply(lambda points: classifier.predict_proba(points)[:, 1], rows)

    return learn


def xgboost_learner(rounds: int, **parameters: Any) -> Learner:
    def learn(values: pd.DataFrame, outcome: Floats, seed: int) -> Predict:
        rows = boosting.training_matrix(boosting.to_matrix(values), boosting.feature_types(values), outcome)
        booster = xgb.train({"objective": "binary:logistic", "max_bin": 64, "seed": seed, **parameters}, rows, rounds)
        return lambda held: sigmoid(boosting.margins(booster, boosting.to_matrix(held)))

    return learn


QUICK_BASELINES = {
    "Logistic regression": on_encoded(lambda seed: LogisticRegression(max_iter=1000, tol=1e-3)),
    "Plain XGBoost": xgboost_learner(rounds=100),
}


def held_out_probability(learn: Learner, problem: Problem, trial: Trial) -> Floats:
    values, outcome = problem.features.values, trial.outcome.to_numpy()
    probability, judged = np.full(len(values), np.nan), trial.tuning | trial.test

    def fill(fold: int) -> None:
        train, held = ~np.isnan(outcome) & (trial.folds != fold), judged & (trial.folds == fold)
        probability[held] = learn(values[train], outcome[train], problem.settings.seed)(values[held])

    folds = np.unique(trial.folds[judged])
    with boosting.side_by_side(len(folds)) as pool:
        list(pool.map(fill, folds))
    return probability
