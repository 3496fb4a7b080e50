"""Where servers that speak OpenAI's Chat Completions differ from OpenAI."""

import json
import secrets
from contextlib import suppress
from typing import Any

SMALLEST_CONTEXT = 1024  # tokens: a lower count is a placeholder
# Characters of a request for each token. Ours have about 4, and no tokenizer gets them to 8.
DENSE, IMPOSSIBLE = 4.5, 8
NOTICEABLE_GROWTH = 200  # characters


class Compatible:
    """Adapts the requests and replies of one turn. `read_only` is set once a server has cut a request short."""

    def __init__(self) -> None:
        self.read_only: int | None = None
        self._extras: dict[str, Any] = {}
        self._size = 0
        self._before = (0, 0)  # the last request's size, and the tokens that the server read of it

    def request(self, content: bytes) -> bytes:
        body = json.loads(content)
        del body["store"]  # off by default on this route, and Gemini refuses the field
        self._size = len(json.dumps(body, separators=(",", ":"), ensure_ascii=False))
        for call in (call for message in body["messages"] for call in message.get("tool_calls", ())):
            if call["id"] in self._extras:
                call["extra_content"] = self._extras[call["id"]]
        return json.dumps(body, separators=(",", ":")).encode()

    def reply(self, content: bytes) -> bytes:
        """One of another shape passes as it is, for the client to report."""
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            body = json.loads(content)
            for call in body["choices"][0]["message"].get("tool_calls") or ():
                call["id"] = call.get("id") or f"call_{secrets.token_hex(6)}"
                if "extra_content" in call:  # Gemini's thought signature, which it wants back and LangChain drops
                    self._extras[call["id"]] = call["extra_content"]
            content = json.dumps(body).encode()
            self._count(body["usage"]["prompt_tokens"])
        return content

    def _count(self, tokens: int) -> None:
        """Ollama cuts a request to its context, or drops its oldest messages. Only this count gives it away."""
        (size_before, tokens_before), self._before = self._before, (self._size, tokens)
        if tokens < SMALLEST_CONTEXT:
            return
        fills_a_context = any(abs(tokens - 2**power) <= 4 for power in range(10, 18))
        too_few = self._size / tokens > (DENSE if fills_a_context else IMPOSSIBLE)
        if too_few or (self._size > size_before + NOTICEABLE_GROWTH and tokens <= tokens_before):
            self.read_only = tokens
