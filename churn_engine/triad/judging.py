"""How churn probabilities did in a trial, and other learners to put through the same one."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

from churn_engine import boosting
from churn_engine.evaluation.metrics import (
    Floats,
    binary_metrics,
    calibration_bins,
    f1_threshold,
    intervals_of_each,
    lift_table,
    sigmoid,
)
from churn_engine.evaluation.splits import BATCH_ROWS, batches, sample_rows
from churn_engine.features.encoding import Encoder
from churn_engine.reports.base import Metrics
from churn_engine.triad.estimator import Integers
from churn_engine.triad.problem import Problem, Trial

MOST_DENSE_ROWS = 50_000

Predict = Callable[[pd.DataFrame], Floats]
Learner = Callable[[pd.DataFrame, Floats, Integers, int], Predict]  # from these rows of the values, with a seed


def judged(probabilities: Mapping[str, Floats], problem: Problem, trial: Trial) -> list[Metrics]:
    """Each model's metrics and `intervals` on the test rows, at the threshold with the best F1 on the tuning rows."""
    tuning, test = problem.outcome.to_numpy()[trial.tuning], problem.outcome.to_numpy()[trial.test]
    models = [
        (probability[trial.test], f1_threshold(tuning, probability[trial.tuning]))
        for probability in probabilities.values()
    ]
    intervals = intervals_of_each(test, models, problem.client_ids[trial.test], problem.settings.seed)
    return [
        Metrics(name=name, **binary_metrics(test, *model), intervals=ends)
        for name, model, ends in zip(probabilities, models, intervals, strict=True)
    ]


def curves(probability: Floats, problem: Problem, trial: Trial) -> dict[str, Any]:
    tested = problem.outcome[trial.test], probability[trial.test]
    return {"calibration": calibration_bins(*tested), "lift": lift_table(*tested)}


def on_encoded(make_classifier: Callable[[int], Any], most_rows: int = MOST_DENSE_ROWS) -> Learner:
    """A scikit-learn classifier, made from a seed, on the standardised inputs of at most `most_rows` rows."""

    def learn(values: pd.DataFrame, outcome: Floats, rows: Integers, seed: int) -> Predict:
        kept = sample_rows(rows, most_rows, seed)
        encoder = Encoder.fit(values.iloc[sample_rows(kept, BATCH_ROWS, seed)])
        if not encoder.terms:
            return lambda held: np.full(len(held), outcome[kept].mean())
        points = np.vstack([encoder.transform(values.iloc[batch]) for batch in batches(kept)])
        classifier = make_classifier(seed).fit(points, outcome[kept])
        return lambda held: encoder.apply(lambda batch: classifier.predict_proba(batch)[:, 1], held)

    return learn


def xgboost_learner(rounds: int, **parameters: Any) -> Learner:
    def learn(values: pd.DataFrame, outcome: Floats, rows: Integers, seed: int) -> Predict:
        binned = boosting.training_matrix(_matrix(values, rows), boosting.feature_types(values), outcome[rows])
        booster = xgb.train({"objective": "binary:logistic", "max_bin": 64, "seed": seed, **parameters}, binned, rounds)
        return lambda held: sigmoid(boosting.margins(booster, boosting.to_matrix(held)))

    return learn


def _matrix(values: pd.DataFrame, rows: Integers) -> boosting.Matrix:
    matrix = np.empty((len(rows), values.shape[1]), np.float32)
    for places in batches(np.arange(len(rows))):
        matrix[places] = boosting.to_matrix(values.iloc[rows[places]])
    return matrix


def _logistic_regression(_seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000, tol=1e-3)


QUICK_BASELINES = {
    "Logistic regression": on_encoded(_logistic_regression),
    "Plain XGBoost": xgboost_learner(rounds=100),
}


def held_out_probability(learn: Learner, problem: Problem, trial: Trial) -> Floats:
    values, outcome = problem.features.values, trial.outcome.to_numpy()
    probability, judged = np.full(len(values), np.nan), trial.tuning | trial.test

    def fill(fold: int) -> None:
        train, held = np.flatnonzero(~np.isnan(outcome) & (trial.folds != fold)), judged & (trial.folds == fold)
        probability[held] = learn(values, outcome, train, problem.settings.seed)(values[held])

    folds = np.unique(trial.folds[judged])
    with boosting.side_by_side(len(folds)) as pool:
        list(pool.map(fill, folds))
    return probability
