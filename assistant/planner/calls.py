"""Requests as checked tool calls. Every part of a request reaches its tool, or the question is asked back."""

from collections.abc import Iterator

from assistant.planner.context import WhichClient
from assistant.planner.own_arguments import own_arguments
from assistant.planner.queries import Call, query_calls
from assistant.planner.request import Request, Requests, Unclear
from assistant.planner.routing import MAX_REPEATS, groups_of, in_time, routed
from assistant.planner.words import heads, reply, word_file
from tools.arguments import Arguments
from tools.registry import all_tools
from tools.toolbox.query_clients.arguments import QueryClients
from tools.view import View


def calls_for(requests: Requests, view: View) -> tuple[Arguments, ...]:
    calls: list[Arguments] = []
    for request in (part for whole in requests for part in routed(in_time(whole, view), view)):
        for tool, arguments in _calls(request, view):
            given = {name: value for name, value in arguments.items() if value is not None}
            call = all_tools()[tool].arguments(**given)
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


def _calls(request: Request, view: View) -> Iterator[Call]:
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
        groups = groups_of(request.by[0], view)
        repeats = [request.changed(by=request.by[1:], where=(*request.where, *group)) for group in groups]
    if len(repeats) < 2:
        raise Unclear(reply("cannot_take", part=word_file("heads")["parts"].get(part, "that")))
    if len(repeats) > MAX_REPEATS:
        raise Unclear(reply("too_many", most=MAX_REPEATS))
    return repeats
