import errno
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys

import pandas as pd
import pytest

from assistant.assistant import MAX_QUESTION_LENGTH, Assistant
from churn_engine import pipeline
from churn_engine.workspace import files
from churn_engine.workspace.workspace import Workspace
from tests.small_bank import small_table

# Builds in a process that is killed at the first call of one kind on a matching path.
KILLED_BUILD = """
import os, signal, sys
from assistant.cli.main import main
event, fragment = sys.argv[1:3]
def kill(name, arguments):
    if name == event and fragment in map(os.path.basename, map(str, arguments[:2])):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
main(sys.argv[3:])
"""


def serves_and_verifies(workspace, cli, run="run-0001"):
    answer = Assistant(Workspace(workspace.folder)).ask("How many clients are there?")
    assert (answer.evidence[0].run, answer.evidence[0].rows) == (run, [[600]])
    assert "Intact" in cli("audit", "verify", "--workspace", workspace.folder).stdout


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_build_killed_at_any_step_leaves_the_last_logged_run_serving(small_workspace, small_file, cli):
    build = ["build", small_file, "--workspace", small_workspace.folder]
    for step in [("open", "features.json"), ("os.rename", "draft"), ("os.rename", "NEXT"), ("os.rename", "CURRENT")]:
        killed = subprocess.run([sys.executable, "-c", KILLED_BUILD, *step, *build], capture_output=True)
        assert killed.returncode == -signal.SIGKILL, killed.stderr
        serves_and_verifies(small_workspace, cli, "run-0002" if step[1] == "CURRENT" else "run-0001")
    assert len(small_workspace.records.entries("turn")) == 4
    assert "Published run-0003" in cli(*build).stdout


def test_a_full_disk_gets_one_line_and_loses_nothing(small_workspace, small_file, cli):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    small_workspace.records.head()  # an open log keeps SQLite's own files at their full size
    command = [sys.executable, "-m", "assistant", "build", small_file, "--workspace", small_workspace.folder]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert "File too large" in done.stderr.splitlines()[-1]
    assert [path.name for path in small_workspace.runs_folder.iterdir()] == ["run-0001"]
    serves_and_verifies(small_workspace, cli)


