"""A question with its mentions marked: what linking makes, and all that the reader sees."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from assistant.planner.tokens import Token
from churn_engine.schema import Scalar

# Number, category, flag and date columns; a value; a period; a client's id; an answer's id or a user; a number.
Kind = Literal["N", "C", "F", "D", "V", "P", "I", "A", "NUMBER"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Sense:
    """A column that some words may mean, or with `values` some of its values."""

    column: str
    values: tuple[Scalar, ...] = ()
    family: bool = False  # it is meant together with its rivals, as by "demographics"


@dataclass(frozen=True)
class Mention:
    """Equal mentions are one to the reader. `senses` has the rivals that fit equally well."""

    kind: Kind
    senses: tuple[Sense, ...] = ()
    text: str = ""  # an id, a name or a period
    number: float = 0
    unit: str = ""
    scale: float = 1


@dataclass(frozen=True)
class Span:
    """A stretch of the question: the words that the reader is shown for it, and what it mentions, if anything.

    A weak link rests on a synonym, a part of a name or an everyday word, so the reader may well pass over it.
    """

    words: str
    start: int = 0
    end: int = 0
    mention: Mention | None = None
    weak: bool = False


@dataclass(frozen=True)
class Marked:
    text: str
    spans: tuple[Span, ...]

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(dict.fromkeys(span.mention for span in self.spans if span.mention))

    def span_of(self, mention: Mention) -> Span:
        return min((span for span in self.spans if span.mention == mention), key=lambda span: span.weak)

    def typed(self, span: Span) -> str:
        return self.text[span.start : span.end]


def plain_spans(tokens: Iterable[Token]) -> list[Span]:
    """A span for each token, where only the numbers are mentions."""
    return [_plain_span(token) for token in tokens]


def _plain_span(token: Token) -> Span:
    if token.number is None:
        return Span(token.word, token.start, token.end)
    mention = Mention("NUMBER", number=token.number, unit=token.unit, scale=token.scale)
    # The digits of a large amount tell the reader nothing, and would lengthen what it reads.
    words = "5000" if token.number >= 2200 else token.word
    return Span(words, token.start, token.end, mention, weak=token.word in ("one", "first", "second"))
