import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from churn_engine.errors import UserError
from tests.tools.test_query_clients import LEFT, condition, query
from tools.query.periods import parse_period

CHURN, COUNT = {"stat": "mean", "column": "churned"}, {"stat": "count"}
BALANCE = {"stat": "sum", "column": "balance"}
MONTHS = pd.date_range("2024-07-01", "2025-12-01", freq="MS")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("2025-Q1", "2025-Q1"),
        ("Q3", "2024-Q3"),
        ("March", "2025-03"),
        ("oct..dec", "2024-Q4"),
        ("since 2025-03", "2025-03..2025-05"),
        ("last 6 months", "2024-12..2025-05"),
        ("last month", "2025-04"),
        ("last quarter", "2025-Q1"),
        ("previous quarter", "2024-Q4"),
        ("last year", "2024"),
        ("ytd", "2025-01..2025-05"),
    ],
)
def test_periods_count_back_from_the_as_of_date(text, code):
    assert parse_period(text, datetime.date(2025, 5, 20)).code == code


@pytest.mark.parametrize(
    "text", ["", "soon", "2025-13", "2025-06..2025-01", "last 0 months", "0000", "last 9999 years"]
)
def test_what_is_no_period_is_refused(text):
    with pytest.raises(UserError, match="not a period"):
        parse_period(text, datetime.date(2025, 5, 20))


@pytest.fixture(scope="module")
def rows():
    """Leavers' balances are emptied, and none is recorded in the last month. `held` is the balance before closing."""
    random, found = np.random.default_rng(0), []
    for number in range(500):
        region, first, balance = random.choice(["North", "South"]), max(0, random.integers(-20, 17)), 1000.0
        for month in MONTHS[first:]:
            left = MONTHS[first] < month < MONTHS[-1] and random.random() < (0.04 if region == "North" else 0.02)
            held, balance = balance, round(random.lognormal(8, 1), 2)
            own = (0, held) if left else (balance, balance)
            found.append((f"K{number}", month, region, MONTHS[first], random.integers(5), int(left), *own))
            if left:
                break
    return pd.DataFrame(
        found, columns=["client_id", "month", "region", "open_date", "calls", "churned", "balance", "held"]
    )


@pytest.fixture(scope="module")
def monthly(built, rows, tmp_path_factory):
    """The export goes on listing each leaver, still marked."""
    later = rows[rows["churned"] == 1].merge(pd.DataFrame({"later": MONTHS}), how="cross").query("later > month")
    again = later.assign(month=later["later"]).drop(columns="later")
    path = tmp_path_factory.mktemp("monthly") / "clients.csv"
    pd.concat([rows, again]).drop(columns="held").to_csv(path, index=False)
    return built("periods", "build", path)


def rate(part):
    return part["churned"].sum() / (len(part) / part["month"].nunique())


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from([*MONTHS[1:-1]]), min_size=2, max_size=2).map(sorted), st.sampled_from(["North", "South"])
)
def test_figures_of_a_period_equal_plain_pandas(monthly, rows, ends, region):
    period, where = f"{ends[0]:%Y-%m}..{ends[1]:%Y-%m}", [condition("region", "=", region)]
    part = rows[rows["month"].between(*ends) & (rows["region"] == region)]
    left, last = part[part["churned"] == 1], part[(part["month"] == ends[1]) & (part["churned"] == 0)]
    measures = [CHURN, COUNT, BALANCE, {"stat": "sum", "column": "calls"}, BALANCE | {"where": [LEFT]}]
    found = query(monthly, period=period, where=where, measures=measures).rows[0]
    lost = left["held"].sum() if len(left) else None
    assert found[:5] == pytest.approx([rate(part), len(last), last["balance"].sum(), part["calls"].sum(), lost])


def test_churn_defaults_to_twelve_months_and_never_falls_to_an_unrecorded_zero(monthly, rows):
    part = rows[rows["month"].between("2025-01-01", "2025-11-01")]
    found = query(monthly, measures=[CHURN])
    assert found.rows[0][:4] == pytest.approx([rate(part), part["churned"].sum(), len(part) / 11, rate(part) * 12 / 11])
    assert "from January to November 2025" in found.summary
    assert "No leavers are recorded for December 2025" in found.summary
    with pytest.raises(UserError, match="No leavers are recorded"):
        query(monthly, measures=[CHURN], period="2025-12")
    assert query(monthly, measures=[COUNT]).rows == [[(rows["month"] == MONTHS[-1]).sum()]]


def test_quarters_cross_with_a_column(monthly, rows):
    found = query(monthly, measures=[CHURN], group_by=[{"every": "quarter"}, {"column": "region"}])
    known = rows[rows["month"] < MONTHS[-1]]
    expected = known.groupby([known["month"].dt.to_period("Q").dt.strftime("%Y-Q%q"), "region"]).apply(rate)
    assert {(row[0], row[1]): row[2] for row in found.rows} == pytest.approx(expected.to_dict())
    assert "Q4 2025 covers only October to November 2025" in found.summary


def test_listed_periods_may_overlap_and_each_has_its_own_end(monthly, rows):
    found = query(monthly, measures=[COUNT], group_by=[{"periods": ["2025-Q1", "2025-H1"]}])
    stock = rows[rows["churned"] == 0].groupby("month").size()
    assert [row[1] for row in found.rows] == [stock["2025-03-01"], stock["2025-06-01"]]


def test_leavers_add_up_by_month(monthly, rows):
    found = query(monthly, where=[LEFT], measures=[COUNT | {"running": True}], group_by=[{"every": "month"}])
    assert [row[1] for row in found.rows] == rows.groupby("month")["churned"].sum().cumsum()[:-1].tolist()


def test_retention_is_one_less_the_churn_rate(monthly, rows):
    found = query(monthly, period="Q2", measures=[{"stat": "share", "where": [condition("churned", "=", False)]}])
    assert found.rows[0][0] == pytest.approx(1 - rate(rows[rows["month"].between("2025-04-01", "2025-06-01")]))


def test_a_split_of_churn_has_leavers_clients_and_an_interval_over_client_months(monthly, rows):
    found = query(monthly, period="2025-H1", measures=[CHURN], group_by=[{"column": "region"}])
    north = rows[rows["month"].between("2025-01-01", "2025-06-01") & (rows["region"] == "North")]
    ends = stats.binomtest(north["churned"].sum(), len(north)).proportion_ci(method="wilson")
    expected = [rate(north), north["churned"].sum(), len(north) / 6, 2 * rate(north), 6 * ends.low, 6 * ends.high]
    assert found.rows[0][1:7] == pytest.approx(expected, rel=1e-3)


def test_a_period_is_a_condition_on_a_date_and_a_date_splits_by_quarter(monthly, rows):
    joined = rows.loc[rows["month"] == MONTHS[-1], "open_date"]
    found = query(monthly, where=[condition("open_date", "=", "Q3")], measures=[COUNT])
    assert found.rows[0][0] == joined.between("2025-07-01", "2025-09-30").sum() > 0
    before = query(
        monthly, where=[condition("open_date", "<", "2025")], group_by=[{"column": "open_date", "every": "quarter"}]
    )
    assert [row[1] for row in before.rows] == joined[joined < "2025"].dt.quarter.value_counts().sort_index().tolist()


def test_a_period_outside_the_data_is_refused_with_its_range(monthly):
    with pytest.raises(UserError, match=r"nothing for 2019\. It runs from July 2024 to December 2025"):
        query(monthly, period="2019", measures=[CHURN])
