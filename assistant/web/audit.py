"""The audit log's pages. The view decides whose turns a caller sees."""

import io
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException
from starlette.responses import Response

from assistant.web.downloads import attachment
from assistant.web.visit import Visiting, needs
from tools.audit.bundle import write_bundle
from tools.audit.chain import head_text, verify_chain
from tools.replay import replay
from tools.toolbox.audit_lookup import AuditLookup
from tools.turns import Turn

router = APIRouter()
WHOLE_LOG = [needs("export the log")]


@router.get("/log")
def log_page(visit: Visiting) -> Response:
    given = {name: value.strip() for name, value in visit.request.query_params.items() if value.strip()}
    return visit.page("log", given=given, found=visit.show(AuditLookup.model_validate(given)), problems=None)


@router.post("/log", dependencies=WHOLE_LOG)
def verify_log(visit: Visiting, head: Annotated[str | None, Form()] = None) -> Response:
    problems = verify_chain(visit.workspace, head)
    return visit.page("log", given={}, found=visit.show(AuditLookup()), problems=problems, head=head)


@router.get("/log/{answer_id}")
def turn_page(visit: Visiting, answer_id: str, replayed: bool = False) -> Response:
    entry = next((entry for entry in visit.view.turn_entries(answer_id) if entry.data["answer_id"] == answer_id), None)
    if entry is None:
        raise HTTPException(404, f"The log holds no answer {answer_id} that you may see.")
    turn = Turn.from_entry(entry)
    result = replay(visit.view, turn) if replayed else None
    return visit.page("turn", entry=entry, turn=turn, replay=result, manifest=visit.manifest_of(turn), as_logged=True)


@router.get("/download/head", dependencies=WHOLE_LOG)
def head_file(visit: Visiting) -> Response:
    return attachment(head_text(visit.workspace).encode(), f"audit-head-{visit.view.key.asked_on}.json")


@router.get("/download/bundle", dependencies=WHOLE_LOG)
def bundle_file(visit: Visiting) -> Response:
    buffer = io.BytesIO()
    write_bundle(visit.workspace, buffer)
    return attachment(buffer.getvalue(), f"evidence-bundle-{visit.view.key.asked_on}.zip")
