"""Building a run from a user's files."""

import logging
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from churn_engine import partitions
from churn_engine.data.load import Loaded, load_bank
from churn_engine.data.simulator.settings import MARKER, Simulation
from churn_engine.features.rows import client_rows
from churn_engine.settings import Settings
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.run import Run
from churn_engine.workspace.sample import sample_of
from churn_engine.workspace.tallies import InputTally
from churn_engine.workspace.training import Stored, train_and_publish
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)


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
    with workspace.building() as folder:
        log.info("Reading %s", path or "the tables in workspace.toml")
        written = workspace.settings()
        settings = with_simulation(settings or written, path)
        stored = _store(folder, load_bank(path, settings, target=target, id_column=id_column))
        pa.default_memory_pool().release_unused()  # Arrow would keep a large bank's memory from the models
        run = train_and_publish(workspace, stored, user)
        workspace.save_settings(run.manifest.settings, written)
        return run


def with_simulation(settings: Settings, path: Path | None) -> Settings:
    """The settings, which say whether the files are the simulated bank's."""
    marker = path / MARKER if path and (path / MARKER).exists() else None
    return settings.model_copy(update={"simulation": marker and Simulation.model_validate_json(marker.read_bytes())})


def _store(folder: Path, loaded: Loaded) -> Stored:
    """Of a large bank, only the sample stays in memory."""
    bank, settings = loaded.bank, loaded.settings
    rows, share, starts = len(client_rows(bank)), 1.0, list(partitions.ONE_PART)
    if rows > settings.training_rows:
        log.info("Training on a sample of the clients, since %s rows are more than training_rows", f"{rows:,}")
        share = settings.training_rows / rows
        loaded = replace(loaded, bank=sample_of(bank, share, settings.seed))
        starts = partitions.part_starts(loaded.bank.clients["client_id"], rows / partitions.PART_ROWS)
    draft = Draft(folder, starts)
    parts = [draft.store_inputs(number, part) for number, part in enumerate(partitions.split(bank, starts))]
    return Stored(draft, InputTally.total(parts), loaded, share)
