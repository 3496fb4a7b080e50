import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from churn_engine.errors import Unsupported, UserError
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import Caller
from tools.scores.held_out import CHURN
from tools.toolbox.model_performance import events

SCORERS = {
    "roc_auc": ("ROC-AUC", metrics.roc_auc_score, "churn_probability"),
    "pr_auc": ("PR-AUC", metrics.average_precision_score, "churn_probability"),
    "accuracy": ("accuracy", metrics.accuracy_score, "churn_predicted"),
    "precision": ("precision", metrics.precision_score, "churn_predicted"),
    "recall": ("recall", metrics.recall_score, "churn_predicted"),
    "f1": ("F1", metrics.f1_score, "churn_predicted"),
}
GERMANY = [{"column": "Geography", "op": "=", "values": ["Germany"]}]


@pytest.fixture(scope="module")
def bank(bank_workspace):
    return bank_workspace.run().export()


@pytest.fixture(scope="module")
def history(demo_workspace):
    return demo_workspace.run().table("history.parquet")


@pytest.mark.parametrize("metric", SCORERS)
@pytest.mark.parametrize("where", [[], GERMANY])
def test_the_metric_asked_for_leads_and_agrees_with_scikit_learn(call, bank_workspace, bank, metric, where):
    name, scorer, score = SCORERS[metric]
    rows = bank[bank["Geography"] == "Germany"] if where else bank
    expected = scorer(rows["Exited"], rows[score])
    first = call(bank_workspace, "model_performance", metric=metric, where=where)[0]
    assert first.columns[1] == name
    assert first.rows[0][1] == pytest.approx(expected)
    assert any(f"{name} is {words} (95% interval" in first.summary for words in (f"{expected:.3f}", f"{expected:.1%}"))
    assert f"{len(rows):,} held-out clients" in first.summary


def test_baselines_stand_beside_it_and_the_paper_stands_apart(call, records, bank_workspace):
    first, *_, paper = call(bank_workspace, "model_performance")
    assert {"TRIAD", "Logistic regression", "Plain XGBoost", "Behavioural agent"} <= records(first).keys()
    assert "not ours" in paper.title
    assert "simulated" not in first.title


def test_a_loss_to_a_baseline_is_said():
    rows = pd.DataFrame({"client_id": range(400), "outcome": [0, 1] * 200})
    noisy = np.random.default_rng(0).random(400)
    ours, rival = (
        events.measured(name, rows.assign(probability=score), 0.5, 0)
        for name, score in (("TRIAD", noisy), ("Plain XGBoost", rows["outcome"]))
    )
    assert "it loses to Plain XGBoost (1.000)." in events.overall(CHURN, ours, [rival], None, "them")[0].summary


def test_the_confusion_matrix_leads_when_asked_for(call, bank_workspace, bank):
    (passed, false_alarms), (missed, caught) = metrics.confusion_matrix(bank["Exited"], bank["churn_predicted"])
    first = call(bank_workspace, "model_performance", metric="confusion")[0]
    assert first.rows == [["left", caught, missed], ["stayed", false_alarms, passed]]


def test_a_split_by_age_uses_bands(call, records, bank_workspace, bank):
    found = records(call(bank_workspace, "model_performance", split_by="age", metric="recall")[0])
    rows = bank[bank["Age"].between(40, 49)]
    assert found["40 to 49"]["recall"] == pytest.approx(metrics.recall_score(rows["Exited"], rows["churn_predicted"]))
    assert sum(group["rows"] for group in found.values()) == len(bank)


def test_lift_and_calibration_agree_with_pandas(call, records, bank_workspace, bank):
    ranked = bank.sort_values("churn_probability", ascending=False)
    lift = call(bank_workspace, "model_performance", top_share=0.15)[0]
    assert records(lift)[0.15]["leavers caught"] == pytest.approx(ranked["Exited"][:1500].sum() / bank["Exited"].sum())
    calibration = call(bank_workspace, "model_performance", show="calibration")[0]
    assert calibration.rows[-1][:2] == pytest.approx(ranked[["churn_probability", "Exited"]][:1000].mean().tolist())
    assert lift.chart and calibration.chart


