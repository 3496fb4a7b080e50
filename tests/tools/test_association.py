import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from churn_engine.analysis.association import adjusted_rates, chance_of_gaps, chance_of_mean_gaps, trend


def table_of(hits, trials):
    return np.array([hits, np.subtract(trials, hits)])


def test_large_groups_get_pearsons_test_and_small_ones_fishers():
    large, small = ([40, 61, 52], [400, 450, 380]), ([1, 6], [12, 11])
    assert chance_of_gaps(*large) == pytest.approx(stats.chi2_contingency(table_of(*large), correction=False).pvalue)
    assert chance_of_gaps(*small) == pytest.approx(stats.fisher_exact(table_of(*small)).pvalue)


@pytest.mark.parametrize("trials", [[500, 300, 200], [900, 40, 8, 3, 2, 1, 1], [30] * 40])
def test_equal_groups_seldom_seem_to_differ(trials):
    draws = np.random.default_rng(0).binomial(trials, 0.05, (1000, len(trials)))
    assert np.mean([chance_of_gaps(hits, trials) < 0.05 for hits in draws]) < 0.065


def test_the_trend_is_the_correlation_with_the_order():
    hits, trials = [10, 22, 25, 41], [100, 120, 90, 110]
    left = np.concatenate([np.arange(size) < count for count, size in zip(hits, trials, strict=True)])
    correlation = stats.pearsonr(np.repeat(range(4), trials), left).statistic
    assert trend(hits, trials)[0] == pytest.approx(correlation * sum(trials) ** 0.5)


def confounded(seed, effect, size=1500):
    """Older clients leave more, and are more often in group 1. Also returns the true gap."""
    random = np.random.default_rng(seed)
    age = random.normal(size=size)
    group = random.random(size) < stats.logistic.cdf(1.5 * age)
    chance = [stats.logistic.cdf(age - 1.5 + effect * member) for member in (0, 1)]
    left = random.random(size) < np.where(group, chance[1], chance[0])
    return left, group.astype(int), pd.DataFrame({"age": age}), np.mean(chance[1] - chance[0])


def test_adjusted_rates_equal_a_plain_logistic_regression():
    left, group, inputs, _ = confounded(0, 0.5)
    old = inputs["age"] > 0
    model = LogisticRegression(C=1e9, tol=1e-9).fit(np.column_stack([group, old]), left)
    expected = [model.predict_proba(np.column_stack([np.full(len(old), own), old]))[:, 1].mean() for own in (0, 1)]
    found = adjusted_rates(left, group, pd.DataFrame({"old": old.map({True: "yes", False: "no"})}))
    assert list(found.rates) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("effect", "kept"), [(0, 1), (0.7, 1), (0.7, 0.3)])
def test_the_adjusted_gaps_interval_covers_the_truth(effect, kept):
    covered = []
    for seed in range(200):
        left, group, inputs, truth = confounded(seed, effect)
        rows = left | (np.random.default_rng([seed, 1]).random(len(left)) < kept)
        stayers = np.bincount(group[~left]) / np.bincount(group[rows & ~left])
        weights = np.where(left, 1, stayers[group])
        _, low, high = adjusted_rates(left[rows], group[rows], inputs[rows], weights[rows]).gap(1, 0)
        covered.append(low <= truth <= high)
    assert 0.91 <= np.mean(covered) <= 0.99


def test_an_input_that_restates_the_groups_or_the_outcome_takes_nothing_from_the_gap():
    left, group, _, _ = confounded(1, 0.7)
    found = adjusted_rates(left, group, pd.DataFrame({"twin": group * 3.0, "closed": left * 1.0}))
    assert list(found.rates) == pytest.approx([left[group == own].mean() for own in (0, 1)], abs=1e-4)


@pytest.mark.parametrize("groups", [2, 4])
def test_means_are_tested_as_welch_did(groups):
    random = np.random.default_rng(groups)
    samples = [random.normal(at / 4, 1 + at, 20 + 30 * at) for at in range(groups)]
    figures = zip(*((len(values), values.mean(), values.std(ddof=1)) for values in samples), strict=True)
    assert chance_of_mean_gaps(*figures) == pytest.approx(stats.f_oneway(*samples, equal_var=False).pvalue)
