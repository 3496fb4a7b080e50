"""Signing in with a password, and signing out."""

import logging
import re
import threading
import time
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from assistant.web.accounts import Account, Accounts, user_name
from assistant.web.display import rendered
from assistant.web.visit import choice_cookie

log = logging.getLogger(__name__)
router = APIRouter()

MAX_ATTEMPTS = 5
PAUSE_SECONDS = 300
ENDED = "Your session had ended, so that was not saved. Sign in and send it again: what you typed is kept."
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


def own_path(target: str) -> str:
    """A place to go back to, which is never another site."""
    return target if re.fullmatch(r"/(?![/\\])[^\s\\]*", target) else "/"


@router.get("/sign-in")
def sign_in_page(request: Request, target: Next = "/", ended: bool = False) -> Response:
    if not request.app.state.accounts.in_use:
        return RedirectResponse("/", 303)
    return sign_in_form(request, target, ENDED if ended else "")


@router.post("/sign-in")
def with_password(
    request: Request, name: Annotated[str, Form()], password: Annotated[str, Form()], target: Next = "/"
) -> Response:
    accounts: Accounts = request.app.state.accounts
    attempts: Attempts = request.app.state.attempts
    who = (user_name(name)[:200], request.client.host if request.client else "")
    if not attempts.allow(who):
        return sign_in_form(request, target, f"Too many tries. Wait {PAUSE_SECONDS // 60} minutes.", 429)
    account = accounts.with_password(name, password)
    if account is None:
        log.warning("A sign-in as %r from %s failed", *who)
        return sign_in_form(request, target, "That name and password do not match.", 401)
    attempts.forget(who)
    return start_session(request, name, account, target)


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.accounts.end_sessions(request.state.caller.user)
    request.session.clear()
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(choice_cookie(request.state.caller, "book"))
    return response


def start_session(request: Request, name: str, account: Account, target: str) -> Response:
    request.session.clear()
    request.session.update(user=user_name(name), stamp=account.stamp)
    return RedirectResponse(own_path(target), 303)


def sign_in_form(request: Request, target: str, problem: str = "", status: int = 200) -> Response:
    has_provider = request.app.state.provider is not None
    return HTMLResponse(rendered("sign_in", target=own_path(target), problem=problem, provider=has_provider), status)
