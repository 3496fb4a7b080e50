"""What every request passes through, whether it is for a page, a download or Gradio."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from fastapi.telemetry import TelemetryConfig
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.web.accounts import Accounts
from churn_engine.data.sources.limits import MAX_BYTES
from tools.access.caller import OPERATOR

MAX_FORM_BYTES = 2**21
UPLOAD_PATH = "/data/upload"
STATIC = re.compile(r"/(web|assets|static|svelte)/.*|/(theme\.css|favicon\.ico|manifest\.json)")
POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'self'; object-src 'none'"
)
GRADIO_SCRIPTS = "; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:"
HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# An environment variable could otherwise have FastAPI export each address, with its client id, and each error.
NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


@dataclass
class Guard:
    """Middleware that answers with what `check` returns, if anything."""

    app: ASGIApp
    check: Callable[[Request], Response | None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if scope["type"] == "lifespan" else self.check(Request(scope))
        await (answer or self.app)(scope, receive, send)


def refusal(accounts: Accounts, on_loopback: bool, request: Request) -> Response | None:
    """Refuses a request, or says who made it in `request.state.caller`."""
    if refused := _from_another_site(request) or _too_large(request):
        return refused
    if on_loopback and not accounts.in_use:
        request.state.caller = OPERATOR
        return _from_afar(request)
    return _not_signed_in(accounts, request)


def _not_signed_in(accounts: Accounts, request: Request) -> Response | None:
    path = request.scope["path"]
    if STATIC.fullmatch(path) or path.startswith("/sign-in"):
        return None
    request.state.caller = accounts.caller(request.session.get("user", ""), request.session.get("stamp", ""))
    if request.state.caller:
        return None
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse("Sign in first.", 401)
    # A form cannot be sent again for the user, so they return to its page, which has kept what they typed.
    is_form = request.method != "GET"
    page = urlsplit(request.headers.get("referer", "/")) if is_form else request.url
    query = {"next": f"{page.path}?{page.query}".rstrip("?")} | ({"ended": "true"} if is_form else {})
    return RedirectResponse(f"/sign-in?{urlencode(query)}", 303)


def _from_afar(request: Request) -> Response | None:
    """Without sign-in, a name that an attacker points at this machine, or a proxy, would let anyone in."""
    name = re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]")
    relayed = any(header.startswith(("forwarded", "x-forwarded-", "x-real-ip")) for header in request.headers)
    if relayed or not is_loopback(name):
        return PlainTextResponse("With no users, this app answers on localhost only. See `churn-assistant users`.", 403)
    return None


def _from_another_site(request: Request) -> Response | None:
    """Another site may link to a page, and do nothing else. Another port of this host is another site."""
    headers = request.headers
    foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none") or (
        "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    )
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if foreign and not (is_link and not request.scope["path"].startswith("/download")):
        return PlainTextResponse("Requests from other sites are refused.", 403)
    return None


def _too_large(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("Say how long the request is, with Content-Length.", 411)
    limit = MAX_BYTES if request.scope["path"] == UPLOAD_PATH else MAX_FORM_BYTES
    if int(request.headers.get("content-length", 0)) > limit:
        return PlainTextResponse(f"That is more than the {limit // 2**20:,} MB that can be sent at once.", 413)
    return None


@dataclass
class ProtectiveHeaders:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                _protect(MutableHeaders(scope=message), scope["path"], scope["scheme"])
            await send(message)

        await self.app(scope, receive, send_protected)


def _protect(headers: MutableHeaders, path: str, scheme: str) -> None:
    headers.update(HEADERS)
    headers["Content-Security-Policy"] = POLICY + (GRADIO_SCRIPTS if path == "/" else "")
    headers.setdefault("Cache-Control", "no-cache" if STATIC.fullmatch(path) else "no-store")
    if scheme == "https":
        for at, (name, value) in enumerate(headers.raw):
            if name == b"set-cookie":
                headers.raw[at] = (name, value + b"; secure")
