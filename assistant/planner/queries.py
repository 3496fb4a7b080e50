"""Requests for figures and lists as calls of the query tools."""

import re
from collections.abc import Iterator
from typing import Any

from assistant.planner.request import Request, Unclear
from assistant.planner.words import reply
from tools.arguments import Condition, Group, Measure
from tools.catalog import Catalog
from tools.filters import conditions, tested_names
from tools.view import View

Call = tuple[str, dict[str, Any]]
SEVERAL = ("mean", "median", "min", "max", "std")
MAX_VALUES_BESIDE = 8


def label_of(catalog: Catalog) -> str:
    if catalog.label is None:
        raise Unclear(reply("no_column", title="who left"))
    return catalog.label.name


def measures_of(request: Request, catalog: Catalog) -> tuple[Measure, ...]:
    match request.head, request.columns:
        case "churn", _:
            return (Measure(stat="mean", column=label_of(catalog)),)
        case "retention", _:
            stayed = Condition(column=label_of(catalog), op="=", values=(False,))
            return Measure(stat="share", where=(stayed,)), Measure(stat="mean", column=label_of(catalog))
        case "count", _:
            return (Measure(stat="count"), *([Measure(stat="count", running=True)] if request.running else []))
        case "share", _:
            return (Measure(stat="share", column=request.of, where=request.group, running=request.running),)
        case "relate", (one, other):
            return (Measure(stat="correlation", column=one, other_column=other),)
        case _, ():
            raise Unclear(reply("which_column"))
    stats: Any = SEVERAL if request.head == "stats" else [request.head]
    own = {"percent": request.settings.get("percent"), "running": request.running}
    return tuple(Measure(stat=stat, column=name, **own) for name in request.columns for stat in stats)


def query_calls(request: Request, view: View) -> Iterator[Call]:
    request = _as_the_table_allows(request, view)
    if trend := _trend(request, view):
        yield trend
        return
    arguments = _list(request, view.catalog) if request.head == "list" else _figures(request, view.catalog)
    if len(request.periods) > 1:
        arguments["group_by"] = (*request.by, Group(periods=request.periods))
    yield (
        "query_clients",
        {"where": request.where, "period": request.periods[0] if len(request.periods) == 1 else None, **arguments},
    )
    # One value against the rest is the question; how the rest differ among themselves is the next.
    match request.by:
        case (Group(where=(Condition(op="=", column=name),)),) if (
            name in view.catalog and 2 < len(view.catalog[name].values) <= MAX_VALUES_BESIDE
        ):
            yield from query_calls(request.changed(by=(Group(column=name),)), view)


def _as_the_table_allows(request: Request, view: View) -> Request:
    """The same ask in the terms of these columns' kinds: a category has no mean, but has counts."""
    catalog = view.catalog
    categories = [name for name in request.columns if name in catalog and catalog[name].kind != "number"]
    if request.head == "relate" and categories:
        numbers = tuple(name for name in request.columns if name not in categories)
        if catalog.label and catalog.label.name in categories:
            others = (name for name in request.columns if name != catalog.label.name)
            return request.changed(head="churn", columns=(), by=(*(Group(column=name) for name in others), *request.by))
        by = (*(Group(column=name) for name in categories), *request.by)
        return request.changed(head="mean" if numbers else "count", columns=numbers, by=by)
    if (
        len(request.columns) == 1
        and categories
        and catalog[categories[0]].kind == "category"
        and request.head != "list"
    ):
        return request.changed(head="count", columns=(), by=(*request.by, Group(column=categories[0])))
    if request.head == "retention" and view.manifest.has_history:
        return request.changed(head="churn", order={"highest": "lowest", "lowest": "highest"}.get(request.order or ""))
    if "external_outflow" in (*request.columns, request.sort, request.of):
        return Request.model_validate_json(
            request.model_dump_json().replace('"column":"destination"', '"column":"institution"')
        )
    return request


def _sort(request: Request) -> dict[str, Any]:
    if not (request.order or request.top or request.top_percent or request.nth):
        return {}
    sort = {
        "column": request.sort,
        "descending": request.order != "lowest",
        "percent": request.top_percent,
        "per": request.per,
    }
    return {"sort": sort | {"skip": (request.nth or 1) - 1}, "limit": 1 if request.nth else request.top}


