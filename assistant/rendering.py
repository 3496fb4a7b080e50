"""Evidence in words, and as tables for people to read."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

from churn_engine.wording import ReportTable, capitalised, sentences
from churn_engine.workspace.manifest import Manifest
from tools.access.turns import Answer, Piece, Turn
from tools.evidence import Evidence, Finding

# A single row with more columns than this reads better down the page.
WIDE = 6
UNDERSTOOD, NOTES = "Understood as:", "Notes:"
FROM_TOOLS = "From the tools:"
BYLINE = "Worded by the language model. Only its figures and quotations are checked."


def evidence_text(evidence: Sequence[Evidence], assumptions: Sequence[str] = ()) -> str:
    """The plain rendering: what the tools found, then how they took the question, then their method."""
    summaries = dict.fromkeys(item.summary for item in evidence if item.summary)
    return "\n\n".join([*summaries, small_print(evidence, assumptions)]).strip()


def small_print(evidence: Sequence[Evidence], assumptions: Sequence[str] = ()) -> str:
    understood = "; ".join(dict.fromkeys(item.understood.rstrip(".") for item in evidence if item.understood))
    notes = " ".join(dict.fromkeys(note for item in evidence if item.summary or not item.detail for note in item.notes))
    reading = sentences(f"{UNDERSTOOD} {understood}." if understood else "", *assumptions)
    return "\n".join(filter(None, [reading, f"{NOTES} {notes}" if notes else ""]))


def prose_text(prose: Sequence[Piece], signed: bool) -> str:
    """A model's words, with a line of footnotes for each table. Marks are letters, so none reads as a figure."""
    marks: dict[tuple[str, str], str] = {}
    text = ""
    for piece in prose:
        text += piece.text
        if piece.cell and any(map(str.isdigit, piece.text)):
            rounds, letter = divmod(len(marks), len(ascii_lowercase))
            text += " " + marks.setdefault((piece.scope, piece.source), f"[{ascii_lowercase[letter] * (rounds + 1)}]")
    by_table: dict[str, list[str]] = {}
    for (scope, source), mark in marks.items():
        by_table.setdefault(scope, []).append(f"{mark} {source}")
    footnotes = [f"{capitalised(scope)}: {'; '.join(cells)}." for scope, cells in by_table.items()]
    return "\n".join([text, "", BYLINE, *footnotes]) if signed else text


def after_prose(turn: Turn) -> str:
    """The part of an answer's text that is the engine's own."""
    return turn.text.removeprefix(prose_text(turn.prose, bool(turn.evidence))) if turn.prose else turn.text


class Layers(NamedTuple):
    """An answer's text in the order in which it is read. The notes go under the fold."""

    lead: list[str]
    understood: list[str]
    notes: list[str]


def layers(text: str) -> Layers:
    found = Layers([], [], [])
    for paragraph in filter(None, map(str.strip, re.split(f"\n\n|\n(?={NOTES})", text))):
        if paragraph.startswith(NOTES):
            found.notes.append(paragraph)
        else:
            (found.understood if paragraph.startswith(UNDERSTOOD) else found.lead).append(paragraph)
    return found


def headings(table: ReportTable, manifest: Manifest) -> list[str]:
    titles = {column.name: column.title for column in manifest.columns}
    return [capitalised(titles.get(name, name.replace("_", " "))) for name in table.columns]


def readable(finding: Finding, manifest: Manifest) -> ReportTable:
    """A finding's table as text, under plain headings."""
    titles, rows = headings(finding, manifest), finding.formatted_rows()
    if len(rows) == 1 and len(titles) > WIDE:
        titles, rows = ["", "Value"], [[*pair] for pair in zip(titles, rows[0], strict=True)]
    cut = finding.total_rows is not None and finding.total_rows > len(finding.rows)
    notes = [f"Showing {len(finding.rows):,} of {finding.total_rows:,} rows."] if cut else []
    return ReportTable(title=finding.title, columns=titles, rows=rows, notes=notes)


def terminal_text(answer: Answer, manifest: Manifest) -> str:
    """A terminal has no fold, so the small print follows the tables."""
    lead, understood, notes = layers(answer.text)
    tables = [aligned(readable(item, manifest)) for item in answer.evidence if item.rows and not item.detail]
    suggestions = "\n".join(f"Try: {suggestion}" for suggestion in answer.suggestions)
    return printable("\n\n".join(filter(None, [*lead, *tables, *understood, *notes, suggestions])))


def printable(text: str) -> str:
    """A cell must not be able to steer the terminal."""
    spaced = re.sub(r"[^\S\n]", " ", text)  # or the words around a tab or a hard space would run together
    return "".join(character for character in spaced if character.isprintable() or character == "\n")


def aligned(table: ReportTable) -> str:
    """A table in columns of plain text."""
    lines = [table.columns, *([" ".join(cell.split()) for cell in row] for row in table.formatted_rows())]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    body = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join([table.title, *body, *table.notes])
