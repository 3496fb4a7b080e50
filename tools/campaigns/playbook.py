"""The playbook among the bank's documents, and the play that fits a reason."""

import re
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from pathlib import PurePosixPath
from typing import Self

from churn_engine.data.vocabulary import words
from churn_engine.errors import UserError
from tools.access.passages import Passage, passages
from tools.view import View

TEMPLATE = files("prompts") / "playbook.md"
LABEL = re.compile(r"\b(When|Do|Say):\s*")
STEM = 6
PLAIN_WORDS = {
    *("a", "an", "the", "of", "to", "in", "on", "for", "or", "and", "with", "is", "has", "not", "no", "as", "by"),
    *("being", "having", "number", "total", "client", "custom", "member", "other", "whole", "held", "month"),
}


def stems(text: str) -> frozenset[str]:
    return frozenset(re.sub("^in(?=activ)|(?<=...)s$", "", word)[:STEM] for word in words(text)) - PLAIN_WORDS


@dataclass(frozen=True)
class Play:
    name: str
    cues: tuple[frozenset[str], ...]  # a reason fits if it has all the words of one
    do: str
    say: str

    @classmethod
    def of(cls, heading: str, text: str) -> Self:
        """A section without a `When:` line goes by the words of its heading."""
        opening, *rest = LABEL.split(text)
        parts = {label: body.strip() for label, body in zip(rest[::2], rest[1::2], strict=True)}
        phrases = re.split("[,;]", parts["When"]) if "When" in parts else heading.split()
        do = parts.get("Do") or opening.strip()
        return cls(heading, tuple(filter(None, map(stems, phrases))), do, parts.get("Say", ""))


@dataclass(frozen=True)
class Playbook:
    documents: list[str]
    plays: list[Play]

    @classmethod
    def of(cls, view: View) -> Self:
        """The bank's documents with "playbook" in their name, or else the template."""
        books = {name: key for name, key in view.documents.items() if "playbook" in PurePosixPath(name).stem.casefold()}
        texts = {name: view.content(key) for name, key in books.items()} or {TEMPLATE.name: TEMPLATE.read_bytes()}
        found = (passage for name, text in texts.items() for passage in _passages(name, text))
        sections = groupby(found, lambda passage: passage.place)
        return cls(list(books), [Play.of(place, " ".join(part.text for part in parts)) for place, parts in sections])

    @property
    def note(self) -> str:
        if not self.documents:
            return (
                "The plays are from a template. Put the bank's own playbook.md in the documents folder to replace it."
            )
        return f"The plays are quoted from {', '.join(self.documents)}."

    def play_for(self, subject: str) -> Play | None:
        """The play with the longest cue that fits, and among equals the first."""
        subject_stems = stems(subject)
        fits = [(len(cue), play) for play in self.plays for cue in play.cues if cue <= subject_stems]
        return max(fits, key=lambda fit: fit[0])[1] if fits else None


def _passages(name: str, content: bytes) -> list[Passage]:
    try:
        return passages(name, content)
    except Exception as error:  # the PDF and Word libraries raise many kinds
        raise UserError(f"The playbook {name} could not be read. Mend it, or take it out of the documents.") from error
