"""The monthly pack, through the command line. Its figures are checked against plain pandas."""

import io
import re
import shutil
import subprocess

import openpyxl
import pptx
import pypdf
import pytest

from assistant.assistant import Assistant
from assistant.pack.pins import pin, pins, unpin
from assistant.web.server import create_app
from churn_engine.workspace.records import digest
from tests.small_bank import small_table
from tools.access.caller import OPERATOR, Caller
from tools.access.turns import Turn
from tools.evidence import ToolCall
from tools.view import View

ADA = Caller(user="ada", role="relationship", book="Ada Byron")
PLAN = 'Plan "{x}"?'
EVIDENCE_ID = r"E[0-9a-f]{8}\.\d+"


def words(slide):
    return " ".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)


def chart_on(deck, topic):
    [slide] = [slide for slide in deck.slides if topic in words(slide) and any(s.has_chart for s in slide.shapes)]
    return slide.shapes.title.text, next(shape.chart for shape in slide.shapes if shape.has_chart)


def last_turn(workspace):
    return Turn.from_entry(workspace.records.entries("turn")[-1])


def pin_query(workspace, caller=OPERATOR, **arguments):
    Assistant(workspace).call(ToolCall(tool="query_clients", arguments=arguments), caller, door="test")
    pin(workspace.records, last_turn(workspace))


def test_the_deck_has_native_charts_under_findings_and_is_logged_and_replays(demo_workspace, cli, tmp_path):
    file, folder = tmp_path / "pack.pptx", ("--workspace", demo_workspace.folder)
    cli("report", file, "--period", "last 6 months", *folder)
    deck, turn = pptx.Presentation(file), last_turn(demo_workspace)
    monthly = View.now(demo_workspace).frame("FROM history").groupby("month")["churned"]

    latest, earlier = chart_on(deck, "Attrition over time")[1].series
    assert latest.values == pytest.approx(monthly.mean().tolist()[-12:])
    assert earlier.values[:4] == (None,) * 4  # 20 months of data
    assert earlier.values[4:] == pytest.approx(monthly.mean().tolist()[:8])
    assert chart_on(deck, "Clients and money lost")[0].startswith(f"{monthly.sum().iloc[-6:].sum()} clients left")

    quoted = [set(re.findall(EVIDENCE_ID, words(slide))) for slide in list(deck.slides)[1:]]
    assert all(quoted) and set().union(*quoted) == {item.evidence_id for item in turn.evidence}
    assert turn.export.files == {"pack.pptx": digest(file.read_bytes())}
    assert "identical" in cli("audit", "replay", turn.answer_id, *folder).stdout


