"""What warehouses and spreadsheets do to a table on its way here."""

import datetime
import time
import uuid
from urllib.parse import quote_plus

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from churn_engine.data.sources.secrets import holds_secret, without_secrets
from churn_engine.errors import UserError


def column(loaded, name):
    return next(column for column in loaded.bank.columns if column.name == name)


def test_sparks_timestamps_and_bytes(load, clients, tmp_path):
    ids = [uuid.UUID(int=number) for number in range(240)]
    table = pa.table(
        {
            **clients[["churned", "age"]],
            "client_id": [each.bytes for each in ids],
            "renewal": [datetime.datetime(9999, 12, 31), datetime.datetime(2026, 3, 1), datetime.datetime(1, 1, 1)]
            * 80,
            "photo": [b"\xff\xd8" + bytes([number]) for number in range(240)],
            "plan": [b"Gold", b"Blue"] * 120,
        }
    )
    pyarrow.parquet.write_table(table, tmp_path / "clients.parquet", use_deprecated_int96_timestamps=True)
    loaded = load(tmp_path / "clients.parquet")
    read = loaded.bank.clients
    assert read["renewal"].tolist() == [pd.NaT, pd.Timestamp("2026-03-01"), pd.NaT] * 80
    assert (read["client_id"].tolist(), set(read["plan"])) == (list(map(str, ids)), {"Gold", "Blue"})
    assert (column(loaded, "photo").role, column(loaded, "photo").note) == ("ignored", "holds binary data")


@pytest.mark.parametrize("step", [1, 7919])
@pytest.mark.parametrize("digits", [16, 19])
def test_ids_that_a_spreadsheet_has_rounded(load, clients, digits, step):
    ids = [str(4 * 10 ** (digits - 1) + 123 + step * number) for number in range(240)]
    assert load(clients.assign(client_id=ids)).bank.clients["client_id"].tolist() == ids
    with pytest.raises(UserError, match="a spreadsheet has rounded the ids in 'client_id'"):
        load(clients.assign(client_id=[each[:15].ljust(digits, "0") for each in ids]))


@pytest.mark.parametrize(("oldest", "unit"), [(30, "years"), (120, "months"), (3000, "days")])
def test_the_age_of_an_account_has_the_unit_that_its_range_allows(load, clients, oldest, unit):
    loaded = load(clients.assign(AccountAge=np.arange(240) * 37 % oldest))
    assert column(loaded, "AccountAge").unit == unit


def test_a_rating_is_no_money_and_years_as_a_member_are_tenure(load, clients):
    loaded = load(clients.assign(WorkLifeBalance=np.arange(240) % 4 + 1, yrs_member=np.arange(240) % 17))
    assert (column(loaded, "WorkLifeBalance").unit, column(loaded, "yrs_member").meaning) == (None, "tenure")


def test_numbers_that_name_something_are_categories(load, clients):
    codes, counts = ["city", "Branch No", "registered_via", "card_type"], ["branches", "branch_visits", "city_tier"]
    loaded = load(clients.assign(**dict.fromkeys(codes + counts, np.arange(240) % 9 + 1)))
    assert [column(loaded, name).kind for name in codes + counts] == ["category"] * 4 + ["number"] * 3


def test_a_currency_is_taken_from_the_cells_or_the_header(load, clients):
    loaded = load(clients.assign(fee=[f"€{n}" for n in range(240)], income_chf=clients["age"]))
    assert [column(loaded, name).currency for name in ("fee", "income_chf", "balance")] == ["€", "CHF", ""]


@pytest.mark.parametrize("rows", [20, 240])
def test_a_workbook_with_a_dictionary_and_a_summary(load, clients, tmp_path, rows):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        meanings = {"Table": "E Comm", "Variable": list(clients), "Meaning": [f"All about {name}" for name in clients]}
        pd.DataFrame(meanings).to_excel(book, sheet_name="Data Dict", index=False, startrow=1, startcol=1)
        clients.head(rows).to_excel(book, sheet_name="E Comm", index=False)
        clients.groupby("city")["age"].mean().to_excel(book, sheet_name="Pivot")
    loaded = load(tmp_path / "book.xlsx")
    assert (len(loaded.bank.clients), column(loaded, "age").note) == (rows, "All about age")
    assert loaded.report.unread_files == ["The sheet 'Pivot' of book.xlsx"]


def test_values_that_mean_yes_must_be_the_columns(load, clients):
    table = clients.assign(churned=["Closed, moved", "Closed", "Open"] * 80)
    with pytest.raises(UserError, match=r"never holds 'Gone'.*it holds 'Closed', 'Closed, moved', 'Open'"):
        load(table, columns={"churned": {"role": "label", "yes": ["Gone"]}})


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@db/bank",
        "mssql+pyodbc://me@db/bank?driver=x&PWD=hunter2",
        "mssql+pyodbc:///?odbc_connect=" + quote_plus("DSN=bank;UID=me;Pwd={hunter2}"),
        "postgresql://me@db/bank?sslpassword=hunter2",
        "trino://me@db/bank?access_token=hunter2",
        "snowflake://me@db/bank?private_key=hunter2",
    ],
)
def test_a_secret_in_a_url_is_refused_even_beside_a_file(load, clients, url):
    with pytest.raises(UserError, match="holds a password") as refusal:
        load(clients, tables={"clients": {"url": url, "query": "SELECT 1"}})
    assert "hunter2" not in str(refusal.value) + without_secrets(f'url = "{url}"'.encode()).decode()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me@db:5432/bank?passfile=/etc/pgpass&sslkey=/etc/key",
        "mssql+pyodbc://db:1433/bank?authentication=ActiveDirectoryPassword&UID=me@bank.example",
        "sqlite:///C:/data/me@work/bank.db",
    ],
)
def test_a_url_without_a_secret_passes(url):
    assert not holds_secret(url)


def test_a_query_past_the_limit_is_refused_before_it_is_fetched(load):
    columns = ", ".join(f"n AS c{number}" for number in range(1000))
    query = f"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT ':a%' AS t, {columns} FROM r; "
    start = time.process_time()
    with pytest.raises(UserError, match="over 500,000,000 cells"):
        load(None, tables={"clients": {"url": "sqlite://", "query": query}})
    assert time.process_time() - start < 20


def test_figures_with_one_unit_are_numbers(load, clients):
    months = np.arange(240) % 30 + 1
    loaded = load(clients.assign(tenure=[f"{n} month{'s' * int(n > 1)}" for n in months]))
    assert loaded.bank.clients["tenure"].tolist() == months.tolist()


def test_two_currencies_in_a_column_are_refused_and_two_spellings_of_one_are_not(load, clients):
    assert load(clients.assign(fee=["$5", "7 USD"] * 120)).bank.clients["fee"].tolist() == [5, 7] * 120
    with pytest.raises(UserError, match="mixes currencies"):
        load(clients.assign(fee=["$5", "7 EUR"] * 120))


def test_a_label_that_marks_every_month_of_a_leaver_is_refused(load, clients):
    months = [clients.assign(month="2026-01"), clients.assign(month="2026-02")]
    with pytest.raises(UserError, match="when they left is unclear"):
        load(pd.concat([*months, clients[clients["churned"] == 0].assign(month="2026-03")]))
