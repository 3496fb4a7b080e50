import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from assistant.web.charts import figure
from churn_engine.errors import UserError
from tools.access.caller import Caller
from tools.query import adjusting

TOOLS = ["compare_groups", "find_pockets", "explain_change", "survival_curve", "value_at_risk", "data_quality"]
ADA = Caller(user="ada", role="relationship", book="Ada Byron")


def where(column, op, *values):
    return [{"column": column, "op": op, "values": values}]


def records(finding):
    return [dict(zip(finding.stable_keys, row, strict=True)) for row in finding.rows]


def churn_rate(rows):
    return rows["churned"].sum() / rows.groupby("month").size().mean()


def quarter(months, number):
    return months[(months["month"].dt.year == 2025) & (months["month"].dt.quarter == number)]


def leavers_of_2025(months):
    """With the balance and products of the month before, where there is one."""
    before = months.groupby("client_id")[["balance", "products"]].shift()
    return months.assign(**before.fillna(0))[months["churned"] & (months["month"].dt.year == 2025)]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_call_with_no_arguments_has_an_answer_a_chart_and_next_questions(call, monthly, tool):
    findings = call(monthly, tool, ADA)
    assert "in your book" in findings[0].summary + findings[0].understood
    assert 2 <= len(findings[0].next_questions) <= 3
    assert "Bo Diddley" not in str(findings)
    if findings[0].rows:
        assert [figure(own, monthly.run().manifest) for own in findings if own.chart]


def test_a_pocket_can_be_counted_again_from_its_rule(call, bank_workspace, bank):
    found = call(bank_workspace, "find_pockets")[0]
    assert found.summary.startswith("67.2% of inactive clients aged 45 or over left (673 of 1,002), against 20.4%")
    for row in records(found):
        rule = pd.Series([row["pocket"]]).replace(r"(\w+) between (\d+) to (\d+)", r"\2 <= \1 <= \3", regex=True)
        inside = bank.query(rule.replace([r" = ([A-Z]\w+)", " = "], [r" == '\1'", " == "], regex=True)[0])
        leavers = inside[inside["Exited"] == 1]
        assert [row["clients"], row["hits"]] == [len(inside), len(leavers)]
        assert row["money"] == pytest.approx(leavers["Balance"].sum())


def test_no_pocket_is_no_row_and_closing_makes_none(call, monthly, bank_workspace):
    assert call(bank_workspace, "find_pockets", columns=["EstimatedSalary", "HasCrCard"])[0].rows == []
    found = call(monthly, "find_pockets", period="2024")[0]
    assert found.rows == []
    assert "closing resets products" in found.summary


def test_leavers_are_compared_as_they_were_before_closing(call, monthly, months):
    found = records(call(monthly, "compare_groups", columns=["balance", "score"])[0])
    expected = leavers_of_2025(months)[["balance", "score"]].mean().to_dict()
    assert {row["trait"]: row["group"] for row in found} == pytest.approx(expected)


def test_one_group_is_compared_with_another_within_a_third(call, bank_workspace, bank):
    sides = {"group": where("Geography", "=", "Germany"), "against": where("Geography", "=", "Spain")}
    first = records(call(bank_workspace, "compare_groups", where=where("Age", ">", 40), **sides)[0])[0]
    means = bank[bank["Age"] > 40].groupby("Geography")["Balance"].mean()
    assert [first["trait"], first["group"], first["others"]] == [
        "Balance",
        *map(pytest.approx, means[["Germany", "Spain"]]),
    ]


def test_the_months_before_leaving_are_each_leavers_own(call, monthly, months):
    course = records(call(monthly, "compare_groups", months_before=2, columns=["balance"])[1])
    leaves = months["churned"] & (months["month"].dt.year == 2025)
    expected = {-back: months.groupby("client_id")["balance"].shift(back)[leaves].mean() for back in (2, 1)}
    assert {row["month"]: row["group"] for row in course} == pytest.approx(expected)


def test_a_rise_is_traced_to_its_region_and_adds_up(call, monthly, months):
    found = call(monthly, "explain_change")[0]
    rows, (before, after) = records(found), (quarter(months, number) for number in (3, 4))
    assert [row["group"] for row in rows] == ["region = North", "everyone else"]
    assert rows[0]["after"] == pytest.approx(churn_rate(after[after["region"] == "North"]))
    assert sum(row["contribution"] for row in rows) == pytest.approx(churn_rate(after) - churn_rate(before))


def test_periods_of_unequal_length_are_annualised(call, monthly, months):
    found, whole, *_ = call(monthly, "explain_change", period="2025-Q4", against="2024")
    assert "annualised" in found.summary
    expected = [churn_rate(months[months["month"].dt.year == 2024]), 4 * churn_rate(quarter(months, 4))]
    assert whole.rows[0][1:3] == pytest.approx(expected)


def test_money_lost_and_money_held_can_change_too(call, monthly, months):
    balance = {"stat": "sum", "column": "balance"}
    lost = call(monthly, "explain_change", measure=balance | {"where": where("churned", "=", True)})[1]
    assert lost.rows[0][2] == pytest.approx(quarter(leavers_of_2025(months), 4)["balance"].sum())
    held = call(monthly, "explain_change", measure=balance)[1]
    assert held.rows[0][1:3] == pytest.approx(months.groupby("month")["balance"].sum().tolist()[-2:])


