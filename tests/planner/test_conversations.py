"""Questions back, replies to them, and the parts of a reading."""

import pandas as pd
import pytest

from assistant.assistant import Assistant
from assistant.plan import Clarify
from tools.access.caller import OPERATOR


@pytest.fixture(scope="module")
def bank(shared):
    return pd.read_csv(shared / "data/churn/Churn_Modelling.csv")


def test_a_question_back_offers_whole_and_different_questions(view_of, converse):
    view, question = view_of("telco"), "how many customers have streaming"
    asked = converse(view, question)
    assert "“streaming”" in asked.text
    for turns in ([question], []):  # clicked, or typed in a new conversation
        tested = [converse(view, *turns, choice).calls[0].where[0].column for choice in asked.suggestions]
        assert tested == ["StreamingMovies", "StreamingTV"]


@pytest.mark.parametrize(
    ("reply", "column"),
    [("movies", "StreamingMovies"), ("I meant TV", "StreamingTV"), ("the second one", "StreamingTV")],
)
def test_a_typed_reply_picks_a_choice(view_of, converse, reply, column):
    (call,) = converse(view_of("telco"), "how many customers have streaming", reply).calls
    assert call.where[0].column == column


def test_a_reply_supplies_the_column_or_the_client(view_of, converse):
    view = view_of("bank")
    assert "“remuneration”" in converse(view, "average remuneration of women").text
    (call,) = converse(view, "average remuneration of women", "I mean salary").calls
    assert (call.measures[0].column, call.where[0].values) == ("EstimatedSalary", ("Female",))
    (call,) = converse(view, "why is her score so high?", "15634602").calls
    assert (call.tool(), call.client_id) == ("explain_score", "15634602")


def test_a_follow_up_does_not_reach_past_a_question_that_was_not_understood(view_of, converse):
    assert isinstance(
        converse(view_of("bank"), "how many Germans", "how many have a mortgage", "and in Spain?"), Clarify
    )


def test_that_group_is_the_one_that_led(bank_workspace, bank):
    assistant = Assistant(bank_workspace)
    for question in ("Churn rate by age group", "Which group is worst?", "How many people are in it?"):
        answer = assistant.ask(question, conversation="groups")
    by_decade = bank.groupby(bank.Age // 10).Exited
    assert answer.evidence[0].rows[0][0] == by_decade.size()[by_decade.mean().idxmax()]
    assert assistant.ask("What is the average balance?", conversation="groups").evidence[0].rows[0][0] == pytest.approx(
        bank.Balance.mean()
    )


def test_each_part_of_a_reading_can_be_removed_or_changed(bank_workspace, bank):
    assistant = Assistant(bank_workspace)
    turn = assistant.turn("average balance of German women", OPERATOR, "parts")
    head, country, gender = turn.reading["parts"]
    assert [head["words"], country["words"], gender["words"]] == [
        "Average balance",
        "where geography is Germany",
        "gender is Female",
    ]
    women, german = bank.Gender == "Female", bank.Geography == "Germany"
    expected = [
        (head["edits"]["Median"], bank.Balance[women & german].median()),
        (country["edits"]["Remove"], bank.Balance[women].mean()),
        (country["edits"]["geography is Spain"], bank.Balance[women & (bank.Geography == "Spain")].mean()),
        (gender["edits"]["Remove"], bank.Balance[german].mean()),
    ]
    for question, figure in expected:
        assert assistant.ask(question, conversation="parts").evidence[0].rows[0][0] == pytest.approx(figure)


def test_a_follow_up_on_a_top_list_is_about_the_listed_clients(bank_workspace, bank):
    assistant = Assistant(bank_workspace)
    assistant.ask("Top 10 clients by salary", conversation="top")
    answer = assistant.ask("how many of them left?", conversation="top")
    assert answer.evidence[0].rows[0][0] == bank.nlargest(10, "EstimatedSalary").Exited.sum()
