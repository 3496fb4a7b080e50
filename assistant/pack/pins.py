"""Answers that are pinned to the pack. A pin keeps the calls, not their figures, so each pack runs them again."""

from churn_engine.errors import UserError
from churn_engine.schema import Strict
from churn_engine.workspace.records import Records
from tools.access.caller import Caller
from tools.access.turns import Turn
from tools.evidence import ToolCall


class Pin(Strict):
    answer_id: str
    question: str
    calls: list[ToolCall]
    release: str
    book: str | None  # whose pack it is in: a manager's, or the whole bank's


def pins(records: Records, caller: Caller) -> list[Pin]:
    """In the order of pinning."""
    latest = {entry.subject: entry.data for entry in records.entries("pin") if entry.is_sound}
    found = (Pin.model_validate(data["pin"]) for data in latest.values() if data["action"] == "pinned")
    return [pin for pin in found if pin.book == caller.book]


def pin(records: Records, turn: Turn) -> None:
    """The same calls are pinned once, however often they are asked for."""
    if not turn.calls:
        raise UserError("That answer has no figures to run again, so it cannot be pinned.")
    caller = turn.view.caller
    new = Pin(
        answer_id=turn.answer_id, question=turn.question, calls=turn.calls, release=turn.release, book=caller.book
    )
    with records.transaction():
        if all(pin.calls != new.calls for pin in pins(records, caller)):
            records.append("pin", new.answer_id, caller.user, {"action": "pinned", "pin": new.model_dump(mode="json")})


def unpin(records: Records, caller: Caller, answer_id: str) -> None:
    with records.transaction():
        if any(pin.answer_id == answer_id for pin in pins(records, caller)):
            records.append("pin", answer_id, caller.user, {"action": "unpinned"})
