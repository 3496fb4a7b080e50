import numpy as np
import pandas as pd
import pytest

from churn_engine import pipeline
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import simulate, write_files
from churn_engine.errors import UserError
from churn_engine.evaluation.splits import churn_outcome
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings
from tests.extract import warehouse
from tests.extract.warehouse import END


def leavers(clients):
    left = clients[clients["churned"] == 1]
    return dict(zip(left["client_id"], left["month"].dt.strftime("%Y-%m"), strict=True))


def outcomes(bank, horizon):
    inputs = pipeline.unscored(bank, FeatureBuilder(inputs=(), history=None))
    return inputs.clients[["client_id", "month"]].assign(outcome=churn_outcome(inputs, horizon))


@pytest.mark.parametrize("layout", warehouse.LAYOUTS)
def test_every_layout_gives_the_true_leavers_and_months(layout, truth, load, tmp_path):
    tables, left = truth
    loaded = load(layout(tmp_path / "files", tables))
    assert leavers(loaded.bank.clients) == left
    assert loaded.report.unread_files == []
    counts = loaded.report.leaving.counts
    assert (counts["Still clients"], counts["Left during the history"]) == (120 - len(left), len(left))
    if layout not in warehouse.WITHOUT_LEDGER:
        assert loaded.bank.transactions["amount"].sum() == pytest.approx(tables["transactions"]["amount"].sum())
        assert set(loaded.bank.transactions["institution"].dropna()) == {"Monzo"}


def test_age_tenure_and_products_are_as_of_each_month_and_the_last_months_are_censored(tables, truth, load):
    bank = load(tables).bank
    rows = bank.clients[bank.clients["churned"] == 0].merge(
        tables["customers"], "left", "customer_id", suffixes=("_", "")
    )
    ends = rows["month"] + pd.offsets.MonthEnd(0)
    ages = [
        len(pd.date_range(born, end, freq=pd.DateOffset(years=1))) - 1
        for born, end in zip(rows["date_of_birth"][::40], ends[::40], strict=True)
    ]
    assert rows["age"][::40].tolist() == ages
    tenure = rows["month"].dt.to_period("M").astype(int) - rows["open_date"].dt.to_period("M").astype(int)
    assert rows["tenure_months"].tolist() == tenure.tolist()
    has_second = (rows["client_id"].str[1:].astype(int) % 3 == 0) & (rows["open_date"] + pd.Timedelta(days=45) > ends)
    assert rows["product_count"].tolist() == (1 + has_second).tolist()
    known = outcomes(bank, 6).dropna()
    assert known["month"].max() == pd.Timestamp("2024-12-01")
    due = (known["month"] + pd.DateOffset(months=6)).dt.strftime("%Y-%m")
    assert known["outcome"].tolist() == (known["client_id"].map(truth[1]).fillna("9999") <= due).tolist()


def test_todays_values_describe_only_the_latest_month(tables, load):
    bank = load(tables).bank
    assert not {"balance", "total_balance", "status", "close_date"} & {c.name for c in bank.with_role("input")}
    worth = bank.clients.groupby("month")[bank.meaning("balance").name].sum()
    assert worth.iloc[:-1].eq(0).all()
    assert worth.iloc[-1] == pytest.approx(tables["customers"]["balance"].sum())


@pytest.mark.parametrize(("seed", "extract"), [(0, {}), (1, {"left_by": "accounts"}), (2, {"inactive_months": 2})])
def test_nothing_after_a_date_changes_a_feature_before_it(seed, extract, tables, load):
    """Both extracts are read from scratch: one that ends on the day, and one with a future and another today."""
    rng = np.random.default_rng(seed)
    day = warehouse.MONTHS[rng.integers(8, 15)].end_time.normalize()
    tables["logins"] = tables["transactions"][["customer_id", "date"]].sample(900, random_state=seed).assign(minutes=3)
    ledger = tables["transactions"].sample(frac=0.5, random_state=seed)
    tables["transactions"] = pd.concat([ledger, ledger[ledger["date"] == END].head(1).assign(date=day)])
    tables["customers"] = tables["customers"].assign(
        products=rng.integers(1, 5, 120), active=rng.choice(["Y", "N"], 120)
    )
    del tables["complaints"]
    then = warehouse.as_of(tables, day)
    for name, column in (
        ("customers", "balance"),
        ("customers", "products"),
        ("customers", "active"),
        ("accounts", "balance"),
    ):
        then[name] = then[name].assign(**{column: rng.permutation(then[name][column])})
    early, late = (load(files, extract=extract) for files in (then, tables))
    builder = FeatureBuilder.fit(late.bank, late.settings)
    before, after = (builder.transform(own.bank) for own in (early, late))
    assert {"logins_count", "salary_stopped", "product_count"} <= set(before.values)
    is_past = (after.keys["month"] <= day).to_numpy()
    pd.testing.assert_frame_equal(before.keys, after.keys[is_past].reset_index(drop=True))
    pd.testing.assert_frame_equal(before.values, after.values[is_past].reset_index(drop=True))


