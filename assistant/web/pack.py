"""The monthly pack's page: its two files, and the answers that are pinned to it."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form
from starlette.responses import Response

from assistant.pack.making import make_pack
from assistant.pack.pins import pin, pins, unpin
from assistant.web.downloads import attachment
from assistant.web.visit import Visiting, go_to
from churn_engine.errors import UserError
from tools.access.turns import Turn
from tools.audit.entries import find_entry
from tools.story.topics import Story

router = APIRouter()


@router.get("/pack")
def pack_page(visit: Visiting, period: str | None = None) -> Response:
    story = Story.of(visit.view, period=period)
    return visit.page("pack", story=story, pins=pins(visit.workspace.records, visit.caller))


@router.get("/download/pack.{suffix}")
def pack_file(visit: Visiting, suffix: Literal["pptx", "html"], period: str | None = None) -> Response:
    name = f"pack-{visit.view.manifest.provenance['as of']}.{suffix}"
    content, _ = make_pack(visit.workspace, visit.view, name, period, "download")
    return attachment(content, name)


@router.post("/pack/pin")
def pin_answer(visit: Visiting, answer: Annotated[str, Form()]) -> Response:
    entry = find_entry(visit.view, answer)
    if entry is None or entry.kind != "turn" or not visit.caller.asked(entry):
        raise UserError("Only an answer of your own, about the book now on show, can be pinned. Ask it again.")
    pin(visit.workspace.records, Turn.from_entry(entry))
    return go_to("/pack")


@router.post("/pack/unpin")
def unpin_answer(visit: Visiting, answer: Annotated[str, Form()]) -> Response:
    unpin(visit.workspace.records, visit.caller, answer)
    return go_to("/pack")
