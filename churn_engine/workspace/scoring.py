"""Reading new files as a run's were read, and scoring them with its models."""

from pathlib import Path

import pandas as pd

from churn_engine import partitions
from churn_engine.data.load import Loaded, load_like
from churn_engine.features.rows import client_rows
from churn_engine.settings import Settings
from churn_engine.workspace.run import Run


def load_for(run: Run, path: Path | None, today: Settings) -> Loaded:
    """New files under a run's mapping and spellings. How they are written is up to today's `[tables]`."""
    settings = run.manifest.settings.model_copy(update={"tables": today.tables})
    spellings = {column.name: column.values for column in run.manifest.columns if column.values}
    table_columns = {name: list(table) for name, table in run.bank([]).tables.items()}
    return load_like(path, settings, run.own_columns, spellings, table_columns)


def score_file(run: Run, path: Path, today: Settings) -> pd.DataFrame:
    """The export's columns for new rows."""
    bank = load_for(run, path, today).bank
    front = partitions.frontier(bank)
    starts = partitions.part_starts(bank.clients["client_id"], len(client_rows(bank)) / partitions.PART_ROWS)
    parts = (partitions.score_part(part, front, run.builder, run.stages, 1) for part in partitions.split(bank, starts))
    names = [column.name for column in run.manifest.columns]
    return partitions.in_order([part.rows.filter(names) for part in parts])
