"""Monthly rows around a leaving: where it is, and what a client held before closing emptied it."""

from collections.abc import Sequence

from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, joined, sql
from tools.query.operands import column_sql, not_left_sql, number_sql

# Closing may have reset a column that is zero or blank for this share of the leavers, and for less of the others.
RESET_SHARE, USUAL_SHARE = 0.9, 0.75
LEAVING = Sql("month::DATE || client_id")


def until_leaving(table: str, catalog: Catalog) -> Sql:
    """Some exports go on listing a leaver, still marked, in every later month. Only the first mark is a leaving."""
    if catalog.label is None or not catalog.is_monthly:
        return Sql(table)
    marked = sql("FROM all_history WHERE NOT {}", not_left_sql(catalog))
    if not catalog.fetch(sql("SELECT count(*) > count(DISTINCT client_id) {}", marked))[0]:
        return Sql(table)
    repeats = sql(
        """SELECT client_id, month FROM all_history SEMI JOIN ({}) USING (client_id)
        QUALIFY NOT ({} OR lag({}, 1, TRUE) OVER (PARTITION BY client_id ORDER BY month))""",
        *(marked, not_left_sql(catalog), not_left_sql(catalog)),
    )
    return sql(f"(FROM {table} ANTI JOIN {{}} USING (client_id, month))", catalog.keep(repeats))


def with_balances(catalog: Catalog) -> Sql:
    """The monthly rows, where a leaver whose balance is gone has that of the month before."""
    balance, rows = catalog.meaning("balance"), until_leaving("history", catalog)
    if balance is None or catalog.label is None or not catalog.is_monthly:
        return rows
    return restored(rows, [balance], sql("NOT {} AND {}", not_left_sql(catalog), _is_empty(balance)), catalog)


def restored(rows: Sql, columns: Sequence[ProfiledColumn], test: Sql, catalog: Catalog) -> Sql:
    """The rows, where those that pass the test have these columns as they were in their client's previous row."""
    names = [column_sql(column) for column in columns]
    before = [f"_before{at}" for at in range(len(names))]
    previous = sql(
        """SELECT _leaving, {} FROM history JOIN (SELECT client_id, month AS _closed, {} AS _leaving FROM {} WHERE {})
        USING (client_id) WHERE month < _closed GROUP BY 1""",
        joined(", ", (sql(f"arg_max_null({{}}, month) AS {old}", now) for old, now in zip(before, names, strict=True))),
        *(LEAVING, until_leaving("history", catalog), test),
    )
    keyed = sql("SELECT *, if({}, NULL, {}) AS _leaving FROM {}", not_left_sql(catalog), LEAVING, rows)
    # A join on one column to grouped rows is one that DuckDB drops where nothing reads from it.
    return sql(
        f"""(SELECT * EXCLUDE (_leaving, {", ".join(before)}) REPLACE ({{}}) FROM ({{}})
        LEFT JOIN (SELECT _leaving, any_value(COLUMNS('^_before')) FROM {{}} GROUP BY 1) USING (_leaving))""",
        joined(", ", (sql(f"coalesce({old}, {{}}) AS {{}}", now, now) for old, now in zip(before, names, strict=True))),
        *(keyed, catalog.keep(previous)),
    )


def reset_by_closing(columns: Sequence[ProfiledColumn], catalog: Catalog) -> list[ProfiledColumn]:
    """Judged on the whole history, so that the catalog can keep the answer for the next question."""
    if catalog.label is None or not columns:
        return []
    shares = joined(", ", (sql("avg(({})::INTEGER)", _is_empty(column)) for column in columns))
    leavers = catalog.fetch(sql("SELECT {} FROM all_history WHERE NOT {}", shares, not_left_sql(catalog)))
    others = catalog.fetch(sql("SELECT {} FROM all_clients WHERE {}", shares, not_left_sql(catalog)))
    pairs = zip(columns, leavers, others, strict=True)
    return [column for column, share, usual in pairs if (share or 0) >= RESET_SHARE and (usual or 0) < USUAL_SHARE]


def _is_empty(column: ProfiledColumn) -> Sql:
    if column.kind in ("number", "flag"):
        return sql("coalesce({}, 0) = 0", number_sql(column))
    return sql("{} IS NULL", column_sql(column))
