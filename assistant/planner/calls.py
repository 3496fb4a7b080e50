"""Requests as checked tool calls. Every part of a request reaches its tool, or the question is asked back."""

import re
from collections.abc import Iterator

from assistant.planner.columns import MONTHS_IN, names_a_period
from assistant.planner.conditions import among, negated
from assistant.planner.context import WhichClient
from assistant.planner.own_arguments import own_arguments
from assistant.planner.queries import Call, leavers_apart, query_calls
from assistant.planner.request import Request, Requests, Unclear
from assistant.planner.words import heads, reply, word_file
from tools.analyses.selecting import value_column
from tools.arguments import Arguments, Condition
from tools.registry import all_tools
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View

MAX_CROSSED = 3
MAX_REPEATS = 10  # calls for one request, where a tool takes one client or group at a time


def calls_for(requests: Requests, view: View) -> tuple[Arguments, ...]:
    calls: list[Arguments] = []
    for request in requests:
        for tool, arguments in _calls(_in_time(request, view), view):
            call = all_tools()[tool].arguments(
                **{name: value for name, value in arguments.items() if value is not None}
            )
            calls[-1:] = _joined(calls[-1], call) if calls else [call]
    return tuple(dict.fromkeys(calls))


def needs_client(tool: str) -> bool:
    fields = all_tools()[tool].arguments.model_fields
    return any(fields[name].is_required() for name in fields.keys() & {"client_id", "client_ids"})


def _joined(first: Arguments, second: Arguments) -> list[Arguments]:
    """Figures for the same clients and groups share a table."""
    if isinstance(first, QueryClients) and isinstance(second, QueryClients) and first.measures:
        alike = first.model_copy(update={"measures": second.measures, "sort": None})
        if second.measures and alike == second:
            return [first.model_copy(update={"measures": tuple(dict.fromkeys(first.measures + second.measures))})]
    return [first, second]


def _in_time(request: Request, view: View) -> Request:
    """Leaves out a period that only says what a column or a prediction already covers."""
    period, columns = "".join(request.periods), [view.catalog[name] for name in request.named if name in view.catalog]
    ahead = re.fullmatch(r"next (\d+ )?(day|week|month|quarter|year)s?", period)
    if ahead and request.head in ("value", "churn", "count") and all(column.role != "score" for column in columns):
        months = {"months_ahead": max(1, round(int(ahead[1] or 1) * MONTHS_IN[f"{ahead[2]}s"]))}
        where = leavers_apart(request.where, view.catalog)[1]
        return request.changed(head="value", topic=request.topic or "leavers", periods=(), where=where, settings=months)
    is_now = period.startswith("this") and request.head in word_file("heads")["about_now"]
    is_in_a_name = period.startswith("last") and any(map(names_a_period, columns))
    is_implied = not view.manifest.has_history and (is_in_a_name or period == "all")
    return request.without("periods") if ahead or is_now or is_implied else request


def _calls(request: Request, view: View) -> Iterator[Call]:
    if others := _as_other_requests(request, view):
        yield from (call for other in others for call in _calls(other, view))
        return
    if request.head == "churn" and request.order and _is_by_own_segments(request, view):
        yield from _calls(request.without("by", "having").changed(head="pockets"), view)
    head = heads().get("change" if request.explained else request.head, {"tool": request.head})
    if head["tool"] == "query_clients":
        yield from query_calls(request, view)
    elif head["tool"] in all_tools():
        own = own_arguments(request, view) | head.get("sets", {})
        yield from _by_usual_names(
            head["tool"], request.without("chart", "explained", *head.get("covers", ())), own, view
        )
    else:
        raise Unclear(reply("unable"))


def _is_by_own_segments(request: Request, view: View) -> bool:
    """ "Which segments churn most?" asks for any groups, and not only for the model's segments."""
    return request.split_columns == ("segment",) and view.catalog["segment"].role == "score"


