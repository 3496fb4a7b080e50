"""An answer, and all that the audit log keeps of it."""

import uuid
from typing import Any, Literal, Self

from pydantic import ValidationError

from churn_engine import __version__
from churn_engine.schema import Strict
from churn_engine.workspace.records import Entry
from tools.access.caller import ViewKey
from tools.evidence import Evidence, ToolCall

Status = Literal["answered", "clarify", "declined"]


def new_answer_id() -> str:
    return f"A{uuid.uuid4().hex[:11]}"


class Answer(Strict):
    answer_id: str
    status: Status
    text: str  # plain text; the tables are in `evidence`
    seconds: float
    evidence: list[Evidence] = []
    suggestions: list[str] = []  # whole questions that can be asked instead


class Export(Strict):
    """What left the app: a file, a bundle, or a page that is made to be printed."""

    clients: str  # the hash under which the records keep the ids of all the clients in it
    files: dict[str, str] = {}  # name -> SHA-256
    problems: list[str] = []  # for a bundle, what the verification had found


class Piece(Strict):
    """A stretch of a language model's answer. A figure has the words that say where it is from."""

    text: str
    source: str = ""  # its row and column
    scope: str = ""  # what its table is of
    evidence_id: str = ""
    cell: tuple[int, int] | None = None  # row and column, from 0


class Turn(Answer):
    """`calls` gave `evidence`; `failed_calls` were refused by their tool, or asked for by a plan that was."""

    conversation: str
    question: str
    view: ViewKey
    calls: list[ToolCall] = []
    failed_calls: list[ToolCall] = []
    planner: str
    reading: dict[str, Any] = {}  # how the embedded planner took the question, for the turns that follow
    versions: dict[str, str] = {}
    sent: list[dict[str, Any]] = []  # every message that left for a hosted model
    prose: list[Piece] = []  # a hosted model's own words, with which `text` starts
    export: Export | None = None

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
