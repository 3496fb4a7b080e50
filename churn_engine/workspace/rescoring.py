"""The scores and outcomes of a bank that has grown since its run, part by part."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Self

import pandas as pd

from churn_engine import pipeline
from churn_engine.cascade.labels import outflow_labels
from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.evaluation.drift import Drift, LastMonths, last_months
from churn_engine.evaluation.splits import churn_outcome
from churn_engine.features.builder import FeatureBuilder
from churn_engine.partitions import score_part
from churn_engine.pipeline import Scored
from churn_engine.stage import Inputs
from churn_engine.wording import counted
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.run import Run
from churn_engine.workspace.tallies import ScoreTally

log = logging.getLogger(__name__)

SCORED_BEFORE, NEW_CLIENTS = "in the earlier table", "new in this table"
DRIFT_MONTHS = 2  # the latest, and the one before to compare it with
NO_FEATURES = FeatureBuilder(inputs=(), history=None)


@dataclass(frozen=True)
class Rescorer:
    run: Run
    draft: Draft
    front: Bank
    drift: Drift
    new_months: int  # the latest month counts, also when it is delivered again
    labels_are_stale: bool

    @classmethod
    def of(cls, run: Run, draft: Draft, front: Bank, labels: Counter[str], drift: Drift) -> Self:
        """`labels` is the sum of each part's `label_changes`."""
        if _has_undated_label(run) and not _has_lasting_ids(run):
            log.warning("The table has no client id, so its rows cannot be matched to earlier scores. Build with --id.")
        elif front.label and labels["forgotten"]:
            message = "%s who had left now have a blank %s, so call lists include them."
            log.warning(message, counted(labels["forgotten"]), front.label.name)
        then, now = run.manifest.as_of, front.last_date
        added = 12 * (now.year - then.year) + now.month - then.month if then and now else 0
        # Where no one has left since, the labels are the old ones, and say nothing of the forecast.
        return cls(run, draft, front, drift, max(added, 1), labels["stayed"] > 0 and not labels["left"])

    def store(self, number: int) -> tuple[ScoreTally, LastMonths]:
        """Writes a part's scored rows. Features are built for its last months alone."""
        run, part = self.run, self.draft.inputs(number, self.front)
        recent = score_part(part, self.front, run.builder, run.stages, max(self.new_months, DRIFT_MONTHS))
        # Outcomes depend on how far the data reaches, so they too are found with the frontier among the rows.
        every = pipeline.unscored(recent.bank, NO_FEATURES)
        is_own, is_new = every.clients["client_id"].isin(part.clients["client_id"].unique()), self._is_new(every)
        inputs, outcomes, is_new = pipeline.rows_of(every, is_own), self._outcomes(every)[is_own], is_new[is_own]
        stored = run.table(run.scored_table, part.clients["client_id"].unique())
        scores = recent.scores[is_new[recent.scores.index]]
        if not is_new.all():
            kept = _kept(stored, inputs.features.keys[~is_new], inputs.clients.columns)
            scores = pd.concat([kept, scores]).sort_index()
        inputs = pipeline.with_scores(inputs, scores)
        inputs = pipeline.with_scores(inputs, self._marked(inputs, outcomes, stored, is_new))
        recent = pipeline.with_scores(recent, inputs.scores.loc[recent.scores.index])
        scored = Scored(run.builder, {stage.name: stage for stage in run.stages}, recent)
        tally = self.draft.store_scores(number, recent, inputs.rows, run.manifest.columns)
        return tally, last_months(scored, [item.reference for item in self.drift.items])

    def _is_new(self, inputs: Inputs) -> pd.Series:
        """Earlier months keep their scores, since today's models have seen those outcomes."""
        if not inputs.features.has_months:
            return pd.Series(True, inputs.clients.index)
        return pipeline.in_last_months(inputs.features.keys["month"], self.new_months)

    def _outcomes(self, inputs: Inputs) -> pd.DataFrame:
        manifest, outcomes = self.run.manifest, pd.DataFrame(index=inputs.clients.index)
        if "churn" in manifest.stages:
            outcomes["_churn_outcome"] = churn_outcome(inputs, manifest.settings.triad.horizon_months)
        if "cascade" in manifest.stages:
            labels = outflow_labels(inputs, manifest.settings.cascade)
            outcomes = outcomes.assign(_outflow_outcome=labels["outcome"], _outflow_amount=labels["amount"])
        return outcomes

    def _marked(self, inputs: Inputs, outcomes: pd.DataFrame, stored: pd.DataFrame, is_new: pd.Series) -> pd.DataFrame:
        """The outcomes, with the marks of the rows that are held out and the forecasts that they check."""
        for event in ("churn", "outflow"):
            if (outcome := outcomes.get(f"_{event}_outcome")) is not None:
                mark = f"_{event}_held_out"
                outcomes[mark] = inputs.scores.reindex(columns=[mark])[mark].isin([True]) & outcome.notna()
        if not _has_undated_label(self.run):
            return outcomes
        # A known client is scored by their own fold's models and a new one was never seen, so every label is held out.
        is_matched = _has_lasting_ids(self.run)
        is_checked = is_new & ~inputs.clients["client_id"].duplicated(keep="last") & is_matched
        forecasts = self._forecasts(inputs, stored.drop_duplicates("client_id", keep="last")).where(is_checked, axis=0)
        return forecasts.join(outcomes).assign(_churn_held_out=outcomes["_churn_outcome"].notna() & is_matched)

    def _forecasts(self, inputs: Inputs, stored: pd.DataFrame) -> pd.DataFrame:
        """For a label with no date: the earlier score of a client who had not left then, and today's of a new one."""
        label, earlier = inputs.bank.label, stored.set_index("client_id").reindex(inputs.clients["client_id"])
        assert label is not None
        earlier = earlier.set_axis(inputs.clients.index)
        is_known = earlier["churn_probability"].notna()
        is_open = (flag_values(earlier[label.name], label) != 1) & (not self.labels_are_stale)
        forecast = earlier["churn_probability"].where(is_open).where(is_known, inputs.scores["churn_probability"])
        cohort = is_known.map({True: SCORED_BEFORE, False: NEW_CLIENTS}).astype("str")
        return pd.DataFrame({"_churn_forecast": forecast, "_churn_cohort": cohort})


