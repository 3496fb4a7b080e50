"""Building a run from a user's files."""

import logging
from dataclasses import replace
from pathlib import Path

from churn_engine import partitions
from churn_engine.data.load import Loaded, load_bank, load_sheets
from churn_engine.data.sheet import release_memory
from churn_engine.features.rows import client_rows, has_snapshots
from churn_engine.large.local import split_if_large
from churn_engine.large.reading import Reader
from churn_engine.partitions import sample_of
from churn_engine.schema import Column
from churn_engine.settings import SIMULATION_FILE, Settings, Simulation
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.erasure.deliveries import without_erased
from churn_engine.workspace.erasure.erased import Erased
from churn_engine.workspace.gate.gate import Gate
from churn_engine.workspace.gate.objections import NO_CONSENT, Consent
from churn_engine.workspace.run import Run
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
    inactive_months: int | None = None,
    settings: Settings | None = None,
    consent: Consent = NO_CONSENT,
    user: str = "operator",
) -> Run:
    """Reads a file or a folder, trains what it supports, and publishes the run.

    `settings` stand in for workspace.toml, and replace it if the build succeeds.
    """
    with workspace.building() as folder:
        log.info("Reading %s", path or "the tables in workspace.toml")
        written = workspace.settings()
        settings = with_simulation(settings or written, path)
        if inactive_months is not None:
            settings = settings.changed("extract", inactive_months=inactive_months or None)
        stored = _read_and_store(folder, path, settings, target, id_column, workspace.erased())
        release_memory()
        gate = Gate.before_build(workspace, consent, settings)
        run = train_and_publish(workspace, stored, gate, user)
        workspace.save_settings(run.manifest.settings, written)
        return run


def retrain(workspace: Workspace, *, user: str = "operator") -> Run:
    """Trains on all that the current run holds, under its mapping and today's other settings."""
    workspace.run()  # an empty workspace is refused before the lock creates its folder
    with workspace.building() as folder:
        run = workspace.run()
        log.info("Reading the data of %s", run.id)
        earlier = run.manifest.settings
        mapping = {name: getattr(earlier, name) for name in ("tables", "columns", "extract", "simulation")}
        settings = workspace.settings().model_copy(update=mapping)
        if silence := earlier.extract.inactive_months:
            settings = settings.changed("triad", horizon_months=silence)
        stored = _store(folder, _as_loaded(run, settings))
        stored.draft.store_reports({"deliveries": {"earlier": run.earlier_deliveries}}, {})
        note = f"The models were trained on all that {run.id} held. The tables below are those of its last delivery."
        return train_and_publish(workspace, replace(stored, data_note=note), Gate(run, "retrain", NO_CONSENT), user)


def _as_loaded(run: Run, settings: Settings) -> Loaded:
    columns = tuple(Column(**column.model_dump(include=set(Column.model_fields))) for column in run.own_columns)
    return Loaded(replace(run.bank(), columns=columns), settings, run.reports.data.model_copy(deep=True))


def rehearse_build(folder: Path, loaded: Loaded, gate: Gate) -> None:
    """Raises `Stopped` where a build would before it trains."""
    stored = _store(folder, loaded)
    gate.check_inputs(stored.draft, stored.tally, stored.sample.bank)


def with_simulation(settings: Settings, path: Path | None) -> Settings:
    """The settings, which say whether the files are the simulated bank's."""
    marker = path / SIMULATION_FILE if path and (path / SIMULATION_FILE).exists() else None
    return settings.model_copy(update={"simulation": marker and Simulation.model_validate_json(marker.read_bytes())})


def _read_and_store(
    folder: Path, path: Path | None, settings: Settings, target: str | None, id_column: str | None, erased: Erased
) -> Stored:
    with split_if_large(path, settings, id_column, erased, scratch=folder) as split:
        if split is None:
            return _store(folder, without_erased(load_bank(path, settings, target=target, id_column=id_column), erased))
        log.info("Training on a sample of the clients, since they have more rows than training_rows")
        sample = load_sheets(split.sample(), [], settings, target, id_column)
        return split.store(Reader.of(sample, Draft(folder, split.starts), erased), sample)


def _store(folder: Path, loaded: Loaded) -> Stored:
    """Of a large bank, only the sample stays in memory."""
    bank, settings = loaded.bank, loaded.settings
    rows, share, starts = len(client_rows(bank)), 1.0, list(partitions.ONE_PART)
    if rows > (most := settings.most_training_rows(has_history=has_snapshots(bank))):
        log.info("Training on a sample of the clients, since %s rows are more than training_rows", f"{rows:,}")
        share = most / rows
        loaded = replace(loaded, bank=sample_of(bank, share, settings.seed))
        starts = partitions.part_starts(loaded.bank.clients["client_id"], rows / partitions.PART_ROWS)
    draft = Draft(folder, starts)
    parts = [draft.store_inputs(number, part) for number, part in enumerate(partitions.split(bank, starts))]
    return Stored(draft, InputTally.total(parts), loaded, share)
