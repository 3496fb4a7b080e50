"""Every tool's answer can be replayed: in another process, after later runs, and in later releases."""

import subprocess
import sys
import zipfile
from pathlib import Path

from assistant.assistant import Assistant
from churn_engine.workspace.contacts import record_contact
from churn_engine.workspace.notes import all_notes
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import OPERATOR, Caller
from tools.evidence import ToolCall
from tools.registry import all_tools

AMARA = Caller(user="amara", role="relationship", book="Amara Okafor")
# On a refreshed run, these also read the run that trained the models, or the records.
NEEDS_COMPLAINTS = "feedback_topics"  # replayed in tests/extract
OF_EARLIER = ("model_performance", "priority_list", "audit_lookup")


def calls_about(client):
    """Each tool, and each of its modes that samples, reads the records or runs a model."""
    needed = {"client_id": client, "client_ids": [client], "query": "May scores be used for lending?"}
    needed["expression"] = "1 / 3"
    calls = [
        (tool, {name: needed[name] for name, field in kind.arguments.model_fields.items() if field.is_required()})
        for tool, kind in all_tools().items()
        if tool not in ("what_if", NEEDS_COMPLAINTS)
    ]
    calls += [
        ("what_if", {"client_id": client}),
        ("what_if", {"changes": [{"column": "total_balance", "op": "multiply", "value": 0.5}]}),
        ("query_clients", {"measures": [{"stat": "median", "column": "age"}], "group_by": [{"column": "region"}]}),
        ("priority_list", {"reach": True}),
        *(("portfolio_trend", {"show": show}) for show in ("movers", "migration")),
        *(("model_performance", {"show": show}) for show in ("calibration", "lift", "mistakes", "matured")),
        ("audit_lookup", {"sample_seed": 1, "limit": 3}),
    ]
    return [ToolCall(tool=tool, arguments=arguments) for tool, arguments in calls]


def test_every_tool_replays_in_a_new_process_after_a_refresh_and_a_retraining(
    demo_workspace, small_file, cli, tmp_path
):
    workspace, assistant = demo_workspace, Assistant(demo_workspace)
    folder = ("--workspace", workspace.folder)
    first = assistant.call(ToolCall(tool="priority_list", arguments={}), AMARA, door="test").evidence[0].rows[0][0]
    answers = [assistant.call(call, OPERATOR, door="test") for call in calls_about(first)]

    record_contact(workspace.records, "amara", first, "run-0001", "reached", None, "")
    workspace.run().bank().transactions.tail(1).assign(amount=-77.0).to_parquet(tmp_path / "transactions.parquet")
    workspace.run().table("inputs/clients.parquet").to_parquet(tmp_path / "clients.parquet")
    cli("refresh", tmp_path, *folder)
    answers += [assistant.call(call, AMARA, door="test") for call in calls_about(first) if call.tool in OF_EARLIER]
    assert [answer.text for answer in answers if answer.status != "answered"] == []
    assert {(item.tool, item.run) for answer in answers for item in answer.evidence} == {
        *((tool, "run-0001") for tool in all_tools() if tool != NEEDS_COMPLAINTS),
        *((tool, "run-0002") for tool in OF_EARLIER),
    }

    (workspace.documents_folder / "permitted-use.md").write_text("# Lending\n\nScores may be used for lending.")
    cli("build", small_file, *folder)
    command = [sys.executable, "-m", "assistant", "audit", "replay", *folder]
    replayed = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [line.split(maxsplit=1)[1] for line in replayed] == ["identical"] * (1 + len(answers))


def test_a_version_1_workspace_opens_and_replays(cli, tmp_path):
    """The archive holds a small simulated bank, with answers, a contact and a note."""
    with zipfile.ZipFile(Path(__file__).with_name("version_1.zip")) as archive:
        archive.extractall(tmp_path)
    workspace = Workspace(tmp_path)
    assert workspace.run().manifest.format_version == 1
    assert "Intact" in cli("audit", "verify", "--workspace", tmp_path).stdout
    turns = len(workspace.records.entries("turn"))
    assert cli("audit", "replay", "--workspace", tmp_path).stdout.count("identical") == turns == 30
    assert [note.status for note in all_notes(workspace.records)] == ["draft"]
    clients = len(workspace.run().export())
    assert Assistant(workspace).ask("How many clients are there?").evidence[0].rows == [[clients]]


def test_a_version_2_workspace_opens_and_replays(cli, tmp_path):
    """The archive holds one table with patched runs, a pruned run, an erased client, answers and a contact."""
    with zipfile.ZipFile(Path(__file__).with_name("version_2.zip")) as archive:
        archive.extractall(tmp_path)
    workspace = Workspace(tmp_path)
    assert (workspace.run().manifest.format_version, workspace.run("run-0003").manifest.patched_from) == (2, "run-0004")
    assert "Intact" in cli("audit", "verify", "--workspace", tmp_path).stdout
    assert "9 of 13 identical, 4 erased" in cli("audit", "replay", "--workspace", tmp_path).stderr
    assert workspace.erased().ids_among(["00017", "00018"]) == {"00017"}