def test_silence_makes_leavers_who_may_come_back(load, tmp_path):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(547, size=900), unit="D")
    orders = pd.DataFrame({"customer_id": rng.integers(150, size=900).astype(str), "order_date": days, "price": 9.5})
    loaded = load(warehouse.write(tmp_path, {"sales": orders}) / "sales.csv", extract={"inactive_months": 3})
    assert loaded.settings.triad.horizon_months == 3
    active = set(zip(orders["customer_id"], days.to_period("M"), strict=True))
    expected = {
        (client, month.start_time): float(not any((client, month + ahead) in active for ahead in (1, 2, 3)))
        for client in set(orders["customer_id"])
        for month in warehouse.MONTHS[:-3]
        if any((client, month - ago) in active for ago in (0, 1, 2))
    }
    assert outcomes(loaded.bank, 3).dropna().set_index(["client_id", "month"])["outcome"].to_dict() == expected
    current = orders["customer_id"][days >= "2025-04-01"].nunique()
    assert loaded.report.leaving.counts["Still clients"] == current


def test_a_fee_is_no_activity(tables, load):
    ledger = tables["transactions"]
    stayer = ledger["customer_id"][ledger["date"] == END].iloc[0]
    is_silent = (ledger["customer_id"] == stayer) & (ledger["date"] >= "2025-03-01") & (ledger["amount"] != -1)
    assert (
        leavers(load({"transactions": ledger[~is_silent]}, extract={"inactive_months": 3}).bank.clients)[stayer]
        == "2025-05"
    )


def test_two_closing_dates_name_the_choice(tables, truth, load):
    customers = tables["customers"]
    files = {"customers": customers.assign(cancellation_date=customers["close_date"] - pd.Timedelta(days=40))}
    with pytest.raises(UserError, match=r"'cancellation_date', 'close_date' could each be the closing date.*--target"):
        load(files)
    assert leavers(load(files, target="close_date").bank.clients) == truth[1]


def test_clients_and_accounts_that_disagree_name_the_choice(tables, truth, load):
    customers = tables["customers"].drop(columns="status")
    files = {"customers": customers.assign(close_date=customers["close_date"][::2]), "accounts": tables["accounts"]}
    with pytest.raises(UserError, match='left_by = "closing date" or "accounts"'):
        load(files)
    assert leavers(load(files, extract={"left_by": "accounts"}).bank.clients) == truth[1]


def test_a_status_without_dates_gives_a_label_without_months(tables, truth, load):
    accounts = tables["accounts"]
    accounts = accounts[["account_id", "customer_id"]].assign(
        status=np.where(accounts["close_date"].isna(), "Dormant", "Closed")
    )
    clients = load({"customers": tables["customers"][["customer_id", "region"]], "accounts": accounts}).bank.clients
    assert set(clients["client_id"][clients["churned"] == 1]) == set(truth[1])


def test_the_simulated_bank_has_the_same_leavers_in_raw_form(tmp_path):
    write_files(tmp_path, 150, 8, raw=True)
    (tmp_path / "complaints.csv").unlink()
    tidy, raw = simulate(150, 8)["clients"], load_bank(tmp_path, Settings()).bank.clients
    columns = ["client_id", "month", "churned", "tenure_months", "total_balance"]
    assert tidy["churned"].sum() > 5
    assert raw.groupby("salary_stopped")["churned"].mean().diff().iloc[-1] > 0.05
    pd.testing.assert_frame_equal(raw[columns], tidy[columns], check_dtype=False)


def test_accounts_may_come_in_two_files_but_not_twice(tables, truth, load):
    accounts = tables["accounts"]
    is_open = accounts["close_date"].isna()
    files = {"open_accounts": accounts[is_open].drop(columns="close_date"), "closed_accounts": accounts[~is_open]}
    assert leavers(load(files).bank.clients) == truth[1]
    may = warehouse.as_of(tables, pd.Timestamp("2025-05-31"))["accounts"]
    with pytest.raises(UserError, match=r"overlap.*Keep the latest file"):
        load({"accounts_2025-05": may, "accounts_2025-06": accounts})
    with pytest.raises(UserError, match="could each be the accounts table"):
        load({"old_accounts": may, "new_accounts": accounts})


@pytest.mark.parametrize("form", ["table", "column"])
def test_a_joint_holder_stays_while_the_account_is_open(form, tables, truth, load):
    accounts, (leaver, *others) = tables["accounts"], truth[1]
    shared = accounts["account_id"] == accounts["account_id"][accounts["close_date"].isna()].iloc[0]
    files = {"customers": tables["customers"][["customer_id", "region"]], "accounts": accounts}
    if form == "table":
        roles = {"account_id": accounts["account_id"][shared].item(), "role": ["Joint owner", "Power of attorney"]}
        files["account_holders"] = pd.DataFrame({"customer_id": [leaver, others[0]], **roles})
    else:
        files["accounts"] = accounts.assign(joint_customer_id=np.where(shared, leaver, None))
    assert list(leavers(load(files).bank.clients)) == others
