"""The CRM network as the source of the churn probability, on the same rows, folds and months as TRIAD."""

import logging
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from churn_engine.churn_models import CRM
from churn_engine.evaluation.metrics import Calibrator, Floats
from churn_engine.evaluation.splits import NO_FOLD, fold_shares, known_clients, scoring_folds
from churn_engine.reports.churn import CrmReport, Evaluation
from churn_engine.schema import Column, Strict
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers.network import MOST_INPUTS, N_NETWORKS, Ensemble
from churn_engine.triad.estimator import Integers
from churn_engine.triad.judging import curves, judged
from churn_engine.triad.problem import Problem, Trial, with_signals
from churn_engine.triad.stage import decided
from churn_engine.triad.tables import results_table
from churn_engine.wording import escaped, listed

log = logging.getLogger(__name__)

CARD = f"""\
# {CRM.name}

The churn probability of this run comes from the CRM network, and so do the predicted leavers and the tiers. Segments,
agent scores and reasons still describe TRIAD, whose probability is not the one shown.

Recursive feature elimination keeps at most {MOST_INPUTS} inputs, SMOTE balances the training rows, and {N_NETWORKS}
neural networks are averaged. All three steps are fitted inside each training fold. SMOTE inflates probabilities, so
they are recalibrated on held-out rows, which are real and not resampled. A client is scored by networks that never saw
their outcome."""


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


class CrmStage(Strict):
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

    def save(self, folder: Path) -> None:
        (folder / "crm.json").write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "crm.json").read_bytes())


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
