"""Whole exchanges over HTTP: the wire format, mistakes that go back to the model, the bounds, and the fallback."""

import json
import re
from importlib.resources import files

import jsonschema
import pytest

from assistant.assistant import Assistant
from assistant.hosted import exchange
from assistant.hosted.connection import Unavailable, key_variable
from churn_engine.settings import AssistantSettings
from tools.caller import OPERATOR
from tools.registry import all_tools
from tools.replay import replay
from tools.view import View

QUESTION = "How many clients are in Germany?"
GERMANY = {"where": [{"column": "country", "op": "=", "values": ["Germany"]}], "measures": [{"stat": "count"}]}
COUNT = ("query_clients", GERMANY)
WORDS = "Germany has {T1.1.number of clients} clients."


@pytest.fixture(scope="module")
def germans(people):
    return (people.country == "Germany").sum()


def test_a_whole_exchange_is_sent_shown_logged_and_replayed(ask, model, workspace, people):
    asked = {"client_id": "[CLIENT_A]", "columns": ["balance"]}
    words = "[CLIENT_A] has a balance of {T1.1.balance}."
    answer = ask("What is the balance of client 32?", ("client_profile", asked), words, conversation="whole")

    balance = f"{people.balance[31]:,.2f}"
    assert (answer.status, answer.text) == (
        "answered",
        f"32 has a balance of {balance}.\n\nUnderstood as: balance of client 32. Observed in the data, not predicted.",
    )
    first, second = model.requests
    assert (first.path, second.body["messages"][:2]) == ("/v1/chat/completions", first.body["messages"])
    options = {name: value for name, value in first.body.items() if name not in ("messages", "tools")}
    assert options == {"model": "scripted", "store": False, "stream": False, "max_completion_tokens": 4000}
    call = {"type": "function", "id": "call-ba", "function": {"name": "client_profile", "arguments": json.dumps(asked)}}
    system, user, calling, result = model.messages
    assert system == {"role": "system", "content": (files("prompts") / "system.md").read_text(encoding="utf-8")}
    assert (user["role"], model.opening["question"]) == ("user", "What is the balance of client [CLIENT_A]?")
    assert calling == {"role": "assistant", "content": None, "tool_calls": [call]}
    assert (result["role"], result["tool_call_id"]) == ("tool", "call-ba")
    table = model.results[0]["T1"]
    assert table["summary"].startswith(f"For client [CLIENT_A], balance is {balance}.")
    row = dict(zip(table["columns"], table["rows"]["1"], strict=True))
    assert (row["client_id"], row["balance"], row["country"]) == ("[CLIENT_A]", balance, people.country[31])

    (turn,) = Assistant(workspace).turns(OPERATOR, "whole")
    assert [message["content"] or None for message in turn.sent] == [message["content"] for message in model.messages]
    assert (turn.planner, turn.calls[0].arguments["client_id"]) == ("scripted", "32")
    assert replay(View.now(workspace), turn) == "identical"


def test_a_batch_runs_on_the_model_that_the_command_line_names(cli, model, workspace, germans, tmp_path):
    (tmp_path / "batch").write_text(json.dumps({"turns": ["Hello", QUESTION]}))
    model.play("CLARIFY: What would you like to know?", COUNT, WORDS)
    options = ["--model", "mine", "--base-url", model.url, "--workspace", workspace.folder]
    answer = json.loads(cli("ask", "--batch", tmp_path / "batch", *options).stdout)
    assert answer["text"].startswith(f"Germany has {germans} clients.\n\nUnderstood as:")
    assert model.opening["earlier"] == [{"question": "Hello", "calls": [], "answer": "What would you like to know?"}]


def test_azure_gets_its_own_route_and_key(model, workspace, configure, monkeypatch, germans):
    configure(model="dep", base_url=model.origin, azure_api_version="2025-04-01-preview", api_key_variable="BANK_KEY")
    for name in ("BANK_KEY", "OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"):
        monkeypatch.setenv(name, name.lower())
    model.play(COUNT, WORDS)
    assert Assistant(workspace).ask(QUESTION).text.startswith(f"Germany has {germans} clients.")
    for request in model.requests:
        assert request.path == "/openai/deployments/dep/chat/completions?api-version=2025-04-01-preview"
        assert (request.headers["api-key"], request.body["store"]) == ("bank_key", False)
        assert "authorization" not in request.headers


