"""What a language model is told: the columns, the conversation and the tools' results, masked and cut to size."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from assistant.agent import Outcome
from assistant.hosted.directory import kind_of
from assistant.hosted.tokens import Mask
from churn_engine.workspace.manifest import ProfiledColumn
from tools.evidence import Evidence
from tools.turns import Turn
from tools.view import DEFAULT_ROWS, View

MAX_COLUMNS = 150
MAX_VALUES = 30
MAX_TURNS = 6
MAX_EARLIER_TEXT = 600
MAX_TABLE_CHARACTERS = 12_000


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def opening(question: str, view: View, earlier: Sequence[Turn], mask: Mask) -> str:
    """One message of JSON, so that no header or earlier answer can pass for an instruction."""
    asked = mask.text(question)
    columns = sorted(view.catalog, key=lambda column: column.role in ("input", "ignored"))
    told: dict[str, Any] = {"columns": [_column(column, mask) for column in columns[:MAX_COLUMNS]]}
    if len(columns) > MAX_COLUMNS:
        told["more_columns"] = "describe_data has the rest"
    if view.manifest.as_of:
        told["today"] = str(view.manifest.as_of)
    if view.caller.book:
        told["scope"] = "The tools see only this user's own clients."
    if earlier:
        told["earlier"] = [_turn(turn, mask) for turn in earlier[-MAX_TURNS:]]
    return as_json({**told, "question": asked})


def _column(column: ProfiledColumn, mask: Mask) -> dict[str, Any]:
    told: dict[str, Any] = {"name": mask.text(column.name), "is": f"{column.role} {column.unit or column.kind}"}
    if names := [name for name in (column.title, *column.aliases) if name != column.name.lower().replace("_", " ")]:
        told["means"] = mask.text(", ".join(names))
    if column.kind == "category" and not kind_of(column):
        told["values"] = [mask.text(str(value)) for value in column.values[:MAX_VALUES]]
    return told


def _turn(turn: Turn, mask: Mask) -> dict[str, Any]:
    about = [*turn.evidence, *turn.failed_calls]
    told = {
        "question": mask.text(turn.question, about),
        "calls": [{call.tool: mask.arguments(call)} for call in turn.calls],
        "answer": mask.text(turn.text, about)[:MAX_EARLIER_TEXT],
    }
    # A follow-up can point at "the second one".
    if listing := next((item for item in turn.evidence if "client_id" in item.columns and not item.detail), None):
        at = listing.columns.index("client_id")
        told["listed"] = [mask.tokens.token("CLIENT", str(row[at])) for row in listing.rows[:DEFAULT_ROWS]]
    return told


@dataclass(frozen=True)
class Table:
    """A piece of evidence as it is, and as it was sent."""

    real: Evidence
    sent: Evidence

    @property
    def facts(self) -> dict[str, Any]:
        """All but the cells."""
        told = self.sent.model_dump(include={"title", "summary", "understood", "notes"}, exclude_defaults=True)
        unsent = (self.real.total_rows or len(self.real.rows)) - len(self.sent.rows)
        return told | ({"rows_not_sent": unsent} if unsent > 0 else {})


class Results:
    """The tables sent so far, by name. Together they hold at most `rows` rows."""

    def __init__(self, mask: Mask, rows: int) -> None:
        self.mask = mask
        self.tables: dict[str, Table] = {}
        self._rows_left = rows

    def add(self, item: Evidence) -> str:
        sent = self.mask.evidence(item, min(self._rows_left, DEFAULT_ROWS))
        while len(as_json(sent.rows)) > MAX_TABLE_CHARACTERS:
            sent.rows.pop()
        self._rows_left -= len(sent.rows)
        name = f"T{len(self.tables) + 1}"
        self.tables[name] = Table(item, sent)
        return name

    def error(self, outcome: Outcome) -> dict[str, str]:
        return {"error": self.mask.text(outcome.error or "", [outcome.call])}

    def told(self, outcome: Outcome) -> str:
        """Cells are as the reader will see them, under the row numbers that references use."""
        if outcome.error:
            return as_json(self.error(outcome))
        told = {}
        for name in map(self.add, outcome.evidence):
            table = self.tables[name]
            rows = dict(enumerate(table.sent.shown_rows(), start=1))
            told[name] = {**table.facts, "columns": table.sent.columns, "rows": rows}
        return as_json(told)
