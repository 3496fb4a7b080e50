import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from churn_engine.errors import Unsupported
from churn_engine.pipeline import latest
from churn_engine.settings import Settings
from churn_engine.tiers.literacy.learners import PAPERS_FORM
from churn_engine.tiers.literacy.stage import LiteracyStage

MONTHS = pd.date_range("2025-01-01", periods=4, freq="MS")


@pytest.fixture(scope="module")
def clients(people):
    return people.drop(columns=["literacy", "churned"])


@pytest.fixture(scope="module")
def history(clients):
    rows = pd.concat([clients[:200].assign(month=month) for month in MONTHS], ignore_index=True)
    return rows.assign(savings=rows["savings"] + np.random.default_rng(1).normal(0, 100, len(rows)).round())


@pytest.fixture(scope="module")
def literacy_of(inputs_of):
    def train(clients, survey, **settings):
        inputs = inputs_of(clients=clients, literacy=survey)
        scores = LiteracyStage.train(inputs, Settings(**settings)).scores
        keys = inputs.features.keys
        return scores.join(keys).set_index(list(keys)[::-1]).sort_index()

    return train


def scaled(scores, survey):
    return (scores - survey["score"].min()) / (survey["score"].max() - survey["score"].min())


def test_a_build_without_a_label_keeps_answers_and_estimates_the_rest(
    cli, folder_of, clients, people, survey, tmp_path
):
    cli("build", folder_of(clients=clients, literacy=survey), "--workspace", tmp_path / "w")
    cli("export", tmp_path / "export.csv", "--workspace", tmp_path / "w")
    scores = pd.read_csv(tmp_path / "export.csv")["literacy_score"]
    assert scores[:90].tolist() == pytest.approx(scaled(survey["score"], survey).tolist())
    assert scores.between(0, 1).all()
    assert r2_score(scaled(people["literacy"][90:], survey), scores[90:]) > 0.85

    cli("score", folder_of(clients=clients), "--output", tmp_path / "again.csv", "--workspace", tmp_path / "w")
    assert pd.read_csv(tmp_path / "again.csv")["literacy_score"].tolist() == pytest.approx(scores.tolist())


def test_the_card_reports_the_papers_form_and_a_margin_that_holds(inputs_of, clients, people, survey):
    trained = LiteracyStage.train(inputs_of(clients=clients, literacy=survey), Settings())
    validation = trained.report.validation
    assert validation.learner == max(validation.learners, key=lambda name: validation.learners[name].r2)
    errors = (trained.scores["literacy_score"] - scaled(people["literacy"], survey))[90:].abs()
    assert (errors <= validation.margin_90).mean() == pytest.approx(0.9, abs=0.08)
    assert PAPERS_FORM in trained.card
    assert f"within {validation.margin_90:.2f}" in trained.card
    assert trained.scores["_literacy_surveyed"].tolist() == [True] * 90 + [False] * 410


def test_the_order_of_rows_and_columns_changes_nothing(literacy_of, clients, survey):
    shuffled = literacy_of(clients.iloc[::-1, ::-1], survey[::-1])
    pd.testing.assert_frame_equal(shuffled, literacy_of(clients, survey))


def test_age_that_is_switched_off_does_not_enter_by_way_of_literacy(literacy_of, clients, survey):
    switched_off = literacy_of(clients, survey, triad={"use_age": False})
    pd.testing.assert_frame_equal(switched_off, literacy_of(clients.drop(columns="age"), survey))


def test_a_tiny_survey_keeps_its_answers_and_estimates_nothing(literacy_of, clients, survey):
    scores = literacy_of(clients, survey[:3].assign(score=[0.2, 0.5, 0.6]))["literacy_score"]
    assert scores.dropna().to_dict() == {"K000": 0.2, "K001": 0.5, "K002": 0.6}


def test_a_survey_with_one_answer_for_all_says_what_it_needs(literacy_of, clients, survey):
    with pytest.raises(Unsupported, match="two different"):
        literacy_of(clients, survey.assign(score=3))


def test_a_dated_answer_counts_from_its_month_and_the_future_changes_no_past_score(literacy_of, history, survey):
    first = survey.assign(score=survey["score"] / 100, date=["2025-02-10"] * 40 + ["2025-04-05"] * 50)
    dated = pd.concat([first, first[:1].assign(score=0.99, date="2025-03-20")], ignore_index=True)
    scores = literacy_of(history, dated)
    assert scores.loc[MONTHS[0], "literacy_score"].isna().all()
    assert scores.groupby("month")["_literacy_surveyed"].sum().tolist() == [0, 40, 40, 90]
    assert scores.xs("K000", level=1)["literacy_score"][1:].tolist() == pytest.approx([first["score"][0], 0.99, 0.99])

    other_future = literacy_of(
        history.assign(savings=history["savings"].where(history["month"] < MONTHS[3], 9000 - history["savings"])),
        dated.assign(score=dated["score"].where(dated["date"] < "2025-04", 0.1)),
    )
    pd.testing.assert_frame_equal(other_future.loc[: MONTHS[2]], scores.loc[: MONTHS[2]])
    assert not other_future.equals(scores)


def test_an_undated_answer_and_later_features_stay_out_of_a_clients_past(literacy_of, history, survey):
    undated = survey.assign(score=survey["score"] / 100)
    scores = literacy_of(history, undated)
    assert scores.groupby("month")["_literacy_surveyed"].sum().tolist() == [0, 0, 0, 90]
    assert scores["literacy_score"].notna().all()

    later = history.assign(savings=history["savings"].where(history["month"] < MONTHS[2], 9000 - history["savings"]))
    pd.testing.assert_frame_equal(literacy_of(later, undated).loc[: MONTHS[1]], scores.loc[: MONTHS[1]])

    nudged = literacy_of(history, undated.assign(score=undated["score"] + 0.01 * (undated.index == 0)))
    moved = (nudged["literacy_score"] - scores["literacy_score"]).xs("K000", level=1)
    assert moved.tolist() == pytest.approx([0, 0, 0, 0.01])


def test_a_stored_model_gives_the_latest_months_scores_again(inputs_of, history, survey, tmp_path):
    inputs = inputs_of(clients=history, literacy=survey)
    trained = LiteracyStage.train(inputs, Settings())
    trained.model.save(tmp_path)
    again = LiteracyStage.load(tmp_path).score(latest(inputs))
    pd.testing.assert_frame_equal(again, trained.scores.loc[again.index])


@pytest.mark.parametrize("splits", [1, pytest.param(10, marks=pytest.mark.heavy)])
def test_three_hundred_respondents_are_enough_on_the_cfpb_survey(shared, splits):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/literacy_survey.py"))
    clients, truth = example["read_survey"](shared)
    builds = (example["build"](clients, truth.sample(300, random_state=split)) for split in range(splits))
    results = pd.DataFrame([example["r2_on_the_others"](scored, truth) for scored in builds])
    assert results[example["PRODUCT"]].min() >= 0.31
    assert (results[example["PRODUCT"]] > results[PAPERS_FORM]).all()
