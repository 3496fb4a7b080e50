"""A client in the bank's documents, and in the copies of them that the records keep."""

import html
import io
import re
import zipfile
from typing import NamedTuple

import chardet

from churn_engine.data.sources.delimited import ENCODINGS
from churn_engine.workspace.erasure.person import Person
from churn_engine.workspace.records import WITHDRAWN

MAX_UNPACKED_BYTES = 200 * 2**20


class _Words(NamedTuple):
    """Of a PDF or Word file. Both are empty if any of it cannot be read."""

    on_pages: str = ""
    anywhere: str = ""


def without(content: bytes, person: Person) -> bytes:
    """Text loses the client's id and names. A PDF or Word file cannot be edited, so it goes whole."""
    if words := _packed_words(content):
        return content if person.blanked(words.anywhere, is_free=False) == words.anywhere else WITHDRAWN
    detected = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    is_wide = detected.lower().startswith("utf-16")
    errors = "replace" if is_wide else "surrogateescape"
    # One pasted byte makes a file in UTF-8 look like cp1252.
    for encoding in [detected] if is_wide else ["utf-8", detected]:
        text = content.decode(encoding, errors)
        if (left := person.blanked(text, is_free=False)) != text:
            content = left.encode(encoding, errors)
    return content


def is_unreadable(content: bytes) -> bool:
    """A scan, or a locked or damaged file: it could name anyone."""
    words = _packed_words(content)
    return words is not None and not words.on_pages.strip()


def _packed_words(content: bytes) -> _Words | None:
    """None for plain text."""
    try:
        if b"%PDF-" in content[:1024]:
            return _pdf_words(content)
        return _word_words(content) if content.startswith(b"PK\3\4") else None
    except Exception:  # the libraries raise many kinds
        return _Words()


def _pdf_words(content: bytes) -> _Words:
    from pypdf import PdfReader

    pdf = PdfReader(io.BytesIO(content))
    pages = "\n".join(page.extract_text() for page in pdf.pages)
    notes = [note.get_object() for page in pdf.pages for note in page.get("/Annots", ())]
    texts = [note[key] for note in notes if isinstance(note, dict) for key in ("/Contents", "/V") if key in note]
    return _Words(pages, "\n".join(map(str, [pages, *texts, *(pdf.metadata or {}).values()])))


def _word_words(content: bytes) -> _Words:
    """With headers, comments and tracked deletions. Word may cut a name into several runs."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            return _Words()
        xml = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
    tagged = xml.decode(errors="replace")
    spaced = re.sub(r"</w:p>|<w:(?:tab|br)\b[^>]*>|<(?!/?w:)[^>]*>", "\n", tagged)
    return _Words("".join(re.findall(r">([^<>]*)</w:t>", tagged)), html.unescape(re.sub("<[^>]*>", "", spaced)))
