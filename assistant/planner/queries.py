"""Requests for figures and lists as calls of the query tools."""

import re
from collections.abc import Iterator
from typing import Any

from assistant.planner.conditions import Lacking, among
from assistant.planner.request import Request, Unclear
from assistant.planner.words import reply
from tools.access.catalog import Catalog
from tools.arguments import Condition, Filter, Group, Measure
from tools.query.filters import tested_names
from tools.view import View

Call = tuple[str, dict[str, Any]]
MAX_VALUES_BESIDE = 8
STEPS = {Group(every="month"): "month", Group(column="day"): "day"}
PARTS_OF_A_TREND = {"head", "columns", "group", "by", "where", "periods"}


def leavers_apart(where: Filter, catalog: Catalog) -> tuple[Filter, Filter]:
    """The conditions on having left, and the others."""
    own = tuple(part for part in where if catalog.label and tested_names((part,)) == [catalog.label.name])
    return own, tuple(part for part in where if part not in own)


def measures_of(request: Request, catalog: Catalog) -> tuple[Measure, ...]:
    match request.head, request.columns:
        case "churn" | "retention", _:
            if catalog.label is None:
                raise Lacking(reply("no_column", title="who left"))
            churn, stayed = Measure(stat="mean", column=catalog.label.name), among(catalog.label.name, (False,))
            return (churn,) if request.head == "churn" else (Measure(stat="share", where=(stayed,)), churn)
        case "count", _:
            return tuple(dict.fromkeys([Measure(stat="count"), Measure(stat="count", running=request.running)]))
        case "share", _:
            return (Measure(stat="share", column=request.of, where=request.group, running=request.running),)
        case "relate", (one, other):
            return (Measure(stat="correlation", column=one, other_column=other),)
        case _, ():
            raise Unclear(reply("which_column"))
    stats: Any = ("mean", "median", "min", "max", "std") if request.head == "stats" else [request.head]
    if request.head == "stats" and any(catalog[name].kind == "date" for name in request.columns if name in catalog):
        stats = ("min", "median", "max")
    own = {"percent": request.settings.get("percent"), "running": request.running}
    return tuple(Measure(stat=stat, column=name, **own) for name in request.columns for stat in stats)


def query_calls(request: Request, view: View) -> Iterator[Call]:
    request, catalog = _as_the_table_allows(request, view), view.catalog
    is_circular = any(part in request.where for part in request.group)  # the share of a group that is in it
    if is_circular or request.changes or request.settings.keys() - {"percent"}:
        raise Unclear(reply("unable"))
    if trend := _trend(request, catalog):
        yield "portfolio_trend", trend
        return
    if request.periods[1:]:
        request = request.changed(by=(*request.by, Group(periods=request.periods)), periods=())
    arguments = _list(request, catalog) if request.head == "list" else _figures(request, catalog)
    yield "query_clients", {"where": request.where, "period": next(iter(request.periods), None), **arguments}
    # One value against the rest is the question; how the rest differ among themselves is the next.
    match request.by:
        case (Group(where=(Condition(op="=", column=name),)),) if name in catalog:
            if 2 < len(catalog[name].values) <= MAX_VALUES_BESIDE and not request.given:
                yield from query_calls(request.changed(by=(Group(column=name),)), view)


def _as_the_table_allows(request: Request, view: View) -> Request:
    """The same ask in the terms of these columns' kinds: a category has no mean, but has counts."""
    kinds = {name: view.catalog[name].kind if name in view.catalog else "number" for name in request.columns}
    numbers = tuple(name for name, kind in kinds.items() if kind == "number")
    splits = {name: Group(column=name) for name in kinds}
    if request.head == "relate" and len(kinds) != 2:
        return request.changed(chart="heatmap")
    if request.head == "relate" and view.catalog.label and splits.pop(view.catalog.label.name, None):
        return request.changed(head="churn", columns=(), by=(*splits.values(), *request.by))
    if (request.head == "relate" and len(numbers) < 2) or [*kinds.values()] == ["category"]:
        by = (*request.by, *(split for name, split in splits.items() if name not in numbers))
        return request.changed(head="mean" if numbers else "count", columns=numbers, by=by)
    if request.given and request.head not in ("churn", "retention", "list"):  # held equal by a further split
        return request.changed(given=(), by=(*request.by, *(Group(column=name) for name in request.given)))
    if request.running and not request.by and view.manifest.has_history:
        return request.changed(by=(Group(every="month"),))
    if request.head in ("min", "max") and request.nth and not request.by:
        order = "highest" if request.head == "max" else "lowest"
        return request.changed(head="list", sort=request.columns[0], order=order)
    if {"external_outflow", "source_product"} <= request.named:  # only the forecast knows the product
        if request.periods or request.columns != ("external_outflow",):
            raise Lacking(reply("no_column", title="the products that past transfers left"))
        return request.changed(columns=("expected_outflow",))
    return request


