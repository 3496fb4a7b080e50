import itertools

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import restricted_mean_survival_time
from scipy import stats

from churn_engine.analysis import change, pockets
from churn_engine.analysis.association import adjusted_rates
from churn_engine.analysis.differences import compare_groups
from churn_engine.analysis.quality import data_quality
from churn_engine.analysis.rows import as_rows, draw
from churn_engine.analysis.rules import passes
from churn_engine.analysis.survival import log_rank, peak, spells, survival_curve
from churn_engine.analysis.value import lifetime_value, value_at_risk
from churn_engine.errors import UserError
from tests.analysis import planted
from tests.analysis.planted import PAIRS, POCKETS, Q3, Q4, overlap


def test_the_curve_on_telco_equals_lifelines(telco):
    table = telco.assign(left=telco["Churn"] == "Yes")
    found = survival_curve(table, "tenure", "left", group="PaymentMethod")
    oracle, steps = KaplanMeierFitter().fit(table["tenure"], table["left"]), found.overall.steps
    expected = np.column_stack([oracle.survival_function_, oracle.confidence_interval_])
    np.testing.assert_allclose(steps[["survival", "low", "high"]], expected, atol=1e-7)
    assert found.overall.mean_lifetime(72) == pytest.approx(restricted_mean_survival_time(oracle, 72), rel=1e-3)
    by_gender = multivariate_logrank_test(table["tenure"], table["gender"], table["left"])
    assert log_rank(survival_curve(table, "tenure", "left", group="gender")) == pytest.approx(by_gender.p_value)
    checks = table[table["PaymentMethod"] == "Electronic check"]
    median = KaplanMeierFitter().fit(checks["tenure"], checks["left"]).median_survival_time_
    assert found.groups["Electronic check"].median == median


def test_late_entry_equals_lifelines_though_closing_resets_tenure(months):
    seen = months.groupby("client_id").agg(
        first=("tenure_months", "min"), last=("tenure_months", "max"), left=("churned", "max")
    )
    reset = months.assign(tenure_months=months["tenure_months"].mask(months["churned"], 0))
    each = spells(reset[~reset["churned"] | reset.duplicated("client_id")], "churned", tenure="tenure_months")
    kept = seen[(seen["first"] < seen["last"]) | ~seen["left"]]
    oracle = KaplanMeierFitter().fit(kept["last"] + 1, kept["left"], entry=kept["first"] + 0.5)
    steps = survival_curve(each, "_exit", "_left", entry="_entry").overall.steps
    np.testing.assert_allclose(steps["survival"], oracle.predict(steps.index + 1))


def test_a_snapshot_has_a_peak_only_where_leaving_goes_with_tenure(bank, telco):
    flat = survival_curve(bank, "Tenure", "Exited").overall.hazard([*range(12)])
    early = survival_curve(telco.assign(left=telco["Churn"] == "Yes"), "tenure", "left").overall.hazard([0, 3, 12, 73])
    assert peak(flat) is None
    assert peak(early)["from"] == 0


@pytest.mark.parametrize("spell", ["{}", "C{:07d}", "BANK-{:06d}-EU", "é{}@a-long-domain.example"])
def test_any_kind_of_id_is_halved_evenly(spell):
    ids = as_rows(pd.DataFrame({"id": [spell.format(number) for number in range(5000)]}))
    draws = ids.get(f"SELECT {draw('id', 0)} AS draw")["draw"]
    assert stats.kstest(draws, "uniform").pvalue > 0.001
    assert abs(draws.autocorr()) < 0.05


def test_pockets_on_the_bank_share_no_client_and_ignore_the_order_of_rows(bank):
    table = bank.drop(columns=["RowNumber", "Surname"])
    found, shuffled = (pockets.find_pockets(own, "Exited", client="CustomerId").found for own in (table, table[::-1]))
    assert [pocket.rule for pocket in found] == [pocket.rule for pocket in shuffled]
    for one, other in itertools.combinations(found, 2):
        assert not (passes(one.rule, table) & passes(other.rule, table)).any()

    def quality(inside):
        return np.sqrt(inside.sum()) * (bank["Exited"][inside].mean() - bank["Exited"].mean())

    assert quality(passes(found[0].rule, table)) >= quality((bank["Age"] >= 46) & (bank["IsActiveMember"] == 0))


def test_a_pocket_is_found_in_a_sample_and_counted_in_all_rows(monkeypatch):
    monkeypatch.setattr(pockets, "SEARCHED_ROWS", 1000)
    table = planted.labelled(0, 20_000, POCKETS[0])
    first = pockets.find_pockets(table, "left").found[0]
    assert (first.rows, first.hits) == (POCKETS[0](table).sum(), table["left"][POCKETS[0](table)].sum())


