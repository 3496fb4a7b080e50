"""The line to the model's server. Only the settings and the command line decide where it goes and with which key."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai
from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from pydantic import ValidationError

from assistant.hosted.compatible import Compatible
from churn_engine.errors import UserError
from churn_engine.settings import AssistantSettings

OPENAI_KEY = "OPENAI_API_KEY"
AZURE_KEY = "AZURE_OPENAI_API_KEY"
OTHER_KEY = "CHURN_ASSISTANT_API_KEY"
AZURE_DOMAINS = (".azure.com", ".azure.us", ".azure.cn")
MAX_REPLY_BYTES = 1_000_000
JSON = {"Content-Type": "application/json"}
TOO_SLOW = "did not answer in time"
TRUNCATED = (
    "saw only a part of the request, which its server truncated to {:,} tokens "
    "(give it a context of 32,768 tokens; in Ollama, set OLLAMA_CONTEXT_LENGTH)"
)
FILTERED = "was stopped by its content filter"


class Unavailable(Exception):
    """The hosted model gave no answer. The message completes "The language model ..."."""


def at_server(settings: AssistantSettings, base_url: str | None) -> AssistantSettings:
    """The settings for another server than theirs, which gets neither their key nor their Azure route."""
    if base_url in (None, settings.base_url):
        return settings
    try:
        kept = settings.model_dump(exclude={"base_url", "api_key_variable", "azure_api_version", "responses_api"})
        return AssistantSettings.model_validate({**kept, "base_url": base_url})
    except ValidationError as error:
        raise UserError("--base-url is not a server's address. Write it as http://localhost:8080/v1.") from error


@contextmanager
def chat_model(model: str, settings: AssistantSettings) -> Iterator[BaseChatModel]:
    """For one turn, whose time starts now and bounds each reply: a limit on tokens would starve a model's reasoning."""
    with httpx2.Client(transport=_Line(settings), trust_env=False) as client:
        options: dict[str, Any] = {"model": model, "store": False, "max_retries": 1, "http_client": client}
        options["use_responses_api"] = _uses_responses_api(settings)
        # Each of these would otherwise be read from the environment. The second client is built but never used.
        options |= {"api_key": "set by the line", "openai_proxy": None, "output_version": None}
        options["http_async_client"] = httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport())
        if settings.azure_api_version:
            route = {"azure_endpoint": settings.base_url, "azure_deployment": model, "azure_ad_token": None}
            yield AzureChatOpenAI(api_version=settings.azure_api_version, **route, **options)
        else:
            yield ChatOpenAI(base_url=settings.base_url, http_socket_options=(), **options)


def _uses_responses_api(settings: AssistantSettings) -> bool | None:
    """Newer models refuse tools on Chat Completions. With None, LangChain goes by the few names that it knows."""
    is_current = _provider_key(settings.base_url) != OTHER_KEY and not settings.azure_api_version
    return True if settings.responses_api is None and is_current else settings.responses_api


def _provider_key(base_url: str) -> str:
    url = httpx2.URL(base_url)
    host = f".{url.host}" if url.scheme == "https" else ""
    return OPENAI_KEY if host.endswith(".api.openai.com") else AZURE_KEY if host.endswith(AZURE_DOMAINS) else OTHER_KEY


def key_variable(settings: AssistantSettings) -> str:
    """The environment variable whose key this server may have."""
    usual = _provider_key(settings.base_url)
    if settings.api_key_variable == OPENAI_KEY and usual != OPENAI_KEY:
        raise Unavailable(f"was not asked, since {OPENAI_KEY} goes to OpenAI alone (put its key in {OTHER_KEY})")
    return settings.api_key_variable or usual


class _Line(httpx2.HTTPTransport):
    """Sends our headers alone, since the SDK adds some from the environment, and ends at the turn's deadline.

    The SDK tries again after httpx's errors, and not after `Unavailable`.
    """

    def __init__(self, settings: AssistantSettings) -> None:
        variable = key_variable(settings)
        key = os.environ.get(variable, "").strip()
        if not key and variable != OTHER_KEY:
            raise Unavailable(f"was not asked, since {variable} is not set")
        super().__init__(proxy=settings.proxy)
        self._deadline = time.monotonic() + settings.timeout_seconds
        self._headers = {**JSON, "Accept": "application/json", "User-Agent": "churn-assistant"}
        is_openai = _provider_key(settings.base_url) != OTHER_KEY or settings.azure_api_version
        self._compatible = None if is_openai else Compatible()
        if key:
            self._headers |= {"api-key": key} if settings.azure_api_version else {"Authorization": f"Bearer {key}"}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        timeout = {"timeout": httpx2.Timeout(self._time_left()).as_dict()}
        compatible = self._compatible if request.url.path.endswith("/chat/completions") else None
        content = compatible.request(request.read()) if compatible else request.read()
        ours = httpx2.Request("POST", request.url, headers=self._headers, content=content, extensions=timeout)
        try:
            with closing(super().handle_request(ours)) as response:
                body = self._read(response)
        except httpx2.TimeoutException as error:
            raise Unavailable(TOO_SLOW) from error
        if compatible:
            body = compatible.reply(body)
            if compatible.read_only:
                raise Unavailable(TRUNCATED.format(compatible.read_only))
        return httpx2.Response(response.status_code, headers=JSON | self._retry_advice(response), content=body)

    def _read(self, response: httpx2.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_bytes():
            self._time_left()  # the timeout is for each read, so a server that trickles would never meet it
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise Unavailable("sent a reply that was far too long")
        return bytes(body)

    def _retry_advice(self, response: httpx2.Response) -> dict[str, str]:
        """The SDK would wait for up to two minutes."""
        seconds = _seconds(response.headers.get("retry-after", "0"))
        return {"retry-after": str(seconds)} if seconds < self._time_left() else {"x-should-retry": "false"}

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Unavailable(TOO_SLOW)
        return left


def _seconds(retry_after: str) -> float:
    """The header holds seconds, which need not be whole, or a date. Anything else asks for no wait of its own."""
    with suppress(ValueError):
        return float(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0


def failure(error: Exception) -> Unavailable:
    """In our words: the server's own are unchecked."""
    match error:
        case Unavailable():
            return error
        case openai.APIConnectionError():
            return Unavailable("could not be reached")
        case openai.RateLimitError():
            return Unavailable("is over its rate limit or quota")
        case openai.AuthenticationError():
            return Unavailable("did not accept the key")
        case openai.NotFoundError():
            return Unavailable("was not found on its server (check the model's name and the URL)")
        case (
            openai.BadRequestError(code="context_length_exceeded")
            | openai.BadRequestError(type="exceed_context_size_error")  # llama.cpp
            | ContextOverflowError()
        ):
            return Unavailable("has too small a context for this turn")
        case openai.BadRequestError(code="content_filter"):
            return Unavailable(FILTERED)
        case ValueError() if "content filter" in str(error):  # LangChain's report of a reply that Azure filtered
            return Unavailable(FILTERED)
        case openai.APIStatusError():
            return Unavailable(f"failed with HTTP status {error.status_code}")
    return Unavailable("sent a reply that could not be read")
