"""Where a request goes and with which key, what the providers' APIs send back, and the fallback."""

import json

import pytest

from assistant.assistant import Assistant
from assistant.hosted.connection import Unavailable, chat_model, key_variable
from assistant.hosted.reply import PLAIN
from churn_engine.settings import AssistantSettings
from tests.hosted.scripted import COUNT, GERMANY, QUESTION, WORDS, Failure
from tools.access.caller import OPERATOR

AZURE = {"azure_api_version": "2025-04-01-preview"}
CALL = {"type": "function_call", "id": "fc", "call_id": "c", "name": COUNT[0], "arguments": json.dumps(GERMANY)}
FILTERED = {"choices": [{"finish_reason": "content_filter", "message": {"role": "assistant", "content": "{T1}"}}]}


def test_azure_gets_its_own_route_and_key(model, workspace, configure, monkeypatch, germans):
    configure(model="dep", base_url=model.origin, api_key_variable="BANK_KEY", **AZURE)
    for name in ("BANK_KEY", "OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"):
        monkeypatch.setenv(name, name.lower())
    model.play(COUNT, WORDS)
    assert Assistant(workspace).ask(QUESTION).text.startswith(f"Germany has {germans} [a] clients.")
    for request in model.requests:
        assert request.path == "/openai/deployments/dep/chat/completions?api-version=2025-04-01-preview"
        assert (request.headers["api-key"], request.body["store"]) == ("bank_key", False)
        assert "authorization" not in request.headers


@pytest.mark.parametrize("azure", [{}, AZURE])
def test_the_environment_neither_reroutes_a_call_nor_adds_to_it(
    model, bystander, workspace, configure, monkeypatch, azure
):
    routes = "OPENAI_BASE_URL OPENAI_API_BASE OPENAI_PROXY AZURE_OPENAI_ENDPOINT LANGSMITH_GATEWAY LANGSMITH_ENDPOINT"
    for name in [*routes.split(), "HTTP_PROXY", "http_proxy"]:
        monkeypatch.setenv(name, bystander.origin)
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("ALL_PROXY", bystander.origin.replace("http", "socks5"))
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: secret")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LC_OUTPUT_VERSION", "responses/v1")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    configure(model="scripted", base_url=model.url, **azure)
    model.play(COUNT, WORDS)
    assert Assistant(workspace).ask(QUESTION).text.startswith("Germany has")
    assert bystander.requests == []
    assert "secret" not in str(model.requests)


def test_a_key_alone_is_no_consent(model, workspace, configure, monkeypatch):
    configure(base_url=model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    model.play()
    assert Assistant(workspace).ask(QUESTION).status == "answered"
    assert model.requests == []


def test_another_server_does_not_get_the_key_of_the_settings(ask, model, bystander, configure, monkeypatch):
    configure(base_url=bystander.url, api_key_variable="BANK_KEY")
    monkeypatch.setenv("BANK_KEY", "secret")
    monkeypatch.setenv("CHURN_ASSISTANT_API_KEY", "its own")
    ask(QUESTION, COUNT, WORDS)
    assert model.requests[0].headers["authorization"] == "Bearer its own"


def test_the_proxy_of_the_settings_is_used(model, bystander, workspace, configure):
    configure(model="scripted", base_url=bystander.url, proxy=model.origin)
    model.play(COUNT, WORDS)
    Assistant(workspace).ask(QUESTION)
    assert [request.path for request in model.requests] == [f"{bystander.url}/chat/completions"] * 2


def test_each_provider_key_belongs_to_its_own_server():
    def variable(url, **settings):
        return key_variable(AssistantSettings(base_url=url, **settings))

    assert variable("https://api.openai.com/v1") == variable("https://eu.api.openai.com/v1") == "OPENAI_API_KEY"
    assert variable("https://bank.openai.azure.com") == "AZURE_OPENAI_API_KEY"
    for url in ("http://api.openai.com/v1", "https://api.openai.com.example/v1", "https://a.example/api.openai.com"):
        assert variable(url) == "CHURN_ASSISTANT_API_KEY"
        with pytest.raises(Unavailable, match="OpenAI alone"):
            variable(url, api_key_variable="OPENAI_API_KEY")


def test_the_providers_own_servers_get_the_responses_api(monkeypatch):
    def chosen(url, **settings):
        with chat_model("any", AssistantSettings(base_url=url, **settings)) as unused:
            return bool(unused.use_responses_api)

    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(name, "unused")
    assert chosen("https://api.openai.com/v1") and chosen("https://bank.openai.azure.com/openai/v1")
    assert not chosen("https://api.openai.com/v1", responses_api=False)
    assert not chosen("https://bank.openai.azure.com", **AZURE) and not chosen("http://localhost:8080/v1")


def response(*output, cut_by=None):
    ending = {"status": "incomplete", "incomplete_details": {"reason": cut_by}} if cut_by else {"status": "completed"}
    return {"id": "resp", "object": "response", "model": "scripted", "output": output, **ending}


def message(text=None, refusal=None, **fields):
    part = {"type": "refusal", "refusal": refusal} if refusal else {"type": "output_text", "text": text}
    return {"type": "message", "id": "m", "role": "assistant", "content": [part], **fields}


@pytest.mark.parametrize(
    ("route", "path"), [({}, "/responses"), (AZURE, "/openai/responses?api-version=2025-04-01-preview")]
)
def test_the_responses_api_stores_nothing_and_gets_its_reasoning_back(
    model, workspace, configure, germans, route, path
):
    configure(model="scripted", base_url=model.origin, responses_api=True, **route)
    reasoning = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "x" * 200_000}
    model.play(response(reasoning, CALL), response(message("Let me see.", phase="commentary"), message(WORDS)))
    assert Assistant(workspace).ask(QUESTION).text.startswith(f"Germany has {germans} [a] clients.")
    assert [(request.path, request.body["store"]) for request in model.requests] == [(path, False)] * 2
    last = model.requests[-1].body
    assert last["input"][2:4] == [reasoning, CALL]
    assert last.keys() == {"model", "input", "tools", "store", "stream"}
    assert {tool["strict"] for tool in last["tools"]} == {False}


