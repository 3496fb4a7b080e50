"""Numbers, dates and blanks in their usual spellings."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from churn_engine.errors import UserError

QUICK = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def read(load):
    """The values of one column, written as given."""

    def column(cells, name="figure", sep=";", beside=None, **table):
        rows = {"client_id": [f"C{n:03d}" for n in range(len(cells))], "churned": np.arange(len(cells)) % 2}
        text = pd.DataFrame(rows | {name: cells} | (beside or {})).to_csv(index=False, sep=sep)
        return load(text, tables={"clients": table}).bank.clients[name]

    return column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,234.50", "($20.00)", "-$3", "$ -4"], [1234.5, -20, -3, -4]),
        (["1.234,50 €", "1.000 €", "7,5-"], [1234.5, 1000, -7.5]),
        (["1\u00a0234,5", "−2", "+3"], [1234.5, -2, 3]),
        (["CHF 1'234.50", "CHF 12"], [1234.5, 12]),
        (["₹12,34,567", "₹1,000"], [1234567, 1000]),
        (["5,441円", "1,200,000円"], [5441, 1200000]),
        (["12.5%", "7 %", "0"], [0.125, 0.07, 0]),
        (["100.00 DR", "50.00 CR"], [-100, 50]),
        (["1.5e3", "１２．５", "٤٢"], [1500, 12.5, 42]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["3", "N/A", "-", "null", "#DIV/0!", "unknown", " ", "inf"], [3] + [np.nan] * 7),
    ],
)
def test_numbers(read, cells, expected):
    np.testing.assert_array_equal(read(cells), expected)


@QUICK
@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=8),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    money=st.sampled_from(["{}", "${}", "{} €", "USD {}"]),
    negative=st.sampled_from(["-{}", "({})", "{}-"]),
)
def test_any_amount_survives_any_style(read, cents, marks, money, negative):
    plain = [money.format(f"{abs(c) / 100:,.2f}".translate(str.maketrans(",.", marks))) for c in cents]
    cells = [negative.format(text) if c < 0 else text for c, text in zip(cents, plain, strict=True)]
    assert read(cells).tolist() == [c / 100 for c in cents]


def test_thousands_or_decimals_is_decided_by_evidence_or_not_at_all(read):
    cells = ["1.234", "56.789"]
    with pytest.raises(UserError, match=r"column 'figure', '1.234'.*Set decimal.*\[tables.clients\]"):
        read(cells)
    assert read(cells, decimal=",").tolist() == [1234, 56789]
    assert read(cells, beside={"fee": ["0,5", "2"]}).tolist() == [1234, 56789]
    assert read(cells, beside={"fee": ["0.5", "2"]}).tolist() == [1.234, 56.789]
    assert read(cells, sep=",", beside={"products": ["1,2", "1,2,3"]}).tolist() == [1.234, 56.789]
    assert read(cells, sep=",").tolist() == [1.234, 56.789]


def test_many_words_among_numbers_are_reported_and_can_be_coded(load, clients):
    table = clients.assign(children=["0", "1", "2", "3+"] * 60)
    assert "read as text because of '3+'" in load(table).report.markdown()
    coded = load(table, tables={"clients": {"codes": {"children": {"3+": "3"}}}})
    assert coded.bank.clients["children"].tolist() == [0, 1, 2, 3] * 60


def test_figures_in_thousands_are_reported(load, clients):
    report = load(clients.assign(age=clients["age"].astype(str) + "k")).report
    assert "'age' was read as text ('18k'" in report.markdown()


def test_percentages_beside_plain_numbers_are_refused(read):
    with pytest.raises(UserError, match="mixes percentages"):
        read(["12%", "15"])


def test_a_stray_word_among_numbers_is_blank_and_reported(load, clients):
    loaded = load(clients.assign(balance=["ask Ben", *clients["balance"][1:]]))
    assert loaded.bank.clients["balance"].isna().tolist() == [True] + [False] * 239
    assert "'ask Ben'" in loaded.report.markdown()


@pytest.mark.parametrize(
    "cells", [["1", "2"] * 10 + ["3+"], ["007", "012"], ["None", "Gold"], ["NA", "EMEA"], ["1-5", "6-10"], ["X", "Y"]]
)
def test_categories_that_resemble_numbers_or_blanks_stay_as_spelled(read, cells):
    assert read(cells).tolist() == cells


@pytest.mark.parametrize(
    ("cells", "expected"), [(["TRUE", "false"], [True, False]), (["1.0", "0"], [1, 0]), (["Y", "N"], ["Y", "N"])]
)
def test_flags_keep_their_type(read, cells, expected):
    assert [(type(value), value) for value in read(cells).tolist()] == [(type(value), value) for value in expected]


@QUICK
@given(
    days=st.lists(st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)), min_size=1, max_size=6),
    style=st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y%m%d", "%d%b%Y"]
    ),
    time=st.sampled_from(["", " 23:59", " 1:05:00 PM", "T23:30:00-05:00"]),
)
def test_any_date_survives_any_style(read, days, style, time):
    days = [*days, datetime.date(2026, 1, 31)]
    assert read([day.strftime(style) + time for day in days], "opened").dt.date.tolist() == days


def test_month_names_in_other_languages(read):
    cells = ["1er févr. 2026", "3. März 2026", "4 de agosto de 2026", "05-dic-26", "6 juil. 2026", "7 juin 2026"]
    expected = ["2026-02-01", "2026-03-03", "2026-08-04", "2026-12-05", "2026-07-06", "2026-06-07"]
    assert read(cells, "opened").tolist() == list(map(pd.Timestamp, expected))


def test_a_spreadsheets_day_counts_are_dates_only_under_a_dates_name(read):
    assert read(["46053", "46054"], "start_date").tolist() == [pd.Timestamp("2026-01-31"), pd.Timestamp("2026-02-01")]
    assert read(["46053", "46054"], "salary").tolist() == [46053, 46054]


def test_day_or_month_first_is_decided_by_evidence_or_not_at_all(read):
    cells = ["03/04/2026", "05/04/2026"]
    with pytest.raises(UserError, match=r"column 'opened', '03/04/2026'.*Set date_format"):
        read(cells, "opened")
    with pytest.raises(UserError, match="day first or month first"):
        read(["13/04/2026", "04/13/2026"], "opened")
    assert read(cells, "opened", date_format="%m/%d/%Y").dt.month.tolist() == [3, 5]
    assert read(cells, "opened", beside={"renewal": ["30/04/2026", ""]}).dt.month.tolist() == [4, 4]
