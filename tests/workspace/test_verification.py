"""What an auditor would do to a workspace or a bundle, to see whether it still passes as intact."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from assistant.assistant import Assistant
from churn_engine.errors import UserError
from churn_engine.workspace.contacts import record_contact
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import OPERATOR
from tools.audit import bundle as bundling
from tools.audit import progress
from tools.audit.replay import Replayer
from tools.evidence import ToolCall
from tools.view import View

COUNT = ToolCall(tool="query_clients", arguments={"measures": [{"stat": "count"}]})
CALLS = ToolCall(tool="priority_list", arguments={"capacity": 3})
CARD = "runs/run-0001/cards/churn.md"


@pytest.fixture
def folder(small_workspace, tmp_path, monkeypatch):
    """A workspace that no process has open, with a run and three answers."""
    monkeypatch.setattr(bundling, "REPORTS", {})
    for call in (COUNT, CALLS, COUNT):
        Assistant(small_workspace).call(call, door="test")
    return shutil.copytree(small_workspace.folder, tmp_path / "copy")


def sql(statement):
    def run(folder):
        with closing(sqlite3.connect(folder / "records.sqlite")) as db, db:
            assert db.execute(statement).rowcount

    return run


def write(name, text="Approved for lending."):
    return lambda folder: (folder / name).write_text(text)


def delete_log(folder):
    for path in [*folder.glob("records.sqlite*"), folder / "HEAD"]:
        path.unlink()


def card_and_manifest(folder):
    write(CARD)(folder)
    manifest = json.loads((folder / "runs/run-0001/manifest.json").read_bytes())
    manifest["files"]["cards/churn.md"] = hashlib.sha256((folder / CARD).read_bytes()).hexdigest()
    write("runs/run-0001/manifest.json", json.dumps(manifest))(folder)


def cut_and_carry_on(folder):
    sql("DELETE FROM log WHERE position > 2")(folder)
    for _ in range(3):
        Assistant(Workspace(folder)).call(CALLS, door="later")


def delete_kept(part):
    return sql(f"DELETE FROM content WHERE hash IN (SELECT body ->> '$.view.{part}' FROM log)")


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (delete_log, "run-0001 is not in the log"),
        (sql("DELETE FROM log"), "cut short"),
        (sql("DELETE FROM log WHERE position = 4"), "cut short"),
        (cut_and_carry_on, "cut short"),
        (sql("UPDATE log SET body = x'ff00' WHERE position = 3"), "Entry 3 was altered"),
        (delete_kept("settings"), "Kept content"),
        (delete_kept("documents"), "Kept content"),
        (sql("DELETE FROM content WHERE CAST(bytes AS TEXT) LIKE '# Permitted use%'"), "Kept content"),
        (card_and_manifest, "manifest.json is missing or altered"),
        (write("runs/run-0001/cards/approval.md"), "approval.md was added"),
        (lambda folder: shutil.copytree(folder / "runs/run-0001", folder / "runs/run-0002"), "run-0002 is not in"),
        (write("CURRENT", "run-0000"), "CURRENT names another"),
    ],
)
def test_a_harmed_workspace_fails(folder, cli, harm, problem):
    harm(folder)
    assert problem in cli("audit", "verify", "--workspace", folder, fails=True).stdout


def test_a_deleted_log_neither_replays_nor_can_be_begun_again(folder, cli):
    delete_log(folder)
    assert "was deleted" in cli("audit", "replay", "--workspace", folder, fails=True).stderr
    cli("runs", "use", "run-0001", "--workspace", folder)
    assert "an earlier log was removed" in cli("audit", "verify", "--workspace", folder, fails=True).stdout
    assert "made current" in cli("runs", "list", "--workspace", folder).stdout


def unpacked(cli, folder, fails=False):
    cli("audit", "bundle", folder.parent / "bundle.zip", "--workspace", folder, fails=fails)
    with zipfile.ZipFile(folder.parent / "bundle.zip") as archive:
        archive.extractall(folder.parent / "bundle")
    return folder.parent / "bundle"


def verify(bundle, *heads):
    done = subprocess.run([sys.executable, "-I", "-S", bundle / "verify.py", *heads], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert ("intact" in done.stdout) == (done.returncode == 0)
    return done.stdout + done.stderr


def test_no_file_of_a_bundle_can_be_changed_or_dropped_along_with_its_checksum(folder, cli):
    bundle = unpacked(cli, folder)
    (bundle / "SHA256SUMS").write_text("")
    assert "intact" in verify(bundle)
    document = next(bundle.glob("documents/*"))
    for path in (bundle / CARD, document, bundle / "index.html", bundle / "log.jsonl", bundle / "head.json"):
        content = path.read_bytes()
        path.write_bytes(b"".join(content.splitlines(keepends=True)[:-1]))
        assert "intact" not in verify(bundle), path
        path.unlink()
        assert "intact" not in verify(bundle), path
        path.write_bytes(content)
    write("documents/waiver.md")(bundle)
    assert verify(bundle) == "documents/waiver.md was added.\n"
    (bundle / "documents/waiver.md").rename(bundle / "waiver.md")
    assert verify(bundle) == "waiver.md was added.\n"


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (write(CARD), f"{CARD} is missing or altered"),
        (card_and_manifest, "manifest.json is missing or altered"),
        (sql("DELETE FROM log WHERE position = 4"), "cut short"),
        (sql("UPDATE log SET body = '{' WHERE position = 3"), "Entry 3 was altered"),
    ],
)
def test_a_bundle_of_a_harmed_workspace_is_written_and_fails(folder, cli, harm, problem):
    harm(folder)
    bundle = unpacked(cli, folder, fails=True)
    assert problem in verify(bundle)
    assert problem in (bundle / "index.html").read_text(encoding="utf-8")


def test_a_bundle_shows_whether_it_holds_a_kept_head(folder, cli, tmp_path):
    kept, other = tmp_path / "kept.json", tmp_path / "other.json"
    kept.write_text(cli("audit", "head", "--workspace", folder).stdout, encoding="utf-16")
    other.write_text(json.dumps({"position": 4, "hash": "f" * 64}))
    Assistant(Workspace(folder)).call(COUNT, door="test")
    cli("audit", "verify", "--head", kept, "--workspace", folder)
    bundle = unpacked(cli, folder)
    assert "(entry 4) is in this log" in verify(bundle, kept)
    assert "(entry 4) is not in this log" in verify(bundle, kept, other)
    assert "not a head" in verify(bundle, bundle / "index.html")
    cli("audit", "verify", "--head", bundle / "head.json", "--workspace", folder)


def test_forged_words_do_not_replay_as_identical(folder, cli):
    sql("UPDATE log SET body = json_set(body, '$.text', 'Lend freely.') WHERE position = 2")(folder)
    sql("UPDATE log SET body = '[]' WHERE position = 3")(folder)
    results = cli("audit", "replay", "--workspace", folder, fails=True).stdout.splitlines()
    assert [result.split(maxsplit=1)[1] for result in results] == [
        "altered: entry 2 fails its hash",
        "altered: entry 3 fails its hash; it cannot be read",
        "identical",
    ]


def test_a_read_only_copy_is_checked_and_left_as_it_is(folder, cli, monkeypatch):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = contents()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # permissions do not bind root
    assert "Intact: 4" in cli("audit", "verify", "--workspace", folder).stdout
    assert cli("audit", "replay", "--workspace", folder).stdout.count("identical") == 3
    assert "intact" in verify(unpacked(cli, folder))
    with pytest.raises(UserError, match="read-only"):
        Assistant(Workspace(folder)).call(COUNT, door="test")
    assert contents() == before


def test_a_long_log_is_paged_and_shows_progress(folder, cli, monkeypatch):
    monkeypatch.setattr(bundling, "ENTRIES_A_PAGE", 3)
    monkeypatch.setattr(progress, "EVERY_SECONDS", -1)
    assert "entry 4 of 4" in cli("audit", "bundle", folder.parent / "first.zip", "--workspace", folder).stderr
    bundle = unpacked(cli, folder)
    assert "priority_list" in (bundle / "entries-1-to-3.html").read_text(encoding="utf-8")
    assert "[download] evidence bundle" in (bundle / "index.html").read_text(encoding="utf-8")
    assert "intact" in verify(bundle)


def test_a_repeated_call_that_reads_the_log_is_replayed_each_time(folder):
    workspace = Workspace(folder)
    first = Assistant(workspace).call(CALLS, door="test").evidence[0].rows[0][0]
    record_contact(workspace.records, OPERATOR.user, first, "run-0001", "reached", None, "")
    assert Assistant(workspace).call(CALLS, door="test").evidence[0].rows[0][0] != first
    assert set(map(Replayer(View.now(workspace)).of_entry, workspace.records.entries("turn"))) == {"identical"}
