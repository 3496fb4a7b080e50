"""Splits of the clients, as SQL that sorts in a natural order and as labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from churn_engine.errors import UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Group
from tools.catalog import Catalog
from tools.filters import column_sql, filter_sql, filter_words, number_sql, value_words
from tools.sql import Sql, sql

# Above this many possible values, a number is split into bands rather than by value.
MAX_VALUES_UNBANDED = 100
ROUND_BANDS = 8
RANKS = {"low": 0, "mid": 1, "medium": 1, "high": 2}


@dataclass(frozen=True)
class Split:
    """`key` is the SQL to group by, and `label` turns one of its values into the table's cell."""

    heading: str
    key: Sql
    label: Callable[[Any], Any]
    words: Callable[[Any], str] = str


def split_for(group: Group, catalog: Catalog) -> Split:
    if group.column is None:
        inside = filter_words(group.where, catalog)
        key = sql("NOT {}", filter_sql(group.where, catalog))
        said = {inside: f"clients where {inside}"}
        return Split(
            "group", key, lambda outside: "the others" if outside else inside, lambda cell: said.get(cell, cell)
        )
    column = catalog[group.column]
    if column.kind == "date":
        return Split(f"year of {column.title}", sql("year({})::VARCHAR", column_sql(column)), str)
    if group.bands is None and not _is_continuous(column):
        return Split(column.title, column_sql(column), lambda value: value, lambda value: _words(column, value))
    if column.kind != "number":
        raise UserError(f"{column.name} holds no numbers, so it has no bands. Group by its values.")
    edges = sorted(set(group.bands or _round_edges(column)))
    labels = _band_labels(column, edges)
    key = sql("len(list_filter({}::DOUBLE[], lambda edge: edge <= {}))", Sql("?", (edges,)), number_sql(column))
    key = sql("CASE WHEN {} IS NOT NULL THEN {} END", column_sql(column), key)
    return Split(column.title, key, labels.__getitem__, lambda label: f"{column.title} {label}")


def natural_order(key: Any) -> tuple[bool, int, Any]:
    """Sorts low before mid before high, and blanks last."""
    return key is None, RANKS.get(str(key).casefold(), len(RANKS)), key


def _words(column: ProfiledColumn, value: Any) -> str:
    if column.kind == "category" and isinstance(value, str):
        return value
    return f"{column.title} {'is ' if column.kind == 'flag' else ''}{value_words(column, value)}"


def _is_continuous(column: ProfiledColumn) -> bool:
    if column.minimum is None or column.maximum is None:
        return False
    return not column.whole_numbers or column.maximum - column.minimum > MAX_VALUES_UNBANDED


def _round_edges(column: ProfiledColumn) -> list[float]:
    low, high = column.minimum or 0, column.maximum or 0
    if low == high:
        return [low]
    rough = (high - low) / ROUND_BANDS
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(next(size * power for size in (1, 2, 5, 10) if size * power >= rough), column.whole_numbers)
    return [round(count * step, 12) for count in range(math.floor(low / step) + 1, math.floor(high / step) + 1)]


def _band_labels(column: ProfiledColumn, edges: list[float]) -> list[str]:
    def between(start: float, end: float) -> str:
        if not (column.whole_numbers and start % 1 == end % 1 == 0):
            return f"{value_words(column, start)} to under {value_words(column, end)}"
        return " to ".join(dict.fromkeys([value_words(column, start), value_words(column, end - 1)]))

    middle = [between(start, end) for start, end in pairwise(edges)]
    return [f"under {value_words(column, edges[0])}", *middle, f"{value_words(column, edges[-1])} and over"]
