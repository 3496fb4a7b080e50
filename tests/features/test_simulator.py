import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import fisher_exact

from churn_engine.cascade.outflows import qualifying_outflows
from churn_engine.data.simulator.files import simulate, write_files
from churn_engine.data.simulator.lives import hidden_truth
from churn_engine.errors import UserError
from churn_engine.settings import CascadeSettings, Simulation


@pytest.fixture(scope="module")
def tables():
    return simulate()


@pytest.fixture(scope="module")
def with_truth(tables):
    return tables["clients"].merge(hidden_truth(Simulation()), how="outer", validate="1:1")


def test_those_still_clients_have_the_lowest_numbers_and_the_latest_month_has_leavers(tables):
    clients = tables["clients"]
    latest = clients[clients["month"] == clients["month"].max()]
    current = latest.query("churned == 0")
    assert (clients["client_id"].nunique(), clients["month"].nunique()) == (3000, 24)
    assert 2000 <= len(current) < len(latest) - 10
    assert current["client_id"].tolist() == [f"C{number:06d}" for number in range(1, len(current) + 1)]
    last_rows = clients.drop_duplicates("client_id", keep="last")
    assert last_rows["churned"].tolist() == [0] * len(current) + [1] * (3000 - len(current))
    assert clients["churned"].sum() == 3000 - len(current)
    assert clients.notna().all(axis=None)


def leaves_more(rows, group):
    """The one-sided p-value of a higher monthly churn rate in the group than in the other rows."""
    return fisher_exact(pd.crosstab(rows.eval(group), rows["churned"]), alternative="greater").pvalue


def test_a_fee_in_the_west_raises_churn_in_the_last_quarter_and_nowhere_else(tables):
    half_year, last_quarter = tables["clients"].query("month >= '2025-07-01'"), "month >= '2025-10-01'"
    assert leaves_more(half_year, last_quarter) < 0.001
    assert leaves_more(half_year.query("region == 'West'"), last_quarter) < 1e-6
    assert leaves_more(half_year.query("region != 'West'"), last_quarter) > 0.05
    fees = tables["transactions"].query("kind == 'fee' and amount == -15")
    payers = half_year.query(f"region == 'West' and {last_quarter}")
    assert sorted(fees["client_id"]) == sorted(payers["client_id"])
    assert fees["date"].min() >= pd.Timestamp("2025-10-01")


def test_the_early_peak_and_the_pocket_show_in_either_half_of_the_clients(tables):
    clients = tables["clients"]
    for _, half in clients.groupby(clients["client_id"].str[-1].astype(int) % 2):
        assert leaves_more(half, "2 <= tenure_months <= 6") < 1e-6
        last_year = half.query("month >= '2025-01-01'")
        assert leaves_more(last_year, "income_level == 'High' and product_count <= 2") < 1e-6


def test_about_one_client_month_in_twenty_fragments_and_many_for_the_first_time(tables):
    outflows = qualifying_outflows(tables["transactions"], CascadeSettings())
    snapshots = tables["clients"].query("month < '2025-10-01'")[["client_id", "month"]].reset_index(names="row")
    pairs = snapshots.merge(outflows)
    ahead = (pairs["date"] - (pairs["month"] + pd.offsets.MonthEnd(0))).dt.days
    fragmenting, sent_before = set(pairs["row"][ahead.between(1, 90)]), set(pairs["row"][ahead <= 0])
    assert 0.04 < len(fragmenting) / len(snapshots) < 0.06
    assert 0.25 < len(fragmenting - sent_before) / len(fragmenting) < 0.6
    assert (outflows["destination"].nunique(), outflows["product"].nunique()) == (27, 6)
    spelled = set(tables["transactions"].query("kind == 'transfer'")["institution"].fillna(""))
    assert {"Maple Direct", "MAPLE DIRECT", "Maple Direct Inc.", "Own bank", "Unknown", "N/A", ""} <= spelled


def test_the_tables_agree_with_each_other(tables):
    clients = tables["clients"].set_index(["client_id", "month"])

    def by_month(table):
        return table.groupby(["client_id", table["date"].dt.to_period("M").dt.start_time.rename("month")])

    totals = tables["balances"].groupby(["client_id", "month"])["balance"].sum()
    assert (totals - clients["total_balance"]).abs().max(skipna=False) < 0.011
    assert by_month(tables["activity"])["media_engagements"].sum().tolist() == clients["media_engagements"].tolist()
    chequing = tables["balances"].query("product == 'chequing'").set_index(["client_id", "month"])["balance"]
    flows = by_month(tables["transactions"].query("product == 'chequing'"))["amount"].sum()
    assert (chequing.groupby("client_id").diff() - flows).abs().max() < 0.011
    assert flows.index.isin(clients.index).all()


def test_hidden_causes_show_in_behaviour(tables, with_truth):
    assert with_truth.notna().all(axis=None)
    people = with_truth.groupby("client_id")[["literacy", "product_count", "churned"]].max()
    assert people["literacy"].corr(people["product_count"]) > 0.3
    assert people["literacy"].corr(people["churned"]) < -0.1
    assert 0.85 < people["literacy"].corr(tables["literacy"].set_index("client_id")["score"]) < 0.99
    content, unhappy = (rows[["sentiment_score", "churned"]].mean() for _, rows in with_truth.groupby("negative"))
    assert unhappy["sentiment_score"] < content["sentiment_score"] - 0.4
    assert unhappy["churned"] > 2 * content["churned"]
    calls = tables["calls"].assign(month=lambda calls: calls["date"].dt.to_period("M").dt.start_time)
    heard = calls.merge(with_truth, on=["client_id", "month"], suffixes=("", "_true"))
    assert 0.6 < (heard["emotion"] == heard["emotion_true"]).mean() < 0.9
    assert not {"literacy", "mood", "phase"} & {name for table in tables.values() for name in table}


def test_the_seed_fixes_the_bank():
    first, again, other = (simulate(50, 4, seed) for seed in (1, 1, 2))
    for name, table in first.items():
        assert_frame_equal(table, again[name])
        assert not table.equals(other[name])


def test_files_are_marked_and_never_replace_real_ones(cli, tmp_path):
    cli("demo", "--files", tmp_path / "demo", "--clients", 20, "--months", 3, "--seed", 7)
    assert json.loads((tmp_path / "demo/SIMULATED.json").read_text()) == {"clients": 20, "months": 3, "seed": 7}
    assert len(list((tmp_path / "demo").glob("*.csv"))) == 8
    write_files(tmp_path / "demo", clients=1, months=1)
    (tmp_path / "clients.csv").write_text("ours")
    with pytest.raises(UserError, match="not simulated"):
        write_files(tmp_path)
    assert (tmp_path / "clients.csv").read_text() == "ours"
    with pytest.raises(UserError, match="at least 1 client"):
        simulate(clients=0)
