"""Conditions as SQL. Tools also take their words for conditions from here."""

from collections.abc import Iterator
from typing import Any

from churn_engine.errors import UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog, spellings
from tools.access.formulas import Formula
from tools.access.sql import TRUE, Sql, joined, sql
from tools.arguments import AnyOf, Condition, Filter
from tools.query.literal import NEGATIVE, filter_words, value_words
from tools.query.operands import (
    among_sql,
    column_sql,
    days_of,
    is_forecast,
    is_statistic,
    not_left_sql,
    number_sql,
    ordered_sql,
    rank_of,
    statistic_query,
    values_of,
)
from tools.query.phrases import among_words, clients_words, counted_clients, qualifier, some_clients

# What is defined elsewhere, and used by most who use conditions.
__all__ = [
    "among_words",
    "clients_words",
    "column_sql",
    "counted_clients",
    "filter_words",
    "not_left_sql",
    "number_sql",
    "qualifier",
    "some_clients",
    "value_words",
]

ORDERINGS = ("<", "<=", ">", ">=")
RANKS = {"top": "DESC", "bottom": "ASC"}


def filter_sql(where: Filter, catalog: Catalog) -> Sql:
    """True, false, or NULL where a blank leaves it open. The top N are ranked among those who pass the rest."""
    if not where:
        return TRUE
    ranks = [part for part in where if isinstance(part, Condition) and part.op in RANKS]
    tests = [_part_sql(part, catalog) for part in where if part not in ranks]
    others = joined(" AND ", tests or [TRUE])
    return sql("({})", joined(" AND ", [*tests, *(_rank_sql(part, others, catalog) for part in ranks)]))


def current_sql(where: Filter, catalog: Catalog) -> Sql:
    """True for the clients who pass and have not left."""
    return sql("{} AND {}", filter_sql(where, catalog), not_left_sql(catalog))


def as_json(where: Filter) -> list[dict[str, Any]]:
    return [test.model_dump(mode="json", exclude_defaults=True) for test in where]


def conditions(where: Filter) -> Iterator[Condition]:
    for part in where:
        yield from (item for branch in part.any_of for item in branch) if isinstance(part, AnyOf) else [part]


def tested_names(where: Filter) -> list[str]:
    """Every column or formula that the conditions name."""
    return [name for test in conditions(where) for name in (test.column, test.other_column, test.per) if name]


def picks_leavers(test: Condition | AnyOf, catalog: Catalog) -> bool | None:
    """True for a condition that says "left", False for "has not left", and None for any other."""
    label = catalog.label
    if label is None or isinstance(test, AnyOf) or test.column.casefold() != label.name.casefold():
        return None
    if test.op not in ("=", "!=", "in", "not_in") or not test.values:
        return None
    values = {spelling for value in test.values for spelling in spellings(label, value)}
    passing = {*label.values, *label.yes} - values if test.op in NEGATIVE else values
    return {frozenset(label.yes): True, frozenset(label.values) - {*label.yes}: False}.get(frozenset(passing))


def _part_sql(part: Condition | AnyOf, catalog: Catalog) -> Sql:
    if isinstance(part, AnyOf):
        return sql("({})", joined(" OR ", (filter_sql(branch, catalog) for branch in part.any_of)))
    column = catalog[part.column]
    if part.per and not (part.op in (*ORDERINGS, "=") and part.values and is_statistic(column, part.values[0])):
        raise UserError("`per` goes with top, bottom, or a comparison with mean, median or a percentile such as p75.")
    if part.op in ("missing", "present"):
        return sql("{} IS NULL" if part.op == "missing" else "{} IS NOT NULL", column_sql(column))
    if part.op in ("=", "!=") and (rounded := _equal_but_for_rounding(part, column, catalog)):
        return sql("NOT {}", rounded) if part.op == "!=" else rounded
    if part.other_column:
        return sql(f"{{}} {part.op} {{}}", *_comparable(column, catalog[part.other_column]))
    if part.per:
        return _against_group(part, column, catalog[part.per], catalog)
    test = _date_sql(part, column, catalog) if column.kind == "date" else _value_sql(part, column, catalog)
    return sql("NOT ({})", test) if part.op in NEGATIVE else test


def _equal_but_for_rounding(test: Condition, column: ProfiledColumn, catalog: Catalog) -> Sql | None:
    """For arithmetic, where 0.1 + 0.2 is not quite 0.3."""
    other = catalog[test.other_column] if test.other_column else None
    if test.per or not (isinstance(column, Formula) or isinstance(other, Formula)):
        return None
    value = number_sql(other) if other else Sql("?::DOUBLE", (*values_of(column, test.values[0], catalog),))
    return sql("(abs({} - {}) <= 1e-8 + 1e-12 * abs({}))", number_sql(column), value, value)


def _comparable(one: ProfiledColumn, other: ProfiledColumn) -> Iterator[Sql]:
    return map(column_sql if one.kind == other.kind != "flag" else number_sql, (one, other))


def _value_sql(test: Condition, column: ProfiledColumn, catalog: Catalog) -> Sql:
    values = [spelling for value in test.values for spelling in values_of(column, value, catalog)]
    if test.op in ORDERINGS:
        return sql(f"{{}} {test.op} {{}}", ordered_sql(column), Sql("?", (values[0],)))
    if "between" in test.op:
        subject = ordered_sql(column)
        return sql("{} BETWEEN {}", subject, Sql("? AND ?", tuple(values if None in values else sorted(values))))
    return among_sql(column, values)


def _date_sql(test: Condition, column: ProfiledColumn, catalog: Catalog) -> Sql:
    """A period stands for all its days: "before 2025" ends where 2025 starts, and "after 2025" starts where it ends."""
    day, spans = ordered_sql(column), sorted(days_of(column, value, catalog) for value in test.values)
    if test.op in ORDERINGS:
        first, last = spans[0]
        return sql(f"{{}} {test.op} {{}}", day, Sql("?", (first if test.op in ("<", ">=") else last,)))
    if "between" in test.op:
        spans = [(spans[0][0], max(last for _, last in spans))]
    return sql("({})", joined(" OR ", (sql("{} BETWEEN {}", day, Sql("? AND ?", span)) for span in spans)))


def _against_group(test: Condition, column: ProfiledColumn, per: ProfiledColumn, catalog: Catalog) -> Sql:
    groups = statistic_query(column, str(test.values[0]), catalog, per)
    bar = sql("(SELECT _value FROM ({}) WHERE _key = {})", groups, column_sql(per))
    return sql(f"{{}} {test.op} {{}}", ordered_sql(column), bar)


def _rank_sql(test: Condition, others: Sql, catalog: Catalog) -> Sql:
    column = catalog[test.column]
    value = ordered_sql(column)
    return sql(
        f"""client_id IN (SELECT client_id FROM (
            SELECT client_id, {{}} AS _key, max({{}}) AS _value FROM {{}} WHERE {{}} AND {{}} GROUP BY 1, 2
        ) WHERE _value IS NOT NULL QUALIFY row_number() OVER (
            PARTITION BY _key ORDER BY _value {RANKS[test.op]}, client_id) <= {rank_of(test.values[0])})""",
        *(column_sql(catalog[test.per]) if test.per else Sql("0"), value, catalog.table, others),
        not_left_sql(catalog) if is_forecast(column, catalog) else TRUE,
    )
