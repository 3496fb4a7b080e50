"""The audit log's pages. The view decides which entries a caller sees."""

import io
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException
from starlette.responses import Response

from assistant.web.downloads import attachment
from assistant.web.visit import Visit, Visiting, needs
from churn_engine.errors import UserError
from churn_engine.workspace.integrity import doubt_about, verify_chain
from churn_engine.workspace.verification import head_text
from tools.access.turns import Turn
from tools.audit.bundle import write_bundle
from tools.audit.entries import Concerned, entry_id, find_entry
from tools.audit.replay import Replayer
from tools.toolbox.audit_lookup import AuditLookup

router = APIRouter()
WHOLE_LOG = [needs("export the log")]


@router.get("/log")
def log_page(visit: Visiting) -> Response:
    given = {name: value.strip() for name, value in visit.request.query_params.items() if value.strip()}
    return _log_page(visit, given, problems=None)


@router.post("/log", dependencies=WHOLE_LOG)
def verify_log(visit: Visiting, head: Annotated[str | None, Form()] = None) -> Response:
    return _log_page(visit, {}, problems=verify_chain(visit.workspace, head), head=head)


def _log_page(visit: Visit, given: dict[str, str], **values: Any) -> Response:
    """People's comments are added here, since no tool may hand them to a hosted model."""
    written = (entry for kind in ("contact", "note") for entry in visit.view.log_entries(kind) if entry.is_sound)
    comments = {entry_id(entry): entry.data.get("comment") or entry.data.get("judgement", "") for entry in written}
    found = visit.show(AuditLookup.model_validate(given))
    return visit.page("log", given=given, found=found, comments=comments, **values)


@router.get("/log/{answer_id}")
def entry_page(visit: Visiting, answer_id: str, replayed: bool = False) -> Response:
    entry = find_entry(visit.view, answer_id)
    if entry is None:
        raise HTTPException(404, f"The log holds no answer {answer_id} that you may see.")
    context = {"entry": entry, "doubt": doubt_about(visit.workspace.records, entry)}
    turn = None
    with suppress(UserError):
        turn = Turn.from_entry(entry) if entry.kind == "turn" else None
    if turn is None:
        return visit.page("entry", **context)
    result = Replayer(visit.view).of_entry(entry) if replayed else None
    exported = Concerned(visit.view).exported(entry)
    manifest = visit.manifest_of(turn)
    return visit.page("turn", **context, turn=turn, replay=result, exported=exported, manifest=manifest, as_logged=True)


@router.get("/download/head", dependencies=WHOLE_LOG)
def head_file(visit: Visiting) -> Response:
    return attachment(head_text(visit.workspace.records.head()).encode(), f"audit-head-{visit.view.key.asked_on}.json")


@router.get("/download/bundle", dependencies=WHOLE_LOG)
def bundle_file(visit: Visiting) -> Response:
    buffer = io.BytesIO()
    write_bundle(visit.workspace, buffer, visit.signed_in)
    return attachment(buffer.getvalue(), f"evidence-bundle-{visit.view.key.asked_on}.zip")
