import math
import re

import numpy as np
import pandas as pd
import pytest

from churn_engine.errors import UserError
from churn_engine.features.table import Feature, Features
from churn_engine.workspace.workspace import Workspace
from tools.registry import call_tool, parse_arguments
from tools.scores.reasons import input_words
from tools.view import View

CLIENT = "15647311"  # 41, in Spain, active, with one product
GERMANY = [{"column": "Geography", "op": "=", "values": ["Germany"]}]


def call(view, tool, **arguments):
    return call_tool(view, parse_arguments(tool, arguments))


def cells(finding, column):
    return [row[finding.columns.index(column)] for row in finding.rows]


def logit(probability):
    return math.log(probability / (1 - probability))


@pytest.fixture(scope="module")
def bank(bank_workspace):
    return View.now(bank_workspace)


@pytest.fixture(scope="module")
def demo(demo_workspace):
    return View.now(demo_workspace)


@pytest.fixture(scope="module")
def small(cli, clients, tmp_path_factory):
    def build(settings, table=None):
        folder = tmp_path_factory.mktemp("small")
        (clients(500) if table is None else table).to_csv(folder / "clients.csv", index=False)
        (folder / "ws").mkdir()
        (folder / "ws" / "workspace.toml").write_text(settings)
        cli("build", folder / "clients.csv", "--workspace", folder / "ws")
        return View.now(Workspace(folder / "ws"))

    return build


def test_an_auditor_can_rebuild_the_fused_score_by_hand(bank):
    agents, terms = call(bank, "triad_score", client_id=CLIENT)
    scale, base_rate = map(float, re.search(r"T = (\S+) and a base rate of (\S+)\. ", terms.notes[0]).groups())
    added = dict(terms.rows)
    for name, probability, weight in agents.rows[:3]:
        assert added[name] == pytest.approx(scale * weight * (logit(probability) - logit(base_rate)), abs=1e-4)
    assert added.pop("total") == pytest.approx(sum(added.values()))
    assert sum(added.values()) == pytest.approx(logit(bank.client(CLIENT)["churn_probability"]))


def test_segment_weights_names_the_most_influential_agent(bank):
    table, sizes = call(bank, "segment_weights")
    shares = pd.DataFrame(table.rows, columns=table.columns)
    assert shares.filter(like="weight").sum(axis=1).tolist() == pytest.approx([1] * 4)
    assert shares.filter(like="influence").sum(axis=1).tolist() == pytest.approx([1] * 4)
    leader = shares.filter(like="influence").iloc[0].idxmax().split()[0]
    assert re.search(rf"^• (Younger|Older), \w+ estimated salary \(S1\): .*{leader} agent", table.summary, re.MULTILINE)
    assert sum(cells(sizes, "clients")) == 10_000


@pytest.mark.parametrize(("name", "client_id"), [("bank", CLIENT), ("demo", "C000007")])
def test_reasons_are_plain_distinct_and_add_up(request, name, client_id):
    view = request.getfixturevalue(name)
    reasons, audit = call(view, "explain_score", client_id=client_id, limit=100)
    probability = view.client(client_id)["churn_probability"]
    assert sum(cells(audit, "contribution, in log-odds")[:-1]) == pytest.approx(logit(probability))
    assert audit.rows[0][3] + sum(cells(reasons, "effect on the probability")) == pytest.approx(probability)
    assert not re.search(r"_|log-odds|caus|NumOf", " ".join([reasons.summary, *cells(reasons, "reason")]))
    assert sum("sentiment" in reason for reason in cells(reasons, "reason")) == (name == "demo")


def test_reasons_quote_the_clients_values_and_say_what_can_be_discussed(bank):
    reasons = call(bank, "explain_score", client_id=CLIENT)[0]
    kinds = {reason: (kind, effect > 0) for reason, effect, kind in reasons.rows}
    assert kinds["number of products (1)"] == ("can be discussed", True)
    assert kinds["being an active member"] == ("can be discussed", False)
    assert kinds["geography (Spain)"] == ("cannot be changed", False)


