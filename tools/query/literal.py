"""Conditions spelled out column by column, as in "age is over 50"."""

import datetime
from typing import Any

from churn_engine.schema import Scalar
from churn_engine.wording import format_of, listed, ordinal
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.arguments import AnyOf, Condition, Filter
from tools.query.operands import days_of, is_statistic, rank_of, values_of
from tools.query.periods import Period, month_number

ORDERINGS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least", "=": "equal to", "!=": "not equal to"}
DATE_ORDERINGS = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}
NEGATIVE = ("!=", "not_in", "not_between")
STATISTIC_WORDS = {"mean": "average", "median": "median", "p0": "minimum", "p100": "maximum"}
FRACTIONS = {25.0: "quarter", 50.0: "half"}


def filter_words(where: Filter, catalog: Catalog) -> str:
    """As in "geography is Germany and age is over 50"."""
    return " and ".join(_part_words(part, catalog, bracketed=len(where) > 1) for part in where)


def _part_words(part: Condition | AnyOf, catalog: Catalog, *, bracketed: bool) -> str:
    if isinstance(part, AnyOf):
        words = ", or ".join(filter_words(branch, catalog) for branch in part.any_of)
        return f"({words})" if bracketed else words
    return f"{catalog[part.column].title} is {comparison_words(part, catalog)}"


def comparison_words(test: Condition, catalog: Catalog) -> str:
    """What follows "age is"."""
    column = catalog[test.column]
    orderings = ORDERINGS | DATE_ORDERINGS if column.kind == "date" else ORDERINGS
    if test.op in ("missing", "present"):
        return "blank" if test.op == "missing" else "not blank"
    if test.other_column:
        return f"{orderings[test.op]} {catalog[test.other_column].title}"
    if test.op in ("top", "bottom"):
        within = f" of their {catalog[test.per].title}" if test.per else ""
        return f"among the {rank_of(test.values[0]):,} {'highest' if test.op == 'top' else 'lowest'}{within}"
    if (test.op in DATE_ORDERINGS or test.per) and is_statistic(column, test.values[0]):
        return _against_statistic(test, orderings[test.op], column, catalog)
    values = [words for value in test.values for words in _operand_words(column, value, catalog)] or ["no"]
    in_period = column.kind == "date" and "-" not in values[0]
    if test.op in DATE_ORDERINGS:
        return f"{orderings[test.op].replace('on or', 'in or') if in_period else orderings[test.op]} {values[0]}"
    negation = "not " if test.op in NEGATIVE else ""
    if "between" in test.op:
        return f"{negation}between {values[0]} and {values[1]} inclusive"
    return f"{negation}{'in ' if in_period else ''}{listed(values, 'or')}"


def _against_statistic(test: Condition, ordering: str, column: ProfiledColumn, catalog: Catalog) -> str:
    """As in "in the top quarter (at least 127,644)" or "over the average of their region"."""
    name = str(test.values[0])
    within = f" of their {catalog[test.per].title}" if test.per else ""
    cut = "" if test.per else _operand_words(column, name, catalog)[0]
    if name in STATISTIC_WORDS:
        return f"{ordering} the {STATISTIC_WORDS[name]}{within or f' of {cut}'}"
    if test.op == "=":
        return f"{ordering} the {ordinal(float(name[1:]))} percentile{within}"
    side, percent = ("top", 100 - float(name[1:])) if ">" in test.op else ("bottom", float(name[1:]))
    return f"in the {side} {FRACTIONS.get(percent, f'{percent:g}%')}{within or f' ({ordering} {cut})'}"


def _operand_words(column: ProfiledColumn, value: Scalar, catalog: Catalog) -> list[str]:
    if column.kind == "date":
        return [_days_words(*days_of(column, value, catalog))]
    values = values_of(column, value, catalog)
    return [value_words(column, rounded_cut(column, word) if is_statistic(column, value) else word) for word in values]


def _days_words(first: datetime.date, last: datetime.date) -> str:
    period = Period(month_number(first), month_number(last))
    if (period.start, period.end) == (first, last):
        return period.words
    return str(first) if first == last else f"between {first} and {last}"


def rounded_cut(column: ProfiledColumn, cut: float | None) -> float | None:
    """A computed cut, to the digits that a reader wants."""
    if cut is None:
        return None
    return round(cut, 2) if abs(cut) >= 1 and format_of(column) != "percent" else float(f"{cut:.3g}")


def value_words(column: ProfiledColumn, value: Any) -> str:
    """A value in full, since a rounded threshold would misstate the condition."""
    if value is None or isinstance(value, str):
        return "unknown" if value is None else value
    if column.kind == "flag":
        return "yes" if value in column.yes else "no"
    if column.unit == "rate" and column.role == "score":
        return f"{100 * value:.12g}%"
    return f"{value:,.12g}" if column.kind == "number" else str(value)
