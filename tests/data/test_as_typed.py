"""Headers, spellings and titles as people and warehouses write them."""

import numpy as np
import pandas as pd
import pytest

from churn_engine.data.load import load_like
from churn_engine.data.tables.dating import AS_OF

DAY = pd.Timestamp("2026-11-30")


def column(loaded, name):
    return next(own for own in loaded.bank.columns if own.name == name)


@pytest.mark.parametrize(
    ("usual", "others"),
    [
        (("Y", "N"), ("yes", "no")),
        (("Sí", "No"), ("TRUE", "0")),
        ((1, 0), ("Y", "N")),
        (("M", "F"), ("Male", "female")),
        (("Yes", "No", "Pending"), ("y", "N", "Pending")),
    ],
)
def test_synonyms_are_stored_in_one_spelling_by_builds_and_deliveries(load, save, clients, usual, others):
    clean = pd.Series(np.resize(usual, 240))
    typed = clean.astype(object).mask(clean.index < 30, pd.Series(np.resize(others, 240)))
    built = load(clients.assign(app=typed))
    assert built.bank.clients["app"].tolist() == clean.tolist()
    delivery = save(clients.assign(app=np.resize(others, 240)), "new.csv")
    known = {"app": list(usual)} if isinstance(usual[0], str) else {}
    assert load_like(delivery, built.settings, built.bank.columns, known).bank.clients["app"].tolist() == clean.tolist()


@pytest.mark.parametrize("codes", [["N", "NO", "S", "SO"], ["A", "N", "F", "C"], ["X", "Y"]])
def test_codes_that_look_like_answers_stay_apart(load, clients, codes):
    assert set(load(clients.assign(zone=np.resize(codes, 240))).bank.clients["zone"]) == set(codes)


@pytest.mark.parametrize("name", ["Avg Bal (£)", "Balance€", "AvgBal [₹]", "Balance in CHF", "CUR_BAL", "Saldo (€)"])
def test_a_currency_does_not_hide_the_balance(load, clients, name):
    assert load(clients.rename(columns={"balance": name})).bank.meaning("balance").name == name


def test_a_sign_makes_money_but_thousands_are_not_the_balance(load, clients):
    table = clients.rename(columns={"balance": "Balance (£000)"}).assign(**{"Overdraft (£)": clients["balance"] / 2})
    loaded = load(table)
    assert loaded.bank.meaning("balance") is None
    assert (column(loaded, "Overdraft (£)").unit, column(loaded, "Overdraft (£)").currency) == ("money", "£")


@pytest.mark.parametrize(
    ("role", "values", "names"),
    [
        ("manager", ["Dana", "Raj", "Sue"], "REL_MGR RELMGR RLTNSHP_MNGR ACCT_OFCR FIN_ADVSR PRIM_OFFCR_CD SALES_REP"),
        ("manager", [11, 12, 13], "RM_NO OFFICER_NBR"),
        ("input", [1, 2, 3], "NUM_ADVISORS REL_CHG CASH_ADV"),
        ("sensitive", [1, 2, 3], "GEND_CD MAR_STAT NATLTY ETHN_CD"),
        ("name", range(70_000_000, 70_000_240), "MOB_NO PHN_NBR FST_NME ADDR_LN_1"),
    ],
)
def test_a_warehouses_short_names_give_the_roles(load, clients, role, values, names):
    shuffled = np.random.default_rng(1).permutation(np.resize(values, 240))
    roles = {name: column(load(clients.assign(**{name: shuffled})), name).role for name in names.split()}
    assert roles == dict.fromkeys(roles, role)


@pytest.fixture
def born(clients):
    """Half have their birthday on the day, and half on the day after."""
    days = [DAY - pd.DateOffset(years=age + n % 2) + pd.Timedelta(days=n % 2) for n, age in enumerate(clients["age"])]
    return clients.drop(columns="age").assign(DOB=pd.DatetimeIndex(days).strftime("%d/%m/%Y"))


def test_the_day_is_no_earlier_than_the_last_closing(load, clients, born):
    closed = DAY - pd.to_timedelta(clients["churned"].cumsum() - 1, unit="D")
    loaded = load(born.assign(**{"Date Closed": closed.where(clients["churned"] == 1)}))
    assert column(loaded, "Date Closed").role == "ignored"
    assert loaded.bank.clients["age"].tolist() == clients["age"].tolist()


@pytest.mark.parametrize(
    "title", ["As at 30/11/2026", "Clients as of November 30, 2026", "Extract date: 2026-11-30", "as on 30th Nov 26"]
)
def test_a_title_gives_the_day_to_builds_and_deliveries(load, save, clients, born, title, tmp_path):
    built = load(f'Millbrook Bank\n"{title}"\n{born.to_csv(index=False)}')
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        pd.DataFrame([title]).to_excel(book, header=False, index=False)
        born.to_excel(book, startrow=2, index=False)
    for loaded in (built, load_like(tmp_path / "new.xlsx", built.settings, built.bank.columns)):
        assert loaded.bank.clients["age"].tolist() == clients["age"].tolist()


def test_a_title_that_is_stale_or_unclear_is_not_used(load, clients):
    for title in ("As at 30/11/2019", "As at 01/12/2026"):
        loaded = load(f"{title}\n{clients.to_csv(index=False)}")
        assert (
            loaded.bank.clients[AS_OF].max()
            <= clients["opened"].max()
            < loaded.bank.clients[AS_OF].max() + pd.Timedelta(days=31)
        )
    assert "'01/12/2026' could be day or month first" in loaded.report.markdown().replace("\\", "")


@pytest.mark.parametrize("twin", ["High St", "High-Street", "Hihg Street", "Riversde"])
def test_near_twins_are_reported_with_a_remedy_that_works(load, clients, twin):
    clean = pd.Series(np.resize(["High Street", "Riverside", "Old Town"], 240))
    usual = "Riverside" if twin == "Riversde" else "High Street"
    table = clients.assign(Branch=clean.mask((clean == usual) & (clean.index < 20), twin))
    (warning,) = load(table).report.table("clients").warnings
    assert f'codes."Branch" = {{ "{twin}" = "{usual}" }} under [tables.clients]' in warning
    mended = load(table, tables={"clients": {"codes": {"Branch": {twin: usual}}}})
    assert mended.bank.clients["Branch"].tolist() == clean.tolist()


def test_values_that_are_only_similar_are_not_reported(load, clients):
    values = [
        "North",
        "Northgate",
        "North East",
        "North West",
        "Plan A",
        "Plan B",
        "Branch 1",
        "Branch 12",
        "AA",
        "AA-",
    ]
    assert not load(clients.assign(kind=np.resize(values, 240))).report.table("clients").warnings
