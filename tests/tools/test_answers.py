"""What answers say, on a table with a constant, a long tail and a column that is named like one of ours."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from churn_engine.data.mapping.describe import title
from churn_engine.errors import UserError
from churn_engine.wording import formatted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.arguments import Condition
from tools.campaigns.worth import Economics, Worth
from tools.query.filters import clients_words
from tools.toolbox.value_at_risk.book import yearly

COUNT = {"stat": "count"}


def mean(column):
    return {"stat": "mean", "column": column}


def by(*columns):
    return [{"column": column} for column in columns]


def column(name, kind="number", **facts):
    return ProfiledColumn(name=name, title=title(name), kind=kind, role="input", **facts)


@pytest.fixture(scope="module")
def rows():
    random, size = np.random.default_rng(1), 500
    age = random.integers(18, 80, size)
    return pd.DataFrame(
        {
            "client_id": [f"K{number:03d}" for number in range(size)],
            "age": age,
            "tenure": random.integers(0, 10, size),
            "credit_limit": random.integers(10, 90, size) * 100.0,
            "monthly_charges": random.lognormal(3, 1, size).round(2),
            "hours": 80,
            "status": random.choice(["basic", "plus"], size, p=[0.7, 0.3]),
            "region": random.choice(["North", "South", "West"], size, p=[0.6, 0.37, 0.03]),
            "branch": random.choice(list("ABCDEFGH"), size),
            "churned": (random.random(size) < age / 150).astype(int),
        }
    )


@pytest.fixture(scope="module")
def ask(built, rows, call, tmp_path_factory):
    path = tmp_path_factory.mktemp("answers") / "clients.csv"
    rows.to_csv(path, index=False)
    workspace = built("answers", "build", path)
    return lambda tool="query_clients", **arguments: call(workspace, tool, **arguments)[0]


def test_a_constant_has_no_correlation_and_a_column_none_with_itself(ask):
    pair = {"stat": "correlation", "column": "age"}
    assert ask(measures=[pair | {"other_column": "hours"}]).summary.startswith("Too few clients have different values")
    with pytest.raises(UserError, match="two different columns"):
        ask(measures=[pair | {"other_column": "AGE"}])


def test_the_heat_map_of_correlations_carries_the_answer_so_that_chat_draws_it(ask):
    found = ask(chart="heatmap")
    assert found.chart.kind == "heatmap" and "age and leaving" in found.summary.lower()


def test_each_figure_by_group_is_worded(ask, rows):
    summary = ask(measures=[mean("age"), mean("tenure")], group_by=by("status")).summary
    means = rows.groupby("status")[["age", "tenure"]].mean().to_numpy().ravel()
    assert all(formatted(value) in summary for value in means)


def test_a_count_by_two_columns_names_the_commonest_of_each_and_tests_their_link(ask, rows):
    counts, summary = pd.crosstab(rows["status"], rows["branch"]), ask(group_by=by("status", "branch")).summary
    assert f"Branch A: Basic ({counts['A']['basic']} of {counts['A'].sum()})" in summary
    assert f"p = {stats.chi2_contingency(counts).pvalue:.2f}" in summary


def test_the_top_of_each_group_has_its_share_of_that_group(ask, rows):
    found = ask(group_by=by("region", "status"), sort={"per": "region"}, limit=1)
    shares = pd.crosstab(rows["region"], rows["status"], normalize="index").max(axis=1)
    assert [row[-1] for row in found.rows] == pytest.approx(shares.tolist())


def test_a_long_split_says_how_many_values_there_are(ask):
    assert ask(group_by=by("branch")).summary.startswith("There are 8 different values of branch.")
    assert ask("describe_data", columns=["branch"]).rows[0][-1] == 8


def test_the_third_highest_of_each_group_is_called_so(ask):
    assert "3rd highest age for each region" in ask(sort={"column": "age", "skip": 2, "per": "region"}).summary


def test_a_least_size_leaves_the_figure_that_was_asked_for_in_the_lead(ask):
    large = {"measure": COUNT, "op": ">=", "value": 100}
    summary = ask(measures=[mean("churned")], group_by=by("region"), having=[large]).summary
    assert summary.startswith("The churn rate is higher for") and "West" not in summary


def test_the_average_group_is_that_of_all_groups_whatever_else_is_tested(ask, rows):
    tests = [{"measure": COUNT, "op": ">", "value": 100}, {"measure": COUNT, "op": ">", "value": "overall"}]
    sizes = rows["region"].value_counts()
    expected = sorted(sizes.index[sizes > max(100, sizes.mean())])
    assert [row[0] for row in ask(group_by=by("region"), having=tests).rows] == expected == ["North", "South"]


def test_a_group_with_nobody_in_it_is_said_to_be_empty(ask):
    blank = {"where": [{"column": "age", "op": "missing"}]}
    assert ask(measures=[mean("churned")], group_by=[blank]).summary.startswith("There are no clients whose age is")


def test_a_group_that_is_only_small_or_has_no_figure_is_not_said_to_be_empty(ask):
    west = {"where": [{"column": "region", "op": "=", "values": ["West"]}]}
    large = {"measure": COUNT, "op": ">=", "value": 100}
    assert "There are no" not in ask(measures=[mean("age")], group_by=[west], having=[large]).summary
    newest = {"where": [{"column": "tenure", "op": "=", "values": [0]}]}
    assert "There are no" not in ask(measures=[mean("age / tenure")], group_by=[newest]).summary


def test_a_share_of_all_clients_is_not_called_a_share_of_the_group(ask):
    assert ask(group_by=by("region"), sort={"per": "region"}, limit=1).columns[-1] == "share"


def test_a_count_by_two_long_lists_builds_no_table_of_every_pair(ask, monkeypatch):
    monkeypatch.delattr(pd.Series, "unstack")
    assert "link between" not in ask(group_by=by("client_id", "branch")).summary


def test_an_average_ratio_comes_with_the_ratio_of_the_totals(ask, rows):
    expected = rows["credit_limit"].sum() / rows["monthly_charges"].sum()
    assert f"their totals is {expected:.2f}" in ask(measures=[mean("credit_limit / monthly_charges")]).summary


def test_monthly_revenue_that_was_lost_is_also_given_for_a_year(ask, rows):
    lost = rows["monthly_charges"][rows["churned"] == 1].sum()
    assert f"That is {12 * lost:,.0f} a year." in ask("value_at_risk", lead="lost").summary


def test_a_margin_turns_what_was_lost_into_income(ask, rows):
    income = 0.2 * 12 * rows["monthly_charges"][rows["churned"] == 1].sum()
    summary = ask("value_at_risk", lead="lost", margin=0.2).summary
    assert (
        f"about {float(f'{income:.2g}'):,.0f} a year. That takes 20.0% of monthly charges as earned each month"
        in summary
    )


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("monthly_fee", 12),
        ("fee_last_month", 12),
        ("revenue_12_months", 1),
        ("revenue_last_6_months", 2),
        ("revenue_l3m", 4),
        ("avg_monthly_fee_12m", 12),
        ("quarterly_fee", 4),
        ("annual_fee", 1),
    ],
)
def test_revenue_is_put_by_the_year_alike_for_lifetime_value_and_for_campaigns(name, times):
    revenue = column(name, unit="money")
    assert (yearly(revenue, None)[0], Worth.of(Catalog([revenue]), Economics()).factor) == (times, times)


@pytest.mark.parametrize(
    ("name", "test", "words"),
    [
        ("n_txn_l3m", {"values": [1]}, "with 1 transaction last 3 months"),
        ("n_children", {"values": [2]}, "with 2 children"),
        ("num_policies", {"values": [1]}, "with 1 policy"),
        ("n_complaint", {"values": [2]}, "with 2 complaints"),
        ("login_count", {"values": [2]}, "with 2 logins"),
        ("age", {"values": ["p75"], "per": "region"}, "whose age is equal to the 75th percentile of their region"),
        ("opened", {"values": ["p100"], "per": "region"}, "whose opened is equal to the maximum of their region"),
    ],
)
def test_an_equality_is_worded_as_one(name, test, words):
    catalog = Catalog([column(name, "date" if name == "opened" else "number"), column("region", "category")])
    assert clients_words((Condition(column=name, op="=", **test),), catalog) == f"clients {words}"


def test_a_sum_by_group_has_its_share_of_the_total(ask, rows):
    found, sums = (
        ask(measures=[{"stat": "sum", "column": "age"}], group_by=by("region")),
        rows.groupby("region")["age"].sum(),
    )
    assert [row[-1] for row in found.rows] == pytest.approx((sums / sums.sum()).tolist())


@pytest.mark.parametrize(("value", "end"), [("p100", "max"), ("p0", "min")])
def test_a_condition_can_name_the_maximum_or_minimum_also_of_a_group(ask, rows, value, end):
    test, ages = {"column": "age", "op": "=", "values": [value]}, rows["age"]
    assert ask(where=[test]).row_count == (ages == ages.agg(end)).sum()
    assert (
        ask(where=[test | {"per": "branch"}]).row_count == (ages == ages.groupby(rows["branch"]).transform(end)).sum()
    )


def test_risk_beside_a_count_says_how_many_current_clients_it_covers(ask, rows):
    found = ask(measures=[mean("churn_probability"), COUNT])
    assert dict(zip(found.columns, found.rows[0], strict=True))["current clients"] == (rows["churned"] == 0).sum()


def test_a_count_of_some_clients_has_the_number_of_all_beside_it(ask, rows):
    found = ask(where=[{"column": "age", "op": ">", "values": [50]}], measures=[COUNT])
    assert found.rows == [[(rows["age"] > 50).sum(), (rows["age"] > 50).mean(), len(rows)]]


@pytest.mark.parametrize(
    "other",
    [
        {"other_column": "monthly_charges + age"},
        {"column": "monthly_charges + age - age - monthly_charges", "values": [0]},
    ],
)
def test_an_identity_has_no_exceptions_from_rounding(ask, rows, other):
    test = {"column": "monthly_charges + credit_limit + age - credit_limit"} | other
    assert [ask(where=[test | {"op": op}]).row_count for op in ("=", "!=")] == [len(rows), 0]


def test_a_running_total_says_where_it_passes_its_half(ask, rows):
    running = rows["tenure"].value_counts().sort_index().cumsum()
    half = running[running >= len(rows) / 2]
    summary = ask(measures=[COUNT, COUNT | {"running": True}], group_by=by("tenure")).summary
    assert f"reaches {half.iloc[0]} by tenure {half.index[0]} and {len(rows)} by tenure 9." in summary


def test_a_long_list_of_clients_is_not_spelled_out(ask, rows):
    where = [{"column": "client_id", "op": "in", "values": rows["client_id"][:50].tolist()}]
    found = ask("value_at_risk", where=where)
    assert "clients on the given list of 50" in found.summary and not found.next_questions


def test_money_at_risk_has_its_share_of_each_groups_money(ask):
    found = ask("value_at_risk", group={"column": "region"})
    table = pd.DataFrame(found.rows, columns=found.stable_keys)
    assert table["share"].tolist() == pytest.approx((table["at_risk"] / table["value"]).tolist())


def test_a_long_tail_is_named_although_it_holds_no_outlier(ask, rows):
    lower, upper = rows["monthly_charges"].quantile([0.25, 0.75])
    far = (rows["monthly_charges"] > upper + 3 * (upper - lower)).sum()
    assert f"a long tail, with {far} values over" in ask("data_quality", columns=["monthly_charges"]).summary


def test_a_column_named_status_can_split_a_table_that_has_its_own(ask, call, built):
    _, groups, *_ = call(built("answers"), "fairness_report", columns=["status"])
    assert [row[0] for row in groups.formatted_rows()] == ["Basic", "Plus"]


def test_the_worst_group_for_mistakes_is_never_a_tiny_one(ask):
    assert "West" not in ask("model_performance", show="mistakes", split_by="region").summary


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("survival_curve", {"cohort": "day"}),
        ("what_if", {"client_id": "K001", "changes": [{"column": "age", "value": 30}], "uptake": 0.5}),
    ],
)
def test_what_cannot_be_honoured_is_refused(ask, tool, arguments):
    with pytest.raises(UserError):
        ask(tool, **arguments)


def test_zero_has_no_sign():
    assert formatted(-0.0) == "0"
