"""The two sides of a condition: a column as SQL, and the values, statistics or periods that it is compared with."""

import datetime
import re
from collections.abc import Iterable, Mapping
from typing import Any

from churn_engine.errors import UserError
from churn_engine.schema import Scalar
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import FORECASTS, Catalog, spellings
from tools.access.database import quoted
from tools.access.formulas import Formula, yes_values
from tools.access.sql import TRUE, Sql, joined, sql
from tools.query.periods import parse_period

STATISTIC = re.compile(r"mean|median|p(100|\d\d?(\.\d+)?)")


def column_sql(column: ProfiledColumn) -> Sql:
    if isinstance(column, Formula):
        return sql(column.template, *map(_term, column.parts))
    return Sql(quoted(column.name))


def _term(column: ProfiledColumn) -> Sql:
    if yes := yes_values(column):
        return sql("({})::INTEGER", among_sql(column, yes))
    return sql("(epoch({}) / 86400)", column_sql(column)) if column.kind == "date" else number_sql(column)


def number_sql(column: ProfiledColumn) -> Sql:
    """A column as a number: a flag is 1 for yes and 0 for no."""
    if column.kind == "flag":
        return sql("({})::INTEGER", among_sql(column, list(column.yes)))
    if column.kind != "number":
        raise UserError(f"{column.name} holds no numbers. Count by it, or ask for the share of one of its values.")
    return sql("{}::DOUBLE", column_sql(column))


def ordered_sql(column: ProfiledColumn) -> Sql:
    """A column whose values have an order."""
    if column.kind not in ("number", "date"):
        raise UserError(f"{column.name} has no order. Name the values that you mean.")
    return sql("{}::DATE", column_sql(column)) if column.kind == "date" else column_sql(column)


def among_sql(column: ProfiledColumn, values: list[Any]) -> Sql:
    subject = column_sql(column)
    if not values:
        return sql("{} != {}", subject, subject)
    if column.kind == "text":
        return sql("lower({}::VARCHAR) IN {}", subject, Sql(f"({', '.join(['lower(?)'] * len(values))})", (*values,)))
    return sql("{} IN {}", subject, Sql(f"({', '.join('?' * len(values))})", tuple(values)))


def among_ids(client_ids: Iterable[str]) -> Sql:
    ids = sorted(client_ids)
    return Sql("client_id IN (SELECT unnest(?::VARCHAR[]))", (ids,)) if ids else Sql("FALSE")


def aliased(values: Mapping[str, Sql]) -> Sql:
    """What follows SELECT, to give each value its name."""
    return joined(", ", (sql("{} AS {}", value, Sql(quoted(name))) for name, value in values.items()))


def not_left_sql(catalog: Catalog) -> Sql:
    """True for clients who are not known to have left."""
    return TRUE if catalog.label is None else sql("({} IS DISTINCT FROM 1)", number_sql(catalog.label))


def is_forecast(column: ProfiledColumn, catalog: Catalog) -> bool:
    return any(part.role == "score" and part.name in FORECASTS for part in catalog.underlying([column.name]))


def is_statistic(column: ProfiledColumn, value: Scalar) -> bool:
    return column.kind in ("number", "date") and isinstance(value, str) and STATISTIC.fullmatch(value) is not None


def statistic_query(column: ProfiledColumn, name: str, catalog: Catalog, per: ProfiledColumn | None = None) -> Sql:
    """A `_key` and a `_value` for each group. In every period, "high" is judged by the latest month's clients."""
    fraction = 0.5 if name in ("mean", "median") else float(name[1:]) / 100
    aggregate = "avg({})" if name == "mean" else f"quantile_cont({{}}, {fraction})"
    is_current = catalog.is_monthly or is_forecast(column, catalog)
    return sql(
        f"SELECT {{}} AS _key, {aggregate} AS _value FROM {{}} WHERE {{}} {'GROUP BY 1' if per else ''}",
        column_sql(per) if per else Sql("NULL"),
        ordered_sql(column),
        catalog.table if column.name in catalog.added else Sql("clients"),
        not_left_sql(catalog) if is_current else TRUE,
    )


def values_of(column: ProfiledColumn, value: Scalar, catalog: Catalog) -> list[Any]:
    """The column's own values that a value stands for."""
    if is_statistic(column, value):
        return [catalog.fetch(statistic_query(column, str(value), catalog))[1]]
    return spellings(column, value)


def days_of(column: ProfiledColumn, value: Scalar, catalog: Catalog) -> tuple[datetime.date, datetime.date]:
    """The first and last day of a date or a period. With no as-of date, "now" is the column's latest."""
    if is_statistic(column, value):
        (moment,) = values_of(column, value, catalog)
        return (moment.date(),) * 2
    if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        try:
            return (datetime.date.fromisoformat(str(value)),) * 2
        except ValueError as error:
            raise UserError(f"{value!r} is not a date. Write it as YYYY-MM-DD.") from error
    now = catalog.as_of or catalog.fetch(sql("SELECT max({}) FROM all_clients", ordered_sql(column)))[0]
    if days := re.fullmatch(r"last (\d{1,5}) days?", str(value)):
        return now - datetime.timedelta(days=int(days[1]) - 1), now
    period = parse_period(str(value), now)
    return period.start, period.end


def rank_of(value: Scalar) -> int:
    if not str(value).removesuffix(".0").isdecimal() or not 0 < float(value) < 2**31:
        raise UserError(f"top and bottom take a number of clients, not {value!r}. For the top tenth, ask for >= p90.")
    return int(float(value))
