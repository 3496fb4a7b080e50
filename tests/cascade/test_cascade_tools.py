import pandas as pd
import pytest

from churn_engine.errors import Unsupported, UserError
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import Caller
from tools.arguments import Condition
from tools.registry import call_tool
from tools.toolbox.cascade_prediction import cascade_prediction
from tools.toolbox.priority_list import priority_list
from tools.view import View


def table(evidence):
    return pd.DataFrame(evidence.rows, columns=evidence.columns)


def top(clients, column, count):
    return clients.sort_values([column, "client_id"], ascending=[False, True]).head(count)


def prose(evidence):
    return " ".join(item.summary + ("" if item.detail else item.markdown()) for item in evidence)


@pytest.fixture(scope="module")
def view(demo_workspace):
    return View.now(demo_workspace)


@pytest.fixture(scope="module")
def clients(view):
    return view.frame("FROM clients WHERE churned = 0")


def test_a_flagged_client_gets_all_four_stages_and_reasons(view, clients):
    client = top(clients, "outflow_probability", 1).iloc[0]
    prediction, destinations, reasons = call_tool(view, cascade_prediction.given(client_id=client["client_id"].lower()))

    shown = ["outflow_probability", "predicted_amount", "expected_outflow", "source_product", "destination"]
    assert table(prediction).iloc[0][shown].tolist() == client[shown].tolist()
    assert client["destination"] in prediction.summary
    assert f"about {float(f'{client.predicted_amount:.2g}'):,.0f} (80% range" in prediction.summary
    assert table(destinations)["destination"].nunique() == 3 and not destinations.detail
    assert "other institution" in reasons.rows[0][0] and reasons.rows[0][1] > 0


def test_no_competitor_is_named_for_clients_under_the_threshold(view, clients):
    quiet = clients[clients["outflow_probability"] <= clients["_outflow_threshold"]]
    competitors = set(clients["destination"]) | set(clients["_destination_2"])
    for client_id in top(quiet, "outflow_probability", 15)["client_id"]:
        text = prose(call_tool(view, cascade_prediction.given(client_id=client_id)))
        assert "under the threshold" in text and not [name for name in competitors if name in text]


def test_the_list_ranks_by_expected_outflow_under_a_filter(view, clients):
    where = (Condition(column="age", op=">", values=(50,)),)
    [listed] = call_tool(view, priority_list.given(capacity=40, where=where))
    expected = top(clients[clients["age"] > 50], "expected_outflow", 40)

    parts = ["client_id", "expected_outflow", "outflow_probability", "predicted_amount"]
    assert table(listed)[parts].to_numpy().tolist() == expected[parts].to_numpy().tolist()
    assert listed.total_rows == (clients["age"] > 50).sum()
    named = (table(listed)["destination"] != "not flagged").tolist()
    assert named == (expected["outflow_probability"] > expected["_outflow_threshold"]).tolist()


def test_a_manager_sees_their_own_book_alone(demo_workspace, clients):
    view = View.now(demo_workspace, Caller(user="ben", role="relationship", book="Ben Carter"))
    own = clients["relationship_manager"] == "Ben Carter"

    assert call_tool(view, priority_list.given())[0].total_rows == own.sum()
    with pytest.raises(UserError, match="no client"):
        call_tool(view, cascade_prediction.given(client_id=clients.loc[~own, "client_id"].iloc[0]))


@pytest.mark.parametrize("name", ["priority list", "largest balances"])
def test_reach_agrees_with_plain_pandas(view, clients, name):
    column = "expected_outflow" if name == "priority list" else "total_balance"
    today, past = (
        table(item).set_index(["contacts", "list"])
        for item in call_tool(view, priority_list.given(reach=True, capacity=30))
    )
    months = [
        top(month, column, 30) for _, month in view.frame("FROM history WHERE _outflow_held_out").groupby("month")
    ]

    assert today.index.levels[0].tolist() == [30, 100, 300, 500]
    assert today.loc[(100, name), "expected_outflow"] == pytest.approx(
        top(clients, column, 100)["expected_outflow"].sum()
    )
    reached = pd.concat(months)[["_outflow_outcome", "_outflow_amount"]].sum() / len(months)
    assert past.loc[(30, name), ["senders", "amount_that_left"]].tolist() == pytest.approx(reached.tolist())


