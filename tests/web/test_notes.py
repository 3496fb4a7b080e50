import datetime
import io

import docx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from assistant.web.note_checks import JUDGEMENT, flagged_figures
from assistant.web.note_files import as_word, note_markdown
from assistant.web.server import create_app
from churn_engine.errors import UserError
from churn_engine.workspace.contacts import record_contact
from churn_engine.workspace.notes import Fact, NoteDraft, Version, edit_note, move_note, read_note, start_note
from churn_engine.workspace.records import Records
from churn_engine.workspace.workspace import Workspace

TEXT = "Client C000012 has a 21.4% chance, over the threshold of 16.6%. Balance is 120,946 and sentiment is -0.4."
FACT = Fact(title="Score", text=TEXT, evidence_id="E1.1", columns=["risk", "age"], rows=[[0.21437, 62]])
PROVENANCE = {"run": "run-0001", "data": "the bank's own"}
DRAFT = NoteDraft(
    title="Review", client_ids=["C000012"], answer_id="A1", provenance=PROVENANCE, facts=[FACT], limits=[]
)


@pytest.fixture
def records(tmp_path):
    return Records(tmp_path / "records.sqlite")


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        (TEXT, []),
        (TEXT.replace("21.4%", "21%"), []),
        (TEXT.replace("21.4%", "21.44%"), []),
        (TEXT.replace("120,946", "$121k"), []),
        ("The threshold is 16.6%, and C000012, who is 62, is at 21.4% on 2026-01-31.", []),
        (TEXT.replace("21.4%", "24.1%"), ["24.1%"]),
        (TEXT.replace("21.4%", "20%"), ["20%"]),
        (TEXT.replace("21.4%", "16.6%"), ["16.6%"]),
        (TEXT.replace("120,946", "100,000"), ["100,000"]),
        (TEXT.replace("-0.4", "0.4"), ["0.4"]),
        (f"{TEXT} They hold 7 products.", ["7"]),
        (f"{TEXT} They hold seven products, and no one has called.", ["7"]),
        (TEXT.replace("21.4%", "twenty-one per cent"), []),
        (TEXT.replace("21.4%", "Forty percent"), ["40 percent"]),
        (TEXT.replace("120,946", "a hundred and twenty thousand"), []),
        (TEXT.replace("120,946", "half a million"), ["500,000"]),
    ],
)
def test_an_edited_figure_is_flagged_unless_it_still_matches(text, flagged):
    assert flagged_figures(DRAFT, Version(2, "ana", [text], "")).get("Score", []) == flagged


def test_the_judgement_may_quote_any_of_the_evidence():
    version = Version(2, "ana", [TEXT], "At 21% and about 120,000, expect 35,000 to go.")
    assert flagged_figures(DRAFT, version) == {JUDGEMENT: ["35,000"]}


def test_a_note_is_decided_by_someone_else_on_the_version_they_saw(records):
    note = start_note(records, "ana", DRAFT)

    def refused(user, seen, step, why, run="run-0001"):
        with pytest.raises(UserError, match=why):
            move_note(records, user, note, seen, step, "", run)

    refused("ana", 1, "submitted", "Write your judgement")
    assert [edit_note(records, "abe", note, seen, [TEXT], "Call.") for seen in (1, 2)] == [2, 2]
    refused("gus", 2, "approved", "Only a submitted")
    move_note(records, "ana", note, 2, "submitted", "", "run-0001")
    refused("ana", 2, "approved", "someone else")
    refused("abe", 2, "approved", "someone else")
    refused("gus", 1, "approved", "abe has saved version 2")
    refused("gus", 2, "returned", "why")
    refused("gus", 2, "approved", "out of date", run="run-0002")
    move_note(records, "gus", note, 2, "approved", "", "run-0001")
    with pytest.raises(UserError, match="has saved version 2"):
        edit_note(records, "ana", note, 1, [TEXT], "Do not call.")
    assert read_note(records, note).status == "approved"


def test_the_list_of_notes_downloads(small_table, tmp_path, cli, serve, client):
    small_table.replace({"K0001": "K,1"}).to_csv(tmp_path / "clients.csv", index=False)
    cli("build", tmp_path / "clients.csv", "--workspace", tmp_path)
    http = client(serve(create_app(Workspace(tmp_path), "127.0.0.1")))
    assert http.get("/download/notes.xlsx").status_code == 200
    http.post("/notes", data={"clients": "k0002; K0002", "each": "true"})
    note = http.post("/notes", data={"client": ["K,1"]}).headers["location"]
    facts = read_note(Workspace(tmp_path).records, note.removeprefix("/notes/")).versions[0].texts
    http.post(f"{note}/edit", data={"seen": 1, "text": facts, "judgement": "=Call", "submit": "true"})

    def listed(status):
        rows = pd.read_csv(io.BytesIO(http.get(f"/download/notes.csv?status={status}").content), na_filter=False)
        return rows[["clients", "status", "version", "judgement"]].to_numpy().tolist()

    assert listed("all") == [["K,1", "submitted", 2, "'=Call"], ["K0002", "draft", 1, ""]]
    assert listed("draft") == [["K0002", "draft", 1, ""]]
    http.get(f"/download{note}.docx")
    assert http.get("/log").text.count("[download] note") == 4
    assert "Name 1 to 50" in http.post("/notes", data={"clients": "K0002," * 51, "each": "true"}).text


def test_any_judgement_stays_text_in_markdown_and_word(records):
    @given(st.text("ab1 \n#*_-=+<>[]()!`&\\|\x00\x0b", max_size=30))
    def check(judgement):
        note = read_note(records, start_note(records, "ana", DRAFT, f"x{judgement}"))
        markdown = note_markdown(note=note, version=note.versions[0], status="draft", warnings=[])
        tokens = MarkdownIt().parse(markdown)
        assert sum(token.type == "heading_open" for token in tokens) == 7
        assert {part.type for token in tokens for part in token.children or []} <= {"text", "softbreak", "hardbreak"}
        written = "".join(part.text for part in docx.Document(io.BytesIO(as_word(markdown))).paragraphs)
        assert "".join(f"x{judgement}Facts".replace("\x00", "").split()) in "".join(written.split())

    check()


@pytest.mark.parametrize(
    ("outcome", "until", "comment"),
    [
        ("snoozed", None, ""),
        ("snoozed", datetime.date(2020, 1, 1), ""),
        ("disagreed", None, " "),
        ("reached", None, "x" * 1001),
    ],
)
def test_an_incomplete_contact_is_not_recorded(records, outcome, until, comment):
    with pytest.raises(UserError):
        record_contact(records, "amara", "C000012", "run-0001", outcome, until, comment)
    assert records.entries("contact") == []
