"""From which month a column is known. An extract's undated figures show only its latest."""

from collections.abc import Iterable
from dataclasses import dataclass

from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.access.sql import sql
from tools.query.operands import column_sql, not_left_sql
from tools.query.periods import Period, month_number


@dataclass(frozen=True)
class Gap:
    """Figures that rest on a column can be had only from the month `until`."""

    until: int
    words: str


def gap_in(
    catalog: Catalog,
    columns: Iterable[ProfiledColumn],
    period: Period | None,
    *,
    churn: bool,
    of_leavers: bool = False,
) -> Gap | None:
    """The period up to its last month in which one of the columns is blank throughout the bank."""
    if period is None or not catalog.is_monthly:
        return None
    stored = (column for column in columns if column.role not in ("id", "month", "label", "score"))
    gaps = filter(None, (_gap(catalog, column, period, churn, of_leavers) for column in stored))
    return max(gaps, key=lambda gap: gap.until, default=None)


def _gap(catalog: Catalog, column: ProfiledColumn, period: Period, churn: bool, of_leavers: bool) -> Gap | None:
    """A closing reason is known for all leavers, however blank it is for the others."""
    name = column_sql(column)
    counts = "SELECT month, count({}) FILTER ({}) AS stayers, count({}) AS anyone FROM all_history GROUP BY 1"
    query = sql(f"SELECT list((month::DATE, stayers, anyone)) FROM ({counts})", name, not_left_sql(catalog), name)
    (months,) = catalog.fetch(query)
    known = [month_number(month) for month, stayers, _ in months if stayers]
    blank = {month_number(month): anyone for month, stayers, anyone in months if not stayers}
    if not known or (of_leavers and any(blank.values())):
        return None
    # A leaver's balance is that of the month before. An input may well be measured only now and then.
    lag = int(churn and (column.meaning == "balance" or "balance" in column.title))
    missed = [
        m for m in blank if period.first - lag <= m <= period.last and (m < min(known) or column.role == "ignored")
    ]
    if not missed:
        return None
    last, first = (Period(month, month).words for month in (max(missed), min(known)))
    words = f"The data has no {column.title} " + (f"before {first}" if max(missed) < min(known) else f"for {last}")
    return Gap(max(missed) + 1 + lag, f"{words}, and closing empties a leaver's" if lag else words)
