"""What the churn model learns from, and on which rows it is judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from churn_engine.errors import Unsupported
from churn_engine.evaluation.metrics import Rate
from churn_engine.evaluation.splits import (
    N_FOLDS,
    NO_FOLD,
    churn_outcome,
    has_dated_label,
    hash_folds,
    id_draws,
    month_span,
    time_split,
)
from churn_engine.features.family import positions
from churn_engine.features.table import Feature, Features
from churn_engine.schema import Meaning
from churn_engine.settings import Settings
from churn_engine.stage import Inputs
from churn_engine.triad import copies
from churn_engine.triad.boosted import BoostedTriad
from churn_engine.triad.estimator import FEWEST_PER_CLASS, Integers, Triad, require_both_classes
from churn_engine.triad.paper import PaperTriad
from churn_engine.wording import counted

FORMS: dict[str, type[Triad]] = {"boosted": BoostedTriad, "paper": PaperTriad}
SIGNALS = {
    "literacy_score": Feature(title="financial literacy score", domain="behavioral", column="literacy_score"),
    "voice_emotion": Feature(title="voice emotion", domain="media", column="voice_emotion"),
}
PAPER_SEGMENTS: tuple[Meaning, ...] = ("risk_profile", "income", "age")
OTHER_SEGMENTS: tuple[Meaning, ...] = ("tenure", "balance", "products")
MOST_JUDGED_MONTHS = 50_000  # with more, fitting the baselines for every fold takes longer than TRIAD does
COPIES_NOTE = (
    "The inputs and outcome of {} repeat or blend other clients', as after oversampling. Such copies are scored "
    "with their original, and count once in training and in every figure of the model."
)

SURVEY_GAP_ERRORS = 3

SURVEY_CAUTION = (
    "Literacy is not an input of the churn model: leavers and stayers were not surveyed alike, so a survey result "
    "would give away who left. It still counts towards the risk tier."
)


def with_signals(inputs: Inputs) -> Features:
    """The features, with literacy and voice. A signal that the scores lack is blank."""
    signals = inputs.scores.reindex(columns=list(SIGNALS))
    voice = signals["voice_emotion"].astype("category").cat.set_categories(["negative", "positive"])
    values = pd.DataFrame({"literacy_score": signals["literacy_score"].astype("float32"), "voice_emotion": voice})
    return inputs.features.joined(values, SIGNALS)


@dataclass(frozen=True)
class Trial:
    """A model fits on `outcome` by `folds`, takes its threshold from `tuning`, and is judged on `test`."""

    outcome: pd.Series
    folds: Integers
    tuning: NDArray[np.bool_]
    test: NDArray[np.bool_]
    by_time: bool
    description: str


@dataclass(frozen=True)
class Problem:
    features: Features
    outcome: pd.Series
    horizon_months: int | None  # None where the label has no date
    segment_by: list[str]
    settings: Settings
    cautions: list[str]
    originals: pd.Series  # by the id of each client who is a copy

    @classmethod
    def of(cls, inputs: Inputs, settings: Settings) -> "Problem":
        originals = copies.originals(inputs.bank)
        is_copy = positions(inputs.features.keys["client_id"], originals.index) >= 0
        outcome = churn_outcome(inputs, settings.triad.horizon_months).mask(is_copy)
        horizon = settings.triad.horizon_months if has_dated_label(inputs) else None
        if horizon and outcome.isna().all():
            raise Unsupported(
                f"No month has {horizon} later months in which to see who left. "
                "Add history, or lower horizon_months under [triad] in workspace.toml."
            )
        client_outcomes = pd.concat([inputs.features.keys["client_id"], outcome], axis=1).drop_duplicates()
        require_both_classes(client_outcomes.iloc[:, 1], FEWEST_PER_CLASS)
        barred, cautions = (set[str](), []) if horizon else _leaks(inputs, outcome)
        if len(originals):
            cautions.append(COPIES_NOTE.format(counted(len(originals))))
        features = _usable_features(inputs, settings, outcome.notna(), barred)
        return cls(features, outcome, horizon, _segment_columns(inputs, features), settings, cautions, originals)

    @property
    def client_ids(self) -> pd.Series:
        return self.features.keys["client_id"]

    @cached_property
    def folds(self) -> Integers:
        """A copy is in its original's fold, so that no model that scores it has seen its outcome."""
        ids = self.client_ids.map(self.originals).fillna(self.client_ids) if len(self.originals) else self.client_ids
        return hash_folds(ids, N_FOLDS, self.settings.seed)

    @property
    def known_folds(self) -> Integers | None:
        """In the order of `known_clients`, where the ids alone do not give them."""
        _, first_rows = np.unique(id_draws(self.client_ids, self.settings.seed, "known"), return_index=True)
        return self.folds[first_rows] if len(self.originals) else None

    def estimator(self, form: str) -> Triad:
        domains = {name: feature.domain for name, feature in self.features.described.items()}
        derived = [name for name, feature in self.features.described.items() if feature.history]
        return FORMS[form](domains, self.segment_by, self.settings.triad.segments, self.settings.seed, derived)

    def trial(self) -> Trial:
        """On later months where the history allows it, else out of fold."""
        description = (
            f"Out of fold: clients fall into {N_FOLDS} folds by a hash of their id, and each is scored by agents "
            "that were fitted on the other folds. The fusion weights, the number of trees and the threshold are "
            "chosen once, from these same out-of-fold scores."
        )
        if self.horizon_months:
            try:
                return self._trial_by_time(self.horizon_months)
            except Unsupported as reason:
                description += f" The model was not tested on later months, which may flatter it. {reason}"
        judged = self.outcome.notna().to_numpy()
        if self.horizon_months and judged.sum() > MOST_JUDGED_MONTHS:
            judged = judged & (self.folds == 0)
            description += " With this many rows, the threshold and the figures are those of the first fold."
        return Trial(self.outcome, self.folds, judged, judged, by_time=False, description=description)

    def _trial_by_time(self, horizon: int) -> Trial:
        split = time_split(self.features.keys, self.outcome.notna(), horizon, self.settings.seed)
        if any(
            self.outcome[part].eq(side).sum() < FEWEST_PER_CLASS for part in vars(split).values() for side in (0, 1)
        ):
            raise Unsupported("The training or the test months have too few leavers, or too few who stayed.")
        months, later = self.features.keys["month"], split.validation | split.test
        description = (
            f"On later months: trained on {month_span(months[split.train])}, then a buffer of {horizon} months, then "
            f"{month_span(months[later])}, where half of the clients chose the fusion weights, the number of trees "
            "and the threshold, and the other half gave these figures. Today's scores come from a refit on all mature "
            "months."
        )
        outcome, folds = self.outcome.where(split.train | split.validation), np.where(later, 0, NO_FOLD)
        tuning, test = split.validation.to_numpy(), split.test.to_numpy()
        return Trial(outcome, folds, tuning, test, by_time=True, description=description)


