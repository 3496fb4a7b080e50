"""Checking that a workspace's records, and the runs that they name, are as they were written."""

import json
from collections.abc import Iterator

from churn_engine.errors import UserError
from churn_engine.workspace.records import Entry, Records, digest
from churn_engine.workspace.verification import ERASURE, Chain, Head, parse_head, runs_problems
from churn_engine.workspace.workspace import Workspace


def verify_chain(workspace: Workspace, head: str | bytes | None = None) -> list[str]:
    """Every problem found. `head` is one that was exported earlier and kept elsewhere."""
    return verified(workspace, head)[0]


def verified(workspace: Workspace, head: str | bytes | None) -> tuple[list[str], list[str]]:
    """The problems, and what that head can no longer prove."""
    records, kept = workspace.records, {} if head is None else {"The kept head": _parsed(head)}
    workspace.finish_revisions()
    chain = Chain(_own_head(records) | kept)
    needed, document_lists, last_run = set[str](), set[str](), None
    for entry in records.scan():
        if not chain.follows(vars(entry)) or entry.is_altered:
            continue
        needed.update(filter(None, _needed(entry)))
        if entry.kind == "run":
            last_run = entry.subject
        elif entry.kind == "turn" and entry.is_sound:
            document_lists.add(entry.data["view"]["documents"])
    of_runs = runs_problems(workspace.runs_folder, chain.manifests, unfinished=workspace.unlogged_run())
    problems = [*chain.problems, *(f"runs/{each}" for each in of_runs)]
    if last_run and not chain.problems and last_run != workspace.current_id():
        problems.append(f"The log makes {last_run} current, but CURRENT names another. Choose one with `runs use`.")
    problems += _content_problems(records, needed, document_lists)
    return problems, [caution for head in kept.values() for caution in chain.cautions(head)]


def _needed(entry: Entry) -> list[str | None]:
    """The keys of the kept content that an entry refers to."""
    if entry.kind == "turn":
        return [entry.data.get("view", {}).get("settings"), (entry.data.get("export") or {}).get("clients")]
    names = {"campaign": ("treated", "control"), ERASURE: ("fingerprint",)}.get(entry.kind, ())
    return [entry.data.get(name) for name in names]


def require_intact(workspace: Workspace) -> None:
    """Or else an erasure would vouch for an edit. A run that was deleted by hand stays on record as missing."""
    logged = {entry.subject for entry in workspace.records.entries("run")}
    gone = tuple(f"runs/{run_id}/" for run_id in logged.difference(workspace.run_ids()))
    if problems := [problem for problem in verify_chain(workspace) if not problem.startswith(gone)]:
        raise UserError(f"The workspace does not verify, so nothing was removed: {problems[0]} Restore a backup first.")


def doubt_about(records: Records, entry: Entry) -> str | None:
    """Why an entry cannot be trusted. One whose hash was worked out anew shows only further along the chain."""
    if entry.is_altered:
        return f"Entry {entry.position} fails its hash: what is shown here is not what was logged."
    heads = {name: head for name, head in _own_head(records).items() if head[0] >= entry.position}
    chain = Chain(heads, start=(entry.position, entry.hash))
    if all(chain.follows(vars(later)) for later in records.scan(after=entry.position)) and not chain.problems:
        return None
    return f"The chain after this entry is broken, so it cannot vouch for the entry. {chain.problems[0]}"


def _own_head(records: Records) -> dict[str, Head]:
    head = records.noted_head()
    return {"The workspace's HEAD": head} if head else {}


def _parsed(head: str | bytes) -> Head:
    try:
        return parse_head(head)
    except ValueError as error:
        raise UserError("That is not an exported head. Make one with `churn-assistant audit head`.") from error


def _content_problems(records: Records, needed: set[str], document_lists: set[str]) -> Iterator[str]:
    is_sound = {key: digest(content) == key for key, content in records.all_content()}
    lists = [key for key in document_lists if is_sound.get(key, is_sound.get(records.successor(key)))]
    documents = {key for listed in lists for key in json.loads(records.content(listed)).values()}
    for key in sorted({*is_sound, *needed, *document_lists, *documents}):
        if not (is_sound[key] if key in is_sound else is_sound.get(records.successor(key))):
            yield f"Kept content {key[:12]} is missing or altered."
