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
        ("client_id,date,amount,institution\n7,930105,-1,X\n", "not dates.*date_format"),
    ],
)
def test_a_table_that_does_not_fit_names_the_setting(load, save, clients, tmp_path, text, message):
    save(clients)
    save(text, "transactions.csv")
    with pytest.raises(UserError, match=message):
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
