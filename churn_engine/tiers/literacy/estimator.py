"""One estimator of literacy: the learner that cross-validation prefers, fitted to the answers known at one time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from churn_engine.evaluation.metrics import Floats, class_figures, ratio
from churn_engine.evaluation.splits import N_FOLDS, hash_folds
from churn_engine.features.encoding import Encoder
from churn_engine.reports.tiers import LiteracyValidation
from churn_engine.schema import Strict
from churn_engine.tiers.literacy.learners import LEARNERS, Regressor

MOST_UNLABELLED = 2_000


class Estimator(Strict):
    encoder: Encoder
    regressor: Regressor

    def predict(self, values: pd.DataFrame) -> Floats:
        return self.encoder.only(self.regressor.inputs).apply(self.regressor.predict_from_own, values)


@dataclass(frozen=True)
class Validated:
    """`without_fold[k]` has seen no answer from fold k. `held_out` has each learner's estimates from such models."""

    learner: str
    estimator: Estimator
    without_fold: dict[int, Estimator]
    answers: Floats
    held_out: dict[str, Floats]

    def report(self, threshold: float) -> LiteracyValidation:
        estimates = self.held_out[self.learner]
        called_low, low = estimates < threshold, self.answers < threshold
        return LiteracyValidation(
            learner=self.learner,
            answers=len(self.answers),
            learners={name: accuracy(self.answers, found) for name, found in self.held_out.items()},
            margin_90=float(np.quantile(np.abs(estimates - self.answers), 0.9)),
            margin_90_of_mean=float(np.quantile(np.abs(self.answers.mean() - self.answers), 0.9)),
            low=class_figures(*map(float, np.sum([called_low & low, called_low & ~low, ~called_low & low], axis=1))),
        )


def accuracy(answers: Floats, estimates: Floats) -> dict[str, float | None]:
    errors, spread = estimates - answers, np.square(answers - answers.mean()).sum()
    return {"r2": ratio(spread - errors @ errors, spread), "mean_error": float(np.abs(errors).mean())}


def validate(labelled: pd.DataFrame, examples: pd.DataFrame, others: pd.DataFrame, seed: int) -> Validated | None:
    """`examples` has the `client_id` and `score` of each row of `labelled`. None where no input varies."""
    others = others.sample(min(len(others), MOST_UNLABELLED), random_state=seed)
    encoder = Encoder.fit(pd.concat([labelled, others]))
    if not encoder.terms:
        return None
    matrix, unlabelled, answers = encoder.transform(labelled), encoder.transform(others), examples["score"].to_numpy()
    fold = hash_folds(examples["client_id"], N_FOLDS, seed)
    fitted = {
        name: {k: learn(matrix[fold != k], answers[fold != k], unlabelled, seed) for k in np.unique(fold).tolist()}
        for name, learn in LEARNERS.items()
    }
    held_out = {name: np.empty(len(answers)) for name in fitted}
    for name, regressors in fitted.items():
        for number, regressor in regressors.items():
            held_out[name][fold == number] = regressor.predict(matrix[fold == number])
    best = min(held_out, key=lambda name: np.square(held_out[name] - answers).sum())
    estimator = Estimator(encoder=encoder, regressor=LEARNERS[best](matrix, answers, unlabelled, seed))
    without_fold = {k: Estimator(encoder=encoder, regressor=regressor) for k, regressor in fitted[best].items()}
    return Validated(best, estimator, without_fold, answers, held_out)
