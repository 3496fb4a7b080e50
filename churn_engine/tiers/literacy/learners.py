"""The learners that compete to estimate literacy, held as plain lists, and the cross-validation that chooses one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from churn_engine.evaluation.metrics import Floats, class_figures, ratio
from churn_engine.evaluation.splits import N_FOLDS, hash_folds
from churn_engine.features.encoding import Encoder
from churn_engine.reports.tiers import LiteracyValidation
from churn_engine.schema import Strict
from churn_engine.tiers.literacy.coreg import Coreg, coreg, smogn

PAPERS_FORM = "SMOGN + COREG, 3 neighbours (the paper's form)"
NEIGHBOUR_INPUTS = 16
KERNEL_INPUTS = 40
KERNEL_WIDTH = 0.1
MOST_POINTS = 400  # neighbours and kernel centres: their cost must not grow with the square of the survey

MOST_UNLABELLED = 2_000


class Linear(Strict):
    kind: Literal["linear"] = "linear"
    coefficients: list[float]
    intercept: float

    def predict(self, points: Floats) -> Floats:
        return np.asarray(points @ self.coefficients + self.intercept)


class Kernel(Strict):
    kind: Literal["kernel"] = "kernel"
    centres: list[list[float]]
    head: Linear

    def predict(self, points: Floats) -> Floats:
        centres = np.array(self.centres)
        squared = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
        return self.head.predict(np.exp(-KERNEL_WIDTH * squared))


class Regressor(Strict):
    """A model of some of the inputs, each multiplied by its weight."""

    inputs: list[int]
    weights: list[float]
    model: Linear | Kernel | Coreg = Field(discriminator="kind")

    def predict(self, matrix: Floats) -> Floats:
        return self.predict_from_own(matrix[:, self.inputs])

    def predict_from_own(self, matrix: Floats) -> Floats:
        """From a matrix of `inputs` alone, which saves encoding the rest."""
        return self.model.predict(matrix * self.weights).clip(0, 1)


def _ridge(matrix: Floats, answers: Floats, _unlabelled: Floats, _seed: int) -> Regressor:
    from sklearn.linear_model import RidgeCV

    ridge = RidgeCV(alphas=np.logspace(0, 5, 21)).fit(matrix, answers)
    model = Linear(coefficients=ridge.coef_.tolist(), intercept=ridge.intercept_)
    return Regressor(inputs=list(range(matrix.shape[1])), weights=[1.0] * matrix.shape[1], model=model)


def _gaussian_process(matrix: Floats, answers: Floats, _unlabelled: Floats, seed: int) -> Regressor:
    """The posterior mean under an RBF kernel in which each input counts as much as it correlates with the answers."""
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import BayesianRidge

    inputs, relevance = _most_relevant(matrix, answers, KERNEL_INPUTS)
    weights = relevance / np.linalg.norm(relevance)
    basis = Nystroem(gamma=KERNEL_WIDTH, n_components=min(len(matrix), MOST_POINTS), random_state=seed)
    fitted = BayesianRidge().fit(basis.fit_transform(matrix[:, inputs] * weights), answers)
    head = Linear(coefficients=(basis.normalization_.T @ fitted.coef_).tolist(), intercept=fitted.intercept_)
    model = Kernel(centres=basis.components_.tolist(), head=head)
    return Regressor(inputs=inputs, weights=weights.tolist(), model=model)


def _co_trained(
    matrix: Floats, answers: Floats, unlabelled: Floats, seed: int, count: int, resample: bool
) -> Regressor:
    random = np.random.default_rng(seed)
    inputs, _ = _most_relevant(matrix, answers, NEIGHBOUR_INPUTS)
    kept = random.permutation(len(matrix))[:MOST_POINTS]
    points, targets = matrix[kept][:, inputs], answers[kept]
    if resample:
        points, targets = smogn(points, targets, random)
    model = coreg(points, targets, random.permutation(unlabelled[:, inputs])[:MOST_POINTS], count, random)
    return Regressor(inputs=inputs, weights=[1.0] * len(inputs), model=model)


def _most_relevant(matrix: Floats, answers: Floats, count: int) -> tuple[list[int], Floats]:
    """The inputs are standardised over all clients, so covariance ranks them as correlation would, with less noise."""
    relevance = np.abs((answers - answers.mean()) @ matrix) + 1e-9
    inputs = np.argsort(-relevance, kind="stable")[:count]
    return inputs.tolist(), relevance[inputs]


LEARNERS: dict[str, Callable[[Floats, Floats, Floats, int], Regressor]] = {
    PAPERS_FORM: partial(_co_trained, count=3, resample=True),
    "COREG, 25 neighbours": partial(_co_trained, count=25, resample=False),
    "Ridge regression": _ridge,
    "Gaussian process": _gaussian_process,
}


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
