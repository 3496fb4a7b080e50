import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from churn_engine.boosting import training_matrix
from churn_engine.triad.boosted import BoostedTriad
from churn_engine.triad.fusion import fit_log_odds_fusion, fit_soft_vote, project_to_simplex
from churn_engine.triad.paper import NeighboursAgent, PaperTriad, TreeAgent
from churn_engine.triad.screening import interacting

DOMAINS = {"age": "behavioral", "spend": "behavioral", "logins": "media", "income": "strategic", "plan": "strategic"}


@pytest.fixture(scope="module")
def table(clients):
    return clients().astype({"plan": "category"})


@pytest.mark.parametrize("form", [BoostedTriad, PaperTriad])
def test_scikit_learn_can_clone_and_cross_validate_it(form, table):
    model = form(DOMAINS, ["age", "income"], n_segments=2)
    with pytest.raises(NotFittedError):
        clone(model).predict(table)
    assert cross_val_score(model, table, table.churned.astype(int), cv=2, scoring="roc_auc").min() > 0.6


@pytest.mark.parametrize("form", [BoostedTriad, PaperTriad])
def test_contributions_add_up_and_a_new_client_gets_the_mean_of_the_folds(form, table):
    model, rows = form(DOMAINS, ["age", "income"]).fit(table, table.churned), table[:40]
    on_scale = (lambda p: np.log(p / (1 - p))) if form is BoostedTriad else (lambda p: p)
    by_fold = [on_scale(model.predict_proba(rows, [fold] * 40)[:, 1]) for fold in range(5)]
    start, added = model.contributions(rows)
    assert start + added.sum(axis=1).to_numpy() == pytest.approx(np.mean(by_fold, axis=0), abs=1e-9)
    # The starting point is the segment's, so nothing of the client's own is hidden in it.
    assert pd.Series(start).groupby(model.parts(rows).segment).std().max() < 1e-5
    assert not np.allclose(by_fold[0], by_fold[1])
    with pytest.raises(ValueError, match="folds 0 to 4"):
        model.predict_proba(rows, [5] * 40)


def test_a_category_is_read_by_its_name_whatever_its_code(table):
    model = BoostedTriad(DOMAINS).fit(table, table.churned)
    for plan in (table.plan.astype(str), table.plan.cat.set_categories(["plus", "gold", "basic"])):
        assert (model.predict_proba(table.assign(plan=plan)) == model.predict_proba(table)).all()


def test_the_bins_of_a_large_monthly_table_tell_all_its_months_apart():
    months = np.tile(np.arange(12, dtype=np.float32), 28_000)
    _, cuts = training_matrix(months[:, None], ["q"], months > 5).get_quantile_cut()
    assert len(np.unique(np.searchsorted(cuts, np.arange(12), side="right"))) == 12


def test_only_the_inputs_that_interact_reach_the_cross_domain_term(table):
    additive = 1 / (1 + np.exp(0.8 - (table.age - 45) / 20))
    assert interacting(table[list(DOMAINS)], table.churned.to_numpy(), additive.to_numpy()) == ["logins", "plan"]


def test_a_wide_table_of_noise_scores_no_better_than_chance_and_its_one_signal_is_kept():
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(size=(400, 60))).add_prefix("x")
    folds, model = np.arange(400) % 5, BoostedTriad(dict.fromkeys(values, "behavioral"))
    coin = random.random(400) < 0.5
    assert roc_auc_score(coin, model.fit(values, coin, folds).predict_proba(values, folds)[:, 1]) < 0.58
    model.fit(values, values.x47 + random.normal(size=400) > 0, folds)
    assert model.contributions(values, folds)[1].abs().mean().idxmax() == "x47"
    assert [len(member["behavioral"].columns) for member in model.members_] == [20] * 5


