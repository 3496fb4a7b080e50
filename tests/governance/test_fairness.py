import pytest

from churn_engine.errors import UserError

UNTESTED = "could not be tested"


def test_each_groups_rates_agree_with_pandas(call, records, bank_workspace):
    rows = bank_workspace.run().export()
    overview, by_country = map(records, call(bank_workspace, "fairness_report", columns=["Geography"]))
    flagged = rows.groupby("Geography")["churn_predicted"].mean()
    by_outcome = rows.groupby(["Exited", "Geography"])["churn_predicted"].mean()
    for country, found in by_country.items():
        own = rows[rows["Geography"] == country]
        expected = [len(own), flagged[country], 1 - by_outcome[1][country], by_outcome[0][country]]
        assert [found[name] for name in ("rows", "flag rate", "missed leavers", "false alarms")] == pytest.approx(
            expected
        )
        assert [found["observed"], found["predicted"]] == pytest.approx(
            own[["Exited", "churn_probability"]].mean().tolist()
        )
    widest = [by_outcome[side].max() - by_outcome[side].min() for side in (1, 0)]
    assert list(overview["geography"].values())[3:] == pytest.approx([flagged.min() / flagged.max(), *widest])


def test_it_says_which_attributes_are_inputs_and_finds_the_gap_by_age(call, records, bank_workspace):
    found = records(call(bank_workspace, "fairness_report")[0])
    assert (found["gender"]["model input"], found["age"]["model input"]) == (False, True)
    assert found["age"]["status"] == "gap found"


def test_what_the_data_lacks_is_listed_as_untested(call, records, small_workspace):
    overview, *_, proxies = call(small_workspace, "fairness_report")
    assert records(overview)["gender"]["status"] == UNTESTED
    assert f"gender and income {UNTESTED}" in overview.summary
    assert [row[1] for row in proxies.rows] == [UNTESTED, UNTESTED]


@pytest.mark.parametrize("model", ["churn", "outflow"])
def test_a_small_test_clears_no_one(call, demo_workspace, model):
    _, by_region = call(demo_workspace, "fairness_report", model=model, columns=["region"])
    assert "no clear gap" not in {row[1] for row in by_region.rows}


def test_literacy_and_voice_are_tested_against_age(call, records, demo_workspace):
    rows = demo_workspace.run().export()
    links = records(call(demo_workspace, "fairness_report", columns=["age"])[-2])
    negative = rows["voice_emotion"].map({"negative": 1, "positive": 0})
    for name, signal in {"literacy score": rows["literacy_score"], "negative call": negative}.items():
        assert links[name]["correlation"] == pytest.approx(signal.corr(rows["age"], method="spearman"))
        assert links[name]["clients"] == signal.count()


@pytest.mark.parametrize("column", ["Exited", "Surname", "Religion"])
def test_a_column_that_makes_no_groups_is_refused(call, bank_workspace, column):
    with pytest.raises(UserError, match=column):
        call(bank_workspace, "fairness_report", columns=[column])


def test_an_age_group_stands_for_age(call, records, telco_workspace):
    found = records(call(telco_workspace, "fairness_report")[0])
    assert "age" not in found and found["senior citizen"]["status"] != UNTESTED
