"""Choosing the table that a query reads: the clients' own rows, their daily activity or their transactions."""

from collections.abc import Sequence
from dataclasses import replace

from churn_engine.errors import Unsupported
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import Sql, joined, sql
from tools.arguments import Filter
from tools.query.filters import column_sql, tested_names
from tools.query.periods import Period, month_number
from tools.query.population import UNDATED_LEAVING, History, Population, over_period, population, where_known
from tools.query.time_series import INSTITUTION, full_catalog, require_dated, source_for
from tools.view import View


def source_rows(
    view: View,
    where: Filter,
    period: str | Period | None,
    *,
    measured: Sequence[str],
    tested: Sequence[str],
    churn: bool,
    daily: bool = False,
    as_stored: bool = False,
) -> Population:
    """Figures are of the `measured` names. The `tested` ones choose or split the rows."""
    is_plain = all(name in view.catalog for name in (*measured, *tested))
    catalog = view.catalog if is_plain else full_catalog(view)
    columns = catalog.underlying([*measured, *tested])
    is_monthly = view.catalog.is_monthly
    is_dated = period not in (None, "all") or (period == "all" and is_monthly)
    if is_dated and churn and not is_monthly:
        raise Unsupported(UNDATED_LEAVING)
    if is_dated:
        for column in catalog.underlying(measured):
            require_dated(view, column)
    if any(column.name in catalog.added for column in columns) or daily or (is_dated and not is_monthly):
        names = [[column.name for column in read] for read in (catalog.underlying(measured), columns)]
        source = source_for(view, "day" if daily else "month", *names, join="JOIN" if as_stored else "LEFT JOIN")
        if source.table != "history":
            if churn:
                raise Unsupported(f"Who left and the {source.table} are two questions. Ask one at a time.")
            rows = sql("SELECT *, date_trunc('month', _period) AS _month FROM ({})", source.rows)
            found = over_period(view, rows, source.catalog, where, _months_of(view, source.table), period)
            found = found if as_stored else where_known(found, [*measured, *tested], churn=False)
            return _scored(replace(found, method=source.note), columns, view)
    found = population(view, where, period, churn=churn, as_stored=as_stored, reads=[*measured, *tested])
    return _scored(found, columns, view) if is_dated or found.months > 1 else found


def client_totals(records: Population, names: Sequence[str] = ()) -> Population:
    """A row for each client, and institution if that is named: the period's totals, and other values as they last were.

    Conditions on what is added up apply to the totals, and the others to the records.
    """
    catalog = records.catalog
    summed = {column for column in catalog if column.name in catalog.added and column.kind == "number"}
    on_totals = tuple(test for test in records.where if summed & set(catalog.underlying(tested_names((test,)))))
    on_records = tuple(test for test in records.where if test not in on_totals)
    is_apart = INSTITUTION.name in catalog.added and INSTITUTION.name in map(str.casefold, names)
    keys = ["client_id", INSTITUTION.name] if is_apart else ["client_id"]
    values = (
        sql("{} AS {}", _over_records(column, column in summed), column_sql(column))
        for column in catalog
        if column.name not in keys
    )
    totals = sql(
        f"""(SELECT {", ".join(keys)}, bool_or(_left) AS _left, TRUE AS _last, max(_month) AS _month, {{}}
        FROM ({{}}) GROUP BY {", ".join(keys)})""",
        *(joined(", ", values), replace(records, where=on_records).rows),
    )
    method = f"Figures are over each client's total for the period{', with each institution' if is_apart else ''}."
    return replace(records.over(totals), where=on_totals, method=method)


def _over_records(column: ProfiledColumn, is_summed: bool) -> Sql:
    if is_summed:
        return sql("fsum({})" if column.unit == "money" or column.whole_numbers else "favg({})", column_sql(column))
    if column.name == INSTITUTION.name:
        return Sql("string_agg(DISTINCT institution, ', ' ORDER BY institution)")
    return sql("arg_max({}, _month)", column_sql(column))


def _months_of(view: View, table: str) -> History:
    (days,) = view.catalog.fetch(Sql(f"SELECT list(DISTINCT date_trunc('month', date)::DATE) FROM all_{table}"))
    if not days:
        raise Unsupported(f"The {table} table is empty.")
    return History(tuple(sorted(map(month_number, days))), None)


def _scored(found: Population, columns: list[ProfiledColumn], view: View) -> Population:
    """Before a score exists, "how many are high-risk" is unknown and not zero, so those months are left out."""
    scores = [column for column in columns if column.role == "score"]
    if not scores or found.period is None or not view.manifest.has_history:
        return found
    known = joined(" AND ", (sql("count({}) > 0", column_sql(column)) for column in scores))
    (days,) = view.catalog.fetch(sql("SELECT list(month) FROM (SELECT month FROM history GROUP BY 1 HAVING {})", known))
    months = sorted(set(found.on_record) & set(map(month_number, days or ())))
    if not months:
        raise Unsupported(f"There is no {scores[0].title} for {found.period.words}.")
    return found if len(months) == found.months else found.in_months(months)
