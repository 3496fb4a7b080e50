"""The scores and outcomes of a bank that has grown since its run, part by part.

Where the label has no date, each client's earlier score is kept beside their new label, to be checked.
"""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Self

import pandas as pd

from churn_engine import pipeline
from churn_engine.cascade.examples import outflow_labels
from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.tables.rows import loose_ids
from churn_engine.evaluation.drift import LastMonths, Reference, last_months
from churn_engine.evaluation.splits import churn_outcome
from churn_engine.features.builder import FeatureBuilder
from churn_engine.partitions import own_rows, score_part
from churn_engine.pipeline import Scored
from churn_engine.schema import Column
from churn_engine.stage import Inputs
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.gate.values import has_lasting_ids
from churn_engine.workspace.run import Run
from churn_engine.workspace.tallies import ScoreTally

log = logging.getLogger(__name__)

SCORED_BEFORE, NEW_CLIENTS = "in the earlier table", "new in this table"

DRIFT_MONTHS = 2  # the latest, and the one before to compare it with
NO_FEATURES = FeatureBuilder(inputs=(), history=None)


def undated_label(run: Run) -> Column | None:
    if "churn" not in run.manifest.stages or run.reports.churn.horizon_months:
        return None
    return next(column for column in run.own_columns if column.role == "label")


def label_changes(label: Column, old: Bank, delivered: Bank) -> Counter[str]:
    """How many of the delivered clients have since `left` or `stayed`. Those of parts add up."""
    then, now = (_labels(bank.clients, label) for bank in (old, delivered))
    had_left, now = (then == 1).align(now, join="inner")
    return Counter(left=int((~had_left & (now == 1)).sum()), stayed=int((~had_left & (now == 0)).sum()))


@dataclass(frozen=True)
class FollowUp:
    label: Column
    has_lasting_ids: bool
    followed: pd.Index  # the loose ids of the clients whose delivered label tells how the forecast turned out

    @classmethod
    def of(cls, run: Run, label: Column, changes: Counter[str], delivered: Bank) -> Self:
        """If no one has left since, the labels are the old ones. If no one has stayed, they list the leavers alone."""
        if not has_lasting_ids(run):
            log.warning("The table has no client id, so its rows cannot be matched to earlier scores. Build with --id.")
        labelled = _labels(delivered.clients, label).dropna().index
        return cls(label, has_lasting_ids(run), labelled if changes["left"] and changes["stayed"] else labelled[:0])

    def scores(self, inputs: Inputs, stored: pd.DataFrame) -> pd.DataFrame:
        """The forecast is the earlier score of a client who had not left then, and today's of a new client."""
        ids, today = inputs.clients["client_id"], inputs.scores
        earlier = _last_rows(stored).reindex(ids).set_axis(ids.index)
        is_known = earlier["churn_probability"].notna()
        is_followed = self.followed.get_indexer(loose_ids(ids)) >= 0
        is_open = (flag_values(earlier[self.label.name], self.label) != 1) & is_followed
        forecast = earlier["churn_probability"].where(is_open).where(is_known, today["churn_probability"])
        cohort = is_known.map({True: SCORED_BEFORE, False: NEW_CLIENTS}).astype("str")
        is_checked = ~ids.duplicated(keep="last") & self.has_lasting_ids
        # A known client is scored by their own fold's models and a new one was never seen, so every label is held out.
        held_out = today["_churn_outcome"].notna() & self.has_lasting_ids
        checked = pd.DataFrame({"_churn_forecast": forecast, "_churn_cohort": cohort}).where(is_checked, axis=0)
        return checked.assign(_churn_held_out=held_out)


def _labels(rows: pd.DataFrame, label: Column) -> pd.Series:
    last = _last_rows(rows.reindex(columns=["client_id", label.name]).assign(client_id=loose_ids(rows["client_id"])))
    return flag_values(last[label.name], label)


def _last_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates("client_id", keep="last").set_index("client_id")


