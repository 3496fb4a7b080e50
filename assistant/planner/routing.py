"""Requests that several tools answer together, or another tool than their head's."""

import re

from assistant.planner.columns import MONTHS_IN, names_a_period
from assistant.planner.conditions import LEVELS, among, negated
from assistant.planner.periods import A_YEAR_EARLIER
from assistant.planner.queries import leavers_apart
from assistant.planner.request import Request, Unclear
from assistant.planner.words import reply, word_file
from tools.analyses.selecting import value_column
from tools.arguments import Condition, Filter, Group
from tools.query.periods import parse_period
from tools.view import View

NOW = ("this week", "this month", "this quarter", "next")
MAX_CROSSED = 3
MAX_REPEATS = 10  # calls for one request, where a tool takes one client or group at a time


def in_time(request: Request, view: View) -> Request:
    """Leaves out a period, or "per month", that only says what a column or a prediction already covers."""
    period, columns = "".join(request.periods), [view.catalog[name] for name in request.named if name in view.catalog]
    if A_YEAR_EARLIER in request.periods:
        others = (text for text in request.periods if text != A_YEAR_EARLIER)
        now = parse_period(next(others, "last quarter"), view.manifest.as_of or view.key.asked_on)
        return request.changed(periods=(now.code, now.shifted(-12).code))
    ahead = re.fullmatch(r"next (\d+ )?(day|week|month|quarter|year)s?", period)
    if ahead and request.head in ("value", "churn", "count") and all(column.role != "score" for column in columns):
        months = {"months_ahead": max(1, round(int(ahead[1] or 1) * MONTHS_IN[f"{ahead[2]}s"]))}
        where = leavers_apart(request.where, view.catalog)[1]
        return request.changed(head="value", topic=request.topic or "leavers", periods=(), where=where, settings=months)
    if not view.manifest.has_history and request.by[-1:] == (Group(every="month"),) and request.columns:
        is_monthly = all("month" in view.catalog[name].title for name in request.columns)
        request = request.changed(by=request.by[:-1]) if is_monthly else request
    is_now = period.startswith("this") and request.head in word_file("heads")["about_now"]
    is_in_a_name = period.startswith("last") and any(map(names_a_period, columns))
    is_implied = not view.manifest.has_history and (is_in_a_name or period == "all")
    return request.without("periods") if ahead or is_now or is_implied else request


def routed(request: Request, view: View) -> list[Request]:
    if others := _in_parts(request, view):
        return [one for other in others for one in routed(other, view)]
    if "external_outflow" in request.named:  # money that did move has a receiver, and no predicted destination
        renamed = request.model_dump_json().replace('"column":"destination"', '"column":"institution"')
        request = Request.model_validate_json(renamed)
    request = _under_another_head(_about_named_clients(request), view)
    # "Which segments churn most?" asks for any groups, and not only for the model's.
    is_by_segment = request.split_columns == ("segment",) and view.catalog["segment"].role == "score"
    if request.head == "churn" and request.order and is_by_segment and not request.explained:
        return [request.without("by", "having").changed(head="pockets"), request]
    return [request]


def groups_of(split: Group, view: View) -> list[Filter]:
    name = split.column or ""
    values = view.catalog[name].values if name in view.catalog else ()
    named = [split.where, negated(split.where)] if split.where else split.groups
    return [*((among(name, (value,)),) for value in values), *named]


def _in_parts(request: Request, view: View) -> list[Request]:
    if request.explained and request.time_splits:
        return [request.without("explained")]  # how a figure has moved, month by month, is its trend
    if request.explained and not (view.manifest.has_history or request.periods):
        # Nothing can be seen to change in one table, so the figure comes with what sets its clients apart.
        group = (*request.where, *(part for split in request.by for part in split.where))
        return [request.without("explained"), Request(head="profile" if group else "drivers", group=group)]
    if request.head == "overview":
        usual = (column for column in view.catalog if column.meaning in ("age", "tenure", "balance", "income"))
        means = request.show or tuple(column.name for column in usual if column.kind == "number")
        figures = [("count", ()), *([("churn", ())] if view.catalog.label else []), *(("mean", (n,)) for n in means)]
        described = [] if request.where or request.by else [Request(head="columns", show=request.show)]
        return [*(request.changed(head=head, columns=names, show=()) for head, names in figures), *described]
    if request.head == "profile" and request.by and 1 < len(groups := groups_of(request.by[0], view)) <= MAX_REPEATS:
        part = "where" if request.group else "group"
        groups = groups if request.group or groups[2:] else groups[:1]  # of two, each is the other's rest
        return [request.changed(by=request.by[1:], **{part: (*getattr(request, part), *one)}) for one in groups]
    if request.by[MAX_CROSSED:]:
        return [request.changed(by=(split,)) for split in request.by]
    if request.periods[1:] and request.head in word_file("heads")["one_period"]:
        return [request.changed(periods=(period,)) for period in request.periods]
    return []


