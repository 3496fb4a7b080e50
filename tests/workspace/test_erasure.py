"""After `erase`, no byte of a workspace names the client, and all else is as it was."""

import io
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import docx
import pandas as pd
import pyarrow as pa
import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, NameObject, NullObject
from starlette.testclient import TestClient

from assistant.assistant import Assistant
from assistant.pack.pins import pin, pins
from assistant.web.server import create_app
from churn_engine import partitions
from churn_engine.errors import TryAgain
from churn_engine.large import local
from churn_engine.workspace import verification
from churn_engine.workspace.campaigns import keep_ids
from churn_engine.workspace.contacts import record_contact
from churn_engine.workspace.erasure.erased import Erasure
from churn_engine.workspace.erasure.erasing import erase
from churn_engine.workspace.erasure.person import Person
from churn_engine.workspace.integrity import verify_chain
from churn_engine.workspace.notes import NoteDraft, all_notes, edit_note, start_note
from churn_engine.workspace.records import WITHDRAWN
from churn_engine.workspace.workspace import Workspace
from tests.documents.test_search import write_pdf
from tests.hosted.scripted import running_model
from tools.access.caller import OPERATOR
from tools.access.turns import Turn
from tools.audit import bundle
from tools.audit.way_out import WayOut
from tools.campaigns.crm_export import CrmExport
from tools.evidence import ToolCall
from tools.registry import all_tools, call_tool, parse_arguments
from tools.story.remembered import remembered
from tools.view import View

HER, OTHER = "K-00017", "K-00018"
MARKS = ("k-00017", "quarrington", "987654.25")
COUNT = ToolCall(tool="query_clients", arguments={"measures": [{"stat": "count"}]})

model = pytest.fixture(running_model, name="model")


def traces(folder, marks=MARKS):
    """The files that hold a mark, in their bytes or once they are decoded."""

    def texts(path):
        content = path.read_bytes()
        if path.suffix == ".zst":
            content = pa.input_stream(path, compression="zstd").read()
        yield content.decode("latin-1")
        if content.startswith(b"PAR1"):
            yield pd.read_parquet(io.BytesIO(content)).to_csv()

    # Another process reads the records, since closing a file would end this one's locks on it.
    copy = folder.with_name("searched")
    shutil.rmtree(copy, ignore_errors=True)
    subprocess.run([sys.executable, "-S", "-c", "import shutil, sys; shutil.copytree(*sys.argv[1:])", folder, copy])
    files = sorted(filter(Path.is_file, copy.rglob("*")))
    return [own.name for own in files if any(mark in text.lower() for text in texts(own) for mark in marks)]


def profile(client):
    return ToolCall(tool="client_profile", arguments={"client_id": client})


def note_on(records, client, judgement):
    draft = NoteDraft(title="Review", client_ids=[client], answer_id="", provenance={"run": ""}, facts=[], limits=[])
    note_id = start_note(records, "ana", draft)
    edit_note(records, "ana", note_id, 1, [], judgement)


def replayed(cli, workspace):
    lines = cli("audit", "replay", "--workspace", workspace.folder).stdout.splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


