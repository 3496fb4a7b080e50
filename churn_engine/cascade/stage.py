"""The fragmentation cascade as a stage of the pipeline."""

import math
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from churn_engine.cascade.examples import Examples, outflow_labels, require_outflows
from churn_engine.cascade.model import Cascade
from churn_engine.cascade.outflows import usual_spellings
from churn_engine.cascade.report import cascade_card, cascade_report
from churn_engine.cascade.scores import COLUMNS
from churn_engine.cascade.training import Parts, refit, run_trial
from churn_engine.evaluation.metrics import f1_threshold
from churn_engine.evaluation.splits import time_split
from churn_engine.schema import Column, JsonFile
from churn_engine.settings import Settings
from churn_engine.stage import Inputs, Trained


class CascadeStage(JsonFile):
    name: ClassVar[str] = "cascade"
    columns: ClassVar[tuple[Column, ...]] = COLUMNS

    cascade: Cascade
    threshold: float
    spellings: dict[str, str]

    @classmethod
    def train(cls, inputs: Inputs, settings: Settings) -> Trained[Self]:
        keys, values, days = inputs.features.keys, inputs.features.values, settings.cascade.horizon_days
        require_outflows(inputs, settings.cascade)
        labels = outflow_labels(inputs, settings.cascade)
        split = time_split(keys, labels["outcome"].notna(), math.ceil(days / 30), settings.seed)
        examples = Examples.of(inputs, labels, settings.seed)
        parts = Parts.of(examples, split)
        trial = run_trial(parts, settings.cascade.search_trials)
        threshold = f1_threshold(parts.validation.label("outcome"), trial.cascade.risk.probabilities(parts.validation))
        tested = trial.cascade.without_choices().predict(examples.features, parts.test.rows)
        report = cascade_report(trial, parts, tested, inputs.features, threshold, days)

        latest = keys["month"] == keys["month"].max()
        today, past = refit(examples, trial, ~latest & ~split.test)
        spellings = usual_spellings(inputs.bank.tables["transactions"]["institution"], settings.cascade)
        stage = cls(cascade=today, threshold=threshold, spellings=spellings)
        # Test rows keep the scores that the report measures.
        scores = pd.concat([stage._latest(values, latest), tested, past]).sort_index()
        scores = scores.assign(
            _outflow_threshold=threshold,
            _outflow_outcome=labels["outcome"],
            _outflow_amount=labels["amount"],
            _outflow_held_out=split.test,
        )
        return Trained(stage, scores, report, cascade_card(report))

    def score(self, inputs: Inputs) -> pd.DataFrame:
        """As in training, only the latest month gets a product and a destination, which cost most."""
        values, months = inputs.features.values, inputs.features.keys["month"]
        latest = months == months.max()
        scores = self._latest(values, latest)
        if not latest.all():
            past = self.cascade.without_choices().predict(values, np.flatnonzero(~latest))
            scores = pd.concat([scores, past]).loc[values.index]
        return scores.assign(_outflow_threshold=self.threshold)

    def _latest(self, values: pd.DataFrame, latest: pd.Series) -> pd.DataFrame:
        return self.cascade.predict(values, np.flatnonzero(latest), self.spellings)
