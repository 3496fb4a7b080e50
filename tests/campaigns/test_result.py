import numpy as np
import pandas as pd
import pytest

from churn_engine.errors import UserError
from churn_engine.notebook import Engine
from churn_engine.workspace.campaigns import record_stop
from churn_engine.workspace.contacts import record_contact
from tools.access.caller import OPERATOR
from tools.campaigns.launching import launch
from tools.campaigns.plan import CampaignPlan
from tools.campaigns.running import Running
from tools.registry import call_tool, parse_arguments
from tools.view import View

MONTHS = pd.date_range("2025-01-01", periods=10, freq="MS")


@pytest.fixture(scope="module")
def people():
    """The treated leave less in March and April. `leaves` counts months from January."""
    rng, size = np.random.default_rng(4), 1600
    table = pd.DataFrame({"client_id": [f"P{n}" for n in range(size)], "age": rng.integers(20, 80, size)})
    table = table.assign(treated=rng.random(size) < 0.6, balance=rng.integers(1, 90, size) * 1000.0)
    hazard = np.tile(table.age / 400, (12, 1))
    hazard[2:4, table.treated] *= 0.4
    return table.assign(leaves=np.vstack([rng.random(hazard.shape) < hazard, np.ones(size)]).argmax(axis=0))


def monthly(people, steps):
    rows = [people[people.leaves >= step].assign(month=MONTHS[step], churned=people.leaves == step) for step in steps]
    rows = pd.concat(rows).drop(columns=["treated", "leaves"])
    return rows.assign(balance=rows.balance.mask(rows.churned, 0))


@pytest.fixture(scope="module")
def engine(people, tmp_path_factory):
    def listed(name, day, treated):
        rows = people[["client_id"]].assign(campaign=name, group=np.where(treated, "treated", "holdout"))
        return rows.assign(date=np.where(treated, day, None), cost=np.where(treated, 12, None))

    campaigns = [
        listed("Spring", "2025-03-10", people.treated),
        listed("Chosen", "2025-02-01", people.age > 50),
        listed("Late", "2025-08-20", people.treated)[:200],
    ]
    folder = tmp_path_factory.mktemp("monthly")
    (folder / "workspace.toml").write_text("[triad]\nhorizon_months = 2\n")
    engine = Engine(folder)
    engine.build(monthly(people, range(8)), campaigns=pd.concat(campaigns))
    return engine


def test_a_past_campaign_is_measured_by_assignment_over_its_horizon(engine, people, call, frame):
    main, money, *_ = call(engine.workspace, "campaign_result", campaign="spring", margin=0.01)
    rows = people[people.leaves >= 2].assign(left=people.leaves <= 3, lost=(people.leaves <= 3) * people.balance)
    gap, treated = -rows.groupby("treated")[["left", "lost"]].mean().diff().iloc[1], rows.treated.sum()
    assert frame(main).loc[0, ["treated", "effect"]].tolist() == pytest.approx([treated, gap.left])
    figures = frame(money).set_index("figure").estimate
    assert figures["clients kept"] == pytest.approx(gap.left * treated)
    assert figures["net return"] == pytest.approx((0.01 * gap.lost - 12) * treated)
    assert main.summary.startswith("“Spring” lowered churn")


def test_a_group_is_split_by_what_it_was_before(engine, people, call, frame):
    group, where = {"column": "balance", "bands": [40_000]}, [{"column": "age", "op": ">", "values": [30]}]
    split = frame(call(engine.workspace, "campaign_result", period="2025-03", group=group, where=where)[2])
    rows = people.query("leaves >= 2 and age > 30")
    rates = (rows.leaves <= 3).groupby([rows.balance >= 40_000, rows.treated]).mean().unstack()
    assert split.effect.tolist() == pytest.approx((rates[False] - rates[True]).tolist())


def test_no_cause_is_claimed_too_early_or_without_a_fair_draw(engine, people, call, frame):
    late, chosen = (call(engine.workspace, "campaign_result", campaign=name)[0] for name in ("Late", "Chosen"))
    assert "too early to judge “Late”: its horizon runs to September 2025" in late.summary
    assert "effect" not in late.stable_keys
    assert "does not show an effect of the campaign: the groups were not balanced in age" in chosen.summary
    held_out = people[:200].query("not treated").client_id
    assert not frame(call(engine.workspace, "priority_list")[0]).client_id.isin(held_out).any()
    with pytest.raises(UserError, match="No campaign fits 'Autumn'"):
        call(engine.workspace, "campaign_result", campaign="Autumn")


