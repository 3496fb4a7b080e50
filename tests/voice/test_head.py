from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score

from churn_engine.tiers.voice.head import Examples, fit_head, held_out_emotions, speaker_folds

EMOTIONS = np.array(["anger", "happiness", "neutral", "sadness"])


@pytest.fixture
def examples():
    random = np.random.default_rng(0)
    codes, speakers = random.choice(4, 150, p=[0.4, 0.2, 0.2, 0.2]), np.repeat(list("abcde"), 30)
    noise = random.normal(size=(2, 150, 30))
    parts = {"signal": noise[0] + 0.4 * random.normal(size=(4, 30))[codes], "noise": noise[1]}
    return Examples(
        parts, EMOTIONS[codes], speakers, speaker_folds(speakers, EMOTIONS[codes]), np.full(150, "recorded")
    )


def test_the_shortcut_for_leaving_speakers_out_equals_refitting_scikit_learns_ridge(examples):
    features, targets = examples.parts["signal"], examples.emotions[:, None] == EMOTIONS
    spread = features.std(axis=0)
    scaled = (features - features.mean(axis=0)) / (spread + 0.1 * spread.mean()) / 30**0.5
    weights = 150 / 4 / (targets @ targets.sum(axis=0))
    for candidate in fit_head(examples, [("signal",)])[1]:
        own = (examples.speakers[:, None] == list("abcde")) * candidate.speaker_variance**0.5
        design, predicted = np.column_stack([scaled, np.full(150, 10**0.5), own]), np.zeros(150, int)
        for held in (examples.speakers == speaker for speaker in "abcde"):
            ridge = Ridge(candidate.penalty, fit_intercept=False).fit(design[~held], targets[~held], weights[~held])
            predicted[held] = ridge.predict(design[held]).argmax(axis=1)
        expected = balanced_accuracy_score(targets[:, [0, 3]].any(axis=1), np.isin(predicted, [0, 3]))
        assert candidate.balanced_accuracy == pytest.approx(expected)


def test_the_informative_features_are_chosen(examples):
    assert {candidate.view for candidate in fit_head(examples, [("noise",), ("signal",)])[1][:4]} == {("signal",)}


def test_a_speakers_own_labels_have_no_effect_on_their_held_out_emotions(examples):
    views, own = [("noise",), ("signal",), ("noise", "signal")], examples.speakers == "c"
    before = held_out_emotions(examples, views)
    after = held_out_emotions(replace(examples, emotions=np.where(own, "sadness", examples.emotions)), views)
    assert (before == examples.emotions).mean() > 0.6
    assert (before == after)[own].all() and not (before == after).all()


def test_many_speakers_share_ten_folds_that_each_hold_both_classes():
    speakers, emotions = np.repeat(np.arange(40), 2).astype(str), np.tile(["anger"] * 2 + ["neutral"] * 2, 20)
    folds = speaker_folds(speakers, emotions)
    assert (folds[::2] == folds[1::2]).all()
    assert len(set(zip(folds, emotions, strict=True))) == 20
