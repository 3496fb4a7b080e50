"""An answer, and all that the audit log keeps of it."""

from typing import Any, Literal, Self

from pydantic import ValidationError

from churn_engine import __version__
from churn_engine.schema import Strict
from churn_engine.workspace.records import Entry
from tools.caller import ViewKey
from tools.evidence import Evidence, ToolCall

Status = Literal["answered", "clarify", "declined"]


class Answer(Strict):
    answer_id: str
    status: Status
    text: str  # plain text; the tables are in `evidence`
    seconds: float
    evidence: list[Evidence] = []
    suggestions: list[str] = []  # whole questions that can be asked instead


class Turn(Answer):
    """`calls` gave `evidence`; `failed_calls` were refused by their tool, or asked for by a plan that was."""

    conversation: str
    question: str
    view: ViewKey
    calls: list[ToolCall] = []
    failed_calls: list[ToolCall] = []
    planner: str
    versions: dict[str, str] = {}
    sent: list[dict[str, Any]] = []  # every message that left for a hosted model

    @classmethod
    def from_entry(cls, entry: Entry) -> Self:
        try:
            return cls.model_validate_json(entry.body)
        except ValidationError as error:
            raise entry.damaged() from error

    @property
    def release(self) -> str:
        return self.versions.get("churn-assistant", __version__)

    def answer(self) -> Answer:
        return Answer(**{name: getattr(self, name) for name in Answer.model_fields})
