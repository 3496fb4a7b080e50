"""What a language model is told first: the columns, the conversation and the question, masked and cut to size."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from assistant.hosted.directory import key_words, kind_of
from assistant.hosted.schemas import tool_schemas
from assistant.hosted.tokens import Mask
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.turns import Turn
from tools.view import DEFAULT_ROWS, View

MAX_FIRST_REQUEST = 30_000  # characters, before any earlier turns
ENVELOPE = 400  # for the model's name and the request's other fields
MAX_VALUES = 30
MAX_TURNS = 6
MAX_EARLIER_TEXT = 600


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def system_prompt() -> str:
    return (files("prompts") / "system.md").read_text(encoding="utf-8")


def offered_tools(view: View) -> list[dict[str, Any]]:
    return [{"type": "function", "function": schema} for schema in tool_schemas(view)]


def opening(question: str, view: View, earlier: Sequence[Turn], mask: Mask) -> str:
    """One message of JSON, so that no header or earlier answer can pass for an instruction.

    What changes least comes first, since a server's prompt cache ends at the first difference.
    """
    setting = {"data": view.manifest.provenance["data"]}
    if view.manifest.as_of:
        setting["today"] = str(view.manifest.as_of)
    if view.caller.book:
        setting["scope"] = "The tools see only this user's own clients."
    asked = {"question": mask.text(question)}
    room = MAX_FIRST_REQUEST - ENVELOPE - _size([system_prompt(), offered_tools(view), as_json(setting | asked)])
    history = {"earlier": [_turn(turn, mask) for turn in earlier[-MAX_TURNS:]]} if earlier else {}
    return as_json(_columns(view, question, mask, room) | setting | history | asked)


def _columns(view: View, question: str, mask: Mask, room: int) -> dict[str, Any]:
    """The same for every question, unless the table is too wide: then those that it names are kept."""
    whole = {"columns": [_column(column, mask) for column in view.catalog]}
    if _size(as_json(whole)) <= room:
        return whole
    ranked = [_column(column, mask) for column in _by_relevance(view, question)]
    return next(part for part in _ever_shorter(ranked) if _size(as_json(part)) <= room or not part["columns"])


def _size(part: Any) -> int:
    """On the wire."""
    return len(json.dumps(part, separators=(",", ":")))


def _by_relevance(view: View, question: str) -> list[ProfiledColumn]:
    asked = set(key_words(question))

    def rank(column: ProfiledColumn) -> tuple[bool, bool]:
        is_named = any(set(key_words(name)) <= asked for name in (column.name, column.title, *column.aliases))
        return column.role in ("input", "ignored"), not is_named

    return sorted(view.catalog, key=rank)


def _ever_shorter(columns: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The last columns lose all but their names first, and only then are any left out."""
    names, rest = [column["name"] for column in columns], "describe_data has the rest"
    for whole in range(len(columns) * 9 // 10, len(columns) // 10, -1 - len(columns) // 20):
        yield {"columns": [*columns[:whole], *names[whole:]], "more": rest}
    for named in (*range(len(columns), 0, -1 - len(columns) // 50), 0):
        yield {"columns": names[:named], "more": rest}


def _column(column: ProfiledColumn, mask: Mask) -> dict[str, Any]:
    described: dict[str, Any] = {"name": mask.text(column.name), "is": f"{column.role} {column.unit or column.kind}"}
    if names := [name for name in (column.title, *column.aliases) if name != column.name.lower().replace("_", " ")]:
        described["means"] = mask.text(", ".join(names))
    if column.kind == "category" and not kind_of(column):
        described["values"] = [mask.value(column, str(value)) for value in column.values[:MAX_VALUES]]
    return described


def _turn(turn: Turn, mask: Mask) -> dict[str, Any]:
    about = [*turn.evidence, *turn.failed_calls]
    answer = "".join(piece.text for piece in turn.prose) or turn.text
    facts = {
        "question": mask.text(turn.question, about),
        "calls": [{call.tool: mask.arguments(call)} for call in turn.calls],
        "answer": mask.text(answer, about)[:MAX_EARLIER_TEXT],
    }
    # A follow-up can point at "the second one".
    if listing := next((item for item in turn.evidence if "client_id" in item.columns and not item.detail), None):
        at = listing.columns.index("client_id")
        facts["listed"] = [mask.tokens.token("CLIENT", str(row[at])) for row in listing.rows[:DEFAULT_ROWS]]
    return facts
