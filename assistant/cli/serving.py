"""The commands that serve: the web app, and the tools over MCP."""

from pathlib import Path

import click

from assistant.cli.options import base_url_option, model_option, open_workspace, workspace_option


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs sign-in.")
@click.option("--port", type=click.IntRange(0, 65535), default=7860, show_default=True)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in the browser.")
@model_option
@base_url_option
@workspace_option
def serve(host: str, port: int, open_browser: bool, model: str | None, base_url: str | None, folder: Path) -> None:
    """Run the web app."""
    from assistant.web.server import run_server

    run_server(open_workspace(folder), host, port, model, base_url, open_browser=open_browser)


@click.command()
@workspace_option
def mcp(folder: Path) -> None:
    """Serve the tools over MCP, on standard input and output."""
    import anyio

    from assistant import mcp_server
    from assistant.assistant import Assistant

    workspace = open_workspace(folder)
    workspace.run()  # a client would hide the error that each call gave
    anyio.run(mcp_server.serve, Assistant(workspace))
