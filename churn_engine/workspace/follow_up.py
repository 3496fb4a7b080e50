"""Where the label has no date, a refresh keeps each client's earlier score beside their new label, to be checked."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.tables.linking import loose_ids
from churn_engine.schema import Column
from churn_engine.stage import Inputs
from churn_engine.workspace.gate.identity import has_lasting_ids
from churn_engine.workspace.run import Run

log = logging.getLogger(__name__)

SCORED_BEFORE, NEW_CLIENTS = "in the earlier table", "new in this table"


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
