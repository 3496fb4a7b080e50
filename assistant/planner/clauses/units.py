"""Amounts as a column holds them: in its unit, or as those of its categories that are ranges."""

import math

from assistant.planner.clauses.amounts import TIME_UNITS, with_amounts
from assistant.planner.context import Context
from assistant.planner.language.tags import (
    Tag,
    Unclear,
    first,
)
from assistant.planner.language.tokens import tokenise
from assistant.planner.language.words import english, stem
from churn_engine.schema import Scalar
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition

# With no unit in its name, a tenure that never passes this is in years.
LONGEST_YEARS = 15


def in_column_units(amount: Tag, column: ProfiledColumn, context: Context) -> tuple[list[float], str]:
    """The amount's numbers as the column holds them, and what was assumed."""
    numbers, unit = list(amount.numbers), time_unit(column, context)
    fractions = column.maximum is not None and column.maximum <= 1 and not column.whole_numbers
    if fractions and (amount.unit == "percent" or (column.unit == "rate" and max(numbers) > 1)):
        return [round(number / 100, 12) for number in numbers], ""
    if amount.unit == "hours" and "minutes" in context.lexicon.words(column):
        return [number * 60 for number in numbers], ""
    if amount.unit not in TIME_UNITS or unit is None:
        return numbers, ""
    factor = 30 if (amount.unit, unit) == ("months", "days") else TIME_UNITS[amount.unit] / TIME_UNITS[unit]
    guessed = column.unit is None and stem(unit) not in context.lexicon.keys(column)
    factor = 365 if (amount.unit, unit) == ("years", "days") else factor
    return [round(number * factor, 9) for number in numbers], f"I took {column.title} to be in {unit}." * guessed


def plain_number(number: float) -> Scalar:
    return int(number) if number % 1 == 0 else number


def time_unit(column: ProfiledColumn, context: Context) -> str | None:
    if column.unit is not None:
        return column.unit if column.unit in TIME_UNITS else None
    named = [unit for unit in TIME_UNITS if unit in context.lexicon.words(column)]
    if not named and column is context.lexicon.concept("tenure"):
        return "years" if (column.maximum or 0) <= LONGEST_YEARS else "months"
    return next(iter(named), None)


def interval(amount: Tag, op: str) -> tuple[float, float]:
    low, high = min(amount.numbers), max(amount.numbers)
    return -math.inf if op in ("<", "<=") else low, math.inf if op in (">", ">=") else high


def ranges_of(column: ProfiledColumn) -> dict[Scalar, tuple[float, float]]:
    """The values of a category that are ranges, such as "$40K - $60K", if most are."""
    found = {}
    for value in column.values[:30] if column.kind == "category" else ():
        tags = []
        for at, token in enumerate(tokenise(str(value))):
            kind, *rest = english().grammar.get((token.word,), english().grammar.get((token.word, "than"), ("",)))
            if token.number is not None:
                tags.append(Tag("number", at, at + 1, f"{token.word}", numbers=(token.number,)))
            elif kind in ("compare", "bound", "to", "more"):
                op = {"asc": "<", "desc": ">"}.get(rest[0], rest[0]) if rest else ""
                tags.append(Tag("compare" if kind == "more" else kind, at, at + 1, token.word, op))
        if amount := first(with_amounts(tags), "amount"):
            found[value] = interval(amount, amount.value)
    return found if 2 * len(found) > len(column.values) and any(low < high for low, high in found.values()) else {}


def in_ranges(amount: Tag, column: ProfiledColumn, op: str) -> Condition:
    low, high = interval(amount, op)
    bands = ranges_of(column)
    inside = [value for value, (start, end) in bands.items() if low <= start and end <= high]
    cut = [value for value, (start, end) in bands.items() if start < high and low < end and value not in inside]
    if cut or not inside:
        raise Unclear(f"{column.title} is recorded in bands: {listed(map(str, bands))}. Which do you mean?")
    return Condition(column=column.name, op="in", values=tuple(inside))
