"""From a bar of a chart to the clients whom it counts."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Json, TypeAdapter
from starlette.responses import Response

from assistant.web.display import link
from assistant.web.visit import Visiting
from churn_engine.wording import capitalised
from tools.access.catalog import Catalog
from tools.arguments import Condition, Filter
from tools.evidence import Finding
from tools.toolbox.query_clients.arguments import QueryClients, Sort

router = APIRouter()
PATH = "/portfolio/clients"
FILTER = TypeAdapter(Filter)


@dataclass(frozen=True)
class Behind:
    row: int
    name: str
    href: str


def behind(found: Finding, catalog: Catalog, where: Filter, period: str | None, of_leavers: bool) -> list[Behind]:
    """A link for each row that is a group or a month. `where` and `period` are those of the call that gave it."""
    if found.chart is None:
        return []
    keys, common = found.stable_keys, FILTER.dump_python(where, mode="json", exclude_defaults=True)
    links = []
    for at, (row, texts) in enumerate(zip(found.rows, found.formatted_rows(), strict=True)):
        month = str(row[keys.index("month")])[:7] if "month" in keys else None
        own = found.row_filters[at] if found.row_filters else _equal_to(keys[0], row[0], catalog)
        if month or own:
            conditions = json.dumps([*common, *([] if month else own)])
            href = link(PATH, where=conditions, period=month or period, left=of_leavers or None)
            links.append(Behind(at, month or capitalised(texts[0]), href))
    return links


def _equal_to(name: str, value: Any, catalog: Catalog) -> list[dict[str, Any]]:
    if name not in catalog or catalog[name].kind != "category":
        return []
    return [{"column": name, "op": "missing"} if value is None else {"column": name, "op": "=", "values": [value]}]


@router.get(PATH)
def clients_page(
    visit: Visiting, where: Annotated[Json[Any], Query()], period: str | None = None, left: bool = False
) -> Response:
    """A period's leavers, largest first; or else the clients of a period, or today's, riskiest first."""
    catalog, group = visit.view.catalog, FILTER.validate_python(where)
    risks = [name for name in ("churn_probability", "outflow_probability") if name in catalog]
    if left and catalog.label:
        group = (*group, Condition(column=catalog.label.name, op="=", values=(True,)))
        balances = [column.name for column in catalog if column.meaning == "balance"]
        sorts = [*(Sort(column=name) for name in balances), None]
    else:
        sorts = [Sort(column=risks[0]) if risks and not period else None]  # which leaves out leavers
    lists = (visit.show(QueryClients(where=group, period=period, sort=sort)) for sort in sorts)
    # A sorted list leaves out blanks, and must not be shorter than its bar.
    clients = max(lists, key=lambda panel: [own.row_count for own in panel.evidence[:1]])
    still_here = link(PATH, where=json.dumps(where)) if left else ""
    return visit.page("clients", left=left, clients=clients, still_here=still_here)
