"""What a pack says, whichever form it takes."""

from dataclasses import dataclass
from typing import Self

from assistant.assistant import SIMULATED
from assistant.pack.drawing import Drawing, drawing
from assistant.pack.pins import Pin
from assistant.rendering import readable
from churn_engine.errors import UserError
from churn_engine.wording import BULLET, ReportTable, capitalised
from churn_engine.workspace.manifest import Manifest
from tools.audit.replay import rerun
from tools.evidence import Evidence
from tools.story.chapters import SENTENCE_END, Chapter, Topic, chapter
from tools.story.topics import Story
from tools.view import View

TABLE_ROWS, TABLE_COLUMNS = 10, 7
LONGEST_TITLE = 220


@dataclass(frozen=True)
class Sheet:
    """A slide, or a section of the page: one finding, with its chart or else its table."""

    topic: str
    title: str
    points: list[str]
    drawing: Drawing | None
    table: ReportTable | None
    notes: list[str]
    evidence: list[Evidence]

    @classmethod
    def of(cls, found: Chapter, manifest: Manifest) -> Self:
        evidence = [item for item in found.evidence if isinstance(item, Evidence)]
        picture, points = found.picture, _points(found)
        length = found.topic.title_sentences
        while length and len(" ".join(points[:length])) > LONGEST_TITLE:
            length -= 1
        title, points = " ".join(points[:length]) or picture.title, points[length:]
        drawn = drawing(picture, manifest)
        table = _cut(readable(picture, manifest), picture.row_count) if picture.rows and not drawn else None
        ids = {getattr(picture, "evidence_id", ""), *(item.evidence_id for item in evidence if item.summary)}
        quoted = [item for item in evidence if item.evidence_id in ids]
        understood = [f"Understood as: {item.understood}." for item in quoted if item.understood]
        notes = dict.fromkeys([*understood, *(note for item in quoted for note in item.notes)])
        return cls(found.topic.title, title, points, drawn, table, [*notes], quoted)

    @property
    def source(self) -> str:
        return ", ".join(item.evidence_id for item in self.evidence)


@dataclass(frozen=True)
class Pack:
    subject: str
    about: dict[str, str]
    notices: list[str]
    sheets: list[Sheet]
    missing: dict[str, str]  # a topic or a pinned question -> why this data cannot answer it

    title = "Retention pack"

    @classmethod
    def of(cls, story: Story, pinned: list[Pin], answer_id: str) -> Self:
        view = story.view
        found = [*(chapter(view, topic) for topic in story.topics()), *(_again(view, pin) for pin in pinned)]
        whose = f"{view.caller.book}’s clients" if view.caller.book else "All clients"
        return cls(
            subject=whose + (f", {story.period.words}" if story.period else ""),
            about={**view.manifest.provenance, "log entry": answer_id},
            notices=[*story.notes, *([SIMULATED] if view.manifest.settings.simulation else []), "Advisory only."],
            sheets=[Sheet.of(part, view.manifest) for part in found if part.evidence],
            missing={part.topic.title: part.problem for part in found if not part.evidence},
        )

    @property
    def provenance(self) -> str:
        return " · ".join(f"{capitalised(name)}: {value}" for name, value in self.about.items())


def _again(view: View, pinned: Pin) -> Chapter:
    """All of an answer or none of it, since a part could mislead."""
    topic = Topic(f"Pinned: {pinned.question}", ())
    try:
        return Chapter(topic, [item for call in pinned.calls for item in rerun(view, call, pinned.release)])
    except UserError as error:
        return Chapter(topic, [], str(error))


def _points(found: Chapter) -> list[str]:
    """Each sentence and each line of a list. Of a topic's calls the first speaks; a pinned answer is whole."""
    summaries = [found.summary] if found.topic.calls else dict.fromkeys(item.summary for item in found.evidence)
    lines = [line for summary in summaries for line in summary.splitlines()]
    parts = ([line.removeprefix(BULLET)] if line.startswith(BULLET) else SENTENCE_END.split(line) for line in lines)
    return [part for line in parts for part in line if part]


def _cut(table: ReportTable, total: int) -> ReportTable:
    rows = [row[:TABLE_COLUMNS] for row in table.rows[:TABLE_ROWS]]
    count = max(total, len(table.rows))
    notes = [f"The first {len(rows)} of {count:,} rows."] if count > len(rows) else []
    if table.columns[TABLE_COLUMNS:]:
        notes.append(f"The first {TABLE_COLUMNS} of {len(table.columns)} columns.")
    return ReportTable(title=table.title, columns=table.columns[:TABLE_COLUMNS], rows=rows, notes=notes)
