"""A bank with more rows than `training_rows` is trained on a sample, and scored by parts."""

import shutil

import numpy as np
import pandas as pd
import pytest
from starlette.testclient import TestClient

from assistant.assistant import Assistant
from assistant.web.server import create_app
from churn_engine import boosting, partitions
from churn_engine.data.bank import with_text
from churn_engine.data.load import load_bank
from churn_engine.data.sources import discovery
from churn_engine.evaluation.splits import NO_FOLD, scoring_folds
from churn_engine.large import local
from churn_engine.workspace import comparison
from churn_engine.workspace.scoring import score_file
from churn_engine.workspace.workspace import Workspace

LATER_PARTS = shutil.ignore_patterns("part-0000[1-9].parquet")


@pytest.fixture(scope="module")
def sampled(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    cli("demo", "--files", folder / "files", "--clients", 1100, "--months", 15, "--seed", 4)
    (folder / "workspace.toml").write_text("training_rows = 9000\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(partitions, "PART_ROWS", 6000)
        patch.setattr(local, "LARGE_BYTES", 0)
        patch.setattr(discovery, "read_file", None)  # nothing is read whole
        cli("build", folder / "files", "--workspace", folder)
    return Workspace(folder)


def test_every_row_is_scored_once_and_the_cards_state_the_sample(sampled):
    run, given = sampled.run(), pd.read_csv(sampled.folder / "files/clients.csv", parse_dates=["month"])
    history = run.table("history.parquet")
    assert len(run.manifest.part_starts) > 1
    assert history[["client_id", "month"]].to_numpy().tolist() == given[["client_id", "month"]].to_numpy().tolist()
    assert history[["churn_probability", "outflow_probability", "risk_tier"]].notna().all(axis=None)
    assert history["destination"].notna().equals(history["month"] == history["month"].max())
    trained_on = history.loc[history["_churn_outcome"].notna(), "client_id"]
    assert given["client_id"].isin(trained_on).sum() == pytest.approx(9000, rel=0.1)
    assert all("of the 1,100 clients" in run.cards[stage] for stage in run.manifest.stages)


def test_reading_in_parts_gives_the_tables_that_reading_whole_does(sampled):
    whole, stored = load_bank(sampled.folder / "files", sampled.settings()), sampled.run().bank()
    for name, table in whole.bank.tables.items():
        pd.testing.assert_frame_equal(stored.tables[name], with_text(table))
        assert sampled.run().reports.data.table(name).rows_read == whole.report.table(name).rows_read


@pytest.mark.parametrize("in_parts", [False, True])
def test_the_stored_scores_are_those_of_the_models(in_parts, sampled, monkeypatch):
    monkeypatch.setattr(partitions, "PART_ROWS", 5000)
    if in_parts:
        monkeypatch.setattr(local, "LARGE_BYTES", 0)
        monkeypatch.setattr(discovery, "read_file", None)
    run = sampled.run()
    pd.testing.assert_frame_equal(score_file(run, sampled.folder / "files", sampled.settings()), run.export())


def test_compare_has_the_rows_that_training_had(sampled, cli, monkeypatch):
    given = []
    for module in (comparison.triad, comparison.tiers):
        monkeypatch.setattr(module, "compare", lambda inputs, _: given.append(inputs) or [])
    output = cli("compare", "--workspace", sampled.folder).stdout
    history = sampled.run().table("history.parquet")
    known = history["client_id"][scoring_folds(history["client_id"], sampled.run().stage("churn").known, 0) != NO_FOLD]
    for inputs in given:
        pd.testing.assert_frame_equal(inputs.rows, history.loc[known.index].reset_index(drop=True))
    assert len(given) == 2
    assert f"training's sample: about {9000 / len(history):.1%} of the clients" in output


def test_the_pages_show_every_part(sampled):
    today, history = sampled.run().export(), sampled.run().table("history.parquet")
    outside = today[~today["client_id"].isin(history["client_id"][history["_churn_outcome"].notna()])].iloc[-1]
    assert partitions.part_numbers(today["client_id"], sampled.run().starts)[outside.name] > 0
    current = today[today["churned"] == 0]
    expected = {
        "/portfolio": f"{current['total_balance'].sum() / 1e6:.1f}M",
        "/book": f"of {len(current):,} clients",
        f"/client?id={outside['client_id']}&column=age&value=30": f"{outside['churn_probability']:.1%}",
        "/governance": "of the 1,100 clients",
        "/governance/performance": f"On {history['_churn_held_out'].sum():,} held-out",
        "/governance/fairness": "Female",
        "/governance/drift": "training rows",
    }
    with TestClient(create_app(sampled, "127.0.0.1"), base_url="http://127.0.0.1") as http:
        for path, words in expected.items():
            page = http.get(path).raise_for_status().text
            assert words in page and "Not available" not in page, path


def test_bins_placed_by_a_sample_keep_a_rare_level_and_a_rare_flag():
    matrix = np.zeros((60_001, 2), np.float32)
    matrix[1] = 7, 1
    starts, cuts = boosting.training_matrix(matrix, ["c", "q"], matrix[:, 1]).get_quantile_cut()
    assert 7 in cuts[: starts[1]]
    assert 1 in cuts[starts[1] :]


@pytest.mark.parametrize("question", ["Tell me about {}", "Why might {} leave?", "Show the history of {}"])
def test_an_answer_about_one_client_reads_no_other_part(question, sampled, tmp_path):
    question = question.format(sampled.run().export()["client_id"].iloc[0])
    first_part = Workspace(shutil.copytree(sampled.folder, tmp_path / "copy", ignore=LATER_PARTS))
    whole, answer = (Assistant(workspace).ask(question) for workspace in (sampled, first_part))
    assert (answer.status, answer.evidence) == ("answered", whole.evidence)
