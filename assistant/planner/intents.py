"""Which tool a question is for, by the cues in `prompts/planner/intents.yaml`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from assistant.planner.language.tagging import Question
from assistant.planner.language.tags import Tag, Tags
from assistant.planner.language.terms import is_label, is_own, is_value, likeliest
from assistant.planner.language.words import Phrase, expanded, stem, word_file

Span = tuple[int, int]
QUERY = "query_clients"
BOUNDARIES = ("stop", "comma", "and")


@dataclass(frozen=True)
class Intent:
    """`spans` are the tokens that its cues account for."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    spans: tuple[Span, ...] = ()

    def covers(self, tag: Tag) -> bool:
        return all(any(start <= at < end for start, end in self.spans) for at in range(tag.start, tag.end))


@dataclass(frozen=True)
class Part:
    """One of the phrases must occur, or with `forbidden`, none."""

    phrases: dict[str, list[Phrase]]  # by first symbol
    forbidden: bool


Cue = tuple[Part, ...]


class Symbols:
    """Where each stem, kind of tag and class of words occurs in some part of a question."""

    def __init__(self, question: Question, tags: Tags, facts: Iterable[str]) -> None:
        self._spans: dict[str, list[Span]] = defaultdict(list, {fact: [(0, 0)] for fact in facts})
        # A table's own words are no cues on their own: "policy" may be a column.
        self._own = {at for tag in tags if _is_own(tag) for at in range(tag.start, tag.end)}
        self._spans["^"] = [(at, at) for at in _openings(question, tags)]
        for tag in tags:
            for name in _tag_symbols(tag):
                self._spans[name].append((tag.start, tag.end))
            for at in range(tag.start, tag.end) if tag.kind != "client" else ():
                for symbol in (stem(question.tokens[at].word), f"'{question.tokens[at].word}"):
                    self._spans[symbol].append((at, at + 1))
        for name, part in _classes().items():
            if spans := [span for span, _ in self._found(part)]:
                self._spans[name] = spans

    def fitting(self, cues: Iterable[Cue]) -> list[Span] | None:
        """The words of those cues that fit, or None if none does."""
        lacks = self._spans.keys().isdisjoint  # most cues fail at once, for want of any of their first words
        begun = [cue for cue in cues if cue[0].forbidden or not lacks(cue[0].phrases.keys())]
        fits = [cue for cue in begun if all(any(self._found(part)) != part.forbidden for part in cue)]
        parts = [part for cue in fits for part in cue if not part.forbidden]
        return [span for part in parts for span, worded in self._found(part) if worded] if fits else None

    def _has_all(self, phrase: Phrase) -> bool:
        return all(map(self._spans.__contains__, phrase))

    def _found(self, part: Part) -> Iterator[tuple[Span, bool]]:
        for symbol in part.phrases.keys() & self._spans.keys():
            for phrase in filter(self._has_all, part.phrases[symbol]):
                spans = self._spans[symbol]
                for following in phrase[1:]:
                    spans = [(a, d) for a, b in spans for c, d in self._spans[following] if b == c]
                for start, end in spans:
                    worded = all(not word.isupper() or word in _class_names() for word in phrase)
                    masked = worded and end - start == 1 and start in self._own
                    if not masked:
                        yield (start, end), worded


def intent_of(symbols: Symbols) -> Intent:
    for name, arguments, cues in _rules():
        if (spans := symbols.fitting(cues)) is not None:
            return with_options(Intent(name, arguments, tuple(spans)), symbols)
    return Intent(QUERY)


def with_options(intent: Intent, symbols: Symbols) -> Intent:
    for option, cues in _options(intent.name):
        if option.keys().isdisjoint(intent.arguments) and (more := symbols.fitting(cues)) is not None:
            intent = Intent(intent.name, intent.arguments | option, (*intent.spans, *more))
    return intent


@cache
def cue_words() -> frozenset[str]:
    """Every word of the cues, so that typos in them can be corrected."""
    file = word_file("intents")
    text = " ".join([*file["words"].values(), *(cue for rule in file["rules"] for cue in rule["cues"])])
    return frozenset(filter(str.islower, "".join(c if c.isalpha() else " " for c in text).split()))


@cache
def ruled_tools() -> frozenset[str]:
    return frozenset(name for name, _, _ in _rules())


def _is_own(tag: Tag) -> bool:
    return not tag.weak and likeliest(tag, is_own) and tag.value == "own"


def _tag_symbols(tag: Tag) -> Iterator[str]:
    yield "AMOUNT" if tag.kind == "number" else "STAT" if tag.kind == "rate" else tag.kind.upper()
    if tag.unit == "percent":
        yield "PERCENT"
    if tag.kind == "period" and tag.value == "past":
        yield "PAST"
    if tag.kind == "clients" and tag.value == "many":
        yield "MANY"
    if tag.kind == "stay" or likeliest(tag, is_label):
        yield "LABEL"
    if likeliest(tag, is_value):
        yield "VALUE"
    if likeliest(tag, is_own) and not tag.weak:
        yield "OWN"


def _openings(question: Question, tags: Tags) -> Iterator[int]:
    """The places where a clause may be said to start, once the politeness is over."""
    openers, opening = word_file("english")["openers"].split(), True
    for tag in tags:
        for at in range(tag.start, tag.end):
            if opening:
                yield at
            opening = opening and question.tokens[at].word in openers
        opening = opening or tag.kind in BOUNDARIES


def _part(text: str) -> Part:
    text = text.strip()
    by_first: dict[str, list[Phrase]] = defaultdict(list)
    for words in map(str.split, dict.fromkeys(expanded(text.lstrip("!").replace("^", "^ ")))):
        phrase = tuple(word if word.isupper() or word[0] == "'" else stem(word) for word in words)
        by_first[phrase[0]].append(phrase)
    return Part(by_first, text.startswith("!"))


def _cues(lines: list[str]) -> list[Cue]:
    return [tuple(map(_part, cue.split("&"))) for line in lines for cue in line.split(",")]


@cache
def _class_names() -> frozenset[str]:
    return frozenset(word_file("intents")["words"])


@cache
def _classes() -> dict[str, Part]:
    return {name: _part(f"({text})") for name, text in word_file("intents")["words"].items()}


@cache
def _rules() -> list[tuple[str, dict[str, Any], list[Cue]]]:
    return [(rule["intent"], rule.get("with", {}), _cues(rule["cues"])) for rule in word_file("intents")["rules"]]


@cache
def _options(name: str) -> list[tuple[dict[str, Any], list[Cue]]]:
    return [(option["with"], _cues(option["cues"])) for option in word_file("intents")["options"].get(name, ())]
