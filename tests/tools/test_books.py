"""What a relationship manager can learn of another book."""

import pytest

from assistant.assistant import Assistant
from assistant.hosted.briefing import opening
from assistant.hosted.tokens import Mask, Tokens
from tests.small_bank import small_table
from tools.access.caller import Caller
from tools.evidence import ToolCall
from tools.registry import all_tools, call_tool
from tools.toolbox.audit_lookup import AuditLookup
from tools.view import View

ADA = Caller(user="ada", role="relationship", book="Ada Byron")
TABLE = small_table()
OTHERS = TABLE[TABLE["Relationship Manager"] != ADA.book]


@pytest.fixture(scope="module")
def workspace(built, tmp_path_factory):
    """Only the other book has clients at Hushworks."""
    path = tmp_path_factory.mktemp("books") / "clients.csv"
    employers = (TABLE["Age"] % 2).map({0: "Acme", 1: "Globex"}).mask(TABLE.index.isin(OTHERS.index[:40]), "Hushworks")
    TABLE.assign(Employer=employers, Default=TABLE["Churn"]).drop(columns="Churn").to_csv(path, index=False)
    return built("books", "build", path, "--target", "Default")


def test_no_answer_error_or_prompt_names_what_only_another_book_holds(workspace):
    assistant, own = Assistant(workspace), TABLE["Customer ID"].drop(OTHERS.index).iloc[0]
    unknown = [{"column": "Employer", "op": "=", "values": ["Initech"]}]
    calls = [
        *(
            (tool, {"client_id": own} if "client_id" in kind.arguments.model_fields else {})
            for tool, kind in all_tools().items()
        ),
        ("query_clients", {"where": unknown}),
        ("query_clients", {"limit": 1000, "columns": ["Employer"]}),
        ("fairness_report", {"columns": ["Employer", "Relationship Manager"]}),
        ("what_if", {"client_id": own, "changes": [{"column": "Balance", "value": 1e9}]}),
    ]
    answers = [assistant.call(ToolCall(tool=tool, arguments=given), ADA, door="test") for tool, given in calls]
    answers += [assistant.ask(question, ADA) for question in ("Clients at Hushwork", "Count clients by manager")]
    view = View.now(workspace, ADA)
    told = "".join(answer.model_dump_json(exclude={"seconds"}) for answer in answers)
    told += opening("Who works where?", view, [], Mask(view, Tokens()))
    assert "Its values are" in told
    assert "outside the training range, so" in told
    assert [
        name for name in ("Hushworks", "Diddley", *(f'"{id}"' for id in OTHERS["Customer ID"])) if name in told
    ] == []
    assert "Hushworks" in View.now(workspace).catalog["Employer"].values


def test_an_answer_says_that_it_covers_one_book(workspace):
    answer = Assistant(workspace).ask("What is the average age?", ADA)
    assert answer.evidence[0].rows[0][0] == pytest.approx(TABLE["Age"].drop(OTHERS.index).mean())
    assert "among all clients in your book" in answer.text


@pytest.mark.parametrize("now", [ADA.model_copy(update={"user": "moved"}), Caller(user="demoted", role="analyst")])
def test_answers_from_an_earlier_role_or_book_are_no_longer_theirs(workspace, now):
    earlier = (Caller(user=now.user, role="governance"), Caller(user=now.user, role="relationship", book="Bo Diddley"))
    for caller in (*earlier, now):
        last = Assistant(workspace).ask("Which 5 clients are the oldest?", caller)
    found, *_ = call_tool(View.now(workspace, now), AuditLookup())
    assert [row[0] for row in found.rows] == [last.answer_id]


def test_a_label_that_is_not_churn_is_explained_wherever_churn_is_spoken_of(workspace, small_workspace):
    note = "“churn” and “leaving” mean that default is Yes"
    assert note in Assistant(workspace).ask("Why does 00007 have that score?").text
    assert note not in Assistant(workspace).ask("What is the average age?").text
    assert "mean that" not in Assistant(small_workspace).ask("Why does 00007 have that score?").text
