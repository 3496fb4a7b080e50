"""The briefing that opens the chat. The page asks for it once it is drawn, so it never waits for it."""

from fastapi import APIRouter
from starlette.responses import Response

from assistant.web.visit import Visiting
from tools.story.briefing import items
from tools.story.topics import Story

router = APIRouter()


@router.get("/briefing")
def briefing_part(visit: Visiting) -> Response:
    return visit.page("briefing", chapters=[item.chapter for item in items(Story.of(visit.view))])
