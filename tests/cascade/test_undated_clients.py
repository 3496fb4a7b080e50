"""Transactions beside a clients table that has no months, and so describes today."""

import numpy as np
import pytest

from churn_engine.cascade.examples import Examples, outflow_labels
from churn_engine.cascade.stage import CascadeStage
from churn_engine.errors import Unsupported
from churn_engine.settings import CascadeSettings, Settings
from churn_engine.workspace.workspace import Workspace
from tools.registry import call_tool, parse_arguments
from tools.view import View


def call(view, tool, **arguments):
    return call_tool(view, parse_arguments(tool, arguments))[0]


@pytest.fixture(scope="module")
def view(cli, ledger, tmp_path_factory):
    """Who left is a coin's toss. `transfers_made` and `standing` sum up the year, and so know past outcomes."""
    folder, random = tmp_path_factory.mktemp("undated"), np.random.default_rng(1)
    ledger = ledger[ledger.client_id < "K250"].sort_values("date")
    by_client = ledger.groupby("client_id")
    clients = by_client.agg(transfers_made=("institution", "count"), balance=("amount", "sum")).reset_index()
    clients = clients.assign(age=random.integers(20, 80, 250), churned=random.integers(0, 2, 250))
    clients["standing"] = np.where(clients["transfers_made"] > 0, "Shared", "Exclusive")
    clients.to_csv(folder / "clients.csv", index=False)
    running = ledger.groupby(["client_id", "product"]).amount.cumsum().round(2)
    ledger.assign(balance=running).to_csv(folder / "transactions.csv", index=False)
    built = cli("build", folder, "--workspace", folder / "ws")
    assert "better than chance" in built.output
    return View.now(Workspace(folder / "ws"))


def test_todays_figures_do_not_predict_the_past(view):
    cascade = view.stage("cascade").cascade
    trees = (cascade.risk.trees, cascade.amount.log_amount.trees)
    assert not {"transfers_made", "standing", "balance"} & {name for own in trees for name in own.columns}
    assert view.inputs(["K001"]).features.described[cascade.amount.log_amount.line.balance].history


def test_a_monthly_balance_counts_under_any_header(inputs_of, ledger):
    months = ledger[ledger.kind == "deposit"].rename(columns={"date": "month", "amount": "Account Balance"})
    inputs = inputs_of(clients=months[["client_id", "month", "Account Balance"]], transactions=ledger)
    assert Examples.of(inputs, outflow_labels(inputs, CascadeSettings()), 0).balance == "Account Balance"


def test_a_column_named_like_one_that_the_cascade_derives_is_refused(inputs_of, ledger):
    clients = ledger.groupby("client_id", as_index=False).agg(outflow_count_90d=("institution", "count"))
    with pytest.raises(Unsupported, match="derives its own outflow_count_90d"):
        CascadeStage.train(inputs_of(clients=clients, transactions=ledger), Settings())


def test_a_churn_score_without_months_has_no_trend(view):
    assert "outflow probability" in call(view, "portfolio_trend").summary
    assert "churn_probability" not in call(view, "client_history", client_id="K001").columns
    for arguments in ({"measure": {"stat": "mean", "column": "churn_probability"}}, {"show": "migration"}):
        with pytest.raises(Unsupported, match="no months"):
            call(view, "portfolio_trend", **arguments)


@pytest.mark.parametrize("tool", ["explain_score", "triad_score", "risk_tier", "what_if"])
def test_a_model_no_better_than_chance_says_so(view, tool):
    assert "better than chance" in call(view, tool, client_id="K001").summary


def test_a_new_total_moves_the_running_balance(view):
    stored, name = view.inputs(["K001", "K002"]), view.stage("cascade").cascade.amount.log_amount.line.balance
    after = view.rescored(view.changed(stored, {"balance": stored.clients["balance"] + [5000, 0]}))
    assert (after.features.values[name] - stored.features.values[name]).tolist() == pytest.approx([5000, 0], abs=0.1)


def test_kinds_that_do_not_count_are_named(inputs_of, ledger):
    inputs = inputs_of(transactions=ledger.replace({"kind": {"transfer": "FPO"}}))
    with pytest.raises(Unsupported, match=r"kind 'FPO' .* codes\.kind"):
        CascadeStage.train(inputs, Settings())


def test_a_part_of_a_bank_is_labelled_though_it_has_no_outflow(inputs_of, ledger):
    labels = outflow_labels(inputs_of(transactions=ledger[ledger.kind == "deposit"]), CascadeSettings())
    assert labels["outcome"].value_counts().to_dict() == {0: 500 * 9}
