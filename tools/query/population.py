"""The rows that a question covers: those of a period that pass its conditions."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from churn_engine.errors import Unsupported
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import Sql, joined, sql
from tools.arguments import Filter
from tools.query.closings import reset_by_closing, restored, until_leaving, with_balances
from tools.query.filters import clients_words, column_sql, filter_sql, not_left_sql, picks_leavers, tested_names
from tools.query.groups import month_sql
from tools.query.known import gap_in
from tools.query.periods import EARLIEST, Period, first_day, month_number, parse_period
from tools.view import View

FLOW_PERIOD = "last 12 months"
# With this many leavers in a usual month, a month with none is unrecorded: by chance it is one in twenty.
USUAL_LEAVERS = 3
UNDATED_LEAVING = (
    "This data does not say when clients left, month by month. Churn over time needs a month column, or a build with "
    "the closing date as --target."
)
EMPTIED = "Where closing emptied a leaver's balance, it is taken from the month before."
# A number in [0, 1) for each stored row, to sample by: multiples of the golden ratio spread evenly.
DRAW = "((_row * 2654435761 & 4294967295) / 4294967296)"


@dataclass(frozen=True)
class History:
    """The months on record, and the last of them if its leavers are not in the data yet."""

    months: tuple[int, ...]
    unrecorded: Period | None

    @property
    def span(self) -> Period:
        return Period(self.months[0], self.months[-1])

    @property
    def step(self) -> int:
        """The calendar months that a row stands for: three in quarterly data."""
        return max(1, round((self.span.months - 1) / max(1, len(self.months) - 1)))

    @property
    def last_recorded(self) -> int:
        """The last month whose leavers are known."""
        return self.months[-2 if self.unrecorded else -1]

    def months_in(self, period: Period) -> list[int]:
        return [month for month in self.months if period.first <= month <= period.last]


@dataclass(frozen=True)
class Population:
    """`table` has a row for each client and month of `period`, or for each client where the data has no months.

    Its columns are those of `catalog`, with `_month`, `_left` (true in the month of leaving) and `_last` (true in
    the period's last month).
    """

    table: Sql
    catalog: Catalog
    where: Filter = ()
    period: Period | None = None
    on_record: tuple[int, ...] = ()  # the months of the period that have rows
    notes: tuple[str, ...] = ()  # what the reader must be told about the period
    method: str = ""  # what a row is, if not a client in a month

    @property
    def months(self) -> int:
        return len(self.on_record) or 1

    @property
    def rows(self) -> Sql:
        """A query for the rows that pass `where`. The churn rate is sum(_left) / (count(*) / months)."""
        return sql("SELECT * FROM {} WHERE {}", self.table, filter_sql(self.where, self.catalog))

    def each_client_once(self) -> "Population":
        """The period's leavers as they left, and the others in its last month."""
        return self.only(Sql("_left OR _last")) if self.months > 1 else self

    def leavers(self) -> "Population":
        return self.only(Sql("_left"))

    def current(self) -> "Population":
        """Those who were still clients at the period's end."""
        return self.only(Sql("_last AND NOT _left"))

    def only(self, test: Sql) -> "Population":
        return self.over(sql("(FROM {} WHERE {})", self.table, test))

    def over(self, table: Sql) -> "Population":
        """With other rows in place of its own."""
        return replace(self, table=table, catalog=self.catalog.of(table))

    def in_months(self, months: Sequence[int]) -> "Population":
        month = month_sql(Sql("_month"))
        rows = f"(SELECT * REPLACE ({{}} = {months[-1]} AS _last) FROM {{}} WHERE {{}} IN {list(months)})"
        table = sql(rows, month, self.table, month)
        return replace(self.over(table), period=Period(months[0], months[-1]), on_record=tuple(months))

    @property
    def during(self) -> str:
        """As in " in Q4 2025", with its space; nothing where the data has no months."""
        return f" {self.period.during}" if self.period else ""

    @property
    def words(self) -> str:
        return clients_words(self.where, self.catalog) + self.during


def population(
    view: View,
    where: Filter = (),
    period: str | Period | None = None,
    *,
    churn: bool = False,
    as_stored: bool = False,
    reads: Sequence[str] = (),
) -> Population:
    """By default the latest month or, for a question about `churn`, the last 12 whose leavers are recorded.

    `reads` names the columns that the answer rests on, beside those of `where`.
    """
    catalog, is_monthly = view.catalog, view.catalog.is_monthly
    if (period is None and (as_stored or not is_monthly)) or (period == "all" and not is_monthly):
        return _latest(catalog, where)
    if period is None and not churn:
        latest = month_number(view.manifest.as_of or view.manifest.created)
        return replace(_latest(catalog, where), period=Period(latest, latest), on_record=(latest,))
    if churn and not is_monthly:
        raise Unsupported(UNDATED_LEAVING)
    view.require_history()
    monthly = Sql("history") if as_stored else with_balances(catalog)
    rows = sql("SELECT *, month AS _month FROM {}", monthly)
    record = history(view) if churn and not as_stored else replace(history(view), unrecorded=None)
    found = over_period(view, rows, catalog, where, record, period)
    return found if as_stored else where_known(found, reads, churn=churn)


def where_known(people: Population, reads: Sequence[str], *, churn: bool) -> Population:
    """Leaves out the months before a column starts, and says so. One month cannot stand for a longer period."""
    catalog = people.catalog
    columns = [c for c in catalog.underlying([*tested_names(people.where), *reads]) if c.name not in catalog.added]
    of_leavers = any(picks_leavers(test, catalog) for test in people.where)
    if (gap := gap_in(catalog, columns, people.period, churn=churn, of_leavers=of_leavers)) is None:
        return people
    months = [month for month in people.on_record if month >= gap.until]
    if len(months) < 2:
        instead = f"about {Period(months[0], months[0]).words}" if months else "without it"
        raise Unsupported(f"{gap.words}, so this cannot be known{people.during}. Ask {instead}.")
    note = f"{gap.words}, so this cannot be known before {Period(months[0], months[0]).words}."
    return replace(people.in_months(months), notes=(*people.notes, note))


def _latest(catalog: Catalog, where: Filter) -> Population:
    month = "month" if catalog.is_monthly else "NULL::DATE"
    table = sql(f"(SELECT *, {month} AS _month, TRUE AS _last, NOT {{}} AS _left FROM clients)", not_left_sql(catalog))
    return Population(table, catalog.of(table), where)


def over_period(
    view: View, rows: Sql, catalog: Catalog, where: Filter, record: History, asked: str | Period | None
) -> Population:
    """The population of any rows that have a `_month`."""
    covered, notes = _covered(record, asked, view.manifest.as_of or record.span.end)
    months = record.months_in(covered)
    table = sql(
        "(SELECT *, _month = {} AS _last, NOT {} AS _left FROM ({}) WHERE {})",
        *(Sql("?", (first_day(months[-1]),)), not_left_sql(catalog), rows, covered.holds(Sql("_month"))),
    )
    return Population(table, catalog.of(table), where, covered, tuple(months), notes)


def history(view: View) -> History:
    """Judged over the whole bank, since a small book may well have a month without leavers."""
    rows = until_leaving("all_history", view.catalog)
    counts = sql("SELECT month, count(*) FILTER (NOT {}) AS n FROM {} GROUP BY 1", not_left_sql(view.catalog), rows)
    (months,) = view.catalog.fetch(sql("SELECT list((month::DATE, n) ORDER BY month) FROM ({})", counts))
    numbers, (*earlier, last) = tuple(month_number(month) for month, _ in months), (count for _, count in months)
    is_missing = earlier and not last and fmean(earlier[-6:]) >= USUAL_LEAVERS
    return History(numbers, Period(numbers[-1], numbers[-1]) if is_missing else None)


def _covered(record: History, asked: str | Period | None, as_of: datetime.date) -> tuple[Period, tuple[str, ...]]:
    """The part of a period that is on record, and a sentence for each way in which that falls short."""
    period = asked if isinstance(asked, Period) else parse_period(asked or FLOW_PERIOD, as_of)
    covered = period.within(record.span)
    if covered is None or not record.months_in(covered):
        raise Unsupported(f"The data has nothing for {period.words}. It runs {record.span.during}.")
    is_short = (
        asked is not None and period.first > EARLIEST and len(record.months_in(covered)) * record.step < period.months
    )
    notes = [f"Of that period, the data covers {covered.words}."] if is_short and covered != period else []
    if (missing := record.unrecorded) and covered.last == missing.last:
        if len(record.months_in(covered)) == 1:
            raise Unsupported(f"No leavers are recorded for {missing.words} yet. Ask about an earlier month.")
        covered = Period(covered.first, covered.last - 1)
        notes.append(f"No leavers are recorded for {missing.words} yet, so it is left out.")
    return covered, tuple(notes)


def before_closing(view: View, people: Population, columns: Sequence[ProfiledColumn]) -> Population:
    """Where closing resets a column, leavers get its value of the month before, or "no products" would lead."""
    catalog = view.catalog
    stored = [column for column in columns if column.name in catalog and column.meaning != "balance"]
    reset = reset_by_closing(list(dict.fromkeys(stored)), catalog) if people.period else []
    if not reset:
        return people
    titles = listed(column.title for column in reset)
    note = f"As closing resets {titles}, leavers have their values of the month before."
    table = restored(people.table, reset, sql("NOT {}", not_left_sql(catalog)), catalog)
    return replace(people.over(table), notes=(*people.notes, note))


def typical_clients(view: View, columns: Sequence[ProfiledColumn], most: int) -> Population:
    """About so many of the latest month's clients at most, always the same ones, to show how numbers are spread."""
    catalog, table = view.catalog, Sql("clients")
    (count,) = catalog.fetch(Sql("SELECT count(*) FROM clients"))
    if count > most:
        names = joined(", ", map(column_sql, catalog.underlying(["client_id", *(column.name for column in columns)])))
        table = catalog.keep(sql(f"SELECT {{}} FROM clients WHERE {DRAW} < {most / count}::DOUBLE", names))
    return Population(table, catalog.of(table))
