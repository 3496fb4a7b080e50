import json
import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from churn_engine.errors import UserError
from tests.conftest import TELCO
from tests.tools.test_query_clients import FILTERS, condition, passes, query
from tools.registry import call_tool, parse_arguments
from tools.view import View

CHURN, COUNT, REGION = {"stat": "mean", "column": "Churn"}, {"stat": "count"}, {"column": "Region"}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Balance / Age", lambda table: table["Balance"] / table["Age"]),
        ("(balance - 2 * age) / 10", lambda table: (table["Balance"] - 2 * table["Age"]) / 10),
        ("Newsletter + Churn", lambda table: (table[["Newsletter", "Churn"]] == "Yes").sum(axis=1)),
    ],
)
def test_arithmetic_stands_wherever_a_column_can(workspace, table, formula, expected):
    values = expected(table)
    found = query(workspace, where=[condition(formula, ">", 1)], measures=[{"stat": "mean", "column": formula}])
    assert found.rows[0][0] == pytest.approx(values[values > 1].mean())
    assert query(workspace, sort={"column": formula}).rows[0][0] in set(
        table.loc[values == values.max(), "Customer ID"]
    )
    assert sum(row[1] for row in query(workspace, group_by=[{"column": formula}]).rows) == len(table)


@pytest.mark.parametrize("formula", ["Age; DROP TABLE clients", "Age ** 2", "Age + Region", "Age +", "Age(1)"])
def test_only_arithmetic_is_a_formula(workspace, formula):
    with pytest.raises(UserError):
        query(workspace, measures=[{"stat": "sum", "column": formula}])


def test_high_is_the_top_quarter_with_its_cut_stated(workspace, table):
    cut = table["Balance"].quantile(0.75)
    found = query(workspace, where=[condition("Balance", ">=", "p75")], measures=[COUNT])
    count = (table["Balance"] >= cut).sum()
    assert found.rows[0] == pytest.approx([count, count / len(table), len(table)])
    assert f"with a balance in the top quarter (at least {round(cut, 2):,.12g})" in found.summary


def test_above_the_average_of_ones_own_group(workspace, table):
    found = query(workspace, where=[condition("Balance", ">", "mean") | {"per": "Region"}], measures=[COUNT])
    assert found.rows[0][0] == (table["Balance"] > table.groupby("Region")["Balance"].transform("mean")).sum()


@settings(max_examples=10)
@given(FILTERS, st.integers(1, 50))
def test_the_share_that_the_top_clients_hold(workspace, table, where, count):
    balances = table.loc[passes(table, where), "Balance"]
    top = {"stat": "share", "column": "Balance", "where": [condition("Balance", "top", count)]}
    expected = balances.nlargest(count).sum() / balances.sum() if balances.sum() else None
    assert query(workspace, where=where, measures=[top]).rows[0][0] == pytest.approx(expected)


@settings(max_examples=20)
@given(st.integers(0, 3), st.integers(1, 4), st.booleans())
def test_the_nth_clients_overall_and_in_each_group(workspace, table, skip, limit, per):
    ranked = table.dropna(subset="Balance").sort_values(["Balance", "Customer ID"], ascending=[False, True])
    parts = [part for _, part in ranked.groupby("Region", dropna=False)] if per else [ranked]
    found = query(workspace, sort={"column": "Balance", "skip": skip, "per": "Region" if per else None}, limit=limit)
    assert [row[0] for row in found.rows] == [id_ for part in parts for id_ in part["Customer ID"][skip : skip + limit]]


def test_a_top_percent_is_rounded_up(workspace, table):
    assert query(workspace, sort={"column": "Age", "percent": 7.3}).total_rows == math.ceil(len(table) * 0.073)


