"""Each client's value now beside an earlier one: that of an earlier month, or of the delivery before."""

import datetime
from dataclasses import dataclass
from typing import Any

import pandas as pd

from churn_engine.analysis.rows import Rows, as_rows
from churn_engine.errors import Unsupported
from churn_engine.wording import counted
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.sql import TRUE, Sql, sql
from tools.arguments import Filter
from tools.evidence import plain
from tools.query.deliveries import NOTE, delivery_name
from tools.query.filters import column_sql, filter_sql, not_left_sql
from tools.query.time_series import require_dated
from tools.query.time_words import month_words, time_notes
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.view import View

# Conditions are tested on the later of a client's two rows.
PAIRED = """SELECT client_id, any_value(value) FILTER (NOT is_later) AS old, any_value(value) FILTER (is_later) AS new,
    bool_or(stays AND is_later) AS stays, bool_and(is_later) AS joined, NOT bool_or(is_later) AS gone
    GROUP BY 1 HAVING arg_max(matches, is_later)"""


@dataclass(frozen=True)
class Pairs:
    """`clients` has a row for each client of either time: `old`, `new`, and the flags `stays`, `joined` and `gone`."""

    clients: Rows
    earlier: str
    later: str
    where: Filter
    notes: list[str]

    @property
    def span(self) -> str:
        return f"from {self.earlier} to {self.later}"

    def rows(self, clauses: str) -> list[tuple[Any, ...]]:
        return [tuple(map(plain, row)) for row in self.clients.get(clauses).itertuples(index=False)]


def paired(view: View, arguments: PortfolioTrend, column: ProfiledColumn, value: Sql) -> Pairs:
    where = (*arguments.where, *(arguments.measure.where if arguments.measure else ()))
    stays = not_left_sql(view.catalog)
    # Between groups, a client who has left is no longer in one. What a leaver's number fell to is still a move.
    marks_leaving = bool(view.deliveries or view.catalog.is_monthly) and not arguments.as_stored
    present = stays if column.kind != "number" and marks_leaving else TRUE

    def side(table: Sql, is_later: bool) -> Sql:
        return sql(
            f"""SELECT client_id, {{}} AS value, ({{}}) IS TRUE AS matches, {{}} AS stays, {is_later} AS is_later
            FROM {{}} WHERE {{}}""",
            *(value, filter_sql(where, view.catalog), stays, table, present),
        )

    if view.deliveries:
        before = view.deliveries[-2]
        both = pd.concat([before.frame(*side(Sql("clients"), False)), view.frame(*side(Sql("clients"), True))])
        return Pairs(as_rows(both).then(PAIRED), delivery_name(before), delivery_name(view), where, [NOTE])
    require_dated(view, column)
    earlier, later = _months(view, column, arguments.months)
    old, new = (Sql("(FROM history WHERE month = ?)", (month,)) for month in (earlier, later))
    sides = Rows(view.frame, {}, *sql("{} UNION ALL {}", side(old, False), side(new, True)))
    return Pairs(sides.then(PAIRED), month_words(earlier), month_words(later), where, time_notes(view, [column]))


def _months(view: View, column: ProfiledColumn, back: int | None) -> tuple[datetime.date, datetime.date]:
    """By default the earlier month is the last one on record, which in quarterly data is three months back."""
    later = (view.manifest.as_of or view.manifest.created.date()).replace(day=1)
    query = sql(
        "SELECT DISTINCT date_diff('month', month, {}), month::DATE FROM history WHERE {} IS NOT NULL",
        *(Sql("?::DATE", (later,)), column_sql(column)),
    )
    months = dict(view.rows(*query))
    back = back or min(filter(None, months), default=1)
    if back not in months:
        first = f" It starts in {month_words(min(months.values()))}." if months else ""
        raise Unsupported(f"There is no {column.title} for {counted(back, 'month')} before the latest.{first}")
    return months[back], later
