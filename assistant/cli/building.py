"""The commands that build runs and write scores."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from assistant.cli.options import (
    EXISTING,
    NEW_FILE,
    accept_option,
    id_option,
    open_workspace,
    replace_option,
    target_option,
    workspace_option,
)
from churn_engine.errors import UserError

if TYPE_CHECKING:
    from churn_engine.workspace.run import Run
    from churn_engine.workspace.workspace import Workspace


@click.command()
@workspace_option
@click.option("--clients", type=int, default=3000, show_default=True)
@click.option("--months", type=int, default=24, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--files", type=click.Path(file_okay=False, path_type=Path), help="Only write the bank's files here.")
@click.option("--raw", is_flag=True, help="As a warehouse extract: customers, accounts, a ledger and complaints.")
def demo(folder: Path, clients: int, months: int, seed: int, files: Path | None, raw: bool) -> None:
    """Build the simulated bank, through the same path as your own files."""
    from churn_engine.data.simulator.files import write_files
    from churn_engine.workspace.build import build as build_run
    from churn_engine.workspace.gate.objections import Consent

    if files is not None:
        if files.exists() and any(files.iterdir()):
            raise UserError(f"{files} is not empty. Name a new folder, so that no file of yours is replaced.")
        write_files(files, clients, months, seed, raw=raw)
        click.echo(f"Wrote the simulated bank to {files}.")
        return
    workspace = open_workspace(folder)
    if workspace.has_run and workspace.run().manifest.settings.simulation is None:
        raise UserError(f"{folder} holds your own data. Name another folder with --workspace.")
    with TemporaryDirectory() as scratch:
        write_files(Path(scratch), clients, months, seed, raw=raw)
        click.echo(_summary(build_run(workspace, Path(scratch), consent=Consent(replace=True))))


@click.command()
@click.argument("path", type=EXISTING, required=False)
@workspace_option
@target_option
@id_option
@click.option(
    "--inactive-months",
    type=click.IntRange(min=0),
    metavar="N",
    help="For data with no leaving date: a client has left after N months without activity. 0 turns it off again.",
)
@replace_option
@accept_option
def build(
    path: Path | None,
    folder: Path,
    target: str | None,
    id_column: str | None,
    inactive_months: int | None,
    replace: bool,
    accept: bool,
) -> None:
    """Read a file or a folder, train, score and publish a run.

    Leave out PATH when workspace.toml names every table's source.
    """
    from churn_engine.workspace.build import build as build_run
    from churn_engine.workspace.gate.objections import Consent

    workspace, consent = open_workspace(folder), Consent(replace=replace, accept=accept)
    run = build_run(
        workspace, path, target=target, id_column=id_column, inactive_months=inactive_months, consent=consent
    )
    echo_built(workspace, run)


@click.command()
@workspace_option
def retrain(folder: Path) -> None:
    """Train again on all that has been built and refreshed so far, and publish a run."""
    from churn_engine.workspace.build import retrain as retrain_run

    click.echo(_summary(retrain_run(open_workspace(folder))))


def echo_built(workspace: "Workspace", run: "Run") -> None:
    click.echo(f"{run.cards['data']}\n\n{_summary(run)}\nThe mapping is in {workspace.settings_path}.")


@click.command()
@click.argument("path", type=EXISTING)
@click.option("--output", type=NEW_FILE, required=True, help="A .csv, .xlsx or .parquet file.")
@workspace_option
@accept_option
def score(path: Path, output: Path, folder: Path, accept: bool) -> None:
    """Score new rows with the current models."""
    from churn_engine.workspace.exports import check_suffix
    from churn_engine.workspace.gate.objections import Consent
    from churn_engine.workspace.scoring import score_file
    from tools.audit.way_out import WayOut
    from tools.view import View

    check_suffix(output.suffix)
    if output.exists() and (output.samefile(path) or output.resolve().is_relative_to(path.resolve())):
        raise UserError("The output would replace a file of the input. Name another file.")
    workspace = open_workspace(folder)
    workspace.records.allow_unlogged()
    view = View.now(workspace)
    run = workspace.run(view.key.run)
    table = score_file(run, path, workspace.settings(), Consent(accept=accept))
    WayOut(workspace, view, f"[score] {output.name}").write_file(table, output)
    click.echo(f"Wrote {len(table):,} rows from {run.id} to {output}.")


@click.command()
@workspace_option
def compare(folder: Path) -> None:
    """Fit the papers' exact forms and the slower baselines on the same splits, and report them beside ours."""
    from assistant.rendering import aligned
    from churn_engine.workspace.comparison import comparison

    run = open_workspace(folder).run()
    if run.manifest.settings.simulation:
        click.echo("Our figures below are from the simulated bank.\n")
    if run.sample_share < 1:
        click.echo(f"The models are compared on training's sample: about {run.sample_share:.1%} of the clients.\n")
    for table in comparison(run):
        click.echo(f"{aligned(table)}\n")


def _summary(run: "Run") -> str:
    manifest = run.manifest
    whose = " of the simulated bank" if manifest.settings.simulation else ""
    leavers = f", {count:,} of whom left in the latest month" if (count := run.latest_leavers()) else ""
    built = ", ".join(manifest.stages)
    lines = [f"Published {run.id}: {manifest.client_count:,} clients{whose}{leavers}. Built: {built}."]
    lines += [f"Not built, {name}: {reason}" for name, reason in manifest.unsupported.items()]
    return "\n".join([*lines, f"The model cards are in {run.folder / 'cards'}."])