def test_a_filter_that_no_one_passes_says_so(view):
    where = (Condition(column="age", op=">", values=(500,)),)
    assert "no one to contact" in call_tool(view, priority_list.given(where=where, reach=True))[0].summary


def test_without_transactions_the_list_is_by_balance_at_risk_without_leavers_or_resting_clients(bank_workspace):
    everyone = View.now(bank_workspace).frame("SELECT *, churn_probability * Balance AS risk FROM clients")
    order = top(everyone[everyone["Exited"] == 0], "risk", 28)["client_id"].tolist()
    contacts = [
        {"outcome": "reached"},
        {"outcome": "snoozed", "until": "2999-01-01"},
        {"outcome": "snoozed", "until": "2001-01-01"},
    ]
    for client_id, contact in zip(order, contacts, strict=False):
        bank_workspace.records.append("contact", client_id, "ben", contact)
    view = View.now(bank_workspace)

    [listed] = call_tool(view, priority_list.given())

    assert table(listed)["client_id"].tolist() == order[2:27]
    assert "churn probability × balance" in listed.understood
    assert "2,037 clients who have already left and 2 clients snoozed or reached" in listed.summary
    past = table(call_tool(view, priority_list.given(reach=True))[1])
    assert past["leavers"][:2].tolist() == [
        top(everyone, column, 100)["Exited"].sum() for column in ("risk", "Balance")
    ]
    with pytest.raises(Unsupported, match="transactions"):
        call_tool(view, cascade_prediction.given(client_id=order[0]))


def test_without_a_balance_the_list_is_by_probability(telco_workspace):
    view = View.now(telco_workspace)
    staying = view.frame("FROM clients WHERE Churn = 'No'")

    assert (
        table(call_tool(view, priority_list.given())[0])["client_id"].tolist()
        == top(staying, "churn_probability", 25)["client_id"].tolist()
    )
    ours, rival = table(call_tool(view, priority_list.given(reach=True))[1]).head(2).itertuples()
    assert rival.list == "random choice" and ours.leavers > 2 * rival.leavers
    assert rival.leavers == pytest.approx(100 * 1869 / 7043)


def test_a_few_senders_build_the_first_stage_alone_and_the_tools_say_so(cli, ledger, tmp_path):
    (tmp_path / "tables").mkdir()
    ledger[ledger["client_id"] < "K065"].to_csv(tmp_path / "tables" / "transactions.csv", index=False)
    cli("build", tmp_path / "tables", "--workspace", tmp_path / "workspace")
    view = View.now(Workspace(tmp_path / "workspace"))

    for arguments in (priority_list.given(), cascade_prediction.given(client_id="K001")):
        evidence = call_tool(view, arguments)
        assert evidence[0].columns == ["client_id", "outflow_probability"]
        assert "The amount model needs 30 clients" in prose(evidence)
    assert "amount_that_left" in call_tool(view, priority_list.given(reach=True))[1].columns


@pytest.mark.parametrize("has_ceiling", [True, False])
def test_a_smaller_balance_never_raises_the_predicted_amount(view, clients, has_ceiling):
    stored, model = view.inputs(list(clients["client_id"][:200])), view.stage("cascade").cascade.amount
    model = model if has_ceiling else model.model_copy(update={"ceiling": None})
    amounts = pd.DataFrame(
        {
            share: model.predict(
                view.changed(stored, {"total_balance": stored.clients["total_balance"] * share}).features.values
            )["predicted_amount"]
            for share in (1, 0.9, 0.5, 0)
        }
    )
    assert (amounts.diff(axis=1).iloc[:, 1:] <= 1e-6).all(axis=None)
    assert amounts[0.5].sum() < 0.9 * amounts[1].sum()
