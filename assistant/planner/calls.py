"""Requests as checked tool calls. Every part of a request reaches its tool, or the question is asked back."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from assistant.planner.columns import names_a_period
from assistant.planner.conditions import among
from assistant.planner.context import WhichClient
from assistant.planner.queries import Call, label_of, measures_of, query_calls
from assistant.planner.request import Request, Requests, Unclear
from assistant.planner.words import reply, word_file
from tools.arguments import Arguments, Condition, Group, Measure
from tools.filters import tested_names
from tools.query.periods import parse_period
from tools.registry import all_tools, parse_arguments
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View

MAX_REPEATS = 10  # calls for one request, where a tool takes one client or group at a time
Prepared = tuple[Request, dict[str, Any]]


def calls_for(requests: Requests, view: View) -> tuple[Arguments, ...]:
    calls: list[Arguments] = []
    for request in requests:
        for tool, arguments in _calls(_in_time(request, view), view):
            call = parse_arguments(tool, {name: value for name, value in arguments.items() if value is not None})
            calls[-1:] = _joined(calls[-1], call) if calls else [call]
    return tuple(dict.fromkeys(calls))


def tool_of(head: str) -> str:
    tool: str = word_file("heads")["heads"].get(head, [head])[0]
    return tool


def _joined(first: Arguments, second: Arguments) -> list[Arguments]:
    """Figures for the same clients and groups share a table."""
    if not (
        isinstance(first, QueryClients) and isinstance(second, QueryClients) and first.measures and second.measures
    ):
        return [first, second]
    both = first.model_copy(update={"measures": tuple(dict.fromkeys([*first.measures, *second.measures]))})
    return [both] if first.model_copy(update={"measures": second.measures, "sort": None}) == second else [first, second]


def _in_time(request: Request, view: View) -> Request:
    """Leaves out a period that only says what a column or a prediction already covers."""
    if len(request.periods) != 1:
        return request
    catalog, (period,) = view.catalog, request.periods
    names = (
        *request.columns,
        *request.show,
        request.sort,
        *tested_names(request.where),
        *(g.column for g in request.by),
    )
    columns = [catalog[name] for name in names if name and name in catalog]
    ahead = re.fullmatch(r"next (\d+ )?(day|week|month|quarter|year)s?", period)
    if ahead and request.head in ("value", "churn", "count") and not any(column.role == "score" for column in columns):
        months = max(
            1, round(int(ahead[1] or 1) * {"day": 1 / 30, "week": 0.25, "month": 1, "quarter": 3, "year": 12}[ahead[2]])
        )
        where = tuple(part for part in request.where if tested_names((part,)) != [label_of(catalog)])
        return request.changed(
            head="value", topic=request.topic or "leavers", periods=(), where=where, settings={"months_ahead": months}
        )
    is_now = request.head in ("calls", "reach", "briefing", "campaign", "advice", "drift") and period.startswith("this")
    is_in_a_name = any(map(names_a_period, columns)) and period.startswith("last") and not view.manifest.has_history
    return (
        request.without("periods")
        if ahead or is_now or is_in_a_name or (period == "all" and not view.manifest.has_history)
        else request
    )


def _calls(request: Request, view: View) -> Iterator[Call]:
    if request.explained and not view.manifest.has_history and not request.periods:
        yield from _why_without_months(request.without("explained"), view)
        return
    tool = "explain_change" if request.explained else tool_of(request.head)
    if request.head in ("churn", "retention") and Group(column="cohort") in request.by:
        request, tool = request.changed(head="survival"), "survival_curve"
    if tool not in all_tools():
        raise Unclear(reply("unable"))
    if request.head == "overview":
        yield from _overview(request, view)
    elif tool == "query_clients" or (request.head == "calls" and request.sort):
        yield from query_calls(request.changed(head="list") if request.head == "calls" else request, view)
    else:
        request, own = PREPARE.get("change" if request.explained else request.head, lambda r, _: (r, {}))(request, view)
        yield from _standard(tool, request.without("chart"), own, view)


def _why_without_months(figure: Request, view: View) -> Iterator[Call]:
    """Nothing can be seen to change in one table, so the figure is given with what sets its clients apart."""
    yield from _calls(figure, view)
    group = (*figure.where, *(part for split in figure.by for part in split.where))
    yield from _calls(Request(head="profile", group=group) if group else Request(head="drivers"), view)


def _standard(tool: str, request: Request, own: dict[str, Any], view: View) -> Iterator[Call]:
    """Gives each part of the request to the argument of the usual name, or calls the tool for each client or group."""
    fields = all_tools()[tool].arguments.model_fields
    if len(request.clients) > 1 and "client_ids" not in fields:
        repeats = [request.changed(clients=(client,)) for client in request.clients]
    elif request.by and "where" in fields and not any(name in fields for name in _options(request)["by"]):
        repeats = [
            request.changed(by=request.by[1:], where=(*request.where, *own)) for own in _members(request.by[0], view)
        ]
    else:
        if not request.clients and any(
            name.startswith("client_id") and field.is_required() for name, field in fields.items()
        ):
            raise WhichClient(reply("which_client"))
        yield tool, {**_arguments(request, fields.keys()), **request.settings, **own}
        return
    if not 0 < len(repeats) <= MAX_REPEATS:
        raise Unclear(reply("too_many", most=MAX_REPEATS))
    for repeat in repeats:
        yield from _standard(tool, repeat, own, view)


def _members(group: Group, view: View) -> list[Any]:
    if group.column and group.column in view.catalog:
        return [(among(group.column, (value,)),) for value in view.catalog[group.column].values]
    return [*group.groups] or ([group.where, ()] if group.where else [])


def _options(request: Request) -> dict[str, dict[str, Any]]:
    """For each part of a request, the arguments that could take it."""
    split = request.by[0] if len(request.by) == 1 else None
    return {
        "clients": {"client_ids": request.clients, "client_id": next(iter(request.clients), None)},
        "where": {"where": request.where},
        "show": {"columns": request.show},
        "top": {"limit": request.top, "capacity": request.top},
        "periods": {"period": request.periods[0]} if len(request.periods) == 1 else {},
        "by": ({"group": split} if split else {}) | ({"split_by": split.column} if split and split.column else {}),
        "changes": {"changes": request.changes},
        "of": {"value": request.of},
    }


def _arguments(request: Request, fields: Any) -> dict[str, Any]:
    arguments, options = {}, _options(request)
    for part in request.stated.keys() - {"head", "settings"}:
        if (name := next((name for name in options.get(part, ()) if name in fields), None)) is not None:
            arguments[name] = options[part][name]
        elif not (part == "order" and request.order == "highest"):
            raise Unclear(reply("cannot_take", part=word_file("heads")["parts"].get(part, "that")))
    return arguments


def _overview(request: Request, view: View) -> Iterator[Call]:
    catalog = view.catalog
    usual = [
        column.name
        for column in map(catalog.meaning, ("age", "tenure", "balance", "income"))
        if column and column.kind == "number"
    ]
    numbers = [name for name in request.show if name in catalog and catalog[name].kind == "number"] or usual
    figures = [Measure(stat="count"), *(Measure(stat="mean", column=name) for name in numbers)]
    period = next(iter(request.periods), None)
    yield "query_clients", {"where": request.where, "group_by": request.by, "period": period, "measures": figures}
    if catalog.label:
        yield from query_calls(Request(head="churn", where=request.where, by=request.by, periods=request.periods), view)
    if not (request.where or request.by):
        yield "describe_data", {"columns": request.show}


def _split_columns(request: Request) -> tuple[str, ...]:
    tested = (name for group in request.by for where in (group.where, *group.groups) for name in tested_names(where))
    return tuple(dict.fromkeys([*request.show, *(group.column for group in request.by if group.column), *tested]))


def _months_back(request: Request, view: View) -> int | None:
    view.require_history()
    if not request.periods or view.manifest.as_of is None:
        return None
    now, asked = (parse_period(text, view.manifest.as_of) for text in ("this month", request.periods[-1]))
    if request.periods[-1] in ("last month", "since last month", "this month"):
        return 1
    return max(1, now.last - asked.first + (not request.periods[-1].startswith("since") and len(request.periods) == 1))


def _change(request: Request, view: View) -> Prepared:
    figure = request.changed(head="churn") if request.head in ("retention", "list") else request
    measure, where = measures_of(figure, view.catalog)[0], request.where
    leavers = tuple(part for part in where if view.catalog.label and tested_names((part,)) == [view.catalog.label.name])
    own = {
        "measure": measure.model_copy(update={"where": (*measure.where, *leavers)}),
        "columns": _split_columns(request),
    }
    rest = Request(head=request.head, where=tuple(part for part in where if part not in leavers))
    return rest, own | dict(zip(("period", "against"), _latest_first(request.periods, view), strict=False))


def _latest_first(periods: tuple[str, ...], view: View) -> list[str]:
    as_of = view.manifest.as_of
    return sorted(periods, key=lambda text: parse_period(text, as_of), reverse=True) if as_of else [*periods]


def _movers(request: Request, view: View) -> Prepared:
    own = {
        "show": request.head,
        "months": _months_back(request, view),
        "direction": "down" if request.order == "lowest" else "up",
    }
    measure = Measure(stat="mean", column=request.columns[0]) if request.columns else None
    return request.without("columns", "order", "periods"), own | {"measure": measure}


def _history(request: Request, view: View) -> Prepared:
    return request.without("periods", "by"), {"months": _months_back(request, view)}


def _profile(request: Request, view: View) -> Prepared:
    return request.without("group", "against"), {"group": request.group or None, "against": request.against or None}


def _pockets(request: Request, view: View) -> Prepared:
    outcome = (
        "churn"
        if not request.columns or request.columns[0] == label_of(view.catalog)
        else "outflow"
        if "outflow" in request.columns[0]
        else "risk"
    )
    own = {"outcome": outcome, "direction": "low" if request.order == "lowest" else "high"}
    return request.without("columns", "order", "by").changed(show=_split_columns(request)), own


def _drivers(request: Request, view: View) -> Prepared:
    return request.without("order"), {"least": request.order == "lowest"}


def _survival(request: Request, view: View) -> Prepared:
    cohorts = [group for group in request.by if group.column == "cohort" or isinstance(group.every, str)]
    own = {"cohort": (cohorts[-1].every or "year") if cohorts else None, "joined": next(iter(request.periods), None)}
    return request.without("order", "periods").changed(
        by=tuple(group for group in request.by if group not in cohorts)
    ), own


def _value(request: Request, view: View) -> Prepared:
    lead = {"risk": "at_risk", "lifetime": "lifetime_value"}.get(request.topic, request.topic)
    return request.without("topic", "order"), {"lead": lead}


def _model(request: Request, view: View) -> Prepared:
    names = word_file("heads")
    show = (
        request.topic
        if request.topic in ("calibration", "lift", "mistakes", "matured")
        else "lift"
        if request.top_percent
        else None
    )
    own = {"model": names["models"].get(request.of), "show": show, "metric": names["metrics"].get(request.topic)}
    rest = request.without("topic", "of", "top_percent", "order", "show")
    return rest, own | {"top_share": request.top_percent and request.top_percent / 100}


def _fairness(request: Request, view: View) -> Prepared:
    columns = tuple(dict.fromkeys([*_split_columns(request), *tested_names(request.where)]))
    own = {"columns": columns, "model": "outflow" if "outflow" in (request.of or "") else None}
    return request.without("by", "where", "show", "of", "order"), own


def _log(request: Request, view: View) -> Prepared:
    period = parse_period(request.periods[0], view.key.asked_on) if request.periods else None
    return request.without("periods"), {"since": period and period.start, "until": period and period.end}


def _advice(request: Request, view: View) -> Prepared:
    match request.where:
        case (Condition(column="client_id", values=ids),):
            return request.changed(where=(), clients=ids), {}
    return request, {}


def _whole_tool(request: Request, view: View) -> Prepared:
    """For answers that already hold every group and column."""
    return request.without("show", "by", "order", "top"), {}


PREPARE: dict[str, Callable[[Request, View], Prepared]] = {
    "change": _change,
    "movers": _movers,
    "migration": _movers,
    "history": _history,
    "profile": _profile,
    "pockets": _pockets,
    "drivers": _drivers,
    "survival": _survival,
    "value": _value,
    "model": _model,
    "fairness": _fairness,
    "log": _log,
    "advice": _advice,
    "reach": lambda request, view: (request, {"reach": True}),
    "explain": lambda request, view: (request.without("show", "order"), {}),
    "drift": lambda request, view: (request.without("order", "top", "by").changed(show=_split_columns(request)), {}),
    "weights": lambda request, view: (Request(head=request.head), {}),
    "docs": lambda request, view: (Request(head=request.head, settings=request.settings), {}),
    **dict.fromkeys(("agents", "rule", "cascade", "note"), _whole_tool),
}
