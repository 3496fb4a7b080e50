import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from churn_engine import pipeline
from churn_engine.errors import Unsupported
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings
from churn_engine.triad.boosted import AGENT
from churn_engine.triad.compare import compare
from churn_engine.triad.copies import originals
from churn_engine.triad.stage import ChurnStage
from tools.view import View

FORMS = ["boosted", "paper"]


def train(inputs, **triad):
    return ChurnStage.train(inputs, Settings(triad=triad))


@pytest.fixture(scope="module")
def monthly(clients):
    """Sixteen months, in each of which an older client is likelier to leave."""
    people = clients(500).drop(columns="churned")
    table = people.merge(pd.Series(pd.date_range("2024-01-01", periods=16, freq="MS"), name="month"), how="cross")
    leaves = pd.Series(np.random.default_rng(1).random(len(table)) < (table.age - 19) ** 2 / 25_000)
    return table.assign(churned=leaves.astype(int))[leaves.groupby(table.client_id).cumsum() - leaves == 0]


@pytest.mark.parametrize(("name", "label", "least"), [("bank", "Exited", 0.862), ("telco", "Churn", 0.845)])
def test_accuracy_and_calibration_on_the_public_tables(request, name, label, least):
    view = View.now(request.getfixturevalue(f"{name}_workspace"))
    rows = view.frame(f"SELECT {label}::VARCHAR IN ('1', 'Yes') AS gone, churn_probability AS p FROM clients")
    assert view.reports.churn.metrics.roc_auc == pytest.approx(roc_auc_score(rows.gone, rows.p))
    assert roc_auc_score(rows.gone, rows.p) >= least
    assert (rows.gone - rows.p).groupby(rows.p // 0.1).sum().abs().sum() / len(rows) <= 0.02
    assert "gender" not in map(str.lower, view.stage("churn").facts.described)


@pytest.mark.parametrize("form", FORMS)
def test_a_stored_model_repeats_its_scores_in_any_order(form, clients, inputs_of, tmp_path):
    table = clients(600)
    trained = train(inputs_of(table), form=form)
    trained.model.save(tmp_path)
    some = pipeline.rows_of(inputs_of(table[table.columns[::-1]]), table.index.to_series() % 7 == 0)
    again = ChurnStage.load(tmp_path).score(some)
    pd.testing.assert_frame_equal(again, trained.scores.loc[again.index, again.columns])
    assert {file.suffix for file in tmp_path.iterdir()} <= {".json", ".ubj", ".npy"}
    assert all(sum(segment.weights.values()) == pytest.approx(1) for segment in trained.report.segments)


def test_rows_without_an_id_get_the_same_scores_in_any_order(clients, cli, tmp_path):
    table = clients(400).drop(columns="client_id")
    table.to_csv(tmp_path / "given.csv", index=False)
    table.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(tmp_path / "shuffled.csv", index=False)
    table[::-3].drop(columns="churned").to_csv(tmp_path / "some.csv", index=False)
    for name in ("given", "shuffled"):
        cli("build", tmp_path / f"{name}.csv", "--workspace", tmp_path / name)
        cli("export", tmp_path / f"{name}.parquet", "--workspace", tmp_path / name)
    cli("score", tmp_path / "some.csv", "--output", tmp_path / "some.parquet", "--workspace", tmp_path / "given")
    given, shuffled, some = (
        pd.read_parquet(tmp_path / f"{name}.parquet").set_index(["spend", "income"]).churn_probability.to_dict()
        for name in ("given", "shuffled", "some")
    )
    assert given == shuffled
    assert len(some) == 134 and some.items() <= given.items()


@pytest.mark.parametrize("form", FORMS)
def test_a_clients_agents_never_saw_their_folds_outcomes(form, clients, inputs_of, monkeypatch):
    # The number of trees is chosen once from all folds, so it is held still here; a shuffle keeps the base rate.
    monkeypatch.setattr("churn_engine.triad.boosted.AGENT", replace(AGENT, most_rounds=5))
    table = clients(600)
    before = train(inputs_of(table), form=form)
    in_fold = before.model.rows(inputs_of(table))[1] == 0
    table.loc[in_fold, "churned"] = table.churned[in_fold].to_numpy()[::-1]
    after = train(inputs_of(table), form=form)
    moved = (before.scores.filter(like="p_") - after.scores.filter(like="p_")).abs()
    assert moved[in_fold].max(axis=None) < 1e-9
    assert moved[~in_fold].mean().min() > 1e-4


@pytest.mark.parametrize("form", FORMS)
def test_blanks_unlabelled_rows_and_unseen_categories_are_scored(form, clients, inputs_of):
    table = clients(500)
    table.loc[::3, ["age", "plan"]] = np.nan
    table.loc[::5, "churned"] = np.nan
    trained = train(inputs_of(table), form=form)
    assert trained.report.training_rows == trained.scores["_churn_held_out"].sum() == 400
    assert trained.scores.churn_probability.between(0, 1).all()
    unseen, blank = (inputs_of(clients(9, seed=1).assign(plan=plan), like=table) for plan in ("gold", None))
    pd.testing.assert_frame_equal(trained.model.score(unseen), trained.model.score(blank))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kept", [["age"], ["plan"], ["logins", "plan", "spend"]])
def test_tiny_tables_with_empty_domains(form, kept, clients, inputs_of):
    trained = train(inputs_of(clients(30)[["client_id", "churned", *kept]]), form=form)
    present = trained.scores.filter(like="p_").notna().all()
    assert present.sum() == len(kept) == len(trained.report.segments[0].weights)
    assert set(trained.scores.segment) == {"S1"}
    assert "Few leavers" in trained.card
    json.dumps(trained.report.as_json(), allow_nan=False)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda table: table.assign(churned=0), "has 0 and 100"),
        (lambda table: table[:6], "at least 5 clients who left"),
        (lambda table: table.drop(columns="churned"), "--target"),
        (lambda table: table[["client_id", "churned"]].assign(age=40.0), "values differ"),
    ],
)
def test_what_cannot_be_learned_is_named(edit, cause, clients, inputs_of):
    with pytest.raises(Unsupported, match=cause):
        train(inputs_of(edit(clients(100))))


