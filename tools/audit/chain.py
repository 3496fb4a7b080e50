"""Checking that a workspace's records, and the runs that they name, are as they were written."""

import json
from collections.abc import Iterator

from churn_engine.errors import UserError
from churn_engine.workspace.records import Entry, Records
from churn_engine.workspace.verification import Chain, Head, parse_head, runs_problems
from churn_engine.workspace.workspace import Workspace


def verify_chain(workspace: Workspace, head: str | bytes | None = None) -> list[str]:
    """Every problem found. `head` is one that was exported earlier and kept elsewhere."""
    records = workspace.records
    chain = Chain(_own_head(records) | ({} if head is None else {"The kept head": _parsed(head)}))
    needed, document_lists, last_run = set[str](), set[str](), None
    for entry in records.scan():
        is_sound = chain.follows(vars(entry))
        if is_sound and entry.kind == "run":
            last_run = entry.subject
        elif is_sound and entry.kind == "turn":
            view, export = entry.data["view"], entry.data.get("export")
            needed.update([view["settings"], export["clients"]] if export else [view["settings"]])
            document_lists.add(view["documents"])
    of_runs = runs_problems(workspace.runs_folder, chain.manifests, unfinished=workspace.unlogged_run())
    problems = [*chain.problems, *(f"runs/{each}" for each in of_runs)]
    if last_run and not chain.problems and last_run != workspace.current_id():
        problems.append(f"The log makes {last_run} current, but CURRENT names another. Choose one with `runs use`.")
    return [*problems, *_content_problems(records, needed, document_lists)]


def doubt_about(records: Records, entry: Entry) -> str | None:
    """Why an entry cannot be trusted. One whose hash was worked out anew shows only further along the chain."""
    if not entry.is_sound:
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
    sound, altered = records.checked_content()
    documents = {key for listed in document_lists & sound for key in json.loads(records.content(listed)).values()}
    for key in sorted(altered | ((needed | document_lists | documents) - sound)):
        yield f"Kept content {key[:12]} is missing or altered."