@pytest.mark.parametrize("name", ["export.csv", "score.xlsx", "bundle.zip", "workspace.toml"])
def test_a_file_that_cannot_be_finished_leaves_the_old_one(small_workspace, small_file, cli, monkeypatch, name):
    def full_disk(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = small_workspace.folder / name
    words = {
        "export.csv": ["export", file],
        "score.xlsx": ["score", small_file, "--output", file],
        "bundle.zip": ["audit", "bundle", file],
    }
    file.write_text("# good\n")
    monkeypatch.setattr(files, "flush", full_disk)
    if name in words:
        refusal = cli(*words[name], "--workspace", small_workspace.folder, fails=True).stderr
        assert "No space left" in refusal
    else:
        with pytest.raises(OSError, match=name):
            small_workspace.save_settings(small_workspace.run().manifest.settings)
    assert file.read_text() == "# good\n"
    assert not list(small_workspace.folder.glob(".*.draft"))


def test_a_second_build_is_refused_while_questions_are_answered(small_workspace, small_file, cli):
    with small_workspace.building():
        refused = cli("build", small_file, "--workspace", small_workspace.folder, fails=True)
        assert "Another build is running" in refused.stderr
        serves_and_verifies(small_workspace, cli)


def test_a_damaged_model_is_reported_and_never_scored(small_workspace, small_file, cli, tmp_path):
    model = max((small_workspace.run().folder / "models/churn").rglob("*.*"), key=lambda path: path.stat().st_size)
    content = bytearray(model.read_bytes())
    content[len(content) // 2] ^= 1
    model.write_bytes(content)
    where = ("--workspace", small_workspace.folder)

    assert "is damaged" in cli("score", small_file, "--output", tmp_path / "out.csv", *where, fails=True).stderr
    assert not (tmp_path / "out.csv").exists()
    assert "missing or altered" in cli("audit", "verify", *where, fails=True).stdout
    assistant = Assistant(Workspace(small_workspace.folder))
    answer = assistant.ask("Why does 00007 have that score?")
    assert (answer.status, "is damaged" in answer.text) == ("declined", True)
    assert assistant.ask("How many clients are there?").evidence[0].rows == [[600]]


def test_the_order_of_rows_and_columns_changes_no_score(small_workspace, cli, tmp_path):
    small_table().sample(frac=1, random_state=1).iloc[:, ::-1].to_csv(tmp_path / "shuffled.csv", index=False)
    cli("build", tmp_path / "shuffled.csv", "--workspace", tmp_path / "other")
    pd.testing.assert_frame_equal(
        Workspace(tmp_path / "other").run().export(), small_workspace.run().export(), check_exact=True, check_like=True
    )


def test_a_failed_build_keeps_the_settings(small_workspace, cli, tmp_path):
    before = small_workspace.settings_path.read_text()
    small_table().assign(Churn="No").to_csv(tmp_path / "one_class.csv", index=False)
    cli("build", tmp_path / "one_class.csv", "--workspace", small_workspace.folder, fails=True)
    assert small_workspace.settings_path.read_text() == before
    serves_and_verifies(small_workspace, cli)


def test_a_first_build_that_trains_nothing_leaves_no_client_data_and_no_log(cli, tmp_path):
    (tmp_path / "transactions.csv").write_text("client_id,date,amount,institution\na,2026-01-05,-1,X\n")
    where = ("--workspace", tmp_path / "workspace")
    assert "No model can be built" in cli("build", tmp_path / "transactions.csv", *where, fails=True).stderr
    assert "holds no run" in cli("audit", "verify", *where, fails=True).stderr
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_build_keeps_the_owners_comments(small_workspace, cli, tmp_path):
    with small_workspace.settings_path.open("a") as settings:
        settings.write("\n# Agreed with model risk.\n[tiers]\ncall_days = 90\n")
    small_table().assign(Visits=range(1200, 0, -2)).to_csv(tmp_path / "wider.csv", index=False)
    cli("build", tmp_path / "wider.csv", "--workspace", small_workspace.folder)
    assert {"# Agreed with model risk.", "call_days = 90"} <= {*small_workspace.settings_path.read_text().splitlines()}
    assert "Visits" in small_workspace.settings().columns


def test_settings_that_are_edited_during_a_build_stay(small_workspace, small_file, cli, monkeypatch):
    def edited_meanwhile(*arguments):
        with small_workspace.settings_path.open("a") as settings:
            settings.write("\n[assistant]\nmax_rows = 0\n")
        return train(*arguments)

    train = pipeline.train
    monkeypatch.setattr(pipeline, "train", edited_meanwhile)
    (small_workspace.runs_folder / "run-0001 copy").mkdir()  # which is no run
    assert "Published run-0002" in cli("build", small_file, "--workspace", small_workspace.folder).stdout
    assert small_workspace.settings().assistant.max_rows == 0


def test_a_log_that_cannot_be_opened_gets_one_line(small_workspace, cli):
    (small_workspace.folder / "records.sqlite").unlink()
    (small_workspace.folder / "records.sqlite").mkdir()
    assert "Cannot use" in cli("audit", "verify", "--workspace", small_workspace.folder, fails=True).stderr


def test_an_overlong_question_is_refused_and_logged(small_workspace):
    answer = Assistant(small_workspace).ask("how many " * MAX_QUESTION_LENGTH)
    assert (answer.status, "2,000 characters" in answer.text) == ("declined", True)
    assert len(small_workspace.records.entries("turn")) == 1


def test_data_from_a_newer_release_is_refused(small_workspace, cli):
    ask = ("ask", "How many clients are there?", "--workspace", small_workspace.folder)
    manifest = small_workspace.run().folder / "manifest.json"
    manifest.write_text(json.dumps({"format_version": 99}))
    assert "run-0001 was written by a newer release" in cli("runs", "list", *ask[2:]).stdout
    db = sqlite3.connect(small_workspace.folder / "records.sqlite")
    db.execute("PRAGMA user_version = 99")
    db.close()
    assert "records.sqlite was written by a newer release" in cli(*ask, fails=True).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ask", "auc?"], "holds no run"),
        (["export", "scores.csv"], "holds no run"),
        (["audit", "verify"], "holds no run"),
        (["ask"], "Give either a question"),
    ],
)
def test_a_mistake_gets_one_line(cli, tmp_path, words, cause):
    (line,) = cli(*words, "--workspace", tmp_path / "nothing", fails=True).stderr.splitlines()
    assert cause in line
    assert not (tmp_path / "nothing").exists()


@pytest.mark.parametrize("given", [".", "clients.csv"])
def test_scores_never_replace_their_input(small_workspace, small_file, cli, tmp_path, given):
    file = shutil.copyfile(small_file, tmp_path / "clients.csv")
    refusal = cli("score", tmp_path / given, "--output", file, "--workspace", small_workspace.folder, fails=True)
    assert "would replace" in refusal.stderr
    assert file.read_bytes() == small_file.read_bytes()