def test_drivers_of_the_book_and_of_a_group(bank):
    book, pairs = call(bank, "top_drivers")
    assert set(cells(book, "input")[:2]) == {"age", "number of products"}
    assert "sample of 3,000 (seed 0) of the 10,000 clients" in " ".join(book.notes)
    assert pairs.rows[0][:2] == ["balance", "number of products"]
    group = call(bank, "top_drivers", where=GERMANY)[0]
    assert "the 2,509 clients in Germany" in group.summary
    assert "geography raises this group's scores most" in group.summary
    assert call(bank, "top_drivers", least=True, limit=1)[0].rows[0][0] == 9


def test_each_driver_gets_a_short_line_with_the_observed_rates(bank, shared):
    table = pd.read_csv(shared / "data/churn/Churn_Modelling.csv")
    lines = call(bank, "top_drivers")[0].summary.splitlines()[1:]
    assert len(lines) == 3
    assert all(len(line) < 120 for line in lines)
    old, most, young, least = re.findall(r"[\d.]+\d%?", next(line for line in lines if line.startswith("• Age")))
    assert most == f"{table.Exited[table.Age >= int(old)].mean():.1%}"
    assert least == f"{table.Exited[table.Age < int(young)].mean():.1%}"
    # Only 24 German clients have four products, and all of them left.
    assert "with 3 products leave most" in call(bank, "top_drivers", where=GERMANY)[0].summary


def test_answers_about_the_future_cover_current_clients_only(demo):
    ((current, everyone),) = demo.rows("SELECT count(*) FILTER (churned = 0), count(*) FROM clients")
    assert current < everyone
    (changed,) = call(demo, "what_if", changes=[{"column": "age", "op": "add", "value": 1}])
    assert cells(changed, "clients") == [current] * 2
    assert f"the {current} current clients" in call(demo, "top_drivers")[0].summary
    assert call(demo, "priority_list")[0].total_rows == current
    ((leaver,),) = demo.rows("SELECT min(client_id) FROM clients WHERE churned = 1")
    for tool in ("client_profile", "explain_score", "risk_tier", "triad_score", "cascade_prediction", "what_if"):
        answer = call(demo, tool, client_id=leaver)[0]
        assert answer.summary.startswith(f"Client {leaver} has already left.")
        assert 2 <= len(answer.next_questions) <= 3
        assert not re.search("lower|money", " ".join(answer.next_questions))


def test_drivers_answer_for_named_columns(bank):
    answer, by_age, _ = call(bank, "top_drivers", columns=["age", "Gender"])
    assert "does not use gender, as it is a sensitive attribute" in answer.summary
    assert by_age.rows[0][2] < 0 < by_age.rows[-1][2]
    assert sum(cells(by_age, "clients")) == 3000


def test_a_what_if_equals_scoring_an_edited_file(bank, bank_workspace, cli, shared, tmp_path):
    table = pd.read_csv(shared / "data/churn/Churn_Modelling.csv").query("Geography == 'Germany' and Exited == 0")
    table.assign(IsActiveMember=1, Balance=table.Balance / 2).to_csv(tmp_path / "new.csv", index=False)
    cli(
        "score",
        tmp_path / "new.csv",
        "--output",
        tmp_path / "out.csv",
        "--accept",
        "--workspace",
        bank_workspace.folder,
    )
    expected = pd.read_csv(tmp_path / "out.csv", dtype={"client_id": str})
    changes = [{"column": "IsActiveMember", "value": True}, {"column": "Balance", "op": "multiply", "value": 0.5}]
    (group,) = call(bank, "what_if", where=GERMANY, changes=changes)
    assert cells(group, "average churn probability")[1] == pytest.approx(expected.churn_probability.mean())
    assert cells(group, "number expected to leave")[1] == pytest.approx(expected.churn_probability.sum())
    assert cells(group, "number flagged")[1] == expected.churn_predicted.sum()
    (part,) = call(bank, "what_if", where=GERMANY, changes=changes, uptake=0.25)
    before = cells(group, "number expected to leave")[0]
    after = 0.75 * before + 0.25 * expected.churn_probability.sum()
    assert cells(part, "number expected to leave") == pytest.approx([before, after])
    (one,) = call(bank, "what_if", client_id=expected.client_id[0], changes=changes)
    assert cells(one, "churn probability")[1] == pytest.approx(expected.churn_probability[0])
    assert "association, not the effect of an offer" in one.summary
    assert "Warning" not in one.summary


