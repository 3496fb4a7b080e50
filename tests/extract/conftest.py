import pytest

from churn_engine.data.load import load_bank
from churn_engine.settings import Settings
from tests.extract import warehouse


@pytest.fixture(scope="session")
def truth():
    return warehouse.bank()


@pytest.fixture
def tables(truth):
    return dict(truth[0])


@pytest.fixture
def load(tmp_path_factory):
    """Loads tables or a path. The embedding model is a folder without one, so topics come from words."""

    def read(source, target=None, **sections):
        path = warehouse.write(tmp_path_factory.mktemp("extract"), source) if isinstance(source, dict) else source
        assistant = {"embedding_model": str(tmp_path_factory.mktemp("no-model"))}
        return load_bank(path, Settings.model_validate({"assistant": assistant, **sections}), target=target)

    return read
