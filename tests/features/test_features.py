from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal, assert_series_equal

from churn_engine.data.bank import Bank
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import simulate, write_files
from churn_engine.data.simulator.people import INSTITUTIONS
from churn_engine.errors import UserError
from churn_engine.features import history
from churn_engine.features.builder import FeatureBuilder
from churn_engine.schema import Column
from churn_engine.settings import Settings


def features_of(bank):
    return FeatureBuilder.fit(bank, Settings()).transform(bank)


def keyed(features):
    return features.values.set_axis(pd.MultiIndex.from_frame(features.keys))


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    write_files(folder, clients=300, months=15, seed=3)
    return load_bank(folder, Settings()).bank


@pytest.fixture(scope="module")
def builder(bank):
    return FeatureBuilder.fit(bank, Settings())


@pytest.fixture(scope="module")
def built(bank, builder):
    return keyed(builder.transform(bank))


def with_other_future(table, cut, rng):
    """Every value dated after the cut is drawn again from the whole column, and some of those rows go."""
    time = "date" if "date" in table else "month"
    later, changed = (table[time] > cut).to_numpy(), table.copy()
    for name in table.columns.difference(["client_id", time]):
        changed[name] = table[name].where(~later, table[name].take(rng.permutation(len(table))).set_axis(table.index))
    return changed[~later | (rng.random(len(table)) < 0.7)]


@settings(max_examples=8, phases=[Phase.generate])
@given(months_back=st.integers(1, 14), seed=st.integers(0, 99), running_balance=st.booleans())
def test_nothing_after_a_date_changes_a_feature_up_to_it(bank, months_back, seed, running_balance):
    if running_balance:
        ledger = bank.transactions.groupby(["client_id", "product"])["amount"].cumsum()
        bank = replace(bank, balances=None, transactions=bank.transactions.assign(balance=ledger))
    builder, rng = FeatureBuilder.fit(bank, Settings()), np.random.default_rng(seed)
    cut = bank.last_date - pd.offsets.MonthEnd(months_back)
    changed = replace(bank, **{name: with_other_future(table, cut, rng) for name, table in bank.tables.items()})
    before, after = keyed(builder.transform(bank)), keyed(builder.transform(changed))
    assert_frame_equal(after.query("month <= @cut"), before.query("month <= @cut"), check_exact=True)
    assert not after.equals(before.loc[after.index])


def plain_features(bank, client, month):
    """A sample of every family, for one snapshot, by filtering rows."""
    day = month + pd.offsets.MonthEnd(0)
    own = bank.transactions.query("client_id == @client and date <= @day").assign(age=lambda t: (day - t.date).dt.days)
    names = {name.lower(): name for name in INSTITUTIONS}
    own["to"] = own["institution"].str.lower().str.strip().str.removesuffix(" inc.").map(names)
    sent = own[own["to"].notna() & (own["amount"] < 0)].assign(amount=lambda t: -t["amount"])
    quarter, year = sent[sent["age"] < 90], sent[sent["age"] < 365]
    balances = bank.balances.query("client_id == @client")
    total = balances.groupby("month")["balance"].sum()
    earlier = month - pd.DateOffset(months=3)
    rows = bank.clients.query("client_id == @client").set_index("month")
    calls = bank.calls.query("client_id == @client and date <= @day")
    rate = bank.context.set_index("month")["policy_rate"]
    return {
        "outflow_count_90d": len(quarter),
        "outflow_amount_365d": year["amount"].sum(),
        "outflow_largest_365d": year["amount"].max(),
        "outflow_days_since": sent["age"].min(),
        "outflow_destinations_365d": year["to"].nunique(),
        "outflow_amount_lag1": sent.query("30 <= age < 60")["amount"].sum(),
        "outflow_acceleration_90d": quarter["amount"].sum() - sent.query("90 <= age < 180")["amount"].sum(),
        "outflow_amount_365d_to:Northbridge Bank": year.query("to == 'Northbridge Bank'")["amount"].sum(),
        "outflow_days_since_from:savings": sent.query("product == 'savings'")["age"].min(),
        "top_destination_90d": quarter.groupby("to")["amount"].sum().idxmax() if len(quarter) else np.nan,
        "last_product": sent.sort_values(["date", "amount"])["product"].iloc[-1] if len(sent) else np.nan,
        "inflow_count_365d": len(own[own["to"].notna()].query("amount > 0 and age < 365")),
        "debit_amount_30d": -own.query("amount < 0 and age < 30")["amount"].sum(),
        "count_90d_of:fee": len(own.query("kind == 'fee' and age < 90")),
        "days_since_first_transaction": own["age"].max(),
        "balance": total[month],
        "balance_change_3m": total[month] - total.get(earlier, np.nan),
        "balance_in:savings": balances.query("month == @month and product == 'savings'")["balance"].sum(),
        "sentiment_score_mean_3m": rows.query("@earlier < month <= @month")["sentiment_score"].mean(),
        "ad_clicked_change_3m": rows["ad_clicked"][month] - rows["ad_clicked"].get(earlier, np.nan),
        "call_days_since": (day - calls["date"]).dt.days.min(),
        "market_policy_rate_change_3m": rate[month] - rate.get(earlier, np.nan),
    }