def test_without_age_no_score_or_segment_depends_on_it(clients, inputs_of):
    table = clients(500)
    trained = train(inputs_of(table), use_age=False)
    older = trained.model.score(inputs_of(table.assign(age=90.0), like=table))
    pd.testing.assert_frame_equal(older, trained.scores[older.columns])


@pytest.mark.parametrize("hybrid", [True, False])
def test_literacy_and_voice_are_inputs_only_with_hybrid_fusion(hybrid, clients, inputs_of):
    now = clients(400).assign(month=pd.Timestamp("2024-02-01"))
    before = now.assign(month=pd.Timestamp("2024-01-01"), churned=0.0)
    inputs = inputs_of(pd.concat([before, now]).sort_values(["client_id", "month"], ignore_index=True))
    told = now.churned.map({1: "negative", 0: "positive"}).where(now.index % 2 == 0)
    signals = pd.DataFrame({"voice_emotion": told, "literacy_score": np.linspace(0, 1, 400)})
    signals = signals.loc[now.index.repeat(2)].reset_index(drop=True)
    settings = Settings(tiers={"hybrid_fusion": hybrid}, triad={"horizon_months": 1})
    trained = ChurnStage.train(replace(inputs, scores=signals), settings)
    assert set(signals) & set(trained.model.model.inputs_used_) == (set(signals) if hybrid else set())
    assert (trained.report.metrics.roc_auc > 0.88) == hybrid


@pytest.mark.parametrize("planted", [True, False])
def test_segments_are_said_to_differ_only_when_they_do(planted, clients, inputs_of):
    table = clients(3000).assign(age=lambda table: np.where(table.age > 45, 60.0, 30.0)).drop(columns="plan")
    slope = np.where(table.age == 60, 0.8, 0.0) if planted else 0.4
    table["churned"] = (np.random.default_rng(2).logistic(size=3000) < slope * (table.logins - 5) - 1).astype(int)
    assert train(inputs_of(table)).report.segments_differ == planted


def test_monthly_data_is_judged_on_later_months_by_a_model_that_never_saw_them(monthly, inputs_of):
    inputs = inputs_of(monthly)
    trained, months = train(inputs, horizon_months=3), inputs.clients.month
    scores, report = trained.scores, trained.report
    test = scores[scores["_churn_held_out"]]
    assert report.evaluation.by_time
    assert months[test.index].agg(["min", "max"]).tolist() == [pd.Timestamp("2024-12"), pd.Timestamp("2025-01")]
    assert report.metrics.roc_auc == pytest.approx(roc_auc_score(test["_churn_outcome"], test.churn_probability))
    assert report.metrics.f1 == pytest.approx(f1_score(test["_churn_outcome"], test.churn_predicted))
    today = trained.model.score(pipeline.latest(inputs))
    pd.testing.assert_frame_equal(today, scores.loc[today.index, today.columns])

    # The test clients' last outcomes change, and their judged scores must not.
    tested = inputs.clients.client_id.isin(inputs.clients.client_id[test.index])
    gone = inputs.clients.assign(churned=inputs.clients.churned.mask(tested & (months == months.max()), 1))
    changed = train(inputs_of(gone), horizon_months=3).scores
    assert not changed["_churn_outcome"].equals(scores["_churn_outcome"])
    assert changed.churn_probability[test.index].equals(test.churn_probability)


def test_a_short_history_is_tested_by_client_and_a_shorter_one_is_refused(monthly, inputs_of):
    trained = train(inputs_of(monthly[monthly.month < "2024-11"]))
    assert not trained.report.evaluation.by_time
    assert "not tested on later months" in trained.card
    with pytest.raises(Unsupported, match="lower horizon_months"):
        train(inputs_of(monthly[monthly.month < "2024-06"]))


