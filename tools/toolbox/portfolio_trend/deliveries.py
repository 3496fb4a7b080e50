"""The book over the deliveries of a table without months."""

from churn_engine.wording import capitalised
from tools.arguments import Group, Measure
from tools.evidence import Chart, Finding
from tools.query.deliveries import NOTE, RISK, course, delivery_name
from tools.query.measures import measure_format, measure_words
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.query_clients import query_clients
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View


def delivery_trend(view: View, arguments: PortfolioTrend) -> Finding:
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
