import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def frame():
    return lambda finding: pd.DataFrame(finding.rows, columns=finding.stable_keys)


@pytest.fixture(scope="session")
def savers():
    """Leaving goes with having no salary mandate, coming through a broker, and a low balance."""
    rng, size = np.random.default_rng(3), 1500
    table = pd.DataFrame(
        {
            "client_id": [f"K{number:04d}" for number in range(size)],
            "age": rng.integers(18, 80, size),
            "balance": rng.lognormal(10, 1.3, size).round(),
            "salary_mandate": rng.integers(0, 2, size),
            "acquisition_channel": rng.choice(["Branch", "Broker", "Web"], size),
            "relationship_manager": rng.choice(["Ada Byron", "Bo Diddley"], size),
        }
    )
    odds = -2.2 * table.salary_mandate + 1.5 * (table.acquisition_channel == "Broker") - 1.5 * (table.balance > 60_000)
    return table.assign(churned=(rng.random(size) < 1 / (1 + np.exp(0.8 - odds))).astype(int))


@pytest.fixture
def book(built, savers, tmp_path):
    savers.to_csv(tmp_path / "clients.csv", index=False)
    return built("savers", "build", tmp_path / "clients.csv")