def test_a_client_goes_from_everywhere_and_nobody_else_does(named, month_later, deliver, cli, tmp_path, monkeypatch):
    where, records, assistant = ("--workspace", named.folder), named.records, Assistant(named)
    (named.documents_folder / "cases.md").write_text("# Cases\n\nZoe Quarrington wrote twice.")
    answers = {"count": assistant.call(COUNT, door="test"), "hers": assistant.call(profile(HER), door="test")}
    pin(records, Turn.from_entry(records.entries("turn")[-1]))
    for months in (1, 2, 3):
        deliver("refresh", month_later(months), named)
        answers[months] = assistant.call(profile(OTHER), door="test")
    answers["by name"] = assistant.refuse("what did mrs quarrington want?", "No idea.", OPERATOR)
    answers["search"] = assistant.call(ToolCall(tool="audit_lookup", arguments={}), door="test")
    record_contact(records, "ana", HER, "run-0004", "reached", None, "Is moving abroad")
    record_contact(records, "ana", OTHER, "run-0004", "reached", None, "Lives with Zoë Quarrington")
    note_on(records, HER, "Has debts")
    note_on(records, OTHER, f"Unlike {HER}, stays")
    treated = keep_ids(records, [HER, OTHER])
    cli("export", tmp_path / "all.csv", *where)
    (named.folder / "uploads/1/files").mkdir(parents=True)
    shutil.copy(tmp_path / "clients.csv", named.folder / "uploads/1/files")
    (tmp_path / "head.json").write_text(cli("audit", "head", *where).stdout)
    before = {run_id: named.run(run_id).export() for run_id in named.run_ids()}
    assert len(traces(named.folder)) > 8

    said = cli("erase", HER.lower(), *where).stdout

    assert traces(named.folder, [*MARKS, "moving abroad", "has debts"]) == []
    for line in ("Runs changed: 4", "be replayed): 3", "Notes emptied: 1", "Contacts emptied: 1", "deleted: 1"):
        assert line in said
    for run_id, rows in before.items():
        rows = rows[rows["client_id"] != HER].reset_index(drop=True)
        rows["Remarks"] = rows["Remarks"].str.replace("Zoë Quarrington (K-00017)", "[erased] ([erased])")
        pd.testing.assert_frame_equal(named.run(run_id).export(), rows)
        assert named.run(run_id).manifest.client_count == len(rows)
    assert len(named.run().stage("churn").known) == 299
    assert records.content(treated) == f"{OTHER}\n".encode()
    assert View.now(named).resting_clients() == {OTHER}
    assert [note.versions[-1].judgement for note in all_notes(records)] == ["Unlike [erased], stays"]
    assert pins(records, OPERATOR) == []

    verified = cli("audit", "verify", "--head", tmp_path / "head.json", *where).stdout
    assert "kept head among them" in verified and "format 1" not in verified
    results = replayed(cli, named)
    found = {name: results[answer.answer_id] for name, answer in answers.items()}
    assert {found[months] for months in (1, 2, 3)} == {"identical"}
    assert all(found[name].startswith("erased: it concerned") for name in ("hers", "by name", "search"))
    assert found["count"].startswith("erased: its figures counted a client") and "300" not in found["count"]

    monkeypatch.setattr(bundle, "REPORTS", {})
    cli("audit", "bundle", tmp_path / "bundle.zip", *where)
    shutil.unpack_archive(tmp_path / "bundle.zip", tmp_path / "bundle")
    subprocess.run([sys.executable, "-I", "-S", tmp_path / "bundle/verify.py", tmp_path / "head.json"], check=True)
    assert "already erased" in cli("erase", HER, *where).stdout
    assert not [name for name in all_tools() if "erase" in name or "prune" in name]


def test_later_deliveries_and_questions_do_not_bring_a_client_back(named, month_later, deliver, cli, tmp_path):
    erase(named, HER, "operator")
    table = month_later(1).replace({HER: HER.lower()})
    assert "erased client" in deliver("refresh", table, named).stdout
    deliver("score", table, named, "--output", tmp_path / "scores.csv")
    assert len(pd.read_csv(tmp_path / "scores.csv")) == named.run().manifest.client_count == len(table) - 1
    assert Assistant(named).call(profile(HER), door="test").status == "declined"
    alone = table.iloc[[17]]
    assert "Nothing has changed" in deliver("refresh", alone, named).stdout
    deliver("score", alone, named, "--output", tmp_path / "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv").empty
    deliver("build", table, named)
    assert named.run().manifest.client_count == len(table) - 1
    assert traces(named.folder) == []


