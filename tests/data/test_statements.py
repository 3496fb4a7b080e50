"""Transactions under a bank's own headers."""

import pandas as pd
import pytest

from churn_engine.errors import UserError

CLEAN = pd.DataFrame(
    {
        "client_id": ["A1", "A1", "B2"],
        "date": ["2025-01-05", "2025-01-20", "2025-02-03"],
        "amount": [-120.5, 900.0, -40.0],
        "institution": ["Rival", None, "Grocer"],
        "kind": ["transfer", "Salary", "Card payment"],
        "product": ["Savings", "Current", "Current"],
    }
)


@pytest.fixture
def read(save, load):
    return lambda table: load(save(table, "transactions.csv"))


@pytest.mark.parametrize(
    "headers",
    [
        ["Customer Ref", "Posting Date", "Amount (GBP)", "Counterparty Bank", "Transaction Type", "Account Type"],
        ["CUST_ID", "TXN_DT", "TXN_AMT", "BENEFICIARY_BANK", "TXN_TYPE", "PROD_NM"],
        ["client id", "Value date", "Amount €", "Destination", "Type", "Source product"],
    ],
)
def test_the_usual_other_headers_give_the_same_table(read, headers):
    loaded = read(CLEAN.set_axis(headers, axis=1))
    pd.testing.assert_frame_equal(loaded.bank.transactions, read(CLEAN).bank.transactions)
    assert not loaded.report.table("transactions").warnings


@pytest.mark.parametrize("sign", [1, -1])
def test_debit_and_credit_columns_make_the_amount(read, sign):
    columns = {"Paid out": [120.5 * sign, None, 40 * sign], "Paid in": [None, 900, None]}
    table = read(CLEAN.drop(columns="amount").assign(**columns)).bank.transactions
    assert table.amount.tolist() == [-120.5, 900, -40]


def test_amounts_in_two_currencies_are_not_guessed_between(read):
    with pytest.raises(UserError, match=r"columns\.amount"):
        read(CLEAN.rename(columns={"amount": "Amount USD"}).assign(**{"Amount EUR": 1}))


def test_a_type_of_debit_or_credit_is_the_sign_and_the_missing_kind_is_reported(read):
    table = CLEAN.rename(columns={"kind": "Channel"}).assign(amount=CLEAN.amount.abs(), Type=["DR", "CR", "DR"])
    loaded = read(table)
    assert loaded.bank.transactions.amount.tolist() == [-120.5, 900, -40]
    assert "kind" not in loaded.bank.transactions
    assert any("no kind column" in own and "'Channel'" in own for own in loaded.report.table("transactions").warnings)


def test_settings_that_overrule_the_obvious_are_reported(load, clients):
    loaded = load(clients.assign(sex=["F", "M"] * 120), target="has_card", columns={"sex": {"role": "input"}})
    warnings = " ".join(loaded.report.table("clients").warnings)
    assert "'has_card' is the label by your setting, though 'churned' says who left" in warnings
    assert "'sex' is an input by your setting" in warnings


def warnings_of(loaded, table):
    return " ".join(loaded.report.table(table).warnings)


def test_tables_that_stop_early_and_clients_who_vanish_are_reported(save, load):
    rows = [("A1", "2025-02", 0), ("A1", "2025-03", 0), ("B2", "2025-02", 0), ("C3", "2025-02", 1)]
    path = save(pd.DataFrame(rows, columns=["client_id", "month", "churned"]))
    assert "The rows of 1 client stop before the latest month" in warnings_of(load(path), "clients")
    with pytest.raises(UserError, match="end on 2025-02-03, so in 2025-03 every client would look idle"):
        load(save(CLEAN, "transactions.csv").parent)


def test_a_table_that_no_model_can_use_is_reported(save, load, clients):
    save(clients)
    activity = clients[["client_id"]].assign(date="2025-01-01", logins=3)
    assert "No model uses this table" in warnings_of(load(save(activity, "activity.csv").parent), "activity")
