"""The web app: Gradio's chat at the root, the other pages beside it, and one guard before them all."""

import gc
import logging
import mimetypes
import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.resources import files
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.middleware.sessions import SessionMiddleware
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from assistant.assistant import Assistant
from assistant.web import (
    audit,
    behind,
    book,
    briefing,
    campaigns,
    chat,
    conversations,
    data,
    downloads,
    governance,
    notes,
    pack,
    portfolio,
    sign_in,
    steps,
)
from assistant.web.accounts import Accounts
from assistant.web.display import rendered
from assistant.web.guard import NO_TELEMETRY, Guard, ProtectiveHeaders, is_loopback, refusal
from assistant.web.once import Once
from assistant.web.visit import FAILED, Visiting
from churn_engine.errors import UserError
from churn_engine.workspace.workspace import Workspace
from tools.registry import all_tools

log = logging.getLogger(__name__)

SESSION_SECONDS = 12 * 3600
# On Windows, Python reads these from the registry, which may call a script plain text. Browsers then refuse it.
MEDIA_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]  # Python adds the address in brackets
        raise UserError(f"Cannot listen on {host}:{port}: {cause}. Give another --host or --port.") from error


def run(app: FastAPI, listener: socket.socket, *, open_browser: bool) -> None:
    host, port, *_ = listener.getsockname()
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    with suppress(KeyboardInterrupt):
        log.info("Churn assistant is at %s (Ctrl+C stops it)", address)
        if not is_loopback(host):
            log.warning("This is plain HTTP. Put a proxy with TLS in front of it before anyone types a password.")
        if open_browser:
            webbrowser.open(address)
        gc.freeze()  # or else some request would wait while the collector walks every library
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


def create_app(workspace: Workspace, host: str, model: str | None = None, base_url: str | None = None) -> FastAPI:
    accounts = Accounts(workspace.folder)
    directory = accounts.read()
    if not is_loopback(host) and not directory.users:
        raise UserError(f"{host} is not loopback, so people must sign in. Run `churn-assistant users add` first.")

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        # Unlike `app.state`, this reaches Gradio's app too.
        yield {"assistant": Assistant(workspace, model, base_url), "running": {}}

    app = FastAPI(openapi_url=None, lifespan=lifespan, telemetry=NO_TELEMETRY)
    app.state.accounts, app.state.provider, app.state.attempts = accounts, directory.provider, sign_in.Attempts()
    app.state.builds = {}
    if directory.provider:
        from assistant.web.provider import add_provider  # Authlib is slow to import

        add_provider(app, directory.provider)
    app.add_middleware(Once)
    app.add_middleware(Guard, partial(refusal, accounts, is_loopback(host)))
    app.add_middleware(SessionMiddleware, directory.session_key, "churn_assistant", SESSION_SECONDS)
    app.add_middleware(ProtectiveHeaders)
    for error in (UserError, HTTPException, ValidationError, RequestValidationError, Exception):
        app.add_exception_handler(error, _problem_page)
    app.include_router(sign_in.router)
    app.include_router(data.router)
    app.include_router(steps.router)
    story = (briefing, portfolio, behind, pack)
    for pages in (book, campaigns, conversations, *story, notes, governance, audit, downloads):
        app.include_router(pages.router, dependencies=[Depends(_needs_a_run)])
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.get("/web/plotly.js")(lambda: FileResponse(str(files("plotly") / "package_data" / "plotly.min.js")))
    app.mount("/web", StaticFiles(packages=[("assistant.web", "static")]))
    chat.mount(app)
    all_tools()  # or else the first requests would import them side by side, which can fail
    return app


def _needs_a_run(visit: Visiting) -> None:
    if visit.starts_with_data:
        raise HTTPException(303, headers={"Location": "/data"})
    _ = visit.view  # raises the reason, if the run cannot be opened


def _problem_page(request: Request, error: Exception) -> Response:
    status, headers = 400, None
    match error:
        case HTTPException():
            status, problem, headers = error.status_code, error.detail, error.headers
        case ValidationError() | RequestValidationError():
            problem = " ".join(f"Check {' '.join(map(str, e['loc'][-1:]))}: {e['msg']}." for e in error.errors())
        case UserError():
            problem = str(error)
        case OSError():
            status, problem = 500, f"The server could not use a file: {error.strerror or error}. Tell whoever runs it."
        case _:
            status, problem = 500, FAILED
    return HTMLResponse(rendered("problem", problem=problem), status, headers)
