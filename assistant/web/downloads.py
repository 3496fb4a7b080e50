"""Any table, whole, as a file. It is made again on the downloader's own view, and is logged."""

from typing import Annotated, Any, Literal

import pandas as pd
from fastapi import APIRouter, Query
from pydantic import Json
from starlette.responses import Response

from assistant.web.visit import Visit, Visiting
from churn_engine.errors import UserError
from churn_engine.wording import counted
from churn_engine.workspace.exports import table_bytes
from tools.contacts import client_contacts, week_of_contacts
from tools.evidence import Finding
from tools.registry import call_tool, parse_arguments
from tools.view import View

router = APIRouter()
Suffix = Literal["csv", "xlsx"]


@router.get("/download/table.{suffix}")
def table_file(
    visit: Visiting,
    suffix: Suffix,
    tool: str,
    arguments: Annotated[Json[Any], Query()],
    table: Annotated[int, Query(ge=1)],
    run: str,
) -> Response:
    view = View(visit.workspace, visit.view.key, whole=True)
    if run != view.key.run:
        raise UserError(f"That table came from {run}, and {view.key.run} is now current. Reload, or ask again.")
    parsed = parse_arguments(tool, arguments)
    answer = visit.logged(parsed, "download")
    found = call_tool(view, parsed)
    if table > len(found):
        raise UserError("That table is no longer part of the answer. Reload, or ask again.")
    evidence = found[table - 1]
    understood = evidence.understood or found[0].understood
    ids = {"evidence": evidence.evidence_id, "answer": answer.answer_id}
    return _file(view, evidence.model_copy(update={"understood": understood}), parsed.tool(), suffix, ids)


@router.get("/download/contacts.{suffix}")
def contacts_file(visit: Visiting, suffix: Suffix, client: str = "") -> Response:
    """One client's contacts, or the week's."""
    view = visit.view
    found = client_contacts(view, view.client(client)["client_id"]) if client else week_of_contacts(view)
    return records_file(visit, view, found, "contacts", suffix)


def records_file(visit: Visit, view: View, found: Finding, name: str, suffix: Suffix) -> Response:
    """A table that came from no tool. The log keeps that its rows left, and already holds each of them."""
    text = f"{counted(len(found.rows), 'row')}: {found.understood}."
    answer = visit.assistant.record(f"[download] {name}", text, view.caller)
    return _file(view, found, name, suffix, {"answer": answer.answer_id})


def _file(view: View, found: Finding, name: str, suffix: Suffix, ids: dict[str, str]) -> Response:
    about = {"filter": found.understood or "none", "book": view.caller.book or "all", **view.manifest.provenance, **ids}
    frame = pd.DataFrame(found.rows, columns=found.columns)
    if suffix == "csv":  # it has no second sheet, and lines above the header would upset other programs
        frame = frame.join(pd.DataFrame(about, index=frame.index), suffixes=("", " (export)"))
    content = table_bytes(frame, f".{suffix}", {"table": found.title, **about, "notes": " ".join(found.notes)})
    return attachment(content, f"{name}-{view.key.run}.{suffix}")


def attachment(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)
