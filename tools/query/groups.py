"""Splits of the clients, as SQL that sorts in a natural order and as labels."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from churn_engine.errors import UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, joined, sql
from tools.arguments import Condition, Filter, Group, Operator
from tools.evidence import plain
from tools.query.bands import ROUND_BANDS, band_edges, band_labels
from tools.query.filters import (
    clients_words,
    column_sql,
    filter_sql,
    filter_words,
    number_sql,
    tested_names,
    value_words,
)
from tools.query.labels import label
from tools.query.periods import LENGTHS, Period, parse_period
from tools.query.phrases import with_article
from tools.view import View

# Above this many possible values, a number is split into bands rather than by value.
MAX_VALUES_UNBANDED = 24
RANKS = {"low": 0, "mid": 1, "medium": 1, "high": 2}
OTHERS = "the others"


@dataclass(frozen=True)
class Split:
    """`key` is the SQL to group by, `label` turns one of its values into a cell, and `words` a cell into a name."""

    heading: str
    key: Sql
    label: Callable[[Any], Any]
    words: Callable[[Any], str] = str
    column: ProfiledColumn | None = None
    is_ordered: bool = False  # the keys are numbers that rise with the column, or with time
    overlaps: bool = False  # the key repeats a row for each of its groups, so it needs a SELECT of its own
    is_banded: bool = False
    picks: Callable[[Any], Filter] = lambda _key: ()  # the conditions that pick out a key's clients, if there are any

    @property
    def column_key(self) -> str:
        """In a table. Under the column's own name, its values get their labels."""
        return self.column.name if self.column else self.heading

    def cell(self, key: Any) -> Any:
        return None if plain(key) is None else self.label(plain(key))


def split_for(group: Group, catalog: Catalog, bands: int = ROUND_BANDS) -> Split:
    """A split by anything but the history. `bands` is about how many to make, where they are left open."""
    if group.where:
        return _in_or_out(group.where, catalog)
    if group.groups:
        return _listed(group.groups, catalog)
    if group.column is None:
        raise UserError("That cannot be split by month, quarter or year. Split by a column, or name one period.")
    column = catalog[group.column]
    if column.kind == "date":
        return _by_date(column, group)
    if not _is_banded(group, column):
        return _by_value(column, catalog)
    if column.kind != "number" or isinstance(group.every, str):
        raise UserError(f"{column.name} has no such bands: numbers have edges and widths, and dates have months.")
    edges = band_edges(group, column, catalog, bands)
    labels = band_labels(column, edges, rounded=bool(group.quantiles))
    key = sql("len(list_filter({}::DOUBLE[], lambda edge: edge <= {}))", Sql("?", (edges,)), number_sql(column))
    key = sql("CASE WHEN {} IS NOT NULL THEN {} END", column_sql(column), key)

    def picks(at: int) -> Filter:
        start = [_test(column, ">=", edge) for edge in edges[:at][-1:]]
        return (*start, *(_test(column, "<", edge) for edge in edges[at : at + 1]))

    return Split(
        column.title, key, labels.__getitem__, partial(_band_words, column), column, True, picks=picks, is_banded=True
    )


def grouping_names(groups: Sequence[Group]) -> list[str]:
    """Every column or formula that the splits name."""
    tested = (name for group in groups for where in (group.where, *group.groups) for name in tested_names(where))
    return [*(group.column for group in groups if group.column), *tested]


def group_name(view: View, split: Split, key: Any) -> str:
    cell = split.cell(key)
    if cell is None:
        return f"clients whose {split.heading} is blank"
    words = split.words(cell)
    return label(view, split.column, cell) if split.column and words == cell else words


def _test(column: ProfiledColumn, op: Operator, value: Any) -> Condition:
    return Condition(column=column.name, op=op, values=(value,))