def test_blanks_and_awkward_values_can_make_a_pocket():
    table = planted.labelled(1, 4000).rename(columns={"region": 'a "b"?'}).replace("North", "O'Neill ?")
    inside = table["income"].isna() & (table['a "b"?'] == "O'Neill ?")
    first = pockets.find_pockets(table.assign(left=table["left"] | inside), "left").found[0]
    assert (passes(first.rule, table) == inside).all()


def test_a_fall_in_one_groups_balance_is_found_and_the_parts_add_up(monkeypatch):
    monkeypatch.setattr(change, "SEARCHED_ROWS", 400)
    table = planted.history(1, 3000).query("month >= '2025-11'")
    table.loc[(table["month"] == "2025-12-01") & PAIRS[0](table), "balance"] *= 0.6
    for total, figure in ((True, "sum"), (False, "mean")):
        periods = ("2025-11", "2025-11"), ("2025-12", "2025-12")
        found = change.explain_change(table, "balance", *periods, ["region", "package", "age"], total=total, once=False)
        assert overlap(found.groups[0].rule, PAIRS[0], table) == 1
        expected = table.groupby("month")["balance"].agg(figure).diff().iloc[-1]
        assert sum(part.contribution for part in [*found.groups, found.rest]) == pytest.approx(expected)


def test_a_rise_for_everyone_names_no_group_and_a_yearly_one_is_the_season():
    broad = change.explain_change(
        planted.history(2, 3000, lambda _, month: 0.015 * (1 + (month >= 21))), "left", Q3, Q4
    )
    yearly = change.explain_change(planted.history(2, 3000, lambda _, m: 0.015 * (1 + (m % 12 >= 9))), "left", Q3, Q4)
    assert (broad.verdict, broad.groups, yearly.verdict, yearly.groups) == ("real", [], "season", [])


def test_a_difference_has_welchs_interval(bank):
    (age,) = compare_groups(bank, "Exited", ["Age"]).differences
    oracle = stats.ttest_ind(*(bank["Age"][bank["Exited"] == side] for side in (1, 0)), equal_var=False)
    assert age.interval == pytest.approx(tuple(oracle.confidence_interval()), abs=1e-3)


def test_a_forecast_is_carried_to_another_horizon_at_a_steady_hazard():
    table = pd.DataFrame({"p": [0.19, 0.75, None], "v": [100.0, 10.0, 1e6]})
    half = value_at_risk(table, "p", "v", horizons=0.5).whole
    assert half[["clients", "leavers", "at_risk"]].tolist() == pytest.approx([2, 0.6, 15])
    days = np.arange(0.5, 3650) / 365
    years = lifetime_value(table[:1], "p", "v", horizon_months=6).whole
    assert years["mean"] == pytest.approx(100 * (0.81 ** (2 * days)).sum() / 365, rel=1e-4)


def test_a_long_tail_is_no_flaw_but_a_slipped_digit_is():
    table = planted.clients(np.random.default_rng(0), 5000)
    table.loc[0, "balance"], table.loc[1:2, "age"] = 9e10, [-3, 999]
    flaws = data_quality(table, possible={"age": (0, 120)})
    assert [(flaw.column, flaw.kind, flaw.cells, flaw.example) for flaw in flaws] == [
        ("age", "impossible", 2, 999),
        ("income", "blank", table["income"].isna().sum(), None),
        ("balance", "outlier", 1, 9e10),
    ]


def test_a_notebooks_mistakes_are_named(months):
    with pytest.raises(UserError, match="no column 'gone'"):
        pockets.find_pockets(months, "gone")
    with pytest.raises(UserError, match="outside 0 to 1"):
        pockets.find_pockets(months, "balance")
    with pytest.raises(UserError, match="overlap"):
        change.explain_change(months, "churned", Q4, ("2025-12", "2025-12"))


@pytest.mark.parametrize(("column", "low", "high"), [("age", 41, 53), ("balance", 14_000, 32_000)])
def test_a_peak_in_the_middle_of_a_scale_is_a_difference(column, low, high):
    table = planted.labelled(0, 4000, lambda own: own[column].between(low, high)).iloc[:, 1:]
    first = compare_groups(table, "left").differences[0]
    inside = table[column].between(*first.trait.ends, inclusive="right")
    assert (first.column, first.is_real) == (column, True)
    assert inside.eq(table[column].between(low, high)).mean() > 0.85
    assert [first.others, first.group] == pytest.approx(inside.groupby(table["left"]).mean().tolist())


def test_a_number_that_restates_the_groups_is_not_held_equal():
    table = planted.labelled(0, 3000)
    joined = table["score"].rank(method="first")
    inputs = table[["age"]].assign(tenure=-joined + np.random.default_rng(0).normal(0, 60, len(table)))
    fit = adjusted_rates(table["left"], joined // 501, inputs)
    assert fit.inputs == ["age"]
    assert fit.rates.tolist() == pytest.approx(table["left"].groupby(joined // 501).mean().tolist(), abs=0.005)
