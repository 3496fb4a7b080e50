"""From a bar of a chart to the clients whom it counts."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Json, TypeAdapter
from starlette.responses import Response

from assistant.web.charts import flow_mark
from assistant.web.display import link
from assistant.web.downloads import AsShown, Suffix, table_response
from assistant.web.visit import Panel, Visit, Visiting
from churn_engine.wording import capitalised, in_words
from tools.access.catalog import Catalog
from tools.arguments import MAX_ROWS, Condition, Filter
from tools.audit.way_out import WayOut
from tools.evidence import Finding
from tools.story.members import Bar, members
from tools.toolbox.priority_list.reach import RANDOM
from tools.toolbox.query_clients.arguments import QueryClients, Sort
from tools.view import View

router = APIRouter()
FILTER = TypeAdapter(Filter)
JsonQuery = Annotated[Json[Any], Query()]


@dataclass(frozen=True)
class Behind:
    """`marks` are the bars that lead here, as the chart names them: by row, or by row and series, as in "0.1"."""

    marks: str
    name: str
    href: str


@dataclass(frozen=True)
class Links:
    """The links of each kind of chart, on a page about the clients who pass `where`."""

    catalog: Catalog
    where: Filter

    def groups(self, found: Finding, period: str | None = None, **listing: Any) -> Iterator[Behind]:
        """One for each row that is a group, a month or a delivery. `listing` goes to `clients_page`."""
        keys = found.stable_keys
        for at, (row, texts) in enumerate(zip(found.rows, found.formatted_rows(), strict=True)):
            if "month" in keys:
                month = str(row[keys.index("month")])[:7]
                yield Behind(str(at), month, self._to_clients([], period=month, **listing))
            elif keys[0] == "delivery" and "delivery" not in self.catalog:
                yield self._to_members(str(at), row[0], kind="delivery", name=row[0])
            elif tests := found.row_filters[at] if found.row_filters else self._equal_to(keys[0], row[0]):
                yield Behind(str(at), capitalised(texts[0]), self._to_clients(tests, period=period, **listing))

    def flows(self, found: Finding) -> Iterator[Behind]:
        for side, (column, words) in enumerate([("source_product", "From"), ("destination", "To")]):
            for name in dict.fromkeys(row[side] for row in found.rows if row[side]):
                mark = flow_mark(side, name)
                yield self._to_members(mark, f"{words} {in_words(name)}", kind="flow", name=name, side=column)

    def retention(self, found: Finding) -> Iterator[Behind]:
        """A cohort's curve leads to the cohort, and a step of a lone curve to those who left at it."""
        if found.chart and found.chart.series:
            for name, rows in groupby(range(len(found.rows)), lambda at: str(found.rows[at][0])):
                if (year := name.removeprefix("before ")).isdecimal():
                    span = {"above": int(year) - 1, "at_most": year} if year == name else {"at_most": int(year) - 1}
                    yield self._to_members(" ".join(map(str, rows)), capitalised(name), kind="cohort", **span)
            return
        earlier, level = None, 1.0
        for at, ((tenure, _, share, *_), texts) in enumerate(zip(found.rows, found.formatted_rows(), strict=True)):
            if share < level:
                yield self._to_members(str(at), texts[0], kind="tenure", above=earlier, at_most=tenure)
            earlier, level = tenure, share

    def campaign(self, found: Finding) -> Iterator[Behind]:
        for at, (name, *_) in enumerate(found.rows):
            for series, side in enumerate(("treated", "control")):
                words = f"{name}: {found.columns[1 + series]}"
                yield self._to_members(f"{at}.{series}", words, kind="campaign", name=name, side=side)

    def drivers(self, found: Finding) -> Iterator[Behind]:
        for at, (_, name, *_) in enumerate(found.rows):
            yield self._to_members(str(at), capitalised(name), kind="input", name=name)

    def reach(self, found: Finding) -> Iterator[Behind]:
        """A random choice is an average, of no clients in particular."""
        for at, (size, name, *_) in enumerate(found.rows):
            if name != RANDOM:
                yield self._to_members(str(at), f"{capitalised(name)}, {size}", kind="list", name=name, at_most=size)

    def move(self, before: str, now: str) -> str:
        return self._to_members("", "", kind="move", name=before, side=now).href

    def _equal_to(self, name: str, value: Any) -> list[dict[str, Any]]:
        if name not in self.catalog or self.catalog[name].kind != "category":
            return []
        return [{"column": name, "op": "missing"} if value is None else {"column": name, "op": "=", "values": [value]}]

    def _to_clients(self, tests: list[dict[str, Any]], **query: Any) -> str:
        common = FILTER.dump_python(self.where, mode="json", exclude_defaults=True)
        return link("/portfolio/clients", where=json.dumps([*common, *tests]), **query)

    def _to_members(self, marks: str, words: str, **bar: Any) -> Behind:
        named = Bar(where=self.where, **bar).model_dump_json(exclude_defaults=True)
        return Behind(marks, words, link("/portfolio/members", bar=named))


@router.get("/portfolio/clients")
def clients_page(
    visit: Visiting, where: JsonQuery, period: str | None = None, left: bool = False, by_risk: bool = False
) -> Response:
    """A period's leavers, largest first; or its clients; or else those who stayed, riskiest first."""
    catalog, group = visit.view.catalog, FILTER.validate_python(where)
    scores = [name for name in ("churn_probability", "outflow_probability") if name in catalog]
    if left and catalog.label:
        group = (*group, Condition(column=catalog.label.name, op="=", values=(True,)))
        balances = [column.name for column in catalog if column.meaning == "balance"]
        sorts = [*(Sort(column=name) for name in balances), None]
    else:
        sorts = [Sort(column=scores[0]) if scores and (by_risk or not period) else None]  # which leaves out leavers
    lists = (_in_full(visit, QueryClients(where=group, period=period, sort=sort)) for sort in sorts)
    # A sorted list leaves out blanks, and must not be shorter than its bar.
    clients = max(lists, key=lambda panel: [found.row_count for found in panel.evidence[:1]])
    still_here = link("/portfolio/clients", where=json.dumps(where)) if left else ""
    return visit.page("clients", left=left, clients=clients, still_here=still_here)


def _in_full(visit: Visit, query: QueryClients) -> Panel:
    """A list that is too long for a page gets no limit, which would cut its download too."""
    whole = visit.show(query.model_copy(update={"limit": MAX_ROWS}))
    return visit.show(query) if any(found.row_count > MAX_ROWS for found in whole.evidence[:1]) else whole


@router.get("/portfolio/members")
def members_page(visit: Visiting, bar: JsonQuery) -> Response:
    return visit.page("members", found=members(visit.view, Bar.model_validate(bar)), bar=json.dumps(bar))


@router.get("/download/members.{suffix}")
def members_file(visit: Visiting, view: AsShown, suffix: Suffix, bar: JsonQuery) -> Response:
    found = members(View(visit.workspace, view.key, whole=True), Bar.model_validate(bar))
    way_out = WayOut(visit.workspace, view, "[download] clients behind a bar")
    return table_response(way_out, found, "clients", suffix, clients=[row[0] for row in found.rows])
