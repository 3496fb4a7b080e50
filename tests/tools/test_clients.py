import io
import shutil

import openpyxl
import pandas as pd
import pytest

from churn_engine.errors import UserError
from churn_engine.workspace.workspace import Workspace
from tools.registry import call_tool, parse_arguments
from tools.toolbox.client_profile import client_profile
from tools.toolbox.describe_data import describe_data
from tools.toolbox.explain_score import explain_score
from tools.view import View

PLAN = 'Plan "{x}"?'


def test_a_profile_has_the_clients_own_values(workspace, table):
    (found,) = call_tool(View.now(workspace), client_profile.given(client_id="00007", columns=("Age",)))
    row = dict(zip(found.columns, found.rows[0], strict=True))
    assert (row["Age"], row["Region"]) == tuple(table.loc[7, ["Age", "Region"]])
    assert f"age is {table.loc[7, 'Age']}" in found.summary


def test_the_description_gives_ranges_blanks_and_what_is_missing(workspace, table):
    columns, models = call_tool(View.now(workspace), describe_data.given())
    rows = {row[0]: row for row in columns.rows}
    assert rows["Age"][3] == f"{table['Age'].min()} to {table['Age'].max()}"
    assert rows["Balance"][4] == table["Balance"].isna().sum()
    assert "transactions" in next(row[2] for row in models.rows if row[0] == "outflow predictions")


def test_arithmetic_on_columns_can_be_shown_and_described_but_not_changed(workspace, table):
    view, formula, expected = View.now(workspace), "Balance / Age", table["Balance"] / table["Age"]
    at = expected.idxmax()
    client = table.loc[at, "Customer ID"]
    (profile,) = call_tool(view, client_profile.given(client_id=client, columns=(formula,)))
    assert profile.rows[0][1] == pytest.approx(expected[at])
    assert call_tool(view, describe_data.given(columns=(formula,)))[0].rows[0][4] == expected.isna().sum()
    drivers = call_tool(view, parse_arguments("top_drivers", {"columns": [formula]}))[0].summary.lower()
    assert "balance" in drivers and "age" in drivers and "set aside" not in drivers
    with pytest.raises(UserError, match="Name an input column"):
        call_tool(view, parse_arguments("what_if", {"client_id": client, "changes": [{"column": formula, "value": 1}]}))


def test_a_calculation_shows_the_digits_that_its_result_rests_on(workspace):
    (found,) = call_tool(View.now(workspace), parse_arguments("calculate", {"expression": "1.004 * 1000"}))
    assert found.summary == "1.004 × 1,000 = 1,004."


@pytest.mark.parametrize(
    ("tool", "given"), [("calculate", {"expression": "0x10"}), ("audit_lookup", {"since": "2027-13-45"})]
)
def test_what_only_looks_like_a_number_or_a_day_is_refused(workspace, tool, given):
    with pytest.raises(UserError):
        call_tool(View.now(workspace), parse_arguments(tool, given))


def test_the_month_column_is_described_by_the_whole_history(demo_workspace):
    months = demo_workspace.run().bank().clients["month"]
    (row,) = call_tool(View.now(demo_workspace), describe_data.given(columns=("month",)))[0].rows
    assert months.nunique() > 1 and row[3] == f"{months.min():%Y-%m-%d} to {months.max():%Y-%m-%d}"


def test_exports_hold_every_input_and_text_stays_text(workspace, table, cli, tmp_path):
    for suffix in ("csv", "xlsx", "parquet"):
        cli("export", tmp_path / f"scores.{suffix}", "--workspace", workspace.folder)
    exported = pd.read_parquet(tmp_path / "scores.parquet")
    pd.testing.assert_frame_equal(exported[table.columns], table, check_dtype=False)
    assert exported["client_id"].tolist() == table["Customer ID"].tolist()
    assert set(pd.read_csv(tmp_path / "scores.csv")[PLAN].dropna()) == {"Gold", "O'Neill", "'=1+1"}
    sheet = openpyxl.load_workbook(io.BytesIO((tmp_path / "scores.xlsx").read_bytes()))["data"]
    assert {cell.data_type for row in sheet for cell in row if cell.value == "=1+1"} == {"s"}


def test_scoring_known_rows_again_gives_their_stored_scores(workspace, table, cli, tmp_path):
    table.drop(columns="Churn").head(40).iloc[::-1, ::-1].to_csv(tmp_path / "new.csv", index=False)
    cli("score", tmp_path / "new.csv", "--output", tmp_path / "out.parquet", "--workspace", workspace.folder)
    scored = pd.read_parquet(tmp_path / "out.parquet")
    stored = workspace.run().export().head(40)
    assert scored["churn_probability"].tolist() == pytest.approx(stored["churn_probability"].tolist())
    assert scored["risk_tier"].tolist() == stored["risk_tier"].tolist()
    cli("score", tmp_path / "new.csv", "--output", tmp_path / "out.csv", "--workspace", workspace.folder)
    assert set(pd.read_csv(tmp_path / "out.csv")[PLAN].dropna()) == {"Gold", "O'Neill", "'=1+1"}


def test_an_estimate_of_mood_is_not_to_be_quoted(demo_workspace):
    view = View.now(demo_workspace)
    ((client,),) = view.rows("SELECT arg_min(client_id, sentiment_score) FROM clients")
    found = call_tool(view, explain_score.given(client_id=client, limit=50))[0]
    assert {row[found.columns.index("with the client")] for row in found.rows if "sentiment" in row[0]} == {
        "not to be quoted"
    }


@pytest.mark.parametrize("name", ["ws*", "w[s]", "w?"])
def test_a_workspace_named_like_a_pattern_reads_only_its_own_rows(workspace, table, tmp_path, name):
    for folder in (name, "ws"):
        shutil.copytree(workspace.folder, tmp_path / folder)
    (tmp_path / "ws/runs/run-0001/latest.parquet").write_text("another bank's")
    assert View.now(Workspace(tmp_path / name)).rows("SELECT count(*) FROM clients") == [(len(table),)]