def test_a_bank_of_several_parts_loses_the_client_at_which_one_starts(people, deliver, tmp_path, monkeypatch):
    workspace = Workspace(tmp_path / "large")
    workspace.folder.mkdir()
    workspace.settings_path.write_text("training_rows = 1000\n")
    monkeypatch.setattr(partitions, "PART_ROWS", 400)
    table = pd.concat([people] * 4).assign(Age=range(1200), **{"Customer ID": [f"K-{n:05d}" for n in range(1200)]})
    deliver("build", table, workspace)
    first, ids = workspace.run().starts[1], set(workspace.run().client_ids())
    erase(workspace, first, "operator")
    assert traces(workspace.folder, [first]) == []
    assert set(workspace.run().table("latest.parquet", ids)["client_id"]) == ids - {first.upper()}
    assert View.now(workspace).find_client(workspace.run().starts[1])

    monkeypatch.setattr(local, "LARGE_BYTES", 0)  # so that the files are read in parts, as on Spark
    assert "in 3 parts" in deliver("build", table, workspace, "--accept").stderr
    assert (workspace.run().manifest.client_count, traces(workspace.folder, [first])) == (1199, [])


def test_files_that_are_read_in_parts_lose_mentions_in_every_part(named, people, deliver, tmp_path, monkeypatch):
    erase(named, HER, "operator")
    others = people.drop(17).sample(900, replace=True, random_state=0).assign(Age=range(900))
    table = pd.concat([people, others.assign(**{"Customer ID": [f"M-{number:05d}" for number in range(900)]})])
    table.iloc[-1, table.columns.get_loc("Remarks")] = "Is a neighbour of Zoë Quarrington, our client K-00017"
    named.settings_path.write_text("training_rows = 1000\n")
    monkeypatch.setattr(partitions, "PART_ROWS", 400)
    monkeypatch.setattr(local, "LARGE_BYTES", 0)
    assert "in 3 parts" in deliver("build", table, named, "--replace").stderr
    assert (named.run().manifest.client_count, traces(named.folder)) == (1199, [])
    assert "Zoë" in set(named.run().export()["First name"])
    assert "parts" in deliver("score", table, named, "--output", tmp_path / "scores.csv").stderr
    assert "Quarrington" not in (tmp_path / "scores.csv").read_text(encoding="utf-8")


def write_word(path, *runs, in_header=False):
    document = docx.Document()
    paragraph = (document.sections[0].header if in_header else document).add_paragraph()
    for run in runs:
        paragraph.add_run(run)
    document.save(path)


def test_the_logs_copies_of_documents_lose_her_and_do_not_come_back(named, cli):
    folder, where = named.documents_folder, ("--workspace", named.folder)
    write_pdf(folder / "letter.pdf", ["Contents", "Zoe Quarrington asked for a waiver."])
    write_pdf(folder / "scan.pdf", [""])
    write_pdf(folder / "fees.pdf", ["A fee waiver lasts twelve months."])
    write_word(folder / "case.docx", "Zoë Quar", "rington left a message.")
    write_word(folder / "form.docx", HER, in_header=True)
    write_word(folder / "policy.docx", "Call within a week.")
    for encoding in ("utf-16", "cp1252"):
        (folder / f"{encoding}.txt").write_bytes("Zoë Quarrington came to the café.".encode(encoding))
    before = {name: (folder / name).read_bytes() for name in ("fees.pdf", "policy.docx", "letter.pdf")}
    Assistant(named).call(COUNT, door="test")

    assert "letter.pdf" in cli("erase", HER, *where).stdout

    later = Workspace(named.folder)
    Assistant(later).call(COUNT, door="test")
    kept = {name: later.records.content(key) for name, key in View.now(later).documents.items()}
    gone = {name for name, content in kept.items() if content == WITHDRAWN}
    assert gone == {"letter.pdf", "scan.pdf", "case.docx", "form.docx"}
    assert (kept["fees.pdf"], kept["policy.docx"]) == (before["fees.pdf"], before["policy.docx"])
    assert (folder / "letter.pdf").read_bytes() == before["letter.pdf"]
    for encoding in ("utf-16", "cp1252"):
        assert kept[f"{encoding}.txt"].decode(encoding) == "[erased] came to the café."
    assert "records.sqlite" not in traces(named.folder)
    assert verify_chain(later) == []
    assert "already erased" in cli("erase", HER, *where).stdout


