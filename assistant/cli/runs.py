"""The commands that list, choose and prune the runs, and the one that erases a client."""

import datetime
import sys
from pathlib import Path

import click

from assistant.cli.options import open_workspace, workspace_option

REMOVED = {
    "rows": "Their stored rows, in all tables",
    "runs": "Runs changed",
    "answers": "Logged answers emptied (they cannot be replayed)",
    "notes": "Notes emptied",
    "contacts": "Contacts emptied",
    "pins": "Pins emptied",
    "lists": "Lists of exports and campaigns, and kept copies, changed",
    "mentions": "Mentions blanked in others' rows and records, and in reports",
    "documents": "Documents changed",
    "scans": "Kept copies of documents with no text to search, dropped",
    "uploads": "Waiting uploads deleted",
}
yes_option = click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is ever asked.")


@click.group()
def runs() -> None:
    """List the runs, make an earlier one current, or drop old ones."""


@runs.command("list")
@workspace_option
def list_runs(folder: Path) -> None:
    """Print a line for each run. A star marks the current one."""
    from assistant.rendering import printable
    from churn_engine.workspace.lineage import listed_runs

    for run in listed_runs(open_workspace(folder)):
        facts = filter(None, [run.about, run.origin, *(f"despite: {cause}" for cause in run.waived)])
        click.echo(printable(f"{'*' if run.is_current else ' '} {run.id}  {'; '.join(facts)}"))


@runs.command()
@click.argument("run_id")
@workspace_option
def use(run_id: str, folder: Path) -> None:
    """Make a run current. This is logged, and a running app follows at once."""
    open_workspace(folder).make_current(run_id, "operator")
    click.echo(f"{run_id} is current.")


@runs.command()
@click.option("--keep", type=click.IntRange(0), default=1, show_default=True, help="Keep this many of the newest.")
@click.option("--before", type=click.DateTime(["%Y-%m-%d"]), help="Drop only runs that were made before this day.")
@yes_option
@workspace_option
def prune(keep: int, before: datetime.datetime | None, yes: bool, folder: Path) -> None:
    """Drop old runs for good. The current run stays, as does any that trained the models of one that stays."""
    from churn_engine.wording import listed
    from churn_engine.workspace.erasure import erasing

    workspace = open_workspace(folder)
    if old := erasing.prunable(workspace, keep, before.date() if before else None):
        _confirm(f"Drop {listed(old)}? Their answers can then no longer be replayed.", yes)
    size = erasing.prune(workspace, old, "operator")
    click.echo(f"Pruned {listed(old)}: {size / 1e6:,.1f} MB." if old else "There is no run to prune.")
    click.echo(f"Kept {listed(workspace.run_ids())}.")


@click.command()
@click.argument("client_id")
@yes_option
@workspace_option
def erase(client_id: str, yes: bool, folder: Path) -> None:
    """Remove a client for good from every run and record, and keep them out of later deliveries."""
    from assistant.rendering import printable
    from churn_engine.wording import listed
    from churn_engine.workspace.erasure import erasing
    from churn_engine.workspace.verification import head_text

    _confirm(
        f"Erase client {client_id}? Answers that name them can then never be replayed. This cannot be undone.", yes
    )
    removal = erasing.erase(open_workspace(folder), client_id, "operator")
    if removal.entry is None:
        click.echo("That client is already erased, and nothing of them is left.")
        return
    click.echo(f"Erased the client. Entry {removal.entry.position:,} of the log records it without naming them.")
    for name, words in REMOVED.items():
        if removal.removed[name]:
            click.echo(f"  {words}: {removal.removed[name]:,}")
    if removal.has_shared_names:
        click.echo("A name or address that others have too stays wherever it stands without this client's id.")
    if removal.unread:
        click.echo(printable(f"Check these files of your own, which were not changed: {listed(removal.unread)}."))
    click.echo("The models were fitted with their data. To drop that too, run `retrain` and then `runs prune`.")
    click.echo(f"Keep the new head elsewhere: {head_text((removal.entry.position, removal.entry.hash))}")


def _confirm(question: str, yes: bool) -> None:
    if not yes and sys.stdin.isatty():
        click.confirm(question, abort=True, err=True)
