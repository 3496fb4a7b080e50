import numpy as np
import pandas as pd
import pytest

from churn_engine import pipeline
from churn_engine.data.bank import Bank
from churn_engine.features.builder import FeatureBuilder
from churn_engine.schema import Column
from churn_engine.settings import Settings

COLUMNS = (
    Column(name="client_id", kind="text", role="id", title="client id"),
    Column(name="month", kind="date", role="month", title="month"),
    Column(name="churned", kind="flag", role="label", title="churned", yes=(1,)),
    Column(name="age", kind="number", role="input", title="age", domain="behavioral", meaning="age"),
    Column(name="spend", kind="number", role="input", title="spend", domain="behavioral"),
    Column(name="logins", kind="number", role="input", title="logins", domain="media"),
    Column(name="income", kind="number", role="input", title="income", domain="strategic", meaning="income"),
    Column(name="plan", kind="category", role="input", title="plan", domain="strategic"),
)


@pytest.fixture(scope="session")
def clients():
    """Leaving rises with age, and with logins on the basic plan but against them on the other."""

    def make(size=1500, seed=0):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(
            {
                "client_id": [f"K{seed}{number:05}" for number in range(size)],
                "age": random.integers(20, 70, size).astype(float),
                "spend": random.lognormal(5, 1, size).round(2),
                "logins": random.integers(0, 11, size).astype(float),
                "income": random.normal(50_000, 10_000, size).round(),
                "plan": random.choice(["basic", "plus"], size),
            }
        )
        log_odds = -1 + (table.age - 45) / 15 + 0.5 * (table.logins - 5) * np.where(table.plan == "basic", 1, -1)
        return table.assign(churned=(random.random(size) < 1 / (1 + np.exp(-log_odds))).astype(float))

    return make


@pytest.fixture(scope="session")
def inputs_of():
    def make(table, like=None):
        """With `like`, the features are those fitted to that other table."""
        columns = tuple(column for column in COLUMNS if column.name in table)
        fitted_to = Bank(table if like is None else like, columns)
        return pipeline.unscored(Bank(table, columns), FeatureBuilder.fit(fitted_to, Settings()))

    return make
