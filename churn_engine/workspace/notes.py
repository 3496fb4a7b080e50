"""Review notes. A note is its entries in the log: a draft, then edits, submissions and decisions."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

from churn_engine.errors import UserError
from churn_engine.schema import Strict
from churn_engine.wording import ReportTable
from churn_engine.workspace.records import Entry, Records

Step = Literal["submitted", "approved", "returned"]
MAX_TEXT_LENGTH = 10_000


class Fact(ReportTable):
    """What the engine said, and the table behind it."""

    text: str
    evidence_id: str


class NoteDraft(Strict):
    """What never changes in a note."""

    title: str
    client_ids: list[str]
    answer_id: str
    provenance: dict[str, str]
    facts: list[Fact]
    limits: list[str]


@dataclass(frozen=True)
class Version:
    number: int
    user: str
    texts: list[str]  # one for each fact
    judgement: str

    @property
    def parts(self) -> list[str]:
        return [*self.texts, self.judgement]


class Overtaken(UserError):
    """Someone has saved a version since the one that was on screen."""


@dataclass(frozen=True)
class Note:
    entries: list[Entry]

    @property
    def id(self) -> str:
        return self.entries[0].subject

    @cached_property
    def draft(self) -> NoteDraft:
        return NoteDraft.model_validate(self.entries[0].data["draft"])

    @cached_property
    def versions(self) -> list[Version]:
        written = [(entry.user, data) for entry in self.entries if "texts" in (data := entry.data)]
        return [Version(data["version"], user, data["texts"], data["judgement"]) for user, data in written]

    @cached_property
    def standing(self) -> list[Entry]:
        """The entries that were not taken back."""
        undone = {entry.data.get("undoes") for entry in self.entries}
        return [entry for entry in self.entries if entry.position not in undone and "undoes" not in entry.data]

    @property
    def status(self) -> str:
        action: str = self.standing[-1].data["action"]
        return "draft" if action in ("drafted", "edited") else action

    @property
    def approval_voided(self) -> bool:
        return self.status != "approved" and any(entry.data["action"] == "approved" for entry in self.standing)

    @property
    def authors(self) -> set[str]:
        return {entry.user for entry in self.standing if entry.data["action"] not in ("approved", "returned")}

    def discardable_by(self, user: str) -> bool:
        """A note that was once approved stays on the list."""
        return self.status in ("draft", "returned") and user in self.authors and not self.approval_voided

    def undoable_by(self, user: str) -> Entry | None:
        """A submission, a decision or a discarding can be taken back by whoever made it, until something follows it."""
        last = self.standing[-1]
        return last if last.user == user and self.status != "draft" else None

    def is_out_of_date(self, current_run: str) -> bool:
        return self.draft.provenance["run"] != current_run


def all_notes(records: Records, until: int | None = None) -> list[Note]:
    return notes_in(records.entries("note", until=until))


def notes_in(entries: Iterable[Entry]) -> list[Note]:
    """The most recently changed first. One with a damaged entry is left to the audit log, which shows the damage."""
    by_note = groupby(sorted(entries, key=attrgetter("subject")), attrgetter("subject"))
    notes = (Note([*group]) for _, group in by_note)
    sound = (note for note in notes if all(entry.is_sound for entry in note.entries))
    return sorted(sound, key=lambda note: -note.entries[-1].position)


def read_note(records: Records, note_id: str) -> Note:
    entries = records.entries("note", subject=note_id)
    if not entries:
        raise UserError(f"There is no note {note_id}.")
    if damaged := next((entry for entry in entries if not entry.is_sound), None):
        raise damaged.damaged()  # or else forged text could be shown, and exported, as approved
    return Note(entries)


def start_note(records: Records, user: str, draft: NoteDraft, judgement: str = "") -> str:
    note_id = f"N{uuid.uuid4().hex[:9]}"
    first = _version("drafted", 1, [fact.text for fact in draft.facts], judgement)
    records.append("note", note_id, user, first | {"draft": draft.model_dump(mode="json")})
    return note_id


def edit_note(records: Records, user: str, note_id: str, seen: int, texts: list[str], judgement: str) -> int:
    """Saves a new version, unless nothing changed, and returns the latest's number. `seen` is the one edited."""
    with records.transaction():
        latest = _as_seen(records, note_id, seen).versions[-1]
        if len(texts) != len(latest.texts):
            raise UserError("The edit does not fit this note. Open the note again.")
        edit = _version("edited", seen + 1, texts, judgement)
        if (edit["texts"], edit["judgement"]) == (latest.texts, latest.judgement):
            return seen
        records.append("note", note_id, user, edit)
        return seen + 1


def move_note(records: Records, user: str, note_id: str, seen: int, step: Step, comment: str, run: str) -> None:
    """Submits, approves or returns the version `seen`. `run` is the current run."""
    with records.transaction():
        note, comment = _as_seen(records, note_id, seen), cleaned(comment)
        if note.is_out_of_date(run) and step != "returned":
            raise UserError(f"This note is out of date, since {run} is now current. Draft it again.")
        if problem := _submission_problem(note) if step == "submitted" else _decision_problem(note, user):
            raise UserError(problem)
        if step == "returned" and not comment:
            raise UserError("Say in the comment why the note is returned.")
        records.append("note", note_id, user, {"action": step, "version": seen, "comment": comment})


def discard_notes(records: Records, user: str, note_ids: Iterable[str]) -> None:
    """All of them or none. They leave the list, and stay in the log."""
    with records.transaction():
        for note in (read_note(records, note_id) for note_id in note_ids):
            if not note.discardable_by(user):
                raise UserError("Only its authors can discard a note, while it is a draft that was never approved.")
            records.append("note", note.id, user, {"action": "discarded", "version": note.versions[-1].number})


def undo_step(records: Records, user: str, note_id: str, position: int) -> None:
    with records.transaction():
        note = read_note(records, note_id)
        step = note.undoable_by(user)
        if step is None or step.position != position:
            raise UserError("That step can no longer be undone, as the note has moved on. Open it again.")
        comment = f"It is no longer {note.status}."
        undoing = {"action": "undone", "undoes": position, "version": step.data["version"], "comment": comment}
        records.append("note", note_id, user, undoing)


def _submission_problem(note: Note) -> str | None:
    if note.status not in ("draft", "returned"):
        return f"This note is already {note.status}."
    return None if note.versions[-1].judgement else "Write your judgement before you submit the note."


def _decision_problem(note: Note, user: str) -> str | None:
    if note.status != "submitted":
        return "Only a submitted note can be approved or returned."
    return "You worked on this note, so someone else must decide on it." if user in note.authors else None


def _as_seen(records: Records, note_id: str, seen: int) -> Note:
    note = read_note(records, note_id)
    if (latest := note.versions[-1]).number != seen:
        raise Overtaken(f"{latest.user} has saved version {latest.number} since you opened this note.")
    return note


def _version(action: str, number: int, texts: list[str], judgement: str) -> dict[str, Any]:
    return {"action": action, "version": number, "texts": [*map(cleaned, texts)], "judgement": cleaned(judgement)}


def cleaned(text: str) -> str:
    """Without control characters, which a Word file cannot hold."""
    if len(text) > MAX_TEXT_LENGTH:
        raise UserError(f"A part of a note can have {MAX_TEXT_LENGTH:,} characters. Shorten it.")
    return "".join(character for character in text if character >= " " or character in "\n\t").strip()
