"""The analyst's page about the whole book, or one group of it."""

from fastapi import APIRouter
from starlette.responses import Response

from assistant.web.drivers import KnownDrivers
from assistant.web.headline import headline
from assistant.web.visit import Panel, Visit, Visiting
from tools.arguments import MAX_ROWS, Condition, Filter, Group, Measure
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.priority_list import priority_list
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.toolbox.segment_weights import segment_weights
from tools.toolbox.top_drivers import TopDrivers

router = APIRouter()

MAX_CHOICES = 30
# Between a column and a value in the group chooser. No header holds it.
SEPARATOR = "\x1f"


@router.get("/portfolio")
def portfolio_page(visit: Visiting, group: str = "", by: str = "segment") -> Response:
    catalog = visit.view.catalog
    column, _, value = group.partition(SEPARATOR)
    where = (Condition(column=column, op="=", values=(value,)),) if group else ()
    splits = [
        column
        for column in catalog
        if column.kind == "category" and 1 < len(column.values) <= MAX_CHOICES and column.role != "ignored"
        if not (column.role == "manager" and visit.caller.book)
    ]
    risks = [name for name in ("churn_probability", "outflow_probability") if name in catalog]
    return visit.page(
        "portfolio",
        group=group,
        chosen=f"{catalog[column].title} {value}" if group else "",
        by=by,
        splits=splits,
        separator=SEPARATOR,
        headline=headline(visit, where),
        risk=_risk(visit, where, by),
        weights=visit.show(segment_weights.given()),
        trend=visit.show(PortfolioTrend(where=where)),
        migration=visit.show(PortfolioTrend(show="migration", where=where)),
        drivers=_drivers(visit, where),
        flows=_flows(visit, where),
        reach=visit.show(priority_list.given(where=where, reach=True)),
        clients=visit.show(QueryClients(where=where, sort=Sort(column=risks[0]) if risks else None)),
    )


def _risk(visit: Visit, where: Filter, by: str) -> Panel:
    if reason := visit.view.manifest.unsupported.get("churn"):
        return Panel([], reason)
    risk = Measure(stat="mean", column="churn_probability")
    return visit.show(QueryClients(where=where, measures=(risk,), group_by=(Group(column=by),)))


def _drivers(visit: Visit, where: Filter) -> Panel:
    known: KnownDrivers = visit.request.app.state.drivers
    return visit.show(TopDrivers(where=where)) if where else Panel.of(lambda: known.of(visit.view))


def _flows(visit: Visit, where: Filter) -> Panel:
    ends = ("source_product", "destination")
    if not all(name in visit.view.catalog for name in (*ends, "expected_outflow")):
        reason = visit.view.manifest.unsupported.get("cascade")
        return Panel([], reason or " ".join(visit.view.report("cascade")["not_built"].values()))
    amount = Measure(stat="sum", column="expected_outflow")
    groups = tuple(Group(column=name) for name in ends)
    return visit.show(QueryClients(where=where, measures=(amount,), group_by=groups, sort=Sort(), limit=MAX_ROWS))
