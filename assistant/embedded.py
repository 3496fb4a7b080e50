"""The embedded planner as a LangChain chat model."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from assistant.agent import Agent, Outcome, Reply, make_agent, outcomes_in, run_agent
from assistant.plan import Clarify, Plan
from assistant.planner.planner import plan
from assistant.rendering import evidence_text
from tools.registry import as_call
from tools.turns import Status, Turn
from tools.view import View

NAME = "embedded"


class EmbeddedPlanner(BaseChatModel):
    """Asks for the plan's tool calls, then puts their evidence into words. The plan rides on the question."""

    @property
    def _llm_type(self) -> str:
        return NAME

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        outcomes = [message.artifact for message in messages if isinstance(message, ToolMessage)]
        planned = messages[0].additional_kwargs["plan"]
        message = AIMessage(self._words(planned, outcomes)) if outcomes else self._calls(planned)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _calls(self, planned: Plan) -> AIMessage:
        calls = enumerate(map(as_call, planned.calls))
        return AIMessage("", tool_calls=[{"name": c.tool, "args": c.arguments, "id": str(at)} for at, c in calls])

    def _words(self, planned: Plan, outcomes: list[Outcome]) -> str:
        if errors := [outcome.error for outcome in outcomes if outcome.error]:
            return " ".join(dict.fromkeys(errors))
        return evidence_text([item for outcome in outcomes for item in outcome.evidence], planned.assumptions)


@cache
def _agent() -> Agent:
    """It holds nothing of any turn, and building it takes as long as a query."""
    return make_agent(EmbeddedPlanner())


def embedded_reply(question: str, view: View, earlier: Sequence[Turn]) -> Reply:
    planned = plan(question, view, earlier)
    if not isinstance(planned, Plan):
        status: Status = "clarify" if isinstance(planned, Clarify) else "declined"
        return Reply(status, planned.text, NAME, suggestions=planned.suggestions)
    messages = run_agent(_agent(), view, [HumanMessage(question, additional_kwargs={"plan": planned})])
    outcomes = outcomes_in(messages)
    # Half an answer would drop a part of the question.
    if failed := [outcome for outcome in outcomes if outcome.error]:
        return Reply("declined", messages[-1].text, NAME, failed)
    return Reply("answered", messages[-1].text, NAME, outcomes)
