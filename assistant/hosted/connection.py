"""The line to the model's server. Only the settings and the command line decide where it goes and with which key."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import openai
from langchain_core.language_models import BaseChatModel
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from pydantic import ValidationError

from churn_engine.errors import UserError
from churn_engine.settings import AssistantSettings

OPENAI_KEY = "OPENAI_API_KEY"
AZURE_KEY = "AZURE_OPENAI_API_KEY"
OTHER_KEY = "CHURN_ASSISTANT_API_KEY"
AZURE_DOMAINS = (".azure.com", ".azure.us", ".azure.cn")
MAX_REPLY_TOKENS = 4000
MAX_REPLY_BYTES = 1_000_000


class Unavailable(Exception):
    """The hosted model gave no answer. The message completes "The language model ..."."""


def at_server(settings: AssistantSettings, base_url: str | None) -> AssistantSettings:
    """The settings for another server than theirs, which gets neither their key nor their Azure route."""
    if base_url in (None, settings.base_url):
        return settings
    try:
        kept = settings.model_dump(exclude={"base_url", "api_key_variable", "azure_api_version"})
        return AssistantSettings.model_validate({**kept, "base_url": base_url})
    except ValidationError as error:
        raise UserError("--base-url is not a server's address. Write it as http://localhost:8080/v1.") from error


@contextmanager
def chat_model(model: str, settings: AssistantSettings) -> Iterator[BaseChatModel]:
    """For one turn, whose time starts now."""
    with httpx2.Client(transport=_Line(settings), trust_env=False) as client:
        # Each of these would otherwise be read from the environment.
        fixed: dict[str, Any] = {"api_key": "set by the line", "openai_proxy": None, "output_version": None}
        options = {"model": model, "store": False, "max_retries": 0, "max_tokens": MAX_REPLY_TOKENS, **fixed}
        if settings.azure_api_version:
            route = {"azure_endpoint": settings.base_url, "azure_deployment": model, "azure_ad_token": None}
            yield AzureChatOpenAI(api_version=settings.azure_api_version, http_client=client, **route, **options)
        else:
            yield ChatOpenAI(base_url=settings.base_url, http_client=client, http_socket_options=(), **options)


def key_variable(settings: AssistantSettings) -> str:
    """The environment variable whose key this server may have."""
    url = httpx2.URL(settings.base_url)
    is_openai = url.scheme == "https" and f".{url.host}".endswith(".api.openai.com")
    if settings.api_key_variable == OPENAI_KEY and not is_openai:
        raise Unavailable(f"was not asked, since {OPENAI_KEY} goes to OpenAI alone (put its key in {OTHER_KEY})")
    is_azure = url.scheme == "https" and url.host.endswith(AZURE_DOMAINS)
    return settings.api_key_variable or (OPENAI_KEY if is_openai else AZURE_KEY if is_azure else OTHER_KEY)


class _Line(httpx2.HTTPTransport):
    """Sends our headers alone, since the SDK adds some from the environment, and ends at the turn's deadline."""

    def __init__(self, settings: AssistantSettings) -> None:
        variable = key_variable(settings)
        key = os.environ.get(variable, "").strip()
        if not key and variable != OTHER_KEY:
            raise Unavailable(f"was not asked, since {variable} is not set")
        super().__init__(proxy=settings.proxy)
        self._deadline = time.monotonic() + settings.timeout_seconds
        self._headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if key:
            self._headers |= {"api-key": key} if settings.azure_api_version else {"Authorization": f"Bearer {key}"}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        timeout = {"timeout": httpx2.Timeout(self._time_left()).as_dict()}
        ours = httpx2.Request("POST", request.url, headers=self._headers, content=request.read(), extensions=timeout)
        response = super().handle_request(ours)
        body = bytearray()
        try:
            # The timeout is for each read, so a server that trickles would never meet it.
            for chunk in response.iter_bytes():
                self._time_left()
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise httpx2.ReadError("the reply is too long")
        finally:
            response.close()
        return httpx2.Response(response.status_code, headers={"Content-Type": "application/json"}, content=bytes(body))

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise httpx2.ReadTimeout("the turn's time is up")
        return left


def failure(error: Exception) -> Unavailable:
    """In our words: the server's own are unchecked."""
    match error:
        case openai.APITimeoutError():
            return Unavailable("did not answer in time")
        case openai.APIConnectionError():
            return Unavailable("could not be reached")
        case openai.RateLimitError():
            return Unavailable("is over its rate limit")
        case openai.AuthenticationError() | openai.PermissionDeniedError():
            return Unavailable("did not accept the key")
        case openai.NotFoundError():
            return Unavailable("was not found on its server (check the model's name and the URL)")
        case openai.APIStatusError():
            return Unavailable(f"failed with HTTP status {error.status_code}")
    return Unavailable("sent a reply that could not be read")
