"""Documents cut into passages that can be quoted and cited."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

import chardet

from churn_engine.data.sources.delimited import ENCODINGS

# The embedding model reads about 190 words.
PASSAGE_WORDS = 130
KINDS = {"model card": "model card", "template": "governance notes"}  # by a name's prefix, as questions call them
MAX_UNPACKED_BYTES = 200 * 2**20
WORD_UNSEEN = (
    ".//w:del | .//w:moveFrom | .//w:tr[w:trPr/w:del] | .//w:sdt[w:sdtPr/w:showingPlcHdr]//w:r"
    " | .//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]] | .//*[local-name()='Fallback']"
)
WORD_WRAPPERS = " | ".join(
    f".//w:{tag}"
    for tag in ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "customXml", "fldSimple", "dir", "bdo", "txbxContent")
)
# "4.2 Appeals" on a line of its own, between two sentences. An item of a list follows a colon or another item.
NUMBERED_HEADING = re.compile(r"(?:\A|(?<=\.) *\n)\s*(\d+(?:\.\d+)*\.? +[A-Z][^.\n]{2,50})\n(?=\s*(?:[A-Z]|\d+\.\d))")

Section = tuple[str, list[str]]  # where it is, and its paragraphs


@dataclass(frozen=True)
class Passage:
    document: str
    place: str  # a heading or a page
    text: str
    opens_section: bool

    @property
    def headed(self) -> str:
        return f"{self.place}. {self.text}"

    @property
    def titled(self) -> str:
        """A heading such as "Limits" says little without its document's name."""
        kind, _, name = self.document.rpartition(":")
        title = re.sub(r"[-_]", " ", PurePosixPath(name).stem)
        return f"{title} {KINDS.get(kind, '')}: {self.headed}"


def passages(document: str, content: bytes, *, numbered_headings: bool = True) -> list[Passage]:
    readers: dict[str, Callable[[bytes], Iterable[Section]]] = {".pdf": _pdf_sections, ".docx": _word_sections}
    sections = readers.get(PurePosixPath(document).suffix.lower(), _text_sections)(content)
    if numbered_headings:
        sections = [part for section in sections for part in _numbered_sections(*section)]
    return [
        Passage(document, place, text, opens_section=at == 0)
        for place, paragraphs in sections
        for at, text in enumerate(_packed(paragraphs))
    ]


def _numbered_sections(place: str, paragraphs: list[str]) -> Iterator[Section]:
    """In a PDF or plain text, a heading is known only by its number."""
    first, *rest = NUMBERED_HEADING.split("\n\n".join(paragraphs))
    for heading, body in [("", first), *zip(rest[::2], rest[1::2], strict=True)]:
        yield ", ".join(filter(None, [place, heading.strip()])), body.split("\n\n")


def _text_sections(content: bytes) -> Iterator[Section]:
    text = content.decode(chardet.detect(content, include_encodings=ENCODINGS)["encoding"] or "utf-8")
    lines = "\n".join(text.removeprefix("\ufeff").splitlines())
    prose = re.sub(r"^\|(?:.*\n\|)*.*", _markdown_table, lines, flags=re.M)
    first, *rest = re.split(r"^#{1,6} +(.*)$", prose, flags=re.M)
    for heading, body in [("", first), *zip(rest[::2], rest[1::2], strict=True)]:
        yield _plain(heading), [_plain(paragraph) for paragraph in re.split(r"\n\s*\n", body)]


def _markdown_table(table: re.Match[str]) -> str:
    lines = [line.rstrip().removesuffix("|") for line in table[0].splitlines() if line.strip("|-: ")]
    return "\n\n".join(_table_paragraphs([re.split(r"(?<!\\)\|", line)[1:] for line in lines]))


def _table_paragraphs(table: list[list[str]]) -> list[str]:
    """A paragraph for each row, so that a quoted figure stays beside its name."""
    header, *rows = [[cell.strip() for cell in row] for row in table] or [[]]
    named = ([f"{name}: {cell}" for name, cell in zip_longest(header, row, fillvalue="") if cell] for row in rows)
    return ["; ".join(cells) + "." for cells in named if cells] or header


def _plain(markdown: str) -> str:
    return re.sub(r"\\(\W|_)|\*\*|`", lambda match: match[1] or "", markdown)


def _pdf_sections(content: bytes) -> Iterator[Section]:
    from pypdf import PdfReader

    for number, page in enumerate(PdfReader(io.BytesIO(content)).pages, start=1):
        yield f"page {number}", [page.extract_text()]


def _word_sections(content: bytes) -> list[Section]:
    from docx import Document
    from docx.table import Table

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError("it unpacks to more than 200 MB")
    document = Document(io.BytesIO(content))
    _as_shown(document.element.body)
    sections: list[Section] = [("", [])]
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            sections[-1][1].extend(_table_paragraphs([[_cell_text(cell) for cell in row.cells] for row in block.rows]))
        elif block.style is not None and block.style.name.startswith(("Heading", "Title")):
            sections.append((block.text, []))
        else:
            sections[-1][1].append(block.text)
    return sections


def _as_shown(body: Any) -> None:
    """Accepts tracked changes and unwraps controls and fields, since python-docx skips whatever they enclose."""
    for unseen in body.xpath(WORD_UNSEEN):
        unseen.getparent().remove(unseen)
    for box in reversed(body.xpath(".//w:txbxContent")):
        next(box.iterancestors("{*}p")).addnext(box)
    for wrapper in body.xpath(WORD_WRAPPERS):
        for child in list(wrapper):
            wrapper.addprevious(child)
        wrapper.getparent().remove(wrapper)


def _cell_text(cell: Any) -> str:
    inner = (_cell_text(each) for table in cell.tables for row in table.rows for each in row.cells)
    return " ".join([cell.text, *inner])


def _packed(paragraphs: list[str]) -> Iterator[str]:
    """Whole paragraphs where they fit, so that a rule is quoted with its exceptions; else whole sentences."""
    words: list[str] = []
    for piece in (piece for paragraph in paragraphs for piece in _pieces(paragraph)):
        if words and len(words) + len(piece) > PASSAGE_WORDS:
            yield " ".join(words)
            words = []
        words += piece
    if words:
        yield " ".join(words)


def _pieces(paragraph: str) -> Iterator[list[str]]:
    whole = len(paragraph.split()) <= PASSAGE_WORDS
    for part in [paragraph] if whole else re.split(r"(?<=[.!?;])\s+", paragraph):
        words = part.split()
        yield from (words[start : start + PASSAGE_WORDS] for start in range(0, len(words), PASSAGE_WORDS))
