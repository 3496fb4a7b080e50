import pytest

from churn_engine.errors import UserError
from tools.registry import call_tool
from tools.toolbox.risk_tier import risk_tier
from tools.view import View


@pytest.fixture(scope="module")
def view(demo_workspace):
    return View.now(demo_workspace)


def asked(view, where):
    """The first client who meets the condition, and the tool's two tables for them."""
    client = view.frame(f"SELECT * FROM clients WHERE {where} ORDER BY client_id LIMIT 1").iloc[0]
    return client, *call_tool(view, risk_tier.given(client_id=client["client_id"]))


def test_every_tier_follows_from_the_printed_values_and_thresholds(view):
    for (client_id,) in view.rows(
        "SELECT min(client_id) FROM clients GROUP BY risk_tier, voice_emotion, _tier_literacy"
    ):
        answer, signals = call_tool(view, risk_tier.given(client_id=client_id))
        churn, literacy, voice = signals.rows
        points = [2 * (churn[1] > churn[2]), literacy[1] < literacy[2], voice[1] and voice[1] == "negative"]
        assert [row[3] for row in signals.rows] == points
        tier = ["low", "low", "mid", "high", "high"][sum(filter(None, points))]
        assert answer.rows[0][:2] == [client_id, tier]
        assert f"is in the {tier} tier" in answer.summary


@pytest.mark.parametrize(
    ("where", "word"), [("_literacy_surveyed", "surveyed"), ("NOT _literacy_surveyed", "estimated")]
)
def test_the_answer_says_where_literacy_came_from(view, where, word):
    client, answer, signals = asked(view, where)
    assert f"{word} literacy score of {client['literacy_score']:.2f}" in answer.summary
    assert signals.rows[1][4].startswith(word)


def test_no_call_is_unknown_and_not_positive(view):
    _, answer, signals = asked(view, "voice_emotion IS NULL")
    assert signals.formatted_rows()[2][1] == "unknown"
    assert "no usable call in the last 90 days" in answer.summary


def test_a_high_tier_beside_a_low_probability_gets_a_word_on_why(view):
    assert "more likely to stay" in asked(view, "risk_tier = 'high' AND churn_probability < 0.5")[1].summary
    assert "literacy and voice alone" in asked(view, "risk_tier = 'mid' AND churn_predicted = 0")[1].summary
    assert "more likely to stay" not in asked(view, "risk_tier = 'low'")[1].summary


def test_bands_and_a_client_who_has_left_are_named(bank_workspace):
    client, answer, _ = asked(View.now(bank_workspace), "Exited = 1")
    assert "bands of the churn probability" in answer.summary
    assert f"{client['churn_probability']:.1%}" in answer.summary
    assert "already left" in answer.summary


def test_an_unknown_client_is_the_users_mistake(view):
    with pytest.raises(UserError, match="no client"):
        call_tool(view, risk_tier.given(client_id="nobody"))
