import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, f1_score, r2_score

from churn_engine import pipeline
from churn_engine.cascade import choice, examples, risk
from churn_engine.cascade.examples import Examples, bucket_weights, class_weights, outflow_labels, thinning
from churn_engine.cascade.measures import choice_figures, rate_intervals
from churn_engine.cascade.stage import CascadeStage
from churn_engine.errors import Unsupported
from churn_engine.evaluation import splits
from churn_engine.settings import CascadeSettings, Settings

EXPORTED = ["outflow_probability", "predicted_amount", "expected_outflow", "source_product", "destination"]


@pytest.fixture(scope="module")
def inputs(inputs_of, ledger):
    return inputs_of(transactions=ledger)


@pytest.fixture(scope="module")
def trained(inputs):
    return CascadeStage.train(inputs, Settings())


@pytest.fixture(scope="module")
def rows(inputs, trained):
    return inputs.features.keys.join(trained.scores)


def test_labels_are_the_next_90_days_and_blank_where_those_are_not_over(rows, ledger):
    pairs = rows.reset_index().merge(ledger[ledger["kind"] == "transfer"], on="client_id")
    days = (pairs["date"] - (pairs["month"] + pd.offsets.MonthEnd(0))).dt.days
    sent = -pairs[days.between(1, 90)].groupby("index")["amount"].sum().reindex(rows.index, fill_value=0)
    expected = sent.where(rows["month"] <= "2023-09-01")

    np.testing.assert_allclose(rows["_outflow_amount"], expected)
    np.testing.assert_array_equal(rows["_outflow_outcome"], np.sign(expected))


def test_no_label_outside_the_transactions_or_after_leaving(inputs_of, ledger):
    months = pd.date_range("2022-11-01", "2023-12-01", freq="MS")
    clients = pd.DataFrame([(f"K00{n}", month) for n in range(9) for month in months], columns=["client_id", "month"])
    clients["churned"] = ((clients["client_id"] == "K000") & (clients["month"] == "2023-05-01")).astype(int)
    ending_early = ledger.assign(date=ledger["date"].clip(upper="2023-12-15"))
    inputs = inputs_of(clients=clients, transactions=ending_early[ledger["client_id"] < "K009"])

    labelled = inputs.features.keys[outflow_labels(inputs, CascadeSettings())["outcome"].notna()]

    spans = labelled.groupby("client_id")["month"].agg(lambda months: f"{months.min():%y%m}-{months.max():%y%m}")
    assert spans[["K000", "K001"]].tolist() == ["2301-2304", "2301-2308"]


def test_the_papers_weights():
    balances = pd.DataFrame({"balance": [-50, 99, 9_999, 999_999, None]})
    np.testing.assert_allclose(
        Examples(balances, balances, np.arange(5), 0, "balance").balance_weights(),
        np.array([0.133, 2 / 3, 4 / 3, 2, 1]) * 5 / 5.133,
    )
    assert bucket_weights(pd.Series([499, 500, 2_499, 2_500, 12_500])).tolist() == [1, 1.5, 1.5, 2.5, 4]
    np.testing.assert_allclose(class_weights(np.array([0, 0, 0, 0, 1])), np.array([1, 1, 1, 1, 2]) * 5 / 6)


def test_every_client_has_all_four_stages_today(rows, ledger):
    today = rows[rows["month"] == "2023-12-01"]
    chances = today[["_destination_probability", "_destination_2_probability", "_destination_3_probability"]]

    assert len(today) == 500 and today[EXPORTED].notna().all(axis=None)
    np.testing.assert_allclose(today["expected_outflow"], today["outflow_probability"] * today["predicted_amount"])
    assert today["predicted_amount"].between(today["_amount_low"], today["_amount_high"]).all()
    assert (np.diff(chances) <= 0).all() and (chances.sum(axis=1) <= 1).all()
    assert set(today["destination"]) == set(ledger["institution"].dropna())
    assert set(today["source_product"]) == {"chequing", "savings"}


@pytest.mark.parametrize(("name", "hidden"), [("destination", "_destination"), ("source_product", "_product")])
def test_a_clients_outflow_is_shared_out_by_probability(rows, name, hidden):
    today = rows[rows["month"] == "2023-12-01"]
    shares = pd.DataFrame(map(json.loads, today[f"{hidden}_shares"]), today.index)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(shares.max(axis=1), today[f"{hidden}_probability"], rtol=0.02)
    assert shares.idxmax(axis=1).tolist() == today[name].tolist()


