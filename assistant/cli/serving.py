"""The commands that serve: the web app, and the tools over MCP."""

import sys
from contextlib import nullcontext
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import click

from assistant.cli.background import background_build
from assistant.cli.options import (
    EXISTING,
    accept_option,
    base_url_option,
    id_option,
    model_option,
    open_workspace,
    replace_option,
    target_option,
    workspace_option,
)
from churn_engine.errors import UserError


@click.command()
@click.argument("path", type=EXISTING, required=False)
@target_option
@id_option
@replace_option
@accept_option
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs sign-in.")
@click.option("--port", type=click.IntRange(0, 65535), default=7860, show_default=True)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in the browser.")
@model_option
@base_url_option
@workspace_option
def serve(
    path: Path | None,
    target: str | None,
    id_column: str | None,
    replace: bool,
    accept: bool,
    host: str,
    port: int,
    open_browser: bool,
    model: str | None,
    base_url: str | None,
    folder: Path,
) -> None:
    """Run the web app. With PATH, first build that file or folder, as `build` does."""
    options = [f"--{name}={value}" for name, value in {"target": target, "id": id_column}.items() if value]
    options += [f"--{name}" for name, is_set in {"replace": replace, "accept": accept}.items() if is_set]
    if options and not path:
        raise UserError("--target, --id, --replace and --accept are for a build. Name a file or folder to build.")
    with background_build(folder, [*options, "--", str(path)]) if path else nullcontext() as wait_for_build:
        _import_gradio()
        from assistant.web import server

        app = server.create_app(open_workspace(folder), host, model, base_url)
        listener = server.listen(host, port)
        if wait_for_build:
            import_module("churn_engine.triad.stage")  # the first page needs it, and this core would only wait
            wait_for_build()
    server.run(app, listener, open_browser=open_browser)


def _import_gradio() -> None:
    """In half the time: without its MCP server, and without rewriting the type stubs of all its components."""
    modules: dict[str, Any] = sys.modules
    if "gradio" in modules:
        return
    spec = find_spec("gradio")
    assert spec is not None and spec.loader is not None
    modules["gradio"] = module_from_spec(spec)  # empty so far, so that one of its parts can be imported first
    modules.setdefault("mcp", None)  # Python's way to make an import fail
    try:
        vars(import_module("gradio.component_meta"))["create_or_modify_pyi"] = lambda *_: None
        spec.loader.exec_module(modules["gradio"])
    finally:
        if modules["mcp"] is None:
            del modules["mcp"]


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
