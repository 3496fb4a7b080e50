"""The simulated bank as its warehouse would export it: with no label, no monthly rows and no named institution."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from churn_engine.data.simulator.lives import Lives, pays_new_fee
from churn_engine.data.simulator.people import INSTITUTIONS

SHOPS = ("GREENFIELD GROCERY", "CORNER CAFE", "METRO FUEL", "PAGETURN BOOKS", "HOMEWARE DEPOT")
LINES = {"deposit": "PAYROLL", "payment": "DD CITY UTILITIES", "fee": "ACCOUNT FEE"}
LEAVERS_MOVE_PAY, STAYERS_MOVE_PAY = 0.3, 0.03
CLOSES_ONE = 0.05  # of the clients had a further account, and closed it
COMPLAINTS = {
    "fees": (
        "I was charged a monthly fee that nobody told me about",
        "The new account fee is too high and I want it refunded",
        "Why is there another fee on my statement",
    ),
    "app": (
        "The mobile app crashes when I try to log in",
        "I cannot log in to the app since the update",
        "The app keeps freezing and rejects my password",
    ),
    "waiting": (
        "I waited on hold for an hour and nobody answered the phone",
        "The queue was endless and I waited all morning",
        "I waited a week for somebody to phone me back",
    ),
    "rates": (
        "The interest rate on my savings is far below other banks",
        "You cut my savings rate again",
        "A competitor offers a better interest rate",
    ),
}


def as_extract(tables: dict[str, pd.DataFrame], lives: Lives, rng: Generator) -> dict[str, pd.DataFrame]:
    """The tables that a warehouse has too stay as they are."""
    last = tables["clients"].drop_duplicates("client_id", keep="last").set_index("client_id")
    month_end = last["month"] + pd.offsets.MonthEnd(0)
    opened = (last["month"].dt.to_period("M") - last["tenure_months"]).dt.to_timestamp()
    born = month_end - pd.to_timedelta((last["age"] + rng.uniform(0.05, 0.95, len(last))) * 365.25, unit="D")
    customers = last[["gender", "region", "income_level", "risk_profile", "relationship_manager"]]
    return {name: table for name, table in tables.items() if name != "clients"} | {
        "customers": customers.assign(date_of_birth=born.dt.normalize()).reset_index(),
        "accounts": _accounts(tables["balances"], opened, month_end.where(last["churned"] == 1), rng),
        "transactions": _described(tables["transactions"], _last_paydays(last, rng), rng),
        "complaints": _complaints(lives, rng),
    }


def _accounts(balances: pd.DataFrame, opened: pd.Series, closed: pd.Series, rng: Generator) -> pd.DataFrame:
    held = balances.drop_duplicates(["client_id", "product"], keep="last")
    held = held.assign(open_date=held["client_id"].map(opened), close_date=held["client_id"].map(closed))
    former = balances.drop_duplicates("client_id", keep="first")
    former = former[rng.random(len(former)) < CLOSES_ONE].assign(product="savings", balance=0.0)
    former = former.assign(open_date=former["client_id"].map(opened), close_date=former["month"])
    accounts = pd.concat([held, former]).drop(columns="month").sort_values("client_id", kind="stable")
    accounts.insert(0, "account_id", [f"A{number:07d}" for number in range(1, len(accounts) + 1)])
    return accounts


def _last_paydays(last: pd.DataFrame, rng: Generator) -> pd.Series:
    """Some leavers move their salary first, and so do a few who stay."""
    has_left, draws = last["churned"] == 1, rng.random(len(last))
    months_before = np.where(has_left, rng.integers(1, 5, len(last)), rng.integers(1, 9, len(last)))
    stops = last["month"] - pd.to_timedelta(30 * (months_before - 1), unit="D")
    return stops.where(draws < np.where(has_left, LEAVERS_MOVE_PAY, STAYERS_MOVE_PAY))


def _described(transactions: pd.DataFrame, last_paydays: pd.Series, rng: Generator) -> pd.DataFrame:
    kind, count = transactions["kind"], len(transactions)
    name = transactions["institution"].str.strip().str.upper().str.removesuffix(" INC.")
    is_outside = name.isin([institution.upper() for institution in INSTITUTIONS])
    direction = pd.Series(np.where(transactions["amount"] < 0, "FPS TFR TO ", "FPS TFR FROM "), kind.index, "str")
    line = kind.map(LINES).fillna(direction + name.where(is_outside, "OWN ACCOUNT"))
    line = line.mask(kind == "purchase", pd.Series(rng.choice([f"POS {shop}" for shop in SHOPS], count), kind.index))
    is_paid_elsewhere = transactions["date"] >= transactions["client_id"].map(last_paydays)
    line = line.mask((kind == "deposit") & is_paid_elsewhere, "CASH DEPOSIT")
    reference = pd.Series(rng.integers(100_000, 1_000_000, count), kind.index).astype("str")
    return transactions.drop(columns=["kind", "institution"]).assign(description=line + " REF " + reference)


def _complaints(lives: Lives, rng: Generator) -> pd.DataFrame:
    """Clients in a bad mood write, and so do those who are charged."""
    is_charged = lives.pays_fee | pays_new_fee(lives.people, len(lives.market))
    chance = 0.004 + 0.04 * (lives.mood < -1) + 0.08 * is_charged
    step, client = np.nonzero(lives.present & (rng.random(chance.shape) < chance))
    texts = np.array(list(COMPLAINTS.values()))
    topic = np.where(is_charged[step, client], 0, rng.integers(1, len(texts), size=len(step)))
    text = texts[topic, rng.integers(texts.shape[1], size=len(step))]
    return pd.DataFrame({**lives.dated(step, client, rng.random(len(step))), "text": text})
