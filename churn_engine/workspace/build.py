"""Building a run from a user's files, and scoring new files with it."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from churn_engine import partitions, pipeline
from churn_engine.data.bank import Bank
from churn_engine.data.load import Loaded, load_bank, load_like
from churn_engine.data.report import DataReport
from churn_engine.data.simulator.settings import MARKER, Simulation
from churn_engine.evaluation.drift import drift_at_build
from churn_engine.features.rows import client_rows
from churn_engine.settings import Settings
from churn_engine.workspace import parts
from churn_engine.workspace.run import Run
from churn_engine.workspace.workspace import Workspace
from churn_engine.workspace.writing import scored_rows, write_run

log = logging.getLogger(__name__)

PART_ROWS = 200_000


def build(
    workspace: Workspace,
    path: Path | None,
    *,
    target: str | None = None,
    id_column: str | None = None,
    settings: Settings | None = None,
    user: str = "operator",
) -> Run:
    """Reads a file or a folder, trains what it supports, and publishes the run.

    `settings` stand in for workspace.toml, and replace it if the build succeeds.
    """
    with workspace.building():
        log.info("Reading %s", path or "the tables in workspace.toml")
        loaded = load_bank(path, settings or workspace.settings(), target=target, id_column=id_column)
        decided = loaded.settings.model_copy(update={"simulation": simulation_in(path)})
        run = workspace.publish(_trained(loaded.bank, loaded.report, decided), user)
        workspace.save_settings(decided)
        return run


def _trained(bank: Bank, report: DataReport, settings: Settings) -> Callable[[Path, str], None]:
    """Trains the models, and returns what writes their run."""
    rows = len(client_rows(bank))
    if rows <= settings.training_rows:
        scored = pipeline.train(bank, settings)
        add_reports(scored, report)
        log.info("Publishing the run")
        return partial(write_run, scored=scored, settings=settings)

    log.info("Training on a sample of the clients, since %s rows are more than training_rows", f"{rows:,}")
    share, clients = settings.training_rows / rows, bank.clients["client_id"].nunique()
    sample = parts.sample_of(bank, share, settings.seed)
    scored = pipeline.train(sample, settings)
    add_reports(scored, report)
    parts.note_sample(scored, clients, settings.seed, "The bank has more rows than `training_rows`.")
    starts = parts.part_starts(sample.clients["client_id"], share, PART_ROWS * clients // rows)

    def write(folder: Path, run_id: str) -> None:
        parts.write_inputs(folder, bank, starts)
        parts.finish_run(folder, run_id, scored, settings, partitions.frontier(bank), starts)

    return write


def add_reports(scored: pipeline.Scored, data: DataReport) -> None:
    scored.reports["data"], scored.cards["data"] = data.model_dump(mode="json"), data.markdown()
    scored.reports["drift"] = drift_at_build(scored).model_dump(mode="json")


def simulation_in(path: Path | None) -> Simulation | None:
    if path is None or not (path / MARKER).exists():
        return None
    return Simulation.model_validate_json((path / MARKER).read_bytes())


def load_for(run: Run, path: Path | None, today: Settings) -> Loaded:
    """New files under a run's mapping and spellings. How they are written is up to today's `[tables]`."""
    settings = run.manifest.settings.model_copy(update={"tables": today.tables})
    spellings = {column.name: column.values for column in run.manifest.columns if column.values}
    table_columns = {name: list(table) for name, table in run.bank([]).tables.items()}
    return load_like(path, settings, run.own_columns, spellings, table_columns)


def score_file(workspace: Workspace, run: Run, path: Path) -> pd.DataFrame:
    """The export's columns for new rows, from the run's models."""
    bank, stages = load_for(run, path, workspace.settings()).bank, [run.stage(name) for name in run.manifest.stages]
    front = partitions.frontier(bank)
    parts = (partitions.score_part(part, front, run.builder, stages, history=False) for part in partitions.split(bank))
    rows = pd.concat(map(scored_rows, parts), ignore_index=True)
    return rows[[column.name for column in run.manifest.columns if column.name in rows]]
