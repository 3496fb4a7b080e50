"""The export, to a file or into a database."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assistant.cli.options import open_workspace, workspace_option

if TYPE_CHECKING:
    from tools.campaigns.crm_export import Clients


@click.command()
@click.argument("target")
@workspace_option
@click.option("--columns", metavar="A,B", default="", help="Only these columns, after client_id.")
@click.option(
    "--clients",
    type=click.Choice(["all", "current", "changed"]),
    default="all",
    show_default=True,
    help="current: without leavers. changed: since the last export to this target, or else the run before.",
)
@click.option("--table", metavar="NAME", help="The database table, as NAME or SCHEMA.NAME.")
@click.option("--password-variable", metavar="NAME", help="The environment variable with the database password.")
def export(
    target: str, folder: Path, columns: str, clients: "Clients", table: str | None, password_variable: str | None
) -> None:
    """Write a row per client for the latest month, with reasons and the call rank.

    TARGET is a .csv, .xlsx or .parquet file, or a database URL with --table.
    """
    from churn_engine.workspace.exports import check_suffix
    from tools.audit.way_out import WayOut
    from tools.campaigns.crm_export import CrmExport

    if ("://" in target) != bool(table) or (password_variable and not table):
        raise click.UsageError("A database needs both its URL and --table, and a file needs neither.")
    if not table:
        check_suffix(Path(target).suffix)
    workspace = open_workspace(folder)
    workspace.records.allow_unlogged()
    action = f"[export] {table} in {target.partition('?')[0]}" if table else f"[export] {Path(target).name}"
    source = CrmExport(workspace, action)
    rows = source.table([name.strip() for name in columns.split(",") if name.strip()], clients)
    way_out = WayOut(workspace, source.view, action)
    if table:
        way_out.write_to_database(rows, target, table, password_variable, keep_others=clients == "changed")
    else:
        way_out.write_file(rows, Path(target))
    click.echo(f"Wrote {len(rows):,} rows from {source.view.key.run} to {table or target}.")
