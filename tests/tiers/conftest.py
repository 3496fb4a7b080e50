import numpy as np
import pandas as pd
import pytest

from churn_engine.data.load import load_bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.pipeline import unscored
from churn_engine.settings import Settings


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    def write(**tables):
        folder = tmp_path_factory.mktemp("tables")
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False)
        return folder

    return write


@pytest.fixture(scope="session")
def inputs_of(folder_of):
    """A stage's inputs, from files as a user would bring them."""

    def read(**tables):
        loaded = load_bank(folder_of(**tables), Settings())
        return unscored(loaded.bank, FeatureBuilder.fit(loaded.bank, loaded.settings))

    return read


@pytest.fixture(scope="session")
def people():
    """500 clients. Savings and age show their `literacy`, and complaints make them leave."""
    random = np.random.default_rng(0)
    savings, age, complaints = random.normal(size=500), random.integers(20, 80, 500), random.normal(size=500)
    return pd.DataFrame(
        {
            "client_id": [f"K{number:03}" for number in range(500)],
            "savings": (5000 + 1000 * savings).round(),
            "age": age,
            "complaints": complaints.round(2),
            "literacy": (50 + 10 * savings + 0.3 * (age - 50) + random.normal(0, 3, 500)).round(1),
            "churned": (1.5 * complaints + random.logistic(size=500) > 2).astype(int),
        }
    )


@pytest.fixture(scope="session")
def survey(people):
    return people[["client_id", "literacy"]].rename(columns={"literacy": "score"})[:90]
