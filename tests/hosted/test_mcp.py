"""The real `mcp` command, through the official SDK's client."""

import json
import re
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tools.access.turns import Turn
from tools.registry import all_tools


async def session(folder):
    command = ["-c", "from assistant.cli.main import main; main()", "mcp", "--workspace", str(folder)]
    async with Client(StdioServerParameters(command=sys.executable, args=command)) as client:
        tools = (await client.list_tools()).tools
        richest = await client.call_tool("query_clients", {"sort": {"column": "balance"}, "limit": 200})
        token = richest.structured_content["evidence"][0]["rows"][0][0]
        calls = {
            "profile": ("client_profile", {"client_id": token}),
            "absent": ("client_profile", {"client_id": "98765"}),
            "unknown": ("query_clients", {"top": 5}),
            "no tool": ("run_sql", {}),
            "stale": ("client_profile", {"client_id": "[CLIENT_A]"}),
        }
        return {"tools": tools, "richest": richest} | {name: await client.call_tool(*calls[name]) for name in calls}


@pytest.fixture(scope="module")
def got(workspace):
    return anyio.run(session, workspace.folder)


def test_the_tools_that_the_data_supports_are_offered_whole_and_as_read_only(got):
    schemas = {tool.name: tool.input_schema for tool in got["tools"]}
    assert "client_history" in all_tools().keys() - schemas.keys() and "Condition" in schemas["what_if"]["$defs"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in got["tools"])


def test_rows_are_raw_capped_and_hold_tokens(got, people):
    (table,) = got["richest"].structured_content["evidence"]
    columns = dict(zip(table["columns"], zip(*table["rows"], strict=True), strict=True))
    assert list(columns["balance"]) == list(people.balance.nlargest(25))
    assert all(re.fullmatch(r"\[CLIENT_[A-Z_]+\]", cell) for cell in columns["client_id"])
    assert table["rows_not_sent"] == 375
    assert json.loads(got["richest"].content[0].text) == got["richest"].structured_content


def test_a_token_names_its_client_in_a_later_call(got, people):
    person = people.loc[people.balance.idxmax()]
    (table,) = got["profile"].structured_content["evidence"]
    assert table["rows"][0][table["columns"].index("salary")] == person.salary
    for value in (person.surname, person.email, person.relationship_manager, f"lient {person.client_id}"):
        assert value not in got["profile"].content[0].text


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("absent", "There is no client [CLIENT_"),
        ("unknown", "top: Extra inputs"),
        ("no tool", "The tools are"),
        ("stale", "stands for nothing"),
    ],
)
def test_a_mistake_is_logged_and_is_an_error_with_its_remedy(got, workspace, name, remedy):
    assert got[name].is_error and remedy in got[name].content[0].text
    assert len(workspace.records.entries("turn", subject=got[name].structured_content["answer_id"])) == 1


def test_the_log_keeps_the_real_call_and_what_was_sent(got, workspace, people, cli):
    sent = dict(got["profile"].structured_content)
    answer_id = sent.pop("answer_id")
    (entry,) = workspace.records.entries("turn", subject=answer_id)
    turn = Turn.from_entry(entry)
    assert (turn.planner, turn.sent) == ("mcp", [sent])
    assert turn.calls[0].arguments == {"client_id": str(people.client_id[people.balance.idxmax()])}
    cli("audit", "replay", answer_id, "--workspace", workspace.folder)


def test_a_workspace_with_no_run_is_refused_at_the_start(cli, tmp_path):
    assert "build" in cli("mcp", "--workspace", tmp_path, fails=True).stderr
