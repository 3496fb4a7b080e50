"""Reading new files as a run's were read, and scoring them with its models."""

import logging
from pathlib import Path

import pandas as pd

from churn_engine import partitions
from churn_engine.data.bank import Bank
from churn_engine.data.load import Loaded, load_like
from churn_engine.data.tables.dating import Earlier
from churn_engine.features.rows import client_rows
from churn_engine.settings import Settings
from churn_engine.wording import listed
from churn_engine.workspace.run import LATEST, Run, input_table

log = logging.getLogger(__name__)


def load_for(run: Run, path: Path | None, today: Settings, earlier_ids: pd.Series | None = None) -> Loaded:
    """New files under a run's mapping and spellings. How they are written is up to today's `[tables]`."""
    settings = run.manifest.settings.model_copy(update={"tables": today.tables})
    spellings = {column.name: column.values for column in run.manifest.columns if column.values}
    table_columns = {name: list(table) for name, table in run.bank([]).tables.items()}
    dates = Earlier(run.table(LATEST, columns=dated)) if (dated := Earlier.columns(run.own_columns)) else None
    return load_like(path, settings, run.own_columns, spellings, table_columns, earlier_ids, dates)


def load_delivery(run: Run, path: Path | None, today: Settings) -> Loaded:
    """Files to add to a run, which may speak of its clients who have left."""
    parts = run.parts(input_table("clients"), ["client_id"])
    return load_for(run, path, today, pd.concat(part["client_id"].drop_duplicates() for part in parts))


def score_file(run: Run, path: Path, today: Settings) -> pd.DataFrame:
    """The export's columns for new rows."""
    bank = load_for(run, path, today).bank
    front = partitions.frontier(bank)
    starts = partitions.part_starts(bank.clients["client_id"], len(client_rows(bank)) / partitions.PART_ROWS)
    parts = (partitions.score_part(part, front, run.builder, run.stages, 1) for part in partitions.split(bank, starts))
    names = [column.name for column in run.manifest.columns]
    scores = partitions.in_order([part.rows.filter(names) for part in parts])
    _warn_of_gaps(run, bank)
    return scores


def _warn_of_gaps(run: Run, bank: Bank) -> None:
    """Scoring sees these files alone, where a refresh would add them to the run's."""
    lacking = [f"no {name} table" for name in run.bank([]).tables if name not in bank.tables]
    if run.manifest.has_history and not bank.clients.empty and client_rows(bank)["month"].nunique() == 1:
        lacking.append("no earlier months")
    if lacking:
        log.warning(
            "The scores rest on these files alone, which have %s. To use the run's too, refresh.", listed(lacking)
        )
