import pytest

from tests.gate.books import monthly_table, one_table


@pytest.fixture(scope="session")
def workspace_of(built, tmp_path_factory):
    def copy(name, table):
        path = tmp_path_factory.mktemp(name) / "clients.csv"
        table.to_csv(path, index=False)
        return built(f"gate-{name}", "build", path)

    return copy


@pytest.fixture
def book(workspace_of):
    return workspace_of("one-table", one_table())


@pytest.fixture
def monthly(workspace_of):
    """Built on the first 15 months."""
    return workspace_of("monthly", monthly_table().query("month <= '2025-03'"))


@pytest.fixture
def deliver(cli, tmp_path):
    def run(command, workspace, table, *words, fails=False):
        table.to_csv(tmp_path / "delivery.csv", index=False)
        before = workspace.run_ids(), workspace.records.head()
        result = cli(command, tmp_path / "delivery.csv", "--workspace", workspace.folder, *words, fails=fails)
        assert not fails or (workspace.run_ids(), workspace.records.head()) == before
        return result.stderr.splitlines()[-1] if fails else result.stdout

    return run