@dataclass(frozen=True)
class Rescorer:
    run: Run
    draft: Draft
    front: Bank
    references: list[Reference]
    follow_up: FollowUp | None
    delivered: pd.Index  # the loose ids of the delivery's clients

    @property
    def new_months(self) -> int:
        """How many months get new scores. The latest does, also when it is delivered again."""
        then, now = self.run.manifest.as_of, self.front.last_date
        return max(12 * (now.year - then.year) + now.month - then.month, 1) if then and now else 1

    def store(self, number: int) -> tuple[ScoreTally, LastMonths]:
        """Writes a part's scored rows. Features are built for its last months alone."""
        run, part = self.run, self.draft.inputs(number, self.front)
        recent = score_part(part, self.front, run.builder, run.stages, max(self.new_months, DRIFT_MONTHS))
        every = self._every_row(part, recent)
        recent = pipeline.with_scores(recent, every.scores.loc[recent.scores.index])
        tally = self.draft.store_scores(number, recent, every.rows, run.manifest.columns)
        if not run.manifest.has_history:  # the rows that were kept would hide a shift in the new ones
            is_delivered = self.delivered.get_indexer(loose_ids(recent.clients["client_id"])) >= 0
            recent = pipeline.rows_of(recent, pd.Series(is_delivered, recent.clients.index))
        scored = Scored(run.builder, {stage.name: stage for stage in run.stages}, recent)
        return tally, last_months(scored, self.references)

    def _every_row(self, part: Bank, recent: Inputs) -> Inputs:
        """Earlier months keep their scores, since today's models have seen those outcomes."""
        # Outcomes depend on how far the data reaches, so they too are found while the frontier is among the rows.
        inputs = pipeline.unscored(recent.bank, NO_FEATURES)
        is_earlier = ~pipeline.in_last_months(inputs.features.keys, self.new_months)
        inputs = own_rows(pipeline.with_scores(inputs, self._outcomes(inputs)), part, self.front)
        stored = self.run.table(self.run.scored_table, part.clients["client_id"].unique())
        earlier = inputs.features.keys[is_earlier[inputs.clients.index]]
        scores = recent.scores.drop(earlier.index, errors="ignore")
        if len(earlier):
            scores = pd.concat([_kept(stored, earlier, inputs.clients.columns), scores]).sort_index()
        inputs = pipeline.with_scores(inputs, scores.drop(columns=inputs.scores.columns, errors="ignore"))
        inputs = pipeline.with_scores(inputs, _still_held_out(inputs.scores))
        return pipeline.with_scores(inputs, self.follow_up.scores(inputs, stored)) if self.follow_up else inputs

    def _outcomes(self, inputs: Inputs) -> pd.DataFrame:
        manifest, outcomes = self.run.manifest, pd.DataFrame(index=inputs.clients.index)
        if "churn" in manifest.stages:
            outcomes["_churn_outcome"] = churn_outcome(inputs, manifest.settings.triad.horizon_months)
        if "cascade" in manifest.stages:
            labels = outflow_labels(inputs, manifest.settings.cascade)
            outcomes = outcomes.assign(_outflow_outcome=labels["outcome"], _outflow_amount=labels["amount"])
        return outcomes


def _kept(stored: pd.DataFrame, keys: pd.DataFrame, own_columns: pd.Index) -> pd.DataFrame:
    """A row that was added to an earlier month was given no score then, and gets none now."""
    scores = stored.set_index(list(keys)).drop(columns=own_columns, errors="ignore")
    wanted = pd.MultiIndex.from_frame(keys)
    if not wanted.isin(scores.index).all():
        nullable = {"b": "boolean", "i": "Int64"}
        scores = scores.astype({name: nullable.get(dtype.kind, dtype) for name, dtype in scores.dtypes.items()})
    return scores.reindex(wanted).set_axis(keys.index)


def _still_held_out(scores: pd.DataFrame) -> pd.DataFrame:
    """The marks of the test rows whose outcome is known."""
    marks = pd.DataFrame(index=scores.index)
    for outcome, mark in (("_churn_outcome", "_churn_held_out"), ("_outflow_outcome", "_outflow_held_out")):
        if outcome in scores:
            marks[mark] = scores.reindex(columns=[mark])[mark].isin([True]) & scores[outcome].notna()
    return marks
