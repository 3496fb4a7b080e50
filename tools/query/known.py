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
    """The longest start of the period in which one of the columns is blank throughout the bank."""
    if period is None or not catalog.is_monthly:
        return None
    stored = (column for column in columns if column.role not in ("id", "month", "label", "score"))
    gaps = filter(None, (_gap(catalog, column, churn, of_leavers) for column in stored))
    return max((gap for gap in gaps if gap.until > period.first), key=lambda gap: gap.until, default=None)


def _gap(catalog: Catalog, column: ProfiledColumn, churn: bool, of_leavers: bool) -> Gap | None:
    """A closing reason is known for all leavers, however blank it is for the others."""
    filled = sql("{} IS NOT NULL", column_sql(column))
    start, of_anyone, of_stayers = catalog.fetch(
        sql(
            "SELECT min(month), min(month) FILTER ({}), min(month) FILTER ({} AND {}) FROM all_history",
            *(filled, filled, not_left_sql(catalog)),
        )
    )
    if of_stayers in (None, start) or (of_leavers and of_anyone < of_stayers):
        return None
    first, words = month_number(of_stayers), f"The data has no {column.title} before {of_stayers:%B %Y}"
    if churn and (column.meaning == "balance" or "balance" in column.title):
        return Gap(first + 1, f"{words}, and closing empties that of the month's leavers")
    return Gap(first, words)
