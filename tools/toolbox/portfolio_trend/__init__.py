"""The tool that follows the book, or a group, over time."""

from typing import Any

from churn_engine.errors import UserError
from churn_engine.wording import capitalised
from tools.arguments import Group, Measure
from tools.evidence import Chart, Finding
from tools.query.bands import even_edges
from tools.query.cells import measured_cells
from tools.query.deliveries import NOTE, RISK, course, delivery_name
from tools.query.measures import measure_format, measure_words
from tools.query.time_series import full_catalog, main_score
from tools.tool import Upgrade, tool
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.portfolio_trend.moves import migration, movers
from tools.toolbox.query_clients import query_clients
from tools.toolbox.query_clients.arguments import QueryClients
from tools.toolbox.query_clients.figures import answer, question_for
from tools.view import View

MAX_LINES = 30
FEW_VALUES = 8


def _as_stored(_view: View, logged: dict[str, Any]) -> dict[str, Any]:
    return {**logged, "as_stored": True}


@tool(
    "How has churn risk changed over time?",
    "Whose risk rose most since last month?",
    upgrades=[Upgrade("0.1.0", _as_stored)],
    needs=lambda view: view.manifest.has_history or bool(view.deliveries) or view.has_table("activity"),
)
def portfolio_trend(view: View, arguments: PortfolioTrend) -> list[Finding]:
    """The book or a group over time; the clients who moved most; or the moves between tiers."""
    if view.deliveries and (arguments.months not in (None, 1) or arguments.period != "month"):
        raise UserError("This data has deliveries, not months. Ask how it has changed, without naming a period.")
    if arguments.show == "trend":
        return [_by_delivery(view, arguments) if view.deliveries else _trend(view, arguments)]
    if arguments.split_by or arguments.period != "month":
        raise UserError("Moves are between two months, for one group. Filter the clients, or ask for a trend.")
    if not view.deliveries:
        view.require_history()
    return [movers(view, arguments)] if arguments.show == "movers" else migration(view, arguments)


def _trend(view: View, arguments: PortfolioTrend) -> Finding:
    """A trend is a query that is split by time."""
    if arguments.measure is None and arguments.period != "day":
        view.require_history()
    query = QueryClients(
        where=arguments.where,
        period=_span(arguments),
        measures=(arguments.measure or Measure(stat="mean", column=main_score(view).name),),
        group_by=(Group(every=arguments.period), *([_lines(view, arguments)] if arguments.split_by else ())),
        include_leavers=arguments.as_stored,
        as_stored=arguments.as_stored,
    )
    question = question_for(view, query)
    cells = measured_cells(question)
    if len({cell.keys[1:] for cell in cells}) > MAX_LINES:
        raise UserError(f"That split has more than {MAX_LINES} groups. Split by fewer values, or filter first.")
    latest = set(sorted({cell.keys[0] for cell in cells})[-(arguments.limit or 0) :])
    return answer(question, query, [cell for cell in cells if cell.keys[0] in latest])


def _span(arguments: PortfolioTrend) -> str | None:
    if arguments.months is None:
        return None
    # One month alone shows no trend, so "since last month" keeps two.
    return f"last {min(max(arguments.months, 1 if arguments.period == 'day' else 2), 9999)} months"


def _lines(view: View, arguments: PortfolioTrend) -> Group:
    name = arguments.split_by or ""
    if name not in (catalog := full_catalog(view)):
        return Group(column=name)
    column = catalog[name]
    if column.kind != "number" or (column.whole_numbers and (column.maximum or 0) - (column.minimum or 0) < FEW_VALUES):
        return Group(column=name)
    return Group(column=name, bands=even_edges(column) if arguments.as_stored else ())


def _by_delivery(view: View, arguments: PortfolioTrend) -> Finding:
    views = view.deliveries[-2:] if arguments.months else view.deliveries
    catalog, measure = views[-1].catalog, arguments.measure or Measure(stat="mean", column=RISK)
    groups = (Group(column=arguments.split_by),) if arguments.split_by else ()
    query = QueryClients(where=arguments.where, measures=(measure,), group_by=groups)
    found = [query_clients.run(view, query)[0] for view in views]
    rows = [
        [delivery_name(view), *row[: len(groups) + 1]]
        for view, finding in zip(views, found, strict=True)
        for row in finding.rows
    ]
    name, form = measure_words(measure, catalog), measure_format(measure, catalog)
    split = [catalog[group.column or ""].name for group in groups]
    return Finding(
        title=capitalised(f"{name} by delivery"),
        summary=f"There are {len(views)} deliveries. Now: {found[-1].summary}" if split else course(name, rows, form),
        understood=f"{found[-1].understood}, by delivery",
        columns=["delivery", *split, name],
        formats=["text", *("text" for _ in split), form],
        rows=rows,
        notes=[NOTE],
        chart=Chart(kind="line", x="delivery", y=[name], series=next(iter(split), None)),
    )
