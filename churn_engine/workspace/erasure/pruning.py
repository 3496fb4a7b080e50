"""Dropping old runs. It is a person's act and no tool. The log keeps their answers."""

import datetime
from collections.abc import Collection

from churn_engine.errors import TryAgain
from churn_engine.workspace.erasure.erased import Erasure
from churn_engine.workspace.integrity import require_intact
from churn_engine.workspace.workspace import Workspace


def prunable(workspace: Workspace, keep: int, before: datetime.date | None) -> list[str]:
    """All but so many of the newest runs, those made since a day, and what the ones that stay need."""
    workspace.current_id()  # refuses an empty workspace
    run_ids = workspace.run_ids()
    recent = [run_id for run_id in run_ids if before and workspace.run(run_id).manifest.created.date() >= before]
    return sorted(set(run_ids) - _needed(workspace, [*run_ids[::-1][:keep], *recent]))


def _needed(workspace: Workspace, kept: Collection[str]) -> set[str]:
    """These runs and the current one, those that trained their models, and those that their patches apply to."""
    needed, waiting, present = set[str](), {*kept, workspace.current_id()}, set(workspace.run_ids())
    while waiting:
        needed.add(run_id := waiting.pop())
        manifest = workspace.run(run_id).manifest
        waiting |= present.intersection([manifest.trained_in, manifest.patched_from]) - needed
    return needed


def prune(workspace: Workspace, run_ids: Collection[str], user: str) -> int:
    """Drops runs that `prunable` gave, and returns their size in bytes. It also completes a pruning that was killed."""
    with workspace.building():
        if not run_ids:
            return 0
        require_intact(workspace)
        if _needed(workspace, set(workspace.run_ids()).difference(run_ids)).intersection(run_ids):
            raise TryAgain("The runs have changed meanwhile, so none was pruned. Run this again.")
        size = sum(path.stat().st_size for run_id in run_ids for path in (workspace.runs_folder / run_id).rglob("*.*"))
        workspace.revise()
        workspace.records.erase(user, Erasure(action="pruned", pruned=list(run_ids)), [], {})
    return size
