"""Questions against the whole plans that they must give."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from assistant.assistant import Assistant
from assistant.plan import Plan
from assistant.planner.examples import example_questions
from tools.access.caller import Caller
from tools.arguments import AnyOf
from tools.view import View

PLANS = yaml.safe_load(Path(__file__).with_name("plans.yaml").read_text(encoding="utf-8"))
MISREAD = Path(__file__).with_name("misread.txt").read_text(encoding="utf-8").splitlines()


def where_text(where):
    def text(part):
        if isinstance(part, AnyOf):
            return f"({' | '.join(map(where_text, part.any_of))})"
        op = f" {part.op} " if part.op[0].isalpha() else part.op
        return f"{part.column}{op}{part.other_column or ','.join(map(str, part.values))}".strip()

    return " & ".join(map(text, where))


def measure_text(measure):
    columns = ",".join(filter(None, [measure.column, measure.other_column, measure.percent and f"{measure.percent:g}"]))
    return measure.stat + f"({columns})" * bool(columns) + f"[{where_text(measure.where)}]" * bool(measure.where)


def group_text(group):
    if tests := group.groups or (group.where and [group.where]):
        return f"[{' vs '.join(map(where_text, tests))}]"
    return "/".join(str(part) for part in (group.column, group.every, group.quantiles, *group.periods) if part)


FIELDS = {
    "where": lambda where: f"where {where_text(where)}",
    "measure": measure_text,
    "group": lambda group: f"group {where_text(group) if isinstance(group, tuple) else group_text(group)}",
    "having": lambda tests: " ".join(f"having {measure_text(test.measure)}{test.op}{test.value:g}" for test in tests),
    "group_by": lambda groups: f"by {','.join(map(group_text, groups))}",
    "sort": lambda sort: (
        f"sort {sort.column or ''}{'-' if sort.descending else '+'}" + f" per {sort.per}" * bool(sort.per)
    ),
    "changes": lambda changes: " ".join(f"{change.column} {change.op} {change.value}" for change in changes),
    "columns": lambda columns: f"columns={','.join(columns)}",
}


def call_text(call):
    head = (" ".join(map(measure_text, call.measures)) or "list") if call.tool() == "query_clients" else call.tool()
    names = [name for name in call.model_dump(exclude_defaults=True) if name not in ("measures", "query")]
    fields = [
        FIELDS[name](getattr(call, name)) if name in FIELDS else f"{name}={getattr(call, name)}" for name in names
    ]
    return " ".join([head, *fields])


def cases():
    for table, plans in PLANS.items():
        for turns in plans:
            known = pytest.mark.xfail(f"{table}: {turns}" in MISREAD, reason="a known misreading")
            yield pytest.param(table, turns, marks=known)


def in_any_order(text):
    return sorted(re.sub(r"\.0\b", "", text).split())


@pytest.mark.parametrize(("table", "turns"), list(cases()))
def test_a_question_gives_its_plan(view_of, converse, table, turns):
    made = converse(view_of(table), *turns.split(" / "))
    text = " ; ".join(map(call_text, made.calls)) if isinstance(made, Plan) else "ask"
    assert in_any_order(text) == in_any_order(PLANS[table][turns]), text


@pytest.mark.parametrize("table", PLANS)
def test_the_example_questions_are_answered(request, table):
    workspace = request.getfixturevalue(f"{table}_workspace")
    questions = example_questions(View.now(workspace))
    assert len(questions) == 6
    assert [Assistant(workspace).ask(question).status for question in questions] == ["answered"] * 6


def test_another_managers_name_is_not_dropped(demo_workspace, converse):
    view = View.now(demo_workspace, Caller(user="ben", role="relationship", book="Ben Carter"))
    assert not isinstance(converse(view, "Who should Grace Lin call first?"), Plan)


def test_a_users_name_reaches_the_log(demo_workspace, converse):
    Assistant(demo_workspace).ask("Tell me about C000001", Caller(user="ana", role="analyst"))
    (call,) = converse(View.now(demo_workspace), "What did ana ask about C000001?").calls
    assert (call.user, call.client_id) == ("ana", "C000001")


def test_my_clients_are_the_callers_book(demo_workspace, converse):
    view = View.now(demo_workspace, Caller(user="grace", role="relationship", book="Grace Lin"))
    assert call_text(*converse(view, "how many of my clients are over 60").calls) == "count where age>60"


def test_an_owners_alias_names_a_column(software_workspace, converse):
    assert not isinstance(converse(View.now(software_workspace), "average chairs"), Plan)
    path = software_workspace.settings_path
    path.write_text(path.read_text().replace("[columns.seats]", '[columns.seats]\naliases = ["chairs"]'))
    assert call_text(*converse(View.now(software_workspace), "average chairs").calls) == "mean(seats)"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("average age of the 20 highest earners", lambda rows: rows.nlargest(20, "EstimatedSalary").Age.mean()),
        (
            "how many have an above-average credit score",
            lambda rows: (rows.CreditScore > rows.CreditScore.mean()).sum(),
        ),
        (
            "what share of the total balance is held by women",
            lambda rows: rows.Balance[rows.Gender == "Female"].sum() / rows.Balance.sum(),
        ),
        (
            "how much of our total balance belongs to people who left",
            lambda rows: rows.Balance[rows.Exited == 1].sum() / rows.Balance.sum(),
        ),
        ("how many have a balance higher than their salary", lambda rows: (rows.Balance > rows.EstimatedSalary).sum()),
        ("percentage of customers in each country", lambda rows: (rows.Geography == "France").mean()),
    ],
)
def test_figures_match_pandas(bank_workspace, shared, question, expected):
    rows = pd.read_csv(shared / "data/churn/Churn_Modelling.csv")
    assert pytest.approx(expected(rows)) in Assistant(bank_workspace).ask(question).evidence[0].rows[0]
