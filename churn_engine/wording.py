"""Figures in words, and tables in Markdown."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from churn_engine.schema import Column, Strict

# An `estimate` is a predicted amount of money and `about` a predicted count: each bears two significant digits.
# `text` is a value, such as an id or a category. `prose` is our own wording, which replay does not compare.
Format = Literal["text", "prose", "count", "number", "money", "estimate", "about", "percent", "points", "metric"]

SMALL_GROUP = 30  # clients: no headline rests on fewer
BULLET = "• "
INITIALS = {"atm", "dsl", "etf", "gic", "ira", "isa", "rrsp", "sme", "sms", "tfsa", "tv", "uk", "usa", "vip"}
UNITS = ((1e12, "tn"), (1e9, "bn"), (1e6, "M"))

_currency = ContextVar("currency", default="")
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@", re.IGNORECASE)


class ReportTable(Strict):
    """A table for a report or a card. `formats` and `column_keys` are empty, or have one entry for each column."""

    title: str
    columns: list[str]
    rows: list[list[Any]]
    formats: list[Format] = []
    notes: list[str] = []
    column_keys: list[str] = []  # names that outlast any rewording of the headings in `columns`
    labels: dict[str, dict[str, str]] = {}  # column key -> a raw value, as text -> what is shown in its place
    currency: str = ""

    @property
    def stable_keys(self) -> list[str]:
        return self.column_keys or self.columns

    def is_prose(self, column: int) -> bool:
        return bool(self.formats) and self.formats[column] == "prose"

    def formatted_rows(self) -> list[list[str]]:
        formats: Sequence[Format] = self.formats or ["number"] * len(self.columns)
        labels = [self.labels.get(key, {}) for key in self.stable_keys]
        with in_currency(self.currency):
            return [
                [
                    texts.get(str(cell)) or formatted(cell, form)
                    for cell, form, texts in zip(row, formats, labels, strict=True)
                ]
                for row in self.rows
            ]

    def markdown(self) -> str:
        parts = [f"**{escaped(self.title)}**", markdown_table(self.columns, self.formatted_rows())]
        return "\n\n".join([*parts, *map(escaped, self.notes)])


def formatted(value: Any, form: Format = "number") -> str:
    """A value as a person reads it."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "unknown"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if form in ("text", "prose") or isinstance(value, str):
        return capitalised(str(value)) if form == "prose" else str(value)
    return _FORMATS[form](value)


@contextmanager
def in_currency(currency: str) -> Iterator[None]:
    """Within this block, amounts are shown with this sign or code."""
    token = _currency.set(currency)
    try:
        yield
    finally:
        _currency.reset(token)


def _money(value: float) -> str:
    """Cents only on small amounts, and millions as 1.25M or 151.0M."""
    size = abs(value)
    for unit, suffix in UNITS:
        if size >= unit * 0.9999995:
            return _priced(value, f"{size / unit:,.{2 if size < 9.995 * unit else 1}f}{suffix}")
    return _priced(value, f"{size:,.0f}" if size >= 1000 or size == int(size) else f"{size:,.2f}")


def _estimate(value: float) -> str:
    size = float(f"{abs(value):.2g}")
    unit, suffix = next((pair for pair in UNITS if size >= pair[0]), (1, ""))
    return _priced(value, f"{_number(size / unit)}{suffix}")


def _priced(value: float, digits: str) -> str:
    currency, sign = _currency.get(), "-" if value < 0 else ""
    return f"{currency} {sign}{digits}" if currency[-1:].isalpha() else f"{sign}{currency}{digits}"


def _number(value: float) -> str:
    if value == int(value):
        return f"{value:z,.0f}"
    decimals = 2 if abs(value) >= 1 else 2 - math.floor(math.log10(abs(value)))
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".")


def _percent(value: float) -> str:
    # A rare rate keeps two significant digits, so that it never reads as none.
    if 0 < abs(value) < 0.01:
        return f"{_number(float(f'{100 * value:.2g}'))}%"
    return ">99.9%" if 0.9995 <= value < 1 else f"{value:.1%}"


_FORMATS: dict[Format, Callable[[float], str]] = {
    "count": lambda value: f"{value:,.0f}",
    "number": _number,
    "money": _money,
    "estimate": _estimate,
    "about": lambda value: _number(float(f"{value:.2g}") if abs(value) >= 10 else float(f"{value:.1g}")),
    "percent": _percent,
    "points": lambda value: f"{100 * value:+z.1f} points",
    "metric": lambda value: f"{value:z.3f}",
}


def format_of(column: Column) -> Format:
    """How one of this column's own values is shown."""
    if column.kind != "number":
        return "text"
    if column.unit == "money":
        return "estimate" if column.role == "score" else "money"
    return "percent" if column.unit == "rate" and column.role == "score" else "number"


def value_label(column: Column, value: Any) -> str:
    """One of a column's values as a cell, a group or a bar is named: Yes, Wealth management, 151.0M."""
    if value is None:
        return "Blank"
    if column.kind == "flag" and not isinstance(value, str):
        return "Yes" if value in column.yes else "No"
    if column.kind == "category" and column.role in ("input", "score", "sensitive"):
        return in_words(str(value))
    return formatted(value, format_of(column))


def in_words(code: str) -> str:
    """`wealth_management` as "Wealth management". A value that is not all lower-case words stays as it is spelled."""
    if not re.fullmatch(r"[a-z]+([_ ][a-z]+)*", code):
        return code
    return capitalised(" ".join(word.upper() if word in INITIALS else word for word in re.split("[_ ]", code)))


def bulleted(lead: str, lines: Iterable[str]) -> str:
    """A sentence, and under it a short line for each of the things that it announces."""
    return "\n".join([lead, *(BULLET + capitalised(line) for line in lines)])


def sentences(*parts: str) -> str:
    """The parts that say something, as one text. What follows a list starts a new line."""
    text = ""
    for part in filter(None, parts):
        text += ("\n" if text.rpartition("\n")[2].startswith(BULLET) else " ") + part
    return text.lstrip()


def a_chance(probability: float) -> str:
    """As in "a 12.0% chance" or "an 18.4% chance"."""
    percent = formatted(probability, "percent")
    return f"{'an' if percent.startswith(('8', '11.', '18.')) else 'a'} {percent} chance"


def counted(count: int, noun: str = "client") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(number: float) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1.0: "st", 2.0: "nd", 3.0: "rd"}.get(number % 10, "th")
    return f"{number:g}{suffix}"


def listed(parts: Iterable[str], last: str = "and") -> str:
    """The parts as in "a, b and c"."""
    items = list(parts)
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {last} {items[-1]}"


def near_misses(wanted: str, names: Iterable[str]) -> list[str]:
    """Up to three names that someone who typed `wanted` may have meant, the likeliest first."""
    from rapidfuzz import fuzz, process

    found = process.extract(wanted, list(names), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=55, limit=3)
    return [name for name, _, _ in found]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def escaped(text: str) -> str:
    """Text that Markdown shows as it is: no markup, link or image."""
    return _MARKUP.sub(lambda match: f"\\{match[0]}", text)


def markdown_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(escaped(" ".join(cell.split())) for cell in cells) + " |"

    return "\n".join([line(columns), "|" + " --- |" * len(columns), *map(line, rows)])