def _ranking(request: Request, column: str | None) -> dict[str, Any]:
    is_cut = request.top_percent or request.nth or request.per or (request.top and (request.by or column))
    if not (request.order or is_cut):
        return {"limit": request.top}
    sort = {"column": column, "descending": request.order != "lowest", "skip": (request.nth or 1) - 1}
    return {
        "sort": sort | {"percent": request.top_percent, "per": request.per},
        "limit": 1 if request.nth else request.top,
    }


def _list(request: Request, catalog: Catalog) -> dict[str, Any]:
    splits = [split.column or "" for split in request.by]
    if request.having or request.given or request.running or not all(splits):
        raise Unclear(reply("unable"))
    request = request.changed(by=(), per=request.per or (splits[0] if splits and request.top else None))
    shown = [name for name in (*request.show, *splits) if name not in catalog or catalog[name].role != "id"]
    leavers = catalog.label is not None and among(catalog.label.name, (True,)) in request.where
    risk = "churn_probability" if "churn_probability" in catalog else None
    return {"columns": shown, "include_leavers": leavers, **_ranking(request, request.sort or risk)}


def _figures(request: Request, catalog: Catalog) -> dict[str, Any]:
    plotted = request.columns or tuple(split.column for split in request.by[:1] if split.column)
    numbers = [name for name in plotted if name not in catalog or catalog[name].kind == "number"]
    by = tuple(dict.fromkeys([*([Group(column=request.per)] if request.per else []), *request.by]))
    if (request.chart, len(numbers)) in (("scatter", 2), ("box", 1)) and request.head != "churn":
        return {"chart": request.chart, "columns": plotted, "group_by": by if request.columns else by[1:]}
    if request.head == "relate" and len(request.columns) != 2 and not by:
        return {"chart": request.chart, "columns": request.columns}
    if not by and (request.top_percent or (request.top or 1) > 1 or request.having):
        raise Unclear(reply("unable"))
    measures = measures_of(request, catalog)
    tested = {"size": Measure(stat="count"), "figure": measures[0]}
    having = [{"measure": tested[what], "op": op, "value": value} for what, op, value in request.having]
    charts = {"bar": by, "line": by, "heatmap": by[1:], "histogram": numbers and request.head == "count" and not by[1:]}
    arguments = {"measures": measures, "group_by": by, "having": having, "allow_for": request.given}
    return (
        arguments
        | {"chart": request.chart if charts.get(request.chart or "") else None}
        | (_ranking(request, None) if by else {})
    )


def _trend(request: Request, catalog: Catalog) -> dict[str, Any] | None:
    """A plain stock by month or day is the trend tool's, which also says how it moved."""
    step = next((STEPS[split] for split in request.by if split in STEPS and "day" not in catalog), None)
    others = [split.column or "" for split in request.by if split not in STEPS]
    recent = re.fullmatch(r"(?:last (\d+) months)?", "".join(request.periods))
    is_plain = request.stated.keys() - {"chart"} <= PARTS_OF_A_TREND and request.chart in (None, "line")
    is_stock = request.head in ("mean", "median", "sum", "share", "count") and not request.columns[1:]
    is_split_simply = not others[1:] and all(name in catalog and catalog[name].kind != "number" for name in others)
    if not (step and recent and is_plain and is_stock and is_split_simply) or (
        catalog.label and catalog.label.name in request.named
    ):
        return None
    own = {"measure": measures_of(request, catalog)[0], "split_by": next(iter(others), None), "period": step}
    return own | {"where": request.where, "months": recent[1]}
