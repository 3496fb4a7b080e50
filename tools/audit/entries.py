"""What the log's entries are called, and which clients they concern."""

import re
from contextlib import suppress

from churn_engine.errors import UserError
from churn_engine.workspace.erasure.person import clients_in
from churn_engine.workspace.records import Entry
from tools.view import View

_ANSWER_ID = re.compile(r'"answer_id"\s*:\s*"(\w+)"')


def entry_id(entry: Entry) -> str:
    """A turn's answer id, which is read even from a damaged one. Any other entry goes by its position."""
    found = _ANSWER_ID.search(entry.body) if entry.kind == "turn" else None
    return found[1] if found else f"entry-{entry.position}"


def find_entry(view: View, wanted: str) -> Entry | None:
    if position := re.fullmatch(r"entry-([0-9]{1,18})", wanted):
        return next(view.log_entries(at=int(position[1])), None)
    return next((entry for entry in view.log_entries(containing=wanted) if entry_id(entry) == wanted), None)


class Concerned:
    """The clients of each entry. Give it entries oldest first, since a note names its clients only in its first."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._notes: dict[str, set[str]] = {}

    def by(self, entry: Entry) -> set[str]:
        if entry.kind == "contact":
            return {entry.subject} - {""}
        with suppress(UserError, LookupError, TypeError, AttributeError):  # a damaged entry can hold anything
            if entry.kind == "note":
                return self._notes.setdefault(entry.subject, set(clients_in(entry.data.get("draft"))))
            if entry.kind == "campaign":
                lists = (self._view.content(entry.data[group]) for group in ("treated", "control"))
                return {client for ids in lists for client in ids.decode().splitlines()}
            if entry.kind == "turn":
                named = clients_in([entry.data.get(part) for part in ("calls", "failed_calls", "evidence")])
                return {*named, *self.exported(entry)}
        return set()

    def exported(self, turn: Entry) -> list[str]:
        with suppress(UserError):  # verification reports a list that is lost
            if export := turn.data.get("export"):
                return self._view.content(export["clients"]).decode().splitlines()
        return []
