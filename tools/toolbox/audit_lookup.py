"""The tool that reads the audit log."""

import datetime
import json
import random
import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field

from churn_engine.errors import UserError
from churn_engine.wording import Format, counted, listed
from churn_engine.workspace.records import Entry
from tools.access.turns import Turn
from tools.arguments import Arguments, Limit
from tools.audit.entries import Concerned, entry_id
from tools.audit.replay import ALTERED, ERASED, Replayer, tally
from tools.evidence import Finding
from tools.query.tables import table
from tools.tool import Upgrade, tool
from tools.view import DEFAULT_ROWS, View

COLUMNS = ["answer_id", "at", "user", "question", "status", "tool calls", "evidence", "text shown", "run", "planner"]
# A log of lookups would otherwise hold each earlier answer again and again.
TEXT_SHOWN = 300
NAMED_USERS = 3
RECORDED = "recorded"
Kind = Literal["turn", "export", "contact", "note", "run", "campaign", "erasure"]
EVERY_KIND = Upgrade(
    "0.1.0",
    arguments=lambda _view, logged: {**logged, "kind": "turn"},
    fix="A search also finds a user in any case, an answer id among the words, a client named in a condition, and "
    "one's own questions under a picked book.",
)


class AuditLookup(Arguments):
    answer_id: str | None = None
    client_id: str | None = None
    user: str | None = None
    kind: Kind | None = Field(None, description="turn: questions and exports; export: only what left the app")
    status: Literal["answered", "clarify", "declined", "altered", "erased"] | None = None
    text: str | None = Field(None, description="Words in a question, an answer or a comment; any id; a file's hash")
    since: datetime.date | None = None
    until: datetime.date | None = None
    sample_seed: int | None = Field(None, description="Draw the rows at random, with this seed")
    replay: bool = False
    limit: Limit = None


@tool("Show the latest answers in the audit log.", upgrades=[EVERY_KIND])
def audit_lookup(view: View, arguments: AuditLookup) -> list[Finding]:
    """The audit log, newest first: answers with their calls, exports, contacts, notes, runs; who asked. Can replay."""
    kind, concerned = "turn" if arguments.kind == "export" else arguments.kind, Concerned(view)
    is_sound: dict[int, bool] = {}
    by_user: dict[str, Counter[bool]] = defaultdict(Counter)
    for entry in view.log_entries(kind):
        if _matches(entry, arguments, concerned):
            is_sound[entry.position] = not entry.is_altered
            by_user[entry.user][_is_question(entry)] += 1
    if arguments.answer_id and not is_sound:
        raise UserError(f"The log holds no answer {arguments.answer_id} that you may see.")
    wanted = _chosen([*is_sound], view, arguments)
    chosen = [entry for position in sorted(wanted, reverse=True) for entry in view.log_entries(at=position)]
    rows = [_row(entry) for entry in chosen]
    summary = _summary(chosen, len(is_sound)) + _damage([position for position, sound in is_sound.items() if not sound])
    if arguments.replay and chosen:
        replayer = Replayer(view)
        results = [replayer.of_entry(entry) if entry.kind == "turn" else "" for entry in chosen]
        rows = [[*row, result] for row, result in zip(rows, results, strict=True)]
        summary = f"Replay: {_outcome([result for result in results if result])}. {summary}"
    filters = arguments.model_dump(exclude_defaults=True, exclude={"replay", "limit"})
    where = " and ".join(f"{name.replace('_', ' ')} is {value}" for name, value in filters.items())
    whose = "the log's entries" if view.caller.audits else "your own logged answers"
    found = Finding(
        title="Audit log",
        summary=summary,
        understood=f"{whose} where {where}" if where else whose,
        columns=[*COLUMNS, "replay"] if arguments.replay else [*COLUMNS],
        rows=rows,
        total_rows=len(is_sound),
    )
    return [found, _who_asked(by_user)] if len(is_sound) > 1 and not arguments.replay else [found]


def _is_question(entry: Entry) -> bool:
    """A turn that a page or an export made has its door in brackets."""
    return entry.kind == "turn" and entry.is_sound and not entry.data["question"].startswith("[")


def _who_asked(by_user: dict[str, Counter[bool]]) -> Finding:
    rows = [(user, counts[True], counts[False]) for user, counts in sorted(by_user.items())]
    rows.sort(key=lambda row: row[1:], reverse=True)
    askers = [f"{user} ({asked:,})" for user, asked, _ in rows if asked]
    lead = "Most questions were asked by" if askers[NAMED_USERS:] else "Questions were asked by"
    summary = f"{lead} {listed(askers[:NAMED_USERS])}." if askers else ""
    columns: dict[str, Format] = {"user": "text", "questions": "count", "other records": "count"}
    return table(columns, rows, title="Records by user", summary=summary, detail=len(rows) == 1)


