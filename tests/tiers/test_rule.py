from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from churn_engine.errors import Unsupported
from churn_engine.settings import Settings
from churn_engine.tiers.stage import TierStage

# Churn probability, literacy and voice, with thresholds of 0.3 and 0.4.
CELLS = [
    (0.1, 0.9, "positive", "low"),
    (0.1, 0.2, "positive", "low"),
    (0.1, 0.9, "negative", "low"),
    (0.1, 0.2, "negative", "mid"),
    (0.8, 0.9, "positive", "mid"),
    (0.8, 0.2, "positive", "high"),
    (0.8, 0.9, "negative", "high"),
    (0.8, 0.2, "negative", "high"),
]
EDGES = [
    (0.8, 0.4, "positive", "mid"),
    (0.8, None, None, "mid"),
    (0.8, None, "negative", "high"),
    (0.1, 0.2, None, "low"),
]


@pytest.fixture(scope="module")
def train(inputs_of, people, survey):
    inputs = inputs_of(clients=people.drop(columns="literacy"), literacy=survey)

    def trained(scores, **settings):
        rows = scores.index
        given = replace(inputs, features=inputs.features.rows(rows), clients=inputs.clients.loc[rows], scores=scores)
        return TierStage.train(given, Settings(tiers=settings))

    return trained


def scores_of(cases):
    scores = pd.DataFrame(cases, columns=["churn_probability", "literacy_score", "voice_emotion", "expected"])
    flagged = (scores["churn_probability"] > 0.3).astype(int)
    return scores.assign(churn_predicted=flagged, _churn_threshold=0.3, _churn_outcome=flagged, _churn_held_out=True)


@pytest.mark.parametrize("case", CELLS + EDGES)
def test_the_rule(train, case):
    assert train(scores_of([*CELLS, case]), literacy_threshold=0.4).scores["risk_tier"].iloc[-1] == case[-1]


def test_an_unknown_signal_is_not_recorded_as_a_good_one(train):
    scores = train(scores_of([(0.8, None, None, ""), (0.8, 0.9, "positive", "")])).scores
    np.testing.assert_array_equal(scores[["_tier_literacy", "_tier_voice"]], [[np.nan, np.nan], [0, 0]])


def test_the_literacy_threshold_is_the_surveys_lower_tercile(train, survey):
    answers = survey["score"]
    expected = (np.percentile(answers, 100 / 3) - answers.min()) / np.ptp(answers)
    assert train(scores_of(CELLS)).report.literacy_threshold == pytest.approx(expected)


def test_without_literacy_and_voice_the_tiers_are_bands_and_say_so(train):
    scores = scores_of([(probability, None, None, "") for probability in (0.15, 0.16, 0.3, 0.31)])
    trained = train(scores.drop(columns=["literacy_score", "voice_emotion"]))
    assert trained.scores["risk_tier"].tolist() == ["low", "mid", "mid", "high"]
    assert "bands of the churn probability" in trained.card


def test_the_observed_rates_are_of_held_out_rows(train):
    scores = scores_of(CELLS).assign(_churn_outcome=[0, 1, 0, 0, 1, 1, 1, 0], _churn_held_out=[False] + [True] * 7)
    trained = train(scores, literacy_threshold=0.4)
    assert [row.churn_rate for row in trained.report.observed] == pytest.approx([1 / 2, 1 / 2, 2 / 3])
    assert "| high | 3 | 3 | 2 | 66.7% |" in trained.card


def test_tiers_need_a_churn_probability(train):
    with pytest.raises(Unsupported, match="need a churn probability"):
        train(scores_of(CELLS)[["literacy_score"]])
