"""The scores and outcomes of a bank that has grown since its run."""

import logging

import pandas as pd

from churn_engine import pipeline
from churn_engine.cascade.labels import outflow_labels
from churn_engine.data.bank import Bank, flag_values
from churn_engine.data.mapping.id_and_month import is_row_number_name
from churn_engine.evaluation.splits import churn_outcome
from churn_engine.stage import Inputs
from churn_engine.wording import counted
from churn_engine.workspace.run import HISTORY, LATEST, Run

log = logging.getLogger(__name__)

SCORED_BEFORE, NEW_CLIENTS = "in the earlier table", "new in this table"


def rescored(run: Run, bank: Bank) -> Inputs:
    """Every row of the bank. Earlier months keep their scores, since today's models have seen those outcomes."""
    inputs = pipeline.unscored(bank, run.builder)
    stored = run.table(HISTORY if run.manifest.has_history else LATEST)
    keys, is_new = inputs.features.keys, pd.Series(True, inputs.clients.index)
    if inputs.features.has_months:
        is_new = (keys["month"] > stored["month"].max()) | (keys["month"] == keys["month"].max())
    scores = pipeline.score(pipeline.rows_of(inputs, is_new), map(run.stage, run.manifest.stages)).scores
    if not is_new.all():
        scores = pd.concat([_kept(stored, keys[~is_new], inputs.clients.columns), scores]).sort_index()
    inputs = pipeline.with_scores(inputs, scores)
    if "churn" in run.manifest.stages:
        inputs = pipeline.with_scores(inputs, _churn_outcomes(run, inputs, stored, is_new))
    if "cascade" in run.manifest.stages:
        labels = outflow_labels(inputs, run.manifest.settings.cascade)
        outcomes = {"_outflow_outcome": labels["outcome"], "_outflow_amount": labels["amount"]}
        held_out = _still_held_out(inputs, "_outflow_held_out", labels["outcome"])
        inputs = pipeline.with_scores(inputs, pd.DataFrame({**outcomes, "_outflow_held_out": held_out}))
    return inputs


def _kept(stored: pd.DataFrame, keys: pd.DataFrame, own_columns: pd.Index) -> pd.DataFrame:
    """A row that was added to an earlier month was given no score then, and gets none now."""
    scores = stored.set_index(list(keys)).drop(columns=own_columns, errors="ignore")
    wanted = pd.MultiIndex.from_frame(keys)
    if not wanted.isin(scores.index).all():
        nullable = {"b": "boolean", "i": "Int64"}
        scores = scores.astype({name: nullable.get(dtype.kind, dtype) for name, dtype in scores.dtypes.items()})
    return scores.reindex(wanted).set_axis(keys.index)


def _still_held_out(inputs: Inputs, name: str, outcome: pd.Series) -> pd.Series:
    return inputs.scores.reindex(columns=[name])[name].isin([True]) & outcome.notna()


def _churn_outcomes(run: Run, inputs: Inputs, stored: pd.DataFrame, is_new: pd.Series) -> pd.DataFrame:
    outcome = churn_outcome(inputs, run.manifest.settings.triad.horizon_months)
    if run.report("churn")["horizon_months"]:
        held_out = _still_held_out(inputs, "_churn_held_out", outcome)
        return pd.DataFrame({"_churn_outcome": outcome, "_churn_held_out": held_out})
    # A known client is scored by their own fold's models, and a new one was never seen, so every label is held out.
    held_out = outcome.notna() & _has_lasting_ids(run)
    forecasts = _forecasts(run, inputs, stored.drop_duplicates("client_id", keep="last"), outcome)
    is_checked = is_new & ~inputs.clients["client_id"].duplicated(keep="last") & _has_lasting_ids(run)
    return forecasts.where(is_checked, axis=0).assign(_churn_outcome=outcome, _churn_held_out=held_out)


def _has_lasting_ids(run: Run) -> bool:
    """A row's number names another client in another table."""
    columns = run.manifest.settings.columns
    return not columns or any(entry.role == "id" and not is_row_number_name(name) for name, entry in columns.items())


def _forecasts(run: Run, inputs: Inputs, stored: pd.DataFrame, outcome: pd.Series) -> pd.DataFrame:
    """For a label with no date: the earlier score of a client who had not left then, and today's of a new client."""
    label, earlier = inputs.bank.label, stored.set_index("client_id").reindex(inputs.clients["client_id"])
    assert label is not None
    earlier = earlier.set_axis(outcome.index)
    is_known, had_left = earlier["churn_probability"].notna(), flag_values(earlier[label.name], label) == 1
    if not _has_lasting_ids(run):
        log.warning("The table has no client id, so its rows cannot be matched to earlier scores. Build with --id.")
    elif forgotten := inputs.clients["client_id"][had_left & inputs.clients[label.name].isna()].nunique():
        log.warning("%s who had left now have a blank %s, so call lists include them.", counted(forgotten), label.name)
    # Where no one has left since, the labels are the old ones, and say nothing of the forecast.
    is_open = is_known & ~had_left
    is_open &= (outcome[is_open] == 1).any() or outcome[is_open].isna().all()
    forecast = earlier["churn_probability"].where(is_open).where(is_known, inputs.scores["churn_probability"])
    cohort = is_known.map({True: SCORED_BEFORE, False: NEW_CLIENTS})
    return pd.DataFrame({"_churn_forecast": forecast, "_churn_cohort": cohort})
