"""The monthly refresh."""

from pathlib import Path

import click

from assistant.cli.options import EXISTING, accept_option, open_workspace, replace_option, workspace_option


@click.command()
@click.argument("path", type=EXISTING, required=False)
@workspace_option
@replace_option
@accept_option
def refresh(path: Path | None, folder: Path, replace: bool, accept: bool) -> None:
    """Take in new data, score it with the current models, and report drift and how earlier predictions turned out.

    PATH holds new or corrected rows, or the whole history. Leave it out when workspace.toml names every table's source.
    """
    from assistant.rendering import aligned, printable, readable
    from churn_engine.workspace.gate.objections import Consent
    from churn_engine.workspace.refresh import refresh as refresh_run
    from tools.registry import call_tool
    from tools.scores.held_out import EVENTS
    from tools.toolbox.drift_report import drift_report
    from tools.toolbox.model_performance.arguments import ModelPerformance
    from tools.view import View

    workspace = open_workspace(folder)
    refreshed = refresh_run(workspace, path, consent=Consent(replace=replace, accept=accept))
    if refreshed.changed:
        view, manifest = View.now(workspace), refreshed.run.manifest
        models = [name for name, event in EVENTS.items() if event.stage in manifest.stages]
        checks = [ModelPerformance.model_validate({"model": name, "show": "matured"}) for name in models]
        parts = [refreshed.run.cards["data"].strip()]
        for arguments in (drift_report.given(), *checks) if manifest.client_count else ():
            evidence = call_tool(view, arguments)
            parts += [item.summary for item in evidence if item.summary]
            parts += [aligned(readable(item, manifest)) for item in evidence if item.rows and not item.detail]
        click.echo(printable("\n\n".join(parts)) + "\n")
    click.echo(refreshed.summary)