def _band_words(column: ProfiledColumn, label: str) -> str:
    if column.meaning == "age":
        return f"clients aged {label}"
    if column.unit and (name := re.fullmatch(rf"(.*?\D)( in)? {column.unit}", column.title)):
        span, open_ended, _ = label.partition(" and over")
        return f"{name[1]} {span} {column.unit}{open_ended}"
    return f"{with_article(column.title)} {label if label.startswith('under') else f'of {label}'}"


def _in_or_out(where: Filter, catalog: Catalog) -> Split:
    inside = filter_words(where, catalog)
    names = {inside: clients_words(where, catalog.unscoped), OTHERS: OTHERS}
    key = sql("NOT {}", filter_sql(where, catalog))
    return Split(
        "group",
        key,
        lambda outside: OTHERS if outside else inside,
        names.__getitem__,
        picks=lambda outside: () if outside else where,
    )


def _listed(groups: Sequence[Filter], catalog: Catalog) -> Split:
    labels = [filter_words(where, catalog) for where in groups]
    names = {label: clients_words(where, catalog.unscoped) for label, where in zip(labels, groups, strict=True)}
    key = membership_sql([filter_sql(where, catalog) for where in groups])
    return Split("group", key, labels.__getitem__, names.__getitem__, overlaps=True, picks=groups.__getitem__)


def membership_sql(tests: Sequence[Sql]) -> Sql:
    """The position of each test that a row passes, as a row of its own."""
    positions = joined(", ", (sql(f"CASE WHEN {{}} THEN {at} END", test) for at, test in enumerate(tests)))
    return sql("unnest(list_filter([{}], lambda place: place IS NOT NULL))", positions)


def _by_value(column: ProfiledColumn, catalog: Catalog) -> Split:
    def picks(value: Any) -> Filter:
        return (_test(column, "=", value),)

    def words(value: Any) -> str:
        if column.name == "risk_tier":
            return f"the {value} tier"
        is_vague = str(value).casefold() in (*RANKS, "yes", "no", "female", "male")
        if is_vague or column.kind == "flag" or column.meaning in ("age", "products", "gender"):
            return clients_words(picks(value), catalog.with_values(column, [value]).unscoped)
        stands_alone = isinstance(value, str) and len(value) > 1
        return value if stands_alone else f"{column.title} {value_words(column, value)}"

    return Split(
        column.title, column_sql(column), lambda value: value, words, column, column.kind == "number", picks=picks
    )


def _by_date(column: ProfiledColumn, group: Group) -> Split:
    if group.bands or group.quantiles or isinstance(group.every, float) or group.every == "day":
        raise UserError(f"{column.name} holds dates. Split it by month, quarter or year.")
    unit = group.every or "year"
    length = LENGTHS[unit]

    def code(at: int) -> str:
        return Period.around(at * length, length).code

    def words(cell: str) -> str:
        return f"{column.title} in {parse_period(cell, datetime.date.max).words}"

    key = sql(f"{{}} // {length}", month_sql(column_sql(column)))
    return Split(
        f"{unit} of {column.title}", key, code, words, column, True, picks=lambda at: (_test(column, "=", code(at)),)
    )


def month_sql(date: Sql) -> Sql:
    """A date's month, counted as `Period` counts it."""
    return sql("(year({}) * 12 + month({}) - 1)", date, date)


def natural_order(key: Any) -> tuple[bool, int, Any]:
    """Sorts low before mid before high, and blanks last."""
    return key is None, RANKS.get(str(key).casefold(), len(RANKS)), key


def _is_banded(group: Group, column: ProfiledColumn) -> bool:
    if group.every == 1 and column.whole_numbers:
        return False
    return (group.bands, group.quantiles, group.every) != (None, None, None) or _is_continuous(column)


def _is_continuous(column: ProfiledColumn) -> bool:
    if column.minimum is None or column.maximum is None:
        return column.kind == "number"
    return not column.whole_numbers or column.maximum - column.minimum > MAX_VALUES_UNBANDED