def test_a_pin_is_run_again_on_new_data_and_text_stays_text(small_workspace, cli, tmp_path):
    folder, table = ("--workspace", small_workspace.folder), small_table()
    for _ in range(2):
        pin_query(small_workspace, measures=[{"stat": "count"}], group_by=[{"column": PLAN}])
    pin_query(small_workspace, ADA, measures=[{"stat": "count"}])
    [own] = pins(small_workspace.records, OPERATOR)
    table[PLAN] = table[PLAN].replace({"O'Neill": "<b>Bold</b>"})
    table.loc[:19, PLAN] = "=1+1"
    table.to_csv(tmp_path / "clients.csv", index=False)
    cli("refresh", tmp_path / "clients.csv", "--accept", *folder)

    cli("report", tmp_path / "pack.pptx", *folder)
    _, chart = chart_on(pptx.Presentation(tmp_path / "pack.pptx"), "Pinned")
    drawn = dict(zip(chart.plots[0].categories, chart.series[0].values, strict=True))
    assert table[PLAN].value_counts().to_dict().items() <= drawn.items()
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert [cell.data_type for cell in sheet["A"] if cell.value == "=1+1"] == ["s"]

    cli("report", tmp_path / "pack.html", *folder)
    page = (tmp_path / "pack.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Bold" in page and page.count("Pinned:") == 1
    assert not re.search(r"<b>|<script|<link|src=|url\(|https?:", page)
    assert f"{(table['Churn'] == 'Yes').mean():.1%} of clients left" in page

    unpin(small_workspace.records, ADA, own.answer_id)
    assert pins(small_workspace.records, OPERATOR) == [own]
    unpin(small_workspace.records, OPERATOR, own.answer_id)
    assert pins(small_workspace.records, OPERATOR) == []
    cli("audit", "verify", *folder)
    cli("audit", "bundle", tmp_path / "bundle.zip", *folder)


def test_a_pin_that_new_data_cannot_answer_is_named_with_the_reason(small_workspace, cli, tmp_path):
    folder = ("--workspace", small_workspace.folder)
    pin_query(small_workspace, where=[{"column": "Region", "op": "=", "values": ["West"]}])
    small_table().replace({"West": "East"}).to_csv(tmp_path / "clients.csv", index=False)
    cli("build", tmp_path / "clients.csv", "--replace", "--accept", *folder)
    cli("report", tmp_path / "pack.html", *folder)
    assert re.search("could not answer.*Pinned.*West", (tmp_path / "pack.html").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(("name", "options"), [("pack.pdf", ()), ("pack.html", ("--period", "2025"))])
def test_a_mistake_leaves_the_old_file_and_the_log_alone(small_workspace, cli, tmp_path, name, options):
    (tmp_path / name).write_text("last month's")
    head = small_workspace.records.head()
    cli("report", tmp_path / name, *options, "--workspace", small_workspace.folder, fails=True)
    assert ((tmp_path / name).read_text(), small_workspace.records.head()) == ("last month's", head)


@pytest.mark.heavy
def test_libreoffice_draws_every_slide_and_the_word_note(demo_workspace, cli, needs, serve, client, tmp_path):
    needs(shutil.which("soffice"), "LibreOffice")
    cli("report", tmp_path / "pack.pptx", "--workspace", demo_workspace.folder)
    http = client(serve(create_app(demo_workspace, "127.0.0.1")))
    address = http.post("/notes", data={"client": ["C000001"]}).headers["location"]
    (tmp_path / "note.docx").write_bytes(http.get(f"/download{address}.docx").content)
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to"]
    subprocess.run([*command, "pdf", "pack.pptx", "note.docx"], cwd=tmp_path, check=True, timeout=300)

    def squeezed(text):
        return "".join(text.split())

    slides, pages = pptx.Presentation(tmp_path / "pack.pptx").slides, pypdf.PdfReader(tmp_path / "pack.pdf").pages
    for slide, page in zip(slides, pages, strict=True):
        text = squeezed(page.extract_text())
        axes = [shape.chart.value_axis.axis_title.text_frame.text for shape in slide.shapes if shape.has_chart]
        assert all(squeezed(own) in text for own in (slide.shapes.title.text, *axes))
    note = "".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "note.pdf").pages)
    assert "C000001" in note and re.search(EVIDENCE_ID, note)


def test_a_campaign_in_the_data_gets_its_slide(cli, tmp_path):
    table, folder = small_table(), ("--workspace", tmp_path / "workspace")
    members = table[["Customer ID"]].assign(campaign="Spring", group=["treated", "control"] * (len(table) // 2))
    (tmp_path / "bank").mkdir()
    table.to_csv(tmp_path / "bank" / "clients.csv", index=False)
    members.to_csv(tmp_path / "bank" / "campaigns.csv", index=False)
    cli("build", tmp_path / "bank", *folder)
    cli("report", tmp_path / "pack.pptx", *folder)
    _, chart = chart_on(pptx.Presentation(tmp_path / "pack.pptx"), "The latest campaign")
    rates = (table["Churn"] == "Yes").groupby(members["group"]).mean()
    assert [series.values[0] for series in chart.series] == pytest.approx([rates["treated"], rates["control"]])
