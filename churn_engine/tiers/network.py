"""The paper's baseline churn model (section III-C): feature elimination, SMOTE and an ensemble of neural networks."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import id_draws
from churn_engine.features.encoding import Encoder
from churn_engine.schema import Strict

MOST_INPUTS = 32
MOST_PER_CLASS = 8_000
N_NETWORKS = 3
LAYERS = (32, 16)
WEIGHT_DECAYS = (0.5, 3.0, 20.0)
VALIDATION_SHARE = 0.3
EPOCHS = 20
BATCHES = 32  # in an epoch, so that a large table takes no more steps than a modest one
SMALLEST_BATCH = 64
SMOTE_NEIGHBOURS = 5


class Network(Strict):
    """Rectified layers, then one linear output."""

    weights: list[list[list[float]]]
    biases: list[list[float]]

    def log_odds(self, matrix: Floats) -> Floats:
        for weights, biases in zip(self.weights[:-1], self.biases, strict=False):
            matrix = np.maximum(matrix @ weights + biases, 0)
        return np.asarray(matrix @ self.weights[-1] + self.biases[-1])[:, 0]


class Ensemble(Strict):
    """Its log-odds are those of a balanced sample, and need calibrating."""

    encoder: Encoder
    decay: float
    networks: tuple[Network, ...]

    @classmethod
    def fit(
        cls, values: pd.DataFrame, outcome: pd.Series, client_ids: pd.Series, seed: int, decay: float | None = None
    ) -> Self:
        """It learns from the rows of `outcome`: training rows only, as synthetic leavers would reveal held-out ones."""
        kept = outcome.sample(frac=1, random_state=seed).groupby(outcome).head(MOST_PER_CLASS)
        values, labels = values.loc[kept.index], kept.to_numpy(dtype=int)
        encoder = Encoder.fit(values)
        if not _has_both(labels) or not encoder.terms:
            raise Unsupported("The CRM network needs inputs that vary, and more clients who left and who stayed.")
        matrix = encoder.transform(values)
        chosen = _survivors(matrix, labels)
        matrix = matrix[:, chosen]
        if decay is None:
            validates = id_draws(client_ids.loc[kept.index], seed, "decay") < VALIDATION_SHARE
            decay = _best_decay(matrix, labels, validates, seed)
        networks = tuple(_network(matrix, labels, decay, seed + number) for number in range(N_NETWORKS))
        return cls(encoder=encoder.only(chosen), decay=decay, networks=networks)

    def log_odds(self, values: pd.DataFrame) -> Floats:
        return self.encoder.apply(lambda rows: np.mean([net.log_odds(rows) for net in self.networks], axis=0), values)


def _survivors(matrix: Floats, labels: NDArray[np.int64]) -> list[int]:
    """Recursive feature elimination: refit a linear model and drop its weakest inputs, until few enough are left."""
    from sklearn.feature_selection import RFE
    from sklearn.linear_model import RidgeClassifier

    if matrix.shape[1] <= MOST_INPUTS:
        return list(range(matrix.shape[1]))
    ranker = RidgeClassifier(alpha=0.2 * len(matrix), class_weight="balanced")
    elimination = RFE(ranker, n_features_to_select=MOST_INPUTS, step=0.1).fit(matrix.astype(np.float32), labels)
    return list(map(int, elimination.get_support(indices=True)))


def _has_both(labels: NDArray[np.int64]) -> bool:
    """SMOTE needs two leavers to draw a line between."""
    return bool(np.bincount(labels, minlength=2).min() >= 2)


def _best_decay(matrix: Floats, labels: NDArray[np.int64], validates: NDArray[np.bool_], seed: int) -> float:
    """Judged on other clients: with a row for each month, a network can otherwise learn its leavers by heart."""
    if not (_has_both(labels[validates]) and _has_both(labels[~validates])):
        return min(WEIGHT_DECAYS)

    def balanced_log_loss(decay: float) -> float:
        network = _network(matrix[~validates], labels[~validates], decay, seed)
        stayed, left = (network.log_odds(matrix[validates & (labels == side)]) for side in (0, 1))
        return float(np.logaddexp(0, stayed).mean() + np.logaddexp(0, -left).mean())

    return min(WEIGHT_DECAYS, key=balanced_log_loss)


def _network(matrix: Floats, labels: NDArray[np.int64], decay: float, seed: int) -> Network:
    """Each network has its own synthetic leavers, so the ensemble averages out their noise too."""
    from imblearn.over_sampling import SMOTE
    from sklearn.neural_network import MLPClassifier

    smote = SMOTE(k_neighbors=min(SMOTE_NEIGHBOURS, np.bincount(labels).min() - 1), random_state=seed)
    rows, balanced = smote.fit_resample(matrix.astype(np.float32), labels)
    network = MLPClassifier(
        LAYERS,
        alpha=decay,
        batch_size=min(len(rows), max(SMALLEST_BATCH, len(rows) // BATCHES)),
        learning_rate_init=0.005,
        random_state=np.random.RandomState(seed),
    )
    for _ in range(EPOCHS):  # no early stopping: its validation rows would have synthetic twins among the rest
        network.partial_fit(rows, balanced, classes=[0, 1])
    return Network(
        weights=[layer.tolist() for layer in network.coefs_], biases=[layer.tolist() for layer in network.intercepts_]
    )
