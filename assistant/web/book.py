"""The relationship manager's pages: the book, its call sheet, and a client's brief."""

import datetime
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, Query
from starlette.responses import RedirectResponse, Response

from assistant.web.headline import current, headline
from assistant.web.sign_in import own_path
from assistant.web.visit import BOOK_COOKIE, Visiting, needs
from churn_engine.workspace.contacts import Outcome, record_contact
from tools.arguments import MAX_ROWS
from tools.audit.way_out import WayOut
from tools.contacts import client_contacts, week_of_contacts
from tools.registry import call_tool
from tools.toolbox.cascade_prediction import cascade_prediction
from tools.toolbox.client_history import client_history
from tools.toolbox.client_profile import client_profile
from tools.toolbox.explain_score import explain_score
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.priority_list import priority_list
from tools.toolbox.risk_tier import risk_tier
from tools.toolbox.what_if.arguments import Change, WhatIf

router = APIRouter()

CALLS_A_WEEK = 40
REASONS = 3
YEAR_SECONDS = 365 * 24 * 3600
Capacity = Annotated[int, Query(ge=1, le=MAX_ROWS)]


@router.post("/book/pick")
def pick_book(back: Annotated[str, Form()], book: Annotated[str, Form()] = "") -> Response:
    response = RedirectResponse(own_path(back), 303)
    response.set_cookie(BOOK_COOKIE, quote(book), YEAR_SECONDS, httponly=True)
    return response


@router.get("/book")
def book_page(visit: Visiting, capacity: Capacity = CALLS_A_WEEK) -> Response:
    calls = visit.show(priority_list.given(capacity=capacity))
    return visit.page(
        "book",
        capacity=capacity,
        headline=headline(visit, current(visit), "Clients who have not left"),
        migration=visit.show(PortfolioTrend(show="migration")),
        movers=visit.show(PortfolioTrend(show="movers")),
        calls=calls,
        week=week_of_contacts(visit.view) if calls.evidence else None,
    )


@router.get("/book/sheet")
def call_sheet(visit: Visiting, capacity: Capacity = CALLS_A_WEEK) -> Response:
    calls = call_tool(visit.view, priority_list.given(capacity=capacity))[0]
    WayOut(visit.workspace, visit.view, "[call sheet] priority_list").log(calls.summary, evidence=[calls])
    return visit.page("call_sheet", calls=calls)


@router.get("/client")
def client_brief(
    visit: Visiting,
    typed_id: Annotated[str, Query(alias="id")],
    column: str = "",
    op: Literal["set", "add", "multiply"] = "set",
    value: str = "",
    least: bool = False,
) -> Response:
    view = visit.view
    client = view.find_client(typed_id.strip()) or view.client(typed_id)["client_id"]
    changes = (Change(column=column, op=op, value=value),) if column and not least else ()
    panels = {
        "profile": visit.show(client_profile.given(client_id=client)),
        "tier": visit.show(risk_tier.given(client_id=client)),
        "reasons": visit.show(explain_score.given(client_id=client, limit=REASONS)),
        "history": visit.show(client_history.given(client_id=client)),
        "outflow": visit.show(cascade_prediction.given(client_id=client)),
        "what_if": visit.show(WhatIf(client_id=client, changes=changes)) if changes or least else None,
    }
    evidence = [item for panel in panels.values() if panel for item in panel.evidence]
    way_out = WayOut(visit.workspace, view, f"[brief] {client}")
    way_out.log(f"The brief of client {client}.", evidence=evidence, clients=[client])
    return visit.page(
        "client",
        **panels,
        client=client,
        tried={"column": column, "op": op, "value": value},
        contacts=client_contacts(view, client),
        tomorrow=view.key.asked_on + datetime.timedelta(days=1),
    )


@router.post("/contacts", dependencies=[needs("record contacts")])
def add_contact(
    visit: Visiting,
    client: Annotated[str, Form()],
    outcome: Annotated[Outcome, Form()],
    back: Annotated[str, Form()],
    until: Annotated[datetime.date | None, Form()] = None,
    comment: Annotated[str, Form()] = "",
) -> Response:
    client_id = visit.view.client(client)["client_id"]
    record_contact(visit.workspace.records, visit.caller.user, client_id, visit.view.key.run, outcome, until, comment)
    return RedirectResponse(own_path(back), 303)
