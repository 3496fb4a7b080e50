"""Taking new data into a workspace without training again."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from churn_engine.data.bank import Bank
from churn_engine.data.load import merge
from churn_engine.data.simulator.settings import MARKER
from churn_engine.errors import UserError
from churn_engine.evaluation.drift import Drift, drift_at_refresh
from churn_engine.pipeline import Scored
from churn_engine.settings import Settings
from churn_engine.wording import counted
from churn_engine.workspace.build import load_for
from churn_engine.workspace.rescoring import rescored
from churn_engine.workspace.run import LATEST, Run
from churn_engine.workspace.workspace import Workspace
from churn_engine.workspace.writing import row_hashes, write_run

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


def refresh(
    workspace: Workspace, path: Path | None, *, settings: Settings | None = None, user: str = "operator"
) -> Refreshed:
    """Merges a delivery into the current run's data, scores what is new with its models, and publishes a run.

    `settings` stand in for workspace.toml, for this delivery alone.
    """
    workspace.run()  # an empty workspace is refused before the lock creates its folder
    with workspace.building():
        run = workspace.run()
        manifest = run.manifest
        if path is not None and (path / MARKER).exists() and manifest.settings.simulation is None:
            raise UserError(f"{path} is simulated, and this workspace holds your own data. Name another workspace.")
        log.info("Reading %s", path or "the tables in workspace.toml")
        loaded, earlier = load_for(run, path, settings or workspace.settings()), run.bank()
        bank = merge(earlier, loaded.bank)
        if row_hashes(bank.tables) == row_hashes(earlier.tables):
            return Refreshed(run, False, f"Nothing has changed: {run.id} already holds this data.")
        _check_months(earlier, bank)
        log.info("Scoring with the models of %s", manifest.trained_in)
        scored = Scored(
            builder=run.builder,
            stages={name: run.stage(name) for name in manifest.stages},
            inputs=rescored(run, bank),
            reports={name: run.report(name) for name in manifest.stages},
            cards=run.cards | {"data": loaded.report.markdown()},
            unsupported=manifest.unsupported,
        )
        scored.reports["data"] = loaded.report.model_dump(mode="json")
        scored.reports["drift"] = drift_at_refresh(scored, Drift(**run.report("drift"))).model_dump(mode="json")
        log.info("Publishing the run")
        new = workspace.publish(
            lambda folder, run_id: write_run(folder, run_id, scored, manifest.settings, manifest.trained_in), user
        )
        return Refreshed(new, True, _summary(run, new))


def _check_months(earlier: Bank, bank: Bank) -> None:
    """A table that had rows in each recent month must have them in each new one."""
    if earlier.last_date is None or bank.last_date is None:
        return
    last, new_last = earlier.last_date.to_period("M"), bank.last_date.to_period("M")
    recent, added = pd.period_range(end=last, periods=RECENT_MONTHS), pd.period_range(last + 1, new_last)
    for name in (*NEEDED_MONTHLY, *EXPECTED_MONTHLY):
        months = _months(bank.tables.get(name))
        if recent.isin(months).all() and len(missing := added.difference(months)):
            problem = f"The data reaches {new_last}, but the {name} table has no rows for {missing[0]}."
            if name in NEEDED_MONTHLY:
                raise UserError(f"{problem} Deliver each month after {last}, with all of its tables.")
            log.warning("%s The scores use its earlier rows.", problem)


def _months(table: pd.DataFrame | None) -> pd.Index:
    dates = [table[name] for name in ("date", "month") if table is not None and name in table]
    if not dates or dates[-1].dtype.kind != "M":
        return pd.PeriodIndex([], freq="M")
    return pd.DatetimeIndex(dates[-1].dropna().unique()).to_period("M").unique()


def _summary(earlier: Run, run: Run) -> str:
    before, now = (set(one.table(LATEST)["client_id"]) for one in (earlier, run))
    manifest = run.manifest
    whose = " of the simulated bank" if manifest.settings.simulation else ""
    return (
        f"Published {run.id}: {counted(manifest.client_count)}{whose}"
        f"{f' as of {manifest.as_of}' if manifest.as_of else ''}, scored with the models of {manifest.trained_in}. "
        f"Since {earlier.id}: {len(now - before):,} new, {len(before - now):,} no longer listed."
    )