def _about_named_clients(request: Request) -> Request:
    match request:
        case Request(head="advice" | "whatif", where=(Condition(column="client_id", values=(one,)),)):
            return request.changed(where=(), clients=(one,))
        case Request(head="drivers", where=(Condition(column="client_id", values=(one,)),)):
            return Request(head="explain", clients=(one,))
        case Request(head="list" | "count" | "share", where=(Condition(column="client_id", values=(one,)), *_)):
            asked = tuple(sorted(request.named - {"client_id"}))
            return Request(head="client", clients=(one,), show=asked) if asked else request
        case Request(head="client" | "rule" | "explain"):
            is_past = not all(when.startswith(NOW) for when in request.periods)
            if is_past or request.time_splits:
                return request.changed(head="history")
    if request.head in ("explain", "advice") and request.clients[MAX_REPEATS:]:
        return Request(head=request.head.replace("explain", "drivers"), where=(among("client_id", request.clients),))
    return request


def _under_another_head(request: Request, view: View) -> Request:
    numbers = [column.name for column in view.catalog.with_role("input") if column.kind == "number"]
    reasons = [column.name for column in view.catalog if column.values and "reason" in column.title.split()]
    match request:
        case Request(head="churn" | "retention") if "cohort" in request.split_columns:
            return request.changed(head="survival")
        case Request(head="survival", by=(_, *_)) if not (view.manifest.as_of or view.catalog.meaning("tenure")):
            return request.changed(head="retention")  # with no lengths of stay, "stay longer" can only be "stay"
        case Request(head="profile", settings={"months_before": _}) if not view.manifest.has_history:
            return request.without("settings")
        case Request(topic="calibration", where=(Condition(column="churn_probability"),)):
            return request.without("where")  # it is shown for every level of the score
        case Request(head="movers", columns=("external_outflow" as sent,)):
            return request.changed(head="list", columns=(), sort=sent, order="highest")
        case Request(head="pockets", columns=(name,)) if name in numbers:
            op, values = LEVELS["low" if request.order == "lowest" else "high"]
            return Request(head="profile", group=(Condition(column=name, op=op, values=values),), where=request.where)
        case Request(head="value"):
            return _money(request, view)
        case Request(head="churn" | "retention", given=(_, *_), by=(), where=(_, *_)):
            return request.changed(by=(Group(where=request.where[-1:]),), where=request.where[:-1])
        case Request(head="topics") if reasons and not (request.settings or view.has_table("complaints")):
            given = Condition(column=reasons[0], op="present")
            parts = {"by": (Group(column=reasons[0]), *request.by), "where": (*request.where, given)}
            return request.changed(head="count", order=request.order or "highest", **parts)
        case Request(topic="matured") if request.time_splits:
            return request.without("by")  # it is by month already
        case Request(head="calls" | "reach"):
            return _call_list(request)
    return request


def _call_list(request: Request) -> Request:
    if request.settings:
        return request.changed(head="campaign")
    if request.head == "reach" and request.top_percent:
        return request.changed(head="model", topic="lift")
    if request.per:
        return request.changed(per=None, by=(Group(column=request.per),))
    return request.changed(head="list") if request.sort else request


def _money(request: Request, view: View) -> Request:
    """What was lost over time is a sum over the leavers."""
    worth, label = view.catalog[request.of] if request.of else value_column(view.catalog), view.catalog.label
    is_forecast = request.topic == "lost" and "source_product" in request.named  # leavers have none
    if is_forecast or (worth and worth.meaning in ("products", "age", "tenure")):
        raise Unclear(reply("unable"))
    if not (request.topic == "lost" and request.time_splits and worth and label):
        return request
    where = tuple(dict.fromkeys([*request.where, among(label.name, (True,))]))
    return request.without("topic", "of").changed(head="sum", columns=(worth.name,), where=where)
