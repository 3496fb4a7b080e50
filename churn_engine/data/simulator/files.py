"""The simulated bank as the tables that a user would bring."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from churn_engine.cascade.outflows import PRODUCTS
from churn_engine.data.bank import TABLES
from churn_engine.data.simulator.campaign import draw_campaign
from churn_engine.data.simulator.ledger import keep_ledger
from churn_engine.data.simulator.lives import Lives, draw_lives
from churn_engine.data.simulator.signals import draw_activity, draw_calls, draw_survey
from churn_engine.data.simulator.warehouse import as_extract
from churn_engine.errors import UserError
from churn_engine.settings import SIMULATION_FILE, Simulation

KEYS = ["client_id", "month", "date"]
MONTHLY_SIGNALS = {
    "transaction_amount": "sum",
    "sentiment_score": "mean",
    "media_engagements": "sum",
    "loan_applied": "max",
    "ad_clicked": "max",
}


def simulate(clients: int = 3000, months: int = 24, seed: int = 0, *, raw: bool = False) -> dict[str, pd.DataFrame]:
    """Every table, by name. `clients` counts all who ever appear, joiners and leavers included."""
    if clients < 1 or months < 1 or seed < 0:
        raise UserError("A simulated bank needs at least 1 client and 1 month, and a seed of 0 or more.")
    tables = _drawn(Simulation(clients=clients, months=months, seed=seed), raw)
    for name, table in tables.items():
        tables[name] = table.sort_values([key for key in KEYS if key in table], kind="stable", ignore_index=True)
    return tables


def _drawn(simulation: Simulation, raw: bool) -> dict[str, pd.DataFrame]:
    lives = draw_lives(simulation)
    rng = np.random.default_rng([simulation.seed, 1])
    activity = draw_activity(lives, rng)
    transactions, balances = keep_ledger(lives, activity, rng)
    tables = {
        "clients": _clients_table(lives, activity, balances),
        "transactions": transactions,
        "activity": activity.drop(columns=["step", "client"]),
        "balances": _balances_table(lives, balances),
        "context": lives.market.set_index("month").reset_index(),
        "literacy": draw_survey(lives, rng),
        "calls": draw_calls(lives, rng),
        "campaigns": draw_campaign(lives, simulation.seed),
    }
    return as_extract(tables, lives, np.random.default_rng([simulation.seed, 16])) if raw else tables


def write_files(folder: Path, clients: int = 3000, months: int = 24, seed: int = 0, *, raw: bool = False) -> None:
    """A CSV file for each table, and the marker by which a build knows that they are simulated."""
    _refuse_real_data(folder)
    logging.getLogger(__name__).info("Simulating %s clients over %s months", f"{clients:,}", months)
    tables = simulate(clients, months, seed, raw=raw)
    folder.mkdir(parents=True, exist_ok=True)
    marker = Simulation(clients=clients, months=months, seed=seed)
    (folder / SIMULATION_FILE).write_text(marker.model_dump_json() + "\n", encoding="utf-8")
    for name, table in tables.items():
        days = {key: pd.ArrowDtype(pa.date32()) for key in table.select_dtypes("datetime")}
        csv.write_csv(pa.Table.from_pandas(table.astype(days), preserve_index=False), folder / f"{name}.csv")


def _refuse_real_data(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder for the simulated bank.")
    found = [
        path.name
        for path in folder.glob("*.*")
        if path.name.split(".")[0].lower() in (*TABLES, "customers", "accounts")
    ]
    if found and not (folder / SIMULATION_FILE).exists():
        raise UserError(f"{folder} already holds {min(found)}, which is not simulated. Choose another folder.")


def _clients_table(lives: Lives, activity: pd.DataFrame, balances: np.ndarray) -> pd.DataFrame:
    step, client = np.nonzero(lives.present)
    people = lives.people.iloc[client].reset_index(drop=True)
    monthly = activity.groupby(["step", "client"]).agg(MONTHLY_SIGNALS).round(2).reset_index(drop=True)
    return pd.DataFrame(
        {
            **lives.keys(step, client),
            "age": (people["age"] + step / 12).astype(int),
            **people[["gender", "region", "income_level", "risk_profile"]],
            "tenure_months": step - people["joins"],
            "total_balance": balances[step, client].sum(axis=1).round(2),
            "product_count": (lives.holdings > 0).sum(axis=1)[client],
            **monthly,
            "relationship_manager": people["relationship_manager"],
            "churned": lives.leaves[step, client].astype(int),
        }
    )


def _balances_table(lives: Lives, balances: np.ndarray) -> pd.DataFrame:
    step, client, product = np.nonzero(lives.present[..., None] & (lives.holdings > 0))
    names = pd.array(PRODUCTS, dtype="str")[product]
    return pd.DataFrame({**lives.keys(step, client), "product": names, "balance": balances[step, client, product]})
