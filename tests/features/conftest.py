import pytest

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings


@pytest.fixture
def read(tmp_path_factory):
    """Writes tables as a user's files, and reads them as `build` does."""

    def bank_of(**tables):
        folder = tmp_path_factory.mktemp("tables")
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False)
        return load_bank(folder, Settings()).bank

    return bank_of