@pytest.mark.parametrize(
    ("column", "value", "said"),
    [
        ("Age", 130, "outside the training range (18 to 92)"),
        ("Gender", "male", "stays at"),
        ("Gender", "male", "does not use gender"),
        ("NumOfProducts", 1, "no change from today"),
    ],
)
def test_a_what_if_says_what_to_doubt(bank, column, value, said):
    assert said in call(bank, "what_if", client_id=CLIENT, changes=[{"column": column, "value": value}])[0].summary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"changes": [{"column": "Geography", "value": "Italy"}]}, "Its values are"),
        ({"changes": [{"column": "Geography", "op": "add", "value": 1}]}, "holds no numbers"),
        ({"changes": [{"column": "churn_probability", "value": 0}]}, "changes inputs"),
        ({"changes": [{"column": "Age", "value": "nan"}]}, "not a value"),
        (
            {"changes": [{"column": "Age", "value": 30}], "where": [{"column": "Age", "op": ">", "values": [200]}]},
            "no current clients",
        ),
        ({"changes": [{"column": "Balance", "op": "multiply", "value": 1e300}]}, "too large"),
        ({"where": GERMANY}, "Say what should change"),
        ({"client_id": "1"}, "no client 1"),
    ],
)
def test_a_what_if_that_makes_no_sense_is_refused(bank, arguments, cause):
    with pytest.raises(UserError, match=cause):
        call(bank, "what_if", **arguments)


def test_the_smallest_change_is_actionable_and_does_what_it_says(bank):
    (found,) = call(bank, "what_if", client_id="15619304")
    (tried,) = call(bank, "what_if", client_id="15619304", changes=[{"column": "NumOfProducts", "value": 2}])
    assert found.rows[0][:2] == ["number of products from 3 to 2", cells(tried, "churn probability")[1]]
    assert found.rows[0][1] <= bank.reports.churn.threshold
    assert not re.search(r"\bage|geography|tenure", " ".join(cells(found, "change")))


def test_no_add_on_is_replaced_by_a_value_that_needs_another_product(telco_workspace):
    (found,) = call(View.now(telco_workspace), "what_if", client_id="9237-HQITU")
    assert "Contract from Month-to-month" in found.summary
    assert not re.search("No (internet|phone) service|Fiber optic to No", " ".join(cells(found, "change")))


def test_with_history_the_smallest_change_rebuilds_derived_inputs(small):
    random, months = np.random.default_rng(0), pd.date_range("2024-01-01", periods=10, freq="MS")
    table = pd.MultiIndex.from_product([range(600), months], names=["client_id", "month"]).to_frame(False)
    table["balance"] = random.integers(1, 100, len(table)) * 100
    # Clients leave in the month after a large fall, which only a derived input shows.
    fell = table.groupby("client_id").balance.diff().shift() < -6000
    leaves = fell & (table.month > months[0]) & (random.random(len(table)) < 0.7)
    table = table.assign(churned=leaves.astype(int))[leaves.groupby(table.client_id).cumsum() - leaves == 0]
    view = small("[triad]\nhorizon_months = 1\n", table)
    ((client_id,),) = view.rows("SELECT client_id FROM clients ORDER BY churn_probability DESC LIMIT 1")
    assert re.search(
        r"[Bb]alance down [\d,]+ over 1 month", call(view, "explain_score", client_id=client_id)[0].summary
    )
    words, probability, _ = call(view, "what_if", client_id=client_id)[0].rows[0]
    change = {"column": "balance", "value": words.split()[-1].replace(",", "")}
    (tried,) = call(view, "what_if", client_id=client_id, changes=[change])
    assert cells(tried, "churn probability")[1] == pytest.approx(probability)
    assert probability <= view.reports.churn.threshold


def test_a_date_far_from_any_in_training_gets_a_warning(small, clients):
    table = clients(300)
    view = small("", table.assign(last_login=pd.Timestamp("2024-06-01") - pd.to_timedelta(table.pop("logins"), "D")))
    for day, warned in {"2020-01-01": True, "2024-05-30": False}.items():
        (found,) = call(view, "what_if", changes=[{"column": "last_login", "value": day}])
        assert ("days since last login is outside the training range (0 to 10)" in found.summary) == warned


