"""The `spark` command on a local cluster with two executor processes."""

import json
import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from assistant.cli.spark import LOOPBACK
from churn_engine import pipeline
from churn_engine.data.load import load_bank
from churn_engine.data.simulator.files import simulate
from churn_engine.evaluation.splits import NO_FOLD, scoring_folds
from churn_engine.partitions import sample_draws
from churn_engine.settings import Settings
from churn_engine.wording import formatted
from churn_engine.workspace.workspace import Workspace
from tests.small_bank import small_table
from tools.access.caller import OPERATOR
from tools.view import View

pytestmark = pytest.mark.heavy

MASTER = "local-cluster[2,1,1024]"
CLIENTS, SAMPLE = 1000, 700


@pytest.fixture(scope="module")
def deaths(tmp_path_factory):
    return tmp_path_factory.mktemp("deaths")


@pytest.fixture(scope="module")
def cluster(needs, deaths):
    needs(find_spec("pyspark") and shutil.which("java"), "the spark extra and Java")
    import pyspark

    settings = LOOPBACK | {
        "spark.python.daemon.module": "dying_worker",
        "spark.executorEnv.PYTHONPATH": os.pathsep.join(map(str, [Path(__file__).parent, Path(__file__).parents[2]])),
        "spark.executorEnv.DEATHS": str(deaths),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with pyspark.SparkContext(MASTER, "tests", conf=pyspark.SparkConf().setAll(settings.items())) as context:
            yield context


@pytest.fixture(scope="module")
def tables():
    return simulate(CLIENTS, 18, seed=3)


@pytest.fixture(scope="module")
def source(tables, tmp_path_factory):
    """Shuffled rows, in single files and in a folder by year, and under names and ids that need the reader."""
    folder = tmp_path_factory.mktemp("parquet")
    for name, table in tables.items():
        rows = table.sample(frac=1, random_state=0)
        if name == "transactions":
            rows = rows.rename(columns={"client_id": "acct"}).assign(year=rows["date"].dt.year)
            rows.assign(acct=rows["acct"].str.lower()).to_parquet(folder / name, partition_cols=["year"])
        else:
            rows.to_parquet(folder / f"{name}.parquet", row_group_size=50_000 if name == "activity" else 5_000)
    return folder


@pytest.fixture(scope="module")
def workspace(cluster, cli, source, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    workspace.settings_path.write_text('[tables.transactions]\ncolumns.client_id = "acct"\n')
    cli("spark", source, "--workspace", workspace.folder, "--master", MASTER, "--sample", SAMPLE, "--part", 200)
    return workspace


@pytest.fixture(scope="module")
def plain(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet")
    return folder


@pytest.fixture(scope="module")
def bank(plain):
    return load_bank(plain, Settings()).bank


@pytest.fixture(scope="module")
def sampled(workspace):
    ids = workspace.run().table("history.parquet")["client_id"]
    return set(ids[scoring_folds(ids, workspace.run().stage("churn").known, 0) != NO_FOLD])


def assert_same(found, expected):
    """A matrix product's last digits depend on how many rows it has."""
    found, expected = (rows.reset_index(drop=True) for rows in (found[expected.columns], expected))
    assert_frame_equal(found, expected, check_dtype=False, check_categorical=False, rtol=1e-12, atol=1e-12)


def test_two_executor_processes_do_the_work(cluster, workspace):
    assert len(cluster.statusTracker().getExecutorInfos()) == 1 + 2  # the driver is listed too
    assert len(workspace.run().manifest.part_starts) == 5


def test_sampled_clients_keep_the_scores_of_a_local_build_on_them_alone(workspace, bank, sampled):
    local = pipeline.train(bank.only(sampled), workspace.run().manifest.settings).inputs
    history = workspace.run().table("history.parquet")
    assert len(sampled) == SAMPLE
    assert_same(history[history["client_id"].isin(sampled)], local.rows)


def test_other_clients_get_the_scores_of_one_local_pass_over_the_whole_bank(workspace, bank, sampled):
    run = workspace.run()
    local = pipeline.score(pipeline.unscored(bank, run.builder), run.stages)
    history = run.table("history.parquet")
    others = ~history["client_id"].isin(sampled)
    assert run.manifest.stages == ("literacy", "voice", "churn", "cascade", "tiers")
    assert_same(history[others], local.rows[others])
    assert not history.loc[others, ["_churn_held_out", "_outflow_held_out"]].any(axis=None)
    assert_same(run.latest_inputs().features.values, pipeline.latest(local).features.values)


def test_the_export_equals_the_local_score_command(workspace, plain, cli, tmp_path):
    local = Workspace(shutil.copytree(workspace.folder, tmp_path / "copy"))
    local.settings_path.write_text("")
    cli("score", plain, "--output", tmp_path / "local.parquet", "--workspace", local.folder)
    cli("export", tmp_path / "spark.parquet", "--workspace", workspace.folder)
    scored = pd.read_parquet(tmp_path / "local.parquet")
    assert_same(pd.read_parquet(tmp_path / "spark.parquet")[list(scored)], scored)


def test_tasks_that_died_half_way_lost_and_doubled_no_row(workspace, deaths, tables, bank):
    run = workspace.run()
    assert {mark.name for mark in deaths.iterdir()} == {"transactions.parquet", "history.parquet"}
    assert_same(run.table("history.parquet"), tables["clients"][["client_id", "month"]])
    for name, table in bank.tables.items():
        assert_same(run.bank().tables[name], table)
    assert not [name for name in run.manifest.files if name.startswith("attempts")]


def test_the_run_says_what_covers_the_sample_and_what_everyone(workspace, tables):
    run, clients = workspace.run(), tables["clients"]
    reports = {table["name"]: table for table in run.report("data")["tables"]}
    amounts = tables["transactions"]["amount"]
    assert {name: report["rows_kept"] for name, report in reports.items()} == {n: len(t) for n, t in tables.items()}
    assert reports["transactions"]["totals"]["money out"] == pytest.approx(amounts[amounts < 0].sum())
    assert "cover all 1,000 clients" in run.cards["data"]
    assert all("a sample of 700 of the 1,000 clients" in run.cards[name] for name in run.manifest.stages)
    assert run.manifest.client_count == (clients["month"] == clients["month"].max()).sum()
    columns = {column.name: column for column in run.manifest.columns}
    assert columns["total_balance"].maximum == clients["total_balance"].max()
    counts = clients["region"].value_counts()
    assert counts[list(columns["region"].values)].tolist() == counts.tolist()


def test_chat_explanations_and_what_if_work_for_a_client_outside_the_sample(workspace, cli, tables, sampled):
    def ask(question):
        return json.loads(cli("ask", question, "--json", "--workspace", workspace.folder).stdout)

    today = workspace.run().export()
    client = today[~today["client_id"].isin(sampled)].iloc[-1]
    view = View.now(workspace)
    stored = view.inputs([client["client_id"]])
    unchanged = view.rescored(view.changed(stored, {"age": stored.clients["age"]}))
    assert unchanged.scores["churn_probability"].item() == pytest.approx(client["churn_probability"])
    assert view.rows("SELECT count(*) FROM transactions") == [(len(tables["transactions"]),)]
    assert (
        f"{((today['region'] == 'North') & (today['churned'] == 0)).sum()}"
        in ask("How many clients are in the North region?")["text"]
    )
    for question, tool in {
        f"Why is {client['client_id']} at risk?": "explain_score",
        f"What if {client['client_id']} had a sentiment score of -2?": "what_if",
    }.items():
        answer = ask(question)
        assert answer["evidence"][0]["tool"] == tool
        assert formatted(client["churn_probability"], "percent") in answer["text"]


def test_a_refresh_with_the_same_tables_changes_nothing_and_a_correction_is_scored(workspace, cli, tables, tmp_path):
    copy, clients = Workspace(shutil.copytree(workspace.folder, tmp_path / "copy")), tables["clients"]
    latest = clients[clients["month"] == clients["month"].max()]
    latest.to_parquet(tmp_path / "clients.parquet")
    assert "Nothing has changed" in cli("refresh", tmp_path, "--workspace", copy.folder).stdout
    latest.assign(sentiment_score=-2.0).to_parquet(tmp_path / "clients.parquet")
    cli("refresh", tmp_path, "--workspace", copy.folder, "--accept")
    run = copy.run()
    assert run.starts == workspace.run().starts
    local = pipeline.latest(pipeline.score(pipeline.unscored(run.bank(), run.builder), run.stages))
    assert_same(run.table("latest.parquet"), local.rows)
    assert run.export()["churn_probability"].mean() > workspace.run().export()["churn_probability"].mean()


def test_a_look_up_opens_only_the_clients_own_part(workspace, tmp_path):
    copy = Workspace(shutil.copytree(workspace.folder, tmp_path / "copy"))
    for path in copy.run().folder.rglob("part-0000[1-9].parquet"):
        path.unlink()
    view = View.now(copy)
    manager = view.client("c000001")["relationship_manager"]
    assert view.inputs(["C000001"]).clients["client_id"].tolist() == ["C000001"]
    for book, visible in ((manager, 1), ("Nobody", 0)):
        view = View.now(copy, OPERATOR.model_copy(update={"book": book}))
        assert len(view.inputs(["C000001"]).clients) == visible
        assert (view.find_client("C000001") is not None) == visible


def build_small(cli, table, folder, fails=False):
    (folder / "data").mkdir(exist_ok=True)
    table.to_parquet(folder / "data/clients.parquet", row_group_size=250)
    options = ["--workspace", folder / "workspace", "--master", MASTER, "--sample", 300, "--part", 200]
    return cli("spark", folder / "data", *options, fails=fails).output


def test_one_table_whose_parts_differ_in_type(cluster, cli, tmp_path):
    table = small_table()
    table["Age"] = table["Age"] + np.where(table.index == 99, 0.5, 0)
    build_small(cli, table, tmp_path)
    view = View.now(Workspace(tmp_path / "workspace"))
    assert view.rows("SELECT count(churn_probability), sum(Age) FROM clients") == [(600, table["Age"].sum())]


def test_a_later_build_passes_the_gate(cluster, cli, tmp_path):
    build_small(cli, small_table(), tmp_path)
    assert "lack 7 of the 600 clients" in build_small(cli, small_table()[7:], tmp_path, fails=True)
    assert "'Age' is typically" in build_small(cli, small_table().eval("Age = Age * 12"), tmp_path, fails=True)
    assert Workspace(tmp_path / "workspace").run_ids() == ["run-0001"]


def test_an_erased_client_stays_out_also_of_a_bank_that_is_all_sampled(cluster, cli, tmp_path):
    table = small_table().head(250).assign(Name=[f"Ann O{'bdklmnprst'[n % 10] * (3 + n // 10)}" for n in range(250)])
    table["Remarks"] = [f"Case {number} was opened at the branch and is closed" for number in range(250)]
    table.loc[17, "Name"], table.loc[240, "Remarks"] = "Zoë Quarrington", "Was referred by Zoë Quarrington last year"
    build_small(cli, table, tmp_path)
    cli("erase", "00017", "--workspace", tmp_path / "workspace")
    build_small(cli, table, tmp_path)
    run = Workspace(tmp_path / "workspace").run()
    assert run.manifest.client_count == 249
    assert "Quarrington" not in run.export().to_csv() + run.bank().clients.to_csv()


def test_a_mistake_found_on_an_executor_is_one_line_and_publishes_nothing(cluster, cli, tmp_path):
    table = small_table().astype({"Age": "str"})
    table.loc[table.index[-25:], "Age"] = "ask Bo"
    output = build_small(cli, table, tmp_path, fails=True)
    assert "'Age' are not numbers ('ask Bo')" in output.splitlines()[-1]
    assert not Workspace(tmp_path / "workspace").run_ids()


def with_limits(telling):
    """Only the `telling` rows show that a point marks thousands here."""
    table = small_table().fillna({"Balance": 0})
    return table.assign(Limit=[f"{1 + row % 9}.{row:03d}" + (",50" if row in telling else "") for row in range(600)])


def test_every_part_reads_numbers_as_the_sample_showed_them_to_be_written(cluster, cli, tmp_path):
    build_small(cli, with_limits(range(580, 600)), tmp_path)
    assert Workspace(tmp_path / "workspace").run().export()["Limit"].min() == 1000


def test_parts_that_read_a_column_differently_are_refused(cluster, cli, tmp_path):
    unsampled = sample_draws(small_table()["Customer ID"], seed=0).nlargest(20).index
    assert "not written in one way throughout" in build_small(cli, with_limits(unsampled), tmp_path, fails=True)


@pytest.mark.parametrize(
    ("extra", "message"),
    [("transactions.csv", "Give it as Parquet"), ("transactions/_delta_log/0.json", "has a transaction log")],
)
def test_tables_that_are_not_plain_parquet_are_refused(cluster, cli, tmp_path, extra, message):
    (tmp_path / "data" / extra).parent.mkdir(parents=True)
    (tmp_path / "data" / extra).write_text("client_id,date,amount,institution\n")
    assert message in build_small(cli, small_table(), tmp_path, fails=True)
