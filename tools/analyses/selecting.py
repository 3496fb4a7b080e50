"""A population as the rows that the engine analyses, and the columns worth analysing."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from churn_engine.analysis.rows import Rows
from churn_engine.data.vocabulary import mentions
from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.database import quoted
from tools.access.sql import Sql, joined, sql
from tools.arguments import Filter
from tools.query.filters import column_sql, conditions, number_sql
from tools.query.population import Population, history
from tools.view import View

DESCRIBING_ROLES = ("input", "sensitive", "manager")
COMPARABLE_KINDS = ("number", "flag", "category")
REVENUE = ("revenue", "profit", "margin", "mrr", "arr", "arpu", "fee", "charge", "premium", "bill", "price", "spend")
# Closing may have reset a column that is zero or blank for this share of the leavers, and for less of the others.
RESET_SHARE, USUAL_SHARE = 0.9, 0.75


def rows_of(view: View, people: Population, columns: Sequence[ProfiledColumn] = (), **more: Sql) -> Rows:
    """`client_id`, `month` if there is one, the columns under their names, and `more`."""
    keys = ["client_id", "month"] if people.period else ["client_id"]
    named = {**{key: Sql(key) for key in keys}, **{column.name: _typed(column) for column in columns}, **more}
    parts = (sql("{} AS {}", value, Sql(quoted(name))) for name, value in named.items())
    return Rows(view.frame, *sql("SELECT {} FROM ({})", joined(", ", parts), people.rows))


def _typed(column: ProfiledColumn) -> Sql:
    """The engine goes by type: a flag is true or false, and a numeric code is no quantity."""
    if column.kind == "flag":
        return sql("{} = 1", number_sql(column))
    return sql("{}::VARCHAR", column_sql(column)) if column.kind == "category" else column_sql(column)


def attributes(catalog: Catalog, names: Sequence[str], without: Collection[str] = ()) -> list[ProfiledColumn]:
    """The columns named, or else all that describe a client but those `without`."""
    chosen = list(dict.fromkeys(catalog[name] for name in names))
    if unfit := [column.name for column in chosen if column.kind not in COMPARABLE_KINDS]:
        raise UserError(f"Clients cannot be compared by {listed(unfit)}. Choose numbers, categories or yes/no columns.")
    usual = (column for column in catalog if column.role in DESCRIBING_ROLES and column.kind in COMPARABLE_KINDS)
    return chosen or [column for column in usual if column.name not in without]


def tested(catalog: Catalog, *filters: Filter) -> list[ProfiledColumn]:
    return catalog.underlying(test.column for where in filters for test in conditions(where))


def required_label(catalog: Catalog) -> ProfiledColumn:
    if catalog.label is None:
        raise Unsupported("This data does not say who left. Add a column that does, and build again.")
    return catalog.label


def left_sql(people: Population) -> Sql:
    """In a single table a blank label is unknown. In monthly rows it is a month without leaving."""
    return Sql("_left") if people.period else sql("{} = 1", number_sql(required_label(people.catalog)))


def before_closing(view: View, people: Population, columns: Sequence[ProfiledColumn]) -> Population:
    """Where closing resets a column, leavers get its value of the month before, or "no products" would lead."""
    own = [column for column in columns if column.name in view.catalog and column.meaning != "balance"]
    reset = _reset_by_closing(people, own) if people.period else []
    if not reset:
        return people
    names = [column_sql(column) for column in reset]
    earlier = sql(
        f"""SELECT client_id, month + INTERVAL {history(view).step} MONTH AS month, TRUE AS _left, {{}} FROM history
        WHERE client_id IN (SELECT client_id FROM {{}} WHERE _left)""",
        *(joined(", ", names), people.table),
    )
    replaced = joined(", ", (sql("if(b._left, b.{}, a.{}) AS {}", name, name, name) for name in names))
    table = sql(
        "(SELECT a.* REPLACE ({}) FROM {} a LEFT JOIN ({}) b USING (client_id, month, _left))",
        *(replaced, people.table, earlier),
    )
    note = (
        f"As closing resets {listed(column.title for column in reset)}, leavers have their values of the month before."
    )
    return replace(people, table=table, catalog=people.catalog.of(table), notes=(*people.notes, note))


def _reset_by_closing(people: Population, columns: Sequence[ProfiledColumn]) -> list[ProfiledColumn]:
    """Judged on the whole history, so that the catalog can keep the answer for the next question."""
    label = people.catalog.label
    if label is None or not columns:
        return []
    empty = [
        sql("{} IS NULL", column_sql(own)) if own.kind == "category" else sql("coalesce({}, 0) = 0", number_sql(own))
        for own in columns
    ]
    shares = joined(", ", (sql("avg(({})::INTEGER)", test) for test in empty))
    leavers, others = (
        people.catalog.fetch(sql(f"SELECT {{}} FROM {table} WHERE {{}} {test} 1", shares, number_sql(label)))
        for table, test in (("all_history", "="), ("all_clients", "IS DISTINCT FROM"))
    )
    pairs = zip(columns, leavers, others, strict=True)
    return [column for column, own, usual in pairs if (own or 0) >= RESET_SHARE and (usual or 0) < USUAL_SHARE]


def revenue_column(catalog: Catalog) -> ProfiledColumn | None:
    """What a client pays the bank. A total to date is no rate of paying."""
    found = (
        column
        for word in REVENUE
        for column in _amounts(catalog)
        if mentions(column.name, [word]) and not mentions(column.name, ["total", "lifetime", "cumulative", "refund"])
    )
    return next(found, None)


def value_column(catalog: Catalog) -> ProfiledColumn | None:
    """What a client is worth, unless the question says: never their own income."""
    others = (column for column in _amounts(catalog) if column.unit == "money")
    return catalog.meaning("balance") or revenue_column(catalog) or next(others, None)


def _amounts(catalog: Catalog) -> list[ProfiledColumn]:
    return [c for c in catalog if c.kind == "number" and c.role in ("input", "ignored") and c.meaning != "income"]
