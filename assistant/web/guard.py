"""What every request passes through, whether it is for a page, a download or Gradio."""

import re
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from pydantic import BaseModel, ValidationError
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from assistant.web.accounts import Accounts
from churn_engine.data.sources.files import MAX_BYTES
from tools.caller import OPERATOR

MAX_FORM_BYTES = 2**21
UPLOAD_PATH = "/data/upload"
STATIC = re.compile(r"/(web|assets|static|svelte)/.*|/(theme\.css|favicon\.ico|manifest\.json)")
# Gradio's other routes share files, state and event streams between users, take uploads and fetch URLs.
CHAT_ROUTES = re.compile(rf"/|/config|/gradio_api/(info|run/predict)|{STATIC.pattern}")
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


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard(BaseHTTPMiddleware):
    """Refuses a request, or says who made it in `request.state.caller`."""

    def __init__(self, app: ASGIApp, accounts: Accounts, on_loopback: bool) -> None:
        super().__init__(app)
        self.accounts = accounts
        self.on_loopback = on_loopback

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        refusal = _from_another_site(request) or _too_large(request) or self._identify(request)
        return refusal or await call_next(request)

    def _identify(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if self.on_loopback and not self.accounts.in_use:
            request.state.caller = OPERATOR
            return _from_afar(request)
        if STATIC.fullmatch(path) or path.startswith("/sign-in"):
            return None
        request.state.caller = self.accounts.caller(request.session.get("user", ""), request.session.get("stamp", ""))
        if request.state.caller:
            return None
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            wanted = f"{path}?{request.url.query}".rstrip("?")
            return RedirectResponse(f"/sign-in?{urlencode({'next': wanted})}", 303)
        return PlainTextResponse("Sign in first.", 401)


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


async def protective_headers(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response, path = await call_next(request), request.scope["path"]
    response.headers.update(HEADERS)
    response.headers["Content-Security-Policy"] = POLICY + (GRADIO_SCRIPTS if path == "/" else "")
    response.headers.setdefault("Cache-Control", "no-cache" if STATIC.fullmatch(path) else "no-store")
    if request.scope["scheme"] == "https":
        for at, (name, value) in enumerate(response.raw_headers):
            if name == b"set-cookie":
                response.raw_headers[at] = (name, value + b"; secure")
    return response


class _ChatEvent(BaseModel):
    """Gradio fetches any URL that a value describes as a file, whatever the component."""

    data: list[str | None]


async def chat_routes_only(request: Request, call_next: RequestResponseEndpoint) -> Response:
    if not CHAT_ROUTES.fullmatch(request.scope["path"]):
        return PlainTextResponse("There is no such page.", 404)
    if request.method == "POST":
        try:
            _ChatEvent.model_validate_json(await request.body())
        except ValidationError:
            return PlainTextResponse("The chat takes text only.", 400)
    return await call_next(request)