def _chosen(positions: list[int], view: View, arguments: AuditLookup) -> set[int]:
    if arguments.sample_seed is None:
        return set(positions[::-1][: view.row_limit(arguments.limit)])
    # A sample is the same in a download, which lifts the limit on other lists.
    size = min(arguments.limit or DEFAULT_ROWS, len(positions))
    return set(random.Random(arguments.sample_seed).sample(positions, size))


def _matches(entry: Entry, arguments: AuditLookup, concerned: Concerned) -> bool:
    day = entry.at[:10]
    return (
        (arguments.client_id is None or _concerns(entry, arguments.client_id, concerned))
        and (arguments.answer_id or entry_id(entry)).casefold() == entry_id(entry).casefold()
        and (arguments.user or entry.user).casefold() == entry.user.casefold()
        and str(arguments.since or day) <= day <= str(arguments.until or day)
        and (arguments.status is None or arguments.status == _status(entry))
        and (arguments.kind != "export" or (not entry.is_altered and bool(entry.data.get("export"))))
        and (arguments.text is None or arguments.text.casefold() in _searched(entry).casefold())
    )


def _concerns(entry: Entry, client_id: str, concerned: Concerned) -> bool:
    """A question that got no answer, or a damaged entry, concerns every client whom it mentions."""
    named, status = concerned.by(entry), _status(entry)
    if status not in ("answered", RECORDED, ERASED):
        named = named.union(re.findall(r"[\w-]+", entry.body if status == ALTERED else entry.data["question"]))
    return client_id.casefold() in map(str.casefold, named)


def _status(entry: Entry) -> str:
    if not entry.is_sound:
        return ERASED if entry.is_erased else ALTERED
    return str(entry.data["status"]) if entry.kind == "turn" else RECORDED


def _searched(entry: Entry) -> str:
    if not entry.is_sound:
        return f"{entry_id(entry)} {entry.body}"
    data = entry.data
    if entry.kind != "turn":
        written = [data.get("comment"), data.get("judgement"), *data.get("texts", ()), *data.get("waived", ())]
        return " ".join([entry_id(entry), _event(entry), *filter(None, written)])
    files = (data.get("export") or {}).get("files", {})
    ids = [data["answer_id"], *(item["evidence_id"] for item in data["evidence"]), *files, *files.values()]
    return " ".join([data["question"], data["text"], *ids])


def _event(entry: Entry) -> str:
    """Without people's comments, since a tool's rows may go to a hosted model. The log's pages show them."""
    if not entry.is_sound:
        return f"[{entry.kind}] {entry.subject}: {ERASED if entry.is_erased else 'damaged'}"
    what = entry.data.get("outcome") or entry.data.get("action") or "made current"
    return f"[{entry.kind}] {entry.subject}: {what.replace('_', ' ')}"


def _row(entry: Entry) -> list[Any]:
    start = [entry_id(entry), entry.at, entry.user]
    with suppress(UserError):
        if entry.kind == "turn":
            turn = Turn.from_entry(entry)
            made = (*turn.calls, *turn.failed_calls)
            calls = "; ".join(f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}" for call in made)
            evidence = ", ".join(item.evidence_id for item in turn.evidence)
            text = turn.text if len(turn.text) <= TEXT_SHOWN else f"{turn.text[:TEXT_SHOWN]}…"
            return [*start, turn.question, _status(entry), calls, evidence, text, turn.view.run, turn.planner]
    run = entry.subject if entry.kind == "run" else entry.data.get("run", "") if entry.is_sound else ""
    return [*start, _event(entry), _status(entry), "", "", "", run, ""]


def _outcome(results: list[str]) -> str:
    return results[0].rstrip(".") if len(results) == 1 else tally(results)


def _summary(chosen: list[Entry], total: int) -> str:
    if not chosen:
        return "The log holds no such record."
    if total > 1 or _status(chosen[0]) in (ALTERED, ERASED, RECORDED):
        part = f", of which {len(chosen):,} are shown" if len(chosen) < total else ""
        return f"The log holds {counted(total, 'such record')}{part}."
    turn = Turn.from_entry(chosen[0])
    ran = ", ".join(call.tool for call in turn.calls) or "no tool"
    return f"Answer {turn.answer_id}, to “{turn.question}”, ran {ran} on {turn.view.run}."


def _damage(positions: list[int]) -> str:
    if len(positions) > 1:
        return f" {len(positions):,} of them are damaged and fail their hash, the first at entry {positions[0]}."
    return f" Entry {positions[0]} of the log is damaged: it fails its hash." if positions else ""
