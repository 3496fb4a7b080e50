"""What comes of a tool call, and of a turn. Pages and MCP use these without loading LangChain."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from churn_engine.errors import UserError
from tools.access.turns import Piece, Status
from tools.evidence import Evidence, ToolCall
from tools.registry import as_call, call_tool, parse_arguments
from tools.view import View

# A line for each step of a running turn, in order. A step's line is replaced when it ends.
Steps = dict[object, str]


@dataclass(frozen=True)
class Outcome:
    """What came of one tool call. It rides on the tool's message as its artifact, which no model is sent."""

    call: ToolCall
    evidence: list[Evidence] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Reply:
    """What a planner made of a turn."""

    status: Status
    text: str
    planner: str
    outcomes: Sequence[Outcome] = ()
    suggestions: Sequence[str] = ()
    sent: Sequence[dict[str, Any]] = ()
    reading: dict[str, Any] = field(default_factory=dict)
    prose: Sequence[Piece] = ()


class Interrupted(Exception):
    """A turn failed after messages had left for a hosted model, which the log must still keep."""

    def __init__(self, error: Exception, sent: Sequence[dict[str, Any]]) -> None:
        self.error, self.sent = error, sent


def run_tool(view: View, name: str, given: dict[str, Any]) -> Outcome:
    call = ToolCall(tool=name, arguments=given)
    try:
        arguments = parse_arguments(name, given)
        return Outcome(as_call(arguments), call_tool(view, arguments))
    except UserError as error:
        return Outcome(call, error=str(error))