def test_awkward_documents_lose_her_too(named):
    folder = named.documents_folder
    write_pdf(folder / "letter.pdf", ["Zoe Quarrington asked for a waiver."])
    pdf = PdfWriter(folder / "letter.pdf")
    pdf.pages[0][NameObject("/Annots")] = ArrayObject([NullObject()])  # as an editor leaves a deleted note
    pdf.write(folder / "letter.pdf")
    write_word(folder / "scan.docx")
    (folder / "pasted.txt").write_bytes("Zoë Quarrington came to the caf".encode() + b"\xe9\x81.")
    Assistant(named).call(COUNT, door="test")

    erase(named, HER, "operator")

    view = View.now(Workspace(named.folder))
    kept = [view.content(view.documents[name]) for name in ("letter.pdf", "scan.docx", "pasted.txt")]
    assert kept == [WITHDRAWN, WITHDRAWN, b"[erased] came to the caf\xe9\x81."]


def test_what_a_page_read_before_an_erasure_is_not_kept_for_later_visits(named, month_later, deliver):
    for months in (1, 2):  # the run between is held in memory
        deliver("refresh", month_later(months), named)
    trend = parse_arguments("portfolio_trend", {"measure": {"stat": "count"}})
    begun = View.now(named)
    call_tool(begun, trend)
    erase(Workspace(named.folder), HER, "operator")
    remembered(begun, trend)
    assert remembered(View.now(named), trend)[0].rows == call_tool(View.now(named), trend)[0].rows


def test_a_hosted_conversation_is_emptied_from_where_she_came_up_and_can_go_on(named, model, cli):
    def ask(question, *steps):
        model.play(*steps)
        return Assistant(named, "scripted", model.url).ask(question, conversation="talk")

    counting = ("query_clients", COUNT.arguments), "There are {T1.1.number of clients} clients."
    answers = [
        ask("How many clients are there?", *counting),
        ask(f"Who is {HER}?", ("client_profile", {"client_id": "[CLIENT_A]"}), "Here is the profile."),
        ask("And how many in all?", *counting),
    ]
    assert [answer.status for answer in answers] == ["answered"] * 3
    assert "[CLIENT_" in named.records.entries("turn")[2].body

    erase(named, HER, "operator")

    assert [entry.is_erased for entry in named.records.entries("turn")] == [False, True, True]
    assert "299" in ask("How many now?", *counting).text
    assert [turn["question"] for turn in model.opening["earlier"]] == ["How many clients are there?"]
    ask(f"Is {HER} still there?", ("client_profile", {"client_id": HER}), "No.")
    assert (traces(named.folder), verify_chain(named)) == ([], [])
    assert [result.partition(":")[0] for result in replayed(cli, named).values()][:4] == [*["erased"] * 3, "identical"]


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_workspace_still_verifies_against_an_earlier_head(version, cli, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name(f"version_{version}.zip")) as archive:
        archive.extractall(folder := tmp_path / "old")
    workspace, where = Workspace(folder), ("--workspace", folder)
    client = workspace.records.entries("contact")[0].subject
    (tmp_path / "head.json").write_text(cli("audit", "head", *where).stdout)
    assert "records.sqlite" in traces(folder, [client.lower()])
    cli("erase", client, *where)
    assert traces(folder, [client.lower()]) == []
    assert ("format 1" in cli("audit", "verify", "--head", tmp_path / "head.json", *where).stdout) == (version == 1)
    assert {result.partition(":")[0] for result in replayed(cli, workspace).values()} == {"identical", "erased"}


def change(workspace, statement, *parameters):
    with closing(sqlite3.connect(workspace.records.path)) as db, db:
        assert db.execute(statement, parameters).rowcount


@pytest.fixture
def asked(named):
    """Entries 2 to 4 are answers, and only entry 3 is about her."""
    for call in (COUNT, profile(HER), profile(OTHER)):
        Assistant(named).call(call, door="test")
    return named


def test_an_edit_cannot_be_hidden_by_erasing_after_it(asked, cli):
    change(asked, "UPDATE log SET user = 'someone else' WHERE position = 3")
    assert "Entry 3 was altered" in cli("erase", HER, "--workspace", asked.folder, fails=True).stderr
    assert HER in set(asked.run().client_ids())


