"""Who asks, and what fixes the view that they get."""

import datetime
from typing import Literal, Self

from pydantic import model_validator

from churn_engine.schema import Strict
from churn_engine.workspace.records import Entry

CallerRole = Literal["operator", "relationship", "analyst", "governance"]


class Caller(Strict):
    """A caller with a `book` sees that relationship manager's clients alone."""

    user: str
    role: CallerRole
    book: str | None = None

    @model_validator(mode="after")
    def _relationship_has_a_book(self) -> Self:
        if self.role == "relationship" and self.book is None:
            raise ValueError("the relationship role needs a book")
        return self

    @property
    def audits(self) -> bool:
        return self.role in ("operator", "governance")

    def asked(self, turn: Entry) -> bool:
        """Whether a logged turn is this caller's. Under an earlier role or book, the same user was shown other data."""
        return turn.is_sound and bool(turn.data["view"]["caller"] == self.model_dump())

    def may_read(self, entry: Entry) -> bool:
        """An auditor reads any entry. Others read their own turns, with those asked while they had picked a book."""
        if self.audits or entry.kind != "turn" or not entry.is_sound:
            return self.audits
        asker = entry.data["view"]["caller"]
        return (asker["user"], asker["role"]) == (self.user, self.role) and self.book in (None, asker["book"])


OPERATOR = Caller(user="operator", role="operator")


class ViewKey(Strict):
    """Everything that a tool's result depends on, beside its arguments."""

    run: str
    caller: Caller
    settings: str  # hashes of content that the records keep
    documents: str
    position: int  # the last entry of the records
    asked_on: datetime.date  # ages contacts and snoozes, which the data's own dates cannot
