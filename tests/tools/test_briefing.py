"""The briefing, against plain pandas on the workspace's own rows."""

import datetime

import pytest

from churn_engine.errors import UserError
from churn_engine.workspace.contacts import record_contact
from churn_engine.workspace.notes import NoteDraft, move_note, start_note
from tests.small_bank import small_table
from tools.access.caller import OPERATOR, Caller
from tools.registry import call_tool, parse_arguments
from tools.view import View

ADA = Caller(user="ada", role="relationship", book="Ada Byron")
AUDITOR = Caller(user="gus", role="governance")


def brief(view, **arguments):
    return call_tool(view, parse_arguments("briefing", arguments))


def topics(evidence):
    return {topic: (clients, money) for topic, clients, money in evidence[0].rows}


def test_an_analyst_hears_how_attrition_moved_and_what_it_cost_largest_first(demo_workspace):
    view = View.now(demo_workspace)
    rows = view.frame("FROM history").sort_values("month")
    rows["before"] = rows.groupby("client_id")["total_balance"].shift()
    months = sorted(rows["month"].unique())
    recent, earlier = (rows[rows["month"].isin(own)] for own in (months[-3:], months[-6:-3]))
    leavers = recent[recent["churned"] == 1]
    lost = leavers["total_balance"].where(leavers["total_balance"] != 0, leavers["before"]).sum()

    found = brief(view)
    assert topics(found)["Clients and money lost"] == (len(leavers), pytest.approx(lost))
    assert all(f"{3 * own['churned'].mean():.1%}" in found[0].summary for own in (recent, earlier))
    amounts = [money or 0 for _, money in topics(found).values()]
    assert len(amounts) == 5 and amounts == sorted(amounts, reverse=True)


def test_one_table_is_briefed_for_a_group_and_no_condition_is_dropped(small_workspace):
    table, view = small_table(), View.now(small_workspace)
    leavers = table[(table["Region"] == "West") & (table["Churn"] == "Yes")]
    found = brief(view, where=[{"column": "Region", "op": "=", "values": ["West"]}])
    assert topics(found)["Clients and money lost"] == (len(leavers), pytest.approx(leavers["Balance"].sum()))
    with pytest.raises(UserError, match="no periods"):
        brief(view, period="2025")
    with pytest.raises(UserError, match="Atlantis"):
        brief(view, where=[{"column": "Region", "op": "=", "values": ["Atlantis"]}])


def test_a_manager_hears_first_who_is_due_a_call_back_and_the_call_list_is_never_stale(small_workspace):
    def first_call():
        return next(own for own in brief(View.now(small_workspace, ADA)) if own.title == "Priority list").rows[0][0]

    table = small_table().query("Churn == 'No'")
    reached = first_call()
    ids = table[table["Customer ID"] != reached].groupby("Relationship Manager")["Customer ID"].agg(list)
    (unanswered, snoozed, *_), (not_hers, *_) = ids["Ada Byron"], ids["Bo Diddley"]
    day = View.now(small_workspace).key.asked_on + datetime.timedelta(days=3)
    calls = {unanswered: "no_answer", not_hers: "no_answer", snoozed: "snoozed", reached: "reached"}
    for client, outcome in calls.items():
        until = day if outcome == "snoozed" else None
        record_contact(small_workspace.records, "ada", client, "run-0001", outcome, until, "A private word")

    today = View.now(small_workspace, ADA)
    later = View(small_workspace, today.key.model_copy(update={"asked_on": day}))
    assert [row[0] for row in brief(today)[1].rows] == [unanswered]
    assert [row[0] for row in brief(later)[1].rows] == [unanswered, snoozed]
    assert first_call() != reached
    assert "private" not in str(brief(today))


def test_an_auditor_hears_first_what_awaits_approval(small_workspace):
    records = small_workspace.records
    draft = NoteDraft(
        title="A note", client_ids=[], answer_id="A1", provenance={"run": "run-0001"}, facts=[], limits=[]
    )
    waiting, decided, _unsent = (start_note(records, "ana", draft, "Call them.") for _ in range(3))
    for note, user, step in (
        (waiting, "ana", "submitted"),
        (decided, "ana", "submitted"),
        (decided, "gus", "approved"),
    ):
        move_note(records, user, note, 1, step, "", "run-0001")
    found = brief(View.now(small_workspace, AUDITOR))
    assert list(topics(found)) == ["Notes that await approval", "Drift", "Gaps", "The data"]
    assert [row[0] for row in found[1].rows] == [waiting]
    assert "Drift" not in topics(brief(View.now(small_workspace, OPERATOR)))
