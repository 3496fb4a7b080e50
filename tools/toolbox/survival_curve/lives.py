"""Each client's time with the bank, from whichever of tenure, dates and monthly rows the data has."""

from collections.abc import Sequence
from dataclasses import dataclass

from churn_engine.analysis.rows import UNSTATED, Rows
from churn_engine.analysis.survival import spells
from churn_engine.data.vocabulary import mentions
from churn_engine.errors import Unsupported
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, sql
from tools.analyses.selecting import left_sql
from tools.arguments import Filter, Group
from tools.query.filters import column_sql, number_sql, tested_names
from tools.query.groups import grouping_names, month_sql
from tools.query.periods import month_number
from tools.query.population import Population, history, population
from tools.view import View

MONTHS_IN = {"months": 1.0, "years": 12.0, "days": 12 / 365.25}
OPENING = (
    *("open", "opened", "opening", "join", "joined", "joining", "signup", "sign up", "start", "started", "since"),
    *("onboarded", "onboarding", "registered", "registration", "created", "acquired", "acquisition", "enrolled"),
)
CLOSING = (
    *("close", "closed", "closing", "closure", "churn", "churned", "exit", "left", "end", "cancelled", "cancellation"),
)
AS_FIRST_SEEN = "Clients are selected and grouped by their values in their first month on record."
LATE_ENTRY = "A client who joined before the data starts counts only from the tenure at which they were first seen."
SNAPSHOT = "A leaver's tenure is taken as their tenure on leaving, and the table as holding all who ever left."


@dataclass(frozen=True)
class Lives:
    """`people` has a row for each client, with `_entry`, `_exit`, `_gone` and, if it is known, the month `_joined`."""

    people: Population
    unit: str | None
    is_dated: bool
    notes: tuple[str, ...]
    starts: int | None = None  # the first month of monthly rows
    first_seen_by: int = 0  # the tenure by which a new client has a row


def lives(view: View, where: Filter, groups: Sequence[Group]) -> Lives:
    return _from_months(view, where, groups) if view.catalog.is_monthly else _from_table(view, where)


def _date(catalog: Catalog, words: tuple[str, ...]) -> ProfiledColumn | None:
    dates = (column for column in catalog if column.kind == "date" and column.role != "month")
    named = (column for column in dates if mentions(column.name, words))
    return next((column for column in named if not mentions(column.name, ["last", "birth"])), None)


def _from_table(view: View, where: Filter) -> Lives:
    people, catalog = population(view, where), view.catalog
    tenure, opened, closed = catalog.meaning("tenure"), _date(catalog, OPENING), _date(catalog, CLOSING)
    joined = month_sql(column_sql(opened)) if opened else Sql("NULL")
    if tenure:
        length, unit = column_sql(tenure), tenure.unit if tenure.unit in MONTHS_IN else None
    elif opened and closed:
        as_of, ends = view.manifest.as_of, [month_sql(column_sql(date)) for date in (opened, closed)]
        latest = sql("SELECT max(greatest({}, {})) FROM all_clients", *ends)
        now = month_number(as_of) if as_of else catalog.fetch(latest)[0]
        length, unit = sql(f"if(_left, {{}}, {now}) - {{}}", ends[1], joined), "months"
    else:
        raise Unsupported("This data does not say how long clients stayed. That needs tenure, two dates, or months.")
    table = sql(
        "(SELECT *, 0 AS _entry, {} AS _exit, {} AS _gone, {} AS _joined FROM {})",
        *(length, left_sql(people), joined, people.table),
    )
    return Lives(people.over(table), unit, opened is not None, (SNAPSHOT,))


def _from_months(view: View, where: Filter, groups: Sequence[Group]) -> Lives:
    people = population(view, where, "all", churn=True, reads=grouping_names(groups))
    tenure, note = _months_so_far(view)
    stored = population(view, (), people.period, as_stored=True)  # no balance in a month of leaving is read
    read = [column.name for column in view.catalog.underlying([*tested_names(where), *grouping_names(groups)])]
    names = list(dict.fromkeys(name for name in ("month", *read) if name != "client_id"))
    kinds = dict.fromkeys(["client_id", "_left", "_tenure", *names], UNSTATED)
    monthly = Rows(view.frame, kinds, *sql("SELECT *, {} AS _tenure FROM {}", tenure, stored.table))
    each = spells(monthly, "_left", tenure="_tenure", keep=names)
    rows = sql(
        "SELECT *, _left AS _gone, {} - _entry AS _joined FROM ({})",
        *(month_sql(Sql("month")), Sql(each.sql, each.parameters)),
    )
    table, record = sql("({})", rows) if read else view.catalog.keep(rows), history(view)
    return Lives(people.over(table), "months", True, (note, AS_FIRST_SEEN), record.months[0], record.step)


def _months_so_far(view: View) -> tuple[Sql, str]:
    """SQL for a monthly row's tenure in months, and what the reader should know of it."""
    tenure, opened, month = view.catalog.meaning("tenure"), _date(view.catalog, OPENING), month_sql(Sql("month"))
    if opened and not (tenure and tenure.unit == "months"):
        return sql("{} - {}", month, month_sql(column_sql(opened))), LATE_ENTRY
    if tenure:
        months = MONTHS_IN.get(tenure.unit or "") or _months_in_unit(view, tenure)
        return sql(f"floor({{}} * {months}::DOUBLE)", number_sql(tenure)), LATE_ENTRY
    start = history(view).span
    first_seen = sql(f"nullif(min({{}}) OVER (PARTITION BY client_id), {start.first})", month)
    return sql("{} - {}", month, first_seen), (
        f"With no tenure or opening date, only clients who first appear after {start.start:%B %Y} can be followed."
    )


def _months_in_unit(view: View, tenure: ProfiledColumn) -> float:
    """The unit of a tenure whose name gives none shows in how fast it grows."""
    month, length = month_sql(Sql("month")), number_sql(tenure)
    growth = sql(
        """SELECT sum(grown) / nullif(sum(months), 0) FROM (
        SELECT max({}) - min({}) AS grown, max({}) - min({}) AS months FROM all_history GROUP BY client_id)""",
        *(length, length, month, month),
    )
    (a_month,) = view.catalog.fetch(growth)
    return MONTHS_IN["months" if not a_month or 0.3 < a_month < 5 else "years" if a_month <= 0.3 else "days"]
