"""What a build decides about each column, and how the owner overrules it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from churn_engine.data.bank import flag_values
from churn_engine.data.mapping import describe
from churn_engine.data.mapping.leaks import separation
from churn_engine.errors import UserError
from churn_engine.workspace.workspace import Workspace


def described(loaded, field):
    return {column.name: getattr(column, field) for column in loaded.bank.columns}


def left(loaded):
    return flag_values(loaded.bank.clients[loaded.bank.label.name], loaded.bank.label).tolist()


@pytest.mark.parametrize(
    ("name", "stayed", "gone"),
    [
        ("Exited", 0, 1),
        ("Churn (Yes/No)", "No", "Yes"),
        ("Churn?", "False.", "True."),
        ("is_churn", False, True),
        ("churned_in_90_days", 0, 1),
        ("Attrition_Flag", "Existing Customer", "Attrited Customer"),
        ("retained", 1, 0),
        ("not_churned", "Y", "N"),
        ("Still a customer", "Yes", "No"),
        ("Account Status", "Open", "Closed"),
        ("outcome", "Not churned", "Churned"),
        ("y", "Stayed", "Left"),
        ("Gekündigt", "nein", "ja"),
        ("Statut", "Actif", "Fermé"),
        ("Baja", "No", "Sí"),
        ("switched_away", "No", "Yes"),
        ("SWITCHED_OUT_FLG", "N", "Y"),
        ("PortedOut", 0, 1),
    ],
)
def test_the_label_and_its_sense_are_found(load, clients, name, stayed, gone):
    truth = clients.pop("churned")
    loaded = load(clients.assign(**{name: truth.map({0: stayed, 1: gone})}))
    assert (loaded.bank.label.name, left(loaded)) == (name, truth.tolist())


@pytest.mark.parametrize("values", [("Stayed", "Joined", "Churned"), ("Active", "Dormant", "Closed")])
def test_a_status_with_three_values(load, clients, values):
    loaded = load(clients.drop(columns="churned").assign(customer_status=list(values) * 80))
    assert left(loaded) == [0, 0, 1] * 80


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"is_active": [0, 1] * 120, "churn_risk_flag": [1, 0, 0] * 80}, "no column plainly says who left.*--target"),
        ({"cancelled": [0, 1] * 120, "lapsed": [1, 0, 0] * 80}, "'cancelled', 'lapsed' could each.*--target"),
        *(({name: ["yes", "no"] * 120}, "says who left.*--target") for name in ("y", "target", "Class", "outcome")),
        ({"churned": 0}, "no client has left"),
    ],
)
def test_a_doubtful_label_stops_the_build(load, clients, extra, message):
    with pytest.raises(UserError, match=message):
        load(clients.drop(columns="churned").assign(**extra))


def test_an_unknown_outcome_is_blank_not_stayed(load, clients):
    np.testing.assert_array_equal(
        left(load(clients.assign(churned=["Yes", "No", "Unknown"] * 80))), [1, 0, np.nan] * 80
    )


def test_target_is_obeyed_and_remembered(load, clients):
    table = clients.drop(columns="churned").assign(IsActive=1 - clients["churned"])
    first = load(table, target="isactive")
    assert left(first) == left(load(table, columns=first.settings.columns)) == clients["churned"].tolist()


def test_a_date_that_every_client_has_is_no_closing_date(load, clients):
    with pytest.raises(UserError, match=r"'opened' has a date for every client"):
        load(clients, target="opened")


def test_a_label_in_codes_needs_its_values_listed(load, clients):
    table = clients.drop(columns="churned").assign(state=clients["churned"] + 1)
    with pytest.raises(UserError, match=r"'1', '2'.*yes under \[columns"):
        load(table, target="state")
    assert left(load(table, columns={"state": {"role": "label", "yes": [2]}})) == clients["churned"].tolist()


@pytest.mark.parametrize("name", ["CLIENTNUM", "Customer No.", "msno", "id", "Account Number"])
def test_the_id_is_found_and_kept_under_its_own_name(load, clients, name):
    loaded = load(clients.rename(columns={"client_id": name}).assign(member=["Yes", "No"] * 120))
    assert loaded.bank.clients["client_id"].tolist() == loaded.bank.clients[name].tolist() == list(clients["client_id"])
    assert [column.name for column in loaded.bank.with_role("id")] == ["client_id", name]


@pytest.mark.parametrize("months", [["2026-01"], ["2026-01", "2026-02"]])
def test_the_id_of_whatever_the_table_lists_is_the_clients(load, clients, months):
    table = clients.drop(columns="client_id").assign(**{"student id": range(5, 245), "course id": np.arange(240) % 9})
    bank = load(pd.concat([table.assign(month=month) for month in months])).bank
    assert [column.name for column in bank.with_role("id")] == ["client_id", "student id"]
    assert (bank.clients["client_id"].nunique(), bank.has_months) == (240, len(months) > 1)


def test_a_label_of_ticks_and_blanks_needs_the_codes_that_the_message_gives(load, clients):
    table = clients.assign(churned=np.where(clients["churned"], "x", ""))
    with pytest.raises(UserError, match=r'codes."churned" = \{ "" = "no" \}'):
        load(table)
    assert left(load(table, tables={"clients": {"codes": {"churned": {"": "no"}}}})) == clients["churned"].tolist()


def test_two_possible_ids_stop_the_build(load, clients):
    table = clients.rename(columns={"client_id": "alpha"}).assign(beta=[f"K-{n}" for n in range(240)])
    with pytest.raises(UserError, match=r"'alpha', 'beta' could each.*--id"):
        load(table)
    assert load(table, id_column="beta").bank.clients["client_id"].iloc[0] == "K-0"


def test_rows_without_an_id_get_the_same_ids_in_any_order(load, clients):
    table = clients.drop(columns="client_id")
    table = pd.concat([table, table.head(1).assign(churned=1 - table["churned"].iloc[0])])  # a twin, but for the label
    first, second = (load(rows).bank.clients for rows in (table, table.iloc[::-1, ::-1]))
    assert first["client_id"].nunique() == 241
    pd.testing.assert_frame_equal(first.drop(columns="source_row"), second.drop(columns="source_row"))
    assert first.sort_values("source_row")["balance"].tolist() == table["balance"].tolist()


def test_only_a_lone_table_may_have_no_id(load, save, clients, tmp_path):
    save(clients.drop(columns="client_id"))
    save("client_id,score\n1,0.5\n", "literacy.csv")
    with pytest.raises(UserError, match="--id"):
        load(tmp_path)


def test_repeated_ids_without_months_stop_the_build(load, clients):
    with pytest.raises(UserError, match="share their client_id"):
        load(pd.concat([clients, clients.assign(age=5)]))


@pytest.mark.parametrize(
    "months", [("2026-01", "2026-02"), ("01/01/2026", "01/02/2026"), ("Jan-26", "Feb-26"), (202601, 202602)]
)
def test_a_row_per_client_and_month(load, clients, months):
    table = pd.concat([clients.assign(churned=0, Snapshot=months[0]), clients.assign(Snapshot=months[1])])
    bank = load(table).bank
    assert bank.has_months
    assert bank.clients["month"].tolist() == [pd.Timestamp("2026-01-01"), pd.Timestamp("2026-02-01")] * 240


def test_what_is_set_aside(load, clients):
    count = np.arange(240)
    extra = {
        "Unnamed: 0": (count, "ignored"),
        "country": ("Canada", "ignored"),
        "spare": ("", "ignored"),
        "FirstName": (["Ann", "Bo", "Cy", "Di", "Ed", "Flo"] * 40, "name"),
        "Phone": (5550000000 + count, "name"),
        "login": ([f"u{n % 9}@example.org" for n in count], "name"),
        "Zip Code": ([f"0{1000 + n % 30}" for n in count], "name"),
        "DOB": ([f"0{n % 9 + 1}/01/1980" for n in count], "name"),
        "Comments": ([f"Called about case {n % 40}" for n in count], "name"),
        "Marital_Status": (["Single", "Married"] * 120, "sensitive"),
        "attr_7": (["M", "F"] * 120, "sensitive"),
        "RM Name": (["Ben", "Dev"] * 120, "manager"),
        "RM ID": ([1, 2] * 120, "name"),
        "État civil": (["Marié", "Célibataire"] * 120, "sensitive"),
        "Geburtsdatum": ([f"0{n % 9 + 1}.01.1980" for n in count], "name"),
        "Kündigungsgrund": (["Preis", "", ""] * 80, "ignored"),
        "riesgo": (["Alta", "Baja"] * 120, "input"),
        "PhoneService": (["Yes", "No"] * 120, "input"),
        "emails": (count % 9, "input"),
        "plan_name": (["Gold", "Basic"] * 120, "input"),
        "months_left_on_contract": (count % 24, "input"),
        "previously_churned": ([0, 0, 1] * 80, "input"),
    }
    loaded = load(clients.assign(**{name: values for name, (values, _) in extra.items()}))
    roles = described(loaded, "role")
    assert {name: roles[name] for name in extra} == {name: role for name, (_, role) in extra.items()}
    assert (roles["age"], loaded.report.constant) == ("input", ["country", "spare"])


def test_columns_that_give_the_label_away(load, clients):
    gone, noise = clients["churned"] == 1, np.random.default_rng(1).random(240)
    leaks = {
        "copy": np.where(gone, "x", "y"),
        "Churn Reason": np.where(gone & (noise < 0.1), "Price", "None"),
        "Churn Value": clients["churned"].map({0: "Stayed", 1: "Churned"}),
        "final_fee": np.where(gone & (noise < 0.5), noise, np.nan),
        "idle_days": 90 * gone + 60 * noise,
        "next_bill": np.where(gone, np.nan, noise),
    }
    loaded = load(clients.assign(**leaks, strong=gone + 2.5 * noise), target="churned")
    assert set(loaded.report.leaking) == set(leaks)
    assert {column.name for column in loaded.bank.with_role("input")} & {*leaks, "strong"} == {"strong"}


def test_separation_is_the_roc_auc_of_the_columns_order_or_of_its_rates():
    random = np.random.default_rng(2)
    gone = random.random(600) < 0.3
    figures = pd.Series(random.integers(0, 6, 600) + 2 * gone)
    assert separation(figures, gone) >= roc_auc_score(gone, figures)
    rates = pd.Series(gone).groupby(figures).transform("mean")
    assert separation(figures.astype("str"), gone) == pytest.approx(roc_auc_score(gone, rates))


def test_with_months_a_leak_is_what_knows_the_future(load, clients):
    exit_day = np.where(clients["churned"], "2026-02-20", "")
    before = clients.assign(month="2026-01", churned=0, until=exit_day)
    after = clients.assign(month="2026-02", until=exit_day, balance=clients["balance"] - 10**6 * clients["churned"])
    assert load(pd.concat([before, after])).report.leaking == ["until"]


@pytest.mark.parametrize(
    ("name", "title", "unit", "meaning", "domain"),
    [
        ("NUMOFPRODUCTS", "number of products", None, "products", "behavioral"),
        ("Months_on_book", "months on book", "months", "tenure", "behavioral"),
        ("annualIncome", "annual income", "money", "income", "strategic"),
        ("days_since_last_deposit", "days since last deposit", "days", None, "behavioral"),
        ("logins_last_30_days", "logins last 30 days", None, None, "media"),
        ("Total_Trans_Amt", "total transaction amount", "money", None, "behavioral"),
        ("MediaEngagements", "media engagements", None, None, "media"),
        ("Ingresos", "ingresos", "money", "income", "strategic"),
        ("Âge du compte", "âge du compte", "years", None, "behavioral"),
    ],
)
def test_a_column_is_described_from_its_name(load, clients, name, title, unit, meaning, domain):
    loaded = load(clients.assign(**{name: np.arange(240) % 7, "complaints": np.arange(240) % 5}))
    column = next(column for column in loaded.bank.columns if column.name == name)
    assert (column.title, column.unit, column.meaning, column.domain) == (title, unit, meaning, domain)


def test_every_domain_gets_a_column(load, clients):
    table = clients[["client_id", "churned"]].assign(x1=clients["age"], x2=clients["balance"], x3=clients["city"])
    assert {column.domain for column in load(table).bank.with_role("input")} == {"behavioral", "media", "strategic"}


def test_names_that_clash_with_ours(load, clients):
    bank = load(clients.assign(Segment=["a", "b"] * 120, month=["May", "June"] * 120, _rank=[2, 3] * 120)).bank
    assert {"input_Segment", "input_month", "input__rank"} <= set(bank.clients)
    assert not bank.has_months


def test_edits_in_the_file_win_and_proposals_are_made_anew(load, clients, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.save_settings(load(clients.assign(gender=["F", "M"] * 120, fee=5, gone=[1, 2] * 120)).settings)
    text = workspace.settings_path.read_text().replace('role = "sensitive"', 'role = "input"')
    workspace.settings_path.write_text(text.replace('title = "gone"', 'title = "old"'))
    later = clients.assign(GENDER=["F", "M"] * 120, fee=[5, 6] * 120)
    loaded = load(later, columns=workspace.settings().columns)
    assert (described(loaded, "role")["GENDER"], described(loaded, "role")["fee"]) == ("input", "input")
    assert load(later, columns=loaded.settings.columns).settings == loaded.settings


def test_a_flag_made_the_label_by_an_edit_gets_its_own_sense(load, clients):
    table = clients.assign(active=[1, 1, 0] * 80)
    entries = load(table).settings.columns
    entries["active"] = entries["active"].model_copy(update={"role": "label"})
    loaded = load(table, columns=entries)
    assert (left(loaded), described(loaded, "role")["churned"]) == ([0, 0, 1] * 80, "ignored")


@pytest.mark.parametrize(
    ("file", "label", "leavers", "aside"),
    [
        ("Churn_Modelling.csv", "Exited", 2037, {"RowNumber", "CustomerId", "Surname", "Gender"}),
        ("WA_Fn-UseC_-Telco-Customer-Churn.csv", "Churn", 1869, {"customerID", "gender"}),
    ],
)
def test_the_public_tables(load, shared, file, label, leavers, aside):
    path = shared / "data/churn" / file
    loaded = load(path)
    assert {column.name for column in loaded.bank.with_role("input")} == set(pd.read_csv(path)) - aside - {label}
    assert sum(left(loaded)) == loaded.report.table("clients").totals["rows marked as left"] == leavers


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("wh_to_home_km", "warehouse to home km"),
        ("CSAT", "customer satisfaction"),
        ("nps_score", "net promoter score"),
        ("n_txn_l3m", "number of transactions last 3 months"),
        ("NumCompaniesWorked", "number of companies worked"),
        ("login_cnt_30d", "login count 30 days"),
        ("avg_mthly_dep_bal", "average monthly deposit balance"),
        ("total_balance_today", "total balance today"),
        ("dep_count", "dep count"),
        ("no_claims_bonus", "no claims bonus"),
    ],
)
def test_a_title_spells_out_short_forms_that_have_one_meaning(name, title):
    assert describe.title(name) == title
