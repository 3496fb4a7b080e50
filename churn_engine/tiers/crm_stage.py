"""The CRM network as the source of the churn probability, on the same rows, folds and months as TRIAD.

It is the fusion paper's baseline (section III-C): feature elimination, SMOTE and an ensemble of neural networks.
"""

import logging
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Calibrator, Floats
from churn_engine.evaluation.splits import NO_FOLD, fold_shares, id_draws, known_clients, scoring_folds
from churn_engine.features.encoding import Encoder
from churn_engine.reports.churn import CrmReport, Evaluation
from churn_engine.schema import Column, JsonFile, Strict
from churn_engine.settings import Settings
from churn_engine.stage import CRM, Inputs, Trained
from churn_engine.triad.card import results_table
from churn_engine.triad.estimator import Integers
from churn_engine.triad.judging import curves, judged
from churn_engine.triad.problem import Problem, Trial, with_signals
from churn_engine.triad.stage import decided
from churn_engine.wording import escaped, listed

log = logging.getLogger(__name__)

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

CARD = f"""\
# {CRM.name}

The churn probability of this run comes from the CRM network, and so do the predicted leavers and the tiers. Segments,
agent scores and reasons still describe TRIAD, whose probability is not the one shown.

Recursive feature elimination keeps at most {MOST_INPUTS} inputs, SMOTE balances the training rows, and {N_NETWORKS}
neural networks are averaged. All three steps are fitted inside each training fold. SMOTE inflates probabilities, so
they are recalibrated on held-out rows, which are real and not resampled. A client is scored by networks that never saw
their outcome."""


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


class CrossFitted(Strict):
    """An ensemble for each fold, fitted without it, and one calibration of them all."""

    ensembles: tuple[Ensemble, ...]
    calibrator: Calibrator = Calibrator()

    @classmethod
    def fit(cls, problem: Problem, outcome: pd.Series, folds: Integers) -> Self:
        values, seed = problem.features.values, problem.settings.seed
        ensembles: list[Ensemble] = []
        for number in range(folds.max() + 1):
            log.info("Fitting the CRM network, fold %d of %d", number + 1, folds.max() + 1)
            decay = ensembles[0].decay if ensembles else None  # one calibration needs one scale of log-odds
            ensembles.append(Ensemble.fit(values, outcome[folds != number].dropna(), problem.client_ids, seed, decay))
        held = outcome.notna().to_numpy() & (folds != NO_FOLD)
        log_odds = cls(ensembles=tuple(ensembles)).log_odds(values[held], folds[held])
        return cls(ensembles=tuple(ensembles), calibrator=Calibrator.fit(outcome[held], log_odds))

    def log_odds(self, values: pd.DataFrame, folds: Integers) -> Floats:
        """From each row's own fold, or the mean of all for a row with none."""
        total = np.zeros(len(values))
        for number, rows, share in fold_shares(folds, len(self.ensembles)):
            total[rows] += share * self.ensembles[number].log_odds(values.iloc[rows])
        return total

    def probability(self, values: pd.DataFrame, folds: Integers) -> Floats:
        return self.calibrator.probability(self.log_odds(values, folds))

    @property
    def inputs_used(self) -> list[str]:
        return sorted({term.feature for ensemble in self.ensembles for term in ensemble.encoder.terms})


class CrmStage(JsonFile):
    name: ClassVar[str] = "crm"
    columns: ClassVar[tuple[Column, ...]] = ()  # it overwrites those of the churn stage

    model: CrossFitted
    threshold: float
    seed: int
    known: list[float]  # a hash of each client that training saw
    known_folds: list[int] | None = None

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        problem = Problem.of(inputs, settings)
        values, trial = problem.features.values, problem.trial()
        model = CrossFitted.fit(problem, problem.outcome, problem.folds)
        probability = model.probability(values, problem.folds)
        tried = cls.trial_probability(problem, trial) if trial.by_time else probability
        (metrics,) = judged({CRM.name: tried}, problem, trial)
        probability[trial.test] = tried[trial.test]
        report = CrmReport(
            threshold=metrics.threshold,
            inputs={name: problem.features.described[name].title for name in model.inputs_used},
            evaluation=Evaluation(by_time=trial.by_time, description=_description(trial)),
            metrics=metrics,
            **curves(tried, problem, trial),
        )
        known = known_clients(problem.client_ids, settings.seed).tolist()
        folds = None if (known_folds := problem.known_folds) is None else known_folds.tolist()
        stage = cls(model=model, threshold=metrics.threshold, seed=settings.seed, known=known, known_folds=folds)
        scores = decided(pd.DataFrame({"churn_probability": probability}, values.index), stage.threshold)
        return Trained(stage, scores, report, _card(report, settings.simulation is not None))

    @staticmethod
    def trial_probability(problem: Problem, trial: Trial) -> Floats:
        return CrossFitted.fit(problem, trial.outcome, trial.folds).probability(problem.features.values, trial.folds)

    @property
    def inputs_used(self) -> list[str]:
        return self.model.inputs_used

    def score(self, inputs: Inputs) -> pd.DataFrame:
        values, client_ids = with_signals(inputs).values, inputs.features.keys["client_id"]
        folds = scoring_folds(client_ids, np.array(self.known), self.seed, self.known_folds)
        scores = pd.DataFrame({"churn_probability": self.model.probability(values, folds)}, values.index)
        return decided(scores, self.threshold)


def _description(trial: Trial) -> str:
    if trial.by_time:
        return (
            "On the same later months as TRIAD: half of the clients chose the calibration and the threshold, and the "
            "other half gave these figures. Today's scores come from a refit on all mature months."
        )
    return "Out of fold, on TRIAD's folds. The calibration and the threshold are chosen once, from these same scores."


def _card(report: CrmReport, simulated: bool) -> str:
    title = f"Results on {'simulated' if simulated else 'this'} data"
    results = results_table(title, [report.metrics], [report.evaluation.description])
    inputs = f"Kept in at least one fold: {escaped(listed(report.inputs.values()))}."
    return "\n\n".join([CARD, "## Results", results.markdown(), "## Inputs", inputs]) + "\n"
