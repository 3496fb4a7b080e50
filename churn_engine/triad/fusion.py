"""KMeans segments of clients, and each one's weights for the agents, learned from held-out outputs."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize

from churn_engine.evaluation.metrics import Calibrator, Floats, log_loss, sigmoid
from churn_engine.evaluation.splits import sample_rows
from churn_engine.features.encoding import Encoder
from churn_engine.schema import Strict

SMALLEST_MEAN_SIZE = 50
MOST_FITTED_ROWS = 20_000

SEGMENT_SHRINKAGE = 30.0
SMALLEST_COEFFICIENT = 1e-3
DESCENT_STEPS = 300
VOTE_MARGIN = 1e-4  # neighbours and leaves can vote exactly 0 or 1, whose cross-entropy is infinite


def segment_name(number: int) -> str:
    return f"S{number + 1}"


class Segments(Strict):
    encoder: Encoder
    centres: list[list[float]]

    @classmethod
    def fit(cls, values: pd.DataFrame, most: int, seed: int) -> Self:
        from sklearn.cluster import KMeans  # scoring needs only the centres

        sample = values.iloc[sample_rows(np.arange(len(values)), MOST_FITTED_ROWS, seed)]
        encoder = Encoder.fit(sample)
        points = encoder.transform(sample)
        count = min(most, len(points) // SMALLEST_MEAN_SIZE, len(np.unique(points, axis=0)))
        if count < 2:
            return cls(encoder=encoder, centres=[[0.0] * points.shape[1]])
        centres = KMeans(count, n_init=3, random_state=seed).fit(points).cluster_centers_
        # Rounding hides the order in which threads added up; sorting makes the names independent of KMeans' start.
        return cls(encoder=encoder, centres=sorted(centres.round(6).tolist()))

    def assign(self, values: pd.DataFrame) -> NDArray[np.int64]:
        points = self.encoder.transform(values)
        return np.asarray(np.argmin([np.square(points - centre).sum(axis=1) for centre in self.centres], axis=0))


class Fusion(Strict):
    """A segment's score is its intercept plus its coefficients times the agents' outputs."""

    intercepts: list[float]
    coefficients: list[list[float]]

    def starts(self, segment: NDArray[np.int64]) -> Floats:
        return np.array(self.intercepts)[segment]

    def factors(self, segment: NDArray[np.int64]) -> Floats:
        return np.array(self.coefficients)[segment]

    def score(self, outputs: Floats, segment: NDArray[np.int64]) -> Floats:
        return np.asarray(self.starts(segment) + (self.factors(segment) * outputs).sum(axis=1))

    def with_term(self) -> Self:
        """The same fusion with one more output, added as it is."""
        return type(self)(intercepts=self.intercepts, coefficients=[[*row, 1.0] for row in self.coefficients])

    def towards(self, intercept: float, coefficients: Floats, share: float) -> Self:
        """Every segment moved this share of the way to one intercept and one set of coefficients."""
        return type(self)(
            intercepts=((1 - share) * np.array(self.intercepts) + share * intercept).tolist(),
            coefficients=((1 - share) * np.array(self.coefficients) + share * coefficients).tolist(),
        )

    def calibrated(self, calibrator: Calibrator) -> Self:
        return type(self)(
            intercepts=[calibrator.slope * intercept + calibrator.intercept for intercept in self.intercepts],
            coefficients=(calibrator.slope * np.array(self.coefficients)).tolist(),
        )


def fit_log_odds_fusion(
    outputs: Floats, outcome: Floats, segment: NDArray[np.int64], n_segments: int, *, shared: bool = False
) -> Fusion:
    """Logistic regression with positive coefficients, each segment's pulled towards the mean of all segments'."""
    design = np.column_stack([np.ones(len(outputs)), outputs])
    neutral = np.append(0.0, np.ones(outputs.shape[1]))

    def tied(table: Floats) -> Floats:
        return np.where(shared & (neutral == 1), table.mean(axis=0), table)

    def loss(flat: Floats) -> tuple[float, Floats]:
        table = tied(flat.reshape(n_segments, -1))
        log_odds = (table[segment] * design).sum(axis=1)
        errors = (sigmoid(log_odds) - outcome)[:, None] * design
        gradient = np.column_stack([np.bincount(segment, column, n_segments) for column in errors.T])
        apart, drift = table - table.mean(axis=0), table.mean(axis=0) - neutral
        penalty = SEGMENT_SHRINKAGE * np.square(apart).sum() + drift @ drift
        value = log_loss(outcome, log_odds) + penalty / 2
        return float(value), tied(gradient + SEGMENT_SHRINKAGE * apart + drift / n_segments).ravel()

    bounds = [(None, None), *[(SMALLEST_COEFFICIENT, None)] * outputs.shape[1]] * n_segments
    table = tied(minimize(loss, np.tile(neutral, n_segments), jac=True, bounds=bounds).x.reshape(n_segments, -1))
    return Fusion(intercepts=table[:, 0].tolist(), coefficients=table[:, 1:].tolist())


def fit_soft_vote(
    outputs: Floats, outcome: Floats, segment: NDArray[np.int64], n_segments: int, *, shared: bool = False
) -> Fusion:
    """The paper's equations 5, 7 and 8: weights on the simplex that minimise each segment's cross-entropy."""
    groups = [shared | (segment == number) for number in range(n_segments)]
    weights = [_descend(outputs[rows], outcome[rows]).tolist() for rows in groups]
    return Fusion(intercepts=[0.0] * n_segments, coefficients=weights)


def _descend(votes: Floats, outcome: Floats) -> Floats:
    """Projected gradient descent from equal weights, halving a step that does not help."""
    given_to_truth = np.where(outcome[:, None] == 1, votes, 1 - votes).clip(VOTE_MARGIN, None)
    weights, step = np.full(votes.shape[1], 1 / votes.shape[1]), 1 / max(len(votes), 1)
    for _ in range(DESCENT_STEPS):
        likelihood = given_to_truth @ weights
        candidate = project_to_simplex(weights + step * (1 / likelihood) @ given_to_truth)
        if np.log(given_to_truth @ candidate).sum() > np.log(likelihood).sum():
            weights, step = candidate, step * 1.2
        else:
            step /= 2
    return weights


def project_to_simplex(point: Floats) -> Floats:
    """The nearest point whose entries are not negative and add up to one."""
    excess = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.asarray(np.maximum(point - excess.max(), 0))
