"""Any table, whole, as a file. It comes from the view that showed it, and leaves by the one way out."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import Json
from starlette.responses import Response

from assistant.web.visit import Visit, Visiting, needs
from churn_engine import __version__
from churn_engine.errors import UserError
from churn_engine.wording import capitalised, counted
from churn_engine.workspace.erasure.person import clients_in
from churn_engine.workspace.exports import table_bytes
from churn_engine.workspace.records import digest
from tools.access.caller import ViewKey
from tools.access.turns import Turn
from tools.audit.entries import Concerned, entry_id, find_entry
from tools.audit.held_out_rows import held_out_rows, prediction_rows
from tools.audit.replay import counterparts, rerun
from tools.audit.way_out import WayOut
from tools.brief.contacts import client_contacts, week_of_contacts
from tools.campaigns.known import known_campaigns
from tools.evidence import Evidence, Finding
from tools.registry import call_tool, parse_arguments
from tools.scores.held_out import EVENTS
from tools.view import View

router = APIRouter()
Suffix = Literal["csv", "xlsx"]


def _as_shown(visit: Visiting, view: Annotated[Json[Any] | None, Query()] = None, run: str = "") -> View:
    """The view that a link was made on. Since then there may have been a contact, another book or a new run."""
    key = visit.view.key.model_copy(update={"run": run or visit.view.key.run})
    if view is not None:
        key = ViewKey.model_validate(view)
    signed_in = visit.signed_in
    if key.caller != signed_in.model_copy(update={"book": signed_in.book or key.caller.book}):
        raise HTTPException(403, "That link was made for someone else. Open the page yourself, and download from it.")
    if key.position > visit.view.key.position or key.asked_on > visit.view.key.asked_on:
        raise UserError("That link is not from this workspace's log. Open the page again.")
    for kept in (key.settings, key.documents):
        visit.view.content(kept)
    return View(visit.workspace, key)


AsShown = Annotated[View, Depends(_as_shown)]


@router.get("/download/table.{suffix}")
def table_file(
    visit: Visiting,
    view: AsShown,
    suffix: Suffix,
    tool: str,
    arguments: Annotated[Json[Any], Query()],
    table: Annotated[int, Query(ge=1)],
    answer: str = "",
) -> Response:
    """A table of a page, or of the logged `answer`."""
    turn = _logged(visit, view, answer) if answer else None
    if turn:
        tables = [item for item in turn.evidence if (item.tool, item.arguments) == (tool, arguments)]
    else:
        tables = call_tool(view, parse_arguments(tool, arguments))
    if table > len(tables):
        raise UserError("That table is not part of the answer. Reload, or ask again.")
    displayed = tables[table - 1]
    whole = _whole(View(visit.workspace, view.key, whole=True), displayed, turn.release if turn else __version__)
    found = whole.model_copy(update={"understood": displayed.understood or tables[0].understood})
    way_out = WayOut(visit.workspace, view, f"[download] {tool}")
    clients = {*clients_in(dict(whole)), *_of_entries(view, whole)}
    # The evidence of a logged answer is in the log already, under the release that can replay it.
    evidence, about = [] if turn else [displayed], {"evidence": displayed.evidence_id}
    return table_response(way_out, found, tool, suffix, clients=clients, evidence=evidence, about=about)


def _logged(visit: Visit, view: View, answer_id: str) -> Turn:
    entry = find_entry(View.now(visit.workspace, view.caller), answer_id)
    if entry and entry.kind == "turn" and entry.is_sound and (turn := Turn.from_entry(entry)).view == view.key:
        return turn
    raise UserError(f"The log holds no sound answer {answer_id} of yours. Ask again.")


def _whole(view: View, displayed: Evidence, release: str) -> Evidence:
    """A list that was cut to its first rows goes on to its end."""
    if displayed.row_count == len(displayed.rows):
        return displayed
    return counterparts(displayed, rerun(view, displayed.call, release))[0]


def _of_entries(view: View, table: Evidence) -> set[str]:
    """Rows of the log quote answers, so they carry those answers' clients out too."""
    if "answer_id" not in table.columns:
        return set()
    listed, concerned = {row[table.columns.index("answer_id")] for row in table.rows}, Concerned(view)
    found = ((entry_id(entry), concerned.by(entry)) for entry in view.log_entries())
    return {client for name, clients in found if name in listed for client in clients}


