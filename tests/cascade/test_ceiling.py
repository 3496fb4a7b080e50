import numpy as np
import pytest

from churn_engine.cascade.amount import Ceiling
from tools.registry import call_tool, parse_arguments
from tools.view import View


def test_nobody_is_expected_to_send_more_than_they_hold(demo_workspace):
    clients = View.now(demo_workspace).frame("FROM clients")
    assert (clients["predicted_amount"] <= clients["total_balance"].clip(lower=0) * 1.0001 + 0.01).all()


@pytest.mark.parametrize("balance", [908, 0, -50])
def test_a_what_if_cannot_lose_more_than_the_new_balance(demo_workspace, balance):
    view = View.now(demo_workspace)
    largest = view.frame("FROM clients ORDER BY expected_outflow DESC LIMIT 1")["client_id"].item()
    for client in ("C000291", largest):
        arguments = {"client_id": client, "changes": [{"column": "total_balance", "value": balance}]}
        (found,) = call_tool(view, parse_arguments("what_if", arguments))
        before, after = (row[found.columns.index("expected outflow")] for row in found.rows)
        assert 0 <= round(after, 2) <= max(balance, 0) < before


def test_balances_are_a_ceiling_only_where_they_were_one_in_training():
    amounts = np.full(200, 1000.0)
    assert Ceiling.fit(np.array([800.0] * 10 + [5000.0] * 189 + [np.nan]), amounts) == Ceiling(reach=1.25)
    assert Ceiling.fit(np.full(200, 100.0), amounts) is None  # pay that passes straight through
    assert Ceiling.fit(np.full(200, np.nan), amounts) is None
