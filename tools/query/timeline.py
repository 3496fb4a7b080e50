"""Splits of the history: by day, month, quarter or year, or into listed periods."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from churn_engine.errors import Unsupported
from tools.access.sql import Sql, sql
from tools.query.groups import Split, membership_sql, month_sql
from tools.query.periods import LENGTHS, Period, month_number
from tools.query.population import Population

MONTH = month_sql(Sql("_month"))


@dataclass(frozen=True)
class Timeline:
    """`months` holds, for each key of the split, the months that it has rows for."""

    split: Split
    months: dict[int, list[int]]
    periods: dict[int, Period]

    def is_last(self, key: Sql) -> Sql:
        """Whether a row is in the last month of its own period."""
        lasts = [self.months.get(at, [0])[-1] for at in range(max(self.months) + 1)]
        return sql(f"{{}} = {lasts}[{{}} + 1]", MONTH, key)

    def partial(self, step: int) -> list[str]:
        """A sentence for each period that the data covers only in part."""
        return [
            f"{period.words} covers only {Period(self.months[key][0], self.months[key][-1]).words}."
            for key, period in self.periods.items()
            if len(self.months[key]) * step < period.months
        ]


def calendar_timeline(unit: str, population: Population) -> Timeline:
    length, first = LENGTHS[unit], population.on_record[0] // LENGTHS[unit]
    count = population.on_record[-1] // length - first + 1
    periods = [Period.around((first + at) * length, length) for at in range(count)]
    if count == 1 and unit != "month":  # "2025" would misname a question about December alone
        periods = [Period(population.on_record[0], population.on_record[-1])]
    return _timeline(unit, sql(f"({{}} // {length} - {first})", MONTH), periods, population)


def listed_timeline(periods: Sequence[Period], population: Population) -> Timeline:
    key = membership_sql([period.holds(Sql("_month")) for period in periods])
    timeline = _timeline("period", key, periods, population)
    if missing := [period for at, period in enumerate(periods) if at not in timeline.months]:
        raise Unsupported(f"The data has nothing on this for {missing[0].words}. {' '.join(population.notes)}".strip())
    return timeline


def _timeline(heading: str, key: Sql, periods: Sequence[Period], population: Population) -> Timeline:
    months = [[month for month in population.on_record if period.first <= month <= period.last] for period in periods]
    cells = [period.start.isoformat() if heading == "month" else period.code for period in periods]
    names = {cell: period.words for cell, period in zip(cells, periods, strict=True)}
    split = Split(heading, key, cells.__getitem__, names.__getitem__, is_ordered=True, overlaps=heading == "period")
    known = [at for at, month in enumerate(months) if month]
    return Timeline(split, {at: months[at] for at in known}, {at: periods[at] for at in known})


def daily_timeline(population: Population) -> Timeline:
    (days,) = population.catalog.fetch(sql("SELECT list_sort(list(DISTINCT _period)) FROM {}", population.table))
    key = Sql("date_diff('day', ?::DATE, _period)", (days[0],))
    split = Split("day", key, lambda at: (days[0] + datetime.timedelta(days=at)).isoformat(), is_ordered=True)
    return Timeline(split, {(day - days[0]).days: [month_number(day)] for day in days}, {})
