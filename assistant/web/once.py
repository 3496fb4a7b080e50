"""A form takes effect once, however often it is sent: by a double click, a reload or a retry.

Every form that posts is given a token as its template is read, so no page has to remember to ask for one.
"""

import asyncio
import copy
import re
import secrets
from dataclasses import dataclass, field

import jinja2
from jinja2.ext import Extension
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.web.guard import MAX_FORM_BYTES
from churn_engine.workspace.records import digest

REMEMBERED_FORMS = 5000
POSTING_FORM = re.compile(r'<form\b[^>]*\bmethod="post"[^>]*>')
TOKEN = re.compile(rb'(?:(?:^|&)once=|name="once"\r\n\r\n)([0-9a-f]{16})\b')
FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")


class FormTokens(Extension):
    def __init__(self, environment: jinja2.Environment) -> None:
        super().__init__(environment)
        environment.globals["form_token"] = lambda: secrets.token_hex(8)

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return POSTING_FORM.sub(r'\g<0><input type="hidden" name="once" value="{{ form_token() }}">', source)


@dataclass
class _Sending:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    redirect: Message = field(default_factory=dict)  # the answer, once the form has taken effect

    async def repeat(self, _scope: Scope, _receive: Receive, send: Send) -> None:
        await send(copy.deepcopy(self.redirect))
        await send({"type": "http.response.body"})


@dataclass
class Once:
    """Middleware that gives a repeat the first sending's answer. A form that was refused can be sent again."""

    app: ASGIApp
    _sendings: dict[tuple[str, str, str], _Sending] = field(default_factory=dict)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_form(request := Request(scope, receive)):
            return await self.app(scope, receive, send)
        messages = await _first_messages(receive)
        start = b"".join(message.get("body", b"") for message in messages)[:MAX_FORM_BYTES]
        if not (token := TOKEN.search(start)):
            return await self.app(scope, _again(messages, receive), send)
        sending = self._sending((request.state.caller.user, scope["path"], _fingerprint(request, start)))
        async with sending.lock:
            answer = sending.repeat if sending.redirect else self.app
            return await answer(scope, _again(messages, receive), _noting(sending, token[1].decode(), send))

    def _sending(self, key: tuple[str, str, str]) -> _Sending:
        if len(self._sendings) > REMEMBERED_FORMS:
            del self._sendings[next(iter(self._sendings))]
        return self._sendings.setdefault(key, _Sending())


def _is_form(request: Request) -> bool:
    """Signing in has no caller yet."""
    is_encoded = request.headers.get("content-type", "").startswith(FORM_TYPES)
    return request.method == "POST" and is_encoded and hasattr(request.state, "caller")


async def _first_messages(receive: Receive) -> list[Message]:
    """All of a form, and the start of an upload, which may be too large to hold."""
    messages, size = [await receive()], 0
    while messages[-1].get("more_body") and (size := size + len(messages[-1]["body"])) < MAX_FORM_BYTES:
        messages.append(await receive())
    return messages


def _fingerprint(request: Request, start: bytes) -> str:
    """A browser draws a new boundary between an upload's parts each time that it sends them."""
    boundary = request.headers["content-type"].partition("boundary=")[2]
    return f"{request.headers.get('content-length')} {digest(start.replace(boundary.encode(), b''))}"


def _again(unread: list[Message], receive: Receive) -> Receive:
    async def receive_again() -> Message:
        return unread.pop(0) if unread else await receive()

    return receive_again


def _noting(sending: _Sending, token: str, send: Send) -> Send:
    """The cookie tells the next page that this form's draft need not be kept any longer."""

    async def send_noted(message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] < 400:
            sending.redirect = copy.deepcopy(message) if message["status"] == 303 else {}
            MutableHeaders(scope=message).append("Set-Cookie", f"form_done={token}; Path=/; SameSite=Strict")
        await send(message)

    return send_noted
