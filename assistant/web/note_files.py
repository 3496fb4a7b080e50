"""A note as Markdown, and that Markdown as a Word file."""

import io
import re
from itertools import pairwise
from typing import Any

import jinja2
from markdown_it import MarkdownIt

from assistant.web.display import moment
from churn_engine.wording import escaped


def _as_text(value: object) -> str:
    """No line of a person's text may start a list or code, or turn the line above it into a heading."""
    return re.sub(
        r"^[ \t]*([-+=]?)", lambda match: match[1] and f"\\{match[1]}", escaped(str(value)), flags=re.MULTILINE
    )


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("prompts", "."), finalize=_as_text, trim_blocks=True, undefined=jinja2.StrictUndefined
)
_templates.filters["moment"] = moment


def note_markdown(**values: Any) -> str:
    return _templates.get_template("review_note.md").render(values) + "\n"


def as_word(markdown: str) -> bytes:
    import docx  # here, so that the app starts sooner
    from docx.shared import Pt

    document, buffer = docx.Document(), io.BytesIO()
    body, about = document.styles["Normal"].font, document.core_properties
    body.name, body.size = "Calibri", Pt(10.5)
    about.author = about.comments = ""  # both name python-docx
    for opening, content in pairwise(MarkdownIt("zero").enable(["heading", "escape"]).parse(markdown)):
        if content.children:
            text = "".join(part.content for part in content.children)
            document.add_paragraph(text, f"Heading {opening.tag[1]}" if opening.type == "heading_open" else None)
    document.save(buffer)
    return buffer.getvalue()
