"""A small bank whose truth is known, and the layouts in which warehouses would export it."""

import numpy as np
import pandas as pd

MONTHS = pd.period_range("2024-01", "2025-06", freq="M")
END = pd.Timestamp("2025-06-30")
TEXTS = {
    "fee": ["The monthly fee is too high", "I was charged a fee twice", "Please refund this unfair fee"],
    "app": ["The app crashes at login", "The app will not accept my login", "My login fails in the app"],
}


def bank(size=120, seed=0):
    """Tables by name, and each leaver's month."""
    rng = np.random.default_rng(seed)
    customers, accounts, ledger, complaints, left = [], [], [], [], {}
    for number in range(size):
        client = f"K{number:04d}"
        opened = pd.Timestamp("2021-01-01") + pd.Timedelta(days=int(rng.integers(1500)))
        closed = max(opened, MONTHS[0].start_time) + pd.Timedelta(days=int(rng.integers(60, 900)))
        closed = closed if closed <= END else pd.NaT
        if closed is not pd.NaT:
            left[client] = f"{closed:%Y-%m}"
        born = pd.Timestamp("1950-01-01") + pd.Timedelta(days=int(rng.integers(18_000)))
        balance, status = (0, "Closed") if client in left else (round(rng.lognormal(8), 2), "Active")
        customers.append((client, born, rng.choice(["North", "South"]), opened, closed, status, balance))
        accounts.append((f"A{number}1", client, "Current", opened, closed, balance))
        if number % 3 == 0:  # closing one of two is not leaving
            accounts.append((f"A{number}2", client, "Savings", opened, opened + pd.Timedelta(days=45), 0))
        for month in MONTHS:
            lines = [(25, 2000.0 + number, "BGC ACME LTD SALARY")] * (number % 10 > 0 or month < MONTHS[-3])
            lines += [
                (1, -round(rng.lognormal(3), 2), f"POS TESCO STORES {rng.integers(9999)}"),
                (30, -1, "MONTHLY FEE"),
            ]
            lines += [(9, -round(rng.lognormal(5), 2), f"FPS TFR TO MONZO REF {rng.integers(10**6)}")] * (
                rng.random() < 0.2
            )
            for day, amount, line in lines:
                date = month.start_time + pd.Timedelta(days=min(day, month.days_in_month) - 1)
                if date >= opened and not date > closed:
                    ledger.append((f"A{number}1", client, date, amount, line))
                    if rng.random() < 0.02:
                        complaints.append((client, date, rng.choice(TEXTS[rng.choice(list(TEXTS))])))
    columns = {
        "customers": (customers, "customer_id date_of_birth region open_date close_date status balance"),
        "accounts": (accounts, "account_id customer_id product open_date close_date balance"),
        "transactions": (ledger, "account_id customer_id date amount description"),
        "complaints": (complaints, "customer_id date text"),
    }
    return {name: pd.DataFrame(rows, columns=names.split()) for name, (rows, names) in columns.items()}, left


def as_of(tables, day):
    """The extract that the warehouse would have made on an earlier day."""
    earlier = {}
    for name, table in tables.items():
        table = table[table["date" if "date" in table else "open_date"] <= day]
        if "close_date" in table:
            table = table.assign(close_date=table["close_date"].where(table["close_date"] <= day))
        if "status" in table:
            table = table.assign(status=np.where(table["close_date"].isna(), "Active", "Closed"))
        earlier[name] = table
    return earlier


def write(folder, tables, **options):
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, **options)
    return folder


def named(table, **names):
    return table[list(names)].rename(columns=names)


def plain(folder, tables):
    return write(folder, tables)


def star_schema(folder, tables):
    """Dates as numbers, 9999 for never, amounts without a sign, and a ledger that knows only accounts."""
    accounts, ledger = tables["accounts"], tables["transactions"]
    ledger = ledger.assign(side=np.where(ledger["amount"] < 0, "D", "C"), amount=ledger["amount"].abs())
    accounts = accounts.fillna({"close_date": pd.Timestamp("9999-12-31")})
    files = {
        "DIM_PARTY": named(tables["customers"], customer_id="PARTY_ID", date_of_birth="BIRTH_DT", region="REGION_CD"),
        "DIM_ACCT_20250630": named(
            accounts, account_id="ACCT_NO", customer_id="CIF_NO", open_date="OPEN_DT", close_date="CLOSE_DT"
        ),
        "FCT_POSTINGS": named(
            ledger, account_id="ACCT_NO", date="POST_DT", amount="TXN_AMT", side="DR_CR", description="NARRATIVE"
        ),
    }
    return write(folder, files, date_format="%Y%m%d")


def german(folder, tables):
    customers = named(
        tables["customers"],
        customer_id="Kundennummer",
        region="Region",
        open_date="Kunde seit",
        close_date="Kündigungsdatum",
    )
    ledger = named(
        tables["transactions"],
        customer_id="Kundennummer",
        date="Buchungstag",
        amount="Betrag",
        description="Verwendungszweck",
    )
    files = {"Kunden": customers, "Umsätze": ledger}
    return write(folder, files, sep=";", decimal=",", date_format="%d.%m.%Y", encoding="cp1252")


def with_holders(folder, tables):
    """A table of its own says who holds which account, and a status has a date."""
    accounts = tables["accounts"]
    accounts = accounts.assign(
        state=np.where(accounts["close_date"].isna(), "OPEN", "CLOSED"),
        changed=accounts["close_date"].fillna(accounts["open_date"]),
    )
    folder.mkdir()
    files = {
        "people": named(tables["customers"], customer_id="MemberNumber", date_of_birth="DOB", region="Region"),
        "shares": named(
            accounts, account_id="AccountNumber", open_date="DateOpened", state="Status", changed="StatusDate"
        ),
        "ownership": named(accounts, account_id="AccountNumber", customer_id="MemberNumber"),
        "history": named(
            tables["transactions"], account_id="AccountNumber", date="PostedAt", amount="Amount", description="Memo"
        ),
    }
    for name, table in files.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)
    return folder