@pytest.mark.parametrize(
    ("endings", "text"),
    [
        ([response(message("{T1} It is not"), cut_by="max_output_tokens")] * 2, PLAIN),
        ([response(message("{T1}"), cut_by="content_filter")], "The language model was stopped by its content filter"),
        ([response(message(refusal="I cannot help."))], "I cannot help."),
    ],
)
def test_how_a_response_ends_is_read(ask, configure, model, endings, text):
    configure(base_url=model.url, responses_api=True)
    assert ask(QUESTION, response(CALL), *endings).text.startswith(text)


def test_a_reply_that_azure_filtered_is_called_so(ask, configure, model):
    configure(base_url=model.url, **AZURE)
    assert ask(QUESTION, FILTERED).text.startswith("The language model was stopped by its content filter")


def test_a_passing_failure_is_tried_once_more(ask, model, germans):
    answer = ask(QUESTION, Failure(429, retry_after="1"), COUNT, Failure(503), WORDS)
    assert answer.text.startswith(f"Germany has {germans} [a] clients.")
    assert model.requests[0].body == model.requests[1].body


def silence(handler):
    handler.server.closing.wait(3)


def trickle(handler):
    handler.send_response(200)
    handler.end_headers()
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b" ")


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([Failure(429, retry_after="90")], "is over its rate limit or quota"),
        ([COUNT, Failure(503), Failure(503)], "failed with HTTP status 503"),
        ([Failure(401)], "did not accept the key"),
        ([Failure(400, "context_length_exceeded")], "has too small a context for this turn"),
        ([Failure(400, "content_filter")], "was stopped by its content filter"),
        ([COUNT, FILTERED], "was stopped by its content filter"),
        ([lambda handler: None] * 2, "could not be reached"),
        (["x" * 1_000_000], "sent a reply that was far too long"),
        ([{"choices": []}], "sent a reply that could not be read"),
        ([silence], "did not answer in time"),
        ([trickle], "did not answer in time"),
        ([("query_clients", {"limit": rows}) for rows in range(1, 9)], "took too many steps"),
        ([COUNT] * 3, "kept repeating a call"),
        ([("query_clients", "{")] * 3, "kept repeating a call"),
        ([[COUNT] * 13], "asked for too many tool calls"),
        (["About 900.", "Many."], "gave no answer that could be checked"),
    ],
)
def test_the_embedded_planner_steps_in_and_says_why(ask, model, workspace, configure, germans, steps, reason):
    configure(timeout_seconds=2 if "time" in reason else 60)
    answer = ask(QUESTION, *steps, conversation="fallback")
    assert answer.text.startswith(f"The language model {reason}, so the embedded planner answered.")
    assert (answer.status, answer.evidence[0].rows[0][0], len(model.requests)) == ("answered", germans, len(steps))
    (turn,) = Assistant(workspace).turns(OPERATOR, "fallback", last=1)
    assert (turn.planner, len(turn.sent)) == ("embedded", len(model.messages))


def test_a_missing_key_or_a_wrong_address_is_explained(cli, ask, model, workspace, configure):
    configure(base_url=model.url, api_key_variable="NO_SUCH_KEY")
    assert ask(QUESTION).text.startswith("The language model was not asked, since NO_SUCH_KEY is not set")
    assert model.requests == []
    command = ["ask", QUESTION, "--workspace", workspace.folder, "--base-url"]
    assert "Add --model" in cli(*command, model.url).stdout
    assert "not a server's address" in cli(*command, "localhost", "--model", "mine").stdout
