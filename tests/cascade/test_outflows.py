import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from churn_engine.cascade.examples import outflows_between
from churn_engine.cascade.outflows import destinations, product_groups, qualifying_outflows, usual_spellings
from churn_engine.settings import CascadeSettings

SETTINGS = CascadeSettings(own_bank=("Home Bank",), institutions={"NB": "Northbridge Bank"}, products={"P7": "gic"})
START = pd.Timestamp("2024-01-01")


def transfers(**columns):
    return pd.DataFrame({"client_id": "a", "date": START, "amount": -10.0, "institution": "Rival", **columns})


@pytest.mark.parametrize("name", ["NORTHBRIDGE  BANK", " northbridge-bank ", "The Northbridge Bank, N.A.", "nb"])
def test_spellings_of_one_institution_agree(name):
    assert destinations(pd.Series([name]), SETTINGS).tolist() == ["Northbridge Bank"]


def test_different_institutions_stay_apart():
    names = ["Summit Bank", "Summit Invest", "AB", "SA", "Co-op Bank", "Bank 1", "Bank 2", "中国银行", "招商银行"]
    assert destinations(pd.Series(names), SETTINGS).nunique() == len(names)


@pytest.mark.parametrize(
    "name", [None, "", "  ", "-", "N/A", "UNKNOWN", "Not_Applicable", "Internal", "HOME BANK Ltd."]
)
def test_no_outside_institution_is_no_outflow(name):
    assert qualifying_outflows(transfers(institution=["Rival", name]), SETTINGS).index.tolist() == [0]


def test_only_outgoing_transfers_and_investments_count_however_small():
    table = transfers(
        amount=[-0.01, -5, 5, 0, -5, -5], kind=["transfer", "OFI Investments", "transfer", "transfer", "card", None]
    )
    assert qualifying_outflows(table, SETTINGS)["amount"].to_dict() == {0: 0.01, 1: 5}


def test_transfers_are_known_by_their_usual_names():
    kinds = ["FASTER PAYMENTS", "Standing-order", "Wire out", "Wireless bill", "SEPA Direct Debit", "Card payment"]
    assert qualifying_outflows(transfers(kind=kinds), SETTINGS).index.tolist() == [0, 1, 2]


def test_products_are_grouped():
    groups = {
        "Everyday Checking": "chequing",
        "HIGH-INTEREST SAVINGS": "savings",
        "mutual_funds": "mutual_funds",
        "Private Wealth": "wealth_management",
        "1-year GIC": "gic",
        "p7": "gic",
        "Cash ISA": "savings",
        "Stocks & Shares ISA": "mutual_funds",
        "Easy Saver": "savings",
        "Visa": "other",
        "Magic card": "other",
    }
    assert product_groups(pd.Series(list(groups)), SETTINGS).tolist() == list(groups.values())


def test_a_destination_is_shown_as_most_often_spelled():
    names = pd.Series(["CIBC", "CIBC", "cibc", "Rival", "NB", "Unknown", None])
    assert usual_spellings(names, SETTINGS) == {"Cibc": "CIBC"}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from("abz"), st.integers(0, 12), st.integers(1, 4), st.sampled_from("XY")), min_size=1
    )
)
def test_windows_agree_with_a_plain_filter(events):
    outflows = pd.DataFrame(events, columns=["client_id", "day", "amount", "destination"])
    outflows = outflows.assign(date=START + pd.to_timedelta(outflows["day"] + 0.5, unit="D"), product=None)
    spans = pd.DataFrame([(client, day) for client in "abc" for day in (0, 3, 8)], columns=["client_id", "day"])
    after = START + pd.to_timedelta(spans["day"], unit="D")

    labels = outflows_between(outflows, spans["client_id"], after, after + pd.Timedelta(days=4))

    for row, (client, day) in spans.iterrows():
        inside = outflows[(outflows["client_id"] == client) & outflows["day"].between(day + 1, day + 4)]
        assert labels.loc[row, ["outcome", "amount"]].tolist() == [len(inside) > 0, inside["amount"].sum()]
        if len(inside):
            assert labels.loc[row, "destination"] == inside.groupby("destination")["amount"].sum().idxmax()