@pytest.fixture(scope="module")
def parity():
    """Who leaves depends on three inputs at once, and hardly on any one or two of them."""
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(size=(1000, 5)), columns=list(DOMAINS))
    truth = np.sign(values[["age", "logins", "income"]] - 0.2).prod(axis=1)
    left, folds = 4 * truth + random.logistic(size=1000) > 0, np.arange(1000) % 5
    return BoostedTriad(DOMAINS, ["age", "spend"]).fit(values, left, folds), values, left, folds


def test_deep_interactions_are_learned_as_well_as_xgboost_learns_them_and_stay_calibrated(parity):
    model, values, left, folds = parity
    ours = model.predict_proba(values, folds)[:, 1]
    theirs = cross_val_predict(XGBClassifier(n_jobs=1), values, left, cv=PredefinedSplit(folds), method="predict_proba")
    assert roc_auc_score(left, ours) > max(0.9, roc_auc_score(left, theirs[:, 1]) - 0.003)
    assert ours.mean() == pytest.approx(left.mean(), abs=0.005)


def test_a_blend_keeps_the_terms_and_exact_reasons_and_is_stored_whole(parity, tmp_path):
    model, values, _, folds = parity
    model.save(tmp_path)
    stored = BoostedTriad.load(tmp_path, domains=DOMAINS, segment_by=["age", "spend"])
    assert (stored.predict_proba(values, folds) == model.predict_proba(values, folds)).all()
    rows, folds = values[:40], folds[:40]
    parts, (start, added) = stored.parts(rows, folds), stored.contributions(rows, folds)
    assert list(parts.terms) == ["behavioral", "media", "strategic", "cross_domain"]
    assert expit(start + added.sum(axis=1).to_numpy()) == pytest.approx(parts.probability, abs=1e-9)
    assert pd.Series(start).groupby([parts.segment, folds]).std().max() < 1e-4
    assert set(added.abs().mean().nlargest(3).index) == {"age", "logins", "income"}
    assert stored.explainable_rows(in_pairs=True) < stored.explainable_rows() < 10_000


def test_the_stored_tree_and_neighbours_equal_scikit_learns(table):
    train, new, outcome = table[["spend", "income"]][:1000], table[["spend", "income"]][1000:], table.churned[:1000]
    for agent, reference in [
        (TreeAgent, DecisionTreeClassifier(max_depth=5, min_samples_leaf=20, random_state=0)),
        (NeighboursAgent, KNeighborsClassifier(25)),
    ]:
        fitted = agent.fit(train, outcome.to_numpy(), 0)
        expected = reference.fit(fitted.points(train), outcome).predict_proba(fitted.points(new))[:, 1]
        assert fitted.output(new) == pytest.approx(expected)


def test_identical_neighbours_all_vote(table):
    agent = NeighboursAgent.fit(table[["logins"]], table.churned.to_numpy(), 0)
    assert agent.output(table) == pytest.approx(table.groupby("logins").churned.transform("mean"))


@settings(max_examples=40)
@given(st.lists(st.floats(-5, 5), min_size=1, max_size=4).map(np.array))
def test_the_projection_is_the_nearest_point_of_the_simplex(point):
    found = project_to_simplex(point)
    assert found.min() >= 0
    assert found.sum() == pytest.approx(1)
    assert all((point - found) @ (corner - found) <= 1e-9 for corner in np.eye(len(point)))


def test_each_segments_weights_go_to_the_agent_that_knows_it():
    random = np.random.default_rng(0)
    votes, segment = random.uniform(0.05, 0.95, (6000, 3)), np.arange(6000) % 2
    outcome = (random.random(6000) < votes[np.arange(6000), segment]).astype(float)
    vote = fit_soft_vote(votes, outcome, segment, 2)
    best = minimize(
        lambda weights: log_loss(outcome[::2], (votes[::2] @ weights).clip(0, 1)),
        [1 / 3] * 3,
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    )
    assert vote.coefficients[0] == pytest.approx(best.x, abs=0.01)
    fused = fit_log_odds_fusion(np.log(votes / (1 - votes)), outcome, segment, 2)
    assert np.array(fused.coefficients) == pytest.approx(np.eye(3)[:2], abs=0.12)
