import numpy as np
import pandas as pd
import pytest

from tests.analysis import planted
from tests.conftest import BANK, TELCO
from tools.access.caller import OPERATOR
from tools.registry import call_tool, parse_arguments
from tools.view import View


@pytest.fixture(scope="package")
def call():
    def call_by_name(workspace, tool, caller=OPERATOR, **arguments):
        return call_tool(View.now(workspace, caller), parse_arguments(tool, arguments))

    return call_by_name


@pytest.fixture(scope="package")
def bank(shared):
    return pd.read_csv(shared / BANK)


@pytest.fixture(scope="package")
def telco(shared):
    return pd.read_csv(shared / TELCO)


@pytest.fixture(scope="package")
def months():
    """Churn in the North is five times as high in the last quarter. Closing empties the balance and the products."""
    table = planted.history(3, 700, lambda t, month: 0.02 * np.where((t["region"] == "North") & (month >= 21), 5, 1))
    ages = table["age"].mask(table["client_id"] == "C0000007", 212)
    table = table.assign(
        age=ages,
        balance=table["balance"].round(2).mask(table["left"], 0),
        products=table["products"].mask(table["left"], 0),
        relationship_manager=np.where(table["client_id"].str[-1] < "5", "Ada Byron", "Bo Diddley"),
    )
    return table.rename(columns={"left": "churned", "tenure": "tenure_months"})


@pytest.fixture(scope="package")
def monthly(built, months, tmp_path_factory):
    path = tmp_path_factory.mktemp("months") / "clients.csv"
    months.to_csv(path, index=False)
    return built("planted-months", "build", path)
