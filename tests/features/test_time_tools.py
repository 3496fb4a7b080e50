import numpy as np
import pandas as pd
import pytest

from churn_engine.data.simulator.files import simulate
from churn_engine.data.simulator.people import INSTITUTIONS
from churn_engine.errors import Unsupported, UserError
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import OPERATOR
from tools.registry import call_tool, parse_arguments
from tools.view import View

LAST, NORTH = pd.Timestamp("2025-12-01"), [{"column": "region", "op": "=", "values": ["North"]}]


def ask(workspace, tool="portfolio_trend", caller=OPERATOR, **arguments):
    return call_tool(View.now(workspace, caller), parse_arguments(tool, arguments))


def figures(finding, at=1):
    return {pd.Timestamp(row[0]): row[at] for row in finding.rows}


def measure(stat, column=None):
    return {"stat": stat, "column": column}


def month_of(table):
    return table["date"].dt.to_period("M").dt.start_time


def external(transactions):
    names = transactions["institution"].str.lower().str.strip().str.removesuffix(" inc.")
    return transactions[names.isin([name.lower() for name in INSTITUTIONS]) & (transactions["amount"] < 0)]


@pytest.fixture(scope="module")
def history(demo_workspace):
    return demo_workspace.run().table("history.parquet")


@pytest.fixture(scope="module")
def tables(demo_workspace):
    return simulate(**demo_workspace.run().manifest.settings.simulation.model_dump())


def test_the_default_trend_is_the_mean_churn_probability(demo_workspace, history):
    (trend,) = ask(demo_workspace)
    expected = history.query("churned == 0").groupby("month")["churn_probability"].mean().dropna()
    assert figures(trend) == pytest.approx(expected.to_dict())
    assert f"{expected.iloc[-1]:.1%}" in trend.summary
    assert (trend.chart.kind, trend.chart.x) == ("line", "month")


def test_a_trend_is_filtered_split_and_cut(demo_workspace, history):
    (trend,) = ask(demo_workspace, measure=measure("median", "total_balance"), where=NORTH, split_by="gender", months=3)
    rows = history.query("region == 'North' and month >= '2025-10-01' and churned == 0")
    expected = rows.groupby(["month", "gender"])["total_balance"].median()
    assert {(pd.Timestamp(row[0]), row[1]): row[2] for row in trend.rows} == pytest.approx(expected.to_dict())
    assert trend.chart.series == "gender"


def test_a_month_with_nobody_in_the_group_counts_zero(demo_workspace, history):
    where = [{"column": "churned", "op": "=", "values": [True]}, {"column": "age", "op": ">", "values": [70]}]
    (trend,) = ask(demo_workspace, measure=measure("count"), where=where)
    assert figures(trend) == (history["churned"] * (history["age"] > 70)).groupby(history["month"]).sum().to_dict()
    assert 0 in figures(trend).values()


def test_a_daily_trend_reads_the_activity_of_the_chosen_clients(demo_workspace, tables):
    (trend,) = ask(demo_workspace, measure=measure("mean", "sentiment_score"), where=NORTH, period="day", limit=10)
    days = tables["activity"].merge(tables["clients"].query("region == 'North' and month == @LAST")["client_id"])
    assert figures(trend) == pytest.approx(days.groupby("date")["sentiment_score"].mean()[-10:].to_dict())
    with pytest.raises(Unsupported, match="no daily record of churn probability"):
        ask(demo_workspace, period="day")


def test_money_sent_elsewhere_by_month(demo_workspace, tables):
    (trend,) = ask(demo_workspace, measure=measure("sum", "external_outflow"))
    sent = external(tables["transactions"])
    assert figures(trend) == pytest.approx((-sent.groupby(month_of(sent))["amount"].sum()).to_dict())


@pytest.mark.parametrize(
    ("column", "direction", "months"), [("churn_probability", "up", 1), ("total_balance", "down", 4)]
)
def test_movers(demo_workspace, history, column, direction, months):
    (movers,) = ask(demo_workspace, show="movers", measure=measure("mean", column), direction=direction, months=months)
    rows = history.query("churned == 0") if column == "churn_probability" else history
    wide = rows.pivot(index="client_id", columns="month", values=column)
    sign = 1 if direction == "up" else -1
    change = sign * (wide[LAST] - wide[LAST - pd.DateOffset(months=months)])
    assert [row[0] for row in movers.rows] == list(change.nlargest(25).index)
    assert [sign * row[3] for row in movers.rows] == pytest.approx(change.nlargest(25).tolist())
    assert movers.total_rows == (change > 0).sum()