def _list(request: Request, catalog: Catalog) -> dict[str, Any]:
    if request.having or request.given or request.running or len(request.periods) > 1:
        raise Unclear(reply("unable"))
    splits = [group.column for group in request.by if group.column]
    if request.top and len(splits) == 1 and not request.per:
        request = request.changed(per=splits[0])
    if not request.sort and (request.order or request.top_percent or request.nth or request.per):
        request = request.changed(sort="churn_probability")
    ranking = _sort(request) if request.sort else {"limit": request.top}
    asks_for_leavers = catalog.label is not None and catalog.label.name in tested_names(request.where)
    shown = [name for name in (*request.show, *splits) if name not in catalog or catalog[name].role != "id"]
    return {"columns": shown, **ranking, "include_leavers": asks_for_leavers and _has_leavers(request, catalog)}


def _has_leavers(request: Request, catalog: Catalog) -> bool:
    return any(test.column == label_of(catalog) and test.values == (True,) for test in conditions(request.where))


def _figures(request: Request, catalog: Catalog) -> dict[str, Any]:
    plotted = request.columns or tuple(group.column for group in request.by[:1] if group.column)
    numbers = all(name not in catalog or catalog[name].kind == "number" for name in plotted)
    if request.chart == "scatter" and request.head == "relate":
        return {"chart": "scatter", "columns": plotted}
    if request.chart == "box" and numbers and len(plotted) == 1 and request.head != "churn":
        return {"chart": "box", "columns": plotted, "group_by": request.by[not request.columns :]}
    measures = measures_of(request, catalog)
    by = (
        *([Group(column=request.per)] if request.per and request.per not in [g.column for g in request.by] else []),
        *request.by,
    )
    if not by and request.nth and request.head in ("min", "max"):
        return _list(
            request.changed(sort=request.columns[0], order="highest" if request.head == "max" else "lowest"), catalog
        )
    if not by and (request.top_percent or (request.top or 1) > 1 or request.having):
        raise Unclear(reply("unable"))
    having = [
        {"measure": Measure(stat="count") if test.of_size else measures[0], "op": test.op, "value": test.value}
        for test in request.having
    ]
    drawable = by and request.chart not in ("scatter", "box") and (request.chart != "heatmap" or len(by) == 2)
    chart = (
        "bar"
        if request.chart == "histogram" and (request.head != "count" or len(by) > 1 or not numbers)
        else request.chart
    )
    return {
        "measures": measures,
        "group_by": by,
        "having": having,
        "allow_for": request.given,
        "chart": chart if drawable else None,
    } | (_sort(request.without("sort")) if by else {})


def _trend(request: Request, view: View) -> Call | None:
    """A stock by month or day is the trend tool's, which also says how it moved."""
    steps = [
        group.column or group.every for group in request.by if group in (Group(every="month"), Group(column="day"))
    ]
    others = [group.column for group in request.by if group not in (Group(every="month"), Group(column="day"))]
    recent = re.fullmatch(r"last (\d+) months", "".join(request.periods))
    if not steps or "day" in view.catalog:
        return None
    is_plain = request.stated.keys() <= {
        "head",
        "columns",
        "group",
        "by",
        "where",
        "periods",
        "chart",
    } and request.chart in (None, "line")
    is_stock = request.head in ("mean", "median", "sum", "share", "count") and len(request.columns) < 2
    about_leavers = view.catalog.label and view.catalog.label.name in (
        *tested_names((*request.where, *request.group)),
        *request.columns,
    )
    fits = len(others) < 2 and all(
        name and name in view.catalog and view.catalog[name].kind != "number" for name in others
    )
    if is_plain and is_stock and fits and not about_leavers and (recent or not request.periods):
        own = {
            "measure": measures_of(request, view.catalog)[0],
            "split_by": next(iter(others), None),
            "period": steps[0],
        }
        return "portfolio_trend", own | {"where": request.where, "months": recent and int(recent[1])}
    if steps == ["day"]:
        raise Unclear(reply("no_days"))
    return None
