"""Taking new data into a workspace without training again, one part of the clients at a time."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd

from churn_engine import partitions
from churn_engine.data.bank import Bank
from churn_engine.data.load import Loaded
from churn_engine.data.merge import Delivery
from churn_engine.data.report import DataReport
from churn_engine.data.tables.rows import loose_ids
from churn_engine.errors import UserError
from churn_engine.evaluation.drift import drift_at_refresh
from churn_engine.features.rows import client_rows, has_snapshots
from churn_engine.settings import SIMULATION_FILE, Settings
from churn_engine.wording import counted
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.gate.coverage import RECENT_MONTHS
from churn_engine.workspace.gate.gate import Gate
from churn_engine.workspace.gate.objections import NO_CONSENT, Consent
from churn_engine.workspace.gate.values import has_lasting_ids
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.rescoring import FollowUp, Rescorer, label_changes, undated_label
from churn_engine.workspace.run import INHERITED, LATEST, Run
from churn_engine.workspace.scoring import load_delivery
from churn_engine.workspace.tallies import InputTally, value_hashes
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

EXPECTED_MONTHLY = ("context", "calls")


@dataclass(frozen=True)
class Refreshed:
    run: Run
    changed: bool
    summary: str


@dataclass(frozen=True)
class Merged:
    """A run's tables with a delivery in them, stored in a draft."""

    draft: Draft
    tally: InputTally
    report: DataReport
    delivered: Bank
    follow_up: FollowUp | None


def refresh(
    workspace: Workspace,
    path: Path | None,
    *,
    settings: Settings | None = None,
    consent: Consent = NO_CONSENT,
    user: str = "operator",
) -> Refreshed:
    """Merges a delivery into the current run's data, scores what is new with its models, and publishes a run.

    `settings` stand in for workspace.toml, for this delivery alone.
    """
    workspace.run()  # an empty workspace is refused before the lock creates its folder
    with workspace.building() as folder:
        run = workspace.run()
        if path is not None and (path / SIMULATION_FILE).exists() and run.manifest.settings.simulation is None:
            raise UserError(f"{path} is simulated, and this workspace holds your own data. Name another workspace.")
        log.info("Reading %s", path or "the tables in workspace.toml")
        loaded, gate = load_delivery(run, path, settings or workspace.settings()), Gate(run, "refresh", consent)
        manifest = _draft(folder, run, loaded, gate)
        if manifest is None:
            return Refreshed(run, False, f"Nothing has changed: {run.id} already holds this data.")
        log.info("Publishing the run")
        new = workspace.publish(manifest.model_copy(update={"run_id": workspace.next_run_id()}), user, gate.record)
        return Refreshed(new, True, _summary(run, new) + _unlisted(new, loaded.bank))


def rehearse_refresh(folder: Path, loaded: Loaded, gate: Gate) -> None:
    """Raises `Stopped` where a refresh would."""
    if gate.run:
        _draft(folder, gate.run, loaded, gate)


def _draft(folder: Path, run: Run, loaded: Loaded, gate: Gate) -> Manifest | None:
    """None if the run holds the delivery already."""
    if (merged := _merge(folder, run, loaded, gate.consent)) is None:
        return None
    gate.check_inputs(merged.draft, merged.tally, merged.delivered)
    _warn_of_old_rows(merged.tally)
    log.info("Scoring with the models of %s", run.manifest.trained_in)
    manifest = _rescore(run, merged)
    gate.check_scores(merged.draft, manifest)
    return manifest


def _merge(folder: Path, run: Run, loaded: Loaded, consent: Consent) -> Merged | None:
    delivery = Delivery.of(loaded.bank, run.banks(), replacing=consent.replace)
    cuts = list(_cuts(run, loaded.bank))
    draft, parts = Draft(folder, list(chain(*cuts))), list[InputTally]()
    changed, label, changes = False, undated_label(run), Counter[str]()
    earlier = chain.from_iterable(map(partitions.split, run.banks(), cuts))
    for old, new in zip(earlier, partitions.split(delivery.bank, draft.starts), strict=True):
        bank = delivery.merged(old, new)
        changed = changed or _differ(old, bank)
        changes.update(label_changes(label, old, new) if label else ())
        parts.append(draft.store_inputs(len(parts), bank))
    if not changed:
        return None
    tally = InputTally.total(parts)
    if has_snapshots(tally.front) and not run.manifest.has_history:
        raise UserError("The models were trained without transactions. Leave them out, or build on these files.")
    follow_up = FollowUp.of(run, label, changes, delivery.bank) if label else None
    return Merged(draft, tally, loaded.report, delivery.bank, follow_up)


