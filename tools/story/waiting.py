"""What waits for the caller in the log: calls to return, and notes to decide on. No one's comment is quoted."""

from churn_engine.wording import counted, listed
from churn_engine.workspace.contacts import due_calls, ruling
from churn_engine.workspace.notes import notes_in
from tools.access.sql import sql
from tools.arguments import Filter
from tools.evidence import Finding
from tools.query.filters import filter_sql, not_left_sql
from tools.view import View

NAMED = 3


def call_backs(view: View, where: Filter) -> Finding:
    """Current clients whose last call was not answered, or whose day to be called again has come."""
    contacts = view.contacts()
    unanswered = (call for call in ruling(contacts).values() if call.data["outcome"] == "no_answer")
    due = {call.subject: call.at[:10] for call in unanswered if not call.data["until"]}
    due |= {client: call.data["until"] for client, call in due_calls(contacts, view.key.asked_on).items()}
    query = sql(
        "SELECT client_id FROM clients WHERE {} AND {}", filter_sql(where, view.catalog), not_left_sql(view.catalog)
    )
    current = {client for (client,) in view.rows(*query)} if due else set()
    rows = sorted(([client, day] for client, day in due.items() if client in current), key=lambda row: row[::-1])
    first = listed(row[0] for row in rows[:NAMED])
    lead = f"{counted(len(rows))} {'are' if rows[1:] else 'is'} due a call back{', first' if rows[NAMED:] else ':'}"
    return Finding(
        title="Due a call back",
        summary=f"{lead} {first}." if rows else "No one is due a call back.",
        columns=["client_id", "due since"],
        formats=["text", "text"],
        rows=rows,
        next_questions=[f"Tell me about client {row[0]}" for row in rows[:1]],
    )


def approvals(view: View) -> Finding:
    notes = notes_in(view.log_entries("note"))
    rows = [[note.id, note.standing[-1].at[:10]] for note in notes if note.status == "submitted"]
    rows.sort(key=lambda row: row[::-1])
    lead = f"{counted(len(rows), 'review note')} {'await' if rows[1:] else 'awaits'} approval"
    return Finding(
        title="Notes that await approval",
        summary=f"{lead}, since {rows[0][1]}." if rows else "No review note awaits approval.",
        columns=["note", "submitted"],
        column_keys=["note_id", "submitted"],
        formats=["text", "text"],
        rows=rows,
    )