def test_a_metric_asked_with_another_report_is_answered_too(call, bank_workspace):
    evidence = call(bank_workspace, "model_performance", show="calibration", metric="f1")
    assert "F1 is" in evidence[1].summary


def test_each_kind_of_mistake_can_be_counted_again_from_its_words(call, bank_workspace, bank):
    first = call(bank_workspace, "model_performance", show="mistakes")[0]
    table = bank.rename(columns={column.name: column.title for column in bank_workspace.run().manifest.columns})
    table = table.assign(**{name: table[name].map({0: "no", 1: "yes"}) for name in ("is active member",)})
    wrong = bank["churn_predicted"] != bank["Exited"]
    among = {"any mistake": wrong | ~wrong, "missed leavers": bank["Exited"] == 1, "false alarms": bank["Exited"] == 0}

    def passes(words):
        name, test = words.split(" is ", 1) if not words.startswith("is ") else words.rsplit(" is ", 1)
        bound, _, number = test.rpartition(" ")
        if compare := {"over": "gt", "at least": "ge", "under": "lt", "at most": "le"}.get(bound):
            return getattr(table[name], compare)(float(number.replace(",", "")))
        return table[name].astype(str) == test

    simple = [row for row in first.rows if "between" not in row[1]]
    assert {row[0] for row in simple} == among.keys()
    for kind, words, rows, errors, rate, _, others, _ in simple:
        inside = among[kind] & np.logical_and.reduce([passes(part) for part in words.split(" and ")])
        assert (rows, errors) == (inside.sum(), wrong[inside].sum())
        assert rate > others == pytest.approx(wrong[among[kind] & ~inside].mean())


def test_a_group_of_one_outcome_says_what_cannot_be_measured(call, bank_workspace):
    stayed = [{"column": "Exited", "op": "=", "values": [False]}]
    for arguments in ({}, {"show": "lift"}):
        assert "cannot be measured" in call(bank_workspace, "model_performance", where=stayed, **arguments)[0].summary


def test_a_manager_is_answered_from_their_own_book(call, small_workspace):
    rows = small_workspace.run().export()
    own = rows[rows["Relationship Manager"] == "Ada Byron"]
    caller = Caller(user="ada", role="relationship", book="Ada Byron")
    (row,) = call(small_workspace, "model_performance", caller)[0].rows
    assert row[1] == pytest.approx(metrics.roc_auc_score(own["Churn"] == "Yes", own["churn_probability"]))
    assert f"{len(own)} held-out clients in your book" in call(small_workspace, "fairness_report", caller)[0].summary
    with pytest.raises(UserError, match="whole bank"):
        call(small_workspace, "drift_report", caller)


@pytest.mark.parametrize("show", ["metrics", "calibration", "lift", "mistakes", "matured"])
@pytest.mark.parametrize("column", ['Plan "{x}"?', "Balance", "Newsletter"])
def test_blanks_and_awkward_names_can_be_split_by(call, small_workspace, show, column):
    first = call(small_workspace, "model_performance", show=show, split_by=column)[0]
    assert first.summary
    assert show == "matured" or first.rows[-1][0] is None


def test_the_crm_network_is_measured_when_it_is_the_source(cli, call, records, small_file, tmp_path):
    (tmp_path / "workspace.toml").write_text('[tiers]\nchurn_source = "crm"\n')
    cli("build", shutil.copy(small_file, tmp_path), "--workspace", tmp_path)
    workspace = Workspace(tmp_path)
    rows, found = workspace.run().export(), records(call(workspace, "model_performance")[0])
    assert next(iter(found)) == "CRM network" and "TRIAD" in found
    expected = metrics.roc_auc_score(rows["Churn"] == "Yes", rows["churn_probability"])
    assert found["CRM network"]["ROC-AUC"] == pytest.approx(expected)
    assert call(workspace, "fairness_report", columns=["Age"])[0].rows[0][2] is True


