"""TRIAD as a stage of the pipeline."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from churn_engine.boosting import most_threads
from churn_engine.evaluation.metrics import Floats
from churn_engine.evaluation.splits import known_clients, scoring_folds
from churn_engine.features.table import Feature, Features
from churn_engine.schema import DOMAINS, Column, JsonFile, score_column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.triad.card import NO_SKILL, churn_card
from churn_engine.triad.estimator import Integers, Parts, Triad
from churn_engine.triad.fusion import segment_name
from churn_engine.triad.problem import FORMS, Problem, Trial, with_signals
from churn_engine.triad.report import churn_report
from churn_engine.triad.terms import TERM_TITLES

log = logging.getLogger(__name__)

QUANTILES = np.linspace(0, 1, 21)
COLUMNS = (
    score_column(
        "churn_probability",
        "number",
        "The predicted chance of leaving, from a model that never saw this client's outcome.",
        unit="rate",
    ),
    score_column(
        "churn_predicted",
        "flag",
        "1 where the churn probability is over the threshold that gave the best F1 in validation.",
        title="predicted to leave",
        yes=(1,),
    ),
    score_column(
        "segment",
        "category",
        "A group of similar clients, with its own weights for the three agents.",
        aliases=("cluster",),
    ),
    *(
        score_column(
            f"p_{domain}",
            "number",
            f"The chance of leaving as the {TERM_TITLES[domain]} sees it; blank if that agent has no inputs.",
            title=f"{TERM_TITLES[domain]} score",
            unit="rate",
        )
        for domain in DOMAINS
    ),
)


class Facts(JsonFile):
    """What scoring and explaining need beside the estimator."""

    name: ClassVar[str] = "facts"

    form: str
    seed: int
    threshold: float
    segment_by: list[str]
    described: dict[str, Feature]  # every input offered to the model, also those screened out
    quantiles: dict[str, list[float]]  # of each numeric column, from its least to its greatest in training


@dataclass(frozen=True)
class ChurnStage:
    name: ClassVar[str] = "churn"
    columns: ClassVar[tuple[Column, ...]] = COLUMNS

    model: Triad
    facts: Facts
    known: Floats  # a hash of each client that training saw
    known_folds: Integers | None = None

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        problem, form = Problem.of(inputs, settings), settings.triad.form
        values, trial = problem.features.values, problem.trial()
        with threadpool_limits(most_threads(values.size)):
            model = problem.estimator(form).fit(values, problem.outcome, problem.folds)
            parts = model.parts(values, problem.folds)
            scores = _scores(model, parts)
            tried = trial_scores(problem, trial, form) if trial.by_time else scores
            report = churn_report(problem, trial, model, parts, tried)
        log.info("The churn model's held-out ROC-AUC is %.3f, where chance gives 0.5", report.metrics.roc_auc)
        for caution in problem.cautions:
            log.warning(caution)
        if report.lacks_skill:
            log.warning(NO_SKILL)
        # The test rows keep the scores that were judged, so that the report can be checked against them.
        scores.loc[trial.test] = tried.loc[trial.test]
        scores = decided(scores, report.threshold).assign(_churn_outcome=problem.outcome, _churn_held_out=trial.test)

        own_columns = [name for name, feature in problem.features.described.items() if feature.column == name]
        numbers = values.loc[problem.outcome.notna(), own_columns].select_dtypes("number")
        facts = Facts(
            form=form,
            seed=settings.seed,
            threshold=report.threshold,
            segment_by=problem.segment_by,
            described=dict(problem.features.described),
            quantiles={name: column.quantile(QUANTILES, "nearest").tolist() for name, column in numbers.items()},
        )
        stage = cls(model, facts, known_clients(problem.client_ids, settings.seed), problem.known_folds)
        return Trained(stage, scores, report, churn_card(report, settings.simulation is not None))

    @staticmethod
    def trial_probability(problem: Problem, trial: Trial) -> Floats:
        return np.asarray(trial_scores(problem, trial, problem.settings.triad.form)["churn_probability"])

    @property
    def inputs_used(self) -> list[str]:
        return self.model.inputs_used_

    def rows(self, inputs: Inputs) -> tuple[Features, Integers]:
        """These rows' inputs, and the fold of each client that training saw."""
        return with_signals(inputs), scoring_folds(
            inputs.features.keys["client_id"], self.known, self.facts.seed, self.known_folds
        )

    def score(self, inputs: Inputs) -> pd.DataFrame:
        features, folds = self.rows(inputs)
        return decided(_scores(self.model, self.model.parts(features.values, folds)), self.facts.threshold)

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        self.facts.save(folder)
        np.save(folder / "known.npy", self.known)
        if self.known_folds is not None:
            np.save(folder / "folds.npy", self.known_folds)

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = Facts.load(folder)
        domains = {name: feature.domain for name, feature in facts.described.items()}
        model = FORMS[facts.form].load(folder, domains=domains, segment_by=facts.segment_by, random_state=facts.seed)
        folds = np.load(folder / "folds.npy") if (folder / "folds.npy").exists() else None
        return cls(model, facts, np.load(folder / "known.npy"), folds)


def trial_scores(problem: Problem, trial: Trial, form: str) -> pd.DataFrame:
    """The scores of a model fitted for the trial alone. Those of its tuning and test rows are held out."""
    values = problem.features.values
    model = problem.estimator(form).fit(values, trial.outcome, trial.folds)
    return _scores(model, model.parts(values, trial.folds))


def _scores(model: Triad, parts: Parts) -> pd.DataFrame:
    agents = model.agent_probabilities(parts.outputs).reindex(columns=list(DOMAINS)).add_prefix("p_")
    names = np.array([segment_name(number) for number in range(len(model.fitted_.fusion.intercepts))])
    return agents.assign(churn_probability=parts.probability, segment=names[parts.segment])


def decided(scores: pd.DataFrame, threshold: float) -> pd.DataFrame:
    flagged = scores["churn_probability"] > threshold
    return scores.assign(churn_predicted=flagged.astype(int), _churn_threshold=threshold)
