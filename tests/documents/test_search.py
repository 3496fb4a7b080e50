import re
import shutil
import subprocess
import sys

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject
from sklearn.metrics import accuracy_score, recall_score

from benchmarks.documents import outcomes
from churn_engine.embedding import PUBLISHED, SHIPPED, embedder
from churn_engine.errors import UserError
from churn_engine.workspace.workspace import Workspace
from tools.access.passages import passages
from tools.audit.replay import rerun
from tools.evidence import ToolCall
from tools.registry import call_tool
from tools.toolbox.search_documents import search_documents
from tools.view import View


def search(workspace, query, view=None):
    (found,) = call_tool(view or View.now(workspace), search_documents.given(query=query))
    return found


def write_pdf(path, pages):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        stream.set_data(f"BT /F1 10 Tf 40 700 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        page.replace_contents(stream)
    writer.write(path)


@pytest.fixture
def own(bank_workspace, tmp_path):
    search(bank_workspace, "Fill the cache of vectors")
    return Workspace(shutil.copytree(bank_workspace.folder, tmp_path / "workspace"))


@pytest.mark.parametrize(
    ("query", "section"),
    [
        ("May these scores be used for lending decisions?", "Lending and credit decisions"),
        ("Is it fine to tell a customer their tier?", "What to tell a client"),
        ("Can we let a customer know their tier?", "What to tell a client"),
        ("Tell me about the risk tier", "Risk tier"),
        ("does any of our data go to OpenAI", "Where client data goes"),
        ("what is PSI", "Drift and PSI"),
        ("Is there a human in the loop?", "A person decides"),
        ("right to be forgotten", "Data retention and erasure"),
        ("how was the threshold chosen", "Threshold"),
        ("What can the scores be used for?", "Permitted uses: what scores can be used for"),
        ("What is the permitted use?", "Permitted uses: what scores can be used for"),
        ("What accuracy does the paper give?", "The paper's figures"),
    ],
)
def test_the_answer_quotes_and_cites(bank_workspace, query, section):
    found = search(bank_workspace, query)
    _, document, place, passage = found.rows[0]
    assert place == section
    assert f"{document}, {section} [1]:\n\n“{passage}”" in found.summary


@pytest.mark.parametrize("query", ["What is our dress code?", "What is the complaint escalation deadline?", '"* OR'])
def test_silence_is_said(bank_workspace, query):
    found = search(bank_workspace, query)
    assert found.rows == []
    assert "silent" in found.summary


def test_the_final_questions_do_not_get_worse(demo_workspace):
    counts = outcomes(demo_workspace.folder)
    # A little below what was measured, since the model cards change with the models.
    assert counts["quoted"] + counts["cited second or third"] + counts["cited fourth or fifth"] >= 54, counts
    assert counts["quoted"] >= 42 and counts["unanswerable, silent"] >= 11, counts


@pytest.mark.parametrize(
    ("query", "name", "measure"),
    [
        ("What does the card say about accuracy?", "Accuracy", accuracy_score),
        ("what does the model card say on recall", "Recall", recall_score),
    ],
)
def test_this_models_figures_are_quoted_and_not_the_papers(bank_workspace, query, name, measure):
    clients = View.now(bank_workspace).frame("FROM clients")
    found = search(bank_workspace, query)
    figure = measure(clients["Exited"], clients["churn_predicted"])
    assert re.search(rf"Model: TRIAD;((?!Model:).)* {name}: {figure:.3f}", found.summary)
    assert not any("paper" in place for _, _, place, _ in found.rows)


def test_the_churn_card_answers_on_accuracy_where_there_are_several_cards(demo_workspace):
    assert "Model: TRIAD; Accuracy: " in search(demo_workspace, "What does the card say about accuracy?").summary


def test_a_search_of_the_first_release_is_run_again_as_it_was(bank_workspace):
    call = ToolCall(tool="search_documents", arguments={"query": "What does the card say about accuracy?"})
    then, now = (rerun(View.now(bank_workspace), call, release)[0] for release in ("0.1.0", "0.2.0"))
    assert [any("paper" in row[2] for row in found.rows) for found in (then, now)] == [True, False]


def test_the_shipped_model_agrees_with_the_published_one():
    for text in ("Who approves a note?", "A final response shall be issued within eight weeks."):
        assert embedder(None).vector(text) @ embedder(PUBLISHED).vector(text) > 0.99


@pytest.mark.parametrize("query", [" ", "\u200b", "?", "what is it", "word " * 2000], ids=range(5))
def test_a_question_without_substance_gets_silence(bank_workspace, query):
    assert search(bank_workspace, query).rows == []


def test_the_first_searches_of_a_process_can_come_at_once(own):
    script = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from churn_engine.workspace.workspace import Workspace
from tools.toolbox.search_documents import search_documents
from tools.view import View
view, arguments = View.now(Workspace(Path(sys.argv[1]))), search_documents.given("what is PSI")
print(*{found[0].rows[0][2] for found in ThreadPoolExecutor().map(search_documents.run, [view] * 3, [arguments] * 3)})
"""
    done = subprocess.run([sys.executable, "-c", script, own.folder], capture_output=True, text=True)
    assert done.stdout == "Drift and PSI\n", done.stderr


def test_the_banks_own_files_are_searched(own):
    write_pdf(own.documents_folder / "fees.pdf", ["Contents", "A fee waiver lasts at most twelve months."])
    word = docx.Document()
    word.add_heading("Complaints")
    word.add_paragraph("A complaint is escalated to the ombudsman after eight weeks.")
    word.save(own.documents_folder / "complaints.docx")
    gifts = "Les cadeaux: gifts to clients are capped at 50 € per année, café included."
    (own.documents_folder / "gifts.txt").write_bytes(gifts.encode("cp1252"))
    (own.documents_folder / "broken.pdf").write_bytes(b"not a PDF")

    assert search(own, "How long can a fee waiver last?").rows[0][1:3] == ["fees.pdf", "page 2"]
    assert search(own, "When is a complaint escalated?").rows[0][1:3] == ["complaints.docx", "Complaints"]
    found = search(own, "Is there a cap on gifts?")
    assert found.rows[0][3] == gifts
    assert any("broken.pdf could not be read" in note for note in found.notes)


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("| Fee | Cap |\n| --- | --: |\n| Wire | 30 |\n| Card | |", "Fee: Wire; Cap: 30. Fee: Card."),
        ("| Fee | Cap\n| --- | ---\n| Wire | 30", "Fee: Wire; Cap: 30."),
        ("| Never waive a fee twice |", "Never waive a fee twice"),
    ],
)
def test_a_table_loses_no_cell(table, text):
    assert [passage.text for passage in passages("fees.md", table.encode())] == [text]


def test_a_numbered_heading_starts_a_section_and_a_numbered_item_does_not():
    text = b"1 SCOPE\n\n1.1 It applies to:\n1. Branches\n2. Call centres\nAll comply.\n\n2 APPEALS\nWrite to us."
    found = passages("standard.txt", text)
    assert [(passage.place, passage.text[-12:]) for passage in found] == [
        ("1 SCOPE", " All comply."),
        ("2 APPEALS", "Write to us."),
    ]


def test_a_note_replaces_its_template_and_an_old_view_keeps_the_old_one(own):
    query = "May scores be used for lending?"
    before = View.now(own)
    (own.documents_folder / "permitted-use.md").write_text("# Lending\n\nScores may never be used in lending here.")
    assert search(own, query).rows[0][1] == "permitted-use.md"
    assert "permitted-use.md (template)" not in [row[1] for row in search(own, query).rows]
    assert search(own, query, before).rows[0][1] == "permitted-use.md (template)"


def test_the_model_can_come_from_a_folder(own, tmp_path):
    folder = tmp_path / "model"
    (folder / "onnx").mkdir(parents=True)
    with own.settings_path.open("a") as settings:
        settings.write(f"\n[assistant]\nembedding_model = '{folder}'\n")
    with pytest.raises(UserError, match=r"has no tokenizer\.json"):
        search(own, "what is PSI")
    shutil.copytree(SHIPPED, folder, dirs_exist_ok=True)
    assert search(own, "what is PSI").rows[0][2] == "Drift and PSI"