def test_outflow_is_measured_on_its_test_rows_beside_the_rule(call, demo_workspace, history):
    rows = history[history["_outflow_held_out"]]
    first = call(demo_workspace, "model_performance", model="outflow", metric="recall")[0]
    flags = rows["outflow_probability"] > rows["_outflow_threshold"], rows["_outflow_recent"]
    expected = [metrics.recall_score(rows["_outflow_outcome"], flag) for flag in flags]
    assert [row[1] for row in first.rows] == pytest.approx(expected)


def test_tiers_show_how_often_each_left(call, records, demo_workspace, history):
    rates = history[history["_churn_held_out"]].groupby("risk_tier")["_churn_outcome"].mean()
    found = records(call(demo_workspace, "model_performance", model="tiers")[0])
    assert {tier: found[tier]["churn rate"] for tier in rates.index} == pytest.approx(rates.to_dict())


def test_the_amount_is_measured_for_a_group(call, demo_workspace, history):
    rows = history[history["_outflow_held_out"] & (history["_outflow_amount"] > 0) & (history["gender"] == "Male")]
    first = call(demo_workspace, "model_performance", model="amount", split_by="gender")[0]
    expected = metrics.r2_score(np.log1p(rows["_outflow_amount"]), np.log1p(rows["_amount_typical"]))
    assert first.rows[1][:3] == ["Male", len(rows), pytest.approx(expected, rel=1e-4)]


@pytest.mark.parametrize("model", ["product", "destination"])
def test_a_choice_models_mistakes_add_up_to_its_accuracy(call, records, demo_workspace, model):
    cells = call(demo_workspace, "model_performance", model=model, show="mistakes")[0].rows
    right = sum(count for actual, predicted, count in cells if actual == predicted) / sum(cell[2] for cell in cells)
    accuracy = records(call(demo_workspace, "model_performance", model=model)[0])["accuracy"]
    assert accuracy["model"] == pytest.approx(right)
    assert accuracy["95% interval"] and accuracy["one-line rule"] is not None


def test_literacy_leads_with_the_metric_asked_for(call, demo_workspace):
    plain, asked = (call(demo_workspace, "model_performance", model="literacy", metric=m)[0] for m in (None, "f1"))
    assert plain.summary.startswith("Cross-validated")
    assert asked.summary.startswith("For finding clients under the literacy threshold, F1 is")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"model": "product", "split_by": "region"}, "whole test"),
        ({"model": "literacy", "where": [{"column": "age", "op": ">", "values": [50]}]}, "whole test"),
        ({"model": "amount", "metric": "confusion", "split_by": "region"}, "whole test"),
        ({"model": "amount", "metric": "roc_auc"}, "has no ROC-AUC"),
        ({"model": "tiers", "show": "calibration"}, "has no calibration"),
        ({"model": "destination", "top_share": 0.1}, "has no lift"),
        ({"show": "mistakes", "top_share": 0.1}, "goes with lift"),
        ({"split_by": "client_id"}, "too many values"),
        ({"split_by": "married"}, "no column"),
        ({"where": [{"column": "age", "op": ">", "values": [200]}]}, "No held-out rows"),
        ({"model": "voice"}, "No voice model was trained"),
    ],
)
def test_what_a_model_cannot_take_is_refused(call, demo_workspace, arguments, words):
    with pytest.raises(UserError, match=words):
        call(demo_workspace, "model_performance", **arguments)


@pytest.mark.parametrize("model", ["outflow", "amount", "product", "destination", "literacy", "voice"])
def test_a_model_that_was_not_built_says_what_it_needs(call, bank_workspace, model):
    with pytest.raises(Unsupported, match="need"):
        call(bank_workspace, "model_performance", model=model)
