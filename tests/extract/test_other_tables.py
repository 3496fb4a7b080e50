import pandas as pd
import pytest

from tests.extract import warehouse

LINES = {
    "FPS TFR TO MONZO REF 482113": ("transfer", "Monzo"),
    "Faster Payment to Monzo Bank Ltd ref:AB12": ("transfer", "Monzo"),
    "ONLINE TRANSFER TO BANK OF AMERICA 03/14 CONF# 88213": ("transfer", "Bank Of America"),
    "E-TRANSFER 1043 HARBOR CREDIT UNION": ("transfer", "Harbor Credit Union"),
    "SEPA Überweisung an N26 Ref 7": ("transfer", "N26"),
    "DD VANGUARD ISA 99120": ("investment", "Vanguard"),
    "TFR TO ZEPHYR": ("transfer", "Zephyr"),
    "FPS TFR TO J SMITH REF 12": ("transfer", None),
    "FPS TFR TO AMAZON REF 12": ("transfer", None),
    "TFR TO SAVINGS 0042": ("transfer", None),
    "POS RIVER BANK CAFE 1234": ("purchase", None),
    "CARD PAYMENT TO TESCO STORES": ("purchase", None),
    "DD HALIFAX MORTGAGE": ("payment", None),
    "ATM BARCLAYS HIGH ST": ("cash", None),
    "NETFLIX.COM": ("other", None),
}


def read_lines(load, **settings):
    rows = [(f"K{n}", "2025-01-15", -1 - place, line) for n in range(6) for place, line in enumerate(LINES)]
    loaded = load(
        {"transactions": pd.DataFrame(rows, columns=["client_id", "date", "amount", "narrative"])}, **settings
    )
    table = loaded.bank.transactions.drop_duplicates("amount").sort_values("amount", ascending=False).astype(object)
    return loaded, dict(
        zip(LINES, map(tuple, table[["kind", "institution"]].where(table.notna(), None).to_numpy()), strict=True)
    )


def test_descriptions_give_institutions_and_no_shops_or_people(load):
    loaded, found = read_lines(load)
    assert found == LINES
    assert "| MONZO | institution |" in loaded.report.markdown()
    assert loaded.settings.tables["transactions"].payees["ZEPHYR"] == "institution"


def test_the_owner_corrects_a_payee(load):
    _, found = read_lines(load, tables={"transactions": {"payees": {"Zephyr": "other", "AMAZON": "institution"}}})
    assert (found["TFR TO ZEPHYR"][1], found["FPS TFR TO AMAZON REF 12"][1]) == (None, "Amazon")


def test_who_stopped_paying_in_their_salary(tables, load):
    latest = load(tables).bank.clients.query("month == '2025-06-01' and churned == 0")
    assert latest["salary_stopped"].tolist() == latest["client_id"].str.endswith("0").tolist()


def test_pay_under_an_employers_name_is_found_by_its_rhythm(load):
    credits = {  # from January to June
        "stops": ("ACME LTD 0425", [2000, 2100, 1950, 2000, 0, 0]),
        "rise": ("FPS FROM JOHN LEWIS PLC", [900, 900, 900, 900, 2500, 2500]),
        "uneven": ("EBAY PAYOUT", [50, 900, 20, 300, 0, 0]),
        "person": ("FPS FROM J SMITH", [500, 500, 500, 500, 0, 0]),
        "saves": ("TFR FROM OWN ACCOUNT", [500, 500, 500, 500, 0, 0]),
    }
    rows = [(c, f"2025-0{m}-25", a, line) for c, (line, each) in credits.items() for m, a in enumerate(each, 1) if a]
    rows += [(client, f"2025-0{month}-30", -5, "POS TESCO") for client in credits for month in (1, 3, 4, 5, 6)]
    customers = pd.DataFrame({"client_id": list(credits), "close_date": [None] * 4 + ["2025-06-30"]})
    ledger = pd.DataFrame(rows, columns=["client_id", "date", "amount", "narrative"])
    clients = load({"customers": customers, "transactions": ledger}).bank.clients
    paid = clients[clients["salary_credits"] > 0].groupby("client_id")["salary_credits"].agg(list)
    assert paid.to_dict() == {"rise": [900, 900, 2500, 2500], "stops": [1950, 2000]}
    assert clients.query("salary_stopped == 1")["client_id"].tolist() == ["stops", "stops"]


def test_events_are_summed_attributes_joined_and_the_rest_has_a_reason(tables, load, tmp_path):
    visits = tables["transactions"].sample(400, random_state=0)[["customer_id", "date"]].assign(minutes=range(400))
    channels = tables["customers"][["customer_id"]].assign(channel=["web", "branch"] * 60)
    others = {
        "branch_visits_2025-06": visits,
        "marketing": channels,
        "branches": pd.DataFrame({"code": [1], "town": ["A"]}),
    }
    (warehouse.write(tmp_path, tables | others) / "README.txt").write_text("")
    loaded = load(tmp_path)
    clients = loaded.bank.clients.set_index(["client_id", "month"])
    months = visits.groupby(["customer_id", visits["date"].dt.to_period("M").dt.start_time])["minutes"]
    assert clients["branch_visits_minutes"].tolist() == months.sum().reindex(clients.index, fill_value=0).tolist()
    assert clients["branch_visits_count"].sum() == 400
    assert clients.groupby("client_id")["channel"].first().tolist() == channels["channel"].tolist()
    assert "no client id" in loaded.report.why_unread["branches.csv"]
    assert "empty" in loaded.report.why_unread["README.txt"]


@pytest.mark.parametrize("is_monthly", [True, False])
def test_events_join_a_table_that_has_its_own_label(is_monthly, load):
    months = ["2025-01", "2025-02"] if is_monthly else ["2025-02"]
    clients = pd.DataFrame(
        [(m, f"K{n}", n % 2 * (m > "2025-01")) for m in months for n in range(8)],
        columns=["month", "client_id", "churned"],
    )
    logins = pd.DataFrame({"client_id": "K1", "logged_at": ["2025-01-31", "2025-02-01", "2025-02-02"]})
    bank = load({"clients": clients if is_monthly else clients.drop(columns="month"), "logins": logins}).bank
    assert bank.clients["logins_count"][bank.clients["client_id"] == "K1"].tolist() == ([1, 2] if is_monthly else [3])
    assert ("logins_count" in [column.name for column in bank.with_role("input")]) == is_monthly


@pytest.mark.parametrize("has_model", [True, False])
def test_topics_are_found_with_the_packaged_model_or_with_none(tables, load, has_model):
    loaded = load(tables, assistant={}) if has_model else load(tables)
    for subject, texts in warehouse.TEXTS.items():
        topics = loaded.bank.complaints.set_index("text").loc[texts, "topic"]
        assert all(subject in topic for topic in topics)
    assert ("shared words" in loaded.report.markdown()) != has_model


def test_events_may_come_in_a_file_a_year(tables, load):
    visits = tables["transactions"][["customer_id", "date"]][::20]
    files = {f"visits_{year}": rows for year, rows in visits.groupby(visits["date"].dt.year)}
    clients = load({"customers": tables["customers"], **files}).bank.clients
    assert clients["visits_count"].sum() == (visits["date"] >= clients["month"].min()).sum()
