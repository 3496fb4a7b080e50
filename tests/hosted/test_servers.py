"""Servers that speak OpenAI's protocol, each with the habits that its users have reported."""

import json
import time
from email.utils import formatdate

import pytest

from tests.hosted.scripted import COUNT, QUESTION, WORDS, Failure


def gemini(step):
    """Refuses `store`, signs the first call of a reply, and wants each signature back."""

    def reply(handler):
        body = handler.server.requests[-1].body
        earlier = [message["tool_calls"][0] for message in body["messages"] if message.get("tool_calls")]
        signed = [{"google": {"thought_signature": f"signed {at}"}} for at in range(len(earlier) + 1)]
        if "store" in body or [call.get("extra_content") for call in earlier] != signed[:-1]:
            return Failure(400)
        completion = handler.completion(step)
        for call in completion["choices"][0]["message"].get("tool_calls", [])[:1]:
            call |= {"extra_content": signed[-1], "id": ""}
        return completion

    return reply


def test_gemini_gets_no_store_and_its_signatures_back(ask, germans):
    answer = ask(QUESTION, gemini([COUNT, ("query_clients", {})]), gemini(COUNT), gemini(WORDS))
    assert answer.text.startswith(f"Germany has {germans} [a] clients.")


def ollama(step, context):
    """Reads what fits its context, answers all the same, and counts what it read."""

    def reply(handler):
        tokens = min(len(json.dumps(handler.server.requests[-1].body, separators=(",", ":"))) // 4, context)
        usage = {"prompt_tokens": tokens, "completion_tokens": 9, "total_tokens": tokens + 9}
        return handler.completion(step) | {"usage": usage}

    return reply


@pytest.mark.parametrize(("context", "requests"), [(2050, 1), (4096, 1), (4500, 2)])
def test_a_server_that_truncates_is_named(ask, model, germans, context, requests):
    answer = ask(QUESTION, ollama(COUNT, context), ollama(WORDS, context))
    assert answer.text.startswith("The language model saw only a part of the request")
    assert f"truncated to {context:,} tokens" in answer.text and "OLLAMA_CONTEXT_LENGTH" in answer.text
    assert (len(model.requests), answer.evidence[0].rows[0][0]) == (requests, germans)


@pytest.mark.parametrize("context", [32768, 1])
def test_a_whole_count_or_a_placeholder_is_no_truncation(ask, context):
    assert ask(QUESTION, ollama(COUNT, context), ollama(WORDS, context)).text.startswith("Germany has")


@pytest.mark.parametrize(
    ("header", "wait"), [(lambda: "1.5", 1.5), (lambda: formatdate(time.time() + 2, usegmt=True), 0.9)]
)
def test_retry_after_may_be_a_fraction_or_a_date(ask, header, wait):
    times = []

    def at(step):
        return lambda _: times.append(time.monotonic()) or step()

    answer = ask(QUESTION, at(lambda: Failure(429, retry_after=header())), at(lambda: COUNT), WORDS)
    assert answer.text.startswith("Germany has") and times[1] - times[0] >= wait
