import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest

from assistant.assistant import Assistant
from tests.small_bank import small_table
from tools.access.caller import Caller
from tools.access.turns import Turn
from tools.evidence import ToolCall
from tools.registry import call_tool
from tools.toolbox.audit_lookup import AuditLookup
from tools.view import View

QUESTIONS = ["How many clients are in the North?", "Why does 00007 have that score?", "Delete client 00008"]


@pytest.fixture
def asked(small_workspace):
    """The workspace's folder option, after two answers and a refusal."""
    statuses = [Assistant(small_workspace).ask(question).status for question in QUESTIONS]
    assert statuses == ["answered", "answered", "declined"]
    return ("--workspace", small_workspace.folder)


def alter(workspace, statement):
    db = sqlite3.connect(workspace.records.path)
    with db:
        assert db.execute(statement).rowcount
    db.close()


def test_answers_replay_after_a_retraining_on_other_data(small_workspace, asked, cli, tmp_path):
    small_table().head(400).to_csv(tmp_path / "fewer.csv", index=False)
    cli("build", tmp_path / "fewer.csv", "--replace", *asked)
    assert Assistant(small_workspace).ask("How many clients are there?").evidence[0].rows == [[400]]
    assert cli("audit", "replay", *asked).stdout.count("identical") == 4
    cli("runs", "use", "run-0001", *asked)
    assert Assistant(small_workspace).ask("How many clients are there?").evidence[0].rows == [[600]]
    assert "* run-0001" in cli("runs", "list", *asked).stdout
    assert "Intact" in cli("audit", "verify", *asked).stdout


def test_an_altered_figure_breaks_the_chain_and_the_replay(small_workspace, asked, cli):
    north = (small_table()["Region"] == "North").sum()
    alter(small_workspace, "UPDATE log SET body = json_set(body, '$.evidence[0].rows[0][0]', 1) WHERE position = 2")
    assert cli("audit", "verify", *asked, fails=True).stdout == "Entry 2 was altered.\n"
    assert f"in row 1 was 1 and is now {north}" in cli("audit", "replay", *asked, fails=True).stdout


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("DELETE FROM log WHERE position = 3", "missing between 2 and 4"),
        ("DELETE FROM log WHERE position = 4", "cut short"),
        ("UPDATE log SET user = 'someone' WHERE position = 3", "Entry 3 was altered"),
        ("UPDATE content SET bytes = 'x'", "Kept content"),
    ],
)
def test_tampering_is_caught(small_workspace, asked, cli, tmp_path, statement, problem):
    (tmp_path / "head").write_text(cli("audit", "head", *asked).stdout)
    cli("audit", "verify", "--head", tmp_path / "head", *asked)
    alter(small_workspace, statement)
    assert problem in cli("audit", "verify", "--head", tmp_path / "head", *asked, fails=True).stdout


def test_the_bundle_verifies_with_python_alone(small_workspace, asked, cli, tmp_path):
    Assistant(small_workspace).ask("<script>alert(1)</script>")
    cli("audit", "bundle", tmp_path / "bundle.zip", *asked)
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "bundle")

    def verify():
        return subprocess.run(
            [sys.executable, "-I", "-S", tmp_path / "bundle/verify.py"], capture_output=True, text=True
        )

    page = (tmp_path / "bundle/index.html").read_text()
    assert all(question in page for question in QUESTIONS)
    assert "<script>" not in page
    assert verify().returncode == 0
    log = tmp_path / "bundle/log.jsonl"
    log.write_text(log.read_text().replace("North", "South"))
    assert verify().stdout == "Entry 2 was altered.\nlog.jsonl is missing or altered.\n"


def test_the_lookup_finds_a_clients_turns_and_shows_others_only_to_auditors(small_workspace, asked):
    def questions(caller, **arguments):
        found, *_ = call_tool(View.now(small_workspace, caller), AuditLookup(**arguments))
        return [row[found.columns.index("question")] for row in found.rows]

    auditor = Caller(user="gil", role="governance")
    assert questions(auditor) == [*QUESTIONS[::-1], ANY]
    assert questions(auditor, client_id="00007") == [QUESTIONS[1]]
    assert questions(auditor, status="declined") == [QUESTIONS[2]]
    assert questions(Caller(user="ann", role="analyst")) == []


def test_the_lookup_counts_each_users_questions_apart_from_their_other_records(small_workspace):
    assistant, ann, bob = Assistant(small_workspace), *(Caller(user=name, role="analyst") for name in ("ann", "bob"))
    for caller in (ann, bob, bob):
        assistant.ask("How many clients are there?", caller=caller)
    assistant.call(ToolCall(tool="describe_data", arguments={}), ann, door="page")
    _, by_user = call_tool(View.now(small_workspace), AuditLookup(kind="turn", limit=1))
    assert by_user.rows == [["bob", 2, 0], ["ann", 1, 1]]
    assert by_user.summary == "Questions were asked by bob (2) and ann (1)."
    assert call_tool(View.now(small_workspace, ann), AuditLookup())[1].rows == [["ann", 1, 1]]


def test_twenty_people_and_two_other_processes_leave_one_unbroken_log(small_workspace, cli):
    table, assistant = small_table(), Assistant(small_workspace)
    script = (
        "import pathlib, sys; from churn_engine.workspace.records import Records\n"
        "records = Records(pathlib.Path(sys.argv[1])); print(flush=True)\n"
        "for number in range(100): records.append('test', '', 'other', number)"
    )
    command = [sys.executable, "-c", script, small_workspace.records.path]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    writers[0].stdout.readline()

    def ask(age):
        caller = Caller(user=f"user{age}", role="analyst")
        assistant.ask(f"How many clients are over {age}?", caller, "the same name")
        return assistant.ask("and in the North?", caller, "the same name").evidence[0].rows[0][0]

    with ThreadPoolExecutor(20) as pool:
        counts = list(pool.map(ask, range(30, 50)))
    assert counts == [((table["Age"] > age) & (table["Region"] == "North")).sum() for age in range(30, 50)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert "Intact: 241 entries" in cli("audit", "verify", "--workspace", small_workspace.folder).stdout


def test_a_turn_is_logged_with_its_versions(small_workspace, cli):
    answer = json.loads(cli("ask", QUESTIONS[0], "--json", "--workspace", small_workspace.folder).stdout)
    (turn,) = map(Turn.from_entry, small_workspace.records.entries("turn"))
    assert (turn.answer_id, turn.question, turn.text) == (answer["answer_id"], QUESTIONS[0], answer["text"])
    assert turn.calls[0].arguments["where"] == [{"column": "Region", "op": "=", "values": ["North"]}]
    assert turn.versions.keys() >= {"data", "models", "prompts", "planner"}


def test_a_command_ends_quietly_and_leaves_the_records_in_one_file(small_workspace, asked, tmp_path):
    folder = shutil.copytree(small_workspace.folder, tmp_path / "copy")
    replay = [sys.executable, "-m", "assistant", "audit", "replay", "--workspace", folder]
    assert subprocess.run(replay, check=True, capture_output=True, text=True).stderr == "3 of 3 identical.\n"
    assert [path.name for path in folder.glob("records*")] == ["records.sqlite"]
