import pandas as pd
import pytest
import sqlalchemy

from tests.data.test_database import PASSWORD, postgres  # noqa: F401
from tools.access.caller import OPERATOR
from tools.campaigns.launching import launch
from tools.campaigns.plan import CampaignPlan


@pytest.fixture
def export(cli, book):
    return lambda *words, **how: cli("export", *words, "--workspace", book.folder, **how)


@pytest.fixture
def correct(cli, book, savers, tmp_path):
    """Delivers other balances for five clients."""

    def deliver(factor):
        savers[:5].assign(balance=savers.balance * factor).to_csv(tmp_path / "clients.csv", index=False)
        cli("refresh", tmp_path / "clients.csv", "--workspace", book.folder)

    return deliver


def test_reasons_and_ranks_are_those_of_the_chat(book, export, call, tmp_path):
    launch(book, OPERATOR, "Winter", CampaignPlan(capacity=30, holdout=0.5))
    export(tmp_path / "out.parquet")
    rows = pd.read_parquet(tmp_path / "out.parquet").set_index("client_id")
    assert list(rows)[-4:] == ["reason_1", "reason_2", "reason_3", "call_rank"]
    assert rows.call_rank.dropna().sort_values().index.tolist() == [r[0] for r in call(book, "priority_list")[0].rows]
    assert rows.query("churned == 1")[["reason_1", "call_rank"]].isna().all(axis=None)
    for client_id, row in rows.query("churned == 0").nlargest(8, "churn_probability").iterrows():
        said = [
            words.casefold()
            for words, effect, _ in call(book, "explain_score", client_id=client_id)[0].rows
            if effect > 0
        ]
        exported = row.filter(like="reason_").dropna().str.casefold().tolist()
        assert exported == said[: max(len(exported), 1)]


def test_columns_and_clients_can_be_chosen(export, correct, savers, tmp_path):
    file = tmp_path / "out.csv"
    export(file, "--columns", "Call_Rank, balance", "--clients", "current")
    rows = pd.read_csv(file)
    assert (list(rows), len(rows)) == (["client_id", "call_rank", "balance"], (savers.churned == 0).sum())
    assert "no column 'nope'" in export(file, "--columns", "nope", fails=True).output
    correct(1.2)
    for expected in (savers.client_id[:5].tolist(), []):
        export(file, "--clients", "changed")
        assert pd.read_csv(file).client_id.tolist() == expected


def check_database(url, engine, export, correct, savers, *words):
    def stored():
        return pd.read_sql("SELECT * FROM scores ORDER BY client_id", engine)

    export(url, "--table", "scores", *words)
    export(url, "--table", "scores", *words)
    assert stored().balance.tolist() == savers.balance.tolist()
    correct(2)
    assert "Wrote 5 rows" in export(url, "--table", "scores", "--clients", "changed", *words).output
    before = stored()
    assert before.balance.tolist() == [*savers.balance[:5] * 2, *savers.balance[5:]]
    assert "left as it is" in export(url, "--table", "scores", "--columns", "age", *words, fails=True).output

    # The last row of the next export breaks this index, after all the old rows were deleted.
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM scores WHERE client_id = 'K1499'")
        twin = before[:-1].query(f"churned == {before.churned.iloc[-1]}").client_id.iloc[0]
        connection.exec_driver_sql(
            f"CREATE UNIQUE INDEX one ON scores (churned) WHERE client_id IN ('K1499', '{twin}')"
        )
    assert "Nothing was written" in export(url, "--table", "scores", *words, fails=True).output
    pd.testing.assert_frame_equal(stored(), before[:-1])


def test_sqlite(export, correct, savers, tmp_path):
    url = f"sqlite:///{tmp_path}/crm.db"
    check_database(url, sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool), export, correct, savers)


@pytest.mark.heavy
def test_postgresql(postgres, export, correct, savers, monkeypatch):  # noqa: F811
    monkeypatch.setenv("CRM_PASSWORD", PASSWORD)
    url = sqlalchemy.make_url(postgres).set(password=PASSWORD)
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    check_database(postgres, engine, export, correct, savers, "--password-variable", "CRM_PASSWORD")


def test_a_scheduler_can_tell_failures_apart(cli, book, export, savers, tmp_path):
    savers.assign(balance=savers.balance * 100).to_csv(tmp_path / "clients.csv", index=False)
    assert cli("refresh", tmp_path / "clients.csv", "--workspace", book.folder, fails=True).exit_code == 3
    assert export(f"sqlite:///{tmp_path}/absent/crm.db", "--table", "scores", fails=True).exit_code == 75
    assert export(f"sqlite:///{tmp_path}/crm.db", fails=True).exit_code == 2
    refused = export("sqlite://:secret@/", "--table", "scores", fails=True)
    assert (refused.exit_code, "secret" in refused.output) == (1, False)