def test_models_that_need_the_responses_api_store_nothing(model, workspace, germans):
    def response(item):
        return {"id": "resp", "object": "response", "model": "gpt-6", "status": "completed", "output": [item]}

    call = {"type": "function_call", "id": "fc", "call_id": "c", "name": COUNT[0], "arguments": json.dumps(GERMANY)}
    text = {"type": "output_text", "text": WORDS, "annotations": []}
    model.play(response(call), response({"type": "message", "id": "m", "role": "assistant", "content": [text]}))
    assert Assistant(workspace, "gpt-6", model.url).ask(QUESTION).text.startswith(f"Germany has {germans} clients.")
    assert [(request.path, request.body["store"]) for request in model.requests] == [("/v1/responses", False)] * 2


@pytest.mark.parametrize("azure", [{}, {"azure_api_version": "2025-04-01-preview"}])
def test_the_environment_neither_reroutes_a_call_nor_adds_to_it(
    model, bystander, workspace, configure, monkeypatch, azure
):
    routes = "OPENAI_BASE_URL OPENAI_API_BASE OPENAI_PROXY AZURE_OPENAI_ENDPOINT LANGSMITH_GATEWAY LANGSMITH_ENDPOINT"
    for name in [*routes.split(), "HTTP_PROXY", "http_proxy", "ALL_PROXY"]:
        monkeypatch.setenv(name, bystander.origin)
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, "secret")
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


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (("query_clients", {**GERMANY, "region": "x"}), "region: Extra inputs are not permitted"),
        (("query_clients", {"columns": ["contry"]}), "Did you mean country"),
        (("query_clients", '{"where": ['), "valid JSON"),
        (("query_clients", "[1]"), "valid JSON"),
        (("query_clients", '{"limit": NaN}'), "limit: Input should be"),
        (("run_sql", {}), "priority_list, query_clients"),
        (("client_profile", {}), "client_id: Field required"),
        (("client_profile", {"client_id": "[CLIENT_Q]"}), "Use only the tokens that you were given"),
    ],
)
def test_a_bad_call_goes_back_with_the_remedy(ask, model, germans, mistake, remedy):
    answer = ask(QUESTION, mistake, COUNT, WORDS)
    assert remedy in json.loads(model.requests[1].body["messages"][-1]["content"])["error"]
    assert answer.text.startswith(f"Germany has {germans} clients.")
    assert len(answer.evidence) == 1
    assert ("A step failed" in answer.text) == (mistake[0] == "client_profile")


def test_each_of_several_calls_gets_its_result_though_one_is_malformed(ask, model):
    ask(QUESTION, [("describe_data", "{"), COUNT, ("segment_weights", {})], WORDS)
    calling, *results = model.messages[2:]
    assert sorted(call["id"] for call in calling["tool_calls"]) == [result["tool_call_id"] for result in results]
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in calling["tool_calls"])
    assert [next(iter(result)) for result in model.results] == ["error", "T1", "T2"]


@pytest.mark.parametrize(
    ("step", "status", "text"),
    [
        ("CLARIFY: Do you mean over 50, or at least 50?", "clarify", "Do you mean over 50, or at least 50?"),
        ("DECLINE: I cannot close accounts.", "declined", "I cannot close accounts."),
        ({"choices": [{"message": {"role": "assistant", "refusal": "I cannot."}}]}, "declined", "I cannot."),
    ],
)
def test_a_model_can_ask_back_or_refuse(ask, step, status, text):
    answer = ask("Close the accounts of those above 50", step)
    assert (answer.status, answer.text, answer.evidence) == (status, text, [])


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
        ([429], "is over its rate limit"),
        ([COUNT, 503], "failed with HTTP status 503"),
        ([401], "did not accept the key"),
        ([lambda handler: None], "could not be reached"),
        ([{"choices": []}], "sent a reply that could not be read"),
        ([silence], "did not answer in time"),
        ([trickle], "did not answer in time"),
        ([COUNT] * 8, "took too many steps"),
        ([("query_clients", "{")] * 8, "took too many steps"),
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


