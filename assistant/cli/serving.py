"""The command that runs the web app."""

from pathlib import Path

import click

from assistant.cli.options import model_option, open_workspace, workspace_option


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs sign-in.")
@click.option("--port", type=click.IntRange(0, 65535), default=7860, show_default=True)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in the browser.")
@model_option
@workspace_option
def serve(host: str, port: int, open_browser: bool, model: str | None, folder: Path) -> None:
    """Run the web app."""
    from assistant.web.server import run_server

    run_server(open_workspace(folder), host, port, model, open_browser=open_browser)
