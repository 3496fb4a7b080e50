"""Replay compares raw values, however a later release words, widens or calls a tool."""

import pytest

from assistant.assistant import Assistant
from tools.access.turns import Turn
from tools.audit.replay import Replayer
from tools.evidence import Finding, ToolCall
from tools.registry import all_tools
from tools.tool import Upgrade
from tools.view import View

OLD = Finding(
    title="By region",
    columns=["region", "total balance", "remark"],
    formats=["text", "money", "text"],
    rows=[["North", 764_858_892.88, "the most"], ["South", 12.5, "the least"]],
)
REWORDED = Finding(
    title="Balances",
    columns=["Clients", "Balance", "Region", "In short"],
    column_keys=["clients", "sum_balance", "region", "remark"],
    formats=["count", "money", "text", "prose"],
    labels={"region": {"North": "The north"}},
    rows=[[7, 764_858_892.88, "North", "Highest"], [3, 12.5, "South", "Lowest"]],
)
FURTHER = Finding(title="Overall", columns=["all"], rows=[[10]])


@pytest.fixture
def replayed(demo_workspace, monkeypatch):
    """Logs `OLD` as release 0.1.0 would, and replays it against a tool that gives what `today` does."""
    tool = all_tools()["audit_lookup"]
    monkeypatch.setattr(tool, "run", lambda view, arguments: [OLD])
    Assistant(demo_workspace).call(ToolCall(tool=tool.name, arguments={}), door="test")
    turn = Turn.from_entry(demo_workspace.records.entries("turn")[-1])

    def run(today, *upgrades, release="0.1.0"):
        monkeypatch.setattr(tool, "run", lambda view, arguments: today(arguments))
        monkeypatch.setattr(tool, "upgrades", upgrades)
        return Replayer(View.now(demo_workspace)).of_turn(
            turn.model_copy(update={"versions": {"churn-assistant": release}})
        )

    return run


def test_headings_labels_prose_and_further_columns_and_tables_are_no_difference(replayed):
    assert replayed(lambda _: [FURTHER, REWORDED]) == "identical"
    assert REWORDED.formatted_rows()[0][2] == "The north"


@pytest.mark.parametrize(("column", "value"), [(1, 764_858_892.98), (1, None), (2, "East")])
def test_a_changed_value_is_caught_and_its_release_named(replayed, column, value):
    changed = REWORDED.model_copy(deep=True)
    changed.rows[0][column] = value
    result = replayed(lambda _: [changed, FURTHER], Upgrade("0.1.0", fix="Closed accounts count as empty."))
    assert result.startswith("different")
    assert "Release 0.1.0 gave" in result and "Closed accounts count as empty." in result


def test_a_lost_row_column_or_table_is_caught(replayed):
    narrow = Finding(title="", columns=OLD.columns[:2], rows=[row[:2] for row in OLD.rows])
    for tables in ([], [narrow], [OLD.model_copy(update={"rows": OLD.rows[:1]})]):
        assert replayed(lambda _, tables=tables: tables).startswith("different")
    assert replayed(lambda _: [narrow], Upgrade("0.1.0", retired=("remark",))) == "identical"


def test_only_calls_from_before_an_upgrade_get_its_arguments(replayed):
    def today(arguments):
        return [REWORDED if arguments.limit == 2 else FURTHER]

    upgrade = Upgrade("0.9.0", arguments=lambda view, logged: {"limit": 2, **logged})
    assert replayed(today, upgrade) == "identical"
    assert replayed(today, upgrade, release="0.10.0").startswith("different")
