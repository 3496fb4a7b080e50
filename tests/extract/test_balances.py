"""Month-end balances from a ledger's running balance."""

import pandas as pd
import pytest

from churn_engine.workspace.workspace import Workspace
from tests.extract import warehouse


@pytest.fixture(scope="module")
def running(truth):
    """Every fifth client has a second current account, and one of those has no postings."""
    customers, accounts, ledger = (truth[0][name] for name in ("customers", "accounts", "transactions"))
    accounts = accounts[accounts["product"] == "Current"]
    seconds = accounts[::5].assign(account_id=accounts["account_id"] + "b")
    idle = seconds["account_id"][seconds["close_date"].isna()].iloc[0]
    more = ledger[ledger["amount"] == -1].assign(account_id=ledger["account_id"] + "b", amount=-7.0)
    ledger = pd.concat([ledger, more[more["account_id"].isin(set(seconds["account_id"]) - {idle})]], ignore_index=True)
    ledger = ledger.sort_values("date", kind="stable")
    ledger["RUN_BAL"] = (500 + ledger.groupby("account_id")["amount"].cumsum()).round(2)
    accounts = pd.concat([accounts, seconds], ignore_index=True)
    held = accounts["account_id"].map(ledger.groupby("account_id")["RUN_BAL"].last()).fillna(500)
    return {
        "customers": customers[["customer_id", "region", "open_date"]],
        "accounts": accounts.assign(balance=held.where(accounts["close_date"].isna(), 0)),
        "transactions": ledger,
    }


def held_on(tables, day):
    accounts, ledger = tables["accounts"], tables["transactions"]
    last = accounts["account_id"].map(ledger[ledger["date"] <= day].groupby("account_id")["RUN_BAL"].last())
    is_open = (accounts["open_date"] <= day) & ~(accounts["close_date"] <= day)
    return last.fillna(500).where(is_open, 0).groupby(accounts["customer_id"]).sum()


def test_each_month_has_its_accounts_last_balances_in_any_order_of_rows(running, load):
    clients = load(running | {"transactions": running["transactions"].sample(frac=1, random_state=0)}).bank.clients
    for month, rows in clients.groupby("month"):
        expected = held_on(running, month + pd.offsets.MonthEnd(0))[rows["client_id"]]
        assert rows["total_balance"].tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize("fault", ["today's balance", "no account numbers", "a product without postings"])
def test_a_balance_that_does_not_add_up_leaves_the_past_unknown(fault, running, load):
    ledger, accounts = running["transactions"], running["accounts"]
    savings = accounts.assign(account_id=accounts["account_id"] + "s", product="Savings")
    changed = {
        "today's balance": {
            "transactions": ledger.assign(RUN_BAL=ledger.groupby("account_id")["RUN_BAL"].transform("last"))
        },
        "no account numbers": {"transactions": ledger.drop(columns="account_id")},
        "a product without postings": {"accounts": pd.concat([accounts, savings])},
    }
    loaded = load(running | changed[fault])
    assert loaded.bank.clients.dropna(subset="total_balance")["month"].nunique() == 1
    assert "past balances are unknown" in loaded.report.markdown()


def test_leavers_take_what_they_held_the_month_before(running, truth, cli, call, tmp_path):
    cli("build", warehouse.write(tmp_path / "files", running), "--workspace", tmp_path / "ws")
    held = pd.Series(
        held_on(running, pd.Timestamp(month) - pd.Timedelta(days=1))[client]
        for client, month in truth[1].items()
        if month >= "2024-07"
    )
    workspace, left = Workspace(tmp_path / "ws"), {"column": "churned", "op": "=", "values": [1]}
    assert call(workspace, "value_at_risk", lead="lost")[0].rows[0][:2] == pytest.approx([len(held), held.sum()])
    rich = {"column": "total_balance", "op": ">", "values": [20_000]}
    assert call(workspace, "query_clients", where=[left, rich])[0].row_count == (held > 20_000).sum() > 0