def label_changes(run: Run, old: Bank, new: Bank) -> Counter[str]:
    """Where the label has no date: how many clients have since `left` or `stayed`, and how many leavers are blank."""
    if old.label is None or not _has_undated_label(run):
        return Counter()
    lasts = (bank.clients.drop_duplicates("client_id", keep="last").set_index("client_id") for bank in (old, new))
    then, now = (flag_values(rows[old.label.name], old.label) for rows in lasts)
    had_left, now = (then == 1).align(now, join="inner")
    found = {"left": ~had_left & (now == 1), "stayed": ~had_left & (now == 0), "forgotten": had_left & now.isna()}
    return Counter({name: int(rows.sum()) for name, rows in found.items()})


def _kept(stored: pd.DataFrame, keys: pd.DataFrame, own_columns: pd.Index) -> pd.DataFrame:
    """A row that was added to an earlier month was given no score then, and gets none now."""
    scores = stored.set_index(list(keys)).drop(columns=own_columns, errors="ignore")
    wanted = pd.MultiIndex.from_frame(keys)
    if not wanted.isin(scores.index).all():
        nullable = {"b": "boolean", "i": "Int64"}
        scores = scores.astype({name: nullable.get(dtype.kind, dtype) for name, dtype in scores.dtypes.items()})
    return scores.reindex(wanted).set_axis(keys.index)


def _has_undated_label(run: Run) -> bool:
    return "churn" in run.manifest.stages and not run.report("churn")["horizon_months"]


def _has_lasting_ids(run: Run) -> bool:
    """A row's number names another client in another table."""
    columns = run.manifest.settings.columns
    return not columns or any(entry.role == "id" and not is_row_number_name(name) for name, entry in columns.items())