@router.get("/download/contacts.{suffix}")
def contacts_file(visit: Visiting, view: AsShown, suffix: Suffix, client: str = "") -> Response:
    """One client's contacts, or the week's."""
    named = [view.client(client)["client_id"]] if client else []
    found = client_contacts(view, *named) if named else week_of_contacts(view)
    way_out = WayOut(visit.workspace, view, "[download] contacts")
    return table_response(way_out, found, "contacts", suffix, clients=[*named, *clients_in(dict(found))])


@router.get("/download/campaign.{suffix}", dependencies=[needs("run campaigns")])
def campaign_file(visit: Visiting, view: AsShown, suffix: Suffix, campaign: str) -> Response:
    """Whom to contact and whom to leave alone, for those who send the letters."""
    members = next((known.members for known in known_campaigns(view) if known.name == campaign), None)
    if members is None:
        raise UserError(f"There is no campaign named {campaign!r}. Open the page again.")
    found = Finding(title="Clients of a campaign", understood=f"the clients of “{campaign}”", columns=[], rows=[])
    way_out, rows = WayOut(visit.workspace, view, "[download] campaign"), members[["client_id", "group"]]
    return table_response(way_out, found, "campaign", suffix, clients=rows["client_id"].tolist(), frame=rows)


@router.get("/download/held-out.{suffix}", dependencies=[needs("review models")])
def held_out_file(
    visit: Visiting,
    view: AsShown,
    suffix: Suffix,
    model: Literal["churn", "outflow"] = "churn",
    since_training: bool = False,
) -> Response:
    name, read = ("predictions since training", prediction_rows) if since_training else ("held-out rows", held_out_rows)
    rows = read(view, EVENTS[model])
    found = Finding(title=capitalised(name), understood=f"the {model} model's {name}", columns=[], rows=[])
    way_out, file_name = WayOut(visit.workspace, view, f"[download] {name}"), f"{model}-{name.replace(' ', '-')}"
    return table_response(way_out, found, file_name, suffix, clients=rows["client_id"].tolist(), frame=rows)


def table_response(
    way_out: WayOut,
    found: Finding,
    name: str,
    suffix: Suffix,
    *,
    clients: Iterable[str],
    evidence: Sequence[Evidence] = (),
    about: dict[str, str] | None = None,
    frame: pd.DataFrame | None = None,
) -> Response:
    """`frame` takes the place of the finding's rows, where they are too many for lists."""
    view = way_out.view
    about = {
        "filter": found.understood or "none",
        "book": view.caller.book or "all",
        **view.manifest.provenance,
        **(about or {}),
        "answer": way_out.answer_id,
    }
    frame = pd.DataFrame(found.rows, columns=found.columns) if frame is None else frame
    text = f"{counted(len(frame), 'row')}: {found.understood or found.title}."
    text += f" It is {about['evidence']}." if "evidence" in about else ""
    if suffix == "csv":  # it has no second sheet, and lines above the header would upset other programs
        frame = frame.join(pd.DataFrame(about, index=frame.index), suffixes=("", " (export)"))
    content = table_bytes(frame, f".{suffix}", {"table": found.title, **about, "notes": " ".join(found.notes)})
    file_name = f"{name}-{view.key.run}.{suffix}"
    way_out.log(text, evidence=evidence, clients=clients, files={file_name: digest(content)})
    return attachment(content, file_name)


def attachment(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)