def test_groups_that_pass_tests(workspace, table):
    groups = (table["Churn"] == "Yes").groupby(table["Age"]).agg(["mean", "size"])
    having = [{"measure": CHURN, "op": ">", "value": 0.2}, {"measure": COUNT, "op": ">=", "value": 8}]
    found = query(workspace, measures=[CHURN], group_by=[{"column": "Age", "every": 1}], having=having)
    assert [row[0] for row in found.rows] == groups.query("mean > 0.2 and size >= 8").index.tolist() != []


def test_bands_by_width_and_by_quantile(workspace, table):
    decades = query(workspace, group_by=[{"column": "Age", "every": 10}])
    assert [row[1] for row in decades.rows] == (table["Age"] // 10).value_counts().sort_index().tolist()
    quarters = query(workspace, group_by=[{"column": "Balance", "quantiles": 4}])
    edges = [-math.inf, *table["Balance"].quantile([0.25, 0.5, 0.75]), math.inf]
    expected = pd.cut(table["Balance"], edges, right=False).value_counts().sort_index()
    assert [row[1] for row in quarters.rows[:-1]] == expected[expected > 0].tolist()


def test_each_row_of_groups_comes_with_the_conditions_that_pick_it_out(workspace):
    found = query(workspace, group_by=[{"column": "Balance", "quantiles": 3}, {"column": "Newsletter"}])
    counts = [query(workspace, where=where, measures=[COUNT]).rows[0][0] for where in found.row_filters]
    assert counts == [row[2] for row in found.rows]


def test_named_groups_may_overlap_and_are_then_not_tested(workspace, table):
    groups = [[condition("Age", ">", 40)], [condition("Newsletter", "=", "Yes")]]
    found = query(workspace, measures=[CHURN], group_by=[{"groups": groups}])
    assert [row[1] for row in found.rows] == pytest.approx(
        [(table["Churn"] == "Yes")[passes(table, own)].mean() for own in groups]
    )
    assert "not tested" in found.summary


def test_a_split_of_churn_gives_its_chance(workspace, table):
    found = query(workspace, measures=[CHURN], group_by=[{"column": "Newsletter"}], allow_for=["Age"])
    chance = stats.chi2_contingency(pd.crosstab(table["Newsletter"], table["Churn"]), correction=False).pvalue
    assert (f"p = {chance:.2f}" if chance >= 0.001 else "p < 0.001")[:7] in found.summary
    assert "Allowing for age" in found.summary


def test_no_headline_rests_on_a_tiny_group(workspace, table):
    found = query(
        workspace, measures=[{"stat": "mean", "column": "Age"}], group_by=[{"column": "Age", "bands": [40, 79]}]
    )
    assert 0 < (table["Age"] >= 79).sum() < 30
    assert "highest for clients aged 40 to 78" in found.summary


def test_a_box_has_each_groups_five_figures(workspace, table):
    found = query(workspace, chart="box", columns=["Age"], group_by=[REGION])
    drawn = [found.rows[0][found.column_keys.index(key)] for key in found.chart.y]
    assert drawn == table.loc[table["Region"] == found.rows[0][0], "Age"].quantile([0, 0.25, 0.5, 0.75, 1]).tolist()


def test_a_skewed_column_gets_bands_that_show_its_shape(demo_workspace):
    found = query(demo_workspace, chart="histogram", columns=["total_balance"])
    assert found.chart.kind == "histogram"
    assert max(row[2] for row in found.rows) < 0.35
    assert "skewed to the right" in found.summary


def test_expected_outflow_is_spread_over_destinations_by_probability(demo_workspace):
    current = demo_workspace.run().table("latest.parquet").query("churned == 0")
    shares = pd.DataFrame(map(json.loads, current["_destination_shares"]), current.index)
    found = query(
        demo_workspace, measures=[{"stat": "sum", "column": "expected_outflow"}], group_by=[{"column": "destination"}]
    )
    assert dict(row[:2] for row in found.rows) == pytest.approx(
        shares.mul(current["expected_outflow"], axis=0).sum().to_dict()
    )


def test_money_sent_to_one_institution_in_a_quarter(demo_workspace):
    moves = demo_workspace.run().table("inputs/transactions.parquet").query("amount < 0 and date >= '2025-10-01'")
    sent = -moves[moves["institution"].str.lower().str.contains("northbridge")].groupby("client_id")["amount"].sum()
    asked = {"where": [condition("institution", "=", "northbridge bank")], "period": "last quarter"}
    found = query(demo_workspace, measures=[{"stat": "sum", "column": "external_outflow"}], **asked)
    assert found.rows[0][0] == pytest.approx(sent.sum())
    assert found.summary.startswith("The money sent to Northbridge Bank in Q4 2025 was")
    assert query(demo_workspace, sort={"column": "external_outflow"}, **asked).rows[0][:2] == [
        sent.idxmax(),
        pytest.approx(sent.max()),
    ]


def test_counts_and_means_of_money_sent_go_by_each_clients_total_as_lists_do(demo_workspace):
    moves = demo_workspace.run().table("inputs/transactions.parquet").query("amount < 0 and date >= '2025-01-01'")
    sent = -moves[moves["institution"].str.lower().str.contains("northbridge")].groupby("client_id")["amount"].sum()
    where = [condition("institution", "=", "northbridge bank"), condition("external_outflow", ">", 5000)]
    found = query(demo_workspace, where=where, measures=[COUNT, {"stat": "mean", "column": "external_outflow"}])
    assert found.rows[0][:2] == pytest.approx([(sent > 5000).sum(), sent[sent > 5000].mean()])
    assert query(demo_workspace, where=where).row_count == (sent > 5000).sum()


def test_two_means_are_tested_for_chance(workspace, table):
    balances = (part.dropna() for _, part in table.groupby("Churn")["Balance"])
    found = query(workspace, measures=[{"stat": "mean", "column": "Balance"}], group_by=[{"column": "Churn"}])
    assert f"could be chance (p = {stats.ttest_ind(*balances, equal_var=False).pvalue:.2f})" in found.summary


def test_counts_by_who_left_compare_the_two_mixes(workspace, table):
    mixes = pd.crosstab(table["Region"], table["Churn"], normalize="columns")
    region = (mixes["Yes"] - mixes["No"]).idxmax()
    found = query(workspace, measures=[COUNT], group_by=[REGION, {"column": "Churn"}])
    assert "{}: {:.1%} of leavers, against {:.1%}".format(region, *mixes.loc[region, ["Yes", "No"]]) in found.summary


def test_a_heat_map_without_groups_is_the_correlation_matrix(workspace, table):
    flags = table[["Newsletter", "Churn"]].apply(lambda answers: answers.map({"Yes": 1, "No": 0}))
    expected = table[["Age", "Balance"]].join(flags).corr()
    matrix, ranked = call_tool(View.now(workspace), parse_arguments("query_clients", {"chart": "heatmap"}))
    assert {(one, other): value for one, other, value in matrix.rows} == pytest.approx(expected.stack().to_dict())
    assert ranked.rows[0][:2] == ["Age", "Churn"]
    assert len(query(workspace, chart="heatmap", columns=["Age"]).rows) == 3


def test_a_group_is_named_as_a_colleague_would(bank_workspace):
    where = [condition("NumOfProducts", ">=", 3), condition("IsActiveMember", "=", False)]
    assert query(bank_workspace, where=where, measures=[{"stat": "mean", "column": "Exited"}]).summary == (
        "90.2% of inactive clients with 3 or more products left (166 of 184), against 20.4% of all clients."
    )


def test_a_category_with_a_yes_counts_as_a_flag(telco_workspace, shared):
    names = ["OnlineSecurity", "TechSupport", "PhoneService"]
    arguments = parse_arguments("query_clients", {"measures": [{"stat": "sum", "column": " + ".join(names)}]})
    (found, *_) = call_tool(View.now(telco_workspace), arguments)
    assert found.rows[0][0] == (pd.read_csv(shared / TELCO)[names] == "Yes").sum().sum()