def workbook(folder, tables):
    folder.mkdir()
    with pd.ExcelWriter(folder / "extract.xlsx") as book:
        named(tables["customers"], customer_id="Client Ref", region="Region").to_excel(
            book, sheet_name="Clients", index=False
        )
        accounts = named(
            tables["accounts"],
            customer_id="Client Ref",
            product="Product",
            open_date="Start Date",
            close_date="End Date",
        )
        accounts.to_excel(book, sheet_name="Product holdings", index=False)
    return folder / "extract.xlsx"


def core_banking(folder, tables):
    """Names that say nothing, a ledger in a folder with a file a half-year, and dates of six or seven digits."""
    ledger = tables["transactions"]
    ledger = ledger.assign(out=-ledger["amount"].clip(upper=0), into=ledger["amount"].clip(lower=0))
    files = {
        "CMG": named(tables["customers"], customer_id="CIF_ID", region="RGN_CD"),
        "GAM": named(
            tables["accounts"], account_id="FORACID", customer_id="CIF_ID", open_date="EFF_DT", close_date="CLS_DT"
        ),
    }
    write(folder, files, sep="|", date_format="%y%m%d")
    ledger = named(ledger, account_id="FORACID", date="PSTG_DT", out="DR_AMT", into="CR_AMT", description="ADDL_TEXT")
    halves = ledger.groupby([ledger["PSTG_DT"].dt.year, (ledger["PSTG_DT"].dt.month + 5) // 6])
    write(folder / "HTD", {f"HTD_{year}H{half}": rows for (year, half), rows in halves}, sep="|", date_format="%Y%j")
    return folder


def table_a_product(folder, tables):
    """Each product's system has its own columns, and the clients table keeps every version of a row."""
    customers, accounts = tables["customers"][["customer_id", "region"]], tables["accounts"]
    versions = [customers.assign(valid_from="2020-01-01", region="Old"), customers.assign(valid_from="2025-01-31")]
    current, savings = (accounts[accounts["product"] == product] for product in ("Current", "Savings"))
    files = {
        "customers": pd.concat(versions),
        "checking": named(
            current, account_id="Acct No", customer_id="Cust No", open_date="Opened", close_date="Closed"
        ),
        "savings": named(savings, account_id="Account", customer_id="Cust No", open_date="Start", close_date="End"),
    }
    return write(folder, files)


def workbook_of_codes(folder, tables):
    """No sheet is named for its table, and the ledger has one for each year."""
    folder.mkdir()
    ledger = named(tables["transactions"], account_id="Share Acct", date="Posted", amount="Amount", description="Memo")
    shares = {"account_id": "Share Acct", "customer_id": "Member #", "open_date": "Opened", "close_date": "Closed"}
    tabs = {
        "People": named(tables["customers"], customer_id="Member #", region="Region"),
        "Shares": named(tables["accounts"], **shares),
        **{f"History {year}": rows for year, rows in ledger.groupby(ledger["Posted"].dt.year)},
    }
    with pd.ExcelWriter(folder / "core.xlsx") as book:
        for tab, table in tabs.items():
            table.to_excel(book, sheet_name=tab, index=False)
    return folder / "core.xlsx"


def application_database(folder, tables):
    """Every table's own key is `id` and counts from 1, and the ledger is a partitioned folder."""
    accounts, ledger = tables["accounts"], tables["transactions"]
    numbers = dict(zip(accounts["account_id"], accounts.index + 1, strict=True))
    files = {
        "users": named(tables["customers"], customer_id="id", region="region"),
        "accounts": named(accounts, customer_id="user_id", open_date="created_at", close_date="closed_at"),
    }
    write(folder, files | {"accounts": files["accounts"].assign(id=accounts.index + 1)})
    ledger = ledger.drop(columns="customer_id").assign(id=ledger.index + 1, year=ledger["date"].dt.year)
    ledger["account_id"] = ledger["account_id"].map(numbers)
    ledger.to_parquet(folder / "transactions", partition_cols="year")
    return folder


def surrogate_keys(folder, tables):
    """The warehouse refers to clients and accounts by keys of its own, and the ledger by the account's number."""
    customers, accounts = tables["customers"][["customer_id", "region"]], tables["accounts"]
    keys = dict(zip(customers["customer_id"], customers.index[::-1], strict=True))
    files = {
        "dim_customer": customers.assign(customer_key=keys.values()),
        "dim_account": accounts.drop(columns="customer_id")
        .rename(columns={"account_id": "account_number"})
        .assign(customer_key=accounts["customer_id"].map(keys)),
        "fact_transaction": named(
            tables["transactions"], account_id="acct", date="date", amount="amount", description="text"
        ),
    }
    files["dim_account"].insert(0, "account_key", accounts.index)
    return write(folder, files)


def accounts_alone(folder, tables):
    return write(folder, {"export": tables["accounts"]}) / "export.csv"


def customers_alone(folder, tables):
    return write(folder, {"book": tables["customers"].drop(columns="status")}) / "book.csv"


LAYOUTS = (
    plain,
    star_schema,
    german,
    with_holders,
    workbook,
    core_banking,
    table_a_product,
    workbook_of_codes,
    application_database,
    surrogate_keys,
    accounts_alone,
    customers_alone,
)
WITHOUT_LEDGER = (workbook, table_a_product, accounts_alone, customers_alone)
