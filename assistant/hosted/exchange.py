"""One turn's exchange with a hosted model, as middleware of the agent's loop."""

import logging
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage, convert_to_openai_messages
from langchain_core.messages.tool import tool_call
from langgraph.prebuilt.tool_node import ToolCallRequest
from pydantic import ValidationError

from assistant.hosted.briefing import as_json
from assistant.hosted.connection import FILTERED, Unavailable, failure
from assistant.hosted.grounding import NO_RESULT, Grounded, Grounds
from assistant.hosted.references import Ungrounded
from assistant.outcomes import Outcome, Steps
from churn_engine.errors import UserError
from churn_engine.wording import capitalised
from tools.evidence import ToolCall
from tools.registry import all_tools

log = logging.getLogger(__name__)

MAX_MODEL_CALLS = 8
MAX_TOOL_CALLS = 12
MAX_SAME_CALLS = 2  # a small model can repeat one until the turn ends
MAX_CONTEXT_CHARACTERS = 120_000
MALFORMED = as_json({"error": "The arguments were not a JSON object. Call the tool again with valid JSON."})

Handler = Callable[[ModelRequest], ModelResponse]


class Exchange(AgentMiddleware):
    """The model is sent `transcript`, never the loop's own messages, which hold real values.

    After the loop, `answer` is the checked reply, or None if the model failed the check twice.
    """

    def __init__(self, opening: list[AnyMessage], tools: list[Any], grounds: Grounds, steps: Steps) -> None:
        self.transcript = [*opening]
        self._tools, self._grounds, self._steps = tools, grounds, steps
        self.sent: list[dict[str, Any]] = []
        self.answer: Grounded | None = None
        self._model_calls = 0
        self._tool_calls: Counter[str] = Counter()
        self._retried = self._must_call = False

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        call, step = request.tool_call, object()
        name = capitalised(call["name"].replace("_", " ")) if call["name"] in all_tools() else "An unknown tool"
        self._steps[step] = f"{name}…"
        try:
            result = handler(request.override(tool_call={**call, "args": self._real(call["name"], call["args"])}))
        except (UserError, Ungrounded) as error:
            refused = Outcome(ToolCall(tool=call["name"], arguments=call["args"]), error=str(error))
            result = ToolMessage("", artifact=refused, tool_call_id=call["id"], status="error")
        found = next((item.understood or item.title for item in result.artifact.evidence), "no result")
        self._steps[step] = f"{name}: {found}"
        return result

    def _real(self, tool: str, arguments: dict[str, Any]) -> Any:
        """The arguments with values in place of tokens, and of the references in a calculation."""
        if tool == "calculate" and "expression" in arguments:
            arguments = {**arguments, "expression": self._grounds.arithmetic(str(arguments["expression"]))}
        return self._grounds.results.mask.tokens.restored(arguments)

    def wrap_model_call(self, request: ModelRequest, handler: Handler) -> AIMessage:
        # Tools run side by side. Masking their results here, in order, keeps the tokens and table names repeatable.
        latest = takewhile(lambda message: isinstance(message, ToolMessage), reversed(request.messages))
        for result in reversed([message for message in latest if isinstance(message, ToolMessage)]):
            payload = self._grounds.results.for_model(result.artifact)
            self.transcript.append(ToolMessage(payload, tool_call_id=result.tool_call_id))
        while True:
            message = self._ask(request, handler)
            if message.tool_calls or message.invalid_tool_calls:
                self._note_calls(message)
                if message.tool_calls:
                    return AIMessage("", tool_calls=message.tool_calls)
            elif self._is_final(message):
                return AIMessage("")

    def _ask(self, request: ModelRequest, handler: Handler) -> AIMessage:
        self._model_calls += 1
        if self._model_calls > MAX_MODEL_CALLS:
            raise Unavailable("took too many steps")
        # Without the model's encrypted reasoning, which goes back to it as it came and can be very long.
        outgoing = convert_to_openai_messages([m.model_copy(update={"content": str(m.text)}) for m in self.transcript])
        if len(as_json(outgoing)) > MAX_CONTEXT_CHARACTERS:
            raise Unavailable("needed more context than a turn may send")
        self.sent = outgoing
        choice, self._must_call = "required" if self._must_call else None, False
        try:
            (message,) = handler(
                request.override(messages=[*self.transcript], tools=self._tools, tool_choice=choice)
            ).result
        except ValidationError:  # LangChain cannot represent a call whose arguments are JSON but no object
            self.transcript.append(HumanMessage(MALFORMED))
            return self._ask(request, handler)
        except Exception as error:  # a server that is not quite compatible makes the client raise many kinds
            log.warning("The language model failed: %.300r", str(error))
            raise failure(error) from error
        assert isinstance(message, AIMessage)
        if _finish_reason(message) == "content_filter":
            raise Unavailable(FILTERED)
        return message

    def _note_calls(self, message: AIMessage) -> None:
        calls = (*message.tool_calls, *message.invalid_tool_calls)
        self._tool_calls.update(as_json([call["name"], call["args"]]) for call in calls)
        if self._tool_calls.total() > MAX_TOOL_CALLS:
            raise Unavailable("asked for too many tool calls")
        if max(self._tool_calls.values()) > MAX_SAME_CALLS:
            raise Unavailable("kept repeating a call")
        if not all(call["id"] for call in calls):
            raise Unavailable("sent a tool call with no id")
        # Servers refuse a history that holds broken JSON, so such a call is repeated without its arguments.
        broken = [tool_call(name=call["name"] or "", args={}, id=call["id"]) for call in message.invalid_tool_calls]
        self.transcript.append(AIMessage("", tool_calls=[*message.tool_calls, *broken]) if broken else message)
        self.transcript += [ToolMessage(MALFORMED, tool_call_id=call["id"]) for call in broken]

    def _is_final(self, message: AIMessage) -> bool:
        try:
            if _finish_reason(message) == "length":
                raise Ungrounded("It was cut off. Be brief.")
            self.answer = self._grounds.check(_reply_text(message))
        except Ungrounded as problem:
            if not self._retried:
                self._retried = True
                self._must_call = NO_RESULT in problem.args  # told in words, a small model only writes again
                remedy = "\n- ".join(
                    ["That reply was not shown. Write it again, and mend each of these:", *problem.args]
                )
                self.transcript += [AIMessage(_reply_text(message)), HumanMessage(remedy)]
                return False
        return True


def _finish_reason(message: AIMessage) -> str | None:
    """`finish_reason` itself is only "incomplete" on the Responses API."""
    return message.response_metadata.get("normalized_finish_reason")


def _reply_text(message: AIMessage) -> str:
    """Chat Completions gives a text. The Responses API gives blocks, which may start with the model's asides."""
    blocks = [block for block in message.content if isinstance(block, dict) and block.get("phase") != "commentary"]
    refusal = message.additional_kwargs.get("refusal") or "".join(block.get("refusal", "") for block in blocks)
    return f"DECLINE: {refusal}" if refusal else "".join(block.get("text", "") for block in blocks) or message.text
