"""The third stage: a plan must agree with its question's comparators, negations and mentions."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from assistant.planner.grammar import Symbol
from assistant.planner.mentions import Marked, Span
from assistant.planner.reader import vocabulary
from assistant.planner.words import word_file, word_set

OPPOSITE = {">": "<=", "<=": ">", "<": ">=", ">=": "<"}
CONTRASTS = {"not", "by", "!=", "blank", "0", "set", "drop", "rest", "profile"}


def agrees(plan: tuple[Symbol, ...], question: Marked) -> bool:
    return not any(_disagreements(plan, question))


def _disagreements(plan: tuple[Symbol, ...], question: Marked) -> Iterator[bool]:
    words, pairs = [span.words for span in question.spans], [*pairwise(plan)]
    is_excluding = not word_set("excluding").isdisjoint(words)  # "leave out those with no card" keeps those with one
    for span, stated in _comparators(question):
        at, planned = question.spans.index(span), {op for op in (*OPPOSITE, "=", "swap") if (op, span.mention) in pairs}
        may_flip = is_excluding or not word_set("negating").isdisjoint(words)
        leading = " ".join(words[max(at - 4, 0) : at])
        must_flip = "not" not in plan and re.search(word_file("words")["ruling_out"], leading)
        fitting = {OPPOSITE[stated]} if must_flip else {stated, OPPOSITE[stated]} if may_flip else {stated}
        yield bool(planned) and planned.isdisjoint(fitting)
    for before, span in pairwise(question.spans):
        yield before.words == "to" and (("+", span.mention) in pairs or ("-", span.mention) in pairs)
        if before.words in word_set("negating") and span.mention in plan and span.mention and span.mention.kind in "FV":
            yield CONTRASTS.isdisjoint(plan) and not is_excluding
    if "not have" in " ".join(words) and ("between" in plan or not any(_comparators(question))):
        yield CONTRASTS.isdisjoint(plan) and "<" not in plan
    triples = [*zip(plan, plan[1:], plan[2:], strict=False)]
    for first, between, second in zip(question.spans, words[1:], question.spans[2:], strict=False):
        yield between == "or" and (first.mention, "and", second.mention) in triples
    yield "holdout" in words and not {"list", "calls"}.isdisjoint(plan)  # these are whom to call, the very opposite
    yield "either" in words and "and" in plan and "or" not in plan and "not" not in plan
    yield any(one == other and op in OPPOSITE for one, op, other in triples)
    sides = [tuple(side) for is_joint, side in groupby(plan, lambda symbol: symbol in ("(", "vs", ")")) if not is_joint]
    yield "vs" in plan and any(one == other for one, other in pairwise(sides))


def _comparators(question: Marked) -> Iterator[tuple[Span, str]]:
    """The numbers that are said once, in words that leave no doubt about their comparator."""
    words = [span.words for span in question.spans]
    for at, span in enumerate(question.spans):
        if (
            span.mention
            and span.mention.kind == "NUMBER"
            and [s.mention for s in question.spans].count(span.mention) == 1
        ):
            around = " ".join(["", *words[max(at - 5, 0) : at], "@", *words[at + 1 : at + 5], ""])
            stated = [op for op, pattern in word_file("words")["comparators"].items() if re.search(pattern, around)]
            yield from ((span, op) for op in stated[:1])


def passed_over(plan: tuple[Symbol, ...], question: Marked, columns: set[str]) -> Iterator[Span]:
    """Sure mentions that the plan skips, unless they are of the `columns` that it uses; and telling words."""
    is_query = not word_set("queries").isdisjoint(plan)
    for mention in (mention for mention in question.mentions if mention not in plan):
        span = question.span_of(mention)
        is_listed = question.text[span.end :].startswith(" or ")
        is_named = mention.kind == "V" and span.words not in vocabulary().common and question.typed(span).istitle()
        is_changed = mention.kind == "F" and "set" in plan
        is_sure = (is_listed or is_named or is_changed or not span.weak) and (is_query or mention.kind != "NUMBER")
        is_used = any(sense.column in columns for sense in mention.senses)
        if is_sure and not is_used and not mention.text.startswith(("next", "this", "all")):
            yield span
    kinds = {symbol if isinstance(symbol, str) else symbol.kind for symbol in plan}
    for words, parts in word_file("words")["reaching"].items():
        if is_query and kinds.isdisjoint(parts.split()):
            yield from (span for span in question.spans if span.words in words.split() and not span.mention)
