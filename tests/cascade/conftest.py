import numpy as np
import pandas as pd
import pytest

from churn_engine import pipeline
from churn_engine.data.load import load_bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.settings import Settings


@pytest.fixture(scope="session")
def ledger():
    """500 clients over 2023. Each has a fixed monthly chance of a transfer, a size, a favourite bank and a product."""
    random, count = np.random.default_rng(0), 500
    people = pd.DataFrame(
        {
            "client_id": [f"K{number:03}" for number in range(count)],
            "chance": random.choice([0.03, 0.6], count, p=[0.7, 0.3]),
            "size": random.lognormal(7, 1, count),
            "institution": random.choice(["CIBC", "Rival Bank", "Third Trust", "Fourth Union"], count),
            "product": random.choice(["Chequing", "Savings Plus"], count),
        }
    )
    months = people.merge(pd.DataFrame({"date": pd.date_range("2023-01-31", periods=12, freq="ME")}), how="cross")
    pay = months.assign(amount=5 * months["size"], institution=None, kind="deposit")
    sent = months[random.random(len(months)) < months["chance"]]
    sent = sent.assign(
        date=sent["date"] - pd.to_timedelta(random.integers(0, 28, len(sent)), unit="D"),
        amount=-sent["size"] * random.lognormal(0, 0.5, len(sent)),
        institution=sent["institution"].where(random.random(len(sent)) < 0.9, "Rival Bank"),
        kind="transfer",
    )
    return pd.concat([pay, sent], ignore_index=True).drop(columns=["chance", "size"]).round({"amount": 2})


@pytest.fixture(scope="session")
def inputs_of(tmp_path_factory):
    def read(**tables):
        folder = tmp_path_factory.mktemp("tables")
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False)
        loaded = load_bank(folder, Settings())
        return pipeline.unscored(loaded.bank, FeatureBuilder.fit(loaded.bank, loaded.settings))

    return read
