"""A model works as an analyst does: in steps, with a tool for arithmetic, on the rows and tools that matter."""

import json

import pytest

from assistant.assistant import Assistant
from assistant.hosted.briefing import opening
from assistant.hosted.schemas import tool_schemas
from assistant.hosted.tokens import Mask, Tokens
from tools.access.caller import OPERATOR
from tools.access.catalog import Catalog
from tools.audit.replay import Replayer
from tools.evidence import ToolCall
from tools.registry import all_tools
from tools.view import View

RATE = {"stat": "mean", "column": "churned"}
BY_COUNTRY = ("query_clients", {"measures": [RATE], "group_by": [{"column": "country"}]})


def test_arithmetic_is_done_on_unrounded_cells_and_replays(ask, workspace, people):
    ratio = ("calculate", {"expression": "{T1.2.churn rate} / {T1.1.churn rate} - 1", "show_as": "percent"})
    answer = ask("Germany against France?", BY_COUNTRY, ratio, "It differs by {T2.1.result}.", conversation="sum")
    rates = people.groupby("country").churned.mean()
    assert answer.evidence[1].rows == [[pytest.approx(rates.Germany / rates.France - 1, rel=1e-12)]]
    assert answer.text.startswith(f"It differs by {rates.Germany / rates.France - 1:.1%} [a].")
    assert Replayer(View.now(workspace)).of_turn(Assistant(workspace).turns(OPERATOR, "sum")[0]) == "identical"


@pytest.mark.parametrize(
    ("expression", "remedy"),
    [
        ("{T1.1.churn rate} * 0.37", "0.37 is a figure of your own"),
        ("12 / 100", "is a figure of your own"),
        ("{T1.1.country} + 1", "not a cell that holds a number"),
        ("1 / ({T1.1.churn rate} - {T1.1.churn rate})", "divides by zero"),
        ("abs({T1.1.churn rate})", "+ - * / alone"),
        ("{T1.1.churn rate} ** 100", "+ - * / alone"),
    ],
)
def test_a_calculation_cannot_bring_in_a_figure(ask, model, expression, remedy):
    answer = ask("Churn by country?", BY_COUNTRY, ("calculate", {"expression": expression}), "{T1}")
    assert remedy in model.results[1]["error"] and len(answer.evidence) == 1


@pytest.mark.parametrize(
    ("question", "column", "op", "value", "note"),
    [
        ("What is the churn rate?", "country", "=", "Spain", "country is Spain"),
        ("Churn in France?", "country", "=", "Spain", "country is Spain"),
        ("Churn among older clients?", "age", ">", 60, "age is over 60"),
        ("Churn among Spanish clients?", "country", "=", "Spain", None),
        ("Churn above 50k of balance?", "balance", ">", 50000, None),
        ("Churn among those under twenty?", "age", "<", 20, None),
        ("How old are those who left?", "churned", "=", True, None),
    ],
)
def test_a_condition_that_the_question_does_not_name_is_made_plain(ask, question, column, op, value, note):
    where = [{"column": column, "op": op, "values": [value]}]
    text = ask(question, ("query_clients", {"where": where, "measures": [{"stat": "count"}]}), "{T1}").text
    notes = [line for line in text.splitlines() if line.startswith("Chosen by the model")]
    assert notes == ([f"Chosen by the model, and not in your question: {note}."] if note else [])


@pytest.mark.parametrize(("question", "is_marked"), [("How many clients?", True), ("How many in March?", False)])
def test_a_period_that_the_question_does_not_name_is_made_plain(demo_workspace, model, question, is_marked):
    model.play(("query_clients", {"measures": [{"stat": "count"}], "period": "2025-03"}), "{T1}")
    text = Assistant(demo_workspace, "scripted", model.url).ask(question).text
    assert ("not in your question: the period is 2025-03." in text) == is_marked


def test_an_average_can_divide_by_the_number_of_rows(ask, people):
    third = ("calculate", {"expression": "{T1.1.clients} / 3", "show_as": "count"})
    answer = ask("An even share?", BY_COUNTRY, third, "It is {T2.1.result}.")
    assert answer.text.startswith(f"It is {(people.country == 'France').sum() / 3:.0f} [a].")


def test_a_calculation_can_use_a_fraction_that_the_question_has_in_words(ask, people):
    part = ("calculate", {"expression": "{T1.1.clients} * 0.25", "show_as": "count"})
    answer = ask("What is a quarter of the largest country?", BY_COUNTRY, part, "It is {T2.1.result}.")
    assert answer.text.startswith(f"It is {(people.country == 'France').sum() / 4:.0f} [a].")


def test_requests_differ_only_from_the_question_on_so_that_a_prompt_cache_works(ask, model):
    bodies = []
    for question in ("Churn by salary?", "Churn by country?"):
        ask(question, "DECLINE: No.")
        bodies.append(json.dumps(model.requests[0].body).replace(question, ""))
    assert bodies[0] == bodies[1] and list(model.opening)[-1] == "question"


def test_a_long_history_keeps_its_newest_months_and_flags_are_words(demo_workspace, model):
    groups = [{"column": "ad_clicked"}, {"column": "region"}, {"every": "month"}]
    model.play(("query_clients", {"measures": [{"stat": "count"}], "group_by": groups}), "{T1}")
    (evidence, *_) = Assistant(demo_workspace, "scripted", model.url).ask("Clients over time?").evidence
    rows = model.results[0]["T1"]["rows"]
    assert {row[2] for row in rows.values()} == {f"{m} 2025" for m in ("September", "October", "November", "December")}
    assert {row[0] for row in rows.values()} == {"Yes", "No"}
    assert all(row == evidence.formatted_rows()[int(number) - 1] for number, row in rows.items())


def test_a_first_request_is_short_and_still_whole(demo_workspace, model):
    model.play("DECLINE: No.")
    Assistant(demo_workspace, "scripted", model.url).ask("Hello")
    assert int(model.requests[0].headers["content-length"]) < 29_000
    assert [column["name"] for column in model.opening["columns"]] and "more" not in model.opening
    assert model.opening["data"] == "simulated bank"


def test_a_wide_table_is_cut_to_fit_and_keeps_the_column_that_is_asked_about(workspace):
    view = View.now(workspace)
    extra = [
        view.catalog["country"].model_copy(update={"name": f"extra_{n}", "title": f"extra {n}"}) for n in range(2000)
    ]
    view.catalog = Catalog([*view.catalog, *extra])
    told = opening("Churn by extra_1999?", view, [], Mask(view, Tokens()))
    assert (
        len(json.dumps([told, tool_schemas(view)], separators=(",", ":"))) < 27_000
        and "extra_1999" in json.loads(told)["columns"]
    )


def test_only_tools_that_could_not_answer_are_left_out(workspace):
    left_out = all_tools().keys() - {schema["name"] for schema in tool_schemas(View.now(workspace))}
    assert {"cascade_prediction", "client_history", "explain_change", "portfolio_trend"} <= left_out
    for tool in left_out:
        arguments = {"client_id": "1"} if "client_id" in all_tools()[tool].arguments.model_fields else {}
        assert Assistant(workspace).call(ToolCall(tool=tool, arguments=arguments), door="test").status == "declined"
