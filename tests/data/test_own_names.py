"""A bank's own names for files, columns and values: what is recognised, what is reported, and that remedies work."""

import re
import tomllib

import pandas as pd
import pytest

from churn_engine.cascade.outflows import product_groups, qualifying_outflows
from churn_engine.data.load import load_like
from churn_engine.errors import UserError
from churn_engine.tiers.voice.calls import read_calls
from churn_engine.workspace.refresh import refresh
from churn_engine.workspace.scoring import score_file

LEDGER = pd.DataFrame(
    {
        "Member No": ["7", "7", "14"],
        "Posted": ["25/01/2026", "26/01/2026", "27/01/2026"],
        "Type": ["FPO", "Standing Order", "Card"],
        "Account": ["Premier Plus", "Cash ISA", "Current Account"],
        "Amount": [-10, -20, -40],
        "Other Bank": ["Rival", "Rival", None],
    }
)
QUIZ = pd.DataFrame({"Member No": ["7"], "Completed On": "2025-09-14", "Quiz Score (out of 10)": 6})
CALLS = pd.DataFrame({"Member No": ["7", "14"], "Call Date": "2026-01-05", "Caller Mood": ["Calm", "Miffed"]})


@pytest.fixture
def folder(save, load, clients, tmp_path):
    """Loads the clients with further tables, under the given sections of the settings."""

    def read(sections=None, **tables):
        for name, table in {"clients": clients, **tables}.items():
            save(table, f"{name}.csv")
        return load(tmp_path, **sections or {})

    return read


def to_check(loaded):
    return loaded.report.markdown().partition("## To check")[2].replace("\\", "")


def test_evident_columns_are_read_and_reported(folder):
    loaded = folder(transactions=LEDGER, literacy=QUIZ, calls=CALLS)
    bank = loaded.bank
    assert bank.transactions["date"].dt.day.tolist() == [25, 26, 27]
    assert bank.transactions["product"].tolist() == LEDGER["Account"].tolist()
    assert bank.literacy[["score", "date"]].to_numpy().tolist() == [[6, pd.Timestamp("2025-09-14")]]
    assert bank.calls["emotion"].tolist() == ["calm", "miffed"]
    assert "'Completed On' was taken for the date" in to_check(loaded)


@pytest.mark.parametrize(
    ("table", "settings", "unread"),
    [
        (QUIZ.rename(columns={"Completed On": "Date of Birth"}), {}, "'Date of Birth'"),
        (QUIZ.assign(Invited="2025-08-01"), {}, "'Completed On', 'Invited'"),
        (QUIZ, {"columns": {"date": ""}}, "'Completed On'"),
    ],
)
def test_a_doubtful_date_is_reported_as_unread(folder, table, settings, unread):
    loaded = folder({"tables": {"literacy": settings}}, literacy=table)
    assert "date" not in loaded.bank.literacy
    assert f"not read: {unread}. To use one, set columns.date" in to_check(loaded)


@pytest.mark.parametrize("numbers", [[40112233, 40112234, 40112235], ["ACC-1", "ACC-2", "ACC-3"]])
def test_account_numbers_are_no_products(folder, numbers):
    loaded = folder(transactions=LEDGER.assign(Account=numbers))
    assert "product" not in loaded.bank.transactions
    assert "not read: 'Account'" in to_check(loaded)


def test_one_error_names_every_missing_column(folder):
    with pytest.raises(UserError) as error:
        folder(
            transactions=LEDGER.rename(columns={"Amount": "Size", "Other Bank": "To"}),
            literacy=QUIZ.rename(columns={"Quiz Score (out of 10)": "Credit Score"}),
            calls=CALLS.rename(columns={"Caller Mood": "Tag"}),
        )
    assert re.findall(r"columns\.(\w+)", str(error.value)) == ["amount", "score", "emotion"]


