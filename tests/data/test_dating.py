"""Dates and ages count from the day that each delivery speaks of."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from churn_engine.data.load import load_like
from churn_engine.data.tables.dating import AS_OF, Earlier, as_of
from churn_engine.features.builder import FeatureBuilder

TODAY = pd.Timestamp("2025-06-30")
IDLE = np.arange(240) % 120


def days(counts):
    return pd.to_timedelta(counts, unit="D")


@pytest.fixture
def table(clients):
    return clients.assign(last_login=TODAY - days(IDLE), contract_end=TODAY + days(3 * IDLE - 20))


@pytest.fixture
def features_of(load, save, table):
    """The features of a delivery, under a build on `table`."""
    built = load(table)
    builder, earlier = FeatureBuilder.fit(built.bank, built.settings), Earlier(built.bank.clients)

    def features(rows):
        loaded = load_like(save(rows, "new.csv"), built.settings, built.bank.columns, earlier_dates=earlier)
        return builder.transform(loaded.bank)

    return features


@pytest.mark.parametrize("shift", [0, 365, -365])
def test_moving_every_date_changes_no_input(features_of, table, shift):
    moved = features_of(
        table.assign(**{name: own + days(shift) for name, own in table.select_dtypes("datetime").items()})
    )
    assert moved.values["last_login"].tolist() == IDLE.tolist()
    assert moved.values["contract_end"].tolist() == (3 * IDLE - 20).tolist()
    assert moved.described["contract_end"].title == "days until contract end"


def test_idle_clients_scored_alone_stay_idle(features_of, table):
    assert features_of(table[IDLE > 90]).values["last_login"].tolist() == IDLE[IDLE > 90].tolist()


@pytest.mark.parametrize("odd", ["2099-12-31", "9999-12-31", "2052-06-30", "2025-09-01", "1900-01-01"])
@pytest.mark.parametrize("cells", [1, 40])
def test_odd_cells_are_blank_and_move_no_one_else(features_of, table, odd, cells):
    rows = table.assign(last_login=[odd] * cells + table["last_login"].astype(str).tolist()[cells:])
    np.testing.assert_array_equal(features_of(rows).values["last_login"], [np.nan] * cells + IDLE[cells:].tolist())


@given(st.integers(1, 20_000), st.integers(0, 99))
def test_no_single_late_cell_moves_the_day(late, place):
    seen = pd.Series([*(TODAY - days(np.arange(500) % 100)), TODAY + days(late)]).sample(frac=1, random_state=place)
    assert set(as_of(seen, {"last_seen": seen}, None)) == {TODAY}


def test_a_spreadsheets_day_counts_are_dates(load, table):
    counts = (table["last_login"] - pd.Timestamp("1899-12-30")).dt.days
    assert load(table.assign(last_login=counts)).bank.clients["last_login"].equals(table["last_login"])


def test_a_stated_day_rules(features_of, table):
    stated = features_of(table.assign(**{"Extract Date": TODAY + days(10)}))
    assert stated.values["last_login"].tolist() == (IDLE + 10).tolist()


@pytest.mark.parametrize(
    ("name", "form"),
    [("DOB", "%d/%m/%Y"), ("date_of_birth", "%Y-%m-%d"), ("Geburtsdatum", "%d.%m.%y"), ("born", "%Y%m%d")],
)
def test_a_date_of_birth_gives_the_age(load, save, table, name, form):
    # Half have their birthday on the table's day, and half on the day after.
    born = [TODAY - pd.DateOffset(years=age + n % 2) + days(n % 2) for n, age in enumerate(table["age"])]
    rows = table.drop(columns="age").assign(**{name: pd.DatetimeIndex(born).strftime(form)})
    built = load(rows)
    assert built.bank.clients["age"].tolist() == table["age"].tolist()
    assert (built.bank.meaning("age").role, built.settings.columns[name].role) == ("input", "name")
    later = save(rows.assign(last_login=rows["last_login"] + days(365)), "new.csv")
    assert load_like(later, built.settings, built.bank.columns).bank.clients["age"].equals(table["age"] + 1)


def test_with_no_other_date_ages_count_from_the_files_month_and_later_rows_keep_that_day(load, save, clients):
    rows = clients.drop(columns=["age", "opened"]).assign(dob=[f"{2021 - age}-01-20" for age in clients["age"]])
    path = save(rows, "born.csv")
    os.utime(path, (pd.Timestamp("2021-03-15").timestamp(),) * 2)
    built = load(path)
    assert built.bank.clients["age"].tolist() == clients["age"].tolist()
    earlier = Earlier(built.bank.clients[Earlier.columns(built.bank.columns)])
    again = load_like(save(rows, "again.csv"), built.settings, built.bank.columns, earlier_dates=earlier)
    assert again.bank.clients["age"].tolist() == clients["age"].tolist()


def test_with_months_the_age_is_that_of_each_month(load, clients):
    rows = clients.drop(columns="age").assign(birth_year=1900 + clients["age"])
    bank = load(pd.concat([rows.assign(month="2026-01", churned=0), rows.assign(month="2026-12")])).bank
    assert bank.clients["age"].tolist() == [age for year in rows["birth_year"] for age in (2025 - year, 2026 - year)]
    assert AS_OF not in bank.clients
