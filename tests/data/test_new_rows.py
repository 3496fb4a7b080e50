"""New rows under a run's columns, and the monthly merge."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from churn_engine.data.bank import with_text
from churn_engine.data.load import load_bank, load_like
from churn_engine.data.merge import Delivery
from churn_engine.errors import UserError
from churn_engine.settings import Settings

KNOWN = {"city": ["Montréal", "New York", "Köln"], "has_card": ["Yes", "No"]}


def merge(old, new, replacing=False):
    delivery = Delivery.of(new, [old], replacing=replacing)
    return delivery.merged(old.only(old.clients["client_id"]), delivery.bank)


def like(run, path):
    tables = {name: list(table) for name, table in run.bank.tables.items()}
    return load_like(path, run.settings, run.bank.columns, KNOWN, tables)


def assert_same(first, second):
    assert first.tables.keys() == second.tables.keys()
    for name, table in first.tables.items():
        assert_frame_equal(with_text(table), with_text(second.tables[name]))


def test_new_rows_take_the_runs_names_and_spellings(load, save, clients):
    run = load(clients.rename(columns={"client_id": "CustomerId"}).assign(segment=["a", "b"] * 120))
    text = "HAS CARD;Segment;customer id;CITY;Age;Balance;Opened\nTRUE;a;N1;NEW YORK;30;1,5;31.01.2026\n"
    loaded = like(run, save(text + "FALSE;b;N2;Oslo;40;2;01.02.2026\n", "new.csv"))
    rows = loaded.bank.clients
    assert list(rows) == list(run.bank.clients)
    assert rows[["CustomerId", "city", "has_card", "balance", "input_segment"]].to_numpy().tolist() == [
        ["N1", "New York", "Yes", 1.5, "a"],
        ["N2", "Oslo", "No", 2, "b"],
    ]
    assert rows["churned"].isna().all()
    assert loaded.report.unseen == {"city": ["Oslo"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="age"), "need the column 'age'"),
        (lambda table: table.drop(columns="client_id"), "no column 'client_id'"),
        (lambda table: table.assign(age="old"), "column 'age' are not numbers"),
        (lambda table: table.assign(has_card="Gold"), "'has_card' holds 'Gold'"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(load, save, clients, change, message):
    with pytest.raises(UserError, match=message):
        like(load(clients), save(change(clients), "new.csv"))


def test_a_later_file_that_cannot_tell_is_read_as_the_builds_was(load, save, clients):
    run = load(save(clients, sep="\t", decimal=",", date_format="%m/%d/%Y"))
    header = "client_id\tage\tbalance\tcity\thas_card\topened\n"
    doubtful = like(run, save(header + "N1\t30\t1.234\tKöln\tNo\t03/04/2026\n", "new.csv")).bank.clients
    assert doubtful.loc[0, ["balance", "opened"]].tolist() == [1234, pd.Timestamp("2026-03-04")]
    plain = like(run, save(header + "N1\t30\t1.25\tKöln\tNo\t13/04/2026\n", "new.csv")).bank.clients
    assert plain.loc[0, ["balance", "opened"]].tolist() == [1.25, pd.Timestamp("2026-04-13")]
    with pytest.raises(UserError, match="day first or month first"):  # a new build may be of other files
        load(clients.assign(opened="03/04/2026"), tables=run.settings.tables)


def test_a_row_without_an_id_keeps_its_id_in_a_file_without_labels(load, save, clients):
    table = clients.drop(columns="client_id")
    run = load(table)
    later = like(run, save(table.drop(columns="churned").tail(3), "new.csv", sep=";", decimal=",")).bank.clients
    built = run.bank.clients
    assert later["client_id"].tolist() == built.loc[built["source_row"] > 237, "client_id"].tolist()


def test_a_row_without_an_id_keeps_its_id_when_a_column_is_set_aside(load, save, clients):
    path = save(clients.drop(columns="client_id"), "rows.csv")
    banks = [load_bank(path, Settings(columns=roles)).bank for roles in ({}, {"balance": {"role": "ignored"}})]
    assert [next(c.role for c in bank.columns if c.name == "balance") for bank in banks] == ["input", "ignored"]
    assert_frame_equal(*(bank.clients[["client_id", "source_row"]] for bank in banks))


def test_a_stored_run_that_numbered_its_rows_numbers_new_ones_alike(load, save, clients):
    table = clients.drop(columns="client_id")
    run = load(table)
    columns = [column for column in run.bank.columns if column.name != "source_row"]
    later = load_like(save(table, "new.csv"), run.settings, columns, KNOWN, {}).bank.clients
    numbers = [str(number) for number in range(1, len(table) + 1)]
    assert later.set_index("client_id").loc[numbers, "balance"].tolist() == table["balance"].tolist()


def test_a_table_without_months_is_replaced_only_on_request(load, save, clients):
    run = load(clients)
    new = like(run, save(clients.head(9), "new.csv")).bank
    assert_frame_equal(merge(run.bank, new).clients[list(clients)], clients)
    assert_frame_equal(merge(run.bank, new, replacing=True).clients[list(clients)], clients.head(9))


@pytest.fixture
def deliver(save, clients):
    """Writes a folder with these months of clients, and a payment of 1 on each of these days."""

    def write(folder, months, days, amount=-1, table=clients):
        if months:
            rows = [table.assign(month=month, churned=table["churned"] * (month == "2026-02")) for month in months]
            save(pd.concat(rows), f"{folder}/clients.csv")
        payments = {"client_id": table["client_id"].iloc[1], "date": days, "amount": amount, "institution": "X"}
        return save(pd.DataFrame(payments), f"{folder}/transactions.csv").parent

    return write


FEBRUARY = [f"2026-02-{day:02d}" for day in range(1, 28, 3)]


def test_a_refresh_equals_a_build_on_everything_and_can_be_repeated(load, deliver):
    run = load(deliver("old", ["2026-01", "2026-02"], FEBRUARY))
    arrived = ["2026-02-27", "2026-03-02", "2026-03-02"]  # a late posting, and two equal payments
    new = like(run, deliver("new", ["2026-03"], arrived)).bank
    merged = merge(run.bank, new)
    assert_same(merged, load(deliver("all", ["2026-01", "2026-02", "2026-03"], FEBRUARY + arrived)).bank)
    assert_same(merge(merged, new), merged)


def test_a_month_delivered_again_replaces_the_first_on_request(load, deliver, clients):
    run = load(deliver("old", ["2026-01", "2026-02"], ["2026-01-09", *FEBRUARY]))
    corrected = clients.head(200).assign(client_id=lambda table: table["client_id"].astype(int))  # zeros lost
    merged = merge(run.bank, like(run, deliver("new", ["2026-02"], ["2026-02-20"], -5, corrected)).bank, replacing=True)
    assert merged.clients.groupby("month").size().tolist() == [240, 200]
    assert merged.clients["client_id"].nunique() == 240
    assert merged.transactions[["client_id", "amount"]].to_numpy().tolist() == [["000007", -1], ["000007", -5]]


def test_transactions_alone_are_added_by_halves_and_replaced_whole(load, deliver):
    run = load(deliver("old", [], FEBRUARY[:4]))
    second_half = like(run, deliver("half", [], FEBRUARY[4:])).bank
    whole = merge(merge(run.bank, second_half), second_half)
    assert whole.transactions["amount"].tolist() == [-1] * 9
    again = like(run, deliver("again", [], FEBRUARY[:4] + FEBRUARY[5:], -2)).bank
    assert merge(whole, again).transactions["amount"].tolist() == [-2] * 8


def test_a_table_that_has_lost_a_column_is_refused(load, save):
    run = load(save("client_id,date,amount,institution,kind\na,2026-01-05,-1,X,other\n", "old/transactions.csv"))
    with pytest.raises(UserError, match="'kind'"):
        like(run, save("client_id,date,amount,institution\na,2026-02-05,-1,X\n", "new/transactions.csv"))
