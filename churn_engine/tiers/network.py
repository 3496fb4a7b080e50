"""The paper's baseline churn model (section III-C): feature elimination, SMOTE and an ensemble of neural networks."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Floats
from churn_engine.schema import Strict
from churn_engine.tiers.encoding import Encoder

MOST_INPUTS = 32
MOST_PER_CLASS = 8_000
N_NETWORKS = 3
LAYERS = (32, 16)
WEIGHT_DECAY = 0.5
EPOCHS = 20
BATCHES = 32  # in an epoch, so that a small table gets as many steps as a large one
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
    networks: tuple[Network, ...]

    @classmethod
    def fit(cls, values: pd.DataFrame, outcome: pd.Series, seed: int) -> Self:
        """Give it training rows only: synthetic leavers made from held-out ones would reveal them."""
        kept = outcome.sample(frac=1, random_state=seed).groupby(outcome).head(MOST_PER_CLASS)
        values, labels = values.loc[kept.index], kept.to_numpy(dtype=int)
        encoder = Encoder.fit(values)
        if np.bincount(labels, minlength=2).min() < 2 or not encoder.terms:
            raise Unsupported("The CRM network needs inputs that vary, and more clients who left and who stayed.")
        matrix = encoder.transform(values)
        chosen = _survivors(matrix, labels)
        networks = tuple(_network(matrix[:, chosen], labels, seed + number) for number in range(N_NETWORKS))
        return cls(encoder=encoder.only(chosen), networks=networks)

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


def _network(matrix: Floats, labels: NDArray[np.int64], seed: int) -> Network:
    """Each network has its own synthetic leavers, so the ensemble averages out their noise too."""
    from imblearn.over_sampling import SMOTE
    from sklearn.neural_network import MLPClassifier

    smote = SMOTE(k_neighbors=min(SMOTE_NEIGHBOURS, np.bincount(labels).min() - 1), random_state=seed)
    rows, balanced = smote.fit_resample(matrix.astype(np.float32), labels)
    network = MLPClassifier(
        LAYERS,
        alpha=WEIGHT_DECAY,
        batch_size=max(1, len(rows) // BATCHES),
        learning_rate_init=0.005,
        random_state=np.random.RandomState(seed),
    )
    for _ in range(EPOCHS):  # no early stopping: its validation rows would have synthetic twins among the rest
        network.partial_fit(rows, balanced, classes=[0, 1])
    return Network(
        weights=[layer.tolist() for layer in network.coefs_], biases=[layer.tolist() for layer in network.intercepts_]
    )
