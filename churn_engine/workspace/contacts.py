"""What came of a call. It is recorded beside the score and never alters it."""

import datetime
from typing import Literal

from churn_engine.errors import UserError
from churn_engine.workspace.records import Records

Outcome = Literal["reached", "no_answer", "snoozed", "disagreed"]
MAX_COMMENT_LENGTH = 1000


def record_contact(
    records: Records, user: str, client_id: str, run: str, outcome: Outcome, until: datetime.date | None, comment: str
) -> None:
    """`until` is the day on which a snoozed client is back on the list."""
    comment = comment.strip()
    if outcome == "snoozed" and (until is None or until <= datetime.datetime.now(datetime.UTC).date()):
        raise UserError("A snooze needs a day after today. Pick one.")
    if outcome == "disagreed" and not comment:
        raise UserError("Say in the comment why the score is wrong.")
    if len(comment) > MAX_COMMENT_LENGTH:
        raise UserError(f"A comment can have {MAX_COMMENT_LENGTH:,} characters. Shorten it.")
    day = str(until) if outcome == "snoozed" else None
    records.append("contact", client_id, user, {"outcome": outcome, "until": day, "comment": comment, "run": run})
