"""Figures from columns that show only the day of the extract: right, or said to be unknown."""

import numpy as np
import pandas as pd
import pytest

from churn_engine.errors import Unsupported
from churn_engine.workspace.workspace import Workspace
from tests.extract import warehouse

LEFT = {"column": "churned", "op": "=", "values": [1]}
RATE = {"stat": "mean", "column": "churned"}
RICH = {"column": "balance", "op": ">", "values": [3000]}


@pytest.fixture(scope="module")
def listed(truth):
    customers, rng = truth[0]["customers"], np.random.default_rng(0)
    reasons = pd.Series(rng.choice(["Fees", "Moved"], len(customers))).where(customers["close_date"].notna())
    reasons[customers["close_date"].isna().idxmax()] = "Moved"  # has given notice
    return customers.assign(nps=rng.integers(11, size=len(customers)), closure_reason=reasons)


def build(cli, folder, tables, *options):
    cli("build", warehouse.write(folder / "files", tables), "--workspace", folder / "ws", *options)
    return Workspace(folder / "ws")


@pytest.fixture(scope="module")
def lone(listed, cli, tmp_path_factory):
    return build(cli, tmp_path_factory.mktemp("lone"), {"customers": listed})


@pytest.fixture(scope="module")
def monthly(listed, cli, tmp_path_factory):
    return build(cli, tmp_path_factory.mktemp("monthly"), {"customers": listed}, "--target", "close_date")


def test_a_lone_table_with_a_status_keeps_its_rows_and_figures(lone, listed, call):
    run, closed = lone.run(), {"column": "status", "op": "=", "values": ["Closed"]}
    assert "nps" in {column.name for column in run.own_columns if column.role == "input"}
    assert run.export()["dates_as_of"].max() == listed["close_date"].max()
    found = call(lone, "query_clients", where=[closed], measures=[{"stat": "mean", "column": "nps"}])[0]
    assert found.rows[0][0] == pytest.approx(listed["nps"][listed["status"] == "Closed"].mean())
    quarter = listed[listed["close_date"].between("2025-01-01", "2025-03-31")]
    found = call(lone, "query_clients", where=[closed], period="2025-Q1")[0]
    assert sorted(row[0] for row in found.rows) == quarter["customer_id"].tolist()
    assert call(lone, "value_at_risk", lead="lost", period="2025-Q1")[0].rows[0][0] == len(quarter)
    with pytest.raises(Unsupported, match="--target"):
        call(lone, "query_clients", where=[closed], period="2023")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("query_clients", {"measures": [RATE], "group_by": [{"column": "nps"}]}),
        ("query_clients", {"measures": [RATE], "where": [RICH]}),
        ("query_clients", {"measures": [RATE], "where": [RICH], "period": "this month"}),
        ("query_clients", {"measures": [{"stat": "mean", "column": "nps"}], "where": [LEFT]}),
        ("query_clients", {"where": [{"column": "status", "op": "=", "values": ["Active"]}], "period": "2025-01"}),
        ("compare_groups", {"columns": ["nps"]}),
        ("compare_groups", {"columns": ["nps"], "months_before": 3}),
        ("find_pockets", {"columns": ["nps"]}),
        ("explain_change", {"columns": ["nps"]}),
        ("survival_curve", {"group": {"column": "nps"}}),
        ("value_at_risk", {"lead": "lost", "group": {"column": "nps"}}),
    ],
)
def test_the_latest_month_never_stands_for_a_period(tool, arguments, monthly, call):
    with pytest.raises(Unsupported, match=r"before June 2025.*cannot be known"):
        call(monthly, tool, **arguments)


def test_what_is_known_is_still_answered(monthly, listed, call):
    leavers = listed[listed["close_date"] >= "2024-07-01"]
    (lost, *_) = call(monthly, "value_at_risk", lead="lost")
    assert lost.rows == [[len(leavers)]]
    assert "Their balance is unknown" in lost.summary
    reasons = call(monthly, "query_clients", where=[LEFT], group_by=[{"column": "closure_reason"}])[0]
    assert {row[0]: row[1] for row in reasons.rows} == leavers["closure_reason"].value_counts().to_dict()
    now = call(monthly, "query_clients", measures=[{"stat": "sum", "column": "balance"}])[0]
    assert now.rows[0][0] == pytest.approx(listed["balance"].sum())


def test_months_between_two_extracts_stay_unknown(listed, cli, call, tmp_path):
    march = warehouse.as_of({"customers": listed}, pd.Timestamp("2025-03-31"))
    workspace = build(cli, tmp_path, march, "--target", "close_date")
    cli("refresh", warehouse.write(tmp_path / "june", {"customers": listed}), "--workspace", tmp_path / "ws")
    with pytest.raises(Unsupported, match="no net promoter score for May 2025"):
        call(workspace, "query_clients", measures=[RATE], group_by=[{"column": "nps"}])


def test_a_bad_cell_is_reported_once(listed, load):
    income = pd.Series(1000.0 * np.arange(len(listed)), dtype=object).mask(listed.index == 1, "not given")
    report = load({"customers": listed.assign(income=income)}, target="close_date").report.markdown()
    assert report.count("not given") == report.count(" 1 of the values in column 'income'") == 1
