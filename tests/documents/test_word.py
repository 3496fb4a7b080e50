"""A Word file is quoted as Word shows it."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tools.access.passages import passages


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def within(tags, content):
    for tag in reversed(tags.split()):
        content = f"<w:{tag}>{content}</w:{tag}>"
    return content


def quoted(body):
    document, file = docx.Document(), io.BytesIO()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>"))
    document.save(file)
    return " ".join(passage.text for passage in passages("policy.docx", file.getvalue()))


@pytest.mark.parametrize(
    "tags", ["ins", "moveTo", "sdt sdtContent", "sdt sdtContent ins", "fldSimple", "hyperlink ins"]
)
def test_enclosed_words_are_read_in_their_place(tags):
    assert quoted(within("p", run("Must ") + within(tags, run("not ")) + run("lend."))) == "Must not lend."


@pytest.mark.parametrize(
    "unseen",
    [
        within("del", run("not ")),
        within("ins del", run("not ")),
        within("moveFrom", run("not ")),
        run("not ", "<w:vanish/>"),
        within("sdt", within("sdtPr", "<w:showingPlcHdr/>") + within("sdtContent", run("Click here "))),
    ],
)
def test_deleted_and_hidden_words_are_not(unseen):
    assert quoted(within("p", run("Must ") + unseen + run("lend."))) == "Must lend."


def test_controls_around_paragraphs_and_rows_and_text_boxes():
    def row(text, properties=""):
        return within("tr", within("trPr", properties) + within("tc p", run(text)))

    table = within("tbl", row("Cap") + row("20", "<w:del/>") + within("sdt sdtContent", row("30", "<w:ins/>")))
    boxed = within("p", run("See box.") + within("r pict txbxContent p", run("No waivers.")))
    assert quoted(within("sdt sdtContent p", run("Fees.")) + table + boxed) == "Fees. Cap: 30. See box. No waivers."
