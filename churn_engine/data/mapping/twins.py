"""Categories that may be one thing spelled twice. Only the owner can tell, so they are reported and kept apart."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

import pandas as pd

from churn_engine.data.mapping.roles import ColumnDraft
from churn_engine.data.report import quoted
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import unaccented

MOST_COMPARED, MOST_NAMED = 300, 10
SHORTEST_WORD = 4  # shorter ones are codes, as the ratings AA and AAA are
RARE = 0.25  # as a share of its twin's rows


def warn_of_twins(sheet: Sheet, drafts: Iterable[ColumnDraft]) -> None:
    for draft in drafts:
        is_grouped_by = draft.kind == "category" and draft.role in ("input", "manager", "sensitive")
        if is_grouped_by and (twins := list(dict(_twins(draft.values)).items())[:MOST_NAMED]):
            pairs = ", ".join(f"{rare!r} beside {usual!r}" for rare, usual in twins)
            codes = ", ".join(f"{quoted(rare)} = {quoted(usual)}" for rare, usual in twins)
            remedy = f"If they are the same, set codes.{quoted(draft.header)} = {{ {codes} }} under {sheet.section}"
            sheet.report.warn(f"Column {draft.header!r} has {pairs}, which answers count apart. {remedy}.")


def _twins(values: pd.Series) -> Iterator[tuple[str, str]]:
    """Each rarer spelling with a commoner one, the commonest last."""
    counts = values.value_counts()
    ranked = sorted((rows, str(value)) for value, rows in counts[counts > 0].items())[-MOST_COMPARED:]
    words = {value: re.findall(r"[^\W\d_]+|\d+|[+<>]", unaccented(value)) for _, value in ranked}
    for (few, rare), (many, usual) in combinations(ranked, 2):
        if _are_twins(words[rare], words[usual], is_rare=few <= RARE * many):
            yield rare, usual


def _are_twins(one: list[str], other: list[str], *, is_rare: bool) -> bool:
    """A lone word must be rare to be suspected, since North and Northgate can both be branches."""
    if "".join(one) == "".join(other):
        return sum(map(str.isalpha, "".join(one))) >= SHORTEST_WORD
    return len(one) == len(other) and (is_rare or len(one) > 1) and all(map(_are_alike, one, other))


def _are_alike(one: str, other: str) -> bool:
    """Whether two words are the same, or one is the other shortened or mistyped."""
    short, long = sorted((one, other), key=len)
    if short[0] != long[0] or len(long) < SHORTEST_WORD or not long.isalpha():
        return short == long
    if len(short) < len(long):
        letters = iter(long)
        return all(letter in letters for letter in short)
    return sum(map(str.__ne__, short, long)) <= 1 or sorted(short) == sorted(long)
