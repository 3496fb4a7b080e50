"""A client in the bank's documents, and in the copies of them that the records keep."""

import html
import io
import re
import zipfile

import chardet

from churn_engine.data.sources.delimited import ENCODINGS
from churn_engine.workspace.erasure.person import Person
from churn_engine.workspace.records import WITHDRAWN

MAX_UNPACKED_BYTES = 200 * 2**20


def without(content: bytes, person: Person) -> bytes:
    """Text loses the client's id and names. A PDF or Word file cannot be edited, so it goes whole."""
    if (text := _packed_text(content)) is not None:
        return content if person.blanked(text, is_free=False) == text else WITHDRAWN
    detected = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]
    encoding = "utf-8" if detected in (None, "ascii") else str(detected)
    text = content.decode(encoding, "replace")
    left = person.blanked(text, is_free=False)
    return content if left == text else left.encode(encoding, "replace")


def is_unreadable(content: bytes) -> bool:
    """A scan, or a locked or damaged file: it could name anyone, and no answer can have quoted it."""
    text = _packed_text(content, with_properties=False)
    return text is not None and not text.strip()


def _packed_text(content: bytes, *, with_properties: bool = True) -> str | None:
    """All the words of a PDF or Word file, and None for plain text."""
    try:
        if b"%PDF-" in content[:1024]:
            return _pdf_text(content, with_properties)
        return _word_text(content) if content.startswith(b"PK\3\4") else None
    except Exception:  # the libraries raise many kinds
        return ""


def _pdf_text(content: bytes, with_properties: bool) -> str:
    from pypdf import PdfReader

    pdf = PdfReader(io.BytesIO(content))
    texts = [page.extract_text() for page in pdf.pages]
    if with_properties:
        notes = [note.get_object() for page in pdf.pages for note in page.get("/Annots", ())]
        texts += [note[key] for note in notes for key in ("/Contents", "/V") if key in note]
        texts += (pdf.metadata or {}).values()
    return "\n".join(map(str, texts))


def _word_text(content: bytes) -> str:
    """With headers, comments and tracked deletions. Word may cut a name into several runs."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            return ""
        xml = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
    spaced = re.sub(r"</w:p>|<w:(?:tab|br)\b[^>]*>|<(?!/?w:)[^>]*>", "\n", xml.decode(errors="replace"))
    return html.unescape(re.sub("<[^>]*>", "", spaced))