def test_values_match_plain_pandas(bank, built):
    senders = built[built["outflow_count_365d"] > 1].sample(25, random_state=0)
    for (client, month), row in pd.concat([senders, built.sample(15, random_state=0)]).iterrows():
        expected = plain_features(bank, client, month)
        assert_series_equal(row[list(expected)], pd.Series(expected, dtype=object), check_names=False, rtol=1e-6)


def test_a_client_alone_or_in_any_partition_gets_the_same_rows(bank, builder, built, monkeypatch):
    ids = [built["outflow_count_365d"].idxmax()[0], "C000001", "C000300"]
    for chosen in ([], ids[:1], ids[2:], ids):
        alone = keyed(builder.transform(bank.only(chosen)))
        assert_frame_equal(alone, built.query("client_id in @chosen"), check_exact=True, check_index_type=False)
    monkeypatch.setattr(history, "PARTITION_CLIENTS", 75)
    assert_frame_equal(keyed(builder.transform(bank)), built, check_exact=True)


def test_some_rows_get_the_values_that_they_have_in_the_whole(bank, builder, built):
    late = (bank.clients["month"] >= "2025-11-01") & (bank.clients["client_id"] > "C000100")
    assert_frame_equal(keyed(builder.transform(bank, bank.clients[late])), built[late.to_numpy()], check_exact=True)


def test_text_as_categories_gives_the_same_features(bank, built):
    for kind in ("category", "str"):
        tables = {name: bank.tables[name] for name in ("transactions", "activity", "balances")}
        typed = {n: t.astype(dict.fromkeys(t.select_dtypes(["str", "category"]), kind)) for n, t in tables.items()}
        assert_frame_equal(keyed(features_of(replace(bank, **typed))), built, check_exact=True)


def test_a_saved_builder_gives_the_same_features(bank, builder, built, tmp_path):
    builder.save(tmp_path)
    features = FeatureBuilder.load(tmp_path).transform(bank)
    assert_frame_equal(keyed(features), built, check_exact=True)
    assert list(features.described) == list(features.values)
    assert len({feature.title for feature in features.described.values()}) == len(features.described) > 250
    assert {str(dtype) for dtype in features.values.dtypes} == {"float32", "category"}
    assert features.described["sentiment_score_mean_3m"].column == "sentiment_score"
    assert not {"gender", "churned", "relationship_manager"} & {f.column for f in features.described.values()}


def test_the_order_of_rows_and_columns_changes_nothing(read):
    tables = simulate(clients=80, months=5)
    shuffled = {name: table.sample(frac=1, random_state=1).iloc[:, ::-1] for name, table in tables.items()}
    assert_frame_equal(keyed(features_of(read(**shuffled))), keyed(features_of(read(**tables))), check_exact=True)


def test_new_data_must_have_what_training_had(bank, builder):
    with pytest.raises(UserError, match="trained with a balances table"):
        builder.transform(replace(bank, balances=None))
    with pytest.raises(UserError, match="kind in the transactions table"):
        builder.transform(replace(bank, transactions=bank.transactions.drop(columns="kind")))


def test_one_table_keeps_its_names_and_blanks_what_training_never_saw():
    kinds = {"plan": "category", "joined": "date", "paperless": "flag", "spend": "number"}
    columns = tuple(Column(name=n, kind=kind, role="input", title=n, yes=("Yes",)) for n, kind in kinds.items())
    rows = pd.DataFrame(
        {
            "client_id": ["a", "b", "c"],
            "plan": ["Gold", "Basic", "New"],
            "joined": pd.to_datetime(["2024-01-31", "2024-01-01", None]),
            "paperless": ["Yes", "No", None],
            "spend": [1.5, None, 1e300],
        }
    )
    values = FeatureBuilder.fit(Bank(rows[:2], columns), Settings()).transform(Bank(rows, columns)).values
    expected = {
        "joined": np.float32([0, 30, np.nan]),
        "paperless": np.float32([1, 0, np.nan]),
        "plan": pd.Categorical(["Gold", "Basic", None]),
        "spend": np.float32([1.5, np.nan, np.finfo(np.float32).max]),
    }
    assert_frame_equal(values, pd.DataFrame(expected))


