"""Tags, and rules that rewrite runs of them. Every stage after tagging works on these, not on words."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from assistant.planner.language.words import trait_words
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Filter


@dataclass(frozen=True)
class Sense:
    """A column that some words may mean or, with `values`, some of its values."""

    column: ProfiledColumn
    values: tuple[Scalar, ...] = ()
    score: float = 1
    plain: bool = False  # an everyday word, such as "high", which means this value only beside its column


@dataclass(frozen=True)
class Tag:
    """Tokens `start` to `end` of a question. The word lists name the kinds, and rules make further ones."""

    kind: str
    start: int
    end: int
    text: str
    value: str = ""
    senses: tuple[Sense, ...] = ()
    numbers: tuple[float, ...] = ()
    unit: str = ""
    where: Filter = ()
    weak: str = ""  # the kind that a term falls back to when nothing uses it
    notes: tuple[str, ...] = ()  # assumptions made on the way
    words: tuple[str, ...] = ()

    def says(self, trait: str) -> bool:
        """Whether one of its words has a trait that the word lists name."""
        listed, endings = trait_words(trait)
        return any(word in listed or word.endswith(endings) for word in self.words)


class Unclear(Exception):
    """The question needs a question back. Each of `choices` may replace the words of `tag`."""

    def __init__(self, text: str, tag: Tag | None = None, choices: Iterable[str] = ()) -> None:
        super().__init__(text)
        self.tag, self.choices = tag, tuple(choices)


Tags = list[Tag]


def merged(kind: str, parts: Sequence[Tag], note: str = "", **fields: Any) -> Tag:
    """One tag in the place of several."""
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    notes = (*(note for part in parts for note in part.notes), *filter(None, [note]))
    words = tuple(word for part in parts for word in part.words)
    return Tag(kind, start, end, " ".join(part.text for part in parts), notes=notes, words=words, **fields)


def cut_after(tags: Tags, *kinds: str) -> list[Tags]:
    """The tags in runs, each ending with a tag of one of these kinds or with the last."""
    runs: list[Tags] = [[]]
    for tag in tags:
        runs[-1].append(tag)
        if tag.kind in kinds:
            runs.append([])
    return [run for run in runs if run]


def of_kind(tags: Iterable[Tag], *kinds: str) -> Tags:
    return [tag for tag in tags if tag.kind in kinds]


def first(tags: Iterable[Tag], *kinds: str) -> Tag | None:
    return next((tag for tag in tags if tag.kind in kinds), None)


def without(tags: Iterable[Tag], *kinds: str) -> Tags:
    return [tag for tag in tags if tag.kind not in kinds]


def swapped(tags: Tags, old: Sequence[Tag], *new: Tag) -> Tags:
    """The tags with `new` where the first of `old` was, and without the others of `old`."""
    return [item for tag in tags for item in (new if tag is old[0] else () if tag in old else (tag,))]


def beside(tags: Tags, tag: Tag, step: int, skip: Sequence[str] = ()) -> Tag:
    """The next tag in one direction that is of no kind in `skip`. Beyond the ends there is a full stop."""
    at = tags.index(tag) + step if tag.end > tag.start else -1
    while 0 <= at < len(tags) and tags[at].kind in skip:
        at += step
    return tags[at] if 0 <= at < len(tags) else Tag("stop", tag.end, tag.end, "")


def rewrite(tags: Tags, pattern: str, action: Callable[[Tags], Tags | None]) -> Tags:
    """Replaces each run that fits a regular expression over kinds by what `action` makes of it, unless that is None."""
    text, compiled = "".join(_letter(tag.kind) for tag in tags), _compiled(pattern)
    result, at = [], 0
    while at < len(tags):
        match = compiled.match(text, at)
        made = action(tags[at : match.end()]) if match else None
        result += tags[at : at + 1] if made is None else made
        at = match.end() if match and made is not None else at + 1
    return result


@cache
def _letter(kind: str) -> str:
    return chr(0x10000 + int.from_bytes(kind.encode()) % 999_983)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"[a-z]+", lambda kind: _letter(kind[0]), pattern), re.VERBOSE)
