"""Refreshing a workspace that was built on one table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from churn_engine import partitions
from churn_engine.errors import UserError
from churn_engine.workspace.workspace import Workspace
from tests.small_bank import small_table

ID = "Customer ID"


@pytest.fixture
def deliver(cli, small_workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "PART_ROWS", 200)  # what holds in three parts also holds in one

    def refresh_with(table, *words, **options):
        table.to_csv(tmp_path / "new.csv", index=False)
        return cli("refresh", tmp_path / "new.csv", "--workspace", small_workspace.folder, *words, **options)

    return refresh_with


@pytest.fixture
def later():
    """A year on: the first hundred are gone, a hundred are new, some have left, and a region has opened."""
    table = small_table()
    table = pd.concat([table[100:], table[:100].assign(**{ID: "9" + table[ID][:100]})], ignore_index=True)
    table.loc[table.index % 10 == 0, "Churn"] = "Yes"
    table.loc[table.index % 3 == 0, "Region"] = "Overseas"
    return table.assign(Age=table["Age"] + 1)


def test_before_a_refresh_drift_could_not_be_tested_and_nothing_has_matured(call, small_workspace):
    evidence = call(small_workspace, "drift_report")
    assert evidence[0].summary.startswith("Drift could not be tested: the scored rows are the training rows")
    assert {row[1] for item in evidence for row in item.rows} == {"could not be tested"}
    assert call(small_workspace, "model_performance", show="matured")[0].rows == []


def test_a_new_table_gets_the_scores_that_score_gives(cli, deliver, small_workspace, later, tmp_path):
    assert "100 new, 100 no longer listed" in deliver(later, "--replace").stdout
    cli("score", tmp_path / "new.csv", "--output", tmp_path / "scored.csv", "--workspace", small_workspace.folder)
    cli("export", tmp_path / "export.csv", "--workspace", small_workspace.folder)
    scored, exported = (pd.read_csv(tmp_path / name, dtype=str) for name in ("scored.csv", "export.csv"))
    assert scored.equals(exported.iloc[:, :-4])  # without the reasons and the call rank


def test_the_same_rows_in_another_order_change_nothing(deliver, small_workspace, later):
    assert "Nothing has changed" in deliver(small_table()).stdout
    deliver(later)
    head = small_workspace.records.head()
    assert "Nothing has changed" in deliver(later.iloc[::-1, ::-1]).stdout
    assert (small_workspace.run_ids(), small_workspace.records.head()) == (["run-0001", "run-0002"], head)


def test_drift_is_measured_against_training_after_any_number_of_refreshes(
    call, records, deliver, small_workspace, later
):
    deliver(later)
    deliver(later.assign(Age=later["Age"] + 1))
    found = records(call(small_workspace, "drift_report")[0])
    counts = pd.concat([table["Region"].value_counts() for table in (small_table(), later)], axis=1).fillna(0) + 0.5
    before, after = (counts / counts.sum()).to_numpy().T
    assert found["region"]["PSI"] == pytest.approx(((after - before) * np.log(after / before)).sum())
    assert (found["region"]["status"], found["age"]["status"]) == ("shifted", "stable")
    assert [row[0] for row in call(small_workspace, "drift_report", columns=["age"])[0].rows] == ["age"]
    with pytest.raises(UserError, match="neither"):
        call(small_workspace, "drift_report", columns=["Churn"])


def test_too_few_rows_are_never_called_stable(call, deliver, small_workspace, later):
    deliver(later[:12])
    assert "stable" not in {row[1] for item in call(small_workspace, "drift_report") for row in item.rows}


def test_earlier_scores_are_checked_against_the_new_labels(call, records, deliver, small_workspace, later):
    tested, earlier = call(small_workspace, "model_performance", split_by="Region")[0], small_workspace.run().export()
    deliver(later)
    pairs = earlier[earlier["Churn"] == "No"].merge(later, left_on="client_id", right_on=ID, suffixes=("_then", ""))
    found = records(call(small_workspace, "model_performance", show="matured")[0])
    assert (found["in the earlier table"]["clients"], found["new in this table"]["clients"]) == (len(pairs), 100)
    expected = roc_auc_score(pairs["Churn"] == "Yes", pairs["churn_probability"])
    assert found["in the earlier table"]["ROC-AUC"] == pytest.approx(expected)
    assert call(small_workspace, "model_performance", split_by="Region")[0].rows == tested.rows


def test_one_new_leaver_shows_that_the_labels_of_every_part_are_new(call, records, deliver, small_workspace):
    table = small_table()
    stayed = table.index[table["Churn"] == "No"]
    table.loc[stayed[0], "Churn"] = "Yes"
    deliver(table)
    found = records(call(small_workspace, "model_performance", show="matured")[0])
    assert found["in the earlier table"]["outcomes known"] == len(stayed)


def test_transactions_are_refused_by_a_run_that_has_no_months(cli, small_workspace, later, tmp_path):
    later.to_csv(tmp_path / "clients.csv", index=False)
    payments = {"client_id": later[ID], "date": "2026-01-05", "amount": -5, "institution": "Elsewhere"}
    pd.DataFrame(payments).to_csv(tmp_path / "transactions.csv", index=False)
    refused = cli("refresh", tmp_path, "--workspace", small_workspace.folder, fails=True)
    assert "trained without transactions" in refused.stderr


def test_old_labels_delivered_again_are_no_outcome(call, deliver, small_workspace):
    deliver(small_table().assign(Age=small_table()["Age"] + 1))
    assert "no outcome to check" in call(small_workspace, "model_performance", show="matured")[0].summary


def test_a_table_without_the_label_is_scored_and_its_leavers_stay_leavers(call, deliver, small_workspace, later):
    result = deliver(later.drop(columns="Churn"))
    labels = small_workspace.run().export().set_index("client_id")["Churn"].dropna()
    assert labels.to_dict() == small_table().set_index(ID)["Churn"].to_dict()
    assert "no outcome to check" in result.stdout
    assert small_workspace.run().export()["churn_probability"].notna().all()
    assert call(small_workspace, "fairness_report")[0].rows


def test_rows_without_ids_are_not_matched_to_earlier_scores(cli, later, tmp_path):
    for name, table in {"first": small_table(), "later": later}.items():
        table.drop(columns=ID).to_csv(tmp_path / f"{name}.csv", index=False)
    cli("build", tmp_path / "first.csv", "--workspace", tmp_path / "w")
    command = ("refresh", tmp_path / "later.csv", "--workspace", tmp_path / "w")
    assert "--replace if this table is the whole book" in cli(*command, fails=True).stderr
    result = cli(*command, "--replace")
    assert "cannot be matched" in result.stderr
    assert "no outcome to check" in result.stdout


def test_a_bad_delivery_leaves_the_run_as_it_was(deliver, small_workspace, later):
    assert "Age" in deliver(later.drop(columns="Age"), fails=True).stderr
    assert small_workspace.run().id == "run-0001"


def test_there_must_be_a_run_to_refresh(cli, small_file, tmp_path):
    assert "holds no run" in cli("refresh", small_file, "--workspace", tmp_path / "none", fails=True).stderr
    assert not Workspace(tmp_path / "none").folder.exists()
