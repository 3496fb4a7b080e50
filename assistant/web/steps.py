"""The steps of a turn that is still running, which the chat asks for while it waits."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter

from assistant.outcomes import Steps
from assistant.web.visit import Visit, Visiting

router = APIRouter()


@contextmanager
def watched(visit: Visit, conversation: str) -> Iterator[Steps]:
    """Steps that this caller alone can see, until the turn ends."""
    running, key, steps = visit.request.state.running, (visit.caller, conversation), Steps()
    running[key] = steps
    try:
        yield steps
    finally:
        if running.get(key) is steps:
            running.pop(key, None)


@router.get("/steps")
def steps_so_far(visit: Visiting, conversation: str) -> list[str]:
    return list(visit.request.state.running.get((visit.caller, conversation), {}).values())
