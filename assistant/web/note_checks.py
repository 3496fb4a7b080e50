"""Finding the figures in an edited note that its evidence does not bear out."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from assistant.figures import FIGURE, WrittenFigure, figures_in
from assistant.web.number_words import in_digits
from churn_engine.workspace.notes import Fact, NoteDraft, Version

JUDGEMENT = "Analyst's judgement"
TOKEN = re.compile(rf"{FIGURE.pattern}|[\w-]+", re.IGNORECASE)


def flagged_figures(draft: NoteDraft, version: Version) -> dict[str, list[str]]:
    """By the title of the part that holds them. A fact answers to its own evidence, the judgement to all of it."""
    found = {
        fact.title: [*_unsupported_edits(fact, text)] for fact, text in zip(draft.facts, version.texts, strict=True)
    }
    everything = [value for fact in draft.facts for value in _values(fact)]
    judged = figures_in(in_digits(version.judgement))
    found[JUDGEMENT] = [figure for figure in judged if not _among(figure, everything)]
    return {part: [figure.text for figure in figures] for part, figures in found.items() if figures}


def _unsupported_edits(fact: Fact, text: str) -> Iterator[WrittenFigure]:
    before, after = ([match[0] for match in TOKEN.finditer(in_digits(each))] for each in (fact.text, text))
    values = _values(fact)
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        old, new = figures_in("; ".join(before[start:end])), figures_in("; ".join(after[new_start:new_end]))
        # A figure typed over another must be that figure, and not merely some figure of the evidence.
        typed_over = len(old) == len(new) == end - start == new_end - new_start
        for at, figure in enumerate(new):
            if not _among(figure, values) or (typed_over and not _agree(figure, old[at])):
                yield figure


def _agree(one: WrittenFigure, other: WrittenFigure) -> bool:
    return one.rounds(other.value) or other.rounds(one.value)


def _among(figure: WrittenFigure, values: list[float]) -> bool:
    """Words may carry the sign, as in "fell by 3 points"."""
    return any(figure.rounds(value) or figure.rounds(abs(value)) for value in values)


def _values(fact: Fact) -> list[float]:
    cells = [fact.text, *(cell for row in fact.rows for cell in row)]
    in_words = [figure.value for cell in cells if isinstance(cell, str) for figure in figures_in(in_digits(cell))]
    return [*in_words, *(cell for cell in cells if isinstance(cell, int | float))]
