import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import power_proportions_2indep

from churn_engine.campaigns.planning import Design, draw_holdout
from churn_engine.errors import UserError
from tools.access.caller import OPERATOR, Caller
from tools.campaigns.launching import launch
from tools.campaigns.plan import CampaignPlan
from tools.campaigns.running import Running
from tools.view import View

FIGURES = {"cost_per_contact": 20, "value": "balance", "margin": 0.03, "save_rate": 0.25}


def gains(workspace):
    current = workspace.run().export().query("churned == 0").set_index("client_id")
    return (current.churn_probability.astype(float) * 0.25 * 0.03 * current.balance - 20).sort_values(ascending=False)


@pytest.mark.parametrize("limit", [{}, {"budget": 1010}, {"budget": 1e6}, {"capacity": 900}])
def test_the_list_and_its_return(book, call, frame, limit):
    net = gains(book)
    size = limit.get("capacity") or min((net > 0).sum(), int(limit.get("budget", 1e9) // 20))
    answer, listed, _, figures = call(book, "campaign_plan", **FIGURES, **limit)
    assert frame(listed).client_id.tolist() == net.index[:size].tolist()
    assert frame(figures).net[0] == pytest.approx(net[:size].sum())
    assert f"stops paying after {(net > 0).sum()} clients" in answer.summary
    assert "Assumed" not in answer.summary


def test_a_holdout_that_takes_everyone_is_not_blamed_on_the_returns(book, call):
    few = [{"column": "churn_probability", "op": "top", "values": [5]}]
    with pytest.raises(UserError, match="leaves no one to contact"):
        call(book, "campaign_plan", where=few, holdout=0.95, cost_per_contact=0)


def test_what_was_not_given_is_called_assumed(book, call):
    summary = call(book, "campaign_plan", cost_per_contact=5)[0].summary
    assert "own figures: a client is worth 2% of their balance and a contact keeps 15%" in summary
    assert "too small to learn from" in summary
    assert call(book, "campaign_plan", cost_per_contact=1e6)[0].summary.startswith("No campaign pays")


def test_the_holdout_needed_is_the_least_with_enough_power():
    def power(held_out, listed):
        ratio = held_out / (listed - held_out)
        return power_proportions_2indep(-0.06, 0.3, listed - held_out, ratio, 0.01, alternative="smaller").power

    design = Design(0.3, 0.24)
    needed, each = design.holdout_needed(6000), design.each_needed()
    assert power(needed - 1, 6000) < 0.8 <= power(needed, 6000)
    assert power(each - 1, 2 * each - 2) < 0.8 <= power(each, 2 * each)
    assert design.holdout_needed(each) is None


@given(st.integers(1, 200), st.floats(0, 1), st.integers(0, 99))
def test_each_stratum_gives_its_share_whatever_the_order(size, share, seed):
    bands = np.random.default_rng(seed).integers(4, size=size)
    clients, count = pd.DataFrame({"client_id": map(str, range(size)), "band": bands}), int(share * size)
    held = draw_holdout(clients, count, seed)
    assert held.sum() == count
    assert (held.groupby(bands).sum() - held.groupby(bands).size() * count / size).abs().max() < 1
    assert draw_holdout(clients[::-1], count, seed).sort_index().equals(held)


def test_a_launch_puts_the_treated_first_and_the_held_out_nowhere(book, call, frame):
    plan = CampaignPlan(value_per_client=900, capacity=80, holdout=0.2)
    listed = set(frame(call(book, "campaign_plan", **plan.model_dump())[1]).client_id)
    launch(book, OPERATOR, "Winter", plan)
    running = Running.of(View.now(book))
    assert (len(running.treated), {*running.treated, *running.held_out}) == (80, listed)
    called = set()
    for manager in ("Ada Byron", "Bo Diddley"):
        calls = frame(call(book, "priority_list", Caller(user="x", role="relationship", book=manager))[0])
        assert not set(calls.client_id) & set(running.held_out)
        called |= set(calls.client_id[: (calls.campaign == "Winter").sum()])
    assert called == set(running.treated)
    assert not listed & set(frame(call(book, "campaign_plan", **plan.model_dump())[1]).client_id)
    assert "do not reach out" in call(book, "suggest_actions", client_id=min(running.held_out))[0].summary
    with pytest.raises(UserError, match="already a campaign"):
        launch(book, OPERATOR, " winter", plan)
    with pytest.raises(UserError, match="list has changed"):
        launch(book, OPERATOR, "Spring", plan, seen="another list")
