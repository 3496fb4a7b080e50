"""The command that writes the monthly pack."""

from pathlib import Path

import click

from assistant.cli.options import NEW_FILE, open_workspace, workspace_option


@click.command()
@click.argument("file", type=NEW_FILE)
@click.option("--period", help="Such as 2025-12, 2025-Q4 or 'last month'. By default the last three months.")
@workspace_option
def report(file: Path, period: str | None, folder: Path) -> None:
    """Write the monthly pack, as .pptx or self-contained .html."""
    from assistant.pack.making import make_pack
    from churn_engine.workspace.files import replacing
    from tools.view import View

    workspace = open_workspace(folder)
    workspace.records.allow_unlogged()
    with replacing(file) as draft:
        content, answer_id = make_pack(workspace, View.now(workspace), file.name, period, "report")
        draft.write_bytes(content)
    click.echo(f"Wrote {file}. `churn-assistant audit replay {answer_id}` checks its figures.")
