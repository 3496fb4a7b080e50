import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsRegressor

from churn_engine.errors import Unsupported
from churn_engine.features.encoding import Encoder
from churn_engine.tiers.crm_stage import MOST_INPUTS, Ensemble
from churn_engine.tiers.literacy import coreg
from churn_engine.tiers.literacy.coreg import smogn


@settings(derandomize=True, max_examples=25, deadline=None)
@given(seed=st.integers(0, 1000), size=st.integers(30, 200))
def test_smogn_evens_out_the_tails_with_plausible_cases(seed, size):
    random = np.random.default_rng(seed)
    points = random.normal(size=(size, 2))
    targets = points @ [2.0, -1.0]
    new_points, new_targets = smogn(points, targets, random)
    low, high = np.quantile(targets, [0.15, 0.85])
    assert (new_targets <= low).mean() == pytest.approx(1 / 3, abs=0.07)
    assert (new_targets >= high).mean() == pytest.approx(1 / 3, abs=0.07)
    assert np.abs(new_points @ [2.0, -1.0] - new_targets).max() < 0.3
    assert len(np.unique(new_targets)) == len(new_targets)


def most_confident(labelled, targets, pool, order):
    """Zhou and Li's criterion, by refitting scikit-learn's regressor for every candidate."""
    before = KNeighborsRegressor(3, p=order).fit(labelled, targets)
    gains, labels = [], before.predict(pool)
    for point, label in zip(pool, labels, strict=True):
        around = before.kneighbors([point], return_distance=False)[0]
        after = KNeighborsRegressor(3, p=order).fit([*labelled, point], [*targets, label])
        errors = [((model.predict(labelled[around]) - targets[around]) ** 2).sum() for model in (before, after)]
        gains.append(errors[0] - errors[1])
    return pool[np.argmax(gains)], labels[np.argmax(gains)]


def test_each_coreg_regressor_is_taught_the_others_most_confident_point(monkeypatch):
    monkeypatch.setattr(coreg, "ROUNDS", 3)
    random = np.random.default_rng(1)
    labelled, pool = random.normal(size=(25, 3)), random.normal(size=(20, 3))
    targets = labelled[:, 0] + random.normal(size=25)
    model = coreg.coreg(labelled, targets, pool, 3, random)

    known = {2: (labelled, targets), 5: (labelled, targets)}
    for _ in range(3):
        lessons = {}
        for teacher, pupil in ((2, 5), (5, 2)):
            lessons[pupil] = most_confident(*known[teacher], pool, teacher)
            pool = pool[(pool != lessons[pupil][0]).any(axis=1)]
        known = {p: (np.vstack([x, lessons[p][0]]), np.append(y, lessons[p][1])) for p, (x, y) in known.items()}
    new = random.normal(size=(200, 3))
    expected = np.mean([KNeighborsRegressor(3, p=p).fit(*known[p]).predict(new) for p in known], axis=0)
    assert model.predict(new) == pytest.approx(expected)


def test_the_encoder_takes_blanks_categories_constants_and_outliers():
    values = pd.DataFrame(
        {"money": [1, 2, 3, np.nan], "same": 7.0, "empty": np.nan, "kind": pd.Categorical(["a", "b", "a", "b"])}
    )
    encoder = Encoder.fit(values)
    assert [term.feature for term in encoder.terms] == ["kind", "kind", "money"]
    assert encoder.transform(values)[:, 2] == pytest.approx([-1, 0, 1, 0])
    assert encoder.transform(values.assign(money=1e30))[:, 2].tolist() == [4] * 4


def test_the_network_keeps_the_useful_inputs_and_learns_their_interaction():
    random = np.random.default_rng(0)
    values = pd.DataFrame(random.normal(size=(3000, 60))).add_prefix("x")
    outcome = ((values["x7"] > 0.5) & (values["x41"] > 0.3)).astype(float)
    model = Ensemble.fit(values[:2000], outcome[:2000], values.index.to_series(), seed=0)
    kept = {term.feature for term in model.encoder.terms}
    assert len(kept) == MOST_INPUTS
    assert {"x7", "x41"} <= kept
    linear = values["x7"] + values["x41"]
    areas = [roc_auc_score(outcome[2000:], score[2000:]) for score in (model.log_odds(values), linear)]
    assert areas[0] > areas[1] + 0.01


def test_the_network_says_when_it_has_too_few_leavers():
    with pytest.raises(Unsupported, match="more clients who left"):
        Ensemble.fit(pd.DataFrame({"x": [1.0, 2, 3]}), pd.Series([0.0, 0, 1]), pd.Series(["a", "b", "c"]), seed=0)
