"""Columns that closing an account changes, the bank's own name, and attributes under other names."""

import numpy as np
import pandas as pd
import pytest

from churn_engine.data.simulator.files import simulate
from churn_engine.errors import UserError
from churn_engine.tiers.literacy.survey import Scale, answers_of, surveyed_scores

SIZE = 1500
RANDOM = np.random.default_rng(3)
GONE, NOISE = RANDOM.random(SIZE) < 0.2, RANDOM.random(SIZE)
FUNDS = np.where(RANDOM.random(SIZE) < 0.4, 0, RANDOM.lognormal(10, 1, SIZE).round(2))
IDLE = RANDOM.exponential(40, SIZE).round()
CLOSED = {
    "Balance": np.where(GONE, 0, FUNDS),
    "savings": np.where(GONE & (NOISE < 0.9), 0, FUNDS),
    "avg_balance": np.where(GONE & (NOISE < 0.78), 0, FUNDS),
    "funds": np.where(np.where(GONE, 0.4, 0.03) > NOISE, 0, FUNDS + 500 + IDLE),
    "x5": np.where(np.where(GONE, 0.6, 0.02) > NOISE, np.nan, FUNDS + IDLE + 500),
    "x6": np.where(np.where(GONE, 0.6, 0.02) > NOISE, None, np.where(IDLE % 2, "Ann", "Bob")),
    "x7": np.where(GONE, NOISE.round(2), FUNDS),
    "x8": np.where(GONE, np.nan, np.where(FUNDS, FUNDS, np.nan)),
    "x9": np.where(GONE, -1, np.where(FUNDS, FUNDS, -1)),
    "products": np.where(GONE & (NOISE < 0.4), 0, 1 + IDLE % 3),
    "is_active": np.where(GONE | (NOISE < 0.5), "No", "Yes"),
    "dormant": (GONE | (NOISE < 0.3)).astype(int),
    "tier": np.where(GONE | (NOISE < 0.4), "Basic", "Plus"),
    "card": np.where(GONE | (NOISE < 0.6), "None", np.where(IDLE % 2, "Gold", "Blue")),
    "last_login": pd.Timestamp("2026-01-01") - pd.to_timedelta(IDLE + 35 * GONE, unit="D"),
    "score": GONE + 1.55 * NOISE,
}
HONEST = {
    "deposits": np.where(GONE & (NOISE < 0.5), 0, FUNDS),
    "assets": np.maximum(RANDOM.normal(np.where(GONE, 300, 1500), 1000), 0).round(2),
    "two_year_contract": (np.where(GONE, 0.03, 0.33) > NOISE).astype(int),
    "contract": np.where(GONE | (NOISE < 0.5), "Monthly", "Yearly"),
    "spend_90d": np.where(GONE & (NOISE < 0.85), 0, FUNDS),
    "has_award": (~GONE & (NOISE < 0.03)).astype(int),
    "days_since_visit": IDLE * (1 + 2 * GONE),
}


def with_columns(columns):
    return pd.DataFrame({"client_id": range(SIZE), "churned": GONE, **columns})


def test_what_closing_resets_or_stops_is_left_out_and_strong_inputs_are_not(load):
    loaded = load(with_columns(CLOSED | HONEST))
    assert set(loaded.report.leaking) == set(CLOSED)
    assert {column.name for column in loaded.bank.with_role("input")} == set(HONEST)
    assert "closing an account resets it" in loaded.bank.meaning("balance").note


def test_the_setting_in_the_warning_brings_a_column_back(load):
    table = with_columns({"Balance": CLOSED["Balance"]})
    assert 'role = "input" under [columns."Balance"]' in load(table).report.table("clients").warnings[0]
    assert load(table, columns={"Balance": {"role": "input"}}).bank.meaning("balance").role == "input"


@pytest.fixture(scope="module")
def transfers():
    rows = simulate(150, 8)["transactions"].dropna(subset="institution")
    return rows.assign(institution=rows["institution"].replace({"Own bank": "Royal Crest Bank"}))


def test_the_own_bank_is_told_by_money_that_comes_back(load, save, transfers):
    assert load(save(transfers, "transactions.csv")).settings.cascade.own_bank == ("Royal Crest Bank",)
    others = transfers[transfers["institution"] != "Royal Crest Bank"]
    assert load(save(others, "transactions.csv")).settings.cascade.own_bank == ()


def test_a_destination_that_nearly_everyone_uses_is_asked_about(load, save, transfers):
    path = save(transfers[transfers["amount"] < 0], "transactions.csv")
    with pytest.raises(UserError, match=r'may be this bank.*own_bank = \["Royal Crest Bank"\]'):
        load(path)
    assert load(path, cascade={"own_bank": ["Home Bank"]}).settings.cascade.own_bank == ("Home Bank",)


def test_ages_are_found_under_other_names_and_those_of_things_are_not(load):
    ages = {"polholder_age": 18 + IDLE % 60, "policy_age": 18 + IDLE % 9, "vehicl_age": IDLE % 19}
    bank = load(with_columns(ages | {"SeniorCitizen": IDLE % 2, "polholder_gender": np.where(IDLE % 2, "M", "F")})).bank
    assert {column.name: column.meaning for column in bank.columns if column.meaning} == {
        "polholder_age": "age",
        "SeniorCitizen": "age_group",
        "polholder_gender": "gender",
    }


def test_a_dated_literacy_answer_beats_an_undated_one():
    survey = pd.DataFrame({"client_id": ["a", "a", "b"], "date": pd.to_datetime(["2025-01-05", None, None])})
    answers = answers_of(survey.assign(score=[0.2, 0.9, 0.5]), Scale(low=0, high=1))
    keys = pd.DataFrame({"client_id": ["a", "b"], "month": pd.Timestamp("2025-06-01")})
    assert surveyed_scores(answers, keys).tolist() == [0.2, 0.5]
