"""Whole exchanges over HTTP: the wire format, mistakes that go back to the model, and the bounds."""

import json
import re
from importlib.resources import files

import jsonschema
import pytest

from assistant.assistant import Assistant
from assistant.hosted import exchange
from tests.hosted.scripted import COUNT, GERMANY, QUESTION, WORDS
from tools.access.caller import OPERATOR
from tools.audit.replay import Replayer
from tools.registry import all_tools
from tools.view import View


def test_a_whole_exchange_is_sent_shown_logged_and_replayed(ask, model, workspace, people):
    asked = {"client_id": "[CLIENT_A]", "columns": ["balance"]}
    words = "[CLIENT_A] has a balance of {T1.1.balance}."
    answer = ask("What is the balance of client 32?", ("client_profile", asked), words, conversation="whole")

    balance = f"{people.balance[31]:,.0f}"
    assert answer.status == "answered" and answer.text.startswith(f"32 has a balance of {balance} [a].\n\n")
    assert "\n\nUnderstood as: balance of client 32.\n" in answer.text
    first, second = model.requests
    assert (first.path, second.body["messages"][:2]) == ("/v1/chat/completions", first.body["messages"])
    options = {name: value for name, value in first.body.items() if name not in ("messages", "tools")}
    assert options == {"model": "scripted", "stream": False}
    call = {"type": "function", "id": "call-ba", "function": {"name": "client_profile", "arguments": json.dumps(asked)}}
    system, user, calling, result = model.messages
    assert system == {"role": "system", "content": (files("prompts") / "system.md").read_text(encoding="utf-8")}
    assert (user["role"], model.opening["question"]) == ("user", "What is the balance of client [CLIENT_A]?")
    assert calling == {"role": "assistant", "content": None, "tool_calls": [call]}
    assert (result["role"], result["tool_call_id"]) == ("tool", "call-ba")
    table = model.results[0]["T1"]
    assert table["summary"].startswith(f"Client [CLIENT_A]'s balance is {balance}.")
    row = dict(zip(table["columns"], table["rows"]["1"], strict=True))
    assert (row["client_id"], row["balance"], row["country"]) == ("[CLIENT_A]", balance, people.country[31])

    (turn,) = Assistant(workspace).turns(OPERATOR, "whole")
    assert [message["content"] or None for message in turn.sent] == [message["content"] for message in model.messages]
    assert (turn.planner, turn.calls[0].arguments["client_id"]) == ("scripted", "32")
    assert Replayer(View.now(workspace)).of_turn(turn) == "identical"


def test_a_batch_runs_on_the_model_that_the_command_line_names(cli, model, workspace, germans, tmp_path):
    (tmp_path / "batch").write_text(json.dumps({"turns": ["Hello", QUESTION]}))
    model.play("CLARIFY: What would you like to know?", COUNT, WORDS)
    options = ["--model", "mine", "--base-url", model.url, "--workspace", workspace.folder]
    answer = json.loads(cli("ask", "--batch", tmp_path / "batch", *options).stdout)
    assert answer["text"].startswith(f"Germany has {germans} [a] clients.")
    assert model.opening["earlier"] == [{"question": "Hello", "calls": [], "answer": "What would you like to know?"}]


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
    assert answer.text.startswith(f"Germany has {germans} [a] clients.")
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


def test_the_log_keeps_what_was_sent_though_a_tool_crashes(ask, workspace, monkeypatch):
    monkeypatch.setattr("assistant.outcomes.call_tool", lambda *_: 1 / 0)
    assert ask(QUESTION, COUNT, conversation="crash").text.startswith("Something went wrong (ZeroDivisionError)")
    (turn,) = Assistant(workspace).turns(OPERATOR, "crash")
    assert QUESTION in turn.sent[1]["content"]


def test_rows_are_capped_for_a_table_and_for_the_turn(ask, model, configure):
    configure(max_rows=30)
    lists = [("query_clients", {"limit": limit}) for limit in (300, 200, 100)]
    answer = ask("List them", lists, "{T3.7.age}", "{T1}")
    tables = [table for result in model.results for table in result.values()]
    assert [(len(table["rows"]), table["rows_not_sent"]) for table in tables] == [(15, 385), (7, 393), (6, 394)]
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
    assert len(tools) <= 128 and tools["query_clients"]["parameters"]["properties"]["group_by"]["maxItems"] == 3
    for name, tool in tools.items():
        schema = tool["parameters"]
        jsonschema.Draft202012Validator.check_schema(schema)
        assert re.fullmatch(r"[\w-]{1,64}", name) and 0 < len(tool["description"]) <= 1024
        assert schema["type"] == "object"
        assert schema["properties"].keys() == all_tools()[name].arguments.model_json_schema()["properties"].keys()
        assert sum(len(part["properties"]) for part in (schema, *schema.get("$defs", {}).values())) <= 100
        for part, depth in parts(schema, schema):
            assert not part.keys() & {"allOf", "oneOf", "not", "if", "prefixItems"}
            assert part.get("type") != "array" or "items" in part
            assert depth <= 10 or part.get("type") not in ("object", "array")
    jsonschema.validate(GERMANY, tools["query_clients"]["parameters"])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"measures": [{"stat": "mode"}]}, tools["query_clients"]["parameters"])
