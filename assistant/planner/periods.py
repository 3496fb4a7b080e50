"""Periods in a question, as the tools write them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from assistant.planner.tokens import tokenise
from tools.query.periods import MONTHS

_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_MAY = r"may(?= 20)|(?<=\b(?:in|of|to|vs) )may|(?<=\b(?:for|and) )may(?! i| we| be| have| not)|(?<=since )may"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS if name != "may") + f"|sept|{_MAY}"
_YEAR = r"(?<![$€£\d,.#-])(?:199\d|200[1-9]|20[1-3]\d)(?![\w%+]|[,.]\d)"
_PART = rf"(?:q[1-4]|h[12]|(?:{'|'.join(_ORDINALS)}) (?:quarter|half)|{_MONTH})\b"
_NO_QUANTITY = "".join(f"(?<!{word} )" for word in ("than", "over", "under", "above", "below", "least", "top", "[<>=]"))
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})|(?:{_MONTH}) \d\d?(?:st|nd|rd|th)?),? \d{{4}}"
_CODED = rf"\d{{4}}-\d\d(?:-\d\d)?\b|{_YEAR}[- ]?[qh][1-4]\b|(?<!than )(?<!over )\d+ months? ago"
_NAMED = rf"{_DAY}|{_CODED}|{_PART}(?:,? (?:of )?{_YEAR})?|{_NO_QUANTITY}(?!203[1-9]){_YEAR}"
_UNIT = r"(?:day|week|month|quarter|year)"
A_YEAR_EARLIER = "a year earlier"
_THEN = r"(?:this time|(?:the )?same (?:time|period|month|quarter)) (?:last year|a year ago)|a year (?:earlier|ago)"
_RELATIVE = (
    rf"(?:last|past|previous|prior|latest|most recent|this|current|next|coming) (?:[\w-]+ )??(?:full )?{_UNIT}s?\b"
    rf"|{_THEN}|the {_UNIT} before\b(?! they| leav| churn)|ytd|year[- ]to[- ]date"
    r"|all[- ](?:time|history|\d+ months)|(?:whole|entire|full) (?:period|history)"
)
_FROM = rf"(?<!compare )(?:from )?(?P<start>{_NAMED}) ?(?:to|through|until|-)"
_RANGE = rf"(?:between (?P<first>{_NAMED}) and|{_FROM}) ?(?P<end>{_NAMED})"
_PERIOD = re.compile(rf"\b(?:{_RANGE}|(?P<since>since (?:the )?)?(?P<one>{_NAMED}|{_RELATIVE}))", re.IGNORECASE)
_ALIKE = {"past": "last", "prior": "previous", "latest": "last", "recent": "last", "current": "this", "coming": "next"}


def periods_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Each period's start, end and meaning."""
    for match in (match for match in _PERIOD.finditer(text) if match[0] != "APR"):  # a rate of interest
        if match["end"]:
            yield *match.span(), f"{_written(match['first'] or match['start'])}..{_written(match['end'])}"
        elif written := _written(match["one"]):
            yield *match.span(), f"since {written}" if match["since"] else written


def _written(words: str) -> str:
    words = words.lower().removeprefix("most ")
    if re.fullmatch(_RELATIVE, words) or words.startswith("recent"):
        return _relative(words)
    if re.fullmatch(_DAY, words):
        with suppress(ValueError):
            return str(pd.Timestamp(words).date())
    year, part = re.search(r"\d{4}", words), re.sub(r"\d{4}|\bof\b|[,-]", " ", words).split()
    if not part or part[0].isdigit():
        return words
    name = f"{part[1][0]}{_ORDINALS[part[0]]}" if part[0] in _ORDINALS else part[0]
    name = next((month.title() for month in MONTHS if month.startswith(name)), name.upper())
    return f"{name} {year[0]}" if year else name


def _relative(words: str) -> str:
    """Empty where the words only look like a period, as "last billed month" does."""
    if re.fullmatch(_THEN, words):
        return A_YEAR_EARLIER
    if words.startswith(("all", "whole", "entire", "full", "y")):
        return "ytd" if words.startswith("y") else "all"
    if words.endswith("before"):
        return f"previous {words.split()[1]}"
    first, *between, unit = (token for token in tokenise(words) if token.word not in ("full", "complete", "calendar"))
    which, counts = _ALIKE.get(first.word, first.word), [{"few": 3}.get(token.word, token.number) for token in between]
    if counts:
        return "" if None in counts else f"{which} {counts[0]:g} {unit.word.rstrip('s')}s"
    return {"past year": "last 12 months", "last months": "last 3 months"}.get(
        words, f"{which} {unit.word.rstrip('s')}"
    )
