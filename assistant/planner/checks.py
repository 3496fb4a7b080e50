"""The third stage: a plan must agree with its question's comparators, negations and mentions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from assistant.planner.grammar import Symbol
from assistant.planner.mentions import Marked, Span
from assistant.planner.words import word_file, word_set

OPPOSITE = {">": "<=", "<=": ">", "<": ">=", ">=": "<"}
CONTRASTS = {"not", "by", "!=", "blank", "0", "set", "drop", "rest", "profile"}


def agrees(plan: tuple[Symbol, ...], question: Marked) -> bool:
    return not any(_disagreements(plan, question))


def _disagreements(plan: tuple[Symbol, ...], question: Marked) -> Iterator[bool]:
    may_be_negated = any(span.words in word_set("negating") | word_set("excluding") for span in question.spans)
    for span, stated in _comparators(question):
        planned = {before for before, symbol in pairwise(plan) if symbol == span.mention and before in (*OPPOSITE, "=")}
        yield bool(planned) and planned.isdisjoint([stated, *([OPPOSITE[stated]] if may_be_negated else [])])
    for before, span in pairwise(question.spans):
        if before.words in word_set("negating") and span.mention in plan and span.mention and span.mention.kind in "FV":
            yield CONTRASTS.isdisjoint(plan)
    for first, between, second in zip(question.spans, question.spans[1:], question.spans[2:], strict=False):
        if between.words == "or" and first.mention and first.mention.kind == "F":
            yield (first.mention, "and", second.mention) in zip(plan, plan[1:], plan[2:], strict=False)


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
    """Compared numbers and sure mentions that the plan skips, unless one of the `columns` that it uses is theirs."""
    compared = {span.mention for span, _ in _comparators(question)}
    for mention in (mention for mention in question.mentions if mention not in plan):
        is_sure = mention in compared if mention.kind == "NUMBER" else not question.span_of(mention).weak
        is_used = any(sense.column in columns for sense in mention.senses)
        if is_sure and not is_used and not mention.text.startswith(("next", "this", "all")):
            yield question.span_of(mention)