def _usable_features(inputs: Inputs, settings: Settings, labelled: pd.Series, barred: set[str]) -> Features:
    if inputs.features.has_months and not has_dated_label(inputs):
        # What came after a client left would give the label away.
        features = inputs.features.only(lambda feature: not feature.history)
    else:
        features = with_signals(inputs) if settings.tiers.hybrid_fusion else inputs.features
    if not settings.triad.use_age:
        barred = barred | inputs.bank.age_columns
    described = {
        name: feature
        for name, feature in sorted(features.described.items())
        if feature.column not in barred and _varies(features.values[name][labelled])
    }
    if not described:
        raise Unsupported("The churn model needs at least one input column whose values differ between clients.")
    return Features(features.keys, features.values[list(described)], described)


def _varies(values: pd.Series) -> bool:
    return bool(values.notna().any() and values.ne(values.iloc[0]).any())


def _segment_columns(inputs: Inputs, features: Features) -> list[str]:
    """The paper's risk profile, income and age, made up to two with what else describes the relationship."""

    def meaning(meanings: tuple[Meaning, ...]) -> list[str]:
        columns = filter(None, map(inputs.bank.meaning, meanings))
        return [column.name for column in columns if column.name in features.described]

    chosen = meaning(PAPER_SEGMENTS)
    if len(chosen) >= 2:
        return chosen
    numbers = features.values.filter([column.name for column in inputs.bank.columns]).select_dtypes("number")
    distinct = numbers.nunique().sort_index().sort_values(ascending=False, kind="stable")
    return list(dict.fromkeys([*chosen, *meaning(OTHER_SEGMENTS), *distinct.index, *features.described]))[:2]


def _leaks(inputs: Inputs, outcome: pd.Series) -> tuple[set[str], list[str]]:
    """The signals that would give away a label that has no date, and what the user should be told."""
    barred, cautions = {"voice_emotion"}, []  # those who left long ago have made no recent call
    if _survey_betrays(inputs, outcome):
        barred.add("literacy_score")
        cautions.append(SURVEY_CAUTION)
    return barred, cautions


def _survey_betrays(inputs: Inputs, outcome: pd.Series) -> bool:
    """As where only those who stayed could be asked. A model can tell an answer from an estimate by its value."""
    if inputs.bank.literacy is None or "literacy_score" not in inputs.scores:
        return False
    client_ids = inputs.features.keys["client_id"]
    surveyed = client_ids.isin(inputs.bank.literacy.dropna(subset="score")["client_id"])
    left, stayed = (Rate.of(surveyed[outcome == side], client_ids[outcome == side]) for side in (1, 0))
    return abs(left.errors_above(stayed)) > SURVEY_GAP_ERRORS