def _as_other_requests(request: Request, view: View) -> list[Request]:
    """For what several tools answer together, or another tool than the head's."""
    if request.explained and any(split.every and not split.column for split in request.by):
        return [request.without("explained")]  # how a figure has moved, month by month, is its trend
    if request.explained and not (view.manifest.has_history or request.periods):
        # Nothing can be seen to change in one table, so the figure comes with what sets its clients apart.
        group = (*request.where, *(part for split in request.by for part in split.where))
        return [
            request.without("explained"),
            Request(head="profile", group=group) if group else Request(head="drivers"),
        ]
    if request.head == "overview":
        usual = (column for column in view.catalog if column.meaning in ("age", "tenure", "balance", "income"))
        means = request.show or tuple(column.name for column in usual if column.kind == "number")
        figures = [("count", ()), *([("churn", ())] if view.catalog.label else []), *(("mean", (n,)) for n in means)]
        described = [] if request.where or request.by else [Request(head="columns", show=request.show)]
        return [*(request.changed(head=head, columns=names, show=()) for head, names in figures), *described]
    match request.where:
        case (Condition(column="client_id", values=ids),) if request.head in ("advice", "whatif"):
            return [request.changed(where=(), clients=ids)]
    if request.head in ("client", "rule") and "".join(request.periods)[:4] not in ("", "this", "next"):
        return [request.changed(head="history")]
    if request.head in ("churn", "retention") and any(split.column == "cohort" for split in request.by):
        return [request.changed(head="survival")]
    if (request.head, request.columns) == ("movers", ("external_outflow",)):
        return [request.changed(head="list", columns=(), sort="external_outflow", order="highest")]
    if request.head == "explain" and request.clients[MAX_REPEATS:]:
        return [Request(head="drivers", where=(among("client_id", request.clients),))]
    if request.topic == "lost" and any(split.every and not split.column for split in request.by):
        worth, label = value_column(view.catalog), view.catalog.label
        if worth and label:
            where = tuple(dict.fromkeys([*request.where, among(label.name, (True,))]))
            return [
                request.without("topic", "of").changed(head="sum", columns=(request.of or worth.name,), where=where)
            ]
    if request.head in ("calls", "reach") and request.settings:
        return [request.changed(head="campaign")]
    if request.by[MAX_CROSSED:]:
        return [request.changed(by=(split,)) for split in request.by]
    if request.periods[1:] and request.head in word_file("heads")["one_period"] and not request.explained:
        return [request.changed(periods=(period,)) for period in request.periods]
    return [request.changed(head="list")] if request.head == "calls" and request.sort else []


def _by_usual_names(tool: str, request: Request, own: dict[str, object], view: View) -> Iterator[Call]:
    """Gives each part of the request to the argument of its usual name, or calls the tool for each client or group."""
    fields = all_tools()[tool].arguments.model_fields
    if not request.clients and needs_client(tool):
        raise WhichClient(reply("which_client"))
    arguments: dict[str, object] = {}
    for part in request.without("settings").stated:
        fitting = [pair for pair in _usual_names(request, part).items() if pair[0] in fields.keys() - arguments]
        if not fitting and part != "head":
            for one in _one_by_one(request, part, view):
                yield from _by_usual_names(tool, one, own, view)
            return
        arguments.update(fitting[:1])
    yield tool, arguments | request.settings | own


def _usual_names(request: Request, part: str) -> dict[str, object]:
    value = getattr(request, part)
    several, one = word_file("heads")["usual_names"].get(part, ("", ""))
    names = dict.fromkeys(several.split(), value) | ({one: value[0]} if one and len(value) == 1 else {})
    return names | ({"split_by": value[0].column} if part == "by" and len(value) == 1 and value[0].column else {})


def _one_by_one(request: Request, part: str, view: View) -> list[Request]:
    """The request for each client or group, if that is the part which the tool cannot take."""
    repeats = [request.changed(clients=(one,)) for one in request.clients] if part == "clients" else []
    if part == "by":
        split, name = request.by[0], request.by[0].column or ""
        values = view.catalog[name].values if name in view.catalog else ()
        groups = [*((among(name, (value,)),) for value in values), *split.groups]
        groups += [split.where, negated(split.where)] if split.where else []
        repeats = [request.changed(by=request.by[1:], where=(*request.where, *group)) for group in groups]
    if len(repeats) < 2:
        raise Unclear(reply("cannot_take", part=word_file("heads")["parts"].get(part, "that")))
    if len(repeats) > MAX_REPEATS:
        raise Unclear(reply("too_many", most=MAX_REPEATS))
    return repeats
