"""The audit log's pages. The view decides whose turns a caller sees."""

from fastapi import APIRouter, HTTPException
from starlette.responses import Response

from assistant.web.visit import Visiting
from tools.arguments.records import AuditLookup
from tools.replay import replay
from tools.turns import Turn

router = APIRouter()


@router.get("/log")
def log_page(visit: Visiting) -> Response:
    given = {name: value.strip() for name, value in visit.request.query_params.items() if value.strip()}
    return visit.page("log", given=given, found=visit.show(AuditLookup.model_validate(given)))


@router.get("/log/{answer_id}")
def turn_page(visit: Visiting, answer_id: str, replayed: bool = False) -> Response:
    entries = [entry for entry in visit.view.turn_entries(answer_id) if entry.data["answer_id"] == answer_id]
    if not entries:
        raise HTTPException(404, f"The log holds no answer {answer_id} that you may see.")
    turn = Turn.model_validate_json(entries[0].body)
    return visit.page("turn", entry=entries[0], turn=turn, replay=replay(visit.view, turn) if replayed else None)