LEDGER = pd.DataFrame(
    [
        ("a", "2024-01-10", 1000, None, 1000),
        ("a", "2024-01-31", 500, None, 1500),
        ("a", "2024-01-31", -200, "Elm Bank", 1300),
        ("a", "2024-01-31", -50, None, 1250),
        ("a", "2024-03-05", -250, "ELM BANK", 1000),
        ("a", "2024-03-05", 250, None, 1250),
        ("b", "2024-03-12", 70, None, 70),
    ],
    columns=["client_id", "date", "amount", "institution", "balance"],
)
OWNERS = pd.DataFrame({"client_id": ["a", "b", "c"], "age": [30, 40, 50]})


def test_clients_without_months_are_seen_from_their_first_transaction_to_the_last_date(read):
    bank = read(clients=OWNERS, transactions=LEDGER)
    builder = FeatureBuilder.fit(bank, Settings())
    features = builder.transform(bank)
    values = keyed(features)
    assert [(client, month.month) for client, month in values.index] == [
        ("a", 1),
        ("a", 2),
        ("a", 3),
        ("b", 3),
        ("c", 3),
    ]
    np.testing.assert_equal(values["age"].to_numpy(), [30, 30, 30, 40, 50])
    np.testing.assert_equal(values["balance"].to_numpy(), [1250, 1250, 1250, 70, np.nan])
    np.testing.assert_equal(values["days_since_first_transaction"].to_numpy(), [21, 50, 62, 0, np.nan])
    np.testing.assert_equal(values["outflow_amount_90d_to:Elm Bank"].to_numpy(), [200, 200, 450, 0, 0])
    assert list(features.only(lambda feature: not feature.history).values) == ["age"]
    assert_frame_equal(keyed(builder.transform(bank.only(["a"]))), values[:3])


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from(["savings", "chequing"]), st.integers(-90_000, 90_000)),
        min_size=1,
        max_size=25,
    )
)
def test_a_running_balance_closes_on_the_last_transaction_whatever_the_order(entries):
    opening = [(-1, "savings", 500_000), (-1, "chequing", 100_000)]
    ledger = pd.DataFrame(opening + entries, columns=["day", "product", "cents"]).sort_values("day", kind="stable")
    ledger = ledger.assign(
        client_id="a",
        date=pd.Timestamp("2024-05-20") + pd.to_timedelta(ledger["day"], "D"),
        amount=ledger["cents"] / 100,
        balance=ledger.groupby("product")["cents"].cumsum() / 100,
    )
    values = features_of(Bank(OWNERS[:1], (), transactions=ledger.sample(frac=1, random_state=0))).values.iloc[0]
    assert values["balance"] == pytest.approx(ledger["amount"].sum(), abs=0.005)
    assert values["balance_in:savings"] == pytest.approx(
        ledger.query("product == 'savings'")["amount"].sum(), abs=0.005
    )


def test_a_mistyped_year_is_refused(read):
    ledger = LEDGER.replace("2024-03-12", "2204-03-12")
    with pytest.raises(UserError, match="dated 2204-03-12 or later"):
        features_of(read(clients=OWNERS, transactions=ledger))


def test_daily_signals_count_where_the_clients_table_lacks_them(read):
    activity = pd.DataFrame(
        {"client_id": "a", "date": ["2024-01-01", "2024-01-20", "2024-01-30", "2024-02-01"], "Sentiment": [9, 2, -1, 7]}
    )
    features = features_of(read(clients=OWNERS, transactions=LEDGER, activity=activity))
    january = features.values.iloc[0]
    assert january[["sentiment_mean_7d", "sentiment_mean_30d", "sentiment_total_90d"]].tolist() == [-1, 0.5, 10]
    assert features.described["sentiment_mean_30d"].domain == "media"


def test_a_users_column_keeps_its_name_when_a_feature_has_it_too(read):
    values = features_of(read(clients=OWNERS.assign(balance=[5.5, 6.5, 9.5]), transactions=LEDGER)).values
    assert values.loc[0, ["balance", "balance_"]].tolist() == [5.5, 1250]
