"""Evidence in words, and as tables for people to read."""

from collections.abc import Sequence

from churn_engine.wording import ReportTable
from churn_engine.workspace.manifest import Manifest
from tools.evidence import Evidence, Finding
from tools.turns import Answer

# A single row with more columns than this reads better down the page.
WIDE = 6


def evidence_text(evidence: Sequence[Evidence], assumptions: Sequence[str] = ()) -> str:
    """The plain rendering: what the tools found, then how they took the question."""
    summaries = dict.fromkeys(item.summary for item in evidence if item.summary)
    return "\n\n".join([*summaries, small_print(evidence, assumptions)]).strip()


def small_print(evidence: Sequence[Evidence], assumptions: Sequence[str] = ()) -> str:
    understood = "; ".join(dict.fromkeys(item.understood.rstrip(".") for item in evidence if item.understood))
    notes = dict.fromkeys(note for item in evidence if item.summary or not item.detail for note in item.notes)
    return " ".join([*([f"Understood as: {understood}."] if understood else []), *assumptions, *notes])


def readable(finding: Finding, manifest: Manifest) -> ReportTable:
    """A finding's table as text, under plain headings."""
    titles = {column.name: column.title for column in manifest.columns}
    headings = [titles.get(name, name.replace("_", " ")) for name in finding.columns]
    rows = finding.shown_rows()
    if len(rows) == 1 and len(headings) > WIDE:
        headings, rows = ["", "value"], [[*pair] for pair in zip(headings, rows[0], strict=True)]
    cut = finding.total_rows is not None and finding.total_rows > len(finding.rows)
    notes = [f"Showing {len(finding.rows):,} of {finding.total_rows:,} rows."] if cut else []
    return ReportTable(title=finding.title, columns=headings, rows=rows, notes=notes)


def terminal_text(answer: Answer, manifest: Manifest) -> str:
    tables = [readable(item, manifest) for item in answer.evidence if item.rows and not item.detail]
    suggestions = "\n".join(f"Try: {suggestion}" for suggestion in answer.suggestions)
    return printable("\n\n".join(filter(None, [answer.text, *map(aligned, tables), suggestions])))


def printable(text: str) -> str:
    """A cell must not be able to steer the terminal."""
    return "".join(character for character in text if character.isprintable() or character == "\n")


def aligned(table: ReportTable) -> str:
    """A table in columns of plain text."""
    lines = [table.columns, *([" ".join(cell.split()) for cell in row] for row in table.shown_rows())]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    body = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join([table.title, *body, *table.notes])
