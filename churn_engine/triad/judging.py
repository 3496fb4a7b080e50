"""How churn probabilities did in a trial, whichever models gave them."""

from collections.abc import Mapping
from typing import Any

from churn_engine.evaluation.metrics import (
    Floats,
    binary_metrics,
    calibration_bins,
    f1_threshold,
    intervals_of_each,
    lift_table,
)
from churn_engine.reports.base import Metrics
from churn_engine.triad.problem import Problem, Trial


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