@pytest.mark.parametrize(
    ("statement", "position"),
    [
        ("UPDATE log SET user = 'someone else' WHERE position = 3", 3),
        ("UPDATE log SET body = json_set(body, '$.answer_id', 'A1') WHERE position = 3", 3),
        ("UPDATE log SET body = '{\"erased\": true}', seal = :seal, erased_by = 5 WHERE position = 4", 4),
        ("UPDATE log SET body = '{\"erased\": true}', seal = '', erased_by = 5 WHERE position = 4", 4),
        ("UPDATE log SET body = json_set(body, '$.text', 'Lend.') WHERE position = 2", 2),
    ],
)
def test_an_edit_after_an_erasure_is_caught(asked, cli, statement, position):
    erase(asked, HER, "operator")
    change(asked, statement.replace(":seal", repr(verification.sealed(vars(asked.records.entries()[3])))))
    assert f"Entry {position} was altered" in cli("audit", "verify", "--workspace", asked.folder, fails=True).stdout
    assert f"altered: entry {position}" in cli("audit", "replay", "--workspace", asked.folder, fails=True).stdout


def test_a_forged_erasure_cannot_reword_an_answer_or_rewrite_what_came_before(asked):
    head = verification.head_text(asked.records.head())
    erase(asked, HER, "operator")
    run, count, *_ = asked.records.entries()
    forged = vars(count) | {"body": count.body.replace("300", "900")}
    hashed = verification.chained(run.hash, forged)
    change(asked, "UPDATE log SET body = ?, hash = ? WHERE position = 2", forged["body"], hashed)
    assert "Entry 3 was altered." in verify_chain(asked, head)
    change(asked, "UPDATE log SET body = ?, hash = ? WHERE position = 2", count.body, count.hash)
    assert verify_chain(asked, head) == []

    asked.records.erase("operator", Erasure(action="erased"), [replace(count, body=forged["body"])], {})
    assert verify_chain(asked, head) == ["Entry 2 was altered."]


def test_an_export_that_was_read_before_an_erasure_is_not_written(asked, cli, monkeypatch, tmp_path):
    def erased_meanwhile(export, *arguments, read=CrmExport.table):
        rows = read(export, *arguments)
        erase(Workspace(asked.folder), HER, "operator")
        return rows

    monkeypatch.setattr(CrmExport, "table", erased_meanwhile)
    result = cli("export", tmp_path / "out.csv", "--columns", "client_id", "--workspace", asked.folder, fails=True)
    assert (result.exit_code, (tmp_path / "out.csv").exists()) == (75, False)


def test_a_running_app_follows_and_lets_nothing_out_that_it_read_before(asked, monkeypatch):
    with TestClient(create_app(asked, "127.0.0.1"), base_url="http://127.0.0.1") as http:
        assert "Quarrington" in http.get(f"/client?id={HER}").text
        way_out, tool, calls = WayOut(asked, View.now(asked), "[download]"), all_tools()["query_clients"], []

        def erased_meanwhile(view, arguments, run=tool.run):
            found = run(view, arguments)
            calls.append(calls or erase(Workspace(asked.folder), HER, "operator"))
            return found

        monkeypatch.setattr(tool, "run", erased_meanwhile)
        assert (Assistant(asked).call(COUNT, door="test").evidence[0].rows, len(calls)) == ([[299]], 2)
        with pytest.raises(TryAgain):
            way_out.log("A list.", clients=[HER])
        assert "Quarrington" not in http.get(f"/client?id={HER}").text
        assert http.get(f"/client?id={OTHER}").status_code == 200
        assert "concerned a client who was erased" in http.get("/log/entry-3").raise_for_status().text
        assert "fail their hash" not in http.get("/log").raise_for_status().text
        assert traces(asked.folder) == []


