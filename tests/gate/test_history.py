"""The deliveries of one table are its history."""

import pandas as pd
import pytest

from churn_engine.notebook import Engine
from tests.gate.books import one_table
from tools.registry import call_tool, parse_arguments
from tools.view import View

BOOK = one_table()


@pytest.fixture(scope="module")
def engine(workspace_of):
    """New clients come, and then some of the old ones fall idle and ten leave."""
    engine = Engine(workspace_of("one-table", BOOK).folder)
    engine.refresh(one_table(200, first=5000))
    stayers = BOOK[BOOK["churned"] == 0]
    engine.refresh(pd.concat([stayers[:40].assign(is_active=0), stayers[40:50].assign(churned=1)]))
    return engine


@pytest.fixture(scope="module")
def runs(engine):
    return [engine.workspace.run(name).export().set_index("client_id") for name in engine.workspace.run_ids()]


def rows(engine, tool, **arguments):
    return call_tool(View.now(engine.workspace), parse_arguments(tool, arguments))[0].rows


def test_a_client_has_a_point_for_each_delivery_since_they_joined(engine, runs):
    for client, known in (("00003", runs), ("05003", runs[1:])):
        found = [row[1] for row in rows(engine, "client_history", client_id=client)]
        assert found == pytest.approx([run.loc[client, "churn_probability"] for run in known])


def test_arithmetic_on_columns_has_a_history_too(engine, runs):
    found = [row[1] for row in rows(engine, "client_history", client_id="00003", columns=["age * 2"])]
    assert found == [2 * run.loc["00003", "age"] for run in runs]


def test_the_book_has_a_trend(engine, runs):
    found = rows(engine, "portfolio_trend", measure={"stat": "sum", "column": "age"}, split_by="region")
    expected = [total for run in runs for total in run.groupby("region")["age"].sum()]
    assert [row[2] for row in sorted(found)] == expected


def test_moves_are_those_of_the_last_delivery(engine, runs):
    before, now = runs[1], runs[2].query("churned == 0")
    rise = (now["churn_probability"] - before["churn_probability"]).nlargest(3)
    assert [row[0] for row in rows(engine, "portfolio_trend", show="movers", limit=3)] == rise.index.tolist()
    moves = {(then, to): count for then, to, count in rows(engine, "portfolio_trend", show="migration")}
    assert sum(count for (_, to), count in moves.items() if to == "left") == 10
    stayed = now.groupby([before["risk_tier"][now.index], "risk_tier"]).size()
    assert {move: count for move, count in moves.items() if "left" not in move} == stayed.to_dict()
