import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from churn_engine.evaluation import fairness
from churn_engine.evaluation.drift import Bins, psi
from churn_engine.evaluation.metrics import Rate
from churn_engine.evaluation.mistakes import weak_spots


def clients(random, size=2000):
    numbers = {f"x{number}": random.normal(size=size) for number in range(10)}
    return pd.DataFrame({**numbers, "plan": random.choice(["a", "b", "c"], size)}), pd.Series(map(str, range(size)))


def test_a_rate_has_wilsons_interval_however_often_each_client_is_repeated():
    hits, ids = pd.Series([1] * 30 + [0] * 70), pd.Series(range(100))
    expected = pytest.approx(tuple(binomtest(30, 100).proportion_ci(method="wilson")), abs=1e-6)
    assert Rate.of(hits, ids).interval == expected
    assert Rate.of(*(own.repeat(6).reset_index(drop=True) for own in (hits, ids))).interval == expected


def test_mistakes_that_fall_at_random_seldom_give_a_rule():
    found = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        table, ids = clients(random)
        found += bool(weak_spots(table, pd.Series(random.random(len(ids)) < 0.15), ids, seed))
    assert found <= 2


def test_a_planted_pocket_of_mistakes_is_found():
    random = np.random.default_rng(0)
    table, ids = clients(random)
    planted = (table["plan"] == "b") & (table["x3"] > 0.5)
    first, *_ = weak_spots(table, pd.Series(random.random(len(ids)) < np.where(planted, 0.6, 0.1)), ids, 0)
    tests = {test.column: (*test.among, test.above) for test in first.rule}
    assert tests == {"plan": ("b", -np.inf), "x3": (pytest.approx(0.5, abs=0.15),)}


@pytest.mark.parametrize(
    ("size", "blind", "status"),
    [(4000, False, "no clear gap"), (4000, True, "gap found"), (60, False, "could not be tested")],
)
def test_a_group_is_cleared_only_when_it_is_large_and_treated_alike(size, blind, status):
    random = np.random.default_rng(1)
    probability, inside = random.random(size), pd.Series(np.arange(size) % 2 == 0)
    rows = pd.DataFrame({"client_id": range(size), "probability": probability})
    rows = rows.assign(outcome=random.random(size) < probability, flagged=probability > 0.5 + 0.2 * (inside & blind))
    assert fairness.group_rates(rows, inside, n_groups=2).status == status


def test_one_untested_group_keeps_an_attribute_from_passing():
    assert fairness.overall_status(["no clear gap", "could not be tested"]) == "partly tested"


def test_a_signal_that_follows_age_stands_in_for_it():
    age, noise = (pd.Series(values) for values in np.random.default_rng(0).normal(size=(2, 500)))
    assert fairness.link_with_age(noise - age, age).status == "stands in for age"
    assert fairness.link_with_age(noise, age).status == "no clear link"
    assert fairness.link_with_age(noise[:20], age[:20]).status == "could not be tested"


def test_psi_by_hand():
    expected = (0.2 - 0.5) * np.log(0.2 / 0.5) + (0.8 - 0.5) * np.log(0.8 / 0.5)
    assert psi([50_000, 50_000, 0], [20_000, 80_000, 0]) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("usual", [0.0, 1.0])
def test_a_flag_that_is_nearly_always_the_same_can_still_shift(usual):
    before, after = (pd.Series([usual] * count + [1 - usual] * (1000 - count)) for count in (970, 600))
    bins = Bins.fit(before)
    assert psi(bins.counts(before), bins.counts(after)) > 0.25


@given(*[st.lists(st.none() | st.floats(-1e9, 1e9) | st.sampled_from([0.0, 1.0]), min_size=1)] * 2)
def test_every_value_falls_in_one_bin_and_psi_is_never_negative(before, after):
    before, after = pd.Series(before, dtype=float), pd.Series(after, dtype=float)
    bins = Bins.fit(before)
    counts = bins.counts(after)
    assert (sum(counts), counts[-1]) == (len(after), after.isna().sum())
    assert psi(bins.counts(before), counts) >= psi(counts, counts) == 0
