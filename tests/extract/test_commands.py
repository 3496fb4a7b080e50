"""An extract from `build` to answers, and the next one through `refresh`."""

import json
import shutil

import pandas as pd
import pytest

from assistant.assistant import Assistant
from churn_engine.workspace.run import input_table
from churn_engine.workspace.workspace import Workspace
from tests.extract import warehouse
from tools.access.caller import OPERATOR
from tools.evidence import ToolCall

MAY = pd.Timestamp("2025-05-31")


@pytest.fixture(scope="module")
def may(truth, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("may")
    (folder / "ws").mkdir()
    (folder / "ws" / "workspace.toml").write_text(f"[assistant]\nembedding_model = '{folder}'\n")
    files = warehouse.write(folder / "files", warehouse.as_of(truth[0], MAY))
    return folder / "ws", cli("build", files, "--workspace", folder / "ws").stdout


@pytest.fixture
def workspace(may, tmp_path):
    return shutil.copytree(may[0], tmp_path / "ws")


def test_a_build_prints_its_definition(may, truth):
    left = sum(month < "2025-06" for month in truth[1].values())
    assert f"| Left during the history | {left} |" in may[1]
    assert "censored" in may[1]
    assert {"churn", "cascade"} <= set(Workspace(may[0]).run().manifest.stages)


@pytest.mark.parametrize("since", ["2020-01-01", "2025-06-01"])
def test_the_next_extract_is_whole_or_one_month(since, workspace, tables, load, cli, tmp_path):
    recent = {name: tables[name][tables[name]["date"] >= since] for name in ("transactions", "complaints")}
    ledger = recent.pop("transactions")
    recent |= {f"transactions_{year}": rows for year, rows in ledger.groupby(ledger["date"].dt.year)}
    files = warehouse.write(tmp_path / "june", {name: tables[name] for name in ("customers", "accounts")} | recent)
    before = Workspace(workspace).run().table(input_table("clients"))
    cli("refresh", files, "--workspace", workspace)
    bank, whole = Workspace(workspace).run().bank(), load(tables).bank
    inputs = ["client_id", "month", "churned", *(column.name for column in whole.with_role("input"))]
    pd.testing.assert_frame_equal(bank.clients[inputs], whole.clients[inputs], check_dtype=False)
    assert (len(bank.transactions), len(bank.complaints)) == (len(whole.transactions), len(whole.complaints))
    assert bank.clients["balance"][bank.clients["month"] == "2025-05-01"].sum() == pytest.approx(
        before["balance"].sum()
    )
    assert "Nothing has changed" in cli("refresh", files, "--workspace", workspace).stdout


@pytest.mark.parametrize("day", ["2025-06-30", "2025-07-02"])
def test_clients_who_close_after_the_last_posting_are_not_called(day, workspace, tables, truth, cli, tmp_path):
    customers, accounts, ledger = tables["customers"], tables["accounts"], tables["transactions"]
    booked, *closing = customers["customer_id"][customers["close_date"].isna()][:5]
    for name, table in (("customers", customers), ("accounts", accounts)):
        closes = table["customer_id"].isin([booked, *closing]) & table["close_date"].isna()
        tables[name] = table.assign(close_date=table["close_date"].mask(closes, pd.Timestamp(day)))
    tables["customers"]["status"] = customers["status"].mask(customers["customer_id"].isin(closing), "Closed")
    tables["transactions"] = ledger[ledger["date"] <= "2025-06-25"]
    printed = cli("refresh", warehouse.write(tmp_path / "june", tables), "--accept", "--workspace", workspace).stdout
    run, closed = Workspace(workspace).run(), tables["customers"].query("status == 'Closed'")
    latest = run.export().groupby("churned")["client_id"].agg(set)
    assert latest[0] == set(customers["customer_id"]) - set(closed["customer_id"])
    assert latest[1] == set(closed["customer_id"][closed["close_date"].between("2025-06-01", "2025-06-30")])
    assert f"to {run.manifest.as_of}." in printed


def test_a_broken_extract_is_stopped(workspace, tables, cli, tmp_path):
    ledger = tables["transactions"]
    tables["transactions"] = ledger.assign(amount=100 * ledger["amount"])[ledger["date"] > MAY]
    result = cli("refresh", warehouse.write(tmp_path / "june", tables), "--workspace", workspace, fails=True)
    assert "another unit" in result.output


def test_topics_are_counted_and_quoted(may, truth, cli):
    answer = json.loads(cli("ask", "What do clients complain about?", "--json", "--workspace", may[0]).stdout)
    (evidence,) = answer["evidence"]
    rows, texts = (
        pd.DataFrame(evidence["rows"], columns=evidence["columns"]),
        warehouse.as_of(truth[0], MAY)["complaints"]["text"],
    )
    for subject, own in warehouse.TEXTS.items():
        found = rows[rows["topic"].str.contains(subject)]
        assert found["complaints"].sum() == texts.isin(own).sum()
        assert found["for example"].isin(own).all()


def test_the_complaints_of_one_client_or_about_some_words_are_listed(may, truth, call):
    complaints, workspace = warehouse.as_of(truth[0], MAY)["complaints"], Workspace(may[0])
    client = complaints.iloc[:, 0].mode()[0]
    (own,) = call(workspace, "feedback_topics", client_id=client)
    assert sorted(row[-1] for row in own.rows) == sorted(complaints["text"][complaints.iloc[:, 0] == client])
    assert [row[1] for row in own.rows] == sorted((row[1] for row in own.rows), reverse=True)
    (fees,) = call(workspace, "feedback_topics", about="Fees")
    assert 0 < fees.row_count == complaints["text"].str.contains(r"\bfees?\b", case=False).sum() < len(complaints)


def test_topics_of_some_clients_in_a_period_by_group_replay(workspace, truth, cli):
    where = [{"column": "region", "op": "=", "values": ["North"]}]
    call = ToolCall(tool="feedback_topics", arguments={"where": where, "period": "2024", "group": {"every": "quarter"}})
    topics, by_quarter = Assistant(Workspace(workspace)).call(call, OPERATOR, door="test").evidence
    rows = truth[0]["complaints"].merge(truth[0]["customers"]).query("region == 'North' and date < '2025-01-01'")
    assert sum(row[1] for row in topics.rows) == len(rows)
    assert (
        sum(count for quarter, _, count in by_quarter.rows if quarter == "2024-Q2")
        == (rows["date"].dt.quarter == 2).sum()
    )
    assert "identical" in cli("audit", "replay", "--workspace", workspace).stdout
