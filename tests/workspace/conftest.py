import numpy as np
import pandas as pd
import pytest

from tests.small_bank import small_table


@pytest.fixture(scope="session")
def people():
    """Row 17 is the client to erase. Another client has her first name, and a third one's row mentions her."""
    table = small_table().head(300).assign(**{"Customer ID": [f"K-{number:05d}" for number in range(300)]})
    letters = np.random.default_rng(1).choice(list("bdklmnprst"), (len(table), 7))
    table["First name"] = ["Ann" + "".join(word[:3]) for word in letters]
    table["Surname"] = ["O" + "".join(word) for word in letters]
    table["Remarks"] = [f"Case {number} was opened at the branch and is closed" for number in range(len(table))]
    table.loc[17, ["First name", "Surname", "Balance", "Churn"]] = "Zoë", "Quarrington", 987654.25, "No"
    table.loc[18, "First name"] = "Zoë"
    table.loc[19, "Remarks"] = "Was referred by Zoë Quarrington (K-00017) last year"
    return table


@pytest.fixture
def deliver(cli, tmp_path):
    def run(command, table, workspace, *more):
        table.to_csv(tmp_path / "clients.csv", index=False)
        return cli(command, tmp_path / "clients.csv", *more, "--workspace", workspace.folder)

    return run


@pytest.fixture
def named(built, people, tmp_path):
    people.to_csv(tmp_path / "people.csv", index=False)
    return built("named_people", "build", tmp_path / "people.csv")


@pytest.fixture(scope="session")
def month_later(people):
    """The table after so many months, in each of which a tenth of the balances moved and two clients joined."""

    def table(months):
        moved = people["Balance"] + 10.5 * ((months + people.index % 10) // 10)
        new = people.tail(2 * months).assign(**{"Customer ID": [f"J-{number:05d}" for number in range(2 * months)]})
        return pd.concat([people.assign(Balance=moved), new])

    return table
