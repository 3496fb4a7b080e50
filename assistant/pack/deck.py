"""The pack as a PowerPoint deck. Its charts and tables are PowerPoint's own, so they can be edited there."""

import io
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Inches, Pt

from assistant.pack.contents import LONGEST_TITLE, Pack, Sheet
from assistant.pack.deck_charts import add_chart
from assistant.rendering import printable
from churn_engine.wording import ReportTable

INK, MUTED, ACCENT, SUNKEN, WHITE = map(RGBColor.from_string, ("17212B", "5A6775", "0B7569", "F4F6F8", "FFFFFF"))
TITLE_ONLY = 5  # among the default template's layouts
Box = tuple[float, float, float, float]  # left, top, width and height, in inches
TOPIC, TITLE, FOOT = (0.6, 0.3, 12.1, 0.35), (0.6, 0.65, 12.1, 1.15), (0.6, 6.95, 12.1, 0.35)
BODY, BESIDE = (0.6, 1.9, 12.1, 4.9), (9.2, 1.9, 3.5, 4.9)
LINES_A_SLIDE = 7
LONGEST_TOPIC, LONGEST_CELL = 130, 60


def deck(pack: Pack) -> bytes:
    slides, file = pptx.Presentation(), io.BytesIO()
    slides.slide_width, slides.slide_height = Inches(13.333), Inches(7.5)
    slides.core_properties.title, slides.core_properties.comments = pack.title, pack.provenance
    slides.core_properties.last_modified_by = ""
    cover = _slide(slides, "", pack.title, pack.provenance, (0.6, 2.3, 12.1, 1), 44)
    _text(cover, (0.6, 3.3, 12.1, 0.8), [pack.subject], 26, ACCENT)
    _text(cover, (0.6, 4.3, 12.1, 1.5), pack.notices, 14, MUTED)
    _listing(slides, pack, "In brief", [(sheet.topic, sheet.title, sheet.source) for sheet in pack.sheets])
    for sheet in pack.sheets:
        _finding(slides, pack, sheet)
    _listing(slides, pack, "What this data could not answer", [(*pair, "") for pair in pack.missing.items()])
    slides.save(file)
    return file.getvalue()


def _listing(slides: Any, pack: Pack, title: str, lines: list[tuple[str, str, str]]) -> None:
    """Each line is a topic, its words and their evidence. The lines are shared evenly between slides."""
    count = -(-len(lines) // LINES_A_SLIDE)
    for at in range(count):
        slide = _slide(slides, pack.subject, title, pack.provenance, (0.6, 0.65, 12.1, 0.6))
        for row, line in enumerate(lines[at * len(lines) // count : (at + 1) * len(lines) // count]):
            (topic, words, evidence), top = line, 1.4 + 0.78 * row
            _text(slide, (0.6, top, 2.6, 0.75), [_short(topic, LONGEST_CELL)], 14, ACCENT)
            _text(slide, (3.2, top, 8.3, 0.75), [words], 14 if len(words) < LONGEST_TITLE else 11)
            _text(slide, (11.5, top, 1.2, 0.75), [evidence], 9, MUTED)


def _finding(slides: Any, pack: Pack, sheet: Sheet) -> None:
    size = 24 if len(sheet.title) < 110 else 20
    slide = _slide(slides, sheet.topic, sheet.title, f"Evidence {sheet.source} · {pack.provenance}", size=size)
    left, top, width, height = BODY
    width = BESIDE[0] - left - 0.3 if sheet.points else width
    if sheet.drawing:
        _text(slide, (left, top, width, 0.35), [sheet.drawing.caption], 12, MUTED)
        add_chart(slide, sheet.drawing, [*map(Inches, (left, top + 0.35, width, height - 0.35))])
    elif sheet.table:
        _text(slide, (left, top, width, 0.35), [" ".join([f"{sheet.table.title}.", *sheet.table.notes])], 12, MUTED)
        _table(slide, sheet.table, (left, top + 0.45, width, 0.38 * (len(sheet.table.rows) + 1)))
    length = sum(len(point) + 30 for point in sheet.points)
    box = BESIDE if sheet.drawing or sheet.table else BODY
    _text(slide, box, sheet.points, 16 if length < 500 else 13 if length < 850 else 10)
    slide.notes_slide.notes_text_frame.text = printable("\n".join(sheet.notes))


def _slide(slides: Any, topic: str, title: str, foot: str, box: Box = TITLE, size: int = 24) -> Any:
    slide = slides.slides.add_slide(slides.slide_layouts[TITLE_ONLY])
    shape = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = map(Inches, box)
    _write(shape.text_frame, [title], size, INK, bold=True)
    _text(slide, TOPIC, [_short(topic, LONGEST_TOPIC)] if topic else [], 13, ACCENT)
    _text(slide, FOOT, [foot], 9, MUTED)
    return slide


def _text(slide: Any, box: Box, lines: list[str], size: int, colour: RGBColor = INK) -> None:
    if lines:
        _write(slide.shapes.add_textbox(*map(Inches, box)).text_frame, lines, size, colour)


def _write(frame: Any, lines: list[str], size: int, colour: RGBColor, *, bold: bool = False) -> None:
    frame.text = "\n".join(printable(" ".join(line.split())) for line in lines)
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    for paragraph in frame.paragraphs:
        paragraph.alignment, paragraph.space_after = PP_ALIGN.LEFT, Pt(0.7 * size if lines[1:] else 0)
        for run in paragraph.runs:
            run.font.size, run.font.color.rgb, run.font.bold = Pt(size), colour, bold


def _table(slide: Any, table: ReportTable, box: Box) -> None:
    grid = slide.shapes.add_table(len(table.rows) + 1, len(table.columns), *map(Inches, box)).table
    size = 11 if table.rows[1:] else 18
    for at, row in enumerate([table.columns, *table.rows]):
        for cell, text in zip(grid.rows[at].cells, row, strict=True):
            _write(cell.text_frame, [_short(text, LONGEST_CELL)], size, INK if at else WHITE, bold=not at)
            cell.fill.solid()
            cell.fill.fore_color.rgb = SUNKEN if at else ACCENT


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
