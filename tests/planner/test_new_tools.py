"""Adding a tool means one function and its example questions."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from assistant import agent, embedded
from assistant.plan import Clarify
from tools import toolbox
from tools.registry import all_tools, as_call

HEADER = """
from tools.arguments import Limit, Where
from tools.evidence import Finding
from tools.query.filters import filter_sql
from tools.tool import tool
"""
NEW_TOOLS = {
    "concentration": '''
@tool("How concentrated are the balances?")
def concentration(view, where: Where = (), limit: Limit = None):
    """What the largest accounts hold."""
    matches = filter_sql(where, view.catalog)
    query = f"SELECT Balance FROM clients WHERE {matches.text} ORDER BY 1 DESC LIMIT {limit or 10}"
    held = sum(balance for (balance,) in view.rows(query, matches.parameters))
    return [Finding(title="Held", summary="So much.", understood="concentration", columns=["held"], rows=[[held]])]
''',
    "lookalikes": '''
@tool("Which clients are similar to client {client}?", "Find the lookalikes of {client}.")
def lookalikes(view, client_id: str, columns: tuple[str, ...] = (), limit: Limit = None):
    """The nearest clients."""
    return []
''',
    "risk_spread": '''
@tool("Explain the spread of risk.")
def risk_spread(view):
    """Its example has only words that other tools claim."""
''',
    "queue_place": '''
@tool("Where does client {client} stand in the queue?")
def queue_place(view, client_id: str):
    """A rule's cue has "queue" too."""
''',
    "handover": '''
@tool("Prepare a handover pack for client {client}.")
def handover(view, client_ids: tuple[str, ...]):
    """For several clients."""
''',
}
GERMANS = [{"column": "Geography", "op": "=", "values": ["Germany"]}]


@pytest.fixture(scope="module")
def more_tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toolbox")
    for name, source in NEW_TOOLS.items():
        (folder / f"{name}.py").write_text(HEADER + source)
    return folder


def forget_the_tools():
    for cached in (all_tools, agent._definitions, embedded._agent):
        cached.cache_clear()


@pytest.fixture
def with_more_tools(more_tools, monkeypatch):
    monkeypatch.setattr(toolbox, "__path__", [*toolbox.__path__, str(more_tools)])
    forget_the_tools()
    yield
    forget_the_tools()


def test_every_example_goes_to_its_tool(with_more_tools, view_of, converse):
    missed = {}
    for name, tool in all_tools().items():
        for example in tool.examples:
            made = converse(view_of("demo"), example.replace("{client}", "C000012"))
            if (tools := [call.tool() for call in getattr(made, "calls", ())]) != [name]:
                missed[example] = tools
    assert not missed, str(missed)


@pytest.mark.parametrize(
    ("turns", "tool", "arguments"),
    [
        ("Could you please show me the balance concentration?", "concentration", {}),
        ("how concentrated are deposits in Germany, top 5", "concentration", {"where": GERMANS, "limit": 5}),
        ("how concentrated are the balances / and in Germany?", "concentration", {"where": GERMANS}),
        ("how concentratd are balances", "concentration", {}),
        ("who is similar to 15634602", "lookalikes", {"client_id": "15634602"}),
        ("tell me about 15634602 / any lookalikes?", "lookalikes", {"client_id": "15634602"}),
        ("lookalikes for 15634602 / and 15647311?", "lookalikes", {"client_id": "15647311"}),
        (
            "3 customers similar to 15634602 by age and balance",
            "lookalikes",
            {"client_id": "15634602", "columns": ["Age", "Balance"], "limit": 3},
        ),
        ("Where is 15634602 in the queue?", "queue_place", {"client_id": "15634602"}),
        ("Who should I call first from the queue?", "priority_list", {}),
        ("please explain the risk spread", "risk_spread", {}),
        ("a handover pack for 15634602 and 15647311", "handover", {"client_ids": ["15634602", "15647311"]}),
        ("explain the risk of 15634602", "explain_score", {"client_id": "15634602"}),
        ("how many Germans", "query_clients", {"where": GERMANS, "measures": [{"stat": "count"}]}),
    ],
)
def test_rewordings_fill_the_arguments(with_more_tools, view_of, converse, turns, tool, arguments):
    (call,) = map(as_call, converse(view_of("bank"), *turns.split(" / ")).calls)
    assert (call.tool, call.arguments) == (tool, arguments)


@pytest.mark.parametrize(
    "question",
    [
        "how concentrated are the balances of married clients",
        "how concentrated are the balances by month",
        "how concentrated were the balances last year",
        "how concentrated are the balances of 15634602",
        "which Germans are similar to 15634602",
        "which clients are not similar to 15634602",
        "show the lookalikes",
        "explain the spread of risk for women",
        "explain the spread of risk among leavers",
    ],
)
def test_what_the_tool_cannot_take_is_asked_back(with_more_tools, view_of, converse, question):
    assert isinstance(converse(view_of("bank"), question), Clarify)


@pytest.mark.heavy
def test_a_new_tool_is_asked_logged_and_replayed(more_tools, bank_workspace, shared):
    start = f"from tools import toolbox; toolbox.__path__.append({str(more_tools)!r}); import assistant.__main__"

    def command(*words):
        line = [sys.executable, "-c", start, *words, "--workspace", bank_workspace.folder]
        return subprocess.run(line, capture_output=True, text=True, check=True).stdout

    answer = json.loads(command("ask", "How concentrated are German balances?", "--json"))
    rows = pd.read_csv(shared / "data/churn/Churn_Modelling.csv").query("Geography == 'Germany'")
    assert answer["evidence"][0]["rows"] == [[pytest.approx(rows.Balance.nlargest(10).sum())]]
    assert "identical" in command("audit", "replay", answer["answer_id"])