def test_unknown_words_are_in_the_report_with_remedies_that_work_as_written(folder):
    report = to_check(folder(transactions=LEDGER, calls=CALLS))
    assert all(word in report for word in ("kind 'FPO' (1 row)", "products 'Premier Plus' (1 row)", "('miffed')"))
    remedies = re.findall(r"as in (.*? \}) under (\[\S+\])", report)
    loaded = folder(tomllib.loads("\n".join(f"{section}\n{line}" for line, section in remedies)))
    bank, cascade = loaded.bank, loaded.settings.cascade
    assert qualifying_outflows(bank.transactions, cascade)["amount"].tolist() == [10, 20]
    assert product_groups(bank.transactions["product"], cascade).tolist() == ["savings", "savings", "chequing"]
    assert read_calls(bank.calls)["emotion"].tolist() == ["neutral", "neutral"]
    assert "as in" not in to_check(loaded)


@pytest.mark.parametrize("name", ["kind", "Type"])
@pytest.mark.parametrize("columns", [{}, {"kind": "Type"}])
def test_settings_take_a_column_by_either_name(folder, name, columns):
    settings = {"columns": columns, "keep": {name: ["FPO", "Card"]}, "codes": {name: {"FPO": "transfer"}}}
    settings["outgoing"] = {name: ["transfer"]}
    bank = folder({"tables": {"transactions": settings}}, transactions=LEDGER.assign(Amount=[10, 20, 40])).bank
    assert bank.transactions[["kind", "amount"]].to_numpy().tolist() == [["transfer", -10], ["Card", 40]]


@pytest.mark.parametrize("given", ["customers.xlsx", "."])
def test_an_unread_sheet_is_read_once_the_settings_name_it(load, clients, tmp_path, given):
    with pd.ExcelWriter(tmp_path / "customers.xlsx") as book:
        for tab, table in {"Customers": clients, "Quiz": QUIZ}.items():
            table.to_excel(book, sheet_name=tab, index=False)
    loaded = load(tmp_path / given, tables={"literacy": {"file": "customers.xlsx", "sheet": "Quiz"}})
    assert (len(loaded.bank.clients), len(loaded.bank.literacy), loaded.report.unread_files) == (240, 1, [])


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("month", ["2026-01", "Jan 2026", "31.01.2026"])
def test_a_delivery_needs_no_new_settings(save, load, clients, tmp_path, month, absolute):
    tables = {"clients": ("Book 2025-12.csv", clients), "transactions": ("Ledger 2025-12.csv", LEDGER)}
    paths = {name: save(table, f"dec/{file}") for name, (file, table) in tables.items()}
    named = {name: {"file": str(path) if absolute else path.name} for name, path in paths.items()}
    run = load(tmp_path / "dec", tables=named | {"literacy": {"file": save(QUIZ, "dec/Quiz.csv").name}})
    save(clients.head(3), f"jan/Book {month}.csv")
    save(LEDGER.head(1), f"jan/Ledger {month}.csv")
    new = load_like(tmp_path / "jan", run.settings, run.bank.columns).bank
    assert {name: len(table) for name, table in new.tables.items()} == {"clients": 3, "transactions": 1}
    with pytest.raises(UserError, match=r"Quiz\.csv does not exist"):
        load(tmp_path / "jan", tables=run.settings.tables)


def test_a_delivery_may_have_no_rows_and_brings_no_column_that_the_run_lacks(folder, save, tmp_path):
    run = folder(transactions=LEDGER.drop(columns="Type"), calls=CALLS)
    save(LEDGER, "transactions.csv")
    save(CALLS.head(0), "calls.csv")
    new = load_like(tmp_path, run.settings, run.bank.columns, {}, {n: list(t) for n, t in run.bank.tables.items()})
    assert (list(new.bank.transactions), new.bank.calls) == (list(run.bank.transactions), None)
    assert "built without 'kind'" in to_check(new)


def test_a_refresh_keeps_rows_of_clients_whom_only_the_run_knows(small_workspace, small_file, save, tmp_path):
    save(pd.read_csv(small_file, dtype=str).query("`Customer ID` != '00007'"), "jan/clients.csv")
    save(pd.DataFrame({"client_id": [7, 8, 9999], "score": 5}), "jan/literacy.csv")
    run = refresh(small_workspace, tmp_path / "jan").run
    assert run.bank().literacy["client_id"].tolist() == ["00007", "00008"]
    assert len(score_file(run, small_file, small_workspace.settings())) == 600