@pytest.mark.parametrize(("stage", "rate"), [("amount", "range_coverage"), ("destination", "accuracy")])
def test_a_rates_interval_discounts_a_clients_repeated_months(trained, stage, rate):
    found = trained.report.as_json()["stages"][stage]
    value, count = found["groups"]["all"]["model"][rate], found["groups"]["all"]["rows"]
    independent = binomtest(round(value * count), count).proportion_ci(method="wilson")
    low, high = found["details"]["intervals"][rate]
    assert low < value <= high and high - low >= independent.high - independent.low - 1e-4


def test_repeating_every_row_does_not_narrow_an_interval():
    hits, ids = np.arange(40) % 4 > 0, np.arange(40)
    once = binomtest(30, 40).proportion_ci(method="wilson")
    assert rate_intervals({"a": hits.repeat(3)}, ids.repeat(3))["a"] == pytest.approx(once, abs=1e-4)


def test_a_stored_model_gives_todays_scores(inputs, trained, tmp_path):
    trained.model.save(tmp_path)
    scores = CascadeStage.load(tmp_path).score(pipeline.latest(inputs))

    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".ubj"}
    pd.testing.assert_frame_equal(scores, trained.scores.loc[scores.index, scores.columns])


def test_a_clients_past_scores_do_not_depend_on_what_they_did_next(inputs_of, ledger, rows):
    client = rows.loc[rows["_outflow_held_out"] & (rows["_outflow_outcome"] == 0), "client_id"].iloc[-1]
    surprise = (
        ledger[ledger["kind"] == "transfer"]
        .head(1)
        .assign(client_id=client, date=pd.Timestamp("2023-11-15"), amount=-1e6)
    )
    changed = CascadeStage.train(inputs_of(transactions=pd.concat([surprise, ledger.iloc[::-1]])), Settings()).scores
    before = (rows["client_id"] == client) & (rows["month"] < "2023-11-01")

    assert changed.loc[before, "_outflow_amount"].max() >= 1e6
    pd.testing.assert_frame_equal(changed.loc[before, EXPORTED], rows.loc[before, EXPORTED])
    assert not changed["predicted_amount"].equals(rows["predicted_amount"])


def test_the_report_measures_the_stored_test_rows(trained, rows):
    report, test = json.loads(json.dumps(trained.report.as_json(), allow_nan=False)), rows[rows["_outflow_held_out"]]
    quiet, sent = test[~test["_outflow_recent"]], test[test["_outflow_outcome"] == 1]
    outflow, amount = (report["stages"][name]["groups"] for name in ("outflow", "amount"))

    assert [report["split"]["train"]["to"], report["split"]["test"]["from"]] == ["2023-04", "2023-08"]
    for group, part in (("all", test), ("no_recent_outflow", quiet)):
        area = average_precision_score(part["_outflow_outcome"], part["outflow_probability"])
        assert outflow[group]["model"]["pr_auc"] == pytest.approx(area)
        total = part["expected_outflow"].sum() / part["_outflow_amount"].sum()
        assert amount[group]["model"]["expected_ratio"] == pytest.approx(total)
    assert outflow["all"]["rule"]["f1"] == pytest.approx(f1_score(test["_outflow_outcome"], test["_outflow_recent"]))
    explained = r2_score(np.log1p(sent["_outflow_amount"]), np.log1p(sent["_amount_typical"]))
    assert amount["all"]["model"]["log_r2"] == pytest.approx(explained)


def test_class_figures_agree_with_scikit_learn():
    actual, predicted = np.array(list("aaabbcd")), np.array(list("aabbaee"))
    figures = choice_figures(actual, predicted)
    for average in ("macro", "weighted"):
        assert figures[f"{average}_f1"] == pytest.approx(f1_score(actual, predicted, average=average))


@pytest.mark.parametrize(
    ("stage", "metric"),
    [("outflow", "pr_auc"), ("amount", "log_r2"), ("product", "macro_f1"), ("destination", "macro_f1")],
)
def test_no_stage_clearly_loses_to_its_rule(trained, stage, metric):
    group = getattr(trained.report.stages, stage).overall
    assert group.model[metric] >= group.rule[metric] - 0.03


def test_totals_and_ranges_hold_on_past_months(rows):
    past = rows[rows["_outflow_outcome"].notna()]
    sent = past[past["_outflow_outcome"] == 1]

    assert past["outflow_probability"].mean() == pytest.approx(past["_outflow_outcome"].mean(), rel=0.1)
    assert past["expected_outflow"].sum() == pytest.approx(past["_outflow_amount"].sum(), rel=0.15)
    assert 0.75 <= sent["_outflow_amount"].between(sent["_amount_low"], sent["_amount_high"]).mean() <= 0.85


