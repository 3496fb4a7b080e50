"""Files as people save them read as the clean table does, or are refused with the cause."""

import gzip
import zipfile

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from churn_engine.data.sources import delimited, limits, workbooks
from churn_engine.errors import UserError


def csv(table, **options):
    return table.to_csv(index=False, **options)


def with_line(text, number, line):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:number], line + "\n", *lines[number:]])


SAVED = {
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "tabs in UTF-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "bars": lambda t: csv(t, sep="|"),
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "Windows-1252": lambda t: csv(t, lineterminator="\r\n").encode("cp1252"),
    "old Mac line ends": lambda t: csv(t, lineterminator="\r"),
    "title rows": lambda t: "Client export\nRun on,2026-01-31\n\n" + csv(t),
    "commas in the titles": lambda t: "Clients, all\nMarch, 2026\n" + csv(t, sep=";", decimal=","),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "empty rows": lambda t: with_line(csv(t), 5, ",,,,,,") + "\n \n",
    "total and footnote": lambda t: csv(t) + "Total,,123456.7,70,,,\n\nSource: core system\n",
    "subtotal": lambda t: with_line(csv(t), 9, "Subtotal,,99.5,3,,,"),
    "repeated header": lambda t: with_line(csv(t), 50, ",".join(t)),
    "trailing separators": lambda t: csv(t).replace("\n", ",\n"),
    "spaces around cells": lambda t: csv(t).replace(",", " , "),
    "category case": lambda t: csv(t).replace("New York", "NEW  york. ", 3).replace("Yes", "YES", 2),
    "ids kept as text by a formula": lambda t: csv(t.assign(client_id='="' + t["client_id"] + '"')),
    "another order": lambda t: csv(t.sample(frac=1, random_state=1).iloc[:, ::-1]),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_saved_file_reads_as_the_clean_table(load, clients, saved):
    assert_frame_equal(load(SAVED[saved](clients)).bank.clients.drop(columns="dates_as_of"), clients)


@pytest.mark.parametrize("saved", ["semicolons and decimal commas", "title rows", "total and footnote", "subtotal"])
def test_a_long_file_reads_alike(load, clients, saved):
    """From a few hundred rows on, columns that repeat are held as codes."""
    table = pd.concat([clients.assign(client_id=letter + clients["client_id"]) for letter in "ABC"], ignore_index=True)
    assert_frame_equal(load(SAVED[saved](table)).bank.clients.drop(columns="dates_as_of"), table)


def test_short_rows_keep_their_place_under_titles_and_blank_lines(load):
    rows = [f"{number},{number % 2}" + (",x" if number % 7 else "") for number in range(600)]
    table = load("Export\n\nbalance,churned,plan\n\n" + "\n\n".join(rows)).bank.clients.sort_values("source_row")
    assert table["balance"].tolist() == list(range(600))
    assert table["plan"].isna().tolist() == [number % 7 == 0 for number in range(600)]


def test_gzip_and_parquet(load, save, clients, tmp_path):
    clients.to_parquet(tmp_path / "export.parquet")
    assert_frame_equal(load(tmp_path / "export.parquet").bank.clients.drop(columns="dates_as_of"), clients)
    assert_frame_equal(
        load(save(gzip.compress(csv(clients).encode()), "export.csv.gz")).bank.clients.drop(columns="dates_as_of"),
        clients,
    )


def test_a_workbook_with_notes_and_an_offset_table(load, clients, tmp_path):
    clients["balance"] = [1.234, 5.678] * 120  # as text, these could be thousands
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Notes": ["Exported monthly"]}).to_excel(book, sheet_name="Notes", index=False)
        clients.to_excel(book, sheet_name="March", index=False, startrow=2, startcol=1)
    assert_frame_equal(load(tmp_path / "book.xlsx").bank.clients.drop(columns="dates_as_of"), clients)


def test_a_workbook_with_two_tables_needs_its_sheet_named(load, clients, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        clients.to_excel(book, sheet_name="March", index=False)
        clients.head(100).to_excel(book, sheet_name="April", index=False)
    with pytest.raises(UserError, match=r"'April', 'March'.*Set sheet under \[tables.clients\]"):
        load(tmp_path / "book.xlsx")
    assert len(load(tmp_path / "book.xlsx", tables={"clients": {"sheet": "april"}}).bank.clients) == 100


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Hélène Lefèvre", "cp1252"), ("Núñez", "cp1252"), ("Jörg", "cp1252"), ("Иван", "utf-8"), ("山田", "utf-16")],
)
def test_one_name_late_in_a_plain_file_keeps_its_letters(load, clients, name, encoding):
    clients = clients.drop(columns="city").assign(surname=[f"Smith {n}" for n in range(239)] + [name])
    assert load(csv(clients).encode(encoding)).bank.clients["surname"].iloc[-1] == name


def test_an_accent_too_late_to_be_detected_names_the_setting(load, clients, monkeypatch):
    monkeypatch.setattr(delimited, "DETECTED_BYTES", 1000)
    content = csv(clients.assign(city=["Oslo"] * 239 + ["Köln"])).encode("cp1252")
    with pytest.raises(UserError, match=r"not utf-8 text throughout.*set encoding"):
        load(content)


def test_a_stated_encoding_is_used(load, clients):
    content = csv(clients.assign(city=["Plzeň", "Děčín"] * 120)).encode("cp1250")
    assert set(load(content, tables={"clients": {"encoding": "cp1250"}}).bank.clients["city"]) == {"Plzeň", "Děčín"}


def test_rows_set_aside_add_up(load, clients):
    text = csv(pd.concat([clients, clients.head(2), clients.iloc[[5]].assign(age=1)]))
    report = load(text + ",40,1,0,Köln,No,2020-01-01\n,,,,,,\nTotal,,9,,,,\n").report.table("clients")
    assert report.set_aside == {
        "empty row": 1,
        "total line": 1,
        "no client id": 1,
        "exact duplicate": 2,
        "different rows for one client_id": 2,
    }
    assert (report.rows_read, report.rows_kept, report.duplicates) == (246, 239, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("client_id,churned\n", "a header but no rows"),
        ("client_id,churned\n\n\n", "a header but no rows"),
        pytest.param("client_id,churned\n" + "1,0\n" * 2000 + '2,"' + "1,0\n" * 2**20, "never closed", id="far"),
        ("1,20,0\n2,30,1\n", "no header row"),
        ("client_id,Age,age ,churned\n1,2,3,0\n", "more than one column is named 'age'"),
        ("client_id,age,plan,churned\n1,20,a,0\n2,30,b,c,1\n", "data row 2 has 5 cells under 4 headers"),
        ('client_id,churned,note\n1,0,"open\n2,1,b\n', "never closed"),
        ("client_id,churned\n1.23457E+15,0\n1.23458E+15,1\n", "rounded the ids"),
        (bytes(range(256)) * 4, "Save it as"),
    ],
)
def test_a_broken_file_is_refused_in_one_line(load, content, message):
    with pytest.raises(UserError, match=message) as refusal:
        load(content)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz"])
def test_a_damaged_file_is_refused(load, save, name):
    with pytest.raises(UserError, match="cannot be read"):
        load(save("client_id,churned\n1,0\n", name))


def test_a_file_over_the_limit_is_refused_unread(load, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(UserError, match="over 2,048 MB"):
        load(tmp_path / "huge.csv")


def test_the_limits_count_unpacked_bytes(load, save, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_BYTES", 2**20)
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", b" " * 2**21)
    for path in (tmp_path / "book.xlsx", save(gzip.compress(b"a" * 2**21), "a.csv.gz")):
        with pytest.raises(UserError, match="over 1 MB"):
            load(path)


def test_a_stray_far_cell_is_refused_before_its_grid_is_made(load, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ100000"] = "client_id", "x"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(UserError, match="reaches cell ZZ100000"):
        load(tmp_path / "book.xlsx")
