"""The LangChain loop that both planners drive."""

from collections.abc import Callable, Sequence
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

from assistant.outcomes import Outcome, run_tool
from tools.registry import all_tools
from tools.view import View

Agent = CompiledStateGraph[Any, Any, Any, Any]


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
