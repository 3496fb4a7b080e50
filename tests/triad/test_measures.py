import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from churn_engine.errors import Unsupported
from churn_engine.evaluation import metrics
from churn_engine.evaluation.splits import churn_outcome, hash_folds, time_split

SCORED = st.lists(st.tuples(st.booleans(), st.integers(1, 19).map(lambda step: step / 20)), min_size=2, max_size=40)


@settings(max_examples=30)
@given(SCORED)
def test_metrics_and_threshold_agree_with_scikit_learn_despite_ties(rows):
    outcome, score = map(np.array, zip(*rows, strict=True))
    assume(0 < outcome.mean() < 1)
    threshold = metrics.f1_threshold(outcome, score)
    found = metrics.binary_metrics(outcome, score, threshold)
    assert found["roc_auc"] == pytest.approx(reference.roc_auc_score(outcome, score))
    assert found["pr_auc"] == pytest.approx(reference.average_precision_score(outcome, score))
    assert list(found["confusion"].values()) == reference.confusion_matrix(outcome, score > threshold).ravel().tolist()
    best = max(2 * (outcome & (score >= cut)).sum() / (outcome.sum() + (score >= cut).sum()) for cut in score)
    assert found["f1"] == pytest.approx(best)


def test_figures_that_need_both_classes_are_undefined_with_one():
    found = metrics.binary_metrics([0, 0], [0.1, 0.2], 0.5)
    assert (found["roc_auc"], found["precision"], found["recall"], found["accuracy"]) == (None, None, None, 1)


def test_calibration_error_and_lift_by_hand():
    outcome, score = [1, 1, 0, 0, 0], [0.95, 0.55, 0.55, 0.15, 0.15]
    assert metrics.calibration_error(outcome, score) == pytest.approx((0.05 + 2 * 0.05 + 2 * 0.15) / 5)
    (top,) = metrics.lift_table(outcome, score, (0.4,))
    assert top == pytest.approx({"share": 0.4, "rows": 2, "precision": 0.75, "capture": 0.75, "lift": 0.75 / 0.4})


def test_repeating_a_client_does_not_narrow_an_interval():
    random = np.random.default_rng(0)
    score = random.random(200)
    outcome, ids = random.random(200) < score, np.arange(200)
    once = metrics.metric_intervals(outcome, score, 0.5, ids)["roc_auc"]
    repeated = metrics.metric_intervals(np.tile(outcome, 9), np.tile(score, 9), 0.5, np.tile(ids, 9))["roc_auc"]
    assert once[0] < reference.roc_auc_score(outcome, score) < once[1]
    assert repeated == pytest.approx(once)


def test_each_models_intervals_are_scikit_learns_over_the_same_resamples():
    random = np.random.default_rng(0)
    scores = random.random((2, 60)).round(1)
    outcome, models = random.random(60) < scores[0], [(scores[0], 0.5), (scores[1], 0.3)]
    weights = np.random.default_rng(7).poisson(size=(metrics.RESAMPLES, 60))
    for (score, cut), found in zip(models, metrics.intervals_of_each(outcome, models, range(60), 7), strict=True):
        areas = [reference.roc_auc_score(outcome, score, sample_weight=weight) for weight in weights]
        assert found["roc_auc"] == pytest.approx(np.quantile(areas, [0.025, 0.975]))
        recalls = weights @ (outcome & (score > cut)) / (weights @ outcome)
        assert found["recall"] == pytest.approx(np.quantile(recalls, [0.025, 0.975]))


def test_the_calibrator_recovers_a_known_distortion_and_never_reverses_the_ranking():
    random = np.random.default_rng(0)
    margin = random.normal(0, 2, 20_000)
    outcome = random.random(20_000) < 1 / (1 + np.exp(1 - margin / 2))
    fitted = metrics.Calibrator.fit(outcome, margin)
    assert (fitted.slope, fitted.intercept) == pytest.approx((0.5, -1), abs=0.05)
    assert metrics.Calibrator.fit(outcome, -margin).slope > 0


def test_a_fold_depends_on_the_id_and_the_seed_alone():
    ids = pd.Series([str(number) for number in range(5000)])
    folds = hash_folds(ids, 5, seed=0)
    assert (hash_folds(ids[::-7], 5, seed=0) == folds[::-7]).all()
    assert np.bincount(folds) == pytest.approx([1000] * 5, rel=0.1)
    assert (hash_folds(ids, 5, seed=1) == folds).mean() < 0.25


def test_the_forward_label_by_hand(inputs_of):
    lives = {"leaves": [0, 0, 0, 1], "leaves last": [0, 0, 0, 0, 0, 1], "stays": [0] * 6, "vanishes": [0, 0, 0]}
    rows = [
        (name, pd.Timestamp(2025, month, 1), flag, 30.0)
        for name, flags in lives.items()
        for month, flag in enumerate(flags, start=1)
    ]
    inputs = inputs_of(pd.DataFrame(rows, columns=["client_id", "month", "churned", "age"]))
    outcome = churn_outcome(inputs, 2).fillna(-1).groupby(inputs.clients["client_id"]).agg(list).to_dict()
    assert outcome == {
        "leaves": [0, 1, 1, -1],
        "leaves last": [0, 0, 0, 1, -1, -1],
        "stays": [0, 0, 0, 0, -1, -1],
        "vanishes": [0, -1, -1],
    }


@settings(max_examples=25)
@given(st.integers(1, 20), st.integers(1, 6))
def test_training_outcomes_are_known_before_the_held_out_months(n_months, horizon):
    months = pd.date_range("2024-01-01", periods=n_months, freq="MS")
    keys = pd.MultiIndex.from_product([list("abcdefghijkl"), months], names=["client_id", "month"]).to_frame(False)
    labelled = pd.Series(True, keys.index)
    if n_months < horizon + 2:
        with pytest.raises(Unsupported, match="months of history"):
            time_split(keys, labelled, horizon, 0)
        return
    split = time_split(keys, labelled, horizon, 0)
    assert keys.month[split.train].max() + pd.DateOffset(months=horizon + 1) == keys.month[split.test].min()
    assert set(keys.client_id[split.validation]) ^ set(keys.client_id[split.test]) == set("abcdefghijkl")