def test_a_launch_and_plain_calls_are_followed_to_the_end(engine, people, call, frame):
    workspace, called = engine.workspace, people.query("leaves >= 8").tail(60)
    for client_id in called.client_id:
        record_contact(workspace.records, "ana", client_id, workspace.current_id(), "reached", None, "")
    launch(workspace, OPERATOR, "Autumn", CampaignPlan(capacity=200, holdout=0.3))
    then, running = View.now(workspace), Running.of(View.now(workspace))
    early = call_tool(then, parse_arguments("campaign_result", {}))[0]
    assert "too early to judge “Autumn”" in early.summary

    engine.refresh(monthly(people, [8, 9]))
    left = people.set_index("client_id").leaves <= 9
    groups = [[key for key, name in own.items() if name == "Autumn"] for own in (running.treated, running.held_out)]
    result, calls = (call(workspace, "campaign_result", campaign=name)[0] for name in ("Autumn", "calls"))
    assert frame(result).effect[0] == pytest.approx(left[groups[1]].mean() - left[groups[0]].mean())
    assert "shows no clear effect" in result.summary
    assert frame(calls).treated_rate[0] == pytest.approx(left[called.client_id].mean())
    assert "does not show an effect of calling" in calls.summary
    assert not Running.of(View.now(workspace)).held_out
    assert call_tool(View(workspace, then.key), parse_arguments("campaign_result", {}))[0] == early


def test_a_stopped_campaign_frees_its_holdout(book):
    launch(book, OPERATOR, "Oops", CampaignPlan(capacity=20, holdout=10))
    assert len(Running.of(View.now(book)).held_out) == 10
    record_stop(book.records, "ana", "Oops")
    assert not Running.of(View.now(book)).held_out


def test_without_months_a_running_campaign_gives_its_result_so_far(book, savers, call):
    launch(book, OPERATOR, "Winter", CampaignPlan(capacity=100, holdout=100))
    gone = sorted(Running.of(View.now(book)).held_out)[:30]
    Engine(book.folder).refresh(savers.assign(churned=savers.churned | savers.client_id.isin(gone)), accept=True)
    early = call(book, "campaign_result")[0].summary
    assert early.startswith("“Winter”, which is still running, lowered churn by 30.0 points")
    assert "treated left so far" in early
    record_stop(book.records, "ana", "Winter")
    assert call(book, "campaign_result")[0].summary.startswith("“Winter” lowered churn by 30.0 points")


def test_a_single_table_with_a_group_column_teaches_whom_to_contact(cli, call, frame, tmp_path):
    rng, size = np.random.default_rng(6), 5000
    table = pd.DataFrame({"client_id": range(size), "age": rng.integers(20, 80, size), "app": rng.integers(0, 2, size)})
    table["arm"] = rng.choice(["Voucher", "Control"], size)
    risk = (0.15 + table.age / 300) * np.where((table.arm == "Voucher") & (table.app == 1), 0.3, 1)
    engine = Engine(tmp_path / "workspace")
    engine.build(table.assign(churned=(rng.random(size) < risk).astype(int)))
    said = " ".join(item.summary for item in call(engine.workspace, "campaign_result"))
    assert "“Voucher” lowered churn" in said
    assert "going mostly by app" in said
    assert "The effect differs by app" in said
    voucher = [{"column": "arm", "op": "=", "values": ["Voucher"]}]
    assert call(engine.workspace, "campaign_result", where=voucher, group={"column": "arm"})[0].summary in said
    listed = frame(call(engine.workspace, "campaign_plan", capacity=500)[1]).client_id.astype(int)
    assert table.app[listed].all()
    cli("export", tmp_path / "out.csv", "--workspace", engine.workspace.folder)
    uplift = pd.read_csv(tmp_path / "out.csv").groupby("app").uplift.mean()
    assert uplift.tolist() == pytest.approx([0, 0.7 * (0.15 + 49.5 / 300)], abs=0.05)
