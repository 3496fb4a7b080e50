"""Conditions as SQL and as words."""

import datetime
from collections.abc import Iterator
from typing import Any

from churn_engine.errors import UserError
from churn_engine.schema import Scalar
from churn_engine.wording import listed, shown
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import AnyOf, Condition, Filter
from tools.catalog import Catalog, spellings
from tools.database import quoted
from tools.sql import TRUE, Sql, joined, sql

ORDERINGS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
DATE_ORDERINGS = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}
NEGATIVE = ("!=", "not_in", "not_between")


def column_sql(column: ProfiledColumn) -> Sql:
    return Sql(quoted(column.name))


def number_sql(column: ProfiledColumn) -> Sql:
    """A column as a number: a flag is 1 for yes and 0 for no."""
    if column.kind == "flag":
        return sql("({})::INTEGER", _among(column, list(column.yes)))
    if column.kind != "number":
        raise UserError(f"{column.name} holds no numbers. Count by it, or ask for the share of one of its values.")
    return sql("{}::DOUBLE", column_sql(column))


def filter_sql(where: Filter, catalog: Catalog) -> Sql:
    """True, false, or NULL where a blank leaves it open."""
    if not where:
        return TRUE
    return sql("({})", joined(" AND ", (_part_sql(part, catalog) for part in where)))


def not_left_sql(catalog: Catalog) -> Sql:
    """True for clients who are not known to have left."""
    return TRUE if catalog.label is None else sql("{} IS DISTINCT FROM 1", number_sql(catalog.label))


def conditions(where: Filter) -> Iterator[Condition]:
    for part in where:
        yield from (item for branch in part.any_of for item in branch) if isinstance(part, AnyOf) else [part]


def _part_sql(part: Condition | AnyOf, catalog: Catalog) -> Sql:
    if isinstance(part, AnyOf):
        return sql("({})", joined(" OR ", (filter_sql(branch, catalog) for branch in part.any_of)))
    column = catalog[part.column]
    if part.op in ("missing", "present"):
        return sql("{} IS NULL" if part.op == "missing" else "{} IS NOT NULL", column_sql(column))
    if part.other_column:
        return sql(f"{{}} {part.op} {{}}", number_sql(column), number_sql(catalog[part.other_column]))
    if column.kind == "date":
        subject, values = sql("{}::DATE", column_sql(column)), [_date(value) for value in part.values]
    else:
        subject, values = column_sql(column), _values(part, column)
    if part.op in ORDERINGS or "between" in part.op:
        if column.kind not in ("number", "date"):
            raise UserError(f"{column.name} has no order. Name the values that you mean.")
        test = sql("{} {}", subject, _range(part, values))
    else:
        test = _among(column, values, subject)
    return sql("NOT ({})", test) if part.op in NEGATIVE else test


def _range(condition: Condition, values: list[Any]) -> Sql:
    if condition.op in ORDERINGS:
        return Sql(f"{condition.op} ?", tuple(values))
    return Sql("BETWEEN ? AND ?", tuple(sorted(values)))


def _among(column: ProfiledColumn, values: list[Any], subject: Sql | None = None) -> Sql:
    subject = subject or column_sql(column)
    if not values:
        return sql("{} != {}", subject, subject)
    if column.kind == "text":
        return sql("lower({}::VARCHAR) IN {}", subject, Sql(f"({', '.join(['lower(?)'] * len(values))})", (*values,)))
    return sql("{} IN {}", subject, Sql(f"({', '.join('?' * len(values))})", tuple(values)))


def _values(condition: Condition, column: ProfiledColumn) -> list[Any]:
    return [spelling for value in condition.values for spelling in spellings(column, value)]


def _date(value: Scalar) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(value))
    except ValueError as error:
        raise UserError(f"{value!r} is not a date. Write it as YYYY-MM-DD.") from error


def filter_words(where: Filter, catalog: Catalog) -> str:
    """As in "geography is Germany and age is over 50"."""
    return " and ".join(_part_words(part, catalog, bracketed=len(where) > 1) for part in where)


def clients_words(where: Filter, catalog: Catalog) -> str:
    """As in "clients where geography is Germany", or "all clients in your book"."""
    return f"{'' if where else 'all '}clients{qualifier(where, catalog)}"


def qualifier(where: Filter, catalog: Catalog) -> str:
    """What follows "310 clients", if anything: " in your book where age is over 50"."""
    return catalog.scope + (f" where {filter_words(where, catalog)}" if where else "")


def _part_words(part: Condition | AnyOf, catalog: Catalog, *, bracketed: bool) -> str:
    if isinstance(part, AnyOf):
        words = ", or ".join(filter_words(branch, catalog) for branch in part.any_of)
        return f"({words})" if bracketed else words
    column = catalog[part.column]
    if part.op in ("missing", "present"):
        return f"{column.title} is {'blank' if part.op == 'missing' else 'not blank'}"
    if part.other_column:
        return f"{column.title} is {ORDERINGS[part.op]} {catalog[part.other_column].title}"
    values = [value_words(column, value) for value in _values(part, column)]
    if column.kind == "flag" and not values:
        values = ["no"]
    verb = "is not" if part.op in NEGATIVE else "is"
    if part.op in ORDERINGS:
        return f"{column.title} is {(DATE_ORDERINGS if column.kind == 'date' else ORDERINGS)[part.op]} {values[0]}"
    if "between" in part.op:
        return f"{column.title} {verb} between {values[0]} and {values[1]} inclusive"
    return f"{column.title} {verb} {listed(values, 'or')}"


def value_words(column: ProfiledColumn, value: Any) -> str:
    """A value in full, since a rounded threshold would misstate the condition."""
    if value is None or isinstance(value, str):
        return shown(value)
    if column.kind == "flag":
        return shown(value in column.yes)
    if column.unit == "rate" and column.role == "score":
        return f"{100 * value:.12g}%"
    return f"{value:,.12g}" if column.kind == "number" else str(value)
