"""Features of the monthly columns, the daily activity, the calls and the market."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from churn_engine.data.mapping import describe
from churn_engine.features.family import Derived, Family, Partition
from churn_engine.features.timeline import Timeline
from churn_engine.schema import Column
from churn_engine.wording import counted


def signal_columns(table: pd.DataFrame | None, leave_out: Collection[str] = ()) -> tuple[Column, ...]:
    """The figures of the activity or context table, in order of name."""
    if table is None:
        return ()
    return tuple(
        Column(
            name=name,
            kind="number",
            role="input",
            title=describe.title(name),
            domain=describe.domains({name: None})[name][0],
            unit=describe.unit(name, table[name]),
        )
        for name in sorted(table.select_dtypes("number").columns)
        if name.casefold() not in map(str.casefold, leave_out)
    )


def monthly_trends(part: Partition, columns: Sequence[Column]) -> Family:
    """Lags and rolling means of the clients table's own columns."""
    for column in columns:
        name, title, domain = column.name, column.title, column.domain or "behavioral"
        timeline = Timeline.of(part.snapshots, part.tables["clients"], [name], on="month").known(name)
        now = timeline.calendar().last(name)
        for months in (1, 3):
            change = now - timeline.calendar(1, months).last(name)
            period = counted(months, "month")
            yield Derived(
                f"{name}_change_{months}m", f"change in {title} over {period}", change, column.unit, domain, name
            )
        for months in (3, 6):
            mean, unit = timeline.calendar(months).mean(name), "rate" if column.kind == "flag" else column.unit
            yield Derived(f"{name}_mean_{months}m", f"{months}-month average of {title}", mean, unit, domain, name)


def daily_signals(part: Partition, columns: Sequence[Column]) -> Family:
    table = part.tables["activity"]
    yield from _frequency(Timeline.of(part.snapshots, table), "activity", "activity record")
    for column in columns:
        name, title, unit, domain = column.name, column.title, column.unit, column.domain or "behavioral"
        timeline = Timeline.of(part.snapshots, table, [name]).known(name)
        for days in (7, 30, 90):
            window, period = timeline.trailing(days), f"{title} over {days} days"
            yield Derived(f"{name}_mean_{days}d", f"average {period}", window.mean(name), unit, domain)
            yield Derived(f"{name}_total_{days}d", f"total {period}", window.total(name), unit, domain)
        change = timeline.trailing(30).mean(name) - timeline.trailing(90, 30).mean(name)
        yield Derived(
            f"{name}_change_30d", f"change in average {title}, 30 days against the 90 before", change, unit, domain
        )


def call_counts(part: Partition) -> Family:
    """How often a client calls. What is heard in the calls belongs to the voice model."""
    return _frequency(Timeline.of(part.snapshots, part.tables["calls"]), "call", "call")


def complaint_counts(part: Partition, topics: Sequence[str]) -> Family:
    table = part.tables["complaints"]
    yield from _frequency(Timeline.of(part.snapshots, table), "complaint", "complaint")
    for topic in topics:
        count = Timeline.of(part.snapshots, table[table["topic"] == topic]).trailing(90).count
        yield Derived(f"complaints_90d_on:{topic}", f'complaints on "{topic}" in 90 days', count, domain="media")


def market(part: Partition, columns: Sequence[Column]) -> Family:
    """A month without a figure keeps the last one before it."""
    context = part.tables["context"].sort_values("month")
    for column in columns:
        known = context[["month", column.name]].dropna()
        months, figures = known["month"].to_numpy(), np.append(np.nan, known[column.name].to_numpy(float))
        lagged = (part.snapshots.months - np.timedelta64(lag, "M") for lag in (0, 3))
        now, before = (figures[months.searchsorted(month, side="right")] for month in lagged)
        name, title = f"market_{column.name}", column.title
        yield Derived(name, title, now, domain="strategic")
        yield Derived(f"{name}_change_3m", f"change in {title} over 3 months", now - before, domain="strategic")


def _frequency(timeline: Timeline, name: str, noun: str) -> Family:
    for days in (30, 90):
        yield Derived(f"{name}_count_{days}d", f"{noun}s in {days} days", timeline.trailing(days).count, domain="media")
    since = timeline.trailing().days_since_last()
    yield Derived(f"{name}_days_since", f"days since the last {noun}", since, "days", "media")
