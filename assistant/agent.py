"""The LangChain loop that both planners drive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt.tool_node import ToolCallRequest
from langsmith import tracing_context

from churn_engine.errors import UserError
from tools.access.turns import Piece, Status
from tools.evidence import Evidence, ToolCall
from tools.registry import all_tools, as_call, call_tool, parse_arguments
from tools.view import View

Agent = CompiledStateGraph[Any, Any, Any, Any]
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


class Tools(AgentMiddleware):
    """Runs each call through the registry, on a view that no model can choose."""

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> ToolMessage:
        call = request.tool_call
        outcome = run_tool(cast(View, request.runtime.context), call["name"], call["args"])
        return ToolMessage(
            outcome.error or " ".join(item.summary for item in outcome.evidence),
            artifact=outcome,
            tool_call_id=call["id"],
            status="error" if outcome.error else "success",
        )


@cache
def _definitions(one_round: bool) -> list[StructuredTool]:
    """Names and schemas alone. `Tools` runs the calls, since LangChain would ignore unknown arguments."""
    return [
        StructuredTool(
            name=name,
            description=tool.description,
            args_schema=tool.arguments.model_json_schema(),
            return_direct=one_round,
        )
        for name, tool in all_tools().items()
    ]


def make_agent(planner: BaseChatModel, *middleware: AgentMiddleware[Any, Any], one_round: bool = False) -> Agent:
    """With `one_round`, the loop ends once the first calls have run."""
    return create_agent(planner, _definitions(one_round), middleware=[*middleware, Tools()])


def run_agent(agent: Agent, view: View, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """The messages that the loop adds to those given."""
    # An environment variable could otherwise send the whole exchange to a tracing service.
    with tracing_context(enabled=False):
        added: list[AnyMessage] = agent.invoke({"messages": [*messages]}, context=view)["messages"][len(messages) :]
    return added


def outcomes_in(messages: Sequence[AnyMessage]) -> list[Outcome]:
    return [message.artifact for message in messages if isinstance(message, ToolMessage) and message.artifact]