def test_an_unknown_id_changes_nothing(named, cli):
    head = named.records.head()
    assert "Check the id" in cli("erase", "K-17", "--workspace", named.folder, fails=True).stderr
    assert (named.records.head(), [path.name for path in named.runs_folder.iterdir()]) == (head, ["run-0001"])


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Why is client 17 at risk?", "Why is client [erased] at risk?"),
        ("customer #17, or ID: 17.", "customer #[erased], or ID: [erased]."),
        ("clients 4, 17 and 20", "clients 4, [erased] and 20"),
        ("unknown clients ('17', '170')", "unknown clients ('[erased]', '170')"),
        ("Mrs Young, or YOUNG, Ines", "Mrs [erased], or [erased]"),
        ("did ines call?", "did [erased] call?"),
        ("17 clients left on 2025-03-17, 17% of 1,017", None),
        ("client 170, client 17.5, clients 17 and older", None),
        ("Young clients have 17 products; per client: 17", None),
    ],
)
def test_a_short_id_or_an_everyday_name_goes_only_where_it_means_the_client(text, left):
    person = Person(frozenset(["17"]), frozenset(["Inès", "Young", "Young Inès"]))
    assert person.blanked(text) == (left or text)


def test_a_short_id_is_found_where_ids_belong():
    person = Person(frozenset(["17"]), id_columns=frozenset(["customerid"]))
    assert person.is_in({"columns": ["age", "CustomerId"], "rows": [[40, "17"]]})
    assert person.is_in({"where": [{"column": "client_id", "values": [17]}]})
    assert not person.is_in({"columns": ["age", "client_id"], "rows": [[17, "170"], ["17", "1"]], "limit": 17})


# Runs a command on copies of a workspace, and kills each at a later one of its writes, until one finishes.
KILLED = """
import itertools, os, shutil, signal, sys
from assistant.cli.main import main
from churn_engine.workspace.erasure import erasing
from churn_engine.workspace.records import Records
folder, every, *words = sys.argv[1:]
for last in itertools.count(0, int(every)):
    copy, steps = shutil.copytree(folder, f"{folder}-{last:03d}"), itertools.count()
    if pid := os.fork():
        if os.waitpid(pid, 0)[1] != signal.SIGKILL:
            break
        continue
    def step(is_write):
        if is_write and next(steps) == last:
            os.kill(os.getpid(), signal.SIGKILL)
    query = Records._query
    Records._query = lambda self, sql, *more: step(not sql.startswith("SELECT")) or query(self, sql, *more)
    sys.addaudithook(lambda event, _: step(event in ("os.rename", "os.remove", "os.rmdir")))
    main([*words, "--workspace", copy])
"""


def killed_copies(workspace, every, *words):
    folder = shutil.copytree(workspace.folder, workspace.folder.with_name("killed"))
    subprocess.run([sys.executable, "-c", KILLED, folder, str(every), *words], check=True, capture_output=True)
    return [Workspace(copy) for copy in sorted(folder.parent.glob("killed-*"))]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_killed_erasure_or_pruning_is_whole_or_undone_and_can_be_run_again(asked, month_later, deliver, cli):
    for months in (1, 2):
        deliver("refresh", month_later(months), asked)
    head, outcomes = verification.head_text(asked.records.head()), set()
    for copy in killed_copies(asked, 7, "erase", HER):
        is_there = {HER in set(copy.run(run_id).client_ids()) for run_id in copy.run_ids()}
        assert is_there == {copy.records.entries()[2].is_sound}
        outcomes |= is_there
        erase(copy, HER, "operator")
        assert (traces(copy.folder), verify_chain(copy, head)) == ([], [])
    assert outcomes == {True, False}

    for folder in asked.folder.parent.glob("killed*"):
        shutil.rmtree(folder)
    outcomes = set()
    for copy in killed_copies(asked, 5, "runs", "prune"):
        outcomes.add(len(copy.run_ids()))
        assert verify_chain(copy, head) == []
        cli("runs", "prune", "--workspace", copy.folder)
        assert sorted(path.name for path in copy.runs_folder.iterdir()) == ["run-0001", "run-0003"]
    assert outcomes == {2, 3}
