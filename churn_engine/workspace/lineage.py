"""The workspace's runs, and how each came about."""

from dataclasses import dataclass

from churn_engine.errors import UserError
from churn_engine.wording import counted
from churn_engine.workspace.records import Entry
from churn_engine.workspace.workspace import Workspace

MADE = {"build": "built", "refresh": "refreshed", "retrain": "retrained", "use": "made current"}


@dataclass(frozen=True)
class ListedRun:
    id: str
    is_current: bool
    about: str  # what it holds, or why it cannot be opened
    origin: str
    waived: list[str]  # the gate's objections that the user overrode
    is_usable: bool


def listed_runs(workspace: Workspace) -> list[ListedRun]:
    """Oldest first."""
    current = workspace.current_id()
    published = {entry.subject: entry for entry in reversed(workspace.records.entries("run"))}
    return [_listed(workspace, name, name == current, published.get(name)) for name in workspace.run_ids()]


def _listed(workspace: Workspace, run_id: str, is_current: bool, entry: Entry | None) -> ListedRun:
    try:
        manifest, how = workspace.run(run_id).manifest, entry.data if entry else {}
    except UserError as error:
        return ListedRun(run_id, is_current, str(error), "", [], is_usable=False)
    about = f"{counted(manifest.client_count)}, as of {manifest.provenance['as of']}, models of {manifest.trained_in}"
    origin = [
        MADE[how.get("action", "build" if manifest.trained_in == run_id else "refresh")],
        f"after {how['follows']}" if how.get("follows") else "",
        "as a replacement" if how.get("replace") and how.get("follows") else "",
        f"by {entry.user}" if entry else "",
        f"on {manifest.created:%Y-%m-%d %H:%M} UTC",
    ]
    return ListedRun(run_id, is_current, about, " ".join(filter(None, origin)), how.get("waived", []), is_usable=True)
