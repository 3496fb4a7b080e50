"""The learners that compete to estimate literacy. Each takes standardised inputs and gives a model of plain lists."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from churn_engine.evaluation.metrics import Floats
from churn_engine.schema import Strict
from churn_engine.tiers.literacy.coreg import Coreg, coreg
from churn_engine.tiers.literacy.smogn import smogn

PAPERS_FORM = "SMOGN + COREG, 3 neighbours (the paper's form)"
NEIGHBOUR_INPUTS = 16
KERNEL_INPUTS = 40
KERNEL_WIDTH = 0.1
MOST_POINTS = 400  # neighbours and kernel centres: their cost must not grow with the square of the survey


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
