import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from churn_engine.data.simulator.lives import hidden_truth
from churn_engine.settings import Settings
from churn_engine.tiers.compare import compare
from churn_engine.tiers.judging import Verdicts

TIERS = ["low", "mid", "high"]


def table(tables, title):
    found = next(table for table in tables if table.title.startswith(title))
    return pd.DataFrame(found.rows, columns=found.columns).set_index(found.columns[0])


@pytest.fixture(scope="module")
def run(demo_workspace):
    return demo_workspace.run()


@pytest.fixture(scope="module")
def inputs(run):
    return run.all_inputs()


@pytest.fixture(scope="module")
def tables(run, inputs):
    return compare(inputs, run.manifest.settings)


@pytest.fixture(scope="module")
def held_out(inputs):
    return pd.concat([inputs.clients, inputs.scores], axis=1).query("_churn_held_out")


def test_hybrid_fusion_is_what_the_run_stored(tables, held_out, run):
    hybrid = table(tables, "Held-out rows").loc["hybrid"]
    stored = held_out.groupby("risk_tier")["_churn_outcome"].agg(["size", "mean"]).loc[TIERS]
    assert hybrid.tolist() == pytest.approx([*stored["size"], *stored["mean"]])
    models = table(tables, "The CRM network")
    assert models.index.tolist() == ["TRIAD", "CRM network"]
    assert models.loc["TRIAD", "ROC-AUC"] == pytest.approx(run.report("churn")["metrics"]["roc_auc"])


def test_the_measures_against_the_true_tier_are_scikit_learns(tables, held_out, run):
    rows = held_out.merge(hidden_truth(run.manifest.settings.simulation), on=["client_id", "month"])
    threshold = run.report("tiers")["literacy_threshold"]
    points = 2 * rows["_churn_outcome"] + (rows["literacy"] < threshold) + rows["negative"]
    true = points.map({0: "low", 1: "low", 2: "mid", 3: "high", 4: "high"})
    score = 2 * rows["churn_probability"] + (rows["literacy_score"] < threshold) + (rows["voice_emotion"] == "negative")
    ranking = {"low": -score, "mid": -(score - 2).abs(), "high": score}
    expected = {
        "accuracy": metrics.accuracy_score(true, rows["risk_tier"]),
        "macro recall": metrics.recall_score(true, rows["risk_tier"], average="macro"),
        "macro-F1": metrics.f1_score(true, rows["risk_tier"], average="macro"),
        "MAP": np.mean([metrics.average_precision_score(true == tier, ranking[tier]) for tier in TIERS]),
        "ROC-AUC": np.mean([metrics.roc_auc_score(true == tier, ranking[tier]) for tier in TIERS]),
    }
    hybrid = table(tables, "Fusions against the true tier").loc["hybrid"]
    assert hybrid[list(expected)].to_dict() == pytest.approx(expected)
    curve = table(tables, "ROC curves").loc["low"]
    area = np.trapezoid(curve["hybrid"], curve["false positive rate"])
    assert area == pytest.approx(metrics.roc_auc_score(true == "low", -score), abs=0.03)


def test_each_signal_is_left_out_in_turn(tables, held_out):
    counts = table(tables, "Held-out rows")
    assert {"late, without literacy", "hybrid, without voice"} < set(counts.index)
    assert counts.loc["none", "high rows"] == counts.loc["without the churn model", "high rows"] == 0
    both = (held_out["_tier_literacy"] == 1) & (held_out["voice_emotion"] == "negative")
    assert counts.loc["without the churn model", "mid rows"] == both.sum()
    assert counts.loc["late, without voice", "low rows"] == counts.loc["none", "low rows"]


def test_correlations_include_tenure(tables, held_out):
    expected = held_out["literacy_score"].corr(held_out["tenure_months"])
    assert table(tables, "Correlation").loc["literacy", "tenure"] == pytest.approx(expected)


def test_the_spread_treats_a_clients_months_as_one():
    right = pd.Series(np.arange(1600) // 4 % 2)
    verdicts = Verdicts.on_churn(right, pd.Series("high", right.index), right)
    accuracy, spread = verdicts.with_spread(right.index.to_series() // 4, seed=0)["accuracy"]
    assert (accuracy, spread) == (0.5, pytest.approx(np.sqrt(0.25 / 400), rel=0.2))


def test_without_signals_only_the_churn_models_and_bands_are_compared(inputs_of, people):
    tables = compare(inputs_of(clients=people.drop(columns="literacy")), Settings())
    assert table(tables, "Held-out rows").filter(like="rows").sum(axis=1).to_dict() == {"none, as bands": 500}
    assert "needs literacy scores or calls" in tables[-1].notes[0]
