"""A client in the records. An entry about them is emptied, and another's that mentions them loses the mention."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from churn_engine.workspace.erasure import documents
from churn_engine.workspace.erasure.person import Person
from churn_engine.workspace.records import Entry, Records
from churn_engine.workspace.verification import ERASURE

NAMES = {"turn": "answers", "note": "notes", "contact": "contacts", "pin": "pins"}
RECORD_ID = re.compile(r"(?<!\w)(?:A[0-9a-f]{11}|N[0-9a-f]{9})(?!\w)")


class LogSearch:
    """Goes through the log, and can then catch up with the entries that have come since."""

    def __init__(self, records: Records, person: Person) -> None:
        self._records, self._person = records, person
        self._position = 0
        self._emptied: set[str] = set()  # the ids of answers and notes
        self._conversations: set[str] = set()  # those with such an answer
        self.left: list[Entry] = []
        self.removed = Counter[str]()

    def catch_up(self) -> None:
        for entry in self._records.scan(after=self._position):
            self._position = entry.position
            if entry.kind == ERASURE or entry.is_erased:
                continue
            if entry.is_altered:
                raise entry.damaged()
            if self._is_about_them(entry):
                self._empty(entry)
            elif (new := self._person.blanked_in([entry.subject, entry.data])) != [entry.subject, entry.data]:
                self.left.append(replace(entry, subject=new[0], body=json.dumps(new[1])))
                self.removed["mentions"] += 1

    def _is_about_them(self, entry: Entry) -> bool:
        if entry.kind == "contact":
            return self._person.has_id(entry.subject)
        if entry.kind == "note":
            return entry.subject in self._emptied or self._person.is_in(entry.data.get("draft"))
        if entry.kind == "turn":
            # A hosted model is sent the conversation so far, and a search of the log quotes other entries.
            repeats = entry.subject in self._conversations and bool(entry.data.get("sent"))
            if repeats or not self._emptied.isdisjoint(RECORD_ID.findall(entry.body)):
                return True
        return entry.kind in ("turn", "pin") and self._person.is_in(entry.data)

    def _empty(self, entry: Entry) -> None:
        left: dict[str, Any] = {"erased": True}
        if entry.kind != "note" or entry.subject not in self._emptied:
            self.removed[NAMES[entry.kind]] += 1
        if entry.kind == "note":
            self._emptied.add(entry.subject)
        if entry.kind == "turn":
            left["answer_id"] = entry.data["answer_id"]
            self._emptied.add(left["answer_id"])
            self._conversations.add(entry.subject)
            if export := entry.data.get("export"):  # it still shows whose data left
                left["export"] = {"clients": export["clients"]}
        subject = "" if entry.kind == "contact" else self._person.blanked(entry.subject)
        self.left.append(replace(entry, subject=subject, body=json.dumps(left)))


def content_left(records: Records, person: Person) -> Iterator[tuple[str, bytes]]:
    """What is left of the kept content that names them: lists of ids, and copies of settings and documents."""
    ids = {client_id.encode() for client_id in person.ids}
    for key, content in records.all_content():
        lines = content.splitlines()
        if lines == sorted(lines) and not ids.isdisjoint(lines):
            yield key, b"".join(line + b"\n" for line in lines if line not in ids)
        elif (left := documents.without(content, person)) != content:
            yield key, left