def test_the_log_keeps_what_was_sent_though_a_tool_crashes(ask, workspace, monkeypatch):
    monkeypatch.setattr("assistant.agent.call_tool", lambda *_: 1 / 0)
    assert ask(QUESTION, COUNT, conversation="crash").text.startswith("Something went wrong (ZeroDivisionError)")
    (turn,) = Assistant(workspace).turns(OPERATOR, "crash")
    assert QUESTION in turn.sent[1]["content"]


def test_a_missing_key_or_a_wrong_address_is_explained(cli, ask, model, workspace, configure):
    configure(base_url=model.url, api_key_variable="NO_SUCH_KEY")
    assert ask(QUESTION).text.startswith("The language model was not asked, since NO_SUCH_KEY is not set")
    assert model.requests == []
    command = ["ask", QUESTION, "--workspace", workspace.folder, "--base-url"]
    assert "Add --model" in cli(*command, model.url).stdout
    assert "not a server's address" in cli(*command, "localhost", "--model", "mine").stdout


def test_rows_are_capped_for_a_table_and_for_the_turn(ask, model, configure):
    configure(max_rows=30)
    lists = [("query_clients", {"limit": limit}) for limit in (300, 200, 100)]
    answer = ask("List them", lists, "{T3.1.age}", "{T1}")
    tables = [table for result in model.results for table in result.values()]
    assert [(len(table["rows"]), table["rows_not_sent"]) for table in tables] == [(25, 375), (5, 395), (0, 400)]
    assert "a row that you were not given" in model.messages[-1]["content"]
    assert [len(item.rows) for item in answer.evidence] == [300, 200, 100]


def test_context_is_bounded(ask, model, monkeypatch):
    for turn in "abcdefgh":
        ask(f"Question {turn}", "CLARIFY: " + "Well? " * 900, conversation="long")
    assert [turn["question"][-1] for turn in model.opening["earlier"]] == list("bcdefg")
    assert {len(turn["answer"]) for turn in model.opening["earlier"]} == {600}
    monkeypatch.setattr(exchange, "MAX_CONTEXT_CHARACTERS", 6000)
    assert "more context" in ask(QUESTION, ("query_clients", {})).text
    assert len(model.requests) == 1


def parts(schema, root, depth=1):
    """Every schema inside this one, with how many objects and arrays deep it lies."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].removeprefix("#/$defs/")]
    yield schema, depth
    for option in schema.get("anyOf", ()):
        yield from parts(option, root, depth)
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from parts(inner, root, depth + 1)


def test_the_schemas_on_the_wire_keep_to_the_limits_of_the_api(ask, model):
    ask(QUESTION, "DECLINE: No.")
    tools = {tool["function"]["name"]: tool["function"] for tool in model.requests[0].body["tools"]}
    assert list(tools) == list(all_tools())
    assert len(json.dumps(tools, separators=(",", ":"))) < 18_000  # our own budget, not the API's
    for name, tool in tools.items():
        schema = tool["parameters"]
        jsonschema.Draft202012Validator.check_schema(schema)
        assert re.fullmatch(r"[\w-]{1,64}", name) and 0 < len(tool["description"]) <= 1024
        assert (
            schema["type"] == "object"
            and schema["properties"].keys() == all_tools()[name].arguments.model_fields.keys()
        )
        assert sum(len(part["properties"]) for part in (schema, *schema.get("$defs", {}).values())) <= 100
        for part, depth in parts(schema, schema):
            assert not part.keys() & {"allOf", "oneOf", "not", "if", "prefixItems"}
            assert part.get("type") != "array" or "items" in part
            assert depth <= 10 or part.get("type") not in ("object", "array")
    jsonschema.validate(GERMANY, tools["query_clients"]["parameters"])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"measures": [{"stat": "mode"}]}, tools["query_clients"]["parameters"])
