"""Signing in, with a password or at an OpenID Connect provider, and signing out."""

import logging
import os
import re
import threading
import time
from typing import Annotated, Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import APIRouter, Form, Query, Request
from httpx2 import HTTPError
from starlette.responses import HTMLResponse, RedirectResponse, Response

from assistant.web.accounts import Account, Accounts, Provider, user_name
from assistant.web.display import rendered
from churn_engine.errors import UserError

log = logging.getLogger(__name__)
router = APIRouter()

MAX_ATTEMPTS = 5
PAUSE_SECONDS = 300
Next = Annotated[str, Query(alias="next")]


class Attempts:
    """Counts recent tries at a name's password from an address."""

    def __init__(self) -> None:
        self._times: dict[tuple[str, str], list[float]] = {}
        self._lock = threading.Lock()

    def allow(self, who: tuple[str, str]) -> bool:
        with self._lock:
            now = time.monotonic()
            self._times = {key: times for key, times in self._times.items() if times[-1] > now - PAUSE_SECONDS}
            times = self._times.setdefault(who, [])
            if len(times) >= MAX_ATTEMPTS:
                return False
            times.append(now)
            return True

    def forget(self, who: tuple[str, str]) -> None:
        with self._lock:
            self._times.pop(who, None)


def provider_client(provider: Provider) -> Any:
    if provider.secret_variable not in os.environ:
        raise UserError(f"The provider's client secret is missing. Set {provider.secret_variable}.")
    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=os.environ[provider.secret_variable],
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
    )


def own_path(target: str) -> str:
    """A place to go back to, which is never another site."""
    return target if re.fullmatch(r"/(?![/\\])[^\s\\]*", target) else "/"


@router.get("/sign-in")
def sign_in_page(request: Request, target: Next = "/") -> Response:
    if not request.app.state.accounts.in_use:
        return RedirectResponse("/", 303)
    return _form(request, target)


@router.post("/sign-in")
def with_password(
    request: Request, name: Annotated[str, Form()], password: Annotated[str, Form()], target: Next = "/"
) -> Response:
    accounts: Accounts = request.app.state.accounts
    attempts: Attempts = request.app.state.attempts
    who = (user_name(name)[:200], request.client.host if request.client else "")
    if not attempts.allow(who):
        return _form(request, target, f"Too many tries. Wait {PAUSE_SECONDS // 60} minutes.", 429)
    account = accounts.with_password(name, password)
    if account is None:
        log.warning("A sign-in as %r from %s failed", *who)
        return _form(request, target, "That name and password do not match.", 401)
    attempts.forget(who)
    return _start_session(request, name, account, target)


@router.get("/sign-in/provider")
async def to_provider(request: Request, target: Next = "/") -> Response:
    request.session["next"] = own_path(target)
    try:
        response: Response = await _client(request).authorize_redirect(request, request.url_for("from_provider"))
    except HTTPError as error:
        return _provider_failed(request, error)
    return response


@router.get("/sign-in/callback")
async def from_provider(request: Request) -> Response:
    try:
        claims = (await _client(request).authorize_access_token(request)).get("userinfo") or {}
    except (AuthlibBaseError, HTTPError) as error:
        return _provider_failed(request, error)
    directory = request.app.state.accounts.read()
    claim = directory.provider.claim
    name = str(claims.get(claim, ""))
    if claim == "email" and claims.get("email_verified") is not True:
        return _form(request, "/", "The provider has not verified your email address.", 403)
    account = directory.users.get(user_name(name))
    if account is None or account.password_hash:
        return _form(request, "/", f"{name} has no access through the provider. Ask the operator to add you.", 403)
    return _start_session(request, name, account, request.session.get("next", "/"))


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.accounts.end_sessions(request.state.caller.user)
    request.session.clear()
    return RedirectResponse("/sign-in", 303)


def _client(request: Request) -> Any:
    if request.app.state.provider is None:
        raise UserError("No sign-in provider is set up. See `churn-assistant users oidc`.")
    return request.app.state.provider


def _provider_failed(request: Request, error: Exception) -> Response:
    log.warning("A sign-in at the provider failed: %r", error)
    return _form(request, "/", "The sign-in at the provider did not succeed. Try again.", 401)


def _start_session(request: Request, name: str, account: Account, target: str) -> Response:
    request.session.clear()
    request.session.update(user=user_name(name), stamp=account.stamp)
    return RedirectResponse(own_path(target), 303)


def _form(request: Request, target: str, problem: str = "", status: int = 200) -> Response:
    has_provider = request.app.state.provider is not None
    return HTMLResponse(rendered("sign_in", target=own_path(target), problem=problem, provider=has_provider), status)
