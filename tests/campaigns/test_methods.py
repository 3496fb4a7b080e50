import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from churn_engine.campaigns.effects import balance, effect_on_rate
from churn_engine.campaigns.uplift import Uplift
from churn_engine.data.simulator.campaign import HELPS_UNDER_AGE, SAVE_RATE, draw_campaign, true_effects
from churn_engine.data.simulator.lives import draw_lives
from churn_engine.settings import Simulation


@pytest.mark.parametrize(("leavers", "sizes"), [((30, 21), (400, 100)), ((0, 3), (50, 20))])
def test_the_interval_is_newcombes(leavers, sizes):
    left = np.concatenate([np.arange(size) < count for count, size in zip(leavers, sizes, strict=True)])
    effect = effect_on_rate(left, np.repeat([True, False], sizes))
    expected = confint_proportions_2indep(leavers[1], sizes[1], leavers[0], sizes[0], method="newcomb")
    assert (effect.low, effect.high) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("size", "rate", "share"), [(3000, 0.2, 0.5), (500, 0.04, 0.9)])
def test_null_campaigns_seldom_claim_an_effect(size, rate, share):
    rng = np.random.default_rng(0)
    claims = [effect_on_rate(rng.random(size) < rate, rng.random(size) < share).is_clear() for _ in range(1000)]
    assert np.mean(claims) < 0.035


def test_only_a_chosen_group_is_uneven():
    rng = np.random.default_rng(1)
    before = pd.DataFrame({"balance": rng.lognormal(9, 2, 2000), "region": rng.choice(["N", "S", "W"], 2000)})
    assert not balance(before, rng.random(2000) < 0.8)["uneven"].any()
    chosen = balance(before, rng.random(2000) < np.where(before.region == "W", 0.7, 0.5))
    assert chosen.loc[chosen["uneven"], ["column", "value"]].to_numpy().tolist() == [["region", "W"]]


@pytest.mark.parametrize(("saved", "beats_risk"), [("0.7 * (b > 0)", True), ("0.4 + 0 * b", False), ("0 * b", False)])
def test_uplift_is_used_only_where_it_beats_risk(saved, beats_risk):
    rng = np.random.default_rng(2)
    before, treated = pd.DataFrame(rng.normal(size=(8000, 3)), columns=[*"abc"]), rng.random(8000) < 0.5
    risk = 1 / (1 + np.exp(1 - before.a + 0.4 * before.b))
    model = Uplift().fit(before, treated, rng.random(8000) < risk * (1 - treated * before.eval(saved)))
    assert model.beats_risk == beats_risk
    whole = effect_on_rate(model.left_, treated)
    assert model.qini().iloc[-1].tolist() == pytest.approx([1, *[whole.size * treated.sum()] * 3])


def test_hillstroms_womens_email_can_be_targeted(shared):
    rows = pd.read_csv(shared / "data/hillstrom/hillstrom.csv.gz").query("treatment != 'Mens E-Mail'")
    treated, visited = (rows.treatment != "No E-Mail").to_numpy(), rows.visit.to_numpy()
    model = Uplift().fit(rows.drop(columns=["treatment", "conversion", "visit", "spend"]), treated, 1 - visited)
    top = model.top(model.uplift_, 0.3)
    assert effect_on_rate(1 - visited, treated).size == pytest.approx(0.1514 - 0.1062, abs=1e-4)
    assert model.beats_risk
    assert visited[top & treated].mean() - visited[top & ~treated].mean() > 0.065  # one seed; the benchmark averages


def test_the_simulated_campaign_is_a_fair_trial_with_its_stated_effect():
    lives = draw_lives(Simulation(clients=60_000))
    rows = draw_campaign(lives, 0).join(true_effects(lives)["left"])
    people = lives.people.set_axis(lives.ids).loc[rows.client_id].reset_index(drop=True)
    assert not balance(people, rows.group == "treated")["uneven"].any()
    rates = rows.groupby([people.age + 11 / 12 < HELPS_UNDER_AGE, "group"]).left.mean().unstack()
    assert (1 - rates.treated / rates.control).tolist() == pytest.approx([0, SAVE_RATE], abs=0.08)
