"""A measure as the engine takes it: a value for each monthly row, to be averaged or added up."""

from dataclasses import dataclass

from churn_engine.errors import UserError
from churn_engine.wording import Format, format_of
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, sql
from tools.analyses.selecting import required_label
from tools.arguments import Filter, Measure
from tools.query.filters import filter_sql, number_sql, picks_leavers, qualifier, some_clients
from tools.query.question import is_state


@dataclass(frozen=True)
class Figure:
    name: str
    form: Format
    value: Sql
    total: bool
    of_leavers: bool = False
    is_stock: bool = False  # it is read in a period's last month, among current clients
    once: bool = False  # a client adds to it in one month at most

    @property
    def is_rate(self) -> bool:
        return self.once and not self.total


def without_leaving(where: Filter, catalog: Catalog) -> Filter:
    return tuple(test for test in where if not picks_leavers(test, catalog))


def is_about_leavers(measure: Measure | None, where: Filter, catalog: Catalog) -> bool:
    if measure is None or (measure.column and catalog[measure.column] == catalog.label):
        return True
    return any(picks_leavers(test, catalog) for test in (*where, *measure.where))


def figure_of(measure: Measure | None, where: Filter, catalog: Catalog) -> Figure:
    """A condition that clients left, wherever it stands, says what is measured and not whom."""
    of_leavers = is_about_leavers(measure, where, catalog)
    measure = measure or Measure(stat="mean", column=required_label(catalog).name)
    if measure.stat not in ("count", "sum", "mean", "share") or (measure.stat == "share" and measure.column):
        raise UserError("Only a count, a sum, a mean or a share of clients can be split into parts. Ask for one.")
    tests = without_leaving(measure.where, catalog)
    passes, whose = filter_sql(tests, catalog), qualifier(tests, catalog.unscoped)
    column = catalog[measure.column] if measure.column and catalog[measure.column] != catalog.label else None
    if of_leavers:
        return _of_leavers(measure.stat, column, passes, whose)
    if column is None:
        if measure.stat == "share" and not tests:
            raise UserError("A share needs conditions: the share of whom?")
        is_count, who = measure.stat == "count", some_clients(tests, catalog.unscoped)
        name = f"the {'number' if is_count else 'share'} of {who}"
        return Figure(
            name, "count" if is_count else "percent", sql("({} IS TRUE)::INTEGER", passes), is_count, is_stock=True
        )
    name, form = _name(measure.stat, column)
    value = sql("CASE WHEN {} THEN {} END", passes, number_sql(column))
    return Figure(
        name + (whose and f" of clients{whose}"), form, value, measure.stat == "sum", is_stock=is_state(column)
    )


def _of_leavers(stat: str, column: ProfiledColumn | None, passes: Sql, whose: str) -> Figure:
    counted = sql("CASE WHEN {} THEN _left::INTEGER END", passes)
    if column is None and stat in ("mean", "share"):
        return Figure("the churn rate" + (whose and f" of clients{whose}"), "percent", counted, False, True, once=True)
    if column is None:
        return Figure(f"the number of leavers{whose}", "count", counted, True, True, once=True)
    name, form = _name(stat, column)
    if stat == "sum":
        lost = sql("{} * coalesce({}, 0)", counted, number_sql(column))
        return Figure(f"the {column.title} lost to leavers{whose}", form, lost, True, True, once=True)
    value = sql("CASE WHEN _left AND {} THEN {} END", passes, number_sql(column))
    return Figure(f"{name} of leavers{whose}", form, value, False, True)


def _name(stat: str, column: ProfiledColumn) -> tuple[str, Format]:
    if column.kind == "flag":
        is_count = stat == "sum"
        return f"the {'number' if is_count else 'share'} with “{column.title}”", "count" if is_count else "percent"
    form = format_of(column)
    if stat == "sum":
        return f"the total {column.title.removeprefix('total ')}", "number" if form == "percent" else form
    return f"the average {column.title}", form
