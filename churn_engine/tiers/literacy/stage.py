"""A literacy score for every client, from the few who were surveyed."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from churn_engine.errors import Unsupported
from churn_engine.evaluation.splits import N_FOLDS, NO_FOLD, batches, hash_folds
from churn_engine.features.table import Features
from churn_engine.reports.tiers import LiteracyReport
from churn_engine.schema import Column, JsonFile, score_column
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained
from churn_engine.tiers.literacy import survey
from churn_engine.tiers.literacy.card import FEWEST_ANSWERS, literacy_card
from churn_engine.tiers.literacy.learners import Estimator, Validated, validate

log = logging.getLogger(__name__)


class LiteracyModel(JsonFile):
    name: ClassVar[str] = "literacy"

    scale: survey.Scale
    estimator: Estimator | None


@dataclass(frozen=True)
class LiteracyStage:
    """It keeps the answers, so that a surveyed client keeps their score in a file that comes without the survey."""

    name: ClassVar[str] = "literacy"
    columns: ClassVar[tuple[Column, ...]] = (
        score_column(
            "literacy_score",
            "number",
            "From 0 to 1: the client's own survey result, or else an estimate from those who were surveyed.",
            title="financial literacy score",
            aliases=("literacy", "financial literacy"),
        ),
    )

    fitted: LiteracyModel
    answers: pd.DataFrame

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        table, keys = inputs.bank.literacy, inputs.features.keys
        if table is None:
            raise Unsupported("Literacy scores need a literacy table, with client_id and score for those surveyed.")
        scale = survey.Scale.of(table)
        answers = survey.answers_of(table, scale)
        surveyed = survey.surveyed_scores(answers, keys)
        estimates, latest = _estimates_over_time(_allowed(inputs, settings), answers, surveyed, settings.seed)
        scores = _scores(surveyed, estimates)
        threshold = survey.literacy_threshold(table, settings.tiers)
        report = LiteracyReport(
            scale=scale.model_dump(),
            threshold=threshold,
            surveyed_clients=answers["client_id"].nunique(),
            undated_answers=int(answers["month"].isna().sum()) if inputs.features.has_months else 0,
            validation=latest.report(threshold) if latest else None,
        )
        stage = cls(LiteracyModel(scale=scale, estimator=latest.estimator if latest else None), answers)
        return Trained(stage, scores, report, literacy_card(report))

    def score(self, inputs: Inputs) -> pd.DataFrame:
        answers, estimator = self.answers, self.fitted.estimator
        if inputs.bank.literacy is not None:
            answers = pd.concat([answers, survey.answers_of(inputs.bank.literacy, self.fitted.scale)])
        values = inputs.features.values
        estimates = pd.Series(estimator.predict(values) if estimator else np.nan, values.index)
        return _scores(survey.surveyed_scores(answers, inputs.features.keys), estimates)

    def save(self, folder: Path) -> None:
        self.fitted.save(folder)
        self.answers.to_parquet(folder / "answers.parquet", index=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(LiteracyModel.load(folder), pd.read_parquet(folder / "answers.parquet"))


def _scores(surveyed: pd.Series, estimates: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"literacy_score": surveyed.fillna(estimates), "_literacy_surveyed": surveyed.notna()})


def _allowed(inputs: Inputs, settings: Settings) -> Features:
    """Where age is kept from the churn model, it must not reach it by way of literacy."""
    ages = set() if settings.triad.use_age else inputs.bank.age_columns
    return inputs.features.only(lambda feature: feature.column not in ages) if ages else inputs.features


def _estimates_over_time(
    features: Features, answers: pd.DataFrame, surveyed: pd.Series, seed: int
) -> tuple[pd.Series, Validated | None]:
    """Each month's estimates, from a model of the answers and features known by then; and the last such model."""
    keys, values = features.keys, features.values
    period, examples = survey.periods(keys), survey.examples(answers, keys)
    estimates, validated = pd.Series(np.nan, keys.index), None
    for start, end in _model_lives(examples):
        known = examples[examples["period"] <= start].drop_duplicates("client_id", keep="last")
        log.info("Learning literacy from %d surveyed clients", len(known))
        taught = keys["client_id"].isin(known["client_id"])
        validated = validate(values.loc[known["row"]], known, values[(period == start) & ~taught], seed)
        if validated is None:
            continue
        wanted = period.between(start, end, inclusive="left") & surveyed.isna()
        # An undated answer must not reach its own client's past through the model either.
        fold = np.where(taught, hash_folds(keys["client_id"], N_FOLDS, seed), NO_FOLD)
        for number, estimator in {NO_FOLD: validated.estimator, **validated.without_fold}.items():
            for rows in batches(np.flatnonzero(wanted & (fold == number))):
                estimates.iloc[rows] = estimator.predict(values.iloc[rows])
    return estimates, validated


def _model_lives(examples: pd.DataFrame) -> Iterator[tuple[float, float]]:
    """The periods from and until which each model serves. One is fitted as the answers double, and after the last."""
    new_clients = (~examples["client_id"].duplicated()).groupby(examples["period"]).sum()
    starts: list[float] = []
    needed = FEWEST_ANSWERS
    for period, count in new_clients.cumsum().items():
        if count >= needed or (starts and period == new_clients.index[-1]):
            starts.append(period)
            needed = 2 * count
    return zip(starts, [*starts[1:], np.inf], strict=False)
