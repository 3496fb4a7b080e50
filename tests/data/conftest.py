import numpy as np
import pandas as pd
import pytest

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings


@pytest.fixture
def clients():
    """A clean table of 240 clients, sorted by id."""
    random, size = np.random.default_rng(0), 240
    return pd.DataFrame(
        {
            "client_id": [f"{7 * number:06d}" for number in range(size)],
            "age": random.integers(18, 90, size),
            "balance": random.normal(4000, 5000, size).round(2),
            "churned": (random.random(size) < 0.3).astype(int),
            "city": random.choice(["Montréal", "New York", "Köln"], size),
            "has_card": random.choice(["Yes", "No"], size),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, size), unit="D"),
        }
    )


@pytest.fixture
def save(tmp_path):
    """Writes a table, text or bytes into the test's folder."""

    def write(content, name="clients.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content.to_csv(path, index=False, **options)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(save):
    """Loads a path, or a table saved as CSV, under the given sections of the settings."""

    def read(source, target=None, id_column=None, **sections):
        path = save(source) if isinstance(source, pd.DataFrame | str | bytes) else source
        return load_bank(path, Settings.model_validate(sections), target=target, id_column=id_column)

    return read
