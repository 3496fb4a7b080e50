"""Where the label has no date, a refresh keeps each client's earlier score beside their new label, to be checked."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Self

import pandas as pd

from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.schema import Column
from churn_engine.stage import Inputs
from churn_engine.wording import counted
from churn_engine.workspace.run import Run

log = logging.getLogger(__name__)

SCORED_BEFORE, NEW_CLIENTS = "in the earlier table", "new in this table"


def undated_label(run: Run) -> Column | None:
    if "churn" not in run.manifest.stages or run.report("churn")["horizon_months"]:
        return None
    return next(column for column in run.own_columns if column.role == "label")


def label_changes(label: Column, old: Bank, new: Bank) -> Counter[str]:
    """How many clients have since `left` or `stayed`, and how many leavers are `forgotten`. Those of parts add up."""
    then, now = (flag_values(_last_rows(bank.clients)[label.name], label) for bank in (old, new))
    had_left, now = (then == 1).align(now, join="inner")
    found = {"left": ~had_left & (now == 1), "stayed": ~had_left & (now == 0), "forgotten": had_left & now.isna()}
    return Counter({name: int(rows.sum()) for name, rows in found.items()})


@dataclass(frozen=True)
class FollowUp:
    label: Column
    has_lasting_ids: bool
    has_old_labels: bool  # no one has left since, so the labels say nothing of the forecast

    @classmethod
    def of(cls, run: Run, label: Column, changes: Counter[str]) -> Self:
        """Warns of what stands in its way."""
        columns = run.manifest.settings.columns
        has_ids = not columns or any(c.role == "id" and not is_row_number_name(name) for name, c in columns.items())
        if not has_ids:
            log.warning("The table has no client id, so its rows cannot be matched to earlier scores. Build with --id.")
        elif forgotten := changes["forgotten"]:
            log.warning(
                "%s who had left now have a blank %s, so call lists include them.", counted(forgotten), label.name
            )
        return cls(label, has_ids, changes["stayed"] > 0 and not changes["left"])

    def scores(self, inputs: Inputs, stored: pd.DataFrame) -> pd.DataFrame:
        """The forecast is the earlier score of a client who had not left then, and today's of a new client."""
        ids, today = inputs.clients["client_id"], inputs.scores
        earlier = _last_rows(stored).reindex(ids).set_axis(ids.index)
        is_known = earlier["churn_probability"].notna()
        is_open = (flag_values(earlier[self.label.name], self.label) != 1) & (not self.has_old_labels)
        forecast = earlier["churn_probability"].where(is_open).where(is_known, today["churn_probability"])
        cohort = is_known.map({True: SCORED_BEFORE, False: NEW_CLIENTS}).astype("str")
        is_checked = ~ids.duplicated(keep="last") & self.has_lasting_ids
        # A known client is scored by their own fold's models and a new one was never seen, so every label is held out.
        held_out = today["_churn_outcome"].notna() & self.has_lasting_ids
        checked = pd.DataFrame({"_churn_forecast": forecast, "_churn_cohort": cohort}).where(is_checked, axis=0)
        return checked.assign(_churn_held_out=held_out)


def _last_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates("client_id", keep="last").set_index("client_id")
