"""The commands that list the runs and choose the current one."""

from pathlib import Path

import click

from assistant.cli.options import open_workspace, workspace_option


@click.group()
def runs() -> None:
    """List the runs, or make an earlier one current."""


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
