"""What a model's sentences claim beyond their figures.

A ranking or a comparison is checked against the cells beside it. A sentence that no cell bears out is marked.
"""

import re
from collections.abc import Iterator

from assistant.hosted.briefing import Table
from assistant.hosted.references import REFERENCE, Cell, Ungrounded, pointed_at
from assistant.hosted.words import words

UNCHECKED = "(not checked)"
# A reference to a summary is whole sentences of a tool's, so it ends the model's own.
SENTENCE = re.compile(r"\{[^{}.]*\}|(?P<own>(?:\{[^{}.]*\.[^{}]*\}|[^.!?\n{]|[.!?](?=\w))+(?<!\s))")
CONDITION = r"\bat (?:least|most)\b|\w+ than (?=[$€£]?\d|\[NUMBER)"

Part = Cell | str


def with_claims_checked(prose: str, tables: dict[str, Table], names: re.Pattern[str]) -> str:
    """Raises `Ungrounded`. `names` matches columns and groups, whose words claim nothing."""

    def marked(sentence: re.Match[str]) -> str:
        text = sentence["own"] or ""
        if not any(map(str.isalpha, text)):
            return sentence[0]
        parts = list(_parts(text, tables, names))
        # What leads into a list rests on the list. A citation alone does not show that its passage says this.
        has_evidence = text.endswith(":") or any(isinstance(p, Cell) and p.heading != "citation" for p in parts)
        shown = [_is_shown(part, parts[:at], parts[at + 1 :]) for at, part in enumerate(parts) if isinstance(part, str)]
        return text if has_evidence and all(shown) else f"{text} {UNCHECKED}"

    return SENTENCE.sub(marked, prose)


def _parts(sentence: str, tables: dict[str, Table], names: re.Pattern[str]) -> Iterator[Part]:
    pattern = rf"{REFERENCE.pattern}|{names.pattern}|{CONDITION}|(?P<word>\w+)"
    for part in re.finditer(pattern, sentence, re.IGNORECASE):
        if part["word"]:
            yield part["word"].casefold()
        elif part["table"] and isinstance(cell := pointed_at(part, tables), Cell):
            yield cell


def _is_shown(word: str, before: list[Part], after: list[Part]) -> bool:
    """Whether the sentence's cells show what this word claims, if it claims anything."""
    ranks, compares = word in words("highest") | words("lowest"), word in words("higher") | words("lower")
    if not (ranks or compares):
        return word not in words("beyond_checking")
    if any(isinstance(part, str) and part in words("qualifiers") for part in before):
        return False
    sign = 1 if word in words("highest") | words("higher") else -1
    holds = _ranks_first(sign, before, after) if ranks else _exceeds(sign, before, after)
    if holds is False:
        raise Ungrounded(f"The figures beside “{word}” say otherwise. Put its own figure next to it, or leave it out.")
    return bool(holds)


def _ranks_first(sign: int, before: list[Part], after: list[Part]) -> bool | None:
    figures = _figures(after) or _figures(before)[::-1]
    if not figures:
        return None
    cell, real = figures[0], figures[0].table.real
    column = [sign * row[cell.column] for row in real.rows if isinstance(row[cell.column], int | float)]
    if sign * cell.raw < max(column):
        return False
    # Rows that were left out of an unsorted list may hold more.
    is_whole = (real.total_rows or 0) <= len(real.rows) or column == sorted(column, reverse=True)
    return True if is_whole and len(column) > 1 else None


def _exceeds(sign: int, before: list[Part], after: list[Part]) -> bool | None:
    """The last figure before "than", against the first after it."""
    than = after.index("than") if "than" in after else len(after)
    ours, theirs = _figures([*before, *after[:than]]), _figures(after[than:])
    if not (ours and theirs and ours[-1].heading == theirs[0].heading):
        return None
    return bool(sign * ours[-1].raw > sign * theirs[0].raw)


def _figures(parts: list[Part]) -> list[Cell]:
    return [part for part in parts if isinstance(part, Cell) and isinstance(part.raw, int | float)]