def test_the_papers_form_shows_its_workings_and_no_other_client(small):
    view = small('[triad]\nform = "paper"\n')
    client = view.client("K000003")
    _, audit, workings = found = call(view, "explain_score", client_id="K000003")
    assert sum(cells(audit, "contribution, in probability")[:-1]) == pytest.approx(client["churn_probability"])
    last = {agent: figure for agent, _, figure, _ in workings.rows}
    assert (last["media"], last["strategic"]) == pytest.approx((client["p_media"], client["p_strategic"]))
    assert set(re.findall(r"K\d{6}", str(found))) == {"K000003"}
    agents = call(view, "triad_score", client_id="K000003")[0].rows[:3]
    assert sum(probability * weight for _, probability, weight in agents) == pytest.approx(client["churn_probability"])
    assert "age" in cells(call(view, "top_drivers")[0], "input")


def test_triads_reasons_are_not_passed_off_as_the_crm_networks(small):
    view = small('[tiers]\nchurn_source = "crm"\n')
    one = {"client_id": "K000003"}
    for tool, arguments in {"explain_score": one, "triad_score": one, "top_drivers": {}, "segment_weights": {}}.items():
        assert "TRIAD's separate estimate, not that probability" in call(view, tool, **arguments)[0].summary
    (same,) = call(view, "what_if", **one, changes=[{"column": "age", "op": "add", "value": 0}])
    assert cells(same, "churn probability") == pytest.approx([view.client("K000003")["churn_probability"]] * 2)


def test_a_new_total_balance_is_spread_over_the_products(demo):
    stored = demo.inputs(["C000007"])
    after = demo.changed(stored, {"total_balance": stored.clients["total_balance"] * 3}).features.values
    held = stored.features.values.filter(regex="^balance(_in:.*)?$")
    assert held["balance"].item() > 0
    assert after[held.columns].iloc[0].tolist() == pytest.approx((held.iloc[0] * 3).tolist(), rel=1e-4, abs=0.1)


def test_calls_that_stop_when_a_client_leaves_do_not_give_an_undated_label_away(cli, clients, tmp_path):
    table = clients(300).assign(churned=np.random.default_rng(1).integers(0, 2, 300))
    table.to_csv(tmp_path / "clients.csv", index=False)
    calls = table[["client_id"]].assign(date=np.where(table.churned, "2024-01-05", "2025-01-05"), emotion="angry")
    calls.to_csv(tmp_path / "calls.csv", index=False)
    cli("build", tmp_path, "--workspace", tmp_path / "ws")
    view = View.now(Workspace(tmp_path / "ws"))
    assert view.reports.churn.metrics.roc_auc < 0.6
    assert view.reports.tiers.method == "rule"


def test_quarterly_rows_move_from_the_last_quarter(small, clients):
    quarters = pd.DataFrame({"month": pd.date_range("2024-03-01", periods=5, freq="3MS")})
    table = clients(200).merge(quarters, how="cross")
    table = table.assign(churned=table.churned * (table.month == table.month.max()))
    assert "From December 2024 to March 2025" in call(small("", table), "portfolio_trend", show="migration")[0].summary


@pytest.mark.parametrize(
    ("days", "words"), [(34, "the last call 34 days ago"), (1, "the last call 1 day ago"), (np.nan, "no call so far")]
)
def test_days_since_read_as_a_person_says_them(days, words):
    described = {"since": Feature(title="days since the last call", domain="media", unit="days", history=True)}
    assert input_words("since", Features(pd.DataFrame(), pd.DataFrame({"since": [days]}), described), {}) == words


def test_a_what_if_says_when_the_client_changes_segment(bank):
    def summary(age):
        return call(bank, "what_if", client_id=CLIENT, changes=[{"column": "Age", "value": age}])[0].summary

    assert re.search(r"Segment goes from Older, .* to Younger, ", summary(18))
    assert "Segment" not in summary(bank.client(CLIENT)["Age"])
