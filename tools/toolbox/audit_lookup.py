"""The tool that reads the audit log."""

import json
import random
import re
from typing import Any, Literal

from pydantic import Field

from churn_engine.errors import UserError
from churn_engine.wording import counted
from churn_engine.workspace.records import Entry
from tools.arguments import Arguments, Limit
from tools.evidence import Finding
from tools.replay import IDENTICAL, replay
from tools.tool import tool
from tools.turns import Turn
from tools.view import View

COLUMNS = ["answer_id", "at", "user", "question", "status", "tool calls", "evidence", "text shown", "run", "planner"]
# A log of lookups would otherwise hold each earlier answer again and again.
TEXT_SHOWN = 300


class AuditLookup(Arguments):
    answer_id: str | None = None
    client_id: str | None = None
    user: str | None = None
    status: Literal["answered", "clarify", "declined"] | None = None
    text: str | None = Field(None, description="Words in the question or the answer, or an evidence id")
    since: str | None = Field(None, pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
    until: str | None = Field(None, pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
    sample_seed: int | None = Field(None, description="Draw the rows at random, with this seed")
    replay: bool = False
    limit: Limit = None


@tool("Show the latest answers in the audit log.")
def audit_lookup(view: View, arguments: AuditLookup) -> list[Finding]:
    """Earlier answers from the audit log, newest first, with their tool calls; optionally replayed."""
    positions = [entry.position for entry in view.turn_entries(arguments.answer_id) if _matches(entry, arguments)]
    if arguments.answer_id and not positions:
        raise UserError(f"The log holds no answer {arguments.answer_id} that you may see.")
    count = min(view.row_limit(arguments.limit), len(positions))
    seed = arguments.sample_seed
    wanted = set(positions[::-1][:count] if seed is None else random.Random(seed).sample(positions, count))
    chosen = [entry for entry in view.turn_entries(arguments.answer_id) if entry.position in wanted][::-1]
    turns = [Turn.from_entry(entry) for entry in chosen]
    rows = [_row(entry, turn) for entry, turn in zip(chosen, turns, strict=True)]
    summary = _summary(turns, len(positions))
    if arguments.replay and turns:
        results = [replay(view, turn) for turn in turns]
        rows = [[*row, result] for row, result in zip(rows, results, strict=True)]
        outcome = results[0] if count == 1 else f"{results.count(IDENTICAL)} of {count} identical"
        summary = f"Replay: {outcome}. {summary}"
    filters = arguments.model_dump(exclude_defaults=True, exclude={"replay", "limit"})
    where = " and ".join(f"{name.replace('_', ' ')} is {value}" for name, value in filters.items())
    whose = "logged answers" if view.caller.audits else "your own logged answers"
    return [
        Finding(
            title="Audit log",
            summary=summary,
            understood=f"{whose} where {where}" if where else whose,
            columns=[*COLUMNS, *["replay"] * arguments.replay],
            rows=rows,
            total_rows=len(positions),
        )
    ]


def _matches(entry: Entry, arguments: AuditLookup) -> bool:
    turn = entry.data
    day = entry.at[:10]
    searched = " ".join([turn["question"], turn["text"], *(item["evidence_id"] for item in turn["evidence"])])
    return (
        arguments.answer_id in (None, turn["answer_id"])
        and arguments.user in (None, entry.user)
        and arguments.status in (None, turn["status"])
        and (arguments.since or day) <= day <= (arguments.until or day)
        and (arguments.text or "").casefold() in searched.casefold()
        and (arguments.client_id is None or _concerns(turn, arguments.client_id))
    )


def _concerns(turn: dict[str, Any], client_id: str) -> bool:
    """The client was an argument or a listed row, or was named in a question that got no answer."""
    named = [
        name
        for call in (*turn["calls"], *turn["failed_calls"])
        for name in (call["arguments"].get("client_id"), *call["arguments"].get("client_ids", ()))
    ]
    for item in turn["evidence"]:
        if "client_id" in item["columns"]:
            named += [row[item["columns"].index("client_id")] for row in item["rows"]]
    if turn["status"] != "answered":
        named += re.findall(r"[\w-]+", turn["question"])
    return client_id.casefold() in {str(name).casefold() for name in named}


def _row(entry: Entry, turn: Turn) -> list[Any]:
    made = (*turn.calls, *turn.failed_calls)
    calls = "; ".join(f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}" for call in made)
    evidence = ", ".join(item.evidence_id for item in turn.evidence)
    text = turn.text if len(turn.text) <= TEXT_SHOWN else f"{turn.text[:TEXT_SHOWN]}…"
    return [
        turn.answer_id,
        entry.at,
        entry.user,
        turn.question,
        turn.status,
        calls,
        evidence,
        text,
        turn.view.run,
        turn.planner,
    ]


def _summary(turns: list[Turn], total: int) -> str:
    if not turns:
        return "The log holds no such answer."
    if total > 1:
        part = f", of which {len(turns):,} are shown" if len(turns) < total else ""
        return f"The log holds {counted(total, 'such answer')}{part}."
    (turn,) = turns
    ran = ", ".join(call.tool for call in turn.calls) or "no tool"
    return f"Answer {turn.answer_id}, to “{turn.question}”, ran {ran} on {turn.view.run}."
