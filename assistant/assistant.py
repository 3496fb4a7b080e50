"""A turn: question, planner, tools, grounded answer, audit log."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from assistant.outcomes import Interrupted, Outcome, Reply, Steps, run_tool
from assistant.rendering import evidence_text
from churn_engine import __version__
from churn_engine.errors import UserError
from churn_engine.workspace.records import ErasedMeanwhile, digest
from churn_engine.workspace.workspace import Workspace
from tools.access.caller import OPERATOR, Caller
from tools.access.turns import Answer, Status, Turn, new_answer_id
from tools.evidence import ToolCall, next_questions
from tools.view import View

log = logging.getLogger(__name__)

MAX_QUESTION_LENGTH = 2000
REMEMBERED_TURNS = 30
SIMULATED = "This is the simulated bank: no figure here is from real clients."


class Assistant:
    """`model` and `base_url` take the place of the settings'. With no model named, nothing leaves the machine."""

    def __init__(self, workspace: Workspace, model: str | None = None, base_url: str | None = None) -> None:
        self.workspace = workspace
        self.model = model
        self.base_url = base_url

    def ask(self, question: str, caller: Caller = OPERATOR, conversation: str | None = None) -> Answer:
        """Answers and logs a question. Questions with the same `conversation` can build on one another."""
        return self.turn(question, caller, conversation).answer()

    def turn(self, question: str, caller: Caller, conversation: str | None, steps: Steps | None = None) -> Turn:
        """As `ask`, but returns all that was logged. A hosted model's steps appear in `steps` as they run."""
        watched = Steps() if steps is None else steps

        def reply(view: View) -> Reply:
            earlier = self.turns(caller, conversation, REMEMBERED_TURNS) if conversation else []
            return self._reply(question, view, earlier, watched)

        return self._turn(caller, question, conversation, reply)

    def call(
        self,
        call: ToolCall,
        caller: Caller = OPERATOR,
        *,
        door: str,
        send: Callable[[View, Outcome], dict[str, Any]] | None = None,
    ) -> Answer:
        """Runs and logs one tool call that came with no question. `door` says from where: a page, or MCP.

        `send` makes the form in which the result leaves for a language model, which the log then keeps too.
        """

        def reply(view: View) -> Reply:
            outcome = run_tool(view, call.tool, call.arguments)
            status: Status = "declined" if outcome.error else "answered"
            sent = [send(view, outcome)] if send else []
            return Reply(status, outcome.error or evidence_text(outcome.evidence), door, [outcome], sent=sent)

        return self._turn(caller, f"[{door}] {call.tool}", None, reply).answer()

    def refuse(self, request: str, reason: str, caller: Caller) -> Answer:
        """Logs a request that reached no tool."""
        return self._turn(caller, request, None, lambda _: Reply("declined", reason, "none")).answer()

    def turns(self, caller: Caller, conversation: str, last: int = -1) -> list[Turn]:
        """The caller's own turns in a conversation, oldest first, as long as the caller's rights are the same."""
        entries = self.workspace.records.entries("turn", subject=conversation, user=caller.user, last=last)
        return [Turn.from_entry(entry) for entry in entries if caller.asked(entry)]

    def _reply(self, question: str, view: View, earlier: list[Turn], steps: Steps) -> Reply:
        if len(question) > MAX_QUESTION_LENGTH:
            raise UserError(f"A question can have {MAX_QUESTION_LENGTH:,} characters. Please ask a shorter one.")
        model = self.model or view.settings.assistant.model
        if model is None and self.base_url:
            raise UserError("--base-url names a server but no model. Add --model.")
        # Also before a hosted turn: threads that enter LangChain by different modules can break each other's import.
        from assistant.embedded import embedded_reply

        if model is None:
            return embedded_reply(question, view, earlier)
        from assistant.hosted.reply import hosted_reply

        return hosted_reply(question, view, earlier, model, self.base_url, steps)

    def _turn(self, caller: Caller, question: str, conversation: str | None, reply: Callable[[View], Reply]) -> Turn:
        while True:
            view = View.now(self.workspace, caller)
            with suppress(ErasedMeanwhile):  # the answer may hold the client, so it is worked out again
                return self._logged(view, question, conversation, partial(reply, view))

    def _logged(self, view: View, question: str, conversation: str | None, make_reply: Callable[[], Reply]) -> Turn:
        started = time.perf_counter()
        answer_id = new_answer_id()
        reply = _never_failing(make_reply, answer_id)
        succeeded = [outcome for outcome in reply.outcomes if not outcome.error]
        evidence = [item for outcome in succeeded for item in outcome.evidence]
        simulated = view.manifest.settings.simulation and succeeded
        turn = Turn(
            answer_id=answer_id,
            status=reply.status,
            text=f"{reply.text}\n\n{SIMULATED}" if simulated else reply.text,
            seconds=time.perf_counter() - started,
            evidence=evidence,
            suggestions=[*reply.suggestions] or next_questions(evidence),
            conversation=conversation or answer_id,
            question=question[:MAX_QUESTION_LENGTH],
            view=view.key,
            calls=[outcome.call for outcome in succeeded],
            failed_calls=[outcome.call for outcome in reply.outcomes if outcome.error],
            planner=reply.planner,
            versions={"data": view.manifest.data_hash, "models": view.manifest.trained_in, **_code_versions()},
            reading=reply.reading,
            sent=[*reply.sent],
            prose=[*reply.prose],
        )
        # Logged before it is shown: an answer that could not be logged is not given.
        data = turn.model_dump(mode="json")
        self.workspace.records.append("turn", turn.conversation, view.caller.user, data, seen=view.key.position)
        return turn


def _never_failing(make_reply: Callable[[], Reply], answer_id: str) -> Reply:
    """A failure is a turn too, so that the log omits none."""
    try:
        return make_reply()
    except Interrupted as stop:
        return Reply("declined", _failure_text(stop.error, answer_id), "none", sent=stop.sent)
    except Exception as error:
        return Reply("declined", _failure_text(error, answer_id), "none")


def _failure_text(error: Exception, answer_id: str) -> str:
    if isinstance(error, UserError):
        return str(error)
    log.exception("Answer %s failed", answer_id)
    return f"Something went wrong ({type(error).__name__}), so there is no answer. Quote {answer_id} in a report."


@cache
def _code_versions() -> dict[str, str]:
    def folder_hash(package: str) -> str:
        paths = sorted(Path(str(files(package))).rglob("*.*"))
        return digest(b"".join(path.read_bytes() for path in paths if path.suffix != ".pyc"))[:12]

    return {
        "churn-assistant": __version__,
        "prompts": folder_hash("prompts"),
        "planner": folder_hash("assistant.planner"),
    }