def test_a_cohorts_retention_equals_lifelines(call, monthly, months):
    lives = months.groupby("client_id").agg(
        start=("month", "min"), first=("tenure_months", "min"), last=("tenure_months", "max"), left=("churned", "max")
    )
    cohort = lives[(lives["first"] == 0) & (lives["start"].dt.year == 2024)]
    expected = KaplanMeierFitter().fit(cohort["last"], cohort["left"]).predict(12)
    table = {row["year joined"]: row["after_12"] for row in records(call(monthly, "survival_curve", cohort="year")[0])}
    assert table == {"before 2024": None, "2024": pytest.approx(expected), "2025": None}
    asked = call(monthly, "survival_curve", joined="2024", at=1, unit="years")[0]
    assert asked.summary.startswith(f"{expected:.1%} of clients who joined in 2024 are still here after 12 months")


def test_money_at_risk_covers_current_clients_and_money_lost_the_leavers(call, bank_workspace, monthly, months):
    current = bank_workspace.run().export().query("Exited == 0")
    expected = (current["churn_probability"] * current["Balance"]).groupby(current["Geography"]).sum()
    by_country, whole = call(bank_workspace, "value_at_risk", group={"column": "Geography"})
    assert {row["Geography"]: row["at_risk"] for row in records(by_country)} == pytest.approx(expected.to_dict())
    assert records(whole)[0]["leavers"] == pytest.approx(current["churn_probability"].sum())
    own = leavers_of_2025(months).query("relationship_manager == 'Ada Byron'")
    assert call(monthly, "value_at_risk", ADA, lead="lost")[0].rows[0][:2] == pytest.approx(
        [len(own), own["balance"].sum()]
    )


def test_flaws_are_counted_in_the_callers_rows(call, monthly, months):
    def flaws(*caller):
        return {
            (row["column"], row["problem"]): row["rows"] for row in records(call(monthly, "data_quality", *caller)[0])
        }

    own = months[months["relationship_manager"] == "Ada Byron"]
    assert flaws()["age", "impossible"] == (months["age"] == 212).sum()
    assert flaws(ADA) == {("income", "blank"): own["income"].isna().sum()}
    (blanks,) = call(monthly, "data_quality", columns=["income"], where=where("region", "=", "North"))[0].rows
    assert blanks[3] == months.query("region == 'North'")["income"].isna().sum()


def test_a_cut_in_churn_keeps_that_share_of_the_losses(call, bank_workspace, bank):
    lost = bank.query("Exited == 1")["Balance"]
    summary = call(bank_workspace, "value_at_risk", lead="lost", save_rate=0.1)[0].summary
    assert f"would keep about {round(len(lost) / 10, -1):.0f} of them and {lost.sum() / 1e7:.0f}M of balance" in summary


def test_a_date_can_be_the_figure(call, monthly, months):
    found = call(monthly, "query_clients", measures=[{"stat": "max", "column": "month"}])[0]
    assert f"{months['month'].max():%Y-%m-%d}" in found.summary


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("explain_change", {}, "a row per client and month"),
        ("compare_groups", {"months_before": 3}, "need a month column"),
        ("compare_groups", {"where": where("Age", ">", 91)}, "too little to compare"),
        ("compare_groups", {"columns": ["Surname"]}, "cannot be compared by Surname"),
        ("find_pockets", {"period": "2025"}, "does not say when"),
        ("find_pockets", {"where": where("Age", ">", 200)}, "no clients aged over 200"),
        ("survival_curve", {"cohort": "year"}, "when clients joined"),
        ("value_at_risk", {"value": "revenue"}, "no revenue column"),
        ("value_at_risk", {"value": "Geography"}, "holds no numbers"),
        ("value_at_risk", {"period": "2025"}, "starts from today"),
        ("data_quality", {"columns": ["Salry"]}, "no column"),
    ],
)
def test_what_cannot_be_answered_says_why(call, bank_workspace, tool, arguments, remedy):
    with pytest.raises(UserError, match=remedy):
        call(bank_workspace, tool, **arguments)


def adjusted_churn(call, workspace, label, column):
    found = call(
        workspace, "query_clients", measures=[{"stat": "mean", "column": label}], group_by=[{"column": column}]
    )[0]
    return [row["adjusted"] for row in records(found)], found


def test_a_sample_gives_nearly_the_adjusted_rates_of_all_rows(call, bank_workspace, monkeypatch):
    exact, _ = adjusted_churn(call, bank_workspace, "Exited", "Geography")
    monkeypatch.setattr(adjusting, "SAMPLE", 1500)
    sampled, found = adjusted_churn(call, bank_workspace, "Exited", "Geography")
    assert "on a sample of" in " ".join(found.notes)
    assert sampled == pytest.approx(exact, abs=0.02)


def test_what_closing_resets_does_not_explain_a_gap_away(call, monthly):
    adjusted, found = adjusted_churn(call, monthly, "churned", "region")
    assert adjusted == pytest.approx([row["figure_1"] for row in records(found)], abs=0.04)
