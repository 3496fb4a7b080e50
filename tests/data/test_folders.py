"""The tables beside `clients`."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from churn_engine.errors import UserError

TRANSACTIONS = """Client ID,Date,Amount,Institution,Kind
000007,2026-01-05,-100.50,Maple,TRANSFER
000007,2026-01-05,-100.50,Maple,Transfer
14,2026-01-09,40,,other
000007,,5,,other
999999,2026-01-09,-7,Quill,transfer
"""


def test_transactions_are_tied_to_clients_and_reconciled(load, save, clients, tmp_path):
    save(clients)
    save(TRANSACTIONS, "Transactions_2026-01.csv")
    save("a,b\n1,2\n", "branches.csv")
    loaded = load(tmp_path)
    table, report = loaded.bank.transactions, loaded.report.table("transactions")
    assert table["client_id"].tolist() == ["000007", "000007", "000014"]
    assert table["kind"].tolist() == ["transfer", "transfer", "other"]
    assert (report.set_aside, report.duplicates) == ({"no date": 1, "unknown client": 1}, 1)
    assert report.totals == {"clients": 2, "money in": 40, "money out": -201}
    assert loaded.report.unread_files == ["branches.csv"]


def test_clients_come_from_the_ids_and_order_leaves_no_trace(load, save, tmp_path):
    table = pd.DataFrame(
        {"client_id": ["b", "a"] * 10, "date": "2026-01-05", "amount": range(-10, 10), "institution": "X"}
    )
    first = load(save(table, "transactions.csv")).bank
    save(table.iloc[::-1, ::-1], "transactions.csv")
    assert_frame_equal(first.transactions, load(tmp_path).bank.transactions)
    assert (first.clients["client_id"].tolist(), first.label) == (["a", "b"], None)


def test_unsigned_amounts_take_their_sign_from_debit_and_credit(load, save):
    text = "txn_id,client_id,date,amount,institution,side\n1,a,2026-01-05,10,X,DR\n2,a,2026-01-06,5,X,CR\n"
    loaded = load(save(text + "2,a,2026-01-06,5,X,CR\n", "transactions.csv"))
    assert loaded.bank.transactions["amount"].tolist() == [-10, 5]
    assert loaded.report.table("transactions").set_aside == {"exact duplicate": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("client_id,date,size,institution\n7,2026-01-05,1,X\n", r"no column 'amount'.*columns.amount"),
        ("client_id,date,amount,institution\nZ1,2026-01-05,-1,X\n", "none of its clients"),
        ("client_id,date,amount,institution\n7,030105,-1,X\n", "not dates.*date_format"),
    ],
)
def test_a_table_that_does_not_fit_names_the_setting(load, save, clients, tmp_path, text, message):
    save(clients)
    save(text, "transactions.csv")
    with pytest.raises(UserError, match=message):
        load(tmp_path)


@pytest.mark.parametrize(
    ("rows", "amounts"),
    [
        ("10,D,\n5,C,\n-10,D,\n3,D,", [-10, -3, 5, 10]),  # a reversal
        ("10,D,\n-5,C,", [-10, 5]),  # signed as the bank's own books are
        ("-10,D,\n5,C,", [-10, 5]),
        ("50,IN1,50\n10,UT,40\n5,IN1,45\n20,UT,25", [-20, -10, 5, 50]),  # only the balance tells
    ],
)
def test_amounts_are_signed_as_the_client_sees_them(load, save, rows, amounts):
    text = "client_id,date,amount,side,balance\n" + "".join(f"a,2026-01-05,{row}\n" for row in rows.split())
    assert sorted(load(save(text, "transactions.csv")).bank.transactions["amount"]) == amounts


def test_a_table_may_come_in_several_files_that_overlap_if_they_agree(load, save, tmp_path):
    days = pd.date_range("2026-01-01", "2026-02-28").repeat(3)
    ledger = pd.DataFrame({"client_id": "a", "date": days, "amount": -1 - pd.RangeIndex(len(days))})
    save(ledger[days <= "2026-02-05"].assign(load_date="2026-02-06"), "Transactions Jan 2026.csv")
    february = ledger[days >= "2026-02-01"].assign(load_date="2026-03-01")
    save(february.assign(batch=7), "Transactions Feb 2026.csv")
    assert sorted(load(tmp_path).bank.transactions["amount"]) == sorted(ledger["amount"])
    save(february.replace({"amount": {february["amount"].iloc[0]: -999}}), "Transactions Feb 2026.csv")
    with pytest.raises(UserError, match="the files overlap"):
        load(tmp_path)
    save(february.drop(columns="amount"), "Transactions Feb 2026.csv")
    with pytest.raises(UserError, match="only one of them has 'amount'"):
        load(tmp_path)


def test_a_german_export_needs_no_settings(load, save, clients, tmp_path):
    save(clients.rename(columns={"client_id": "Kundennummer"}), "Kunden_Export_2026-03.csv")
    text = "Kundennummer;Buchungstag;Buchungstext;Empfängerbank;Betrag;Soll/Haben\n"
    text += "7;02.03.26;Überweisung;Nordbank;1.200,50;S\n7;03.03.26;Gutschrift;Südbank;80,00;H\n"
    save(text.encode("cp1252"), "Umsätze.csv")
    assert load(tmp_path).bank.transactions.to_numpy().tolist() == [
        ["000007", pd.Timestamp("2026-03-02"), -1200.5, "Nordbank", "transfer"],
        ["000007", pd.Timestamp("2026-03-03"), 80, "Südbank", "Gutschrift"],
    ]


def test_a_workbooks_sheets_are_its_tables(load, clients, tmp_path):
    payments = pd.DataFrame({"client_id": [7], "Date": "2026-01-05", "Débit": 9, "Crédit": None, "Institution": "X"})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for tab, table in {"Branches": clients, "Customers": clients, "Transactions 2026": payments}.items():
            table.to_excel(book, sheet_name=tab, index=False)
    loaded = load(tmp_path / "book.xlsx")
    assert loaded.bank.transactions[["client_id", "amount"]].to_numpy().tolist() == [["000007", -9]]
    assert loaded.report.unread_files == ["The sheet 'Branches' of book.xlsx"]


def test_signals_become_numbers(load, save, clients, tmp_path):
    save(clients)
    save("client_id;date;Ad Clicked;Sentiment;note\n7;31.01.2026;Yes;-0,5;a\n7;01.02.2026;No;1;b\n", "activity.csv")
    save("month,rate\n2026-02,4.5%\n2026-01,4%\n", "context.csv")
    bank = load(tmp_path).bank
    assert bank.activity.drop(columns=["client_id", "date"]).to_dict("list") == {
        "ad_clicked": [1, 0],
        "sentiment": [-0.5, 1],
    }
    assert bank.context["rate"].tolist() == [0.04, 0.045]


def test_clips_need_no_client_and_must_lie_in_the_folder(load, save, tmp_path):
    clip = save(b"", "clips/a.flac")
    save("audio,emotion,speaker\nclips\\a.flac,Anger,03\n", "calls.csv")
    bank = load(tmp_path).bank
    assert bank.calls[["audio", "emotion", "speaker"]].to_numpy().tolist() == [[str(clip.resolve()), "anger", "03"]]
    assert bank.clients.empty
    save("audio,emotion\n../a.flac,anger\n", "calls.csv")
    with pytest.raises(UserError, match="lies outside"):
        load(tmp_path)


def test_berka_as_it_comes(load, shared):
    folder = shared / "data/berka"
    rows = pd.read_csv(folder / "trans_subset.csv.gz", sep=";", low_memory=False)
    rows = rows.merge(pd.read_csv(folder / "disp.asc", sep=";")[["account_id"]])
    found = load(folder).bank.transactions
    assert found["amount"].sum() == pytest.approx(rows["amount"].where(rows["type"] == "PRIJEM", -rows["amount"]).sum())
    assert (found["date"].min(), found["institution"].nunique()) == (pd.Timestamp("1993-01-01"), 13)


def test_berka_through_the_settings(load, shared):
    folder = shared / "data/berka"
    tables = {
        "clients": {"file": "disp.asc", "columns": {"client_id": "account_id"}, "keep": {"type": ["OWNER"]}},
        "transactions": {
            "file": "trans_subset.csv.gz",
            "date_format": "%y%m%d",
            "columns": {"client_id": "account_id", "institution": "bank", "kind": "operation"},
            "codes": {"kind": {"PREVOD NA UCET": "transfer"}},
            "outgoing": {"type": ["VYDAJ", "VYBER"]},
        },
    }
    bank = load(folder, tables=tables).bank
    raw = pd.read_csv(folder / "trans_subset.csv.gz", sep=";", low_memory=False)
    transfers = bank.transactions[bank.transactions["kind"] == "transfer"]
    assert (len(bank.clients), len(bank.transactions)) == (4500, len(raw))
    assert transfers["amount"].sum() == pytest.approx(-raw.loc[raw["operation"] == "PREVOD NA UCET", "amount"].sum())
    assert bank.transactions["date"].min() == pd.Timestamp("1993-01-01")
    assert not bank.with_role("input")
