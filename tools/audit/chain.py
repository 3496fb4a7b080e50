"""Checking that the records, and the runs that they name, are as they were written."""

import json
from collections.abc import Iterator

from churn_engine.errors import UserError
from churn_engine.workspace.records import GENESIS, Entry, chained
from churn_engine.workspace.run import MANIFEST, Run, file_hash
from churn_engine.workspace.workspace import Workspace


def head_text(workspace: Workspace) -> str:
    """The chain's end. Kept somewhere else, it shows up a log that was later cut short or written anew."""
    position, last_hash = workspace.records.head()
    return json.dumps({"position": position, "hash": last_hash})


def verify_chain(workspace: Workspace, head: str | None = None) -> list[str]:
    """Every problem found. `head` is an earlier `head_text`."""
    expected = None if head is None else _parse_head(head)
    problems, position, previous = [], 0, GENESIS
    head_seen = expected in (None, (position, previous))
    for entry in workspace.records.scan():
        if entry.position != position + 1:
            problems.append(f"Entries are missing between {position} and {entry.position}.")
        elif entry.hash != chained(
            previous, entry.position, entry.kind, entry.subject, entry.at, entry.user, entry.body
        ):
            problems.append(f"Entry {entry.position} was altered.")
        elif entry.kind == "run":
            problems += _run_problems(workspace, entry)
        position, previous = entry.position, entry.hash
        head_seen = head_seen or expected == (position, previous)
    if not head_seen:
        problems.append("The exported head is not in this log: the log was cut short or written anew.")
    problems += [f"Kept content {key[:12]} was altered." for key in workspace.records.altered_content()]
    return list(dict.fromkeys(problems))


def _parse_head(text: str) -> tuple[int, str]:
    try:
        head = json.loads(text)
        return head["position"], head["hash"]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError("That is not an exported head. Make one with `churn-assistant audit head`.") from error


def _run_problems(workspace: Workspace, entry: Entry) -> Iterator[str]:
    try:
        # Opened afresh, since a run that is in use keeps the manifest that it first read.
        run = Run(workspace.run(entry.subject).folder)
        run.check()
    except UserError as error:
        yield str(error)
        return
    if file_hash(run.folder / MANIFEST) != entry.data["manifest"]:
        yield f"The manifest of {run.id} was altered."
