"""The embedded planner as a LangChain chat model."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from assistant.agent import Agent, make_agent, outcomes_in, run_agent
from assistant.outcomes import Reply
from assistant.plan import Clarify, Plan
from assistant.planner.planner import plan
from assistant.rendering import evidence_text
from tools.access.turns import Status, Turn
from tools.registry import as_call
from tools.view import View

NAME = "embedded"


class EmbeddedPlanner(BaseChatModel):
    """Asks for the plan's tool calls. The plan rides on the question."""

    @property
    def _llm_type(self) -> str:
        return NAME

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        calls = enumerate(map(as_call, messages[0].additional_kwargs["plan"].calls))
        message = AIMessage("", tool_calls=[{"name": c.tool, "args": c.arguments, "id": str(at)} for at, c in calls])
        return ChatResult(generations=[ChatGeneration(message=message)])


@cache
def _agent() -> Agent:
    """It holds nothing of any turn, and building it takes as long as a query."""
    return make_agent(EmbeddedPlanner(), one_round=True)


def embedded_reply(question: str, view: View, earlier: Sequence[Turn]) -> Reply:
    planned = plan(question, view, earlier)
    reading = planned.reading.model_dump(mode="json", exclude_defaults=True)
    if not isinstance(planned, Plan):
        status: Status = "clarify" if isinstance(planned, Clarify) else "declined"
        return Reply(status, planned.text, NAME, suggestions=planned.suggestions, reading=reading)
    outcomes = outcomes_in(run_agent(_agent(), view, [HumanMessage(question, additional_kwargs={"plan": planned})]))
    # Half an answer would drop a part of the question.
    if failed := [outcome for outcome in outcomes if outcome.error]:
        return Reply("declined", " ".join(dict.fromkeys(str(outcome.error) for outcome in failed)), NAME, failed)
    evidence = [item for outcome in outcomes for item in outcome.evidence]
    return Reply("answered", evidence_text(evidence, planned.assumptions), NAME, outcomes, reading=reading)
