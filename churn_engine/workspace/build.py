"""Building a run from a user's files, and scoring new files with it."""

import logging
from pathlib import Path

import pandas as pd

from churn_engine import pipeline
from churn_engine.data.load import load_bank, load_like
from churn_engine.workspace.run import Run
from churn_engine.workspace.workspace import Workspace
from churn_engine.workspace.writing import write_run

log = logging.getLogger(__name__)


def build(
    workspace: Workspace,
    path: Path | None,
    *,
    target: str | None = None,
    id_column: str | None = None,
    user: str = "operator",
) -> Run:
    """Reads a file or a folder, trains what it supports, and publishes the run."""
    with workspace.building():
        log.info("Reading %s", path or "the tables in workspace.toml")
        loaded = load_bank(path, workspace.settings(), target=target, id_column=id_column)
        simulated = path is not None and (path / "SIMULATED.json").exists()
        settings = loaded.settings.model_copy(update={"simulated": simulated})
        scored = pipeline.train(loaded.bank, settings)
        scored.reports["data"] = loaded.report.model_dump(mode="json")
        scored.cards["data"] = loaded.report.markdown()
        log.info("Publishing the run")
        run = workspace.publish(lambda folder, run_id: write_run(folder, run_id, scored, settings), user)
        workspace.save_settings(settings)
        return run


def score_file(run: Run, path: Path) -> pd.DataFrame:
    """The export's columns for new rows, from the run's models."""
    bank = run.bank([])
    spellings = {column.name: column.values for column in run.manifest.columns if column.values}
    loaded = load_like(path, run.manifest.settings, bank.columns, spellings)
    inputs = pipeline.latest(pipeline.unscored(loaded.bank, run.builder))
    scored = pipeline.score(inputs, map(run.stage, run.manifest.stages))
    rows = pd.concat([scored.clients, scored.scores], axis=1)
    return rows[[column.name for column in run.manifest.columns if column.name in rows]]