def test_a_large_short_history_is_judged_on_one_fold(monthly, inputs_of, monkeypatch):
    monkeypatch.setattr("churn_engine.triad.problem.MOST_JUDGED_MONTHS", 100)
    monkeypatch.setattr("churn_engine.triad.boosted.MOST_HISTORY_ROWS", 500)
    inputs = inputs_of(monthly[monthly.month < "2024-11"])
    trained = train(inputs)
    judged = trained.scores["_churn_outcome"].notna() & (trained.model.rows(inputs)[1] == 0)
    assert (trained.scores["_churn_held_out"] == judged).all()
    assert {metrics.rows for metrics in (trained.report.metrics, *trained.report.baselines)} == {judged.sum()}
    assert "those of the first fold" in trained.card


def test_transactions_cannot_betray_a_label_that_has_no_date(clients, inputs_of):
    table = clients(300)
    days = pd.Series(pd.date_range("2024-01-15", periods=4, freq="30D"), name="date")
    payments = table.merge(days, how="cross").query("churned == 0 or date < '2024-03-01'")[["client_id", "date"]]
    bank = replace(inputs_of(table).bank, transactions=payments.assign(amount=-50.0, institution="Other Bank"))
    inputs = pipeline.unscored(bank, FeatureBuilder.fit(bank, Settings()))
    trained = train(inputs)
    assert len(trained.scores) == 4 * trained.report.training_rows == 1200
    assert set(trained.model.facts.described) < set(table)


@pytest.mark.parametrize("only_stayers", [True, False])
def test_a_survey_of_stayers_alone_cannot_betray_a_label_that_has_no_date(only_stayers, clients, inputs_of):
    table = clients(800)[["client_id", "churned", "spend"]]
    asked = (table.index % 2 == 0) & (table.churned.eq(0) | (not only_stayers))
    inputs, scores = inputs_of(table), pd.DataFrame({"literacy_score": np.where(asked, 0.2, 0.5)})
    bank = replace(inputs.bank, literacy=table[asked][["client_id"]].assign(score=0.2))
    trained = train(replace(inputs, bank=bank, scores=scores))
    assert trained.report.metrics.roc_auc < 0.58  # spend and the answers say nothing of leaving
    assert ("not surveyed alike" in trained.card) == only_stayers
    assert ("literacy_score" in trained.model.facts.described) != only_stayers


@pytest.mark.parametrize(("side", "share"), [(1, 1), (1, 0.2), (0, 0.5)])
def test_copies_count_once_and_are_scored_as_their_originals(side, share, clients, inputs_of, tmp_path):
    table = clients(300)
    copied = table[table.churned == side].sample(frac=share, random_state=0)
    inputs = inputs_of(pd.concat([table, copied.assign(client_id="X" + copied.client_id)], ignore_index=True))
    trained = train(inputs)
    assert trained.report.training_rows == trained.report.metrics.rows == 300
    assert trained.report.metrics.roc_auc == pytest.approx(train(inputs_of(table)).report.metrics.roc_auc, abs=0.01)
    trained.model.save(tmp_path)
    for scores in (trained.scores, ChurnStage.load(tmp_path).score(inputs)):
        assert scores.churn_probability[300:].tolist() == scores.churn_probability[copied.index].tolist()


def test_copies_with_a_little_noise_count_once(clients, inputs_of):
    table = clients(300)
    copied = table[table.churned == 1].assign(client_id=lambda rows: "X" + rows.client_id, spend=table.spend + 0.37)
    assert train(inputs_of(pd.concat([table, copied], ignore_index=True))).report.training_rows == 300


@pytest.mark.parametrize("decimals", [2, 12])
def test_blends_of_two_leavers_count_as_copies(clients, inputs_of, decimals):
    table, random = clients(300), np.random.default_rng(0)
    leavers, numbers = table[table.churned == 1], ["age", "spend", "logins", "income"]
    values, own = leavers[numbers].to_numpy(), random.integers(len(leavers), size=150)
    near = np.linalg.norm(values[:, None] - values, axis=2).argsort()[own, random.integers(1, 6, 150)]
    blends = leavers.iloc[own].assign(client_id=[f"X{number}" for number in range(150)])
    blends[numbers] = (values[own] + random.random((150, 1)) * (values[near] - values[own])).round(decimals)
    found = originals(inputs_of(pd.concat([table, blends], ignore_index=True)).bank)
    assert found.index.str.startswith("X").sum() >= 140 and len(found) <= 155
    assert set(found).isdisjoint(found.index)


def test_clients_who_are_alike_in_coarse_inputs_are_no_copies(clients, inputs_of):
    assert train(inputs_of(clients(300).drop(columns=["spend", "income"]))).report.training_rows == 300


def test_compare_judges_every_model_on_the_same_rows(clients, inputs_of):
    table = clients(700)
    results, classes, paper = compare(inputs_of(table), Settings())
    auc = {row[0]: row[results.columns.index("ROC-AUC")] for row in results.rows}
    assert {"Decision tree", "Support vector machine", "Random forest", "Plain XGBoost"} < set(auc)
    # Only a model that sees logins and plan together can find what was planted.
    assert auc["TRIAD, boosted form"] > max(auc["TRIAD, the paper's form"], auc["Logistic regression"]) + 0.08
    assert {row[2] + row[3] for row in classes.rows if row[1] == "left"} == {table.churned.sum()}
    assert "not ours" in paper.title
