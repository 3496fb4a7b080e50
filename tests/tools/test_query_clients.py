import operator
from functools import reduce

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from churn_engine.errors import UserError
from tools.access.caller import OPERATOR, Caller
from tools.registry import call_tool, parse_arguments
from tools.view import View

PLAN = 'Plan "{x}"?'
LEFT = {"column": "churned", "op": "=", "values": [True]}
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "between": lambda cells, *ends: cells.between(min(ends), max(ends)),
    "not_between": lambda cells, *ends: ~cells.between(min(ends), max(ends)),
    "in": lambda cells, *values: cells.isin(values),
    "not_in": lambda cells, *values: ~cells.isin(values),
}


def query(workspace, caller=OPERATOR, **arguments):
    return call_tool(View.now(workspace, caller), parse_arguments("query_clients", arguments))[0]


def condition(column, op, *values):
    return {"column": column, "op": op, "values": list(values)}


def conditions_on(column, values, single, several):
    return st.one_of(
        st.builds(condition, st.just(column), st.sampled_from(single), values),
        st.builds(condition, st.just(column), st.sampled_from(several), values, values),
        st.builds(condition, st.just(column), st.sampled_from(["missing", "present"])),
    )


NUMBER_OPS = (["=", "!=", "<", "<=", ">", ">="], ["between", "not_between", "in", "not_in"])
WORD_OPS = (["=", "!="], ["in", "not_in"])
CONDITIONS = st.one_of(
    conditions_on("Age", st.integers(15, 85), *NUMBER_OPS),
    conditions_on("Balance", st.integers(0, 40).map(lambda step: step * 250.5), *NUMBER_OPS),
    conditions_on(PLAN, st.sampled_from(["Gold", "O'Neill", "=1+1"]), *WORD_OPS),
    conditions_on("Newsletter", st.sampled_from(["Yes", "No"]), *WORD_OPS),
)
BRANCHES = st.lists(st.lists(CONDITIONS, min_size=1, max_size=2), min_size=1, max_size=3)
FILTERS = st.lists(CONDITIONS | BRANCHES.map(lambda branches: {"any_of": branches}), max_size=3)


def passes(table, where):
    def one(part):
        if "any_of" in part:
            return reduce(operator.or_, (passes(table, branch) for branch in part["any_of"]))
        cells = table[part["column"]]
        if part["op"] in ("missing", "present"):
            return cells.isna() == (part["op"] == "missing")
        return COMPARISONS[part["op"]](cells, *part["values"]) & cells.notna()

    return reduce(operator.and_, map(one, where), pd.Series(True, table.index))


@settings(max_examples=80)
@given(FILTERS, st.sampled_from(["sum", "mean", "median", "min", "max", "std"]))
def test_figures_equal_plain_pandas(workspace, table, where, stat):
    kept = table[passes(table, where)]
    measures = [{"stat": "count"}, {"stat": stat, "column": "Balance"}]
    count, figure, *_ = query(workspace, where=where, measures=measures).rows[0]
    expected = kept["Balance"].agg(stat)
    assert count == len(kept)
    assert figure == (None if kept["Balance"].isna().all() or pd.isna(expected) else pytest.approx(expected))


@pytest.mark.parametrize(("percent", "words"), [(1, "1st"), (12, "12th"), (90, "90th"), (99.5, "99.5th")])
def test_percentiles_equal_plain_pandas(workspace, table, percent, words):
    measures = [{"stat": "percentile", "column": "Balance", "percent": percent}]
    found = query(workspace, measures=measures, group_by=[{"column": "Region"}])
    expected = table.groupby("Region")["Balance"].quantile(percent / 100)
    assert {row[0]: row[1] for row in found.rows} == pytest.approx(expected.to_dict())
    assert found.columns[1] == f"{words} percentile of balance"


@settings(max_examples=40)
@given(FILTERS, st.booleans())
def test_rankings_equal_plain_pandas(workspace, table, where, descending):
    kept = table[passes(table, where)].dropna(subset="Balance")
    expected = kept.sort_values(["Balance", "Customer ID"], ascending=[not descending, True])["Customer ID"]
    found = query(workspace, where=where, sort={"column": "Balance", "descending": descending})
    assert [row[0] for row in found.rows] == expected.head(25).tolist()
    assert found.total_rows == len(kept)