def _cuts(run: Run, delivered: Bank) -> Iterator[list[str]]:
    """For each part, the starts of those that it becomes: it is cut once it has grown too large."""
    stored = run.parts(run.scored_table, ["client_id"])
    for start, known, new in zip(run.starts, stored, partitions.split(delivered, run.starts), strict=True):
        ids = pd.concat([known["client_id"], new.clients["client_id"]])
        rows = max(len(known), len(client_rows(new)), ids.nunique())
        yield [start, *partitions.part_starts(ids, rows / partitions.PART_ROWS)[1:]]


def _differ(old: Bank, new: Bank) -> bool:
    sizes = [{name: table.shape for name, table in bank.tables.items()} for bank in (old, new)]
    return sizes[0] != sizes[1] or value_hashes(old.tables) != value_hashes(new.tables)


def _warn_of_old_rows(tally: InputTally) -> None:
    if (end := tally.front.last_date) is not None:
        *recent, latest = map(str, pd.period_range(end=end, periods=RECENT_MONTHS + 1, freq="M"))
        for name in EXPECTED_MONTHLY:
            if all(tally.rows[name, month] for month in recent) and not tally.rows[name, latest]:
                log.warning("The %s table has no rows for %s. The scores use its earlier rows.", name, latest)


def _rescore(run: Run, merged: Merged) -> Manifest:
    """Completes the draft. The models, with their reports and cards, are the earlier run's."""
    draft, earlier = merged.draft, run.manifest
    for name in earlier.files:
        if name.startswith(INHERITED):
            shutil.copyfile(run.path(name), draft.path(name))
    drift = run.reports.drift
    references, ids = [item.reference for item in drift.items], loose_ids(merged.delivered.clients["client_id"])
    rescorer = Rescorer(run, draft, merged.tally.front, references, merged.follow_up, pd.Index(ids).unique())
    tallies, counts = zip(*map(rescorer.store, range(len(draft.starts))), strict=True)
    reports = {"data": merged.report, "drift": drift_at_refresh(drift, counts)}
    draft.store_reports({n: r.model_dump(mode="json") for n, r in reports.items()}, {"data": merged.report.markdown()})
    if not earlier.has_history and has_lasting_ids(run):
        draft.store_reports({"deliveries": {"earlier": [*run.earlier_deliveries, run.id]}}, {})
    return Manifest(**dict(earlier) | draft.finish(merged.tally, tallies, earlier.columns))


def _summary(earlier: Run, run: Run) -> str:
    manifest = run.manifest
    listed = (part["client_id"] for part in run.parts(LATEST, ["client_id"]))
    stayed = sum(len(earlier.table(LATEST, client_ids, ["client_id"])) for client_ids in listed)
    whose = " of the simulated bank" if manifest.settings.simulation else ""
    return (
        f"Published {run.id}: {counted(manifest.client_count)}{whose}"
        f"{f' as of {manifest.as_of}' if manifest.as_of else ''}, scored with the models of {manifest.trained_in}. "
        f"Since {earlier.id}: {manifest.client_count - stayed:,} new, "
        f"{earlier.manifest.client_count - stayed:,} no longer listed."
    )


def _unlisted(run: Run, delivered: Bank) -> str:
    """Without months, a client whom an export leaves out may have gone, or may be in another file."""
    count = run.manifest.client_count - len(delivered.clients)
    if delivered.has_months or not delivered.with_role("input") or count <= 0:
        return ""
    return f" The delivery does not list {counted(count)}, whose known rows are kept."
