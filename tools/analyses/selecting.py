"""A population as the rows that the engine analyses, and the columns worth analysing."""

import re
from collections.abc import Collection, Sequence

from churn_engine.analysis.rows import UNSTATED, Rows
from churn_engine.data.vocabulary import mentions, words
from churn_engine.errors import Unsupported, UserError
from churn_engine.schema import Kind
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, sql
from tools.arguments import Filter
from tools.query.filters import column_sql, conditions, number_sql
from tools.query.operands import aliased
from tools.query.population import Population
from tools.view import View

DESCRIBING_ROLES = ("input", "sensitive", "manager")
COMPARABLE_KINDS = ("number", "flag", "category")
UNDRAWN = ("limit", "open to buy", "available")
HOLDINGS = ("balance", "assets", "aum", "deposit")
MONTHLY = ("monthly", "per month", "mrr", "arpu")
SPANS = {12: ("annual", "yearly", "year", "arr", "12"), 3: ("quarterly", "quarter"), 1: ("month",)}
REVENUE = ("revenue", "profit", "margin", "mrr", "arr", "arpu", "fee", "charge", "premium", "bill", "price", "spend")


def rows_of(view: View, people: Population, columns: Sequence[ProfiledColumn] = (), **more: Sql) -> Rows:
    """`client_id`, `month` if there is one, the columns under their names, and `more`."""
    keys = ["client_id", "month"] if people.period else ["client_id"]
    named = {**{key: Sql(key) for key in keys}, **{column.name: _typed(column) for column in columns}, **more}
    kinds: dict[str, Kind] = {column.name: column.kind for column in columns}
    query = sql("SELECT {} FROM ({})", aliased(named), people.rows)
    return Rows(view.frame, dict.fromkeys(named, UNSTATED) | kinds, *query)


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


def revenue_column(catalog: Catalog) -> ProfiledColumn | None:
    """What a client pays the bank. A total to date is no rate of paying."""
    found = (
        column
        for word in REVENUE
        for column in _amounts(catalog)
        if mentions(column.name, [word]) and not mentions(column.name, ["total", "lifetime", "cumulative", "refund"])
    )
    return next(found, None)


def is_held(column: ProfiledColumn) -> bool:
    """Whether it is the client's money, on which the bank earns only a margin."""
    return column.meaning == "balance" or mentions(column.name, HOLDINGS)


def months_covered(column: ProfiledColumn) -> int | None:
    """Over how many months an amount is paid, if its name says: 1 for `monthly_fee`, 6 for `fees_last_6_months`."""
    if mentions(column.name, MONTHLY):
        return 1
    if window := re.search(r"\bl?([1-9]\d?) (?:m|months?)\b", " ".join(words(column.name))):
        return 1 if mentions(column.name, ["average"]) else int(window[1])
    return next((months for months, names in SPANS.items() if mentions(column.name, names)), None)


def value_column(catalog: Catalog) -> ProfiledColumn | None:
    """What a client is worth, unless the question says: never their own income, or credit that they could draw."""
    others = (column for column in _amounts(catalog) if column.unit == "money" and not mentions(column.name, UNDRAWN))
    return catalog.meaning("balance") or revenue_column(catalog) or next(others, None)


def _amounts(catalog: Catalog) -> list[ProfiledColumn]:
    return [c for c in catalog if c.kind == "number" and c.role in ("input", "ignored") and c.meaning != "income"]
