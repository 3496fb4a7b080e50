"""What came of a call. It is recorded beside the score and never alters it."""

import datetime
from collections.abc import Sequence
from typing import Literal

from churn_engine.errors import UserError
from churn_engine.workspace.records import Entry, Records

Outcome = Literal["reached", "no_answer", "snoozed", "disagreed"]
MAX_COMMENT_LENGTH = 1000
REST_DAYS = 30


def record_contact(
    records: Records, user: str, client_id: str, run: str, outcome: Outcome, until: datetime.date | None, comment: str
) -> None:
    """`until` is the day on which the client is back on the list, whatever the outcome."""
    comment = comment.strip()
    if outcome == "snoozed" and until is None:
        raise UserError("A snooze needs a day after today. Pick one.")
    if until and until <= datetime.datetime.now(datetime.UTC).date():
        raise UserError(f"{until} is not after today. Pick a later day.")
    if outcome == "disagreed" and not comment:
        raise UserError("Say in the comment why the score is wrong.")
    if len(comment) > MAX_COMMENT_LENGTH:
        raise UserError(f"A comment can have {MAX_COMMENT_LENGTH:,} characters. Shorten it.")
    # A dispute is about the score, so without a day it leaves the client's rest as it was.
    overrules = outcome != "disagreed" or until is not None
    day = str(until) if until else None
    contact = {"outcome": outcome, "until": day, "comment": comment, "run": run, "overrules": overrules}
    records.append("contact", client_id, user, contact)


def undo_contact(records: Records, user: str, client_id: str, run: str, position: int) -> None:
    """Takes back one of the user's own contacts. The log keeps both entries."""
    with records.transaction():
        contacts = standing(records.entries("contact", subject=client_id, user=user))
        if position not in (entry.position for entry in contacts):
            raise UserError("That contact is already undone, or is someone else's. Record a new one to overrule it.")
        undoing = {"outcome": "undone", "undoes": position, "until": None, "comment": "", "run": run}
        records.append("contact", client_id, user, undoing)


def standing(entries: Sequence[Entry]) -> list[Entry]:
    """The sound contacts that were not taken back."""
    sound = [entry for entry in entries if entry.is_sound]
    undone = {entry.data.get("undoes") for entry in sound}
    return [entry for entry in sound if entry.position not in undone and "undoes" not in entry.data]


def ruling(contacts: Sequence[Entry]) -> dict[str, Entry]:
    """For each client, the contact that says when they are back on the list: the latest.

    Contacts logged by 0.1.0 could only lengthen a rest. They keep that meaning, so that its call lists replay.
    """
    rules: dict[str, Entry] = {}
    for entry in contacts:
        earlier = rules.get(entry.subject)
        if earlier is None or entry.data.get("overrules") or back_on(entry) > back_on(earlier):
            rules[entry.subject] = entry
    return rules


def back_on(contact: Entry) -> datetime.date:
    if until := contact.data.get("until"):
        return datetime.date.fromisoformat(until)
    if contact.data["outcome"] == "reached":
        return datetime.date.fromisoformat(contact.at[:10]) + datetime.timedelta(days=REST_DAYS + 1)
    return datetime.date.min


def due_calls(contacts: Sequence[Entry], today: datetime.date) -> dict[str, Entry]:
    """The clients whose call-back day has come, and who have had no call since."""
    return {client: rule for client, rule in ruling(contacts).items() if rule.data["until"] and back_on(rule) <= today}
