"""The corpus files as examples."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from lark import UnexpectedToken

from assistant.planner.grammar import Node, Symbol, keywords, parse, symbols_of
from assistant.planner.mentions import Kind, Marked, Mention, Span, plain_spans
from assistant.planner.tokens import plain_text, tokenise

FOLDER = Path(__file__).parent / "corpus"
MARK = re.compile(r"(\b(?:in|un|non))?\[([^\[\]|]+)\|([ncfvdpiax]\d+)\]", re.IGNORECASE)
LABEL = re.compile(r"[ncfvdpia]\d+")
CLAUSES = ("same", "head", "swap", "set", "of", "by", "where", "during", "given", "having", "order", "sort", "amount")
CLAUSES += ("per", "show", "switch", "drop")


class BadLine(ValueError):
    pass


@dataclass(frozen=True)
class Example:
    """`lacking` holds the places of the spans that name something which the table lacks."""

    question: Marked
    plan: tuple[Symbol, ...]
    lacking: frozenset[int]


def lines(paths: list[Path] | None = None) -> Iterator[str]:
    for path in paths or sorted(FOLDER.glob("*.txt")):
        yield from (line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#")


def vocabulary(corpus: list[str]) -> dict[str, str]:
    """For linking: the corpus's words, commonest first, and those of them that seldom name a column or a value."""
    inside: Counter[str] = Counter()
    outside: Counter[str] = Counter()
    for line in corpus:
        text = line.rpartition(" => ")[0].lower()
        inside.update(re.findall(r"[a-z]+", " ".join(words for _, words, _ in MARK.findall(text))))
        outside.update(re.findall(r"[a-z]+", MARK.sub(" ", text)))
    everyday = [word for word, count in outside.most_common() if count >= 3 and count > inside[word]]
    known = [word for word, count in (inside + outside).most_common() if count >= 2]
    return {"known": " ".join(known), "everyday": " ".join(everyday)}


def example(line: str) -> Example:
    """The plan comes in one order, and ends with the mentions that it passes over."""
    text, _, written = line.rpartition(" => ")
    question, lacking = marked(text)
    if lacking and written != "unknown":
        raise BadLine("a question with an x mark has the plan `unknown`")
    try:
        tree = parse(_symbols(written, question))
    except UnexpectedToken as error:
        raise BadLine(f"the grammar does not take {error.token.type} there") from error
    plan = symbols_of(_in_order(tree, question.mentions))
    unused = [mention for mention in question.mentions if mention not in plan]
    return Example(question, (*plan, *(["skip", *unused] if unused else [])), lacking)


def marked(text: str) -> tuple[Marked, frozenset[int]]:
    """A capital letter in a label marks a weak link."""
    spans: list[Span] = []
    lacking = set()
    pieces = MARK.split(plain_text(text))
    for before, prefix, words, label in zip(*[iter(pieces)] * 4, strict=False):
        spans += [*plain_spans(tokenise(before)), *([Span("non")] if prefix else [])]
        if label[0] == "x":
            own = plain_spans(tokenise(words))
            lacking.update(range(len(spans), len(spans) + len(own)))
            spans += own
        else:
            mention = Mention(cast(Kind, label[0].upper()), text=label.lower())
            words = "#" if label[0] == "i" else " ".join(token.word for token in tokenise(words))
            spans.append(Span(words, mention=mention, weak=label[0].isupper()))
    spans += plain_spans(tokenise(pieces[-1]))
    if not spans or re.search(r"[\[\]]", "".join(pieces[::4])):
        raise BadLine("a mark is broken, or there is no ` => `")
    return Marked(text, tuple(spans)), frozenset(lacking)


def _symbols(written: str, question: Marked) -> Iterator[Symbol]:
    numbers = [mention for mention in question.mentions if mention.kind == "NUMBER"]
    words = written.split()
    while words:
        word = words.pop(0)
        if LABEL.fullmatch(word):
            if (mention := Mention(cast(Kind, word[0].upper()), text=word)) not in question.mentions:
                raise BadLine(f"{word} is not marked in the question")
            yield mention
            continue
        while words and word[-1].isalnum() and len(tokenise(f"{word} {words[0]}")) == 1:  # "1.5 million"
            word += f" {words.pop(0)}"
        token = next(iter(tokenise(word)), None)
        alike = [mention for mention in numbers if token and mention.number == token.number]
        if alike:
            yield min(alike, key=lambda mention: (mention.unit == "percent") != word.endswith("%"))
            numbers.sort(key=lambda mention: mention == alike[0])
        elif word in keywords():
            yield word
        else:
            raise BadLine(f"{word!r} is neither a keyword nor a number of the question")


def _in_order(node: Node, mentions: list[Mention]) -> Node:
    name, *children = (_in_order(child, mentions) if isinstance(child, tuple) else child for child in node)
    if name == "part":
        children.sort(key=lambda clause: (CLAUSES.index(clause[0]), clause[1] if clause[0] == "amount" else ""))
    if name == "by":
        children.sort(key=lambda split: isinstance(split, tuple) and split[0] == "over_time")
    if name == "all_of":
        children[::2] = sorted(children[::2], key=lambda test: _place(symbols_of(test), mentions))
    return (name, *children)


def _place(test: list[Symbol], mentions: list[Mention]) -> tuple[int, str]:
    places = [mentions.index(symbol) for symbol in test if isinstance(symbol, Mention)]
    if places:
        return min(places), ""
    return -1 if "those" in test else len(mentions) + ("left" in test), str(test[test[0] == "not"])
