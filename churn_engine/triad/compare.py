"""The paper's results table, on this bank's data."""

import logging

from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from churn_engine.settings import Settings
from churn_engine.stage import Inputs
from churn_engine.triad.card import PAPER_RESULTS, class_table, results_table
from churn_engine.triad.judging import (
    MOST_DENSE_ROWS,
    QUICK_BASELINES,
    Learner,
    held_out_probability,
    judged,
    on_encoded,
    xgboost_learner,
)
from churn_engine.triad.paper import SMALLEST_LEAF, TREE_DEPTH
from churn_engine.triad.problem import Problem
from churn_engine.triad.stage import trial_scores
from churn_engine.wording import ReportTable

log = logging.getLogger(__name__)

MOST_SVM_ROWS = 8_000  # its cost grows with the square of the rows
FORM_NAMES = {"paper": "TRIAD, the paper's form", "boosted": "TRIAD, boosted form"}

LEARNERS: dict[str, Learner] = {
    "Decision tree": on_encoded(
        lambda seed: DecisionTreeClassifier(max_depth=TREE_DEPTH, min_samples_leaf=SMALLEST_LEAF, random_state=seed)
    ),
    "Support vector machine": on_encoded(
        lambda seed: CalibratedClassifierCV(SVC(class_weight="balanced"), cv=2, ensemble=False), MOST_SVM_ROWS
    ),
    "Random forest": on_encoded(lambda seed: RandomForestClassifier(min_samples_leaf=5, n_jobs=-1, random_state=seed)),
    **QUICK_BASELINES,
    "Regularised XGBoost": xgboost_learner(250, eta=0.03, max_depth=4, subsample=0.8, colsample_bytree=0.7),
}


def compare(inputs: Inputs, settings: Settings) -> list[ReportTable]:
    problem = Problem.of(inputs, settings)
    trial, probabilities = problem.trial(), {}
    for name, learner in LEARNERS.items():
        log.info("Fitting a baseline: %s", name)
        probabilities[name] = held_out_probability(learner, problem, trial)
    for form, name in FORM_NAMES.items():
        probabilities[name] = trial_scores(problem, trial, form)["churn_probability"].to_numpy()
    results = judged(probabilities, problem, trial)
    notes = [
        trial.description,
        "Each model has its own best-F1 threshold. Precision, recall and F1 are those of the leavers.",
        f"The support vector machine learns from at most {MOST_SVM_ROWS:,} rows; the regression, the tree and "
        f"the forest from at most {MOST_DENSE_ROWS:,}.",
    ]
    title = f"Churn models on {'simulated' if settings.simulation is not None else 'this'} data"
    return [results_table(title, results, notes), class_table(results), PAPER_RESULTS]
