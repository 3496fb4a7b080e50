"""The tool that follows the book, or a group, over time."""

import datetime
from itertools import compress, groupby
from typing import Any

from churn_engine.errors import Unsupported, UserError
from churn_engine.wording import Format, capitalised
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Filter, Group, Measure
from tools.catalog import Catalog
from tools.evidence import Chart, Finding
from tools.filters import clients_words, column_sql, conditions, filter_sql
from tools.groups import Split, natural_order, split_for
from tools.measures import measure_columns, measure_format, measure_sql, measure_words
from tools.sql import TRUE, Sql, joined, sql
from tools.time_words import change_words, landmarks, month_words, time_notes, unfinished_month
from tools.timelines import Source, full_catalog, main_score, require_dated, source_for
from tools.tool import tool
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.portfolio_trend.moves import migration, movers
from tools.view import View

MAX_LINES = 30
LINES_IN_WORDS = 8
ROWS_IN_ANSWER = 36  # a longer table is left to its chart and the folded evidence
Point = tuple[datetime.date, Any, Any, int]  # period, line, figure, clients


@tool("How has churn risk changed over time?", "Whose risk rose most since last month?")
def portfolio_trend(view: View, arguments: PortfolioTrend) -> list[Finding]:
    """The book or a group over time; the clients who moved most; or the moves between tiers."""
    view.catalog = view.catalog.over(view.rows, view.manifest.as_of)
    if arguments.show == "trend":
        return [_trend(view, arguments)]
    if arguments.split_by or arguments.period == "day":
        raise UserError("Moves are between two months, for one group. Filter the clients, or ask for a trend.")
    view.require_history()
    return [movers(view, arguments)] if arguments.show == "movers" else migration(view, arguments)


def _trend(view: View, arguments: PortfolioTrend) -> Finding:
    if arguments.measure is None and arguments.period == "month":
        view.require_history()
    measure, period = arguments.measure or Measure(stat="mean", column=main_score(view).name), arguments.period
    measured = [column.name for column in measure_columns(measure, full_catalog(view))]
    if view.catalog.label and view.catalog.label.name in measured and not view.catalog.with_role("month"):
        raise Unsupported("This data does not say when clients left. Churn over time needs a month column.")
    source = source_for(view, period, measured[:1] if measure.column else measured, _tested(arguments))
    catalog = source.catalog
    if measure.column:
        require_dated(view, catalog[measure.column])
    used = [catalog[name] for name in (*measured, *_tested(arguments))]
    split = _split(catalog[arguments.split_by], catalog) if arguments.split_by else None
    points = _points(view, source, _periods(view, source, arguments, used), measure, split, arguments.where)
    name, form = measure_words(measure, catalog), measure_format(measure, catalog)
    by = f"by {period}" + (f" and {split.heading}" if split else "")
    cells = [True, split is not None, True, measure != Measure(stat="count")]
    return Finding(
        title=capitalised(f"{name} {by}"),
        summary=_summary(points, split, name, form, period),
        understood=f"{name} {by}, among {clients_words(arguments.where, catalog)}",
        columns=list(compress([period, split.heading if split else "", name, "clients"], cells)),
        formats=list(compress(["text", "text", form, "count"], cells)),
        rows=[list(compress([when, _label(split, line), *figures], cells)) for when, line, *figures in points],
        notes=_notes(view, source, arguments, used),
        chart=Chart(kind="line", x=period, y=[name], series=split.heading if split else None) if points else None,
        detail=len(points) > ROWS_IN_ANSWER,
    )


def _tested(arguments: PortfolioTrend) -> list[str]:
    """The columns that choose or split the clients."""
    return [*(condition.column for condition in conditions(arguments.where)), *filter(None, [arguments.split_by])]


def _split(column: ProfiledColumn, catalog: Catalog) -> Split:
    few_values = column.whole_numbers and (column.maximum or 0) - (column.minimum or 0) < LINES_IN_WORDS
    return split_for(Group(column=column.name, bands=None if column.kind != "number" or few_values else ()), catalog)


def _notes(view: View, source: Source, arguments: PortfolioTrend, used: list[ProfiledColumn]) -> list[str]:
    notes = [*time_notes(view, used), *filter(None, [source.note]), *unfinished_month(view)]
    if view.catalog.with_role("month"):
        if _tested(arguments):
            notes.append("Clients are grouped by their values in each month, so a group's members change.")
        if view.catalog.label in used:
            notes.append("A client counts as churned in the month of leaving only.")
    return notes


def _periods(view: View, source: Source, arguments: PortfolioTrend, used: list[ProfiledColumn]) -> list[datetime.date]:
    # Before a score exists, "how many are high-risk" is unknown and not zero.
    scored = [sql("count({}) > 0", column_sql(column)) for column in used if column.role == "score"]
    having = joined(" AND ", [_recent(view, arguments), *scored])
    query = sql("SELECT _period FROM ({}) GROUP BY 1 HAVING {} ORDER BY 1", source.rows, having)
    return [period for (period,) in view.rows(*query)][-(arguments.limit or 0) :]


def _points(
    view: View, source: Source, periods: list[datetime.date], measure: Measure, split: Split | None, where: Filter
) -> list[Point]:
    """A point for every period and line, even where the group is empty."""
    if measure.stat == "count":
        measure = Measure(stat="distinct", column="client_id", where=measure.where)
    query = sql(
        "SELECT _period, {}, {}, count(DISTINCT client_id) FROM ({}) WHERE _period >= {} AND {} GROUP BY 1, 2",
        split.key if split else Sql("NULL"),
        measure_sql(measure, source.catalog),
        source.rows,
        Sql("?::DATE", (min(periods, default=None),)),
        filter_sql(where, source.catalog),
    )
    found = {(when, line): (value, count) for when, line, value, count in view.rows(*query)}
    lines = sorted({line for _, line in found}, key=natural_order)
    if len(lines) > MAX_LINES:
        raise UserError(f"That split has more than {MAX_LINES} groups. Split by fewer values, or filter first.")
    empty = (0 if measure.stat in ("distinct", "sum") else None, 0)
    return [(when, line, *found.get((when, line), empty)) for when in periods for line in lines]


def _recent(view: View, arguments: PortfolioTrend) -> Sql:
    if arguments.months is None:
        return TRUE
    # One month alone shows no trend, so "since last month" keeps two.
    months = max(arguments.months, 2) if arguments.period == "month" else arguments.months
    return Sql("date_diff('month', _period, ?::DATE) < ?::DOUBLE", (view.manifest.as_of, months))


def _label(split: Split | None, line: Any) -> Any:
    return None if split is None or line is None else split.label(line)


def _summary(points: list[Point], split: Split | None, name: str, form: Format, period: str) -> str:
    valued = sorted((point for point in points if point[2] is not None), key=lambda point: natural_order(point[1]))
    if not valued:
        return f"No {period} has a figure for this group."

    def when(day: datetime.date) -> str:
        return f"in {month_words(day)}" if period == "month" else f"on {day}"

    lines = {line: [(when(p[0]), p[2]) for p in group] for line, group in groupby(valued, key=lambda point: point[1])}
    if split is None:
        return f"The {name} {change_words(lines[None], form)}.{landmarks(lines[None], form)}"
    said = [
        f"for {'blanks' if line is None else split.words(split.label(line))} it {change_words(series, form)}"
        for line, series in list(lines.items())[:LINES_IN_WORDS]
    ]
    rest = " The table has the other groups." if len(lines) > LINES_IN_WORDS else ""
    return f"The {name}, by {split.heading}: {'; '.join(said)}.{rest}"
