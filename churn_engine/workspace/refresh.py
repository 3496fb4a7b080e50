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
from churn_engine.data.merge import Delivery, Outline
from churn_engine.data.report import DataReport
from churn_engine.data.simulator.settings import MARKER
from churn_engine.errors import UserError
from churn_engine.evaluation.drift import Drift, drift_at_refresh
from churn_engine.features.rows import client_rows, has_snapshots
from churn_engine.settings import Settings
from churn_engine.wording import counted
from churn_engine.workspace.draft import Draft
from churn_engine.workspace.follow_up import FollowUp, label_changes, undated_label
from churn_engine.workspace.manifest import Manifest
from churn_engine.workspace.rescoring import Rescorer
from churn_engine.workspace.run import FEATURE_NOTES, LATEST, Run
from churn_engine.workspace.scoring import load_delivery
from churn_engine.workspace.tallies import InputTally, value_hashes
from churn_engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

# Without its rows, a month of these tables would read as one in which every client did nothing or held nothing.
NEEDED_MONTHLY = ("clients", "transactions", "activity", "balances")
EXPECTED_MONTHLY = ("context", "calls")
RECENT_MONTHS = 3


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
    follow_up: FollowUp | None


def refresh(
    workspace: Workspace, path: Path | None, *, settings: Settings | None = None, user: str = "operator"
) -> Refreshed:
    """Merges a delivery into the current run's data, scores what is new with its models, and publishes a run.

    `settings` stand in for workspace.toml, for this delivery alone.
    """
    workspace.run()  # an empty workspace is refused before the lock creates its folder
    with workspace.building() as folder:
        run = workspace.run()
        if path is not None and (path / MARKER).exists() and run.manifest.settings.simulation is None:
            raise UserError(f"{path} is simulated, and this workspace holds your own data. Name another workspace.")
        log.info("Reading %s", path or "the tables in workspace.toml")
        merged = _merge(folder, run, load_delivery(run, path, settings or workspace.settings()))
        if merged is None:
            return Refreshed(run, False, f"Nothing has changed: {run.id} already holds this data.")
        log.info("Scoring with the models of %s", run.manifest.trained_in)
        new = workspace.publish(_rescore(run, merged, workspace.next_run_id()), user)
        return Refreshed(new, True, _summary(run, new))


def _merge(folder: Path, run: Run, loaded: Loaded) -> Merged | None:
    """None if the run holds the delivery already."""
    outlines, cuts = zip(*_outlined(run, loaded.bank), strict=True)
    delivery, draft = Delivery.of(loaded.bank, Outline.total(outlines)), Draft(folder, list(chain(*cuts)))
    parts: list[InputTally] = []
    changed, label, changes = False, undated_label(run), Counter[str]()
    earlier = chain.from_iterable(map(partitions.split, run.banks(), cuts))
    for old, new in zip(earlier, partitions.split(delivery.bank, draft.starts), strict=True):
        bank = delivery.merged(old, new)
        changed = changed or _differ(old, bank)
        changes.update(label_changes(label, old, bank) if label else ())
        parts.append(draft.store_inputs(len(parts), bank))
    if not changed:
        return None
    tally = InputTally.total(parts)
    if has_snapshots(tally.front) and not run.manifest.has_history:
        raise UserError("The models were trained without transactions. Leave them out, or build on these files.")
    if run.manifest.as_of and tally.front.last_date:
        _check_months(delivery, pd.Period(run.manifest.as_of, "M"), tally.front.last_date.to_period("M"))
    return Merged(draft, tally, loaded.report, FollowUp.of(run, label, changes) if label else None)


def _outlined(run: Run, delivered: Bank) -> Iterator[tuple[Outline, list[str]]]:
    """For each part, its outline and the starts of those that it becomes: it is cut once it has grown too large."""
    for start, *banks in zip(run.starts, run.banks(), partitions.split(delivered, run.starts), strict=True):
        ids = pd.concat(bank.clients["client_id"] for bank in banks)
        rows = max(len(client_rows(bank)) for bank in banks)
        yield Outline.of(banks[0]), [start, *partitions.part_starts(ids, rows / partitions.PART_ROWS)[1:]]


def _differ(old: Bank, new: Bank) -> bool:
    sizes = [{name: table.shape for name, table in bank.tables.items()} for bank in (old, new)]
    return sizes[0] != sizes[1] or value_hashes(old.tables) != value_hashes(new.tables)


def _check_months(delivery: Delivery, last: pd.Period, new_last: pd.Period) -> None:
    """A table that had rows in each recent month must have them in each new one."""
    recent, added = pd.period_range(end=last, periods=RECENT_MONTHS), pd.period_range(last + 1, new_last)
    for name in (*NEEDED_MONTHLY, *EXPECTED_MONTHLY):
        months = delivery.months.get(name, pd.PeriodIndex([], freq="M"))
        if recent.isin(months).all() and len(missing := added.difference(months)):
            problem = f"The data reaches {new_last}, but the {name} table has no rows for {missing[0]}."
            if name in NEEDED_MONTHLY:
                raise UserError(f"{problem} Deliver each month after {last}, with all of its tables.")
            log.warning("%s The scores use its earlier rows.", problem)


def _rescore(run: Run, merged: Merged, run_id: str) -> Manifest:
    """Completes the draft. The models, with their reports and cards, are the earlier run's."""
    draft, earlier = merged.draft, run.manifest
    for name in earlier.files:
        if name.startswith((FEATURE_NOTES, "models/", "reports/", "cards/")):
            shutil.copyfile(run.path(name), draft.path(name))
    drift = Drift(**run.report("drift"))
    rescorer = Rescorer(run, draft, merged.tally.front, [item.reference for item in drift.items], merged.follow_up)
    tallies, counts = zip(*map(rescorer.store, range(len(draft.starts))), strict=True)
    reports = {"data": merged.report, "drift": drift_at_refresh(drift, counts)}
    draft.store_reports({n: r.model_dump(mode="json") for n, r in reports.items()}, {"data": merged.report.markdown()})
    log.info("Publishing the run")
    return Manifest(**dict(earlier) | draft.finish(merged.tally, tallies, earlier.columns) | {"run_id": run_id})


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
