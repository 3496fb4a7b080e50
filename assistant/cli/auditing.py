"""The commands that check the records."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from assistant.cli.options import NEW_FILE, open_workspace, workspace_option
from churn_engine.errors import UserError

if TYPE_CHECKING:
    from churn_engine.workspace.workspace import Workspace


@click.group()
def audit() -> None:
    """Check the log, replay answers, or write the evidence bundle."""


@audit.command()
@click.option("--head", type=click.File("rb"), help="An earlier `audit head`, which the log must still hold.")
@workspace_option
def verify(head: BinaryIO | None, folder: Path) -> None:
    """Check the log's chain and every run's files."""
    from churn_engine.workspace.integrity import verified

    workspace = open_workspace(folder)
    problems, cautions = verified(workspace, head.read() if head else None)
    _fail_on(problems)
    click.echo(f"Intact: {workspace.records.head()[0]:,} entries{', with the kept head among them' if head else ''}.")
    for position, erasure in workspace.records.erasures().items():
        click.echo(f"Entry {position:,} {erasure.summary}.")
    for caution in cautions:
        click.echo(caution)


@audit.command()
@workspace_option
def head(folder: Path) -> None:
    """Print the end of the chain, to be kept somewhere else."""
    from churn_engine.workspace.verification import head_text

    click.echo(head_text(_with_a_log(folder).records.head()))


@audit.command()
@click.argument("answer_id", required=False)
@workspace_option
def replay(answer_id: str | None, folder: Path) -> None:
    """Run one answer's tool calls again on the view that they had, or every answer's."""
    from tools.audit.entries import entry_id
    from tools.audit.replay import Replayer, is_fault, tally
    from tools.view import View

    view = View.now(_with_a_log(folder))
    replayer, results = Replayer(view), []
    for entry in view.log_entries("turn"):
        if answer_id in (None, entry_id(entry)):
            results.append(replayer.of_entry(entry))
            click.echo(f"{entry_id(entry)} {results[-1]}")
    if answer_id and not results:
        raise UserError(f"The log holds no answer {answer_id}. Leave out the id to replay them all.")
    click.echo(f"{tally(results)}.", err=True)
    if any(map(is_fault, results)):
        raise click.exceptions.Exit(1)


@audit.command()
@click.argument("file", type=NEW_FILE)
@workspace_option
def bundle(file: Path, folder: Path) -> None:
    """Write the evidence bundle, a zip that reads without the app and verifies offline."""
    from churn_engine.workspace.files import replacing
    from tools.audit.bundle import write_bundle

    workspace = open_workspace(folder)
    workspace.records.allow_unlogged()
    with replacing(file) as draft:
        problems = write_bundle(workspace, draft)
    click.echo(f"Wrote {file}. Unpack it and open index.html.")
    _fail_on(problems)


@audit.command("held-out")
@click.argument("file", type=NEW_FILE)
@click.option("--model", type=click.Choice(["churn", "outflow"]), default="churn", show_default=True)
@workspace_option
def held_out(file: Path, model: str, folder: Path) -> None:
    """Write the test rows behind a model's performance and fairness, as .csv, .xlsx or .parquet."""
    from tools.audit.held_out_rows import held_out_rows
    from tools.audit.way_out import WayOut
    from tools.scores.held_out import EVENTS
    from tools.view import View

    workspace = open_workspace(folder)
    workspace.records.allow_unlogged()
    view = View.now(workspace)
    rows = held_out_rows(view, EVENTS[model])
    WayOut(workspace, view, f"[held-out] {file.name}").write_file(rows, file)
    click.echo(f"Wrote {len(rows):,} rows to {file}.")


def _with_a_log(folder: Path) -> "Workspace":
    """Even a build leaves an entry, so an empty log is one that was lost."""
    workspace = open_workspace(folder)
    if not workspace.records.head()[0]:
        raise UserError(f"The log in {folder} is empty or was deleted. Restore records.sqlite from a backup.")
    return workspace


def _fail_on(problems: list[str]) -> None:
    if problems:
        click.echo("\n".join(problems))
        raise click.exceptions.Exit(1)
