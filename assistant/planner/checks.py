"""The third stage: a plan must agree with its question's comparators, negations and mentions."""

import re
from collections.abc import Iterator
from itertools import pairwise

from assistant.planner.grammar import Symbol
from assistant.planner.mentions import Marked, Mention, Span

_NOT = r"(?<!no )(?<!not )"
# Words before a number, and after it, that leave no doubt about its comparator.
BEFORE = {
    ">=": r"at least|>=|(?:no|not) (?:less|fewer|lower|younger) than|(?:than|above|over) or equal to",
    "<=": r"at most|<=|(?:no|not) (?:more|greater|higher|older) than",
    ">": rf"{_NOT}(?:(?:more|greater|higher|older) than|over|above|exceeding|exceeds|>)",
    "<": rf"{_NOT}(?:(?:less|fewer|lower|younger) than|under|below|<)",
}
AFTER = {
    ">=": r"\+|plus|(?:or|and) (?:more|over|above|older|higher|up)",
    "<=": r"(?:or|and) (?:less|fewer|under|below|younger|lower)",
}
OPPOSITE = {">": "<=", "<=": ">", "<": ">=", ">=": "<"}
NEGATING = re.compile(r"\b(?:no|never|without|w/o|exc|outside|skip|ignor|omit|drop|leav|apart|other|neither|\w+nt\b)")
NEGATIONS = ("no", "non", "not", "without", "w/o", "excluding", "except", "outside")
CONTRASTS = ("not", "by", "!=", "blank", "0", "set", "drop", "rest", "profile")
COMPARATORS = (*OPPOSITE, "=", "!=")


def agrees(plan: tuple[Symbol, ...], question: Marked) -> bool:
    return not any(_disagreements(plan, question))


def _disagreements(plan: tuple[Symbol, ...], question: Marked) -> Iterator[bool]:
    words = [span.words for span in question.spans]
    is_negated = bool(NEGATING.search(" ".join(words)))
    for at, span in enumerate(question.spans):
        if span.mention and span.mention.kind == "NUMBER" and (stated := _comparator(words, at)):
            planned = {before for before, symbol in pairwise(plan) if symbol == span.mention and before in COMPARATORS}
            yield bool(planned) and stated not in planned and not (is_negated and OPPOSITE[stated] in planned)
            yield (
                span.mention not in plan
                and span.mention.unit in ("", "percent")
                and words[at - 1] not in ("than", "over")
            )
        elif span.mention and span.mention.kind in "FV" and at and words[at - 1] in NEGATIONS:
            yield span.mention in plan and not any(word in plan for word in CONTRASTS)
    for first, between, second in zip(question.spans, words[1:], question.spans[2:], strict=False):
        if between == "or" and first.mention and second.mention and first.mention.kind == second.mention.kind == "F":
            yield any(plan[at : at + 3] == (first.mention, "and", second.mention) for at in range(len(plan)))
    twice = [(one, other) for one, other in pairwise(plan) if isinstance(one, Mention) and one == other]
    yield any(one.kind != "NUMBER" for one, _ in twice)


def _comparator(words: list[str], at: int) -> str | None:
    before, after = " ".join(words[max(at - 5, 0) : at]), " ".join(words[at + 1 : at + 5])
    if re.search(r"less than or equal to$", before):
        return "<="
    following = (
        op for op, pattern in AFTER.items() if re.match(rf"(?:% |years )?(?:{pattern})(?! than| \d)(?: |$)", after)
    )
    return next(following, None) or next(
        (op for op, pattern in BEFORE.items() if re.search(rf"(?:^| )(?:{pattern})$", before)), None
    )


def passed_over(plan: tuple[Symbol, ...], question: Marked, columns: set[str]) -> list[Span]:
    """Sure mentions that the plan skips, although none of the `columns` that it uses is theirs."""
    skipped = [mention for mention in question.mentions if mention not in plan]
    return [
        span
        for span in map(question.span_of, skipped)
        if span.mention and not span.weak and span.mention.kind != "NUMBER"
        if columns.isdisjoint(sense.column for sense in span.mention.senses)
        if not span.mention.text.startswith(("next", "this", "all"))
    ]