def test_a_thinned_sample_weighs_as_much_as_all_its_rows():
    alike = np.arange(100_000) % 10 > 0
    weights = thinning(alike, 9_000, seed=0)

    assert set(weights[~alike]) == {1} and set(weights[alike]) == {0, 10}
    assert weights.sum() == pytest.approx(100_000, rel=0.03)


def test_a_large_banks_shortcuts_cost_little_accuracy(inputs, trained, monkeypatch):
    monkeypatch.setattr(examples, "MANY_ROWS", 1_000)
    monkeypatch.setattr(splits, "BATCH_ROWS", 300)
    monkeypatch.setattr(choice, "MOST_STRANGERS", 200)
    quick = CascadeStage.train(inputs, Settings())

    assert quick.scores[EXPORTED].notna().equals(trained.scores[EXPORTED].notna())
    for stage, metric in (("outflow", "pr_auc"), ("amount", "log_r2"), ("destination", "accuracy")):
        fast, full = (getattr(each.report.stages, stage).overall.model[metric] for each in (quick, trained))
        assert fast == pytest.approx(full, abs=0.03)


def test_the_total_counts_quiet_clients_even_if_none_of_them_sends(inputs_of, ledger):
    pay = ledger[(ledger["kind"] == "deposit") & (ledger["client_id"] < "K150")].drop(columns="product")
    orders = pay[pay["client_id"] < "K060"].eval("amount = -amount / 5").assign(kind="transfer", institution="Rival")
    trained = CascadeStage.train(inputs_of(transactions=pd.concat([pay, orders])), Settings())
    test = trained.scores[trained.scores["_outflow_held_out"]]

    reported = trained.report.stages.amount.overall.model["expected_ratio"]
    assert reported == pytest.approx(test["expected_outflow"].sum() / test["_outflow_amount"].sum())


def test_contributions_add_up_to_the_log_odds_from_one_starting_point(inputs, trained):
    values = pipeline.latest(inputs).features.values
    explained = trained.model.cascade.risk.contributions(values).sum(axis=1)
    assert np.ptp(logit(trained.scores["outflow_probability"][values.index]) - explained) < 1e-3


def test_the_search_keeps_its_best_trial(inputs, trained, monkeypatch):
    """Whether a draw beats the defaults on so few rows is chance, so each trial is judged again here."""
    areas, fit = {}, risk._stopped_early

    def judged(train, validation, parameters, columns):
        model = fit(train, validation, parameters, columns)
        area = average_precision_score(validation.label("outcome"), model.margins(validation.values(columns)))
        areas.setdefault(json.dumps(parameters, sort_keys=True), area)
        return model

    monkeypatch.setattr(risk, "_stopped_early", judged)
    searched = CascadeStage.train(inputs, Settings(cascade=CascadeSettings(search_trials=3))).report
    before, after = (report.stages.outflow.details.pr_auc["validation"] for report in (trained.report, searched))
    assert len(set(areas.values())) == 4
    assert areas[json.dumps(searched.parameters["outflow"], sort_keys=True)] == max(areas.values())
    assert after >= before - 0.01


def test_stages_that_cannot_be_built_say_why_and_the_rest_are_built(inputs_of, ledger):
    plain = ledger.drop(columns=["product", "kind"]).assign(institution=np.where(ledger["amount"] < 0, "Rival", ""))
    trained = CascadeStage.train(inputs_of(transactions=plain), Settings())

    assert "product column" in trained.report.not_built["product"]
    assert "has Rival" in trained.report.not_built["destination"]
    assert [name for name in EXPORTED if name in trained.scores] == EXPORTED[:3]
    assert "Not built: the product model" in trained.card


def test_a_long_tail_of_destinations_is_predicted_from_each_clients_own_history(inputs_of, ledger, monkeypatch):
    monkeypatch.setattr(choice, "MOST_CLASSES", 4)  # each costs a tree in every round
    own = ledger.assign(institution="Bank " + ledger["client_id"]).drop(columns="product")
    groups = CascadeStage.train(inputs_of(transactions=own), Settings()).report.stages.destination.groups
    assert groups["recent_outflow"].model["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("kept", "reason"),
    [
        ("date < '2023-07-01'", "months of history"),
        ("client_id < 'K020'", "stage 1.* needs 15 clients with an outflow"),
        ("kind == 'deposit'", "name an outside institution"),
    ],
)
def test_too_little_data_is_refused_with_what_it_would_need(inputs_of, ledger, kept, reason):
    with pytest.raises(Unsupported, match=reason):
        CascadeStage.train(inputs_of(transactions=ledger.query(kept)), Settings())