def test_migration_accounts_for_joiners_and_leavers(demo_workspace, history):
    moves, risers = ask(demo_workspace, show="migration", months=3)
    wide = history.query("churned == 0").pivot(index="client_id", columns="month", values="risk_tier")
    wide = wide[[pd.Timestamp("2025-09-01"), LAST]].dropna(how="all").set_axis(["old", "new"], axis=1)
    expected = wide.fillna({"old": "joined", "new": "left"}).value_counts()
    assert {(old, new): count for old, new, count in moves.rows} == expected.to_dict()
    ranks = wide.map({"low": 0, "mid": 1, "high": 2}.get)
    assert risers.total_rows == (ranks["new"] > ranks["old"]).sum()
    assert f"{risers.total_rows} clients moved to a higher tier" in moves.summary
    assert f"{wide['old'].isna().sum()} joined and {wide['new'].isna().sum()} left" in moves.summary


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"show": "movers", "months": 99}, "99 months before"),
        ({"show": "movers", "split_by": "region"}, "Filter the clients"),
        ({"show": "migration", "measure": measure("mean", "age")}, "no groups"),
        ({"split_by": "client_id"}, "more than 30 groups"),
        ({"measure": measure("mean", "shoe_size")}, "no column"),
    ],
)
def test_what_cannot_be_followed_is_refused(demo_workspace, arguments, reason):
    with pytest.raises(UserError, match=reason):
        ask(demo_workspace, **arguments)


def test_a_leavers_history_has_their_scores_outflows_and_end(demo_workspace, history, tables):
    sent = external(tables["transactions"])
    client = sent["client_id"].max()
    rows, sent = history.query("client_id == @client").set_index("month"), sent.query("client_id == @client")
    months, outflows = ask(demo_workspace, "client_history", client_id=client.lower())
    table = pd.DataFrame(months.rows, columns=months.columns)
    for name in ("churn_probability", "total_balance"):
        np.testing.assert_allclose(table[name].astype(float), rows[name])
    by_month = -sent.groupby(month_of(sent))["amount"].sum().reindex(rows.index, fill_value=0)
    np.testing.assert_allclose(table["external_outflow"], by_month)
    assert outflows.total_rows == len(sent)
    assert f"left in {rows.index[-1]:%B %Y}" in months.summary


def test_a_history_keeps_to_the_columns_and_months_asked(demo_workspace, history):
    finding = ask(demo_workspace, "client_history", client_id="C000002", columns=["sentiment_score"], months=4)[0]
    rows = history.query("client_id == 'C000002'").set_index("month")
    assert finding.columns == ["month", "sentiment_score"]
    assert figures(finding) == rows["sentiment_score"][-4:].to_dict()


def test_a_manager_sees_their_own_book_only(demo_workspace, history):
    manager = OPERATOR.model_copy(update={"book": "Grace Lin"})
    own = history["relationship_manager"] == "Grace Lin"
    (trend,) = ask(demo_workspace, caller=manager, measure=measure("count"))
    assert figures(trend) == history[own & (history["churned"] == 0)].groupby("month").size().to_dict()
    with pytest.raises(UserError, match="no client"):
        ask(demo_workspace, "client_history", manager, client_id=history[~own]["client_id"].iloc[0])


@pytest.fixture(scope="module")
def undated(cli, tables, tmp_path_factory):
    """A row per client, with a label and daily activity but no months."""
    folder = tmp_path_factory.mktemp("undated")
    clients = tables["clients"].drop_duplicates("client_id", keep="last")
    clients[["client_id", "age", "region", "product_count", "churned"]].to_csv(folder / "clients.csv", index=False)
    tables["activity"].to_csv(folder / "activity.csv", index=False)
    cli("build", folder, "--workspace", folder.with_name("undated-workspace"))
    return Workspace(folder.with_name("undated-workspace"))


def test_without_months_only_daily_records_have_a_trend(undated, tables):
    (trend,) = ask(undated, measure=measure("sum", "media_engagements"))
    activity = tables["activity"]
    assert figures(trend) == activity.groupby(month_of(activity))["media_engagements"].sum().to_dict()
    for tool, arguments in [("portfolio_trend", {}), ("client_history", {"client_id": "C000001"})]:
        with pytest.raises(Unsupported, match="one row per client"):
            ask(undated, tool, **arguments)
    with pytest.raises(Unsupported, match="when clients left"):
        ask(undated, measure=measure("mean", "churned"))
