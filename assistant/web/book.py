"""The relationship manager's pages: the book, its call sheet, and a client's brief."""

import datetime
from contextlib import suppress
from typing import Annotated

import pandas as pd
from fastapi import APIRouter, Depends, Form, Query
from starlette.responses import RedirectResponse, Response

from assistant.web.downloads import AsShown, Suffix, table_response
from assistant.web.headline import current, headline
from assistant.web.sign_in import own_path
from assistant.web.typed_change import Operation, typed_change
from assistant.web.visit import Panel, Visiting, needs
from churn_engine.errors import UserError
from churn_engine.wording import sentences
from churn_engine.workspace.contacts import Outcome, record_contact, undo_contact
from tools.arguments import MAX_ROWS
from tools.audit.way_out import WayOut
from tools.brief.contacts import call_backs, client_contacts, latest_contacts, week_of_contacts
from tools.brief.story import ClientBrief, stories
from tools.brief.timeline import timeline
from tools.evidence import Evidence
from tools.registry import call_tool
from tools.toolbox.cascade_prediction import cascade_prediction
from tools.toolbox.client_history import client_history
from tools.toolbox.client_profile import client_profile
from tools.toolbox.explain_score import explain_score
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.priority_list import priority_list
from tools.toolbox.risk_tier import risk_tier
from tools.toolbox.what_if.arguments import WhatIf
from tools.view import View

router = APIRouter()

CALLS_A_WEEK = 40
REASONS = 3
Text = Annotated[str, Form()]


def _capacity(visit: Visiting, capacity: Annotated[int | None, Query(ge=1, le=MAX_ROWS)] = None) -> int:
    remembered = visit.choice("capacity")
    return capacity or (int(remembered) if remembered.isdecimal() else CALLS_A_WEEK)


Capacity = Annotated[int, Depends(_capacity)]


@router.post("/book/pick")
def pick_book(visit: Visiting, back: Text, book: Text = "") -> Response:
    return visit.remember(RedirectResponse(own_path(back), 303), "book", book)


@router.get("/book")
def book_page(visit: Visiting, capacity: Capacity, drawn: Annotated[int | None, Query(ge=0)] = None) -> Response:
    """`drawn` is the log's position when the list was drawn. It holds the rows still while calls are recorded."""
    list_view = visit.view if drawn is None else visit.view.until(drawn)
    calls = visit.show_remembered(priority_list.given(capacity=capacity), list_view)
    page = visit.page(
        "book",
        capacity=capacity,
        headline=headline(visit, current(visit), "Clients who have not left"),
        migration=visit.show_remembered(PortfolioTrend(show="migration")),
        movers=visit.show_remembered(PortfolioTrend(show="movers")),
        calls=calls,
        list_key=list_view.key,
        latest=latest_contacts(visit.view),
        due=call_backs(visit.view),
        week=week_of_contacts(visit.view) if calls.evidence else None,
    )
    return visit.remember(page, "capacity", capacity)


@router.get("/book/sheet")
def call_sheet(visit: Visiting, capacity: Capacity) -> Response:
    calls = call_tool(visit.view, priority_list.given(capacity=capacity))[0]
    by_client = stories(visit.view, [row[0] for row in calls.rows])
    text = "\n\n".join([calls.summary, *(f"{client}\n{story.text}" for client, story in by_client.items())])
    WayOut(visit.workspace, visit.view, "[call sheet] priority_list").log(text, evidence=[calls])
    return visit.remember(
        visit.page("call_sheet", calls=calls, stories=by_client, capacity=capacity), "capacity", capacity
    )


@router.get("/download/call-sheet.{suffix}")
def call_sheet_file(visit: Visiting, view: AsShown, suffix: Suffix, capacity: Capacity) -> Response:
    """The call list, with each client's story beside their figures."""
    calls = call_tool(view, priority_list.given(capacity=capacity))[0]
    clients = [row[0] for row in calls.rows]
    words = pd.DataFrame([story.cells for story in stories(view, clients).values()])
    frame = pd.DataFrame(calls.rows, columns=calls.columns).join(words, suffixes=("", " (story)"))
    way_out, about = WayOut(visit.workspace, view, "[download] call sheet"), {"evidence": calls.evidence_id}
    return table_response(
        way_out, calls, "call-sheet", suffix, clients=clients, evidence=[calls], about=about, frame=frame
    )


@router.get("/client")
def client_brief(
    visit: Visiting,
    typed_id: Annotated[str, Query(alias="id")],
    column: str = "",
    op: Operation = "set",
    value: str = "",
    least: bool = False,
) -> Response:
    view = visit.view
    client = view.find_client(typed_id.strip()) or view.client(typed_id)["client_id"]
    panels = {
        "profile": visit.show(client_profile.given(client_id=client)),
        "tier": visit.show(risk_tier.given(client_id=client)),
        "reasons": visit.show(explain_score.given(client_id=client, limit=REASONS)),
        "history": visit.show(client_history.given(client_id=client)),
        "outflow": visit.show(cascade_prediction.given(client_id=client)),
        "what_if": _what_if(view, client, "" if least else column, op, value) if column or least else None,
    }
    evidence = [item for panel in panels.values() if panel for item in panel.evidence]
    way_out = WayOut(visit.workspace, view, f"[brief] {client}")
    story = _story(view, client)
    way_out.log(
        sentences(f"The brief of client {client}.", story.text if story else ""), evidence=evidence, clients=[client]
    )
    return visit.page(
        "client",
        **panels,
        client=client,
        story=story,
        timeline=timeline(view, client),
        tried={"column": column, "op": op, "value": value},
        contacts=client_contacts(view, client),
        latest=latest_contacts(view).get(client, []),
        tomorrow=view.key.asked_on + datetime.timedelta(days=1),
    )


def _story(view: View, client: str) -> ClientBrief | None:
    """None for a client of an earlier month, and where there is no model to rank by."""
    with suppress(UserError):
        return stories(view, [view.client(client)["client_id"]])[client]
    return None


def _what_if(view: View, client: str, column: str, op: Operation, value: str) -> Panel:
    """With no column, the least change that helps."""

    def score_again() -> list[Evidence]:
        changes = (typed_change(view.catalog[column], op, value),) if column else ()
        return call_tool(view, WhatIf(client_id=client, changes=changes))

    return Panel.of(score_again)


@router.post("/contacts", dependencies=[needs("record contacts")])
def add_contact(
    visit: Visiting,
    client: Text,
    outcome: Annotated[Outcome, Form()],
    back: Text,
    until: Annotated[datetime.date | None, Form()] = None,
    comment: Text = "",
) -> Response:
    client_id = visit.view.client(client)["client_id"]
    record_contact(visit.workspace.records, visit.caller.user, client_id, visit.view.key.run, outcome, until, comment)
    return RedirectResponse(own_path(back), 303)


@router.post("/contacts/undo", dependencies=[needs("record contacts")])
def take_back_contact(visit: Visiting, client: Text, entry: Annotated[int, Form()], back: Text) -> Response:
    client_id = visit.view.client(client)["client_id"]
    undo_contact(visit.workspace.records, visit.caller.user, client_id, visit.view.key.run, entry)
    return RedirectResponse(own_path(back), 303)