@settings(max_examples=30)
@given(FILTERS.filter(bool))
def test_shares_by_group_equal_plain_pandas(workspace, table, where):
    found = query(workspace, measures=[{"stat": "share", "where": where}], group_by=[{"column": "Region"}])
    assert {row[0]: row[1] for row in found.rows} == pytest.approx(
        passes(table, where).groupby(table["Region"]).mean().to_dict()
    )


def test_bands_start_at_their_edges_and_keep_blanks_apart(workspace, table):
    ages = query(workspace, group_by=[{"column": "Age", "bands": [30, 50]}])
    assert [row[:2] for row in ages.rows] == [
        ["under 30", (table["Age"] < 30).sum()],
        ["30 to 49", table["Age"].between(30, 49).sum()],
        ["50 and over", (table["Age"] >= 50).sum()],
    ]
    balances = query(workspace, group_by=[{"column": "Balance"}])
    assert balances.rows[-1][:2] == [None, table["Balance"].isna().sum()]
    assert sum(row[1] for row in balances.rows) == len(table)


def test_a_ranking_by_risk_leaves_out_leavers_and_says_so(workspace, table):
    found = query(workspace, sort={"column": "churn_probability"}, limit=1000)
    assert {row[0] for row in found.rows} == set(table.loc[table["Churn"] == "No", "Customer ID"])
    assert f"Left out: {(table['Churn'] == 'Yes').sum()} clients who have already left." in found.notes


def test_an_average_names_its_denominator_and_its_blanks(workspace, table):
    found = query(workspace, measures=[{"stat": "mean", "column": "Balance"}])
    assert f"({table['Balance'].count()} clients)" in found.summary
    assert f"Left out: {table['Balance'].isna().sum()} clients with a blank balance." in found.notes


def test_two_groups_are_given_with_their_gap(workspace, table):
    rates = (table["Churn"] == "Yes").groupby(table["Age"] > 50).mean()
    split = {"where": [condition("Age", ">", 50)]}
    found = query(workspace, measures=[{"stat": "mean", "column": "Churn"}], group_by=[split])
    assert found.summary.startswith(f"The churn rate is higher for clients aged over 50 ({rates[True]:.1%}")
    assert f"by {100 * (rates[True] - rates[False]):.1f} points." in found.summary


def test_a_small_group_gets_an_interval(workspace, table):
    churned = table.loc[table["Age"] > 75, "Churn"] == "Yes"
    low, high = stats.binomtest(churned.sum(), len(churned)).proportion_ci(method="wilson")
    found = query(workspace, where=[condition("Age", ">", 75)], measures=[{"stat": "mean", "column": "Churn"}])
    assert f"{low:.1%} to {high:.1%}" in found.summary


def test_a_book_holds_its_own_clients_alone(workspace, table):
    ada = Caller(user="ada", role="relationship", book="Ada Byron")
    own = table["Relationship Manager"] == "Ada Byron"
    assert query(workspace, ada, measures=[{"stat": "count"}]).rows == [[own.sum()]]
    other = table.loc[~own, "Customer ID"].iloc[0]
    view = View.now(workspace, ada)
    assert view.inputs([other]).clients.empty
    with pytest.raises(UserError, match=f"no client {other} in your book"):
        view.client(other)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ({"where": [condition("Balanse", ">", 1)]}, "Did you mean Balance"),
        ({"where": [condition("Region", "=", "East")]}, "Its values are"),
        ({"where": [condition("Region", ">", "North")]}, "has no order"),
        ({"where": [condition("Age", "=", "1; DROP TABLE clients")]}, "holds numbers"),
        ({"measures": [{"stat": "mean", "column": "Region"}]}, "holds no numbers"),
        ({"measures": [{"stat": "count"}], "limit": 5}, "cannot be sorted or cut"),
        ({"filter": "Age > 3"}, "filter: Extra inputs are not permitted"),
    ],
)
def test_what_cannot_be_applied_is_refused(workspace, arguments, remedy):
    with pytest.raises(UserError, match=remedy):
        query(workspace, **arguments)


def test_a_figure_of_those_at_risk_covers_current_clients(workspace):
    staying = workspace.run().export().query("churn_predicted == 1 and Churn == 'No'")
    found = query(
        workspace, where=[condition("churn_predicted", "=", True)], measures=[{"stat": "sum", "column": "Age"}]
    )
    assert found.rows[0][0] == staying["Age"].sum()
    assert "already left are not counted" in found.summary
