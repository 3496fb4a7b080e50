"""A simulated bank, built on its first months and refreshed with the later ones."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from churn_engine import partitions, pipeline
from churn_engine.cascade.examples import outflow_labels
from churn_engine.data.simulator.files import simulate
from churn_engine.evaluation.splits import churn_outcome
from churn_engine.wording import formatted

BUILT_ON, MONTHS = 16, 23
NEXT = (BUILT_ON, BUILT_ON + 1)
KEYS = ["client_id", "month"]


@pytest.fixture(scope="module")
def tables():
    return simulate(clients=600, months=MONTHS)


@pytest.fixture(scope="module")
def months(tables):
    return sorted(tables["clients"]["month"].unique())


@pytest.fixture(scope="module")
def files(tables, months, tmp_path_factory):
    """Writes the months from `start` up to `end`, with some tables edited or, for None, left out."""

    def write(start, end, **edits):
        folder = tmp_path_factory.mktemp("delivery")
        for name, table in tables.items():
            month = table["month" if "month" in table else "date"].dt.to_period("M").dt.to_timestamp()
            rows, edit = table[month.isin(months[start:end])], edits.get(name, pd.DataFrame.copy)
            if edit and len(rows):
                edit(rows).to_parquet(folder / f"{name}.parquet")
        return folder

    return write


@pytest.fixture(scope="module")
def copy(built, files):
    first = files(0, BUILT_ON)
    return lambda: built("first-months", "build", first)


@pytest.fixture(scope="module")
def refreshed(cli, copy, files):
    """One new month alone, then the whole history."""
    workspace = copy()
    cli("refresh", files(BUILT_ON, BUILT_ON + 1), "--workspace", workspace.folder)
    cli("refresh", files(0, MONTHS), "--workspace", workspace.folder)
    return workspace


def history(workspace, run=None):
    return workspace.run(run).table("history.parquet").set_index(KEYS)


def scores(rows):
    return rows[["churn_probability", "risk_tier", "literacy_score", "outflow_probability", "expected_outflow"]]


def test_earlier_months_keep_the_scores_they_were_given(refreshed):
    for run in ("run-0001", "run-0002"):
        given = scores(history(refreshed, run))
        pd.testing.assert_frame_equal(scores(history(refreshed)).loc[given.index], given)


def test_a_month_gets_the_same_scores_alone_as_with_the_months_after_it(cli, copy, files, refreshed):
    at_once = copy()
    cli("refresh", files(BUILT_ON, MONTHS), "--workspace", at_once.folder)
    pd.testing.assert_frame_equal(scores(history(at_once)), scores(history(refreshed)))


def test_the_own_bank_under_a_new_name_is_no_competitor(cli, copy, files, refreshed):
    workspace = copy()
    renamed = files(*NEXT, transactions=lambda rows: rows.astype({"institution": "str"}).replace("Own bank", "Crest"))
    cli("refresh", renamed, "--workspace", workspace.folder)
    pd.testing.assert_frame_equal(scores(history(workspace)), scores(history(refreshed, "run-0002")))


def test_a_refresh_by_parts_equals_one_pass_over_the_whole_bank(cli, call, copy, files, refreshed, monkeypatch):
    """The first refresh cuts the run into parts, and the second reads those."""
    monkeypatch.setattr(partitions, "PART_ROWS", 2500)
    workspace = copy()
    for span in ((BUILT_ON, BUILT_ON + 1), (BUILT_ON, MONTHS)):
        cli("refresh", files(*span), "--workspace", workspace.folder)
    run, whole = workspace.run(), refreshed.run()
    assert (len(run.starts), len(whole.starts)) == (3, 1)
    for name in filter(lambda name: name.endswith(".parquet") and "models" not in name, whole.manifest.files):
        pd.testing.assert_frame_equal(run.table(name), whole.table(name), rtol=1e-9)
    assert run.manifest.columns == whole.manifest.columns
    assert run.manifest.data_hash == whole.manifest.data_hash
    for found, expected in zip(call(workspace, "drift_report"), call(refreshed, "drift_report"), strict=True):
        assert found.rows == expected.rows

    inputs, rows = pipeline.score(pipeline.unscored(run.bank(), run.builder), run.stages), run.table("history.parquet")
    is_new = rows["month"] > pd.Timestamp(workspace.run("run-0002").manifest.as_of)
    pd.testing.assert_frame_equal(scores(rows)[is_new], scores(inputs.scores)[is_new], rtol=1e-9)
    assert rows["_churn_outcome"].equals(churn_outcome(inputs, 6))
    assert rows["_outflow_amount"].equals(outflow_labels(inputs, run.manifest.settings.cascade)["amount"])
    assert "Nothing has changed" in cli("refresh", files(0, MONTHS), "--workspace", workspace.folder).stdout


def test_the_clients_whole_history_with_one_month_of_the_rest_loses_no_row(cli, copy, files, refreshed):
    workspace, delivery = copy(), files(BUILT_ON, BUILT_ON + 1)
    (files(0, BUILT_ON + 1) / "clients.parquet").replace(delivery / "clients.parquet")
    cli("refresh", delivery, "--workspace", workspace.folder)
    assert workspace.run().manifest.data_hash == refreshed.run("run-0002").manifest.data_hash


def test_the_models_their_reports_and_their_cards_are_carried_over(refreshed):
    first, last = (refreshed.run(name) for name in ("run-0001", "run-0003"))
    kept = [name for name in first.manifest.files if name.startswith(("models/", "reports/c", "cards/c"))]
    assert kept
    assert [last.path(name).read_bytes() for name in kept] == [first.path(name).read_bytes() for name in kept]
    assert (last.manifest.trained_in, str(last.manifest.as_of)) == ("run-0001", "2025-12-31")


@pytest.mark.parametrize("span", [(0, MONTHS), (BUILT_ON, BUILT_ON + 1), (MONTHS - 1, MONTHS)])
def test_data_that_was_delivered_before_changes_nothing(cli, files, refreshed, span):
    assert "Nothing has changed" in cli("refresh", files(*span), "--workspace", refreshed.folder).stdout
    assert refreshed.run_ids()[-1] == "run-0003"


def test_matured_churn_predictions_agree_with_who_then_left(call, records, refreshed, tables, months):
    clients, then = tables["clients"], refreshed.run("run-0001").export().query("churned == 0")
    leavers = clients["client_id"][(clients["churned"] == 1) & (clients["month"] <= months[BUILT_ON + 5])]
    left = then["client_id"].isin(leavers)
    found = list(records(call(refreshed, "model_performance", show="matured")[0]).values())
    assert [month["status"] for month in found] == ["matured"] * 2 + ["not yet mature"] * 6
    expected = [len(then), left.mean(), roc_auc_score(left, then["churn_probability"])]
    assert [found[0][name] for name in ("clients", "observed", "ROC-AUC")] == pytest.approx(expected)
    assert all(month["observed"] is None for month in found[2:])


def test_outflow_predictions_mature_sooner_and_can_be_split(call, refreshed):
    by_month, by_gender, _ = call(refreshed, "model_performance", show="matured", model="outflow", split_by="gender")
    matured = [row for row in by_month.rows if row[1] == "matured"]
    assert len(matured) == 5
    assert sum(row[by_gender.columns.index("rows")] for row in by_gender.rows) == sum(row[2] for row in matured)


@pytest.mark.parametrize("tool", ["model_performance", "fairness_report"])
def test_the_test_results_stay_those_of_training(call, copy, refreshed, tool):
    assert call(refreshed, tool, model="outflow")[0].rows == call(copy(), tool, model="outflow")[0].rows


def test_the_other_tools_work_on_the_new_run(call, refreshed):
    client = refreshed.run().export().iloc[0]
    summary = call(refreshed, "explain_score", client_id=client["client_id"])[0].summary
    assert formatted(client["churn_probability"], "percent") in summary
    assert call(refreshed, "priority_list", reach=True)[1].rows


def test_a_builds_outflow_scores_are_compared_with_those_of_the_same_models(copy):
    run = copy().run()
    inputs = run.all_inputs()
    today = run.stage("cascade").score(inputs)["outflow_probability"][inputs.scores["_churn_outcome"].notna()]
    references = {item["reference"]["name"]: item["reference"] for item in run.report("drift")["items"]}
    found = references["outflow_probability"]["training"]
    assert [found["low"], found["mean"], found["high"]] == pytest.approx([today.min(), today.mean(), today.max()])


def test_a_fault_that_is_accepted_shows_as_drift(cli, call, records, copy, files):
    workspace = copy()
    in_cents = files(
        BUILT_ON, BUILT_ON + 1, clients=lambda rows: rows.assign(total_balance=100 * rows["total_balance"])
    )
    command = ("refresh", in_cents, "--workspace", workspace.folder)
    assert "'total_balance' in 2025-06" in cli(*command, fails=True).stderr
    assert "Drift was found" in cli(*command, "--accept").stdout
    columns, _, derived = map(records, call(workspace, "drift_report"))
    assert columns["total balance"]["PSI against the month before"] > 1
    assert columns["region"]["status"] == "stable"
    assert derived and not any("_" in title for title in derived)


def test_a_row_added_to_an_earlier_month_gets_no_score(cli, call, copy, files):
    workspace = copy()
    late = files(0, BUILT_ON + 1, clients=lambda rows: pd.concat([rows, rows[:1].assign(client_id="late")]))
    cli("refresh", late, "--workspace", workspace.folder)
    assert scores(history(workspace)).loc["late"].isna().all(axis=None)
    assert call(workspace, "portfolio_trend")[0].rows


@pytest.mark.parametrize(
    ("span", "edits", "words"),
    [
        ((BUILT_ON + 1, BUILT_ON + 2), {}, "clients table has no rows for 2025-06"),
        ((BUILT_ON, BUILT_ON + 1), {"transactions": None}, "transactions table has no rows for 2025-06"),
        (NEXT, {"transactions": lambda rows: rows[: len(rows) // 2]}, "or more of late"),
        (NEXT, {"transactions": lambda rows: pd.concat([rows, rows])}, "as if they were there twice"),
        (NEXT, {"transactions": lambda rows: rows.assign(amount=-rows["amount"])}, "'amount' of transactions"),
        (NEXT, {"transactions": lambda rows: rows.assign(institution=None)}, "'institution' of transactions"),
    ],
)
def test_a_delivery_with_a_hole_is_refused(cli, copy, files, span, edits, words):
    workspace = copy()
    assert words in cli("refresh", files(*span, **edits), "--workspace", workspace.folder, fails=True).stderr
    assert workspace.run_ids() == ["run-0001"]


def test_a_few_clients_corrected_month_leaves_everyone_elses_rows(cli, copy, files, tables):
    def few(rows):
        return rows[rows["client_id"].isin(tables["clients"]["client_id"].unique()[:20])]

    workspace, edits = copy(), dict.fromkeys(["clients", "activity", "balances", "calls", "literacy"], few)
    before = workspace.run().bank()
    delivery = files(9, 10, transactions=lambda rows: few(rows).assign(amount=rows["amount"] + 1), **edits)
    cli("refresh", delivery, "--workspace", workspace.folder)
    after, corrected = workspace.run().bank(), len(pd.read_parquet(delivery / "transactions.parquet"))
    assert [len(table) for table in after.tables.values()] == [len(table) for table in before.tables.values()]
    assert after.transactions["amount"].sum() - before.transactions["amount"].sum() == pytest.approx(corrected)


def test_simulated_files_are_kept_out_of_a_banks_own_workspace(cli, copy, files):
    folder = files(BUILT_ON, BUILT_ON + 1)
    (folder / "SIMULATED.json").write_text("{}")
    assert "is simulated" in cli("refresh", folder, "--workspace", copy().folder, fails=True).stderr
